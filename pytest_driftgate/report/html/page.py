"""The page as a whole: the verdict first, then a section for each gate."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from xml.etree.ElementTree import tostring

from pytest_driftgate.config.report_formats import REPORT_MARK
from pytest_driftgate.report.html.elements import Child, badge, table, tag
from pytest_driftgate.report.html.floor import floor_section
from pytest_driftgate.report.html.plan import plan_section
from pytest_driftgate.report.lines import Tone
from pytest_driftgate.report.parts import Gate, Part, headline, worst_first
from pytest_driftgate.report.sources import Sources
from pytest_driftgate.report.terminal_rules import rules_advice
from pytest_driftgate.results.report import Report
from pytest_driftgate.results.rules import RulesResult, Status

_POLICY = {"http-equiv": "Content-Security-Policy", "content": "default-src 'none'; style-src 'unsafe-inline'"}
_OF_TONE = {Tone.BAD: "blocked", Tone.WARN: "warned", Tone.GOOD: "passed"}
_OF_STATUS = {Status.CLEAN: "passed", Status.DRIFT: "blocked", Status.SKIPPED: "skipped"}


def as_html(report: Report, sources: Sources) -> str:
    verdict, parts = headline(report), {f"gate-{n}": part for n, part in enumerate(worst_first(report), 1)}
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", **_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", verdict.text),
        tag("style", (files(__package__) / "page.css").read_text(encoding="utf-8")),
    )
    rows = (
        (tag("a", p.gate, href=f"#{anchor}"), p.subject, badge(p.verdict, p.standing)) for anchor, p in parts.items()
    )
    sections = (
        tag("section", _heading(part), *_content(report, part, sources, anchor), id=anchor)
        for anchor, part in parts.items()
    )
    overview = table(("Gate", "Of", "Verdict"), rows) if parts else None
    body = tag("body", tag("main", tag(f"h1.{_OF_TONE[verdict.tone]}", verdict.text), overview, *sections))
    return f"{REPORT_MARK}\n<!doctype html>\n{tostring(tag('html', head, body, lang='en'), 'unicode', 'html')}\n"


def _heading(part: Part) -> Child:
    return tag("h2", part.gate, f": {part.subject}" if part.subject else None, " ", badge(part.verdict, part.standing))


def _content(report: Report, part: Part, sources: Sources, anchor: str) -> Iterable[Child]:
    if part.gate is Gate.SPEC:
        spec = next(spec for spec in report.specs if spec.path == part.subject)
        return plan_section(spec, sources.text(spec.path), anchor)
    if part.gate is Gate.RULES and report.rules:
        return _rules_section(report.rules)
    if part.gate is Gate.FLOOR and report.mutation:
        return floor_section(report.mutation, sources)
    return [tag("p.reason", line.text.strip()) for line in part.lines]


def _rules_section(rules: RulesResult) -> Iterator[Child]:
    yield tag("p", "The state is ", tag("code", rules.state), f", at the intensity {rules.intensity}.")
    rows = (
        (
            str(result.rule),
            badge(result.status, _OF_STATUS.get(result.status, "warned")),
            tag("div", result.title, *(tag("p.reason.evidence", reason) for reason in result.reasons)),
        )
        for result in rules.results
    )
    yield table(("Rule", "Status", "Check"), rows)
    yield from (tag("p", line.text) for line in rules_advice(rules))
