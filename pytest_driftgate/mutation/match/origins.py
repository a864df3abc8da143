"""For each node of the work tree's functions, the nodes of the base that it came from.

The surest evidence goes first: equal statements, then like ones, then equal expressions, then single values.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise

from pytest_driftgate.mutation.match.alteration import Alteration
from pytest_driftgate.mutation.match.forms import Forms, walk
from pytest_driftgate.mutation.match.rearranged import rearranged
from pytest_driftgate.mutation.match.sequences import equal_runs, equal_statements, pairs_in_place
from pytest_driftgate.mutation.source import Function, is_prose, statements

_LIKENESS_OF_AN_EDIT = 0.5
_SIZE_BEYOND_CHANCE = 3
"""Nodes. Anything smaller, such as `return None`, is written anew all the time."""


class Origins:
    def __init__(
        self,
        forms: Forms,
        formers: Mapping[Function, Function | None],
        donors: Mapping[Function, Sequence[Function]],
    ) -> None:
        """`donors` are the other functions of the base from which code may have moved into each. `forms` read all."""
        self.forms = forms
        self.calls_of_extracted_code: set[ast.stmt] = set()
        """The statements that only hand plain names to a new helper, which holds what stood in their place."""
        self._formers = formers
        self._donors = donors
        self._helpers = {donor.node.name for some in donors.values() for donor in some}
        self._helpers |= {function.node.name for function, former in formers.items() if former is None}
        self._origins: dict[ast.AST, list[ast.AST]] = defaultdict(list)
        self._uncertain: set[ast.AST] = set()
        self._kept: set[ast.stmt] = set()
        self._taken: set[ast.AST] = set()
        self._taken_by_calls: dict[str, list[ast.stmt]] = defaultdict(list)
        """By the callee. The call of a new helper may look like the statement that has moved into it."""
        self._in_runs: set[ast.stmt] = set()
        """The statements of either side that moved together with their neighbours."""
        self._homes: dict[ast.AST, tuple[Function, ast.stmt]] = {}
        for function in {*filter(None, formers.values()), *(donor for some in donors.values() for donor in some)}:
            for statement in _statements(function):
                self._homes.update(dict.fromkeys(walk(statement), (function, statement)))
        of_statements = (self._equal_statements, self._moved_runs, self._moved_statements, self._edited_statements)
        of_parts = (self._moved_expressions, self._moved_values, self._named_arguments, self._rewritten_branches)
        for step in (*of_statements, *of_parts):
            for function in formers:
                step(function)

    def of(self, node: ast.AST) -> list[ast.AST]:
        """Several where duplicates were merged."""
        return self._origins.get(node, [])

    def parts(self, node: ast.AST) -> Iterator[ast.AST]:
        """A node and all in it that can have an origin."""
        return self.forms.walk(node)

    def place(self, origin: ast.AST) -> tuple[Function, ast.stmt] | None:
        """The function and the statement of the base that hold a node."""
        return self._homes.get(origin)

    def homes(self, function: Function) -> list[Function]:
        """The functions of the base that gave it code."""
        nodes = [node for statement in _statements(function) for node in walk(statement)]
        return list(dict.fromkeys(filter(None, (self.home(origin) for node in nodes for origin in self.of(node)))))

    def home(self, origin: ast.AST) -> Function | None:
        return self._homes[origin][0] if origin in self._homes else None

    def is_at_home(self, function: Function, origin: ast.AST) -> bool:
        """Whether it stood in the function's former self."""
        return self.home(origin) is self._formers.get(function)

    def is_certain(self, node: ast.AST) -> bool:
        """False where only an equal value was removed nearby, or another variable stood in its place.

        That can excuse a survivor, but proves no lost kill.
        """
        return node not in self._uncertain

    def is_kept(self, statement: ast.stmt) -> bool:
        """The change did not edit it, though it may have moved it."""
        return statement in self._kept

    def rearranged(self, function: Function) -> frozenset[ast.stmt]:
        """Its statements that take the same steps in the same order as the base, however they are written."""
        former = self._formers.get(function)
        return rearranged(former, function) if former and former.lines != function.lines else frozenset()

    def wrote(self, altered: Alteration) -> bool:
        """Whether the change wrote the expression that a mutant alters."""
        if not self.of(altered.node):
            return True
        if altered.neighbour:
            if not self.of(altered.neighbour):
                return True
            if self._statements_of(altered.node).isdisjoint(self._statements_of(altered.neighbour)):
                return False  # the operator only joins the conditions of two statements
        return altered.holder is not None and not self.of(altered.holder)

    def widened_operands(self, altered: Alteration) -> list[ast.AST]:
        """For the `and` of `a and (b or new)`: the `b` that followed it when the base had `a and b`."""
        if altered.neighbour is None or self.of(altered.node):
            return []
        statements = self._statements_of(altered.neighbour)
        chains = [node for statement in statements for node in walk(statement) if isinstance(node, ast.BoolOp)]
        pairs = [pair for node in chains for pair in pairwise(node.values)]
        held = {origin for part in self.parts(altered.node) for origin in self.of(part)}
        return [right for left, right in pairs if left in self.of(altered.neighbour) and right in held]

    def link_loosely(self, old: ast.AST, new: ast.AST) -> None:
        """Unless it has an origin already. This one is not certain."""
        if not self.of(new):
            self._origins[new].append(old)
            self._uncertain.add(new)

    def _equal_statements(self, function: Function) -> None:
        if former := self._formers[function]:
            for old, new in equal_statements(_statements(former), _statements(function), self.forms.of):
                self._link_equal(old, new, takes=True)
                self._kept.add(new)
            if not self.of(function.node):
                self._align(former.node, function.node, takes=True)

    def _moved_runs(self, function: Function) -> None:
        """Their order tells equal statements apart, and a small one is vouched for by its company."""
        added = self._unmatched(function)
        for donor in self._donors[function]:
            runs = equal_runs(self._removed(donor), added, self.forms.of)
            telling = [run for run in runs if len(run) > 1 and any(self._is_beyond_chance(new) for _, new in run)]
            is_heir = telling and sum(map(len, runs)) >= _LIKENESS_OF_AN_EDIT * len(added)
            for old, new in chain.from_iterable(runs if is_heir else telling):
                self._link_equal(old, new, takes=False)  # a helper may be inlined several times
                self._kept.add(new)
                self._in_runs |= {old, new}

    def _moved_statements(self, function: Function) -> None:
        removed = [old for donor in self._donors[function] for old in self._removed(donor)]
        added = [new for new in _statements(function)[1:] if new in self._in_runs or not self.of(new)]
        for new in filter(self._is_beyond_chance, added):
            for old in removed:
                if self.forms.of(old) == self.forms.of(new) and not {old, new} <= self._in_runs:
                    self._link_equal(old, new, takes=False)
                    self._kept.add(new)

    def _edited_statements(self, function: Function) -> None:
        former = self._formers[function]
        removed = [old for source in self._sources(function) for old in self._removed(source)]
        handed_over = [] if former else self._taken_by_calls[function.node.name]
        removed += handed_over
        labels = {node: Counter(map(self.forms.label, self.forms.walk(node))) for node in removed}
        added = self._unmatched(function)
        with_helpers = {node for node in (*removed, *added) if any(map(self._calls_a_helper, walk(node)))}
        candidates = []
        for new in added:
            own = Counter(map(self.forms.label, self.forms.walk(new)))
            for old in removed:
                likeness = 2 * (own & labels[old]).total() / (own.total() + labels[old].total())
                is_at_home = self.is_at_home(function, old)
                is_telling = is_at_home or (own & labels[old]).total() >= _SIZE_BEYOND_CHANCE
                if self.forms.label(old) == self.forms.label(new) and is_telling:
                    candidates.append((likeness, is_at_home, old, new))
        candidates.sort(key=lambda found: (-found[0], not found[1]))
        for likeness, is_at_home, old, new in candidates:
            is_free = old not in self._taken or old in handed_over
            if likeness >= _LIKENESS_OF_AN_EDIT and not self.of(new) and is_free:
                self._align(old, new, takes=is_at_home)
        # The body of a helper in place of its call can change a statement beyond recognition.
        for _, is_at_home, old, new in candidates:
            is_free = old not in self._taken and former not in map(self.home, self.of(new))
            if is_at_home and is_free and not with_helpers.isdisjoint((old, new)):
                self._align(old, new, takes=True)
        for new in filter(with_helpers.__contains__, added):
            for name in filter(None, map(_callee, walk(new))):
                self._taken_by_calls[name] += [old for old in removed if old in self.of(new) and old in self._taken]

    def _moved_expressions(self, function: Function) -> None:
        by_form = defaultdict(list)
        for old in self._free_expressions(self._sources(function)):
            if self._is_beyond_chance(old):
                by_form[self.forms.of(old)].append(old)
        for new in self._new_expressions(function):  # the largest come first
            for old in by_form.get(self.forms.of(new), ()):
                if not self.of(new) and old not in self._taken:
                    self._link_equal(old, new, takes=self.is_at_home(function, old))

    def _moved_values(self, function: Function) -> None:
        """What a rewrite leaves of its material: `if` to `match`, or a loop to a comprehension."""
        givers = self.homes(function)
        spare = defaultdict(list)
        for old in self._free_expressions([source for source in self._sources(function) if source in givers]):
            spare[self._spelling(old)].append(old)
        for new in self._new_expressions(function):
            if not self.of(new) and (equal := spare.get(self._spelling(new))):
                self._link_equal(equal.pop(0), new, takes=False)
                self._uncertain.update(self.forms.walk(new), [self.forms.meant(new)])

    def _named_arguments(self, function: Function) -> None:
        """An argument that was passed by position is the same with a keyword."""
        for call in (node for node in ast.walk(function.node) if isinstance(node, ast.Call)):
            by_position = [old for origin in self.of(call) if isinstance(origin, ast.Call) for old in origin.args]
            for keyword in call.keywords:
                for old in (old for old in self.of(keyword.value) if old in by_position):
                    self.link_loosely(old, keyword)

    def _rewritten_branches(self, function: Function) -> None:
        """A branch is the one whose statements it holds, even if its condition is all new."""
        former = self._formers[function]
        if former is None:
            return
        holders = {child: node for node in ast.walk(former.node) for child in ast.iter_child_nodes(node)}
        for node in ast.walk(function.node):
            if isinstance(node, ast.If | ast.While | ast.match_case) and not self.of(node):
                held_by = [holders[old] for inner in node.body for old in self.of(inner) if old in holders]
                # `case _` may be what followed the last `if`, so its holder need not be gone.
                gone = [old for old in held_by if old not in self._taken or isinstance(node, ast.match_case)]
                self._origins[node] += gone[:1]

    def _align(self, old: ast.AST, new: ast.AST, *, takes: bool) -> bool:
        """Match two nodes that hold the same place. True if anything in them is the same."""
        forms = self.forms
        if forms.of(old) == forms.of(new):
            self._link_equal(old, new, takes=takes)
            return True
        before, after = forms.parts(old), forms.parts(new)
        if before.keys() != after.keys():
            # The body of a helper in place of its call, or the other way round, leaves the code around it old.
            return any(self._calls_a_helper(node) for node in (old, new))
        shared = False
        for field in before:
            for was, now in pairs_in_place(before[field], after[field], forms.of):
                shared |= self._align(was, now, takes=takes)
        # An operator is the old one only if an operand is. `1 + n` is not `n + 1`.
        is_frame = isinstance(new, ast.stmt | ast.keyword)
        if (shared or is_frame) and forms.label(old) == forms.label(new):
            self._link(old, new, takes=takes)
        return shared

    def _calls_a_helper(self, node: ast.AST) -> bool:
        return _callee(node) in self._helpers

    def _link_equal(self, old: ast.AST, new: ast.AST, *, takes: bool) -> None:
        self._link(old, new, takes=takes)
        if self.forms.are_different_locals(old, new):
            self._uncertain.add(new)
        for was, now in zip(self.forms.all_parts(old), self.forms.all_parts(new), strict=True):
            self._link_equal(was, now, takes=takes)

    def _link(self, old: ast.AST, new: ast.AST, *, takes: bool) -> None:
        """`takes` keeps the old node from being matched again."""
        olds = list(dict.fromkeys([old, self.forms.meant(old)]))
        for node in {new, self.forms.meant(new)}:
            self._origins[node] += olds
        if takes:
            self._taken.add(old)

    def _sources(self, function: Function) -> list[Function]:
        return list(filter(None, [self._formers[function], *self._donors[function]]))

    def _removed(self, source: Function) -> list[ast.stmt]:
        return [statement for statement in _statements(source)[1:] if statement not in self._taken]

    def _is_beyond_chance(self, node: ast.AST) -> bool:
        return self.forms.size(node) >= _SIZE_BEYOND_CHANCE

    def _unmatched(self, function: Function) -> list[ast.stmt]:
        return [statement for statement in _statements(function)[1:] if not self.of(statement)]

    def _free_expressions(self, sources: Sequence[Function]) -> Iterator[ast.expr]:
        for statement in (statement for source in sources for statement in _statements(source)):
            for node in self.forms.walk(statement):
                if isinstance(node, ast.expr) and node not in self._taken:
                    yield node

    def _new_expressions(self, function: Function) -> list[ast.expr]:
        edited = [statement for statement in _statements(function) if statement not in self._kept]
        nodes = [node for statement in edited for node in self.forms.walk(statement)]
        return [node for node in nodes if isinstance(node, ast.expr) and not self.of(node)]

    def _spelling(self, node: ast.AST) -> tuple[str, ...]:
        """Unlike its form, it tells locals apart."""
        return tuple(map(self.forms.label, self.forms.walk(node)))

    def _statements_of(self, node: ast.AST) -> set[ast.stmt]:
        return {self._homes[origin][1] for origin in self.of(node) if origin in self._homes}


def _statements(function: Function) -> list[ast.stmt]:
    return [statement for statement in statements(function.node) if not is_prose(statement)]


def _callee(node: ast.AST) -> str | None:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else None
