"""A plan's acceptance criteria, and which of them only a person can judge."""

import re
from collections.abc import Iterator
from textwrap import shorten

from pytest_driftgate.acceptance.records.document import Document, as_sentences
from pytest_driftgate.plan.model import Block, BlockKind
from pytest_driftgate.plan.parts import sections_titled
from pytest_driftgate.plan.text import fold

_TITLE = r"(?:acceptance|success[ _]criteria|definition of done|done when|manual verification)"
_HEADING = re.compile(rf"[\W\d]*{_TITLE}(?:\b|_)")
_LABEL = re.compile(rf"[*_]*{_TITLE}(?: criteria| scenarios| tests)?[*_]*(?::[*_]*|$)\s*", re.IGNORECASE)
_SCENARIO = re.compile(r"^\s*(?:Given|When|Then)\b", re.MULTILINE)
_CHECKBOX = re.compile(r"^\[[ xX~/-]] ")
_BUG_HEADING = (
    r"(?:the )?bug(?: (?:statement|description|report|summary))?$|symptoms?$|current behaviou?r \(defect\)"
    r"|(?:steps|how) to reproduce|reproduction|repro\b"
)
_BUG_TITLE = re.compile(r"\W*(?:bug\b\s*(?:plan\s*)?[:—–-]|(?:bug ?|hot)fix\b)", re.IGNORECASE)
_LONGEST_STATEMENT = 600
_UNFILLED = "<fill-in: "  # what `driftgate new` leaves for the author
_TOOLS = "pytest|unittest|tox|nox|ruff|mypy|flake8|pylint|pyright|eslint|jest|vitest|rspec|rubocop|bats|xcodebuild|grep"
_AUTOMATED = re.compile(
    "|".join(
        (
            rf"\b(?:{_TOOLS}|ci|lint(?:s|er|ing)?|type[ -]?check\w*|compiles|test suite)\b",
            r"\b(?:npm|pnpm|yarn|cargo|go|make|uv|hatch|bundle) (?:run|test|build|exec|check)\b",
            r"\bexit(?: code| status|s (?:with |cleanly|non-?zero|\d))|\bcoverage\b.{0,30}\d|\d ?% (?:\w+ )?coverage",
            r"\b(?:tests?|specs?|suites?)\b.{0,40}\b(?:pass(?:es|ed|ing)?|green|succeeds?|covers?|added)\b",
            r"\b(?:checks|builds?) (?:\w+ ){0,2}(?:pass(?:es)?|green|succeeds?)\b|` (?:succeeds|passes)\b",
            r"\b(?:unit|integration|regression) (?:tests?|specs?)\b|\b(?:tests?|spec)/",
            r"\w\.\w{1,4}`? (?:exists|contains)\b|\bfile exists\b|^\W*new (?:file|module)\b",
            r"^\W*(?:run|execute)\b:? (?:`|(?:\w+ ){0,3}(?:tests?|scripts?|checks|build)\b)",
        )
    ),
    re.IGNORECASE,
)


def is_for_a_person(criterion: str) -> bool:
    return not _AUTOMATED.search(criterion[:1000])


def criteria_of(plan: Document) -> list[str]:
    """Under a heading, a tag or a label such as `**Acceptance criteria:**`; as items, prose, rows or scenarios."""
    blocks = plan.parsed.blocks
    leads = {block.lead for block in blocks}
    criteria = []
    for block in blocks:
        for text in _stated_by(block, is_lead=block in leads):
            if text.strip() and _UNFILLED not in text:
                criteria.append(" ".join(text.split()))
    return list(dict.fromkeys(criteria))


def title_of(plan: Document) -> str:
    first_heading = next((text for _, _, text in plan.headings()), plan.path.stem)
    return plan.value("title") or first_heading


def bug_of(plan: Document) -> str | None:
    """What goes wrong, where this is the plan of a bug fix. Its title stands in for a missing statement."""
    sections = sections_titled(plan.parsed, _BUG_HEADING)
    for section in sections:
        texts = [block.text for block in section.blocks if block.kind is BlockKind.TEXT]
        statement = as_sentences(*(" ".join(text.split()) for text in texts))
        if statement and _UNFILLED not in statement:
            return shorten(statement, _LONGEST_STATEMENT, placeholder="...")
    is_a_bug_fix = (
        sections
        or sections_titled(plan.parsed, "bug signature")
        or plan.value("type").lower() in ("bug", "bugfix", "fix")
        or _BUG_TITLE.match(title_of(plan))
    )
    return title_of(plan) if is_a_bug_fix else None


def must_haves_of(plan: Document) -> list[str]:
    """They are a plain list, or a mapping whose `truths` are the ones that can be observed."""
    truths: list[object] = []
    for item in plan.items("must_haves"):
        if not isinstance(item, dict):
            truths.append(item)
        elif isinstance(item.get("truths"), list):
            truths += item["truths"]
        else:
            truths.append(item.get("truths"))
    texts = [" ".join(truth.split()) for truth in truths if isinstance(truth, str)]
    return list(dict.fromkeys(texts))


def _stated_by(block: Block, *, is_lead: bool) -> Iterator[str]:
    titles = [fold(section.title) for section in block.section.lineage() if section.level != 1]
    if block.kind is BlockKind.HEADING or any(title.startswith("automated") for title in titles):
        return
    label = _LABEL.match(block.text)
    if not (label or any(map(_HEADING.match, titles)) or any(_LABEL.match(lead.text) for lead in block.leads())):
        return
    if block.kind is BlockKind.ROW:
        yield ": ".join(filter(None, block.cells))
    elif block.kind is BlockKind.FENCE:
        if _SCENARIO.search(block.text):
            yield block.text
    elif not (is_lead and block.text.rstrip("* ").endswith(":")):
        text = block.text[label.end() :] if label else block.text
        yield f"{_topic(block.lead)} {_CHECKBOX.sub('', text)}"


def _topic(lead: Block | None) -> str:
    """The item above a nested one, where it ends in a colon and so belongs to the sentence."""
    return lead.text if lead and lead.marker and lead.text.endswith(":") and not _LABEL.match(lead.text) else ""
