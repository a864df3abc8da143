"""A function as a graph: single actions and single conditions, and which follows which.

Code that is only arranged otherwise has the same graph. `else`, `not`, `and`, `continue` and the like are no steps of
their own. They say where a link leads.
"""

import ast
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pytest_driftgate.mutation.match.conditions import plainer
from pytest_driftgate.mutation.match.longhand import SCRATCH, longhand, with_value_inlined
from pytest_driftgate.mutation.scope.same_code import respelled
from pytest_driftgate.mutation.source import Function, code_of, does_nothing, header
from pytest_driftgate.repo.python import FunctionNode

Statements = frozenset[ast.stmt]


@dataclass(frozen=True, eq=False)
class Step:
    label: str
    """Equal for the same step on the other side."""
    returned: str | None = None
    """For a `return` of a variable, its name."""


@dataclass(frozen=True)
class Link:
    source: Step
    outcome: str
    target: Step
    statements: Statements
    """Those of the source text that make it."""


@dataclass(frozen=True)
class _Way:
    """To a step, by way of these statements."""

    step: Step
    statements: Statements = frozenset()

    def through(self, statements: Statements) -> "_Way":
        return _Way(self.step, self.statements | statements)


@dataclass(frozen=True)
class _Place:
    """What surrounds a statement."""

    end: _Way
    guards: str = ""
    """The handlers, `with` items and nested definitions."""
    next_round: _Way | None = None
    after_the_loop: _Way | None = None
    written_as: Statements = frozenset()
    """Within a longhand, the statements that it stands for."""


def links_of(function: Function, anonymous: frozenset[str]) -> list[Link]:
    """The names of the `anonymous` variables do not count."""
    return _Graph(function, anonymous).links


