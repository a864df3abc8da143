"""The order in which tests face a mutant, so that a kill comes soon. It changes no verdict."""

import ast
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.request import COLLECTION
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.suite import without_position
from pytest_driftgate.results.mutation import Side

SECONDS_PER_FORK = 0.01
A_FEW = 3
_PROMISE_OF_A_WRITTEN_TEST = 3.0
_PROMISE_OF_A_FAR_KILLER = 0.5


@dataclass
class Hints:
    """Shared by both sides."""

    written_tests: Collection[tuple[str, str]] = ()
    """The file and the name of each test that the change adds or edits."""
    killers: dict[tuple[Side, tuple[str, str, str]], str] = field(default_factory=dict)
    """For a kind of mutant on one side, the node id of its killer. Added parameters shift the keys."""
    timeouts: set[tuple[str, str, str]] = field(default_factory=set)
    """The kinds of mutant whose kill in the work tree was a timeout."""


class KillerOrder:
    def __init__(self, tests: SideTests, hints: Hints, side: Side) -> None:
        self._tests = tests
        self._hints = hints
        self._side = side
        self._kills: dict[ast.AST, Counter[str]] = defaultdict(Counter)
        """Of each test, by the statement, the function and the module of the mutant."""
        self._killers: set[str] = set()

    def note_kill(self, mutant: Mutant, killer: str, *, is_a_timeout: bool) -> None:
        if is_a_timeout and self._side is Side.POST:
            self._hints.timeouts.add(_kind(mutant))
        self._killers.add(killer)
        for place in (mutant.statement, mutant.function.node, mutant.function.file.module):
            self._kills[place][killer] += 1
        self._hints.killers[self._side, _kind(mutant)] = self._tests.node_id(killer)

    def twins_killer(self, mutant: Mutant) -> str | None:
        other_side = Side.PRE if self._side is Side.POST else Side.POST
        return self._tests.key_of(self._hints.killers.get((other_side, _kind(mutant))))

    def twin_timed_out(self, mutant: Mutant) -> bool:
        return self._side is Side.PRE and _kind(mutant) in self._hints.timeouts

    def best_first(self, mutant: Mutant, keys: Collection[str]) -> list[str]:
        """Where the fixtures of modules are slow, all but a few keep the suite's order, which sets each up once."""
        ranked = self._by_cost_of_a_kill(mutant, keys)
        if self._tests.unmutated.seconds_to_change_places < 10 * SECONDS_PER_FORK:
            return ranked
        return [*ranked[:A_FEW], *self._tests.in_suite_order(ranked[A_FEW:])]

    def best_few(self, mutant: Mutant, keys: Collection[str]) -> list[str]:
        """Of these, of the killer of its twin, and of those that have killed in its file."""
        candidates = {*keys, *list(self._kills[mutant.function.file.module])}
        if twins_killer := self.twins_killer(mutant):
            candidates.add(twins_killer)
        return self._by_cost_of_a_kill(mutant, candidates - self._tests.left_out - {COLLECTION})[:A_FEW]

    def _by_cost_of_a_kill(self, mutant: Mutant, keys: Collection[str]) -> list[str]:
        """The killer of its twin, and then quick tests that have killed nearby or that came with the change."""
        twins_killer = self.twins_killer(mutant)
        in_statement = self._kills[mutant.statement]
        in_function = self._kills[mutant.function.node]
        rows_so_far: Counter[str] = Counter()
        costs = {}
        for key in sorted(keys):
            # The rows of one parametrized test tend to notice the same, so each further one promises less.
            function = without_position(key)
            rows_so_far[function] += 1
            promise = (_PROMISE_OF_A_WRITTEN_TEST if key in self._written else 0.2) / rows_so_far[function]
            promise += 4 * in_statement.get(key, 0) + in_function.get(key, 0)
            promise += _PROMISE_OF_A_FAR_KILLER if key in self._killers else 0
            seconds = self._tests.unmutated.seconds.get(key, 0) + SECONDS_PER_FORK
            costs[key] = 0 if key == twins_killer else seconds / promise
        return sorted(costs, key=lambda key: (key in self._tests.failing_alone, costs[key]))

    @cached_property
    def _written(self) -> set[str]:
        written = self._hints.written_tests
        return {test.key for test in self._tests.collected if any((path, test.name) in written for path in test.paths)}


def _kind(mutant: Mutant) -> tuple[str, str, str]:
    """Equal for a mutant and its twin on the other side."""
    return mutant.function.name, mutant.context, mutant.change
