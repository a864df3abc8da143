"""The mutation floor in the terminal: the verdict, the evidence, and what to do next."""

from collections.abc import Iterator, Sequence

from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.results.mutation import (
    LeftOutTest,
    MutantResult,
    MutantStatus,
    MutationResult,
    MutationVerdict,
    Score,
    Side,
    refusal_advice,
)

_SURVIVORS_SHOWN = 10
_NOTES_SHOWN = 10
_DIFF_LINES_SHOWN = 12
_TESTS_SHOWN = 3
_TONES = {
    MutationVerdict.PASS: Tone.GOOD,
    MutationVerdict.WARN: Tone.WARN,
    MutationVerdict.BLOCK: Tone.BAD,
    MutationVerdict.ERROR: Tone.BAD,
}


def mutation_lines(result: MutationResult) -> Iterator[Line]:
    yield Line(f"Mutation floor: {result.verdict}", _TONES.get(result.verdict, Tone.DIM))
    if result.post and (result.post.total or result.mutants):
        yield Line(f"  {scores(result, result.post)}")
    if result.fence and result.mutants:
        yield Line(f"  {fence_of(result)}", Tone.DIM if len(result.fence) > 1 else Tone.WARN)
    for reason in result.reasons:
        yield from (Line(f"  {line}") for line in reason.splitlines())
    yield from _survivors(result)
    for title, notes in mutation_notes(result).items():
        yield from _notes(title, notes)
    if result.verdict is MutationVerdict.ERROR and result.left_out:
        yield Line("  Next: mend those tests, or leave them out with --deselect or the setting mutation.pytest_args.")


def mutation_notes(result: MutationResult) -> dict[str, list[str]]:
    stopped = [mutant for mutant in result.mutants if mutant.stopped_by and mutant.side is Side.POST]
    return {
        "Changed lines that no test runs": [f"{f.path}: {', '.join(map(str, f.lines))}" for f in result.untested],
        "Not measured": [f"{place.path}:{place.line}: {place.reason}" for place in result.unmeasured],
        "Tests left out": [_left_out(test) for test in result.left_out],
        "Stopped, and counted as killed": [f"{m.path}:{m.line} in {m.function}, by {m.stopped_by}" for m in stopped],
    }


def fence_of(result: MutationResult) -> str:
    caveat = " alone, which sees only Python's own writes" if len(result.fence) == 1 else ""
    return f"Fence: {', '.join(result.fence)}{caveat}."


def _left_out(test: LeftOutTest) -> str:
    where = "at the base" if test.side is Side.PRE else "in a copy of the work tree"
    cause = f", as {refusal_advice(test.refused)}" if test.refused else ""
    return f"{test.test} {test.reason} {where}{cause}"


def reached_by(mutant: MutantResult) -> str:
    if mutant.status is MutantStatus.NO_TESTS:
        return "No test reaches it."
    if not mutant.tests:
        return "It runs at import, and no test notices." if mutant.status is MutantStatus.SURVIVED else ""
    more = mutant.test_count - _TESTS_SHOWN
    return f"Reached by {', '.join(mutant.tests[:_TESTS_SHOWN])}{f' and {more} more' if more > 0 else ''}"


def scores(result: MutationResult, post: Score) -> str:
    before = result.pre.show() if result.pre and result.pre.total else "no score"
    text = f"Killed: {before} before{f' (at {result.base[:8]})' if result.base else ''}, {post.show()} after."
    if result.band and result.thresholds:
        text += f" Band: {result.band}, of {'/'.join(f'{percent:g}' for percent in result.thresholds)}."
    if exempt := sum(mutant.side is Side.POST and not mutant.counted for mutant in result.mutants):
        text += f" Not counted: {exempt} approved or cosmetic."
    return text + (f" Reused {result.reused} of {len(result.mutants)} verdicts." if result.reused else "")


def _survivors(result: MutationResult) -> Iterator[Line]:
    shown = result.survivors_to_mend[:_SURVIVORS_SHOWN]
    for mutant in shown:
        yield Line("")
        yield from _survivor(mutant)
    if shown:
        yield Line("")
    if rest := result.survivors[len(shown) :]:
        new = sum(mutant.new for mutant in rest)
        yield Line(f"  Survivors not shown: {new} new, {len(rest) - new} old. --drift-report=FILE lists all.", Tone.DIM)
    if shown:
        yield Line("  Next: add a test that fails on each diff, or approve a mutant that no test could tell apart.")


def _survivor(mutant: MutantResult) -> Iterator[Line]:
    kind = "New survivor" if mutant.new else "Old survivor"
    note = " (the base's tests killed it)" if mutant.killed_at_base else ""
    yield Line(f"  {kind} at {mutant.path}:{mutant.line} in {mutant.function}{note}", Tone.HEAD)
    diff = mutant.diff.split("\n")
    indent = min(len(line) - len(line[1:].lstrip()) for line in diff if line[1:].strip())
    for line in diff[:_DIFF_LINES_SHOWN]:
        yield Line(f"    {line[0]} {line[indent:]}", Tone.BAD if line[0] == "-" else Tone.GOOD)
    yield Line(f"    {reached_by(mutant)}")
    yield Line(f"    {mutant.approve_command}", Tone.DIM)


def _notes(title: str, notes: Sequence[str]) -> Iterator[Line]:
    if notes:
        yield Line(f"  {title}:", Tone.WARN)
    yield from (Line(f"    {note}") for note in notes[:_NOTES_SHOWN])
    if len(notes) > _NOTES_SHOWN:
        yield Line(f"    and {len(notes) - _NOTES_SHOWN} more; --drift-report=FILE lists all.", Tone.DIM)
