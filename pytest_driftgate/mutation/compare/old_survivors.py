"""A mutant that survives at the base has no kill to lose. Where its tests are slow, it faces them on that side only."""

from collections.abc import Sequence

from pytest_driftgate.mutation.compare.families import Family
from pytest_driftgate.mutation.compare.widened import Weakened
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.cached_runner import CachedRunner
from pytest_driftgate.mutation.run.request import Way
from pytest_driftgate.results.mutation import Side

SLOW_SECONDS = 0.25
"""Where a mutant's tests take less, both sides are run, which gives the work tree's score."""
_SHARE_FOR_LIKELY_KILLERS = 1 / 8


def old_survivors(cached: CachedRunner, label: str, families: Sequence[Family], weakened: Weakened) -> list[Family]:
    """Those that were found to survive at the base, and have no verdict in the work tree."""
    # In the other functions, a weakened test has been seen to kill what is left.
    families = [one for one in families if any(target.post not in weakened.functions for target in one.targets)]
    seconds = {family: _seconds_to_survive(cached, family) for family in families}
    slow = [family for family in families if seconds[family] >= SLOW_SECONDS]
    # Most mutants die soon in the work tree, and then the base need not be asked.
    allowed = {one: seconds[family] * _SHARE_FOR_LIKELY_KILLERS for family in slow for one in family.on(Side.POST)}
    cached.try_likely_killers(label, allowed)

    unkilled = [family for family in slow if _unjudged(cached, family)]
    at_the_base = [mutant for family in unkilled for mutant in family.on(Side.PRE)]
    cached.judge(label, {Side.PRE: at_the_base})
    if weakened.tests:  # one of them may have killed by a hidden path
        survivors = [mutant for mutant in at_the_base if _survives_at_the_base(cached, mutant)]
        cached.follow_hidden_paths(Side.PRE, survivors, among=weakened.tests)
    return [family for family in unkilled if all(_survives_at_the_base(cached, one) for one in family.on(Side.PRE))]


def is_slow(cached: CachedRunner, family: Family) -> bool:
    return max(map(cached.seconds_to_survive, family.on(Side.POST)), default=0) >= SLOW_SECONDS


def _seconds_to_survive(cached: CachedRunner, family: Family) -> float:
    """In the work tree. Nothing for a family that is to be judged there in any case."""
    mutants = family.on(Side.POST)
    has_a_base = Side.PRE in cached.sides and family.on(Side.PRE)
    if family.is_edited or not has_a_base or not mutants or _unjudged(cached, family) != mutants:
        return 0
    runner = cached.runner(Side.POST)
    if runner is None or any(runner.tests.way_for(mutant) is not Way.FORK for mutant in mutants):
        return 0
    return min(map(cached.seconds_to_survive, mutants))


def _unjudged(cached: CachedRunner, family: Family) -> list[Mutant]:
    return [mutant for mutant in family.on(Side.POST) if cached.entry(Side.POST, mutant) is None]


def _survives_at_the_base(cached: CachedRunner, mutant: Mutant) -> bool:
    entry = cached.entry(Side.PRE, mutant)
    return entry is not None and entry.status.is_survivor
