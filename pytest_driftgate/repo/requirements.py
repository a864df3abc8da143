"""The packages that a project declares that it needs."""

import re
from contextlib import suppress
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from pytest_driftgate.repo.tree import Place, Tree

_MANIFEST = re.compile(r"(?:^|/)(?:pyproject\.toml|setup\.(?:cfg|py)|[\w-]*requirements[\w/.-]*\.(?:txt|in))$")
_PYTHON = re.compile(r"\s*(?:requires-python|python_requires)\s*=\s*[\"']?([^\"'#]+)")
_POETRY = re.compile(r"([\w.-]+)\s*=\s*(?:\{.*version\s*=\s*)?[\"']([\^~]?)([^\"']+)")
_TABLE = re.compile(r"\[+([\w.\"-]+)\]+\s*$")
_OPENS_LIST = re.compile(r"\s*[\"']?([\w-]+)[\"']?\s*[=:]")
_HOLDS_REQUIREMENTS = re.compile(r"dependenc|require|extras")


@dataclass(frozen=True)
class Declared:
    versions: SpecifierSet
    place: Place


def declared_requirements(tree: Tree) -> dict[str, list[Declared]]:
    """By canonical name; the interpreter is `python`. Read line by line, since evidence needs the line."""
    declared: dict[str, list[Declared]] = {}
    for path in sorted(filter(_MANIFEST.search, tree.ids), key=lambda path: path.count("/")):
        table = key = ""
        for number, line in enumerate(tree.lines(path), 1):
            if header := _TABLE.match(line):
                table, key = header[1], ""
                continue
            opening = _OPENS_LIST.match(line)
            if opening and "==" not in line[: opening.end() + 1]:
                key = opening[1]
            if not path.endswith((".txt", ".in")) and not _HOLDS_REQUIREMENTS.search(f"{table} {key}"):
                continue
            for text in _requirement_texts(line, table, path):
                with suppress(InvalidRequirement, InvalidSpecifier):
                    requirement = Requirement(text)
                    name = canonicalize_name(requirement.name)
                    declared.setdefault(name, []).append(Declared(requirement.specifier, Place(path, number)))
    return declared


def _from_poetry(name: str, caret_or_tilde: str, versions: str) -> str:
    number = versions.rstrip("*").rstrip(".")
    if caret_or_tilde:
        return f"{name}>={number}"
    return f"{name}=={number}" if versions[0].isdigit() else name + number


def _requirement_texts(line: str, table: str, path: str) -> list[str]:
    if python := _PYTHON.match(line):
        return [f"python{python[1]}"]
    if "poetry" in table and (entry := _POETRY.match(line)):
        return [_from_poetry(*entry.groups())]
    if path.endswith((".toml", ".py")):
        return [double or single for double, single in re.findall(r"\"([^\"]+)\"|'([^']+)'", line.partition(" #")[0])]
    return [line.partition("#")[0].strip(" \\")]
