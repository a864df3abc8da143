"""The mutation floor in the terminal: the verdict, what blocks and what to do next, then warnings and counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pytest_driftgate.report.floor import wording
from pytest_driftgate.report.floor.groups import by_function
from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.report.terminal_survivors import SEE_ALL, brief_lines, fitted_lines, full_lines, survivor_row
from pytest_driftgate.results.mutation import MutantResult, MutationResult, MutationVerdict

_ROWS_OF_A_BLOCK, _ROWS_OF_A_WARNING = 15, 12
_WARNINGS_BESIDE_A_BLOCK = 3
_NOTES_BESIDE_A_BLOCK, _NOTES_ALONE = 3, 10
_TONES = {
    MutationVerdict.PASS: Tone.GOOD,
    MutationVerdict.WARN: Tone.WARN,
    MutationVerdict.BLOCK: Tone.BAD,
    MutationVerdict.ERROR: Tone.BAD,
}


def mutation_lines(floor: MutationResult, *, verbose: bool = False) -> Iterator[Line]:
    yield Line(f"Mutation floor: {floor.verdict}", _TONES.get(floor.verdict, Tone.DIM))
    for reason in floor.reasons:
        yield from (Line(f"  {line}") for line in reason.splitlines())
    if floor.verdict is MutationVerdict.LISTED:
        yield from _scope(floor)
    yield from _findings(floor, verbose)
    yield from _notes(floor, verbose)
    yield from _advice_without_survivors(floor)
    yield from _rest_in_full(floor) if verbose or floor.targets else _rest_as_a_count(floor)
    yield from _scores(floor)


def _scope(floor: MutationResult) -> Iterator[Line]:
    for entry in floor.scope:
        mutants = wording.counted(entry.mutants, "mutant")
        yield Line(f"  {entry.path}::{entry.function} (line {entry.line}, {mutants}): {entry.reason}")
    yield Line(f"  {wording.scope_size(floor)}", Tone.HEAD)


def _findings(floor: MutationResult, verbose: bool) -> Iterator[Line]:
    blocking = floor.blocking_survivors
    warned = [mutant for mutant in floor.survivors_to_mend if not mutant.blocks]
    leading = blocking or warned
    if not leading:
        return
    groups = by_function(floor, leading)
    rows = _ROWS_OF_A_BLOCK if blocking else _ROWS_OF_A_WARNING
    yield from full_lines(groups) if verbose else fitted_lines(groups, rows)
    yield Line("")
    yield Line(f"  {wording.next_step(leading)}")
    if wording.can_be_suggested(leading):
        yield Line(f"  {wording.SUGGEST}")
    yield Line(f"  Or accept: {wording.approve_line(groups[0], leading[0])}")
    if blocking and warned:
        groups = by_function(floor, warned)
        yield Line("  Warnings, which do not block:", Tone.WARN)
        yield from full_lines(groups) if verbose else brief_lines(groups, _WARNINGS_BESIDE_A_BLOCK)


def _notes(floor: MutationResult, verbose: bool) -> Iterator[Line]:
    most = _NOTES_BESIDE_A_BLOCK if floor.blocking_survivors else _NOTES_ALONE
    for title, notes in wording.floor_notes(floor).items():
        shown = notes if verbose else notes[:most]
        if notes:
            yield Line(f"  {title}:", Tone.WARN)
        yield from (Line(f"    {note}") for note in shown)
        if len(notes) > len(shown):
            yield Line(f"    and {len(notes) - len(shown)} more; {SEE_ALL}", Tone.DIM)


def _advice_without_survivors(floor: MutationResult) -> Iterator[Line]:
    if floor.verdict is MutationVerdict.ERROR and floor.left_out:
        yield Line("  Next: mend those tests, or leave them out with --deselect or the setting mutation.pytest_args.")
    elif floor.verdict is MutationVerdict.BLOCK and floor.unmeasured and not floor.blocking_survivors:
        yield Line("  Next: mend what was not measured, or run without --drift-strict.")


def _rest_as_a_count(floor: MutationResult) -> Iterator[Line]:
    counts = []
    if old := len(floor.old_survivors):
        counts.append(wording.counted(old, "old survivor"))
    approved = sum(wording.why_exempt(mutant) == wording.APPROVED for mutant in floor.exempt_survivors)
    if approved:
        counts.append(wording.counted(approved, "approved survivor"))
    if exempt := len(floor.exempt_survivors) - approved:
        counts.append(wording.counted(exempt, "exempt mutant"))
    if counts:
        yield Line(f"  Not shown: {', '.join(counts)}; {SEE_ALL}", Tone.DIM)


def _rest_in_full(floor: MutationResult) -> Iterator[Line]:
    if floor.old_survivors:
        yield Line("")
        yield Line("  Old survivors, which do not block:", Tone.DIM)
        yield from full_lines(by_function(floor, floor.old_survivors))
        yield Line("")
    for reason, mutants in _by_reason(floor.exempt_survivors).items():
        yield Line(f"  Not counted ({reason}):", Tone.DIM)
        yield from (Line(survivor_row(mutant)) for mutant in mutants)


def _by_reason(exempt: Sequence[MutantResult]) -> dict[str, list[MutantResult]]:
    by_reason = defaultdict(list)
    for mutant in exempt:
        by_reason[wording.why_exempt(mutant)].append(mutant)
    return by_reason


def _scores(floor: MutationResult) -> Iterator[Line]:
    if floor.post and (floor.post.total or floor.mutants):
        yield Line(f"  {wording.scores(floor, floor.post)}")
        if counts := wording.other_counts(floor):
            yield Line(f"  {counts}")
    if floor.fence and floor.mutants:
        yield Line(f"  {wording.fence_of(floor)}", Tone.DIM if len(floor.fence) > 1 else Tone.WARN)
