"""From pairs of mutants to the rows of the report: which count, and why the others do not."""

from collections.abc import Callable, Iterator
from functools import cache

from pytest_driftgate.mutation.compare.pairs import Pair
from pytest_driftgate.mutation.exempt.table import (
    FOR_A_FAILED_IMPORT,
    FOR_ANOTHER_ENVIRONMENT,
    Exemption,
    Exemptions,
    Kind,
)
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.scope.skipped_additions import Elsewhere
from pytest_driftgate.results.mutation import Finding, MutantResult, MutantStatus, Origin, Side

FOR_SKIPPED_TESTS = Exemption(Kind.EXCLUDED, "no test checks it, but the change writes tests that are skipped here")
_BENEATH_NOTICE = "the tests check this value, though not its case or None for False"
_UNDER_A_PRAGMA = Exemption(Kind.EXCLUDED, "it lies under '# pragma: no mutate'")


class SurvivorExemptions:
    """The survivors that leave both scores."""

    def __init__(
        self,
        approves: Callable[[str], bool],
        table: Exemptions,
        *,
        strict: bool,
        elsewhere: Callable[[], Elsewhere] = lambda: Elsewhere.NONE,
    ) -> None:
        """Under the `strict` ratchet, only an approval excuses a survivor of mutmut's.

        `elsewhere` is asked once the tests are collected.
        """
        self._elsewhere = cache(lambda: Elsewhere.NONE if strict else elsewhere())
        self._approves = approves
        self._table = table
        self._strict = strict
        self._known: dict[tuple[Mutant, bool], Exemption | None] = {}

    def cover(self, pair: Pair) -> bool:
        return self.is_approved(pair) or self.reason(pair) is not None

    def cover_in_any_case(self, mutant: Mutant) -> bool:
        """It would not count even as a lost kill. That does not hold for the mutants of code that no test runs."""
        if self._has_approval(mutant):
            return True
        exemption = None if self._strict else self._table.of(mutant.function, mutant.statement, mutant.mutated)
        return exemption is not None and exemption.kind is not Kind.EXCLUDED

    def is_approved(self, pair: Pair) -> bool:
        return _survived(pair) and self._has_approval(pair.latest)

    def reason(self, pair: Pair) -> str | None:
        exemption = self._exemption(pair) if _survived(pair) else None
        if exemption is None:
            is_new = pair.fate.finding in (Finding.NEW_SURVIVOR, Finding.UNPINNED_EDIT)
            return self._of_a_new_survivor(pair) if is_new else None
        # What the base's tests ran is not beyond testing, whatever pragma it has been given.
        is_a_loss = pair.fate.finding in (Finding.LOST_KILL, Finding.NO_LONGER_RUN)
        if is_a_loss and exemption.kind is Kind.EXCLUDED and not self._has_left_this_environment(pair, exemption):
            return None
        return exemption.reason

    def _of_a_new_survivor(self, pair: Pair) -> str | None:
        if pair.is_beneath_notice and not self._strict:
            return _BENEATH_NOTICE
        return FOR_SKIPPED_TESTS.reason if self._elsewhere() is Elsewhere.ALL else None

    def _has_left_this_environment(self, pair: Pair, exemption: Exemption) -> bool:
        """Code that was for another platform at the base too was reached by a test that pretends to be there."""
        if exemption.reason not in (FOR_ANOTHER_ENVIRONMENT, FOR_A_FAILED_IMPORT):
            return False
        if pair.pre:
            places = [(pair.pre.mutant.function, pair.pre.mutant.statement)]
        else:
            places = list(pair.candidate.former_places) if pair.candidate else []
        return bool(places) and all(self._table.of_unrun(*place) != exemption for place in places)

    def _has_approval(self, mutant: Mutant) -> bool:
        return self._approves(mutant.fingerprint) or self._approves(mutant.former_fingerprint)

    def _exemption(self, pair: Pair) -> Exemption | None:
        mutant = pair.latest
        is_unrun = pair.by_side[-1][1].status is MutantStatus.NO_TESTS or pair.fate.finding is Finding.NEVER_RUN
        if (mutant, is_unrun) not in self._known:
            exemption = None
            if not self._strict or mutant.origin is Origin.DRIFTGATE:
                exemption = self._table.of(mutant.function, mutant.statement, mutant.mutated)
                if is_unrun:
                    exemption = self._of_unrun(pair, exemption)
            if pair.candidate and pair.candidate.hidden:
                exemption = exemption or _UNDER_A_PRAGMA
            self._known[mutant, is_unrun] = exemption
        return self._known[mutant, is_unrun]

    def _of_unrun(self, pair: Pair, exemption: Exemption | None) -> Exemption | None:
        # A mutant that no test could kill still shows that no test runs its branch.
        carries_a_finding = pair.candidate is not None and pair.candidate.unrun is not None
        if exemption and carries_a_finding and not exemption.covers_its_statement:
            exemption = None
        exemption = exemption or self._table.of_unrun(pair.latest.function, pair.latest.statement)
        if exemption is None and pair.fate.finding and self._elsewhere() is not Elsewhere.NONE:
            return FOR_SKIPPED_TESTS
        return exemption


def describe(pair: Pair, exemptions: SurvivorExemptions) -> Iterator[MutantResult]:
    """Both sides carry the fingerprint of the later one."""
    is_approved, counted = exemptions.is_approved(pair), not exemptions.cover(pair)
    for side, judged in pair.by_side:
        mutant, entry = judged.mutant, judged.entry
        finding = pair.fate.finding if side is Side.POST and counted else None
        yield MutantResult(
            side=side,
            path=mutant.function.file.path,
            function=mutant.function.name,
            line=mutant.line,
            fingerprint=pair.latest.fingerprint,
            status=MutantStatus.APPROVED if is_approved and not entry.status.is_kill else entry.status,
            new=finding is not None,
            cosmetic=mutant.cosmetic,
            diff=mutant.diff,
            killed_by=entry.killed_by,
            killed_at_base=side is Side.POST and bool(pair.pre and pair.pre.status.is_kill),
            counted=counted,
            tests=entry.tests,
            test_count=entry.test_count,
            stopped_by=entry.stopped_by,
            origin=mutant.origin,
            finding=finding,
            exempt=None if is_approved else exemptions.reason(pair),
        )


def _survived(pair: Pair) -> bool:
    return any(not judged.status.is_kill for _, judged in pair.by_side)
