"""Checks what a plan says about a name that exists: its value, its signature, and the order of its calls."""

import ast
import json
import re
import tomllib
from collections.abc import Callable, Iterator

import yaml

from pytest_driftgate.drift.checks.outcome import (
    Outcome,
    already_done,
    confirmed,
    found,
    gap,
    reinterpreted,
    unverified,
)
from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.symbols import Symbol
from pytest_driftgate.files import parse_yaml
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.repo.python import FunctionNode, parse_python
from pytest_driftgate.repo.signature import Signature
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category

_UNKNOWN = object()
_READERS: dict[str, Callable[[str], object]] = {
    "toml": tomllib.loads,
    "json": json.loads,
    "yaml": parse_yaml,
    "yml": parse_yaml,
}
_ORDER = re.compile(
    r"(?: (?:is|gets) (?:called|run|invoked)| (?:runs|happens|comes))?,? (?:first,? )?"
    r"(?:and )?(before|after|then|followed by)(?: calling| it calls)? ¤"
)
_DESCRIBES_CALLS = re.compile(r"\b(?:calls|runs|invokes|called|invoked|happens)\b")


def check_facts(context: CheckContext, mention: Mention, symbol: Symbol, place: Place) -> Outcome:
    now, then = context.now, context.then(mention)
    definition = symbols.definition_at(now, symbol, place)
    if definition is None:
        return confirmed(now.quote(place), place)
    node, old_module = definition.node, then.module(place.path) if then else None
    earlier = next((d.node for d in old_module.find(symbol.name, definition.owner)), None) if old_module else None
    outcome = None
    if (mention.value or mention.goal) and definition.is_assignment:
        outcome = _compare(context, mention, place, _assigned(node), _assigned(earlier))
    elif isinstance(node, FunctionNode):
        outcome = _check_signature(now, mention, place, node, earlier) or _check_order(now, mention, place, node)
    return outcome or confirmed(now.quote(place), place)


def check_config_value(context: CheckContext, mention: Mention) -> Outcome | None:
    """For `key = value` beside a TOML, YAML or JSON file that has the key."""
    if mention.value is None and mention.goal is None:
        return None
    files = (*context.claims.paths_near(mention), *context.claims.task_files(mention))
    for path in filter(None, (context.locate(file).now for file in files)):
        values, then = _config_values(context.now, path, mention.target), context.then(mention)
        before = _config_values(then, path, mention.target) if then else []
        is_lost = before and not values and path not in context.now.holders(mention.name)
        if is_lost and not context.intends.removes_name(mention.name):
            state = f"{path} had the key `{mention.target}` when the plan was written, and no longer has."
            return gap(state, mention.target)
        if values:
            claimed = _literal(str(mention.value))
            actual = next((value for value in values if _equal(value, claimed)), values[0])
            place = context.now.occurrence(mention.name, path) or Place(path, 1)
            return _compare(context, mention, place, actual, before[0] if len(before) == 1 else _UNKNOWN)
    return None


def _is_about_today(mention: Mention) -> bool:
    clause = f"{mention.before} {mention.after}"
    is_conditional = re.search(r"\b(?:if|when|with)\b", mention.before)
    if mention.afterwards or is_conditional or words.FUTURE_TIME.search(clause) or words.HEDGE.search(clause):
        return False
    return mention.action in (ClaimedAction.EXISTS, ClaimedAction.MENTION) and not words.SETS_A_VALUE.search(
        mention.before
    )


def _is_stated(mention: Mention) -> bool:
    """Said of today's code in as many words, where a plain mention may describe the goal."""
    titles = (section.title.lower() for section in mention.block.section.lineage())
    says_today = words.PRESENT_TIME.search(f"{mention.before} {mention.after[:40]}")
    in_present = says_today or any(map(words.PRESENT_STATE.search, titles))
    is_contained = re.search(r"\b(?:has|defines|sets|contains) $", mention.before)
    is_placed = mention.home is not None and bool(mention.home.ranges or is_contained)
    return _is_about_today(mention) and bool(in_present or is_placed or mention.action is ClaimedAction.EXISTS)


def value_now(tree: Tree, symbol: Symbol, place: Place) -> str | None:
    """The value of a constant, where it is written as a literal."""
    definition = symbols.definition_at(tree, symbol, place)
    value = _assigned(definition.node) if definition else _UNKNOWN
    return None if value is _UNKNOWN else repr(value)


def same_value(one: str, other: str) -> bool:
    return _equal(_literal(one), _literal(other))


