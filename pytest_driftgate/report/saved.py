"""Reads a JSON or YAML report back."""

from pathlib import Path

from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_data
from pytest_driftgate.results.load import rebuild
from pytest_driftgate.results.report import SCHEMA_VERSION, Report

_MAX_BYTES = 200_000_000


def read_report(path: Path) -> Report:
    data = read_data(path, "report", _MAX_BYTES)
    if not isinstance(data, dict) or data.get("schema_version") != SCHEMA_VERSION:
        raise InputError(f"{path} is not a driftgate report of schema version {SCHEMA_VERSION}.")
    try:
        return rebuild(Report, data)
    except ValueError as error:
        raise InputError(f"The report {path} is damaged: {error}.") from None
