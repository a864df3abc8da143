"""The mutation floor's section of the page: each function before and after, and survivors in their source."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from pytest_driftgate.report.html.elements import Child, badge, listed, source_line, table, tag
from pytest_driftgate.report.sources import Sources
from pytest_driftgate.report.terminal_mutation import fence_of, mutation_notes, reached_by, scores
from pytest_driftgate.results.mutation import MutantResult, MutantStatus, MutationResult, Score, Side

_CONTEXT_LINES = 4


def floor_section(floor: MutationResult, sources: Sources) -> Iterator[Child]:
    if floor.post and floor.mutants:
        yield tag("p", scores(floor, floor.post))
    if floor.fence and floor.mutants:
        yield tag("p", fence_of(floor))
    yield from (tag("p.reason", reason) for reason in floor.reasons)
    if floor.mutants:
        yield table(("Function", "File", "Killed before", "Killed after", "New survivors"), _functions(floor.mutants))
    yield from (listed(title, notes) for title, notes in mutation_notes(floor).items())
    by_file = defaultdict(list)
    for mutant in sorted(floor.mutants, key=lambda mutant: not mutant.new):
        if mutant.side is Side.POST and not mutant.status.is_kill:
            by_file[mutant.path].append(mutant)
    blocking = set(floor.survivors_to_mend if floor.blocked else ())
    for path, survivors in by_file.items():
        yield tag("h3", "Survivors in ", tag("code", path))
        yield tag("div.source", *_in_source(survivors, sources.text(path) or "", blocking))


def _functions(mutants: Sequence[MutantResult]) -> Iterator[list[Child]]:
    # Counterparts share a fingerprint, which shows what a moved or renamed function is called now.
    later = {m.fingerprint: (m.path, m.function) for m in mutants if m.side is Side.POST}
    now = {(m.path, m.function): later[m.fingerprint] for m in mutants if m.side is Side.PRE and m.fingerprint in later}
    groups = defaultdict(list)
    for mutant in mutants:
        name = mutant.path, mutant.function
        groups[now.get(name, name) if mutant.side is Side.PRE else name].append(mutant)
    rows = [(sum(m.new and m.counted for m in group), name, group) for name, group in groups.items()]
    for new, (path, function), group in sorted(rows, key=lambda row: (-row[0], row[1])):
        sides = (_score([m for m in group if m.side is side and m.counted]) for side in Side)
        yield [tag("code", function), path, *sides, badge(str(new), "warned") if new else "0"]


def _score(mutants: Sequence[MutantResult]) -> Child:
    score = Score(sum(mutant.status.is_kill for mutant in mutants), len(mutants))
    if not score.total:
        return "no mutants"
    return tag("span.score", tag("meter", value=str(score.killed), max=str(score.total)), " ", score.show())


def _in_source(survivors: Sequence[MutantResult], text: str, blocking: set[MutantResult]) -> Iterator[Element]:
    lines, by_line = text.removesuffix("\n").split("\n") if text else [], defaultdict(list)
    for mutant in survivors:
        by_line[mutant.line].append(mutant)
    shown = {line + step for line in by_line for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
    for count, number in enumerate(sorted(shown)):
        if count and number - 1 not in shown:
            yield tag("div.gap", "⋯")
        if 0 < number <= len(lines):
            yield source_line(number, lines[number - 1])
        yield from (_survivor(mutant, mutant in blocking) for mutant in by_line[number])


def _survivor(mutant: MutantResult, blocks: bool) -> Element:
    if not mutant.counted:
        kind, standing = "Approved" if mutant.status is MutantStatus.APPROVED else "Cosmetic", "skipped"
    elif mutant.status is MutantStatus.INCONCLUSIVE:
        kind, standing = "No stable verdict", "warned"
    else:
        kind, standing = "New survivor" if mutant.new else "Old survivor", "warned" if mutant.new else "skipped"
    if blocks:
        standing = "blocked" if mutant.new else "warned"
    history = " The base's tests killed it." * mutant.killed_at_base
    diff = (tag("del" if line[:1] == "-" else "ins", line) for line in mutant.diff.split("\n"))
    return tag(
        f"details.card.{standing}",
        tag("summary", badge(kind, standing), f" in {mutant.function}, line {mutant.line}.{history}"),
        tag("pre", *diff),
        tag("p", reached_by(mutant)),
        tag("p", tag("code", mutant.approve_command)) if mutant.counted else None,
        **({"open": ""} if standing != "skipped" else {}),
    )