def _compare(context: CheckContext, mention: Mention, place: Place, actual: object, before: object) -> Outcome:
    claimed, evidence = _literal(str(mention.value)), context.now.quote(place)
    if actual is _UNKNOWN:
        return unverified(f"its value is computed, at {place.path}:{place.line}")
    if mention.goal is not None and _equal(actual, _literal(mention.goal)):
        return already_done(f"It has that value already: {evidence}", place)
    if mention.value is None or _equal(actual, claimed):
        return confirmed(evidence, place)
    if mention.goal is None and not _is_stated(mention) and not (before is not _UNKNOWN and _equal(before, claimed)):
        return unverified(f"the value may be the plan's goal; today it is {evidence}")
    reading = f"Go by the code: it is {actual!r:.80}, not {mention.value}."
    if _is_close(actual, claimed):
        return found(Category.LINE_REF, evidence, reading, place)
    return reinterpreted(evidence, reading, place)


def _is_close(actual: object, claimed: object) -> bool:
    """A number within a tenth of the claimed one has drifted, and is not simply wrong."""
    if not isinstance(actual, int | float) or not isinstance(claimed, int | float):
        return False
    return abs(actual - claimed) * 10 <= abs(claimed)


def _equal(actual: object, claimed: object) -> bool:
    return actual == claimed or str(actual).lower() == str(claimed).lower()


def _literal(text: str) -> object:
    tree = parse_python(f"_ = {text}")
    value = _assigned(tree.body[0]) if tree else _UNKNOWN
    return text if value is _UNKNOWN else value


def _assigned(node: ast.stmt | None) -> object:
    try:
        return ast.literal_eval(node.value) if isinstance(node, ast.Assign | ast.AnnAssign) and node.value else _UNKNOWN
    except (ValueError, TypeError, RecursionError):
        return _UNKNOWN


def _config_values(tree: Tree, path: str, key: str) -> list[object]:
    reader = _READERS.get(path.rpartition(".")[2])
    try:
        data = reader("\n".join(tree.lines(path))) if reader else None
        return [value for name, value in _leaves(data, "") if name.endswith(f".{key}")]
    except (ValueError, yaml.YAMLError, RecursionError):
        return []


def _leaves(data: object, name: str) -> Iterator[tuple[str, object]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _leaves(value, f"{name}.{key}")
    else:
        yield name, data


def _check_signature(
    now: Tree, mention: Mention, place: Place, function: FunctionNode, earlier: ast.stmt | None
) -> Outcome | None:
    claimed, actual = Signature.parse(mention.arguments or ""), Signature.of(function)
    if claimed is None or actual is None or not claimed.names or actual.is_described_by(claimed):
        return None
    before = Signature.of(earlier)
    was_right = before and before.is_described_by(claimed)
    looks_declared = re.search(r"^(?:async )?def |->|: ", mention.subject)
    is_declaration = looks_declared or re.search(r"signature|defined|existing", mention.before + mention.after[:30])
    if not was_right and not (_is_stated(mention) and is_declaration):
        return None
    reading = f"Go by the code: `{function.name}` takes ({', '.join(actual.names)}), not ({', '.join(claimed.names)})."
    return reinterpreted(now.quote(place), reading, place)


def _check_order(now: Tree, mention: Mention, place: Place, function: FunctionNode) -> Outcome | None:
    """For "`f` calls `a` before `b`", checked on the mention of `f`."""
    if not _is_about_today(mention):
        return None
    names = [other for other in mention.neighbours if other.kind is Kind.NAME]
    for first in names:
        relation = _ORDER.match(first.after)
        second = next((other for other in names if other.start > first.start), None)
        if relation is None or second is None:
            continue
        if not _is_about_today(first) or not _DESCRIBES_CALLS.search(first.before + relation[0]):
            continue
        early, late = (second, first) if relation[1] == "after" else (first, second)
        early_at, late_at = _ends_of_calls(function, early.name), _ends_of_calls(function, late.name)
        if early_at and late_at and min(early_at) > max(late_at):
            quotes = (now.quote(Place(place.path, line)) for line, _ in (max(late_at), min(early_at)))
            reading = f"Go by the code: `{function.name}` calls `{late.name}` before `{early.name}`."
            return reinterpreted(" comes before ".join(quotes), reading, place)
    return None


def _ends_of_calls(function: FunctionNode, callee: str) -> list[tuple[int, int]]:
    """Line and column. Ends, because in `a(b())` the inner call is made first."""
    return [
        (node.end_lineno or 0, node.end_col_offset or 0)
        for node in ast.walk(function)
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == callee
    ]
