"""The settings of mutmut and coverage.py that pick which code is mutated."""

import configparser
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping

from pytest_driftgate.loosening.values import Unreadable

_PICK_THE_MUTANTS = {
    "mutmut": r"source_paths|paths_to_mutate|only_mutate|do_not_mutate\w*|disable_mutation_types",
    "coverage.py": r"omit|exclude_lines|exclude_also",
}
_EXCLUDING = ("omit", "exclude_also", "do_not_mutate", "disable_")
_OF_PATTERNS = ("exclude_lines", "exclude_also", "do_not_mutate_patterns")  # a comma is a part of these


def changed_picks(path: str, before: str, after: str) -> Iterator[tuple[str, str]]:
    """The tool and the name of each setting that may now pick less."""
    for tool, names in _PICK_THE_MUTANTS.items():
        old_values = _values_of(names, path, before)
        for name, value in _values_of(names, path, after).items():
            excludes_less = name.startswith(_EXCLUDING) and value < old_values.get(name, set())
            if value != old_values.get(name) and not excludes_less:
                yield tool, name


def _values_of(names: str, path: str, text: str) -> dict[str, set[str]]:
    """The entries of each setting whose name fits a pattern."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    tables = _tables(path, text) if re.search(names, text) else {}
    for name, value in _settings_in(tables):
        if re.fullmatch(names, name):
            values[name].update(_entries(name, value))
    return values


def _tables(path: str, text: str) -> Mapping[str, object]:
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True)
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        if path.endswith((".ini", ".cfg", ".coveragerc")):
            parser.read_string(text)
    except (tomllib.TOMLDecodeError, configparser.Error, AttributeError):  # the last: a bare key that is continued
        raise Unreadable("its settings do not parse") from None
    return parser


def _settings_in(table: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _settings_in(value)
        else:
            yield name, value


def _entries(name: str, value: object) -> set[str]:
    if isinstance(value, list):
        return set(map(str, value))
    separator = r"\n" if name in _OF_PATTERNS else r"[,\n]"
    return {entry.strip() for entry in re.split(separator, str(value))} - {""}
