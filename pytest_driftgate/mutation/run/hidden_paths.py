"""Find the tests that depend on a statement which they were not seen to run.

An earlier test may have run it for them, and left the result in a cache or in shared state. Without
that test they must run the statement themselves, or they fail. So one run of the other tests shows them.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.side_tests import SideTests


@dataclass
class HiddenPaths:
    cached: set[Mutant] = field(default_factory=set)
    """Another test ran the statement, and filled the cache again. So any test may be a reader."""
    dependents: dict[Mutant, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Tests that fail without those that reach the mutant."""


def find_hidden_paths(tests: SideTests, mutants: Sequence[Mutant], among: Collection[str] | None = None) -> HiddenPaths:
    """`among` limits the search to these tests. Call this while nothing else runs on that side."""
    by_reach: dict[frozenset[str], list[Mutant]] = defaultdict(list)
    for mutant in mutants:
        if reach := frozenset(tests.reaching(mutant)):
            by_reach[reach].append(mutant)
    reaching_any = frozenset[str]().union(*by_reach)
    found = HiddenPaths()

    def try_without(reach: frozenset[str], group: list[Mutant], only: Collection[str] | None) -> None:
        keys = _later_tests(tests, reach)
        for allowed in (only, among):
            keys = keys if allowed is None else [key for key in keys if key in allowed]
        run = tests.trace(keys)
        for mutant in group:
            if run.tests_reaching(tests.probes_of(mutant)):
                found.cached.add(mutant)
            found.dependents[mutant] |= run.red

    # The bulk of the suite runs once for all. A test that reaches one mutant may still read another's cache.
    try_without(reaching_any, [mutant for group in by_reach.values() for mutant in group], None)
    for reach, group in by_reach.items():
        try_without(reach, group, reaching_any)
    return found


def _later_tests(tests: SideTests, reach: frozenset[str]) -> list[str]:
    """Those outside `reach` that come after its first. An earlier one cannot read what it leaves."""
    keys = [test.key for test in tests.collected]
    first = next((position for position, key in enumerate(keys) if key in reach), len(keys))
    unwanted = reach | tests.left_out | tests.unmutated.probe_shy
    return [key for key in keys[first:] if key not in unwanted]
