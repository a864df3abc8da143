"""The verdict, as a pure function of what became of each mutant."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pytest_driftgate.results.mutation import (
    Band,
    Fate,
    Finding,
    MutantResult,
    MutantStatus,
    MutationResult,
    MutationVerdict,
    Score,
    Side,
    Unmeasured,
)

STANDARD_THRESHOLDS = (80.0, 60.0, 50.0)
HARDENED_THRESHOLDS = (90.0, 70.0, 60.0)
BLOCK_BY_THEMSELVES = frozenset({Finding.LOST_KILL, Finding.NO_LONGER_RUN, Finding.NEVER_RUN})
_ANY_SURVIVOR = frozenset({*Finding, None}) - {Finding.UNPINNED_EDIT}
_NOTHING_IN_SCOPE = "No function that can be mutated has changed, and no test of one was weakened."


@dataclass(frozen=True)
class Policy:
    thresholds: tuple[float, float, float] = STANDARD_THRESHOLDS
    """High, low and break, in percent."""
    strict_ratchet: bool = False
    unmeasured_blocks: bool = False
    knows_changed_functions: bool = True
    """False where only a part of their mutants was judged on both sides."""
    knows_edited_score: bool = True


@dataclass(frozen=True)
class Decision:
    verdict: MutationVerdict
    reasons: tuple[str, ...]
    blocking: frozenset[Finding | None] = frozenset()
    """The kinds of survivor for which it blocks. None stands for an old one."""


def conclude(
    fates: Sequence[Fate], mutants: tuple[MutantResult, ...], unmeasured: tuple[Unmeasured, ...], policy: Policy
) -> MutationResult:
    result = MutationResult(
        MutationVerdict.NOTHING_TO_MEASURE, False, thresholds=policy.thresholds, strict_ratchet=policy.strict_ratchet
    )
    if not mutants and not unmeasured:
        return replace(result, reasons=(_NOTHING_IN_SCOPE,))
    decision = decide(fates, policy, len(unmeasured))
    pre, post = _totals(fates)
    return replace(
        result,
        verdict=decision.verdict,
        blocked=decision.verdict in (MutationVerdict.BLOCK, MutationVerdict.ERROR),
        reasons=decision.reasons,
        pre=pre,
        post=post,
        edited=_edited_score(fates),
        band=_band(post, policy),
        mutants=tuple(replace(mutant, blocks=_is_blocking(mutant, decision)) for mutant in mutants),
        unmeasured=unmeasured,
    )


def decide(fates: Sequence[Fate], policy: Policy, unmeasured: int = 0) -> Decision:
    """`fates` holds the mutants that count: no approved or exempt survivor."""
    unstable = sum(MutantStatus.INCONCLUSIVE in (fate.pre, fate.post) for fate in fates)
    at_best = [_settled(fate, MutantStatus.SURVIVED, MutantStatus.KILLED) for fate in fates]
    if blocks := dict(_blocks(at_best, policy)):
        return Decision(MutationVerdict.BLOCK, tuple(blocks), frozenset().union(*blocks.values()))
    if any(_blocks(_at_worst(fates), policy)):
        reason = f"The verdict depends on {_count(unstable, 'mutant')} that only unreliable tests reach."
        return Decision(MutationVerdict.ERROR, (reason,))
    if unmeasured and policy.unmeasured_blocks:
        reason = f"{_count(unmeasured, 'place')} could not be measured, which --drift-strict does not allow."
        return Decision(MutationVerdict.BLOCK, (reason,))
    warnings = tuple(_warnings(fates, policy, unmeasured, unstable))
    return Decision(MutationVerdict.WARN if warnings else MutationVerdict.PASS, warnings)


def needs_the_edited_score(fates: Sequence[Fate], policy: Policy) -> bool:
    """Given the mutants of what the change wrote: whether the kills in the rest of its statements can matter."""
    return policy.strict_ratchet or _is_under(_edited_score(_at_worst(fates)), policy.thresholds[0])


def needs_the_changed_functions(fates: Sequence[Fate], policy: Policy) -> bool:
    """Given the mutants of the edited code: whether the verdict can turn on both scores of the changed functions."""
    if policy.strict_ratchet:
        return True
    high, _, least = policy.thresholds
    fates = _at_worst(fates)
    edited = _edited_score(fates)
    is_decided = any(fate.finding in BLOCK_BY_THEMSELVES for fate in fates) or _is_under(edited, least)
    return _is_under(edited, high) and not is_decided and not _has_one_weak_spot(fates)


_Block = tuple[str, Iterable[Finding | None]]
"""A reason, and the kinds of survivor behind it."""


def _blocks(fates: Sequence[Fate], policy: Policy) -> Iterator[_Block]:
    found = Counter(fate.finding for fate in fates)
    if lost := found[Finding.LOST_KILL]:
        yield f"{_count(lost, 'mutant')} that the base's tests killed now {_survive(lost)}.", [Finding.LOST_KILL]
    if found[Finding.NO_LONGER_RUN]:
        yield "No test runs some code that the base's tests ran.", [Finding.NO_LONGER_RUN]
    if found[Finding.NEVER_RUN]:
        yield "The change adds a branch or a function that no test runs.", [Finding.NEVER_RUN]
    if found[Finding.NEW_SURVIVOR] and policy.knows_edited_score:
        yield from _weakly_tested(fates, policy)
    if policy.strict_ratchet:
        yield from _strict_ratchet(fates, policy)
    if found[Finding.UNPINNED_VALUE] and policy.unmeasured_blocks:
        yield "No test pins a changed value, which --drift-strict does not allow.", [Finding.UNPINNED_VALUE]


def _weakly_tested(fates: Sequence[Fate], policy: Policy) -> Iterator[_Block]:
    high, _, least = policy.thresholds
    edited = _edited_score(fates)
    # The rest of the scope is there by chance, as when a test was edited, and must not tip the verdict.
    pre, post = _totals([fate for fate in fates if fate.in_changed_code and not fate.in_value])
    has_fallen = policy.knows_changed_functions and _fell(pre, post)
    if _is_under(edited, least):
        yield (
            f"The edited code scores {edited.show()}, under the break threshold of {least:g}%.",
            [Finding.NEW_SURVIVOR],
        )
    elif _is_under(edited, high) and has_fallen and not _has_one_weak_spot(fates):
        under_high = f"The edited code scores {edited.show()}, under the high threshold of {high:g}%"
        fall = f"the total of the changed functions fell from {pre.show()} to {post.show()}"
        yield f"{under_high}, and {fall}.", [Finding.NEW_SURVIVOR]


def _has_one_weak_spot(fates: Sequence[Fate]) -> bool:
    """In a small fix that the tests do check, one expression is a large share of the score."""
    weak = {fate.expression for fate in fates if fate.finding is Finding.NEW_SURVIVOR}
    is_checked = any(fate.written and not fate.pre and fate.post and fate.post.is_kill for fate in fates)
    return is_checked and len(weak) == 1 and None not in weak


def _strict_ratchet(fates: Sequence[Fate], policy: Policy) -> Iterator[_Block]:
    least = policy.thresholds[2]
    pre, post = _totals(fates)
    if _fell(pre, post):
        yield f"The score fell from {pre.show()} to {post.show()}.", _ANY_SURVIVOR
    _, changed = _totals([fate for fate in fates if fate.in_changed_code])
    if _is_under(changed, least):
        yield f"The changed functions score {changed.show()}, under the break threshold of {least:g}%.", _ANY_SURVIVOR
    before, after = pre.total - pre.killed, post.total - post.killed
    if pre.total and after > before:
        yield f"Survivors rose from {before} to {after}, which the strict ratchet does not allow.", _ANY_SURVIVOR


def _warnings(fates: Sequence[Fate], policy: Policy, unmeasured: int, unstable: int) -> Iterator[str]:
    found = Counter(fate.finding for fate in fates)
    _, post = _totals(fates)
    if policy.strict_ratchet and _is_under(post, policy.thresholds[0]):
        yield f"The score, {post.show()}, is under the high threshold of {policy.thresholds[0]:g}%."
    if new := found[Finding.NEW_SURVIVOR]:
        yield f"{_count(new, 'new mutant')} {_survive(new)}."
    if found[Finding.UNPINNED_VALUE]:
        yield "No test pins a changed value, or other code that runs at import."
    if found[Finding.UNPINNED_EDIT]:
        yield "No test pins an edit to old code. A fix needs one; a refactor or a rewording does not."
    if unmeasured:
        yield f"{_count(unmeasured, 'place')} could not be measured."
    if unstable:
        yield f"{_count(unstable, 'mutant')} had no stable verdict."


def _at_worst(fates: Sequence[Fate]) -> list[Fate]:
    """An unstable mutant may have been killed at the base, and may yet be a survivor."""
    return [_settled(fate, MutantStatus.KILLED, MutantStatus.SURVIVED) for fate in fates]


def _settled(fate: Fate, pre: MutantStatus, post: MutantStatus) -> Fate:
    unknown = MutantStatus.INCONCLUSIVE
    return replace(fate, pre=pre if fate.pre is unknown else fate.pre, post=post if fate.post is unknown else fate.post)


def _is_blocking(mutant: MutantResult, decision: Decision) -> bool:
    if mutant.side is not Side.POST or not mutant.counted or not mutant.status.is_survivor:
        return False
    if mutant.new and mutant.finding is None:  # from a shard of the first release
        return (Finding.LOST_KILL if mutant.killed_at_base else Finding.NEW_SURVIVOR) in decision.blocking
    return mutant.finding in decision.blocking


def _totals(fates: Sequence[Fate]) -> tuple[Score, Score]:
    """Before and after. Only a sample of a value's mutants is run, so those with no counterpart are in no score."""
    scored = [fate for fate in fates if fate.pre or not (fate.in_value or fate.undoes_an_edit)]
    return _score(fate.pre for fate in scored), _score(fate.post for fate in scored)


def _edited_score(fates: Sequence[Fate]) -> Score:
    """Old survivors are old debt, even in a statement that the change edits."""
    edited = [fate for fate in fates if fate.in_changed_code and fate.in_edited_statement and not fate.in_value]
    of_old_debt = (None, Finding.UNPINNED_EDIT)
    return _score(fate.post for fate in edited if fate.finding not in of_old_debt or not fate.survives)


def _score(statuses: Iterable[MutantStatus | None]) -> Score:
    present = [status for status in statuses if status]
    return Score(sum(status.is_kill for status in present), len(present))


def _fell(pre: Score, post: Score) -> bool:
    return post.killed * pre.total < pre.killed * post.total


def _is_under(score: Score, percent: float) -> bool:
    return score.killed * 100 < Fraction(str(percent)) * score.total


def _band(score: Score, policy: Policy) -> Band | None:
    reached = (band for band, least in zip(Band, policy.thresholds, strict=False) if not _is_under(score, least))
    return next(reached, Band.BROKEN) if score.total else None


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _survive(number: int) -> str:
    return "survives" if number == 1 else "survive"
