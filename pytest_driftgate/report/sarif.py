"""SARIF 2.1.0, in the subset that GitHub's code scanning reads."""

import json
from importlib.metadata import version
from urllib.parse import quote

from pytest_driftgate.report.lines import visible
from pytest_driftgate.report.remarks import Remark, remarks_of
from pytest_driftgate.report.sources import Sources
from pytest_driftgate.results.report import Report

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# Brackets would make a link of users' text, and braces a placeholder.
_AS_TEXT = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def as_sarif(report: Report, sources: Sources) -> str:
    remarks = [(remark, sources.in_repository(remark.path)) for remark in remarks_of(report)]
    titles = {remark.kind: remark.title for remark, path in remarks if path}
    driver = {
        "name": "driftgate",
        "version": version("pytest-driftgate"),
        "rules": [{"id": kind, "shortDescription": {"text": title}} for kind, title in sorted(titles.items())],
    }
    # Code scanning refuses a result with no place, so those are notifications.
    invocation = {
        "executionSuccessful": not report.errors and not (report.mutation and report.mutation.verdict == "ERROR"),
        "toolExecutionNotifications": [_said(remark) for remark, path in remarks if not path],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [_result(remark, path) for remark, path in remarks if path],
        "properties": {"passed": report.passed},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _said(remark: Remark) -> dict[str, object]:
    return {"level": remark.level, "message": {"text": visible(remark.message).translate(_AS_TEXT)}}


def _result(remark: Remark, path: str) -> dict[str, object]:
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    place = {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(remark.line, 1)}}}
    identity = {"partialFingerprints": {"driftgate/v1": remark.fingerprint}} if remark.fingerprint else {}
    return {"ruleId": remark.kind, **_said(remark), "locations": [place], **identity}
