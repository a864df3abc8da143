"""The verdict, as a pure function of what became of each mutant."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pytest_driftgate.results.mutation import (
    Band,
    Fate,
    MutantResult,
    MutantStatus,
    MutationResult,
    MutationVerdict,
    Score,
    Unmeasured,
)

STANDARD_THRESHOLDS = (80.0, 60.0, 50.0)
HARDENED_THRESHOLDS = (90.0, 70.0, 60.0)


@dataclass(frozen=True)
class Policy:
    thresholds: tuple[float, float, float] = STANDARD_THRESHOLDS
    """High, low and break, in percent."""
    strict_ratchet: bool = False
    unmeasured_blocks: bool = False


@dataclass(frozen=True)
class Decision:
    verdict: MutationVerdict
    reasons: tuple[str, ...]
    pre: Score
    post: Score
    band: Band | None


def conclude(
    fates: Sequence[Fate], mutants: tuple[MutantResult, ...], unmeasured: tuple[Unmeasured, ...], policy: Policy
) -> MutationResult:
    result = MutationResult(
        MutationVerdict.NOTHING_TO_MEASURE, False, thresholds=policy.thresholds, strict_ratchet=policy.strict_ratchet
    )
    if not mutants and not unmeasured:
        return replace(
            result, reasons=("No function that can be mutated has changed, and no test of one was weakened.",)
        )
    decision = decide(fates, policy, len(unmeasured))
    return replace(
        result,
        verdict=decision.verdict,
        blocked=decision.verdict in (MutationVerdict.BLOCK, MutationVerdict.ERROR),
        reasons=decision.reasons,
        pre=decision.pre,
        post=decision.post,
        band=decision.band,
        mutants=mutants,
        unmeasured=unmeasured,
    )


def decide(fates: Sequence[Fate], policy: Policy, unmeasured: int = 0) -> Decision:
    """`fates` holds the mutants that count: no approved or cosmetic survivor."""
    pre, post = _score(fate.pre for fate in fates), _score(fate.post for fate in fates)
    unstable = sum(MutantStatus.INCONCLUSIVE in (fate.pre, fate.post) for fate in fates)
    at_best = [_settled(fate, MutantStatus.SURVIVED, MutantStatus.KILLED) for fate in fates]
    at_worst = [_settled(fate, MutantStatus.KILLED, MutantStatus.SURVIVED) for fate in fates]
    if reasons := list(_blocks(at_best, policy)):
        verdict = MutationVerdict.BLOCK
    elif any(_blocks(at_worst, policy)):
        verdict = MutationVerdict.ERROR
        reasons = [f"The verdict depends on {_count(unstable, 'mutant')} that only unreliable tests reach."]
    elif unmeasured and policy.unmeasured_blocks:
        verdict = MutationVerdict.BLOCK
        reasons = [f"{_count(unmeasured, 'place')} could not be measured, which --drift-strict does not allow."]
    else:
        reasons = list(_warnings(fates, post, policy, unmeasured, unstable))
        verdict = MutationVerdict.WARN if reasons else MutationVerdict.PASS
    return Decision(verdict, tuple(reasons), pre, post, _band(post, policy))


def _settled(fate: Fate, pre: MutantStatus, post: MutantStatus) -> Fate:
    unknown = MutantStatus.INCONCLUSIVE
    return replace(fate, pre=pre if fate.pre is unknown else fate.pre, post=post if fate.post is unknown else fate.post)


def _blocks(fates: Sequence[Fate], policy: Policy) -> Iterator[str]:
    if lost := sum(fate.is_lost_kill for fate in fates):
        yield f"{_count(lost, 'mutant')} that the base's tests killed now {'survives' if lost == 1 else 'survive'}."
    if not policy.strict_ratchet and not any(fate.is_new for fate in fates):
        return
    pre, post = _score(fate.pre for fate in fates), _score(fate.post for fate in fates)
    if pre.total and post.total and Fraction(post.killed, post.total) < Fraction(pre.killed, pre.total):
        yield f"The score fell from {pre.show()} to {post.show()}."
    changed = _score(fate.post for fate in fates if fate.in_changed_code)
    if _is_under(changed, policy.thresholds[2]):
        yield f"The changed functions score {changed.show()}, under the break threshold of {policy.thresholds[2]:g}%."
    before, after = pre.total - pre.killed, post.total - post.killed
    if policy.strict_ratchet and pre.total and after > before:
        yield f"Survivors rose from {before} to {after}, which the strict ratchet does not allow."


def _warnings(fates: Sequence[Fate], post: Score, policy: Policy, unmeasured: int, unstable: int) -> Iterator[str]:
    if _is_under(post, policy.thresholds[0]):
        yield f"The score, {post.show()}, is under the high threshold of {policy.thresholds[0]:g}%."
    if new := sum(fate.is_new for fate in fates):
        yield f"{_count(new, 'new mutant')} {'survives' if new == 1 else 'survive'}."
    if unmeasured:
        yield f"{_count(unmeasured, 'place')} could not be measured."
    if unstable:
        yield f"{_count(unstable, 'mutant')} had no stable verdict."


def _score(statuses: Iterable[MutantStatus | None]) -> Score:
    present = [status for status in statuses if status]
    return Score(sum(status.is_kill for status in present), len(present))


def _is_under(score: Score, percent: float) -> bool:
    return score.killed * 100 < Fraction(str(percent)) * score.total


def _band(score: Score, policy: Policy) -> Band | None:
    reached = (band for band, least in zip(Band, policy.thresholds, strict=False) if not _is_under(score, least))
    return next(reached, Band.BROKEN) if score.total else None


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
