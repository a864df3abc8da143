"""The mutation floor's section of the page: survivors in their source, and each function before and after."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from pytest_driftgate.report.floor import wording
from pytest_driftgate.report.floor.diffs import altered_part
from pytest_driftgate.report.floor.groups import FunctionGroup, Place, by_function
from pytest_driftgate.report.html.elements import Child, badge, listed, source_line, table, tag
from pytest_driftgate.report.sources import Sources
from pytest_driftgate.results.mutation import MutantResult, MutantStatus, MutationResult, MutationVerdict, Score, Side
from pytest_driftgate.results.spec import approve_command

_CONTEXT_LINES = 4
_CODE_WIDTH = 100


def floor_section(floor: MutationResult, sources: Sources) -> Iterator[Child]:
    yield from (tag("p.reason", reason) for reason in floor.reasons)
    if floor.verdict is MutationVerdict.LISTED:
        yield tag("p", wording.scope_size(floor))
        yield _scope(floor)
    for group in by_function(floor, floor.survivors):
        yield from _function(group, sources.text(group.path) or "")
    if wording.can_be_suggested(floor.survivors_to_mend):
        has_witnesses = any(mutant.witness for mutant in floor.survivors)
        yield tag("p", wording.SUGGEST, f". {wording.CHECK_EACH_VALUE}" * has_witnesses)
    yield from (listed(title, notes) for title, notes in wording.floor_notes(floor).items())
    unstable = [m for m in floor.mutants if m.side is Side.POST and m.counted and m.status is MutantStatus.INCONCLUSIVE]
    yield listed("No stable verdict", [f"{m.path}:{m.line}: {altered_part(m, _CODE_WIDTH)}" for m in unstable])
    yield _exempt(floor.exempt_survivors)
    if floor.mutants:
        yield from _scores(floor)


def _scope(floor: MutationResult) -> Element:
    rows = ((tag("code", e.function), f"{e.path}:{e.line}", str(e.mutants), e.reason) for e in floor.scope)
    return table(("Function", "Place", "Mutants", "Why it is in scope"), rows)


def _function(group: FunctionGroup, text: str) -> Iterator[Element]:
    yield tag("h3", tag("code", group.function), " in ", tag("code", group.path), f": {wording.tally(group)}")
    yield from (tag("p", line) for line in (wording.why_in_scope(group), wording.reached_by(group, most=3)) if line)
    yield tag("div.source", *_in_source(group.places, text))
    if to_mend := [mutant for mutant in group.mutants if mutant.finding or mutant.blocks]:
        yield tag("p", wording.next_step(to_mend))


def _in_source(places: Sequence[Place], text: str) -> Iterator[Element]:
    lines = text.removesuffix("\n").split("\n") if text else []
    cards: dict[int, list[Element]] = defaultdict(list)
    for place in places:
        cards[place.line] += [_unrun(place)] if place.is_unrun else map(_survivor, place.mutants)
    around = range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
    shown = {line + step for place in places for line in place.lines for step in around}
    for count, number in enumerate(sorted(shown)):
        if count and number - 1 not in shown:
            yield tag("div.gap", "⋯")
        if 0 < number <= len(lines):
            yield source_line(number, lines[number - 1])
        yield from cards[number]


def _survivor(mutant: MutantResult) -> Element:
    history = " The base's tests killed it." * mutant.killed_at_base
    diff = (tag("del" if line[:1] == "-" else "ins", line) for line in mutant.diff.split("\n"))
    label = wording.kind_of(mutant).capitalize()
    return _card([mutant], label, f"Line {mutant.line}.{history}", tag("pre", *diff))


def _unrun(place: Place) -> Element:
    return _card(place.mutants, "Not run", wording.not_run(place))


def _card(mutants: Sequence[MutantResult], label: str, summary: str, evidence: Child = None) -> Element:
    first = mutants[0]
    standing = "blocked" if first.blocks else "warned" if first.finding else "skipped"
    command = approve_command(" ".join(mutant.fingerprint for mutant in mutants))
    return tag(
        f"details.card.{standing}",
        tag("summary", badge(label, standing), f" {summary}", " This blocks." * first.blocks),
        evidence,
        *_witnesses(mutants),
        tag("p", tag("code", command)),
        **({} if standing == "skipped" else {"open": ""}),
    )


def _witnesses(mutants: Sequence[MutantResult]) -> Iterator[Element]:
    for witness in dict.fromkeys(mutant.witness for mutant in mutants if mutant.witness):
        pieces = witness.text.split("`")
        is_paired = len(pieces) % 2 == 1  # a value may hold a backtick of its own
        marked = [tag("code", piece) if number % 2 else piece for number, piece in enumerate(pieces)]
        yield tag("p", "Witness: ", *(marked if is_paired else [witness.text]))
        yield tag("details", tag("summary", "Its test"), tag("pre.test", witness.test))


def _exempt(mutants: Sequence[MutantResult]) -> Child:
    if not mutants:
        return None
    rows = (
        (f"{m.path}:{m.line} in {m.function}", tag("code", altered_part(m, _CODE_WIDTH)), wording.why_exempt(m))
        for m in mutants
    )
    return tag("details", tag("summary", f"Not counted ({len(mutants)})"), table(("Place", "Mutant", "Reason"), rows))


def _scores(floor: MutationResult) -> Iterator[Element]:
    yield tag("h3", "Scores")
    if floor.post:
        yield tag("p", f"{wording.scores(floor, floor.post)} {wording.other_counts(floor)}".strip())
    yield table(("Function", "File", "Killed before", "Killed after", "To mend"), _function_rows(floor))
    if floor.fence:
        yield tag("p", wording.fence_of(floor))


def _function_rows(floor: MutationResult) -> Iterator[list[Child]]:
    # Counterparts share a fingerprint, which shows what a moved or renamed function is called now.
    later = {m.fingerprint: (m.path, m.function) for m in floor.mutants if m.side is Side.POST}
    earlier = [m for m in floor.mutants if m.side is Side.PRE]
    now = {(m.path, m.function): later[m.fingerprint] for m in earlier if m.fingerprint in later}
    groups = defaultdict(list)
    for mutant in floor.mutants:
        name = mutant.path, mutant.function
        groups[now.get(name, name) if mutant.side is Side.PRE else name].append(mutant)
    to_mend = Counter((mutant.path, mutant.function) for mutant in floor.survivors_to_mend)
    blocking = {(mutant.path, mutant.function) for mutant in floor.blocking_survivors}
    for name in sorted(groups, key=lambda name: (name not in blocking, -to_mend[name], name)):
        path, function = name
        sides = (_score([m for m in groups[name] if m.side is side and m.counted]) for side in Side)
        count = badge(str(to_mend[name]), "blocked" if name in blocking else "warned") if to_mend[name] else "0"
        yield [tag("code", function), path, *sides, count]


def _score(mutants: Sequence[MutantResult]) -> Child:
    score = Score(sum(mutant.status.is_kill for mutant in mutants), len(mutants))
    if not score.total:
        return "no mutants"
    return tag("span.score", tag("meter", value=str(score.killed), max=str(score.total)), " ", score.show())
