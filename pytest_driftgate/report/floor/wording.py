"""The sentences that the terminal, the annotations and the page share."""

import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from pytest_driftgate.report.floor.diffs import clipped
from pytest_driftgate.report.floor.groups import (
    FunctionGroup,
    Place,
    by_function,
    is_never_false,
    is_unreached,
    is_unrun,
    was_run_at_base,
)
from pytest_driftgate.results.mutation import (
    Band,
    Finding,
    LeftOutTest,
    MutantResult,
    MutantStatus,
    MutationResult,
    Score,
    Side,
    refusal_advice,
)

SUGGEST = "Or have them written: driftgate suggest --write"
CHECK_EACH_VALUE = "A test records what the code does now, and that may be the bug. Check each value."
APPROVED = "approved"
_WIDEST_TEST, _WIDEST_CASE = 200, 40  # an id may hold all of its test's data
_MOST_RANGES = 6
_MOST_FINGERPRINTS = 5


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def kind_of(mutant: MutantResult) -> str:
    if mutant.finding is None:
        return "old survivor"
    if mutant.finding is Finding.UNPINNED_EDIT:
        return "unpinned edit"
    return "lost kill" if was_run_at_base(mutant) else "new survivor"


def why_exempt(mutant: MutantResult) -> str:
    if mutant.status is MutantStatus.APPROVED:
        return APPROVED
    return mutant.exempt or ("cosmetic" if mutant.cosmetic else APPROVED)


def function_name(mutant: MutantResult) -> str:
    """As `driftgate approve` and `--mutation-target` take it."""
    return f"{mutant.path}::{mutant.function}"


def tally(group: FunctionGroup) -> str:
    kinds = Counter(kind_of(mutant) for mutant in group.mutants if not is_unrun(mutant))
    parts = [counted(number, kind) for kind, number in kinds.items()]
    unrun = list(filter(is_unrun, group.mutants))
    if unrun:
        parts.append("a path that no test takes" if all(map(is_never_false, unrun)) else "code that no test runs")
    return ", ".join(parts)


def not_run(place: Place) -> str:
    if is_never_false(place.mutants[0]):
        return "No test makes this condition false."
    what = "this line" if len(place.lines) == 1 else f"lines {line_ranges(place.lines)}"
    return f"No test runs {what}" + (" any more." if was_run_at_base(place.mutants[0]) else ".")


def line_ranges(lines: Sequence[int]) -> str:
    """Such as "2-4, 9"."""
    runs = [[line for _, line in run] for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0])]
    ranges = [str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs]
    if len(ranges) > _MOST_RANGES:
        ranges[_MOST_RANGES - 1 : -1] = ["..."]
    return ", ".join(ranges)


def _shortened(test: str) -> str:
    name, bracket, case = test.partition("[")
    return clipped(name + bracket + clipped(case, _WIDEST_CASE), _WIDEST_TEST)


def reached_by(group: FunctionGroup, most: int = 2) -> str | None:
    if group.tests:
        has_more = group.has_more_tests or len(group.tests) > most
        lead = "Its other lines are reached by" if all(map(is_unreached, group.mutants)) else "Reached by"
        names = map(_shortened, group.tests[:most])
        return f"{lead} {', '.join(names)}" + (" and others" if has_more else "")
    if any(mutant.finding is Finding.UNPINNED_VALUE for mutant in group.mutants):
        return "No test pins this."
    if not all(map(is_unrun, group.mutants)):
        return "It runs at import, and no test notices."
    return None


def why_in_scope(group: FunctionGroup) -> str | None:
    return group.why_in_scope and f"Not edited, but in scope: {group.why_in_scope}."


def next_step(mutants: Sequence[MutantResult]) -> str:
    aims = []
    if not all(map(is_unrun, mutants)):
        aims.append("fail on each mutant")
    if any(map(is_unreached, mutants)):
        aims.append("reach the lines that no test runs")
    if any(map(is_never_false, mutants)):
        aims.append("make each new condition false")
    verb = "restore or add" if any(map(was_run_at_base, mutants)) else "add"
    if all(mutant.finding is Finding.UNPINNED_EDIT for mutant in mutants):
        return f"Next: if the edit is a fix, add tests that {' and '.join(aims)}."
    return f"Next: {verb} tests that {' and '.join(aims)}."


