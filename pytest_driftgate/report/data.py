"""The report as plain data, and as JSON and YAML."""

import json
from dataclasses import asdict
from typing import Any

from pytest_driftgate.files import dump_yaml
from pytest_driftgate.results.report import SCHEMA_VERSION, Report


def as_json(report: Report) -> str:
    data: dict[str, Any] = {"schema_version": SCHEMA_VERSION, "passed": report.passed}
    return json.dumps(data | asdict(report), indent=2) + "\n"


def as_yaml(report: Report) -> str:
    return dump_yaml(json.loads(as_json(report)))
