"""Writes the reports that were asked for."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pytest_driftgate.errors import InputError, MeasureError
from pytest_driftgate.files import write_text
from pytest_driftgate.project import Project
from pytest_driftgate.report.data import as_json, as_yaml
from pytest_driftgate.results.report import Report

LAST_REPORT = "last-report.json"
_FORMATS: dict[str, Callable[[Report], str]] = {".json": as_json, ".yaml": as_yaml, ".yml": as_yaml}


def check_report_paths(project: Project) -> None:
    """Done before any gate, so that a long run does not end on a typo."""
    settings = project.settings
    inputs = {project.locate(path) for path in (*settings.specs, settings.debug_state) if path}
    for path in settings.reports:
        if Path(path).suffix.lower() not in _FORMATS:
            raise InputError(f"The report {path} must end in one of {', '.join(_FORMATS)}.")
        if project.locate(path) in inputs:
            raise InputError(f"The report {path} would overwrite a plan or a state file. Choose another path.")


def publish(project: Project, report: Report) -> Report:
    """The report, with an error for each file that could not be written. `driftgate approve` reads the last copy."""
    errors = _write_all(project, report)
    if errors:
        report = replace(report, errors=(*report.errors, *errors))
        _write_all(project, report)  # those that can be written must not say that the run passed
    return report


def _write_all(project: Project, report: Report) -> list[str]:
    errors = []
    for name in (*project.settings.reports, None):
        try:
            path = project.locate(name) if name else project.cache_dir / LAST_REPORT
            write_text(path, _FORMATS[path.suffix.lower()](report))
        except MeasureError as error:
            errors.append(str(error))
    return errors
