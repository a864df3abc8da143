"""Makes the checkpoints of a UAT: one to three for each plan, and only what a person can judge."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_driftgate.acceptance.deviations import Deviation
from pytest_driftgate.acceptance.document import Document
from pytest_driftgate.acceptance.phase import plan_id
from pytest_driftgate.acceptance.uat import Checkpoint
from pytest_driftgate.plan.parts import items_under

_MOST = 3
_AUTOMATED = re.compile(
    r"\b(?:pytest|unittest|tox|nox|ruff|mypy|flake8|pylint|pyright|eslint|jest|vitest|rspec|rubocop|bats|xcodebuild"
    r"|grep|coverage|ci"
    r"|lint(?:s|er|ing)?|type[ -]?check\w*|exit(?:s| code| status)|test suite|"
    r"(?:npm|pnpm|yarn|cargo|go|make|uv|hatch|bundle) (?:run|test|build|exec|check)"
    r"|(?:tests?|specs?|suites?|checks?|builds?)\b.{0,40}\b(?:pass\w*|green|succeed\w*|cover\w*|added)|"
    r"(?:unit|integration|regression) (?:tests?|specs?)"
    r"|\w+\.\w{1,4}`? (?:exists|contains)|file exists|compiles|commits?)\b"
    r"|^\W*(?:run|execute|new (?:file|module))\b|\b(?:tests?|spec)/",
    re.IGNORECASE,
)
_SEEN = re.compile(
    r"\b(?:users?|shows?|display\w*|sees?|screen|page|button|output|render\w*|message|reads?|readme|docs?|flow)\b",
    re.IGNORECASE,
)
_CRITERIA = r"acceptance|success criteria|definition of done|done when"
_UNCHANGED = "Everything that you use here works as it did before."


def for_plans(plans: Sequence[Path], *, every_criterion: bool = False) -> list[Checkpoint]:
    """With `every_criterion`, criteria share a checkpoint where there are over three, so that none is dropped."""
    checkpoints: list[Checkpoint] = []
    own = [path for path in plans if not _round_of(path)]
    numbers = [int(("0", *re.findall(r"\d{1,4}", plan_id(path)))[-1]) for path in own]
    if every_criterion or 0 in numbers or len(set(numbers)) < len(numbers):
        numbers = list(range(1, len(own) + 1))
    for path in plans:
        prefix = f"PR{_round_of(path)}" if _round_of(path) else f"P{numbers[own.index(path)]:02}"
        document = Document(path)
        title = document.value("title") or next((text for _, _, text in document.headings()), path.stem)
        action = "Repeat what went wrong before this fix" if _round_of(path) else "Use it as its users would"
        for expected in _expectations(document, every_criterion) or [_UNCHANGED]:
            number = sum(checkpoint.id.startswith(f"{prefix}-") for checkpoint in checkpoints) + 1
            fields = {"Plan": f"{plan_id(path)} -- {title}", "Scenario": f"{action}: {title}.", "Expected": expected}
            checkpoints.append(Checkpoint(f"{prefix}-T{number:02}", _short(expected), fields))
    return checkpoints


def for_issues(issues: Sequence[Checkpoint], round_number: int) -> Iterator[Checkpoint]:
    """For a round with no plan of its own: each issue that opened it."""
    for number, issue in enumerate(issues, 1):
        reported = issue.get("Description") or issue.title
        expected = "The issue is gone." if issue.id.startswith("D") else issue.get("Expected")
        fields = {
            "Plan": f"R{round_number:02} -- fixes {issue.id}",
            "Scenario": f"Repeat what went wrong: {reported}",
            "Expected": expected,
        }
        yield Checkpoint(f"PR{round_number:02}-T{number:02}", issue.title, fields)


def for_deviations(deviations: Sequence[Deviation]) -> Iterator[Checkpoint]:
    for number, deviation in enumerate(deviations, 1):
        fields = {
            "Source": "Summary deviation review",
            "Deviation Signature": deviation.signature,
            "Source Plan": deviation.plan,
            "Source Summary": deviation.summary,
            "Deviation": deviation.text,
        }
        yield Checkpoint(f"D{number:02}", _short(deviation.text), fields)


def for_debug_session(session: Document) -> list[Checkpoint]:
    title = session.value("title") or session.path.stem
    asks = {
        f"Repeat the steps of the bug: {title}.": "The bug is gone.",
        "Use the features around the fix.": _UNCHANGED,
    }
    return [
        Checkpoint(f"C{n}", ask, {"Scenario": ask, "Expected": expected})
        for n, (ask, expected) in enumerate(asks.items(), 1)
    ]


def _round_of(path: Path) -> str:
    found = re.match(r"R(\d+)-", path.name)
    return found[1] if found and path.parent.name.startswith("round-") else ""


def _expectations(plan: Document, every_criterion: bool) -> list[str]:
    listed = plan.items("must_haves")
    truths = [truth for item in listed for truth in ((item.get("truths") or ()) if isinstance(item, dict) else [item])]
    stated = [truth for truth in truths if isinstance(truth, str)]
    criteria = [re.sub(r"^\[.\] ", "", item.text) for item in items_under(plan.parsed, _CRITERIA)]
    texts = (criteria or stated) if every_criterion else (stated or criteria)
    human = [" ".join(text.split()) for text in texts if not _AUTOMATED.search(text[:1000])]
    if every_criterion:
        return [
            "; ".join(group)
            for n in range(_MOST)
            if (group := human[n * len(human) // _MOST : (n + 1) * len(human) // _MOST])
        ]
    visible = sorted(human, key=lambda text: not _SEEN.search(text))[:_MOST]
    return [text for text in dict.fromkeys(human) if text in visible]


def _short(text: str) -> str:
    return text if len(text) <= 70 else text[:67].rpartition(" ")[0] + "..."
