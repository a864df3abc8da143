"""Annotations and the step summary of GitHub Actions."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from pytest_driftgate.project import Project
from pytest_driftgate.report.lines import inert
from pytest_driftgate.report.markdown import as_markdown
from pytest_driftgate.report.remarks import Remark, remarks_of
from pytest_driftgate.report.sources import Sources
from pytest_driftgate.results.report import Report

# GitHub drops what a step gives beyond these, without a word.
_MOST_PER_LEVEL, _MOST_SUMMARY_BYTES = 10, 1024 * 1024
_MOST_PER_MESSAGE = 3000
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def tell_github(project: Project, report: Report) -> str:
    """Adds to the step summary, and gives the workflow commands to print. Elsewhere it does nothing."""
    if os.environ.get("GITHUB_ACTIONS") != "true" or not project.settings.annotate:
        return ""
    sources = Sources(project)
    remarks = [*_add_summary(report), *remarks_of(report)]
    return "".join(_command(remark, sources) for remark in _within_limits(remarks))


def _add_summary(report: Report) -> list[Remark]:
    """Nobody asked for this report, so a failure to write it only warns."""
    name, problem = os.environ.get("GITHUB_STEP_SUMMARY"), None
    if not name:
        return []
    content = f"\n{as_markdown(report)}".encode()
    try:
        with Path(name).open("ab") as file:
            if file.tell() + len(content) > _MOST_SUMMARY_BYTES:
                problem = "The step summary has no room left."
            else:
                file.write(content)
    except OSError as error:
        problem = f"Cannot write {name}: {error.strerror}."
    return [Remark("warning", "summary", "No step summary", problem)] if problem else []


def _within_limits(remarks: list[Remark]) -> Iterator[Remark]:
    """The kinds take turns, so that many findings do not crowd out the one survivor."""
    by_level, turns = defaultdict(list), defaultdict[str, Iterator[int]](count)
    for remark in sorted(dict.fromkeys(remarks), key=lambda remark: next(turns[remark.kind])):
        by_level[remark.level].append(remark)
    for level, same in by_level.items():
        shown = same if len(same) <= _MOST_PER_LEVEL else same[: _MOST_PER_LEVEL - 1]
        yield from shown
        if left := len(same) - len(shown):
            yield Remark(
                level, "more", "driftgate", f"{left} more are not annotated. The JSON and HTML reports list all."
            )


def _command(remark: Remark, sources: Sources) -> str:
    path = sources.in_repository(remark.path)
    properties = {**({"file": path, "line": str(remark.line)} if path else {}), "title": remark.title}
    listed = ",".join(f"{name}={inert(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    message = inert(remark.message)[:_MOST_PER_MESSAGE].translate(_IN_MESSAGE)
    return f"::{'notice' if remark.level == 'note' else remark.level} {listed}::{message}\n"