class _Graph:
    """It is built from the end, so that equal steps with the same future become one."""

    def __init__(self, function: Function, anonymous: frozenset[str]) -> None:
        self.links: list[Link] = []
        self._anonymous = anonymous | {SCRATCH}
        self._variables = function.local_names
        self._temporaries = _read_once_for_each_store(function)
        self._real = set(function.inner_statements)
        self._steps: dict[tuple[object, ...], Step] = {}
        self._definition(function.node, guards="")

    def _definition(self, node: FunctionNode | ast.ClassDef, guards: str) -> None:
        end = _Way(Step(f"{guards}end"))
        self._link(Step(f"{guards}start"), {"": self._block(node.body, end, _Place(end, guards))})

    def _block(self, block: Sequence[ast.stmt], then: _Way, place: _Place) -> _Way:
        waiting = list(block)
        while waiting:
            statement = waiting.pop()
            written_as = frozenset([statement]) if statement in self._real else place.written_as
            while waiting and (inlined := with_value_inlined(waiting[-1], statement, self._temporaries)):
                statement = inlined
                written_as |= {waiting.pop()}
            then = self._statement(statement, then, replace(place, written_as=written_as))
        return then

    def _statement(self, statement: ast.stmt, then: _Way, place: _Place) -> _Way:
        if jump := _jump(statement, then, place):
            return jump.through(place.written_as)
        if spelled_out := longhand(statement):
            return self._block(spelled_out, then, place)
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name == then.step.returned:
                return self._statement(ast.Return(value), then, place).through(then.statements)
            case ast.Return(value=ast.Name(id=name)) if name in self._variables:
                return self._action(statement, {"": place.end}, place, returned=name)
            case ast.Return() | ast.Raise():
                return self._action(statement, {"": place.end}, place)
            case ast.If(test=condition, body=body, orelse=otherwise):
                ways = self._block(body, then, place), self._block(otherwise, then, place)
                return self._condition(condition, *ways, place)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(statement, then, place)
            case ast.Try() | ast.TryStar():
                return self._try(statement, then, place)
            case ast.With(body=body) | ast.AsyncWith(body=body):
                inside = replace(place, guards=self._label(statement, place))
                return self._action(statement, {"": self._block(body, then, inside)}, place)
            case ast.Match(cases=cases):
                ways_by_case = {str(number): self._block(case.body, then, place) for number, case in enumerate(cases)}
                return self._action(statement, {**ways_by_case, "": then}, place)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._definition(statement, guards=self._label(statement, place))
        return self._action(statement, {"": then}, place)

    def _condition(self, condition: ast.expr, if_true: _Way, if_false: _Way, place: _Place) -> _Way:
        match condition:
            case ast.Compare(left=ast.NamedExpr(target=name, value=value), ops=operators, comparators=rest):
                test = self._condition(ast.Compare(name, operators, rest), if_true, if_false, place)
                return self._statement(ast.Assign([name], value), test, place)
            case ast.NamedExpr(target=name, value=value):
                test = self._condition(name, if_true, if_false, place)
                return self._statement(ast.Assign([name], value), test, place)
            case _ if plain := plainer(condition):
                return self._condition(plain, if_true, if_false, place)
            case ast.UnaryOp(op=ast.Not(), operand=opposite):
                return self._condition(opposite, if_false, if_true, place)
            case ast.Constant(value=True):
                return if_true.through(place.written_as)
            case ast.BoolOp(op=ast.And(), values=operands):
                for operand in reversed(operands):
                    if_true = self._condition(operand, if_true, if_false, place)
                return if_true
            case ast.BoolOp(op=ast.Or(), values=operands):
                for operand in reversed(operands):
                    if_false = self._condition(operand, if_true, if_false, place)
                return if_false
            case ast.Call(func=ast.Name(id="any"), args=[ast.GeneratorExp(elt=wanted, generators=[generator])]):
                return self._search(generator, wanted, if_true, if_false, place)
            case ast.Call(func=ast.Name(id="all"), args=[ast.GeneratorExp(elt=needed, generators=[generator])]):
                return self._search(generator, ast.UnaryOp(ast.Not(), needed), if_false, if_true, place)
        exits = {"true": if_true.through(place.written_as), "false": if_false.through(place.written_as)}
        return _Way(self._step(self._label(condition, place), exits), place.written_as)

    def _search(self, items: ast.comprehension, wanted: ast.expr, found: _Way, none: _Way, place: _Place) -> _Way:
        head = Step(self._label(ast.For(items.target, items.iter, [], []), place))
        first = self._condition(ast.BoolOp(ast.And(), [*items.ifs, wanted]), found, _Way(head), place)
        self._link(head, {"item": first, "done": none})
        return _Way(head, place.written_as)

    def _loop(self, loop: ast.For | ast.AsyncFor | ast.While, then: _Way, place: _Place) -> _Way:
        head = Step(f"{place.guards}while" if isinstance(loop, ast.While) else self._label(loop, place))
        first = self._block(loop.body, _Way(head), replace(place, next_round=_Way(head), after_the_loop=then))
        done = self._block(loop.orelse, then, place)
        if isinstance(loop, ast.While):
            self._link(head, {"": self._condition(loop.test, first, done, place)})
        else:
            self._link(head, {"item": first, "done": done})
        return _Way(head, place.written_as)

    def _try(self, attempt: ast.Try | ast.TryStar, then: _Way, place: _Place) -> _Way:
        label = self._label(attempt, place)
        if attempt.finalbody:
            then = self._block(attempt.finalbody, then, replace(place, guards=f"{label}finally"))
            place = replace(place, guards=f"{place.guards}before finally")
        exits = {str(number): self._block(one.body, then, place) for number, one in enumerate(attempt.handlers)}
        exits[""] = self._block(attempt.body, self._block(attempt.orelse, then, place), replace(place, guards=label))
        return _Way(self._step(label, exits), place.written_as)

    def _action(self, statement: ast.stmt, exits: dict[str, _Way], place: _Place, returned: str | None = None) -> _Way:
        return _Way(self._step(self._label(statement, place), exits, returned), place.written_as)

    def _step(self, label: str, exits: Mapping[str, _Way], returned: str | None = None) -> Step:
        future = (way.step for way in exits.values())
        step = self._steps.setdefault((label, returned, *future), Step(label, returned))
        self._link(step, exits)
        return step

    def _link(self, source: Step, exits: Mapping[str, _Way]) -> None:
        self.links += [Link(source, outcome, way.step, way.statements) for outcome, way in exits.items()]

    def _label(self, node: ast.stmt | ast.expr, place: _Place) -> str:
        part = header(node) if isinstance(node, ast.stmt) else node
        return place.guards + code_of(respelled(part), self._anonymous)


def _jump(statement: ast.stmt, then: _Way, place: _Place) -> _Way | None:
    """Where a statement leads that does nothing else."""
    match statement:
        case ast.Return(value=None | ast.Constant(value=None)):
            return place.end
        case ast.Continue():
            return place.next_round
        case ast.Break():
            return place.after_the_loop
        case ast.AnnAssign(value=None):
            return then
    return then if does_nothing(statement) else None


def _read_once_for_each_store(function: Function) -> set[str]:
    names = [node for node in ast.walk(function.node) if isinstance(node, ast.Name)]
    stores = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
    reads = Counter(node.id for node in names if not isinstance(node.ctx, ast.Store))
    return {name for name in function.local_names if stores[name] == reads[name]}