def can_be_suggested(mutants: Sequence[MutantResult]) -> bool:
    """`driftgate suggest` varies calls, and so cannot try what acts only at import."""
    return any(mutant.finding is not Finding.UNPINNED_VALUE for mutant in mutants)


def approve_line(group: FunctionGroup, mutant: MutantResult) -> str:
    """The command that clears one row: a stretch that no test runs, or a survivor."""
    stretch = next((place.mutants for place in group.places if place.is_unrun and mutant in place.mutants), [mutant])
    function = shlex.quote(function_name(mutant))
    if len(stretch) > _MOST_FINGERPRINTS:
        return mutant.approve_command.replace(mutant.fingerprint, function)
    command = mutant.approve_command.replace(mutant.fingerprint, " ".join(one.fingerprint for one in stretch))
    return command if is_unrun(mutant) or len(group.mutants) == 1 else f"{command}  # or all in {function}"


def scores(floor: MutationResult, post: Score) -> str:
    """New code has no score at the base, nor has code of which only the survivors were run there."""
    text = f"Killed: {post.show()}."
    if floor.pre and floor.pre.total:
        base = f" (at {floor.base[:8]})" if floor.base else ""
        text = f"Killed: {floor.pre.show()} before{base}, {post.show()} after."
    if floor.band and floor.thresholds:
        text += f" Band: {floor.band} ({_range_of(floor.band, floor.thresholds)})."
    return text


def _range_of(band: Band, thresholds: Sequence[float]) -> str:
    high, low, least = (f"{percent:g}%" for percent in thresholds)
    ranges = {
        Band.HIGH: f"{high} or more",
        Band.MEDIUM: f"{low} to {high}",
        Band.LOW: f"{least} to {low}",
        Band.BROKEN: f"under {least}",
    }
    return ranges[band]


def other_counts(floor: MutationResult) -> str:
    sentences = []
    if floor.edited and floor.edited.total:
        sentences.append(f"Edited code: {floor.edited.show()}.")
    if floor.passed_over:
        alive = f" ({floor.alive_at_base} survived at the base)" if floor.alive_at_base else ""
        why = "that the block does not need" if floor.blocked else "that cannot block"
        sentences.append(f"Not scored: {counted(floor.passed_over, 'mutant')} {why}{alive}.")
    if floor.reused:
        sentences.append(f"Reused {floor.reused} of {len(floor.mutants)} verdicts.")
    return " ".join(sentences)


def scope_size(floor: MutationResult) -> str:
    mutants = counted(sum(entry.mutants for entry in floor.scope), "mutant")
    return f"In scope: {counted(len(floor.scope), 'function')}, with {mutants} in the work tree."


def fence_of(floor: MutationResult) -> str:
    caveat = " alone, which sees only Python's own writes" if len(floor.fence) == 1 else ""
    return f"Fence: {', '.join(floor.fence)}{caveat}."


def floor_notes(floor: MutationResult) -> dict[str, list[str]]:
    stopped = [mutant for mutant in floor.mutants if mutant.stopped_by and mutant.side is Side.POST]
    return {
        "Changed lines that no test runs": _other_unrun_lines(floor),
        "Not measured": [f"{place.path}:{place.line}: {place.reason}" for place in floor.unmeasured],
        "Tests left out": [_left_out(test) for test in floor.left_out],
        "Stopped, and counted as killed": [f"{m.path}:{m.line} in {m.function}, by {m.stopped_by}" for m in stopped],
    }


def _other_unrun_lines(floor: MutationResult) -> list[str]:
    """Less those that a finding already stands for."""
    told = {
        (group.path, line)
        for group in by_function(floor, filter(is_unrun, floor.survivors_to_mend))
        for place in group.places
        for line in range(place.line, place.lines[-1] + 1)
    }
    notes = []
    for file in floor.untested:
        if lines := [line for line in file.lines if (file.path, line) not in told]:
            notes.append(f"{file.path}: {', '.join(map(str, lines))}")
    return notes


def _left_out(test: LeftOutTest) -> str:
    where = "at the base" if test.side is Side.PRE else "in a copy of the work tree"
    cause = f", as {refusal_advice(test.refused)}" if test.refused else ""
    return f"{test.test} {test.reason} {where}{cause}"
