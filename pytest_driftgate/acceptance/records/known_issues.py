"""A phase's registry of known issues, and their place among the project's todos."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from pytest_driftgate.acceptance.records.document import Document, one_line
from pytest_driftgate.acceptance.records.moves import remove_file
from pytest_driftgate.acceptance.records.phase import Phase
from pytest_driftgate.acceptance.records.qa_report import Issue, QaReport, issue_of
from pytest_driftgate.acceptance.records.summary import issues_in_body
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_data, write_text

FAILED_TEST = "failed-test"  # the source_kind of what our own run saw fail


def records_in(items: Iterable[object]) -> dict[Issue, dict[str, Any]]:
    """Issues as objects, or as strings of JSON, by their key."""
    records = {}
    for item in items:
        with suppress(ValueError, RecursionError):
            record = json.loads(item) if isinstance(item, str) else item
            if isinstance(record, dict) and record.get("test"):
                records[str(record["test"]), str(record.get("file", "")), str(record.get("error", ""))] = record
    return records


def read_issue_file(path: Path) -> dict[Issue, dict[str, Any]] | None:
    """None where it is malformed."""
    try:
        data = read_data(path, "registry") if path.exists() else {"issues": []}
    except InputError:
        return None
    if not isinstance(data, dict) or not isinstance(data.get("issues"), list):
        return None
    if type(data.get("schema_version", 1)) not in (int, float) or not isinstance(data.get("phase", ""), str):
        return None
    return records_in(data["issues"])


def reference_of(issue: Issue, phase_number: str) -> str:
    """The short id by which VBW knows an issue."""
    key = "|".join((phase_number, *issue))
    return hashlib.sha1(key.encode(errors="replace")).hexdigest()[:8]


def issues_of_summaries(phase: Phase) -> list[Issue]:
    issues = []
    for summary in map(Document, phase.summaries):
        issues += _in_front_matter(summary) + issues_in_body(summary)
    return list(dict.fromkeys(issues))


def unweighed_issues(phase: Phase) -> list[Issue]:
    """Those of the summaries that no report of ours has weighed, lest an issue that was closed come back."""
    issues = issues_of_summaries(phase)
    if not phase.qa_report.is_file():
        return issues
    report = QaReport(phase.qa_report)
    weighed = set(map(str, report.items("issues_weighed")))
    if not report.has("issues_weighed"):  # such a report names the summaries whose front matter it read
        names = set(map(str, report.items("summaries_weighed")))
        for path in phase.summaries:
            if path.name in names:
                weighed |= {reference_of(issue, phase.file_prefix) for issue in _in_front_matter(Document(path))}
    return [issue for issue in issues if reference_of(issue, phase.file_prefix) not in weighed]


def _in_front_matter(summary: Document) -> list[Issue]:
    return [issue_of(*issue) or issue for issue in records_in(summary.items("pre_existing_issues"))]


class Registry:
    def __init__(self, phase: Phase) -> None:
        self._phase = phase
        self.path = phase.folder / "known-issues.json"
        self.records = read_issue_file(self.path)

    def open_issues(self) -> list[Issue] | None:
        """A missing registry stands for what a rebuild would give. None where it is malformed."""
        if not self.path.exists():
            return self._reported()
        return None if self.records is None else list(self.records)

    def restore(self, planning_folder: Path) -> None:
        """Rebuild one that is missing. A malformed one may hold what nothing else does, so it is left to a person."""
        if not self.path.exists() and (issues := self._reported()):
            self.replace(dict.fromkeys(issues, "verification"), planning_folder)

    def replace(self, kinds: dict[Issue, str], planning_folder: Path) -> None:
        phase, earlier = self._phase, self.records or {}
        source = phase.qa_report.relative_to(phase.folder).as_posix()
        number = phase.qa_round.number if phase.qa_round else 0
        self.records = {}
        for issue, kind in sorted(kinds.items()):
            self.records[issue] = {
                **dict(zip(("test", "file", "error"), issue, strict=True)),
                "first_seen_in": source,
                "first_seen_round": number,
                "source_kind": kind,
                **earlier.get(issue, {}),
                "last_seen_in": source,
                "last_seen_round": number,
                "times_seen": _times_seen(earlier.get(issue)) + 1,
            }
        records = list(self.records.values())
        self._save(records)
        if records and phase.lone_plan is None:
            _list_as_todos(phase, records, planning_folder / "STATE.md")

    def _save(self, records: list[dict[str, Any]]) -> None:
        """Keys and entries that we do not know are somebody's notes. The file goes only when it holds nothing."""
        earlier: Any = read_data(self.path, "registry") if self.path.exists() else {}
        notes = [item for item in earlier.get("issues", []) if not records_in([item])]
        ours = {"schema_version": 1, "phase": self._phase.file_prefix, "issues": [*records, *notes]}
        if ours["issues"] or earlier.keys() - ours.keys():
            text = json.dumps(earlier | ours, indent=2, ensure_ascii=False) + "\n"
            write_text(self.path, text, follow_link="issues" in earlier)
        else:
            remove_file(self.path)

    def _reported(self) -> list[Issue]:
        path = self._phase.qa_report
        if not path.is_file():
            return []
        of_summaries = unweighed_issues(self._phase) if path.parent == self._phase.folder else []
        return list(dict.fromkeys([*QaReport(path).preexisting_issues, *of_summaries]))


def _times_seen(record: dict[str, Any] | None) -> int:
    times = record.get("times_seen") if record else 0
    return times if isinstance(times, int) else 1


def _list_as_todos(phase: Phase, records: Sequence[dict[str, Any]], state_file: Path) -> None:
    # Any text passes for a state file, so only the name tells that a link leads to one.
    if not state_file.is_file() or state_file.resolve().name != state_file.name:
        return
    state = Document(state_file)
    suppressed = {key for folder in (phase.folder, state_file.parent) for key in _suppressions(folder)}
    listed = set(re.findall(r"\(ref:(\w+)\)", "\n".join(state.lines)))
    todos = []
    for record in records:
        test, file, error = issue = str(record["test"]), str(record["file"]), str(record["error"])
        ref = reference_of(issue, phase.file_prefix)
        is_listed = ref in listed or reference_of(issue, phase.number) in listed  # a todo may hold the decimal number
        if is_listed or issue in suppressed:
            continue
        short = error if len(error) <= 80 else f"{error[:77]}..."
        seen = f"(phase {phase.file_prefix}, seen {record['times_seen']}x) (see {record['last_seen_in']})"
        todos.append(one_line(f"- [KNOWN-ISSUE] {test} ({file}): {short} {seen} (added {date.today()}) (ref:{ref})"))
    if todos:
        state.append_to_section("Todos", todos)
        above = state.lines.index(todos[0]) - 1
        if re.fullmatch(r"None\.?", state.lines[above]):  # it stood for the empty list
            del state.lines[above]
        state.save()


def _suppressions(folder: Path) -> list[Issue]:
    path = folder / "known-issue-suppressions.json"
    data = read_data(path, "list of suppressions") if path.exists() else []
    lists = data.values() if isinstance(data, dict) else [data]
    return [issue for items in lists if isinstance(items, list) for issue in records_in(items)]
