"""Derives the report's JSON Schema from the result types. Run it to rewrite the file that ships."""

import json
import types
from dataclasses import fields, is_dataclass
from enum import Enum
from importlib.resources import files
from typing import get_args, get_origin, get_type_hints

from pytest_driftgate.results.report import SCHEMA_VERSION, Report

SHIPPED = files("pytest_driftgate.report") / "report.schema.json"
SIMPLE = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
# A report that the first release wrote lacks these keys, and must stay valid.
ADDED_LATER = {
    "Report": {"base", "notes"},
    "SpecResult": {"fixes", "only_affected"},
    "MutationResult": {"fence", "scope", "targets", "edited", "passed_over", "alive_at_base"},
    "MutantResult": {"stopped_by", "origin", "finding", "blocks", "exempt", "witness"},
    "LeftOutTest": {"refused", "flaky"},
    "Fate": {
        "in_edited_statement",
        "written",
        "unrun",
        "in_value",
        "expression",
        "undoes_an_edit",
        "replaces_a_survivor",
    },
    "Unmeasured": {"cause"},
}


def required(kind, properties):
    return [name for name in properties if name not in ADDED_LATER.get(kind.__name__, ())]


def describe(hint):
    if hint in SIMPLE:
        return {"type": SIMPLE[hint]}
    if get_origin(hint) is types.UnionType:
        return {"anyOf": [describe(option) for option in get_args(hint)]}
    if get_origin(hint) is tuple:
        return {"type": "array", "items": describe(get_args(hint)[0])}
    if is_dataclass(hint):
        properties = {field.name: describe(get_type_hints(hint)[field.name]) for field in fields(hint)}
        return {"type": "object", "required": required(hint, properties), "properties": properties}
    assert issubclass(hint, Enum), hint
    return {"enum": [member.value for member in hint]}


def derived_schema():
    envelope = {"schema_version": {"const": SCHEMA_VERSION}, "passed": describe(bool)}
    properties = envelope | describe(Report)["properties"]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "pytest-driftgate report",
        "description": "Later releases may add keys. A gate that is off is null, or an empty list.",
        "type": "object",
        "required": required(Report, properties),
        "properties": properties,
    }


if __name__ == "__main__":
    SHIPPED.write_text(json.dumps(derived_schema(), indent=1) + "\n")
