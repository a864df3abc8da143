"""Survivors grouped by function, and then by line."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from pytest_driftgate.results.mutation import Finding, MutantResult, MutantStatus, MutationResult, ScopeEntry, Side


@dataclass(frozen=True)
class Place:
    """The survivors of one line, or of one stretch of lines that no test runs."""

    mutants: tuple[MutantResult, ...]

    @property
    def lines(self) -> list[int]:
        return sorted({mutant.line for mutant in self.mutants})

    @property
    def line(self) -> int:
        return self.lines[0]

    @property
    def is_unrun(self) -> bool:
        return is_unrun(self.mutants[0])

    @property
    def blocks(self) -> bool:
        return any(mutant.blocks for mutant in self.mutants)


@dataclass(frozen=True)
class FunctionGroup:
    path: str
    function: str
    places: tuple[Place, ...]
    """In the order of their lines."""
    mutants: tuple[MutantResult, ...]
    tests: tuple[str, ...]
    """Some of those that reach it. The ones that reach the most survivors come first."""
    has_more_tests: bool
    why_in_scope: str | None
    """Only for a function that the diff does not touch."""


def is_unrun(mutant: MutantResult) -> bool:
    return mutant.status is MutantStatus.NO_TESTS or mutant.finding in (Finding.NEVER_RUN, Finding.NO_LONGER_RUN)


def is_never_false(mutant: MutantResult) -> bool:
    """Its line is run. What no test takes is the path around the code that it guards."""
    return mutant.finding is Finding.NEVER_RUN and mutant.status is MutantStatus.SURVIVED


def is_unreached(mutant: MutantResult) -> bool:
    """No test gets to its line."""
    return is_unrun(mutant) and not is_never_false(mutant)


def by_function(floor: MutationResult, survivors: Iterable[MutantResult]) -> list[FunctionGroup]:
    """Functions, and the survivors of a line, keep the order in which they are given."""
    measured = _by_name(mutant for mutant in floor.mutants if mutant.side is Side.POST)
    scope = defaultdict(list)
    for entry in floor.scope:
        scope[entry.path, entry.function].append(entry)
    return [_group(chosen, measured[name], scope[name]) for name, chosen in _by_name(survivors).items()]


def _by_name(mutants: Iterable[MutantResult]) -> dict[tuple[str, str], list[MutantResult]]:
    named = defaultdict(list)
    for mutant in mutants:
        named[mutant.path, mutant.function].append(mutant)
    return named


def _group(
    chosen: Sequence[MutantResult], measured: Sequence[MutantResult], scope: Sequence[ScopeEntry]
) -> FunctionGroup:
    reaching = Counter(test for mutant in chosen for test in mutant.tests)
    tests = [test for test, _ in reaching.most_common()]
    tests += [test for mutant in measured for test in (*mutant.tests, mutant.killed_by) if test and "::" in test]
    distinct = tuple(dict.fromkeys(tests))
    is_untouched = bool(scope) and not any(entry.edited for entry in scope)
    return FunctionGroup(
        path=chosen[0].path,
        function=chosen[0].function,
        places=_places(chosen, measured),
        mutants=tuple(chosen),
        tests=distinct,
        has_more_tests=any(mutant.test_count > len(distinct) for mutant in measured),
        why_in_scope=scope[0].reason if is_untouched else None,
    )


def _places(chosen: Sequence[MutantResult], measured: Sequence[MutantResult]) -> tuple[Place, ...]:
    """A stretch that no test runs ends at the next line that one does run."""
    lines_run = sorted(mutant.line for mutant in measured if not is_unrun(mutant))
    places: dict[Hashable, list[MutantResult]] = defaultdict(list)
    for mutant in chosen:
        if is_never_false(mutant):
            places[mutant.fingerprint].append(mutant)
        elif is_unrun(mutant):
            lines_run_above = bisect_left(lines_run, mutant.line + 1)
            places[lines_run_above, mutant.blocks, mutant.finding is None, was_run_at_base(mutant)].append(mutant)
        else:
            places[mutant.line].append(mutant)
    found = (Place(tuple(mutants)) for mutants in places.values())
    return tuple(sorted(found, key=lambda place: (place.line, place.is_unrun)))


def was_run_at_base(mutant: MutantResult) -> bool:
    return mutant.finding in (Finding.LOST_KILL, Finding.NO_LONGER_RUN)
