"""Groups of survivors in the terminal, cut to the room that one screen has."""

from collections.abc import Iterator, Sequence

from pytest_driftgate.report.floor.diffs import altered_part, clipped, mutated_line, source_of
from pytest_driftgate.report.floor.groups import FunctionGroup, Place, is_unrun
from pytest_driftgate.report.floor.wording import counted, kind_of, not_run, reached_by, tally, why_in_scope
from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.results.mutation import MutantResult

WIDTH = 100
SEE_ALL = "-v shows all."
_LABEL_WIDTH = 12
_CODE_WIDTH = WIDTH - _LABEL_WIDTH - len(" + ")
_LEAST_CODE_WIDTH = 40
_MOST_FUNCTIONS, _MOST_NAMED = 3, 4
_ROWS_PER_PLACE = 2  # its source line, and one more


def full_lines(groups: Sequence[FunctionGroup]) -> Iterator[Line]:
    for group in groups:
        yield from _heading(group)
        for place in group.places:
            yield from _place(group, place, place.mutants)


def fitted_lines(groups: Sequence[FunctionGroup], rows: int) -> Iterator[Line]:
    """The first functions share `rows` rows of code. The next are named, and the rest counted."""
    first, others = groups[:_MOST_FUNCTIONS], groups[_MOST_FUNCTIONS:]
    for group in first:
        yield from _heading(group)
        yield from _fitted_places(group, rows // len(first))
    if others:
        yield Line("")
    yield from (Line(f"  {_title(group)}", Tone.HEAD) for group in others[:_MOST_NAMED])
    if others:
        unnamed = len(others[_MOST_NAMED:])
        yield Line(f"  and {counted(unnamed, 'more function')}; {SEE_ALL}" if unnamed else f"  {SEE_ALL}", Tone.DIM)


def brief_lines(groups: Sequence[FunctionGroup], rows: int) -> Iterator[Line]:
    """One row for each survivor, or for each stretch that no test runs."""
    lines = [Line(text) for group in groups for place in group.places for text in _brief_rows(group, place)]
    yield from lines[:rows]
    if len(lines) > rows:
        yield Line(f"    and {len(lines) - rows} more; {SEE_ALL}", Tone.DIM)


def survivor_row(mutant: MutantResult) -> str:
    start = f"    {mutant.path}:{mutant.line} in {mutant.function}: {mutant.fingerprint}  "
    return start + altered_part(mutant, max(WIDTH - len(start), _LEAST_CODE_WIDTH))


def _brief_rows(group: FunctionGroup, place: Place) -> list[str]:
    if place.is_unrun:
        return [f"    {group.path}:{place.line} in {group.function}: {not_run(place)}"]
    return [survivor_row(mutant) for mutant in place.mutants]


def _title(group: FunctionGroup) -> str:
    return f"{group.path}:{group.places[0].line} in {group.function}: {tally(group)}"


def _heading(group: FunctionGroup) -> Iterator[Line]:
    yield Line("")
    yield Line(f"  {_title(group)}", Tone.HEAD)
    tests = reached_by(group)
    if tests and len(f"    {tests}") > WIDTH:
        tests = reached_by(group, most=1)
    yield from (Line(f"    {text}") for text in (why_in_scope(group), tests) if text)


def _fitted_places(group: FunctionGroup, rows: int) -> Iterator[Line]:
    """As many lines as fit, the gravest first. What room is left is shared out among their survivors."""
    rank = {mutant: number for number, mutant in enumerate(group.mutants)}
    kept = sorted(group.places, key=lambda place: rank[place.mutants[0]])[: rows // _ROWS_PER_PLACE]
    per_line = max(most for most in range(1, rows) if sum(_height(place, most) for place in kept) <= rows)
    hidden = 0
    for place in group.places:
        shown = place.mutants if place.is_unrun else place.mutants[:per_line]
        if place in kept:
            yield from _place(group, place, shown)
        hidden += len(place.mutants) - (len(shown) if place in kept else 0)
    if hidden:
        yield Line(f"    and {counted(hidden, 'more mutant')}; {SEE_ALL}", Tone.DIM)


def _height(place: Place, most: int) -> int:
    return _ROWS_PER_PLACE if place.is_unrun else 1 + min(len(place.mutants), most)


def _place(group: FunctionGroup, place: Place, shown: Sequence[MutantResult]) -> Iterator[Line]:
    source = clipped(source_of(place), _CODE_WIDTH)
    if place.is_unrun:
        yield _row(f"line {place.line}", "|", source)
        more = f" ({len(place.mutants)} mutants)" if len(place.mutants) > 1 else ""
        yield _row(place.mutants[0].fingerprint, "^", not_run(place) + more, Tone.BAD if place.blocks else Tone.WARN)
        return
    yield _row(f"line {place.line}", "-", source)
    kinds = {kind_of(mutant) for mutant in group.mutants if not is_unrun(mutant)}
    for mutant in shown:
        kind = f"  ({kind_of(mutant)})" if len(kinds) > 1 else ""
        text = mutated_line(mutant, _CODE_WIDTH - len(kind)) + kind
        yield _row(mutant.fingerprint, "+", text, Tone.BAD if mutant.blocks else Tone.WARN)


def _row(label: str, sign: str, text: str, tone: Tone = Tone.PLAIN) -> Line:
    return Line(f"{label:>{_LABEL_WIDTH}} {sign} {text}".rstrip(), tone)
