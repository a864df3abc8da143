"""Code that acts at import and binds no value: a call, a store into a table or an object, and a decorator."""

import ast
import copy
from collections.abc import Iterator, Sequence

from pytest_driftgate.mutation.scope.same_code import plain_code_of
from pytest_driftgate.mutation.scope.values import has_logic, starts_its_line
from pytest_driftgate.mutation.source import Decorator, Effect, Function, Loose, SourceFile, is_a_sentence
from pytest_driftgate.repo.python import FunctionNode

# These are for type checkers, for speed, or for how a method is called. No test need notice them.
_LEAVE_RESULTS_ALONE = frozenset(
    """
    override final overload no_type_check abstractmethod deprecated wraps
    cache lru_cache cached_property staticmethod classmethod
    """.split()  # noqa: SIM905
)


def as_effect(loose: Loose, file: SourceFile) -> Effect | None:
    """None for any other statement, and for one with logic, of which its removal would show nothing."""
    match loose.node:
        case ast.Expr(value=ast.Call(func=acted_on)) | ast.AugAssign(target=acted_on):
            pass
        case ast.Assign(targets=[ast.Subscript() | ast.Attribute() as acted_on]):
            pass
        case _:
            return None
    name = _dotted_name(acted_on)
    if not name or not starts_its_line(loose.node, file):
        return None
    effect = Effect.of(file, loose.owner + name, loose.node)
    return None if has_logic(effect) else effect


def with_formers(added: Sequence[Effect], removed: Sequence[Effect]) -> dict[Effect, Effect | None]:
    """Each with the removed one whose place it takes."""
    spare = list(removed)
    formers: dict[Effect, Effect | None] = {}
    for effect in added:
        former = next((one for one in spare if one.name == effect.name), None)
        if former:
            spare.remove(former)
        formers[effect] = former
    return formers


def changed_decorators(former: Function, function: Function) -> dict[Effect, Effect | None]:
    """Those that the change put on an old function, or edited in more than their wording."""
    on_each_side = (decorators(side.file, side.name, side.node) for side in (former, function))
    before, after = ({one: _without_sentences(one) for one in some} for some in on_each_side)
    added = [one for one, code in after.items() if code not in before.values()]
    removed = [one for one, code in before.items() if code not in after.values()]
    return with_formers(added, removed)


def decorators(file: SourceFile, owner: str, decorated: FunctionNode | ast.ClassDef) -> Iterator[Effect]:
    for node in decorated.decorator_list:
        name = _dotted_name(node)
        follows_its_sign = file.lines[node.lineno - 1][: node.col_offset].strip() == "@"
        if name and follows_its_sign and name.rpartition(".")[2] not in _LEAVE_RESULTS_ALONE:
            yield Decorator.of(file, f"{owner}.{name}", ast.copy_location(ast.Expr(node), node))


def _without_sentences(decorator: Effect) -> str:
    """A text with a space in it is a help text or a summary."""
    call = copy.deepcopy(decorator.node.body[0])
    for node in ast.walk(call):
        if isinstance(node, ast.Call):
            node.keywords = [keyword for keyword in node.keywords if not is_a_sentence(keyword.value)]
            node.args = [argument for argument in node.args if not is_a_sentence(argument)]
    return plain_code_of(call)


def _dotted_name(node: ast.expr) -> str:
    """`RATES.update` for `RATES[2026].update`. Empty if it starts with no name."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=owner, attr=name):
            return (start := _dotted_name(owner)) and f"{start}.{name}"
        case ast.Subscript(value=inner) | ast.Call(func=inner):
            return _dotted_name(inner)
    return ""
