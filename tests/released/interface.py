"""What a user can name, as sorted lines. It uses only entry points that every release has."""

import argparse
import inspect
from dataclasses import asdict, fields, is_dataclass
from importlib.metadata import distribution
from importlib.resources import files
from json import loads
from types import SimpleNamespace

from pytest_driftgate import api, cli, hookspecs, plugin


def interface():
    lines = [*_entry_points(), *_names(), *_options(), *_hooks(), *_commands()]
    lines += _settings(asdict(api.Settings()), "")
    schema = files("pytest_driftgate.report") / "report.schema.json"
    lines += _report_keys(loads(schema.read_text()), "")
    return sorted(set(lines))


def _entry_points():
    for entry in distribution("pytest-driftgate").entry_points:
        yield f"entry point {entry.group} {entry.name} = {entry.value}"


def _names():
    for name in api.__all__:
        yield f"name {name}"
        kind = getattr(api, name)
        members = list(vars(kind))
        if is_dataclass(kind):
            members += [field.name for field in fields(kind)]
        yield from (f"name {name}.{member}" for member in members if not member.startswith("_"))
    for place, field in enumerate(fields(api.Rule), 1):  # users pass these by position
        yield f"argument {place} of Rule is {field.name}"


def _options():
    parser = argparse.ArgumentParser(add_help=False)
    group = SimpleNamespace(addoption=parser.add_argument)
    plugin.pytest_addoption(SimpleNamespace(getgroup=lambda *_, **__: group))
    return _arguments("pytest", parser)


def _hooks():
    for name, hook in vars(hookspecs).items():
        if name.startswith("pytest_"):
            yield f"hook {name}"
            yield from (f"hook {name}({argument})" for argument in inspect.signature(hook).parameters)


def _commands():
    [commands] = [action for action in cli.build_parser()._actions if action.choices]
    for name, parser in commands.choices.items():
        yield from _arguments(f"driftgate {name}", parser)


def _arguments(command, parser):
    for action in parser._actions:
        for flag in action.option_strings:
            yield f"command {command} {flag}" + ("" if action.nargs == 0 else " VALUE")
        if not action.option_strings:
            yield f"command {command} ARGUMENT{action.nargs or ''}"


def _settings(table, prefix):
    for name, default in table.items():
        if isinstance(default, dict):
            yield from _settings(default, f"{name}.")
        else:
            yield f"setting {prefix}{name} = {default!r}"


def _report_keys(schema, path):
    for option in schema.get("anyOf", ()):
        yield from _report_keys(option, path)
    if "items" in schema:
        yield from _report_keys(schema["items"], f"{path}[]")
    for value in schema.get("enum", ()):
        yield f"report {path} = {value}"
    for key, inner in schema.get("properties", {}).items():
        yield f"report {path}.{key}"
        yield from _report_keys(inner, f"{path}.{key}")
