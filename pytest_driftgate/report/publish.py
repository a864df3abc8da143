"""Writes the reports that were asked for."""

from dataclasses import replace
from pathlib import Path

from pytest_driftgate.errors import InputError, MeasureError
from pytest_driftgate.files import first_bytes, write_text
from pytest_driftgate.project import REPORT_SUFFIXES, Project, is_our_report
from pytest_driftgate.report.data import as_json, as_yaml
from pytest_driftgate.report.markdown import as_markdown
from pytest_driftgate.report.sources import Sources
from pytest_driftgate.results.report import Report

LAST_REPORT = "last-report.json"


def check_report_paths(project: Project) -> None:
    """Done before any gate, so that a long run does not end on a typo."""
    settings = project.settings
    inputs = {project.locate(path) for path in (*settings.specs, settings.debug_state) if path}
    for name in settings.reports:
        path = project.locate(name)
        if path.suffix.lower() not in REPORT_SUFFIXES:
            raise InputError(f"The report {name} must end in one of {', '.join(REPORT_SUFFIXES)}.")
        if path in inputs or _is_a_users_file(project, path):
            raise InputError(f"The report {name} would overwrite a file that is not a report. Choose another path.")


def publish(project: Project, report: Report) -> Report:
    """The report, with an error for each file that could not be written. `driftgate approve` reads the last copy."""
    _keep_last(project, report)
    report = replace(report, notes=project.store.notes)
    errors = _write_all(project, report)
    if errors:
        report = replace(report, errors=(*report.errors, *errors))
        _write_all(project, report)  # those that can be written must not say that the run passed
        _keep_last(project, report)
    return report


def _keep_last(project: Project, report: Report) -> None:
    with project.store.noting_failure():
        project.store.cache().store(LAST_REPORT, as_json(report))


def _is_a_users_file(project: Project, path: Path) -> bool:
    """One that git tracks, or Markdown, since a new plan is not tracked yet."""
    if not path.is_file() or not first_bytes(path) or is_our_report(path):
        return False
    return path.suffix.lower() == ".md" or bool(project.git.ask("ls-files", "--", f":(literal){path}"))


def _write_all(project: Project, report: Report) -> list[str]:
    errors = []
    for name in project.settings.reports:
        try:
            path = project.locate(name)
            write_text(path, _in_format(path.name.lower(), report, Sources(project)))
        except MeasureError as error:
            errors.append(str(error))
    return errors


def _in_format(name: str, report: Report, sources: Sources) -> str:
    """The rarer formats are imported on demand, since most runs write JSON alone."""
    if name.endswith((".sarif", ".sarif.json")):
        from pytest_driftgate.report.sarif import as_sarif

        return as_sarif(report, sources)
    if name.endswith("stryker.json"):
        from pytest_driftgate.report.stryker import as_stryker

        return as_stryker(report, sources)
    if name.endswith(".html"):
        from pytest_driftgate.report.html.page import as_html

        return as_html(report, sources)
    return (
        as_markdown(report) if name.endswith(".md") else as_json(report) if name.endswith(".json") else as_yaml(report)
    )
