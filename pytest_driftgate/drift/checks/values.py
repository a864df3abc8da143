"""Checks what a plan says that a constant, or a key of a config file, equals."""

import ast
import json
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress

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
from pytest_driftgate.plan.claims.claim import NameClaim, PathClaim, ValueClaim
from pytest_driftgate.repo.python import parse_python
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category

_UNKNOWN = object()  # None is a value like any other
_READERS: dict[str, Callable[[str], object]] = {
    "toml": tomllib.loads,
    "json": json.loads,
    "yaml": parse_yaml,
    "yml": parse_yaml,
}


def check_constant(now: Tree, value: ValueClaim, place: Place, node: ast.stmt, earlier: ast.stmt | None) -> Outcome:
    return _compare(now, value, place, _assigned(node), _assigned(earlier))


def check_config_value(context: CheckContext, claim: NameClaim) -> Outcome | None:
    """For `key = value` beside a TOML, YAML or JSON file that has the key."""
    if claim.value is None:
        return None
    now, then, around = context.now, context.then(claim), context.around(claim)
    for path in context.existing([*around.paths_near, *around.task_files]):
        values = _config_values(now, path, claim.target)
        old_values = _config_values(then, path, claim.target) if then else []
        if values:
            # The key may stand in several tables, and the plan is right if any of them agrees.
            claimed = _literal(str(claim.value.today))
            actual = next((value for value in values if _equal(value, claimed)), values[0])
            before = old_values[0] if len(old_values) == 1 else _UNKNOWN
            place = now.occurrence(claim.name, path) or Place(path, 1)
            return _compare(now, claim.value, place, actual, before)
        if old_values and path not in now.holders(claim.name) and not context.intends.removes_name(claim.name):
            state = f"{path} had the key `{claim.target}` when the plan was written, and no longer has."
            return gap(state, claim.target)
    return None


def configured_value(context: CheckContext, claim: NameClaim, tree: Tree) -> tuple[str, Place] | None:
    """The one plain value that a key has in the config file which its sentence names."""
    paths = context.existing(other for other in context.around(claim).neighbours if isinstance(other, PathClaim))
    values = _config_values(tree, paths[0], claim.target) if len(paths) == 1 else []
    if len(values) != 1 or not isinstance(values[0], str | int | float) or "$" in str(values[0]):
        return None
    goal = (claim.value.goal or "") if claim.value else ""
    value = goal if _may_be_spelled(values[0], goal) else repr(values[0])
    return value, tree.occurrence(claim.name, paths[0]) or Place(paths[0], 1)


def _may_be_spelled(value: object, text: str) -> bool:
    """A config file reads 3.10, 0644 or `on` otherwise than Python does."""
    bare = text.strip("\"'")
    with suppress(ValueError, yaml.YAMLError):
        return value in (bare, parse_yaml(bare))
    return value == bare


def value_now(tree: Tree, symbol: Symbol, place: Place) -> str | None:
    """The value of a constant, where it is written as a literal."""
    definition = symbols.definition_at(tree, symbol, place)
    value = _assigned(definition.node) if definition else _UNKNOWN
    return None if value is _UNKNOWN else repr(value)


def same_value(one: str, other: str) -> bool:
    return _equal(_literal(one), _literal(other))


def _compare(now: Tree, value: ValueClaim, place: Place, actual: object, before: object) -> Outcome:
    if actual is _UNKNOWN:
        return unverified(f"its value is computed, at {place.path}:{place.line}")
    evidence = now.quote(place)
    if value.goal is not None and _equal(actual, _literal(value.goal)):
        return already_done(f"It has that value already: {evidence}", place)
    if value.today is None:
        return confirmed(evidence, place)
    claimed = _literal(value.today)
    if _equal(actual, claimed):
        return confirmed(evidence, place)
    was_right = before is not _UNKNOWN and _equal(before, claimed)
    is_about_today = value.is_stated or value.goal is not None or was_right
    if not is_about_today:
        return unverified(f"the value may be the plan's goal; today it is {evidence}")
    reading = f"Go by the code: it is {actual!r:.80}, not {value.today}."
    if _is_close(actual, claimed):
        return found(Category.LINE_REF, evidence, reading, place)
    return reinterpreted(evidence, reading, place)


def _is_close(actual: object, claimed: object) -> bool:
    """A number within a tenth of the claimed one has drifted, and is not simply wrong."""
    if not isinstance(actual, int | float) or not isinstance(claimed, int | float):
        return False
    return abs(actual - claimed) * 10 <= abs(claimed)


def _equal(actual: object, claimed: object) -> bool:
    """Loosely, since plans write `true` for `True` and leave quotes out."""
    return actual == claimed or str(actual).lower() == str(claimed).lower()


def _literal(code: str) -> object:
    module = parse_python(f"_ = {code}")
    value = _assigned(module.body[0]) if module else _UNKNOWN
    return code if value is _UNKNOWN else value


def _assigned(node: ast.stmt | None) -> object:
    if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
        return _UNKNOWN
    try:
        return ast.literal_eval(node.value)
    except (ValueError, TypeError, RecursionError):  # TypeError is its answer to `{[]: 1}`
        return _UNKNOWN


def _config_values(tree: Tree, path: str, key: str) -> list[object]:
    read = _READERS.get(path.rpartition(".")[2])
    if read is None:
        return []
    try:
        leaves = list(_leaves(read("\n".join(tree.lines(path))), ""))
    except (ValueError, yaml.YAMLError, RecursionError):  # it does not parse, or an alias makes it hold itself
        return []
    return [value for name, value in leaves if name.endswith(f".{key}")]


def _leaves(data: object, name: str) -> Iterator[tuple[str, object]]:
    """Each value with its dotted key."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _leaves(value, f"{name}.{key}")
    else:
        yield name, data
