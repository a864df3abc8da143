"""The order in which mutants are judged, what a large scope may skip, and what stands when the budget ends."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_driftgate.mutation.budget import OutOfTime
from pytest_driftgate.mutation.compare.comparison import Comparison
from pytest_driftgate.mutation.compare.confirmation import WITHOUT_FLAKY_TESTS, Confirmation
from pytest_driftgate.mutation.compare.describe import SurvivorExemptions
from pytest_driftgate.mutation.compare.families import Family, without_extras
from pytest_driftgate.mutation.compare.old_survivors import is_slow, old_survivors
from pytest_driftgate.mutation.compare.widened import Weakened
from pytest_driftgate.mutation.floor import Policy, needs_the_changed_functions, needs_the_edited_score
from pytest_driftgate.mutation.scope.targets import Target
from pytest_driftgate.results.mutation import Finding, Side

SMALL_SCOPE = 100
"""Up to this many mutants outside the edited statements, all are run on both sides, which gives both scores."""
SLOW_SCOPE_SECONDS = 20.0
"""Unless the tests that reach each of them would take longer than this in all."""
_BATCH = 50
_ENOUGH_LOST_KILLS = 3
_SHARE_BEFORE_CONFIRMING = 0.8
_EDITED, _OLD, _WIDE = "mutants of the edited lines", "other mutants of the changed code", "mutants of the wider scope"


class Schedule:
    def __init__(
        self,
        comparison: Comparison,
        policy: Policy,
        exemptions: SurvivorExemptions,
        weakened: Weakened,
        *,
        in_shard: bool,
    ) -> None:
        self._comparison = comparison
        self._cached = comparison.cached
        self._policy = policy
        self._exemptions = exemptions
        self._weakened = weakened
        self._confirmation = Confirmation(comparison, exemptions, in_shard=in_shard)
        self._widened = comparison.widened
        self._in_shard = in_shard
        self._edited_are_done = False
        self._changed_are_done = False
        # Both hold until the edited lines are settled.
        self._needs_changed_functions = True
        self._needs_readers = True
        """Those of a changed value, which never tip a weak edit."""
        self.stopped_early = False
        """A block was certain, so the rest of a large scope was left."""
        self.is_confirmed = False
        self.alive_at_base: list[Family] = []
        """Passed over, as they have no kill to lose."""

    def run(self, *, shortcuts: bool) -> None:
        """Raises `OutOfTime`. What was judged until then stays."""
        comparison = self._comparison
        scored = without_extras(comparison.families)
        edited = [family for family in scored if family.is_edited and family.is_required]
        others = [family for family in scored if not (family.is_edited and family.is_required)]
        # The strict ratchet counts every mutant, and a shard cannot tell from its share what will count.
        needs_every_mutant = self._policy.strict_ratchet or self._in_shard
        may_skip = shortcuts and not needs_every_mutant
        screen = may_skip and self._is_large(others)
        self._cached.expect({side: comparison.mutants(side, comparison.families) for side in Side})

        settled = self._judge_the_edited(edited, may_skip=may_skip)
        fates = self._confirmation.fates()
        self._needs_changed_functions = needs_every_mutant or needs_the_changed_functions(fates, self._policy)
        self._needs_readers = needs_every_mutant
        needed = [family for family in others if any(map(self.needs, family.targets))]
        self._judge_in_batches(_OLD, needed, screen=False)
        self._changed_are_done = self._needs_changed_functions and not self._in_shard
        if screen and needed:
            self._confirmation.confirm(self.policy_for_a_part)  # a certain block spares the rest

        rest = [family for family in others if not any(map(self.needs, family.targets))]
        self._search_for_lost_kills(rest, screen=screen)
        self._search_among_extras(screen=shortcuts and not self._in_shard)
        self._confirmation.follow_weakened_tests(self._weakened.tests)
        # A test found flaky just now may have voided a verdict that the budget must not excuse.
        comparison.judge(_OLD, [*settled, *needed])
        self._confirmation.confirm(self.policy)
        self.is_confirmed = True

    def needs(self, target: Target) -> bool:
        """Whether there is no verdict without all of its mutants."""
        return target.required and (self._needs_changed_functions if target.changed else self._needs_readers)

    @property
    def has_both_scores(self) -> bool:
        return not without_extras(self._comparison.needs_no_base | self._comparison.passed_over)

    @property
    def has_skipped_what_counts(self) -> bool:
        """Most of those would survive, so the score of the rest flatters the tests."""
        skipped = (family for family in without_extras(self._comparison.passed_over) if family.candidates)
        return not all(map(self._cannot_count, skipped))

    @property
    def policy(self) -> Policy:
        is_whole = self._needs_changed_functions or not any(target.required for target in self._comparison.unfinished())
        return self._policy if self.has_both_scores and is_whole else self.policy_for_a_part

    @property
    def policy_for_a_part(self) -> Policy:
        """It blocks only for what holds whatever becomes of the mutants that were not judged."""
        return replace(
            self._policy,
            strict_ratchet=False,
            knows_changed_functions=self._changed_are_done,
            knows_edited_score=self._edited_are_done,
        )

    def is_blocked(self) -> bool:
        return self._confirmation.blocks_for_certain(self.policy_for_a_part)

    def _is_large(self, families: Sequence[Family]) -> bool:
        mutants = self._comparison.mutants(Side.POST, families)
        return len(mutants) > SMALL_SCOPE or sum(map(self._cached.seconds_to_survive, mutants)) > SLOW_SCOPE_SECONDS

    def _to_put_off(self, edited: Sequence[Family]) -> list[Family]:
        """A log line's mutants can only raise the score, and nearly all of them outlive every test that reaches it."""
        slow = [family for family in edited if is_slow(self._cached, family) and self._cannot_count(family)]
        return slow if len(slow) < len(edited) else []

    def _judge_the_edited(self, edited: Sequence[Family], *, may_skip: bool) -> list[Family]:
        """Returns those that were judged. The budget may cut off the ones that could only show a lost kill."""
        put_off = self._to_put_off(edited) if may_skip else []
        self._comparison.passed_over.update(put_off)
        # Code that no test runs costs nothing to judge, and makes a block certain before any budget can end.
        self._judge_in_batches(_EDITED, [family for family in edited if family.is_unrun], screen=False)
        self._confirmation.confirm(self.policy_for_a_part)
        written = [family for family in edited if family.is_written and family not in put_off]
        self._judge_in_batches(_EDITED, written, screen=False)

        # One argument that is added to a long call makes an edited statement of all the others.
        beside = [family for family in edited if not family.is_written and family not in put_off]
        with suppress(OutOfTime), self._cached.pool.budget.share(_SHARE_BEFORE_CONFIRMING):
            self._judge_in_batches(_EDITED, beside, screen=False)
        needs_all = self._in_shard or needs_the_edited_score(self._confirmation.fates(), self._policy)
        if needs_all:
            self._comparison.passed_over.difference_update(put_off)
        else:
            self._pass_over(put_off)
        self._comparison.judge(_EDITED, edited if needs_all else written)
        self._edited_are_done = True
        self._confirmation.confirm(self.policy_for_a_part)
        return list(filter(self._comparison.is_measured, edited))

    def _search_for_lost_kills(self, families: Sequence[Family], *, screen: bool) -> None:
        """Until most of the budget is spent. The rest is for confirming what was found."""
        if screen:
            of_removed_code = [family for family in families if not family.candidates]
            families = self._without(families, of_removed_code)
            families = self._without(families, self._widened.never_reached(families))
        required = [family for family in families if family.is_required]
        # Values that the change wrote come before the code that it did not touch.
        values = [family for family in families if not family.is_required and family.is_edited]
        wide = [family for family in families if not family.is_required and not family.is_edited]
        with suppress(OutOfTime), self._cached.pool.budget.share(_SHARE_BEFORE_CONFIRMING):
            self._judge_in_batches(_EDITED, values, screen=screen)
            self._judge_in_batches(_OLD, required, screen=screen)
            self._judge_in_batches(_WIDE, wide, screen=screen)
            # A test that proves flaky in a late batch voids its kills in the earlier ones.
            while voided := self._comparison.waiting(families):
                self._judge_in_batches(WITHOUT_FLAKY_TESTS, voided, screen=screen)

    def _search_among_extras(self, *, screen: bool) -> None:
        """No score needs them, so they are screened in a scope of any size."""
        extras = [family for family in self._comparison.families if family.is_extra]
        if screen and extras and self.is_blocked():
            self._pass_over(extras)
        elif extras and not self._comparison.unfinished():  # else what is left of the budget is for confirming
            self._search_for_lost_kills(extras, screen=screen)

    def _judge_in_batches(self, label: str, families: Sequence[Family], *, screen: bool) -> None:
        """So that the budget leaves mutants judged on both sides."""
        for start in range(0, len(families), _BATCH):
            if screen and self._has_found_enough(families[max(0, start - _BATCH) : start]):
                self.stopped_early = True
                self._pass_over(families[start:])
                return
            batch = families[start : start + _BATCH]
            if screen:
                batch = self._without(batch, list(filter(self._cannot_count, batch)))
                batch = self._without(batch, self._widened.never_killed(label, batch))
                alive_at_base = old_survivors(self._cached, label, batch, self._weakened)
                self.alive_at_base += without_extras(alive_at_base)
                batch = self._without(batch, alive_at_base)
                self._screen(label, batch)
            self._comparison.judge(label, batch)

    def _screen(self, label: str, batch: Sequence[Family]) -> None:
        """Only a survivor can be a lost kill, so only a survivor's counterpart is run."""
        comparison = self._comparison
        comparison.needs_no_base.update(batch)
        try:
            comparison.judge(label, batch)
        finally:
            for family in batch:
                entries = [self._cached.entry(Side.POST, mutant) for mutant in family.on(Side.POST)]
                if all(entry and entry.status.is_kill for entry in entries):
                    self._cached.forgo(family.on(Side.PRE))
                else:
                    comparison.needs_no_base.discard(family)

    def _has_found_enough(self, last_batch: Sequence[Family]) -> bool:
        if self.stopped_early:
            return True
        if last_batch and not any(pair.fate.finding for pair in self._comparison.pairs(last_batch)):
            return False  # nothing has changed since it was last asked
        findings = [fate.finding for fate in self._confirmation.fates()]
        if findings.count(Finding.LOST_KILL) >= _ENOUGH_LOST_KILLS:
            self._confirmation.confirm(self.policy_for_a_part)
        return self.is_blocked()

    def _cannot_count(self, family: Family) -> bool:
        return not family.is_unrun and all(map(self._exemptions.cover_in_any_case, family.on(Side.POST)))

    def _without(self, families: Sequence[Family], needless: Sequence[Family]) -> list[Family]:
        self._pass_over(needless)
        return [family for family in families if family not in self._comparison.passed_over]

    def _pass_over(self, families: Sequence[Family]) -> None:
        self._comparison.passed_over.update(families)
        self._cached.forgo(mutant for family in families for side in Side for mutant in family.on(side))
