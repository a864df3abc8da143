"""The packages that a project declares that it needs.

`packaging` is slow to import and most plans name no package, so it is imported where it is used.
"""

from __future__ import annotations

import ast
import configparser
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from pytest_driftgate.repo.python import parse_python
from pytest_driftgate.repo.tree import Place, Tree

if TYPE_CHECKING:
    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet

Entry = tuple[str, int]  # what may be a requirement, and its line
Keys = tuple[str, ...]  # the way to a value, from the outermost table

_MANIFEST = re.compile(r"(?:^|/)(?:pyproject\.toml|setup\.(?:cfg|py)|[\w-]*requirements[\w/.-]*\.(?:txt|in))$")
# Each tool has its own keys, but they all share these stems.
_HOLDS_REQUIREMENTS = re.compile(r"dependenc|require|extras", re.IGNORECASE)
_PYTHON_KEYS = ("requires-python", "python_requires")
_OWN_NAME = re.compile(r"""^[ \t]*name ?= ?["']?([\w.-]+)""", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_PIP_OPTIONS = re.compile(r"\s--[a-z].*")


@dataclass(frozen=True)
class Declared:
    versions: SpecifierSet
    place: Place


def declared_requirements(tree: Tree) -> dict[str, list[Declared]]:
    """By canonical name, those nearest the root first. The interpreter is `python`."""
    declared: dict[str, list[Declared]] = {}
    manifests = filter(_is_manifest, tree.ids)
    for path in sorted(manifests, key=lambda path: path.count("/")):
        for requirement, line in requirements_in(path, tree.lines(path)):
            name = canonical(requirement.name)
            declared.setdefault(name, []).append(Declared(requirement.specifier, Place(path, line)))
    return declared


@lru_cache(maxsize=8)
def distributions_built(tree: Tree) -> set[str]:
    """The canonical names that the manifests give to their own projects."""
    texts = ("\n".join(tree.lines(path)) for path in tree.ids if _is_manifest(path))
    return {canonical(found[1]) for found in map(_OWN_NAME.search, texts) if found}


def _is_manifest(path: str) -> bool:
    return path.endswith(("toml", "cfg", "setup.py", "txt", "in")) and _MANIFEST.search(path) is not None


def canonical(name: str) -> str:
    from packaging.utils import canonicalize_name

    return canonicalize_name(name)


def requirements_in(path: str, lines: Sequence[str]) -> Iterator[tuple[Requirement, int]]:
    """Those of one manifest, each with its line. A file that does not parse declares none."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.specifiers import InvalidSpecifier

    readers = {"toml": _toml_entries, "cfg": _cfg_entries, "py": _setup_entries}
    read = readers.get(path.rpartition(".")[2], _pip_entries)
    for text, line in sorted(read(lines), key=lambda entry: entry[1]):
        try:
            requirement = Requirement(text)
        except (InvalidRequirement, InvalidSpecifier):  # an option, a path or a blank line
            continue
        yield requirement, line


def _pip_entries(lines: Sequence[str]) -> Iterator[Entry]:
    text, first = "", 1
    for number, line in enumerate(lines, 1):
        text += _COMMENT.sub("", line).rstrip()
        if text.endswith("\\"):
            text = text[:-1] + " "
            continue
        yield _PIP_OPTIONS.sub("", text).strip(), first
        text, first = "", number + 1
    yield _PIP_OPTIONS.sub("", text).strip(), first  # the last line may end in a backslash


def _toml_entries(lines: Sequence[str]) -> Iterator[Entry]:
    try:
        data = tomllib.loads("\n".join(lines))
    except (tomllib.TOMLDecodeError, RecursionError):
        return
    yield from _table_entries(data, (), lines)


def _table_entries(table: dict[str, object], outer: Keys, lines: Sequence[str]) -> Iterator[Entry]:
    for key, value in table.items():
        keys = (*outer, key)
        if "poetry" in outer and outer[-1].endswith("dependencies"):
            yield _poetry_requirement(key, value), _line_of(lines, keys)
        elif key in _PYTHON_KEYS:
            yield f"python{value}", _line_of(lines, keys)
        elif isinstance(value, dict):
            yield from _table_entries(value, keys, lines)
        elif isinstance(value, list) and any(map(_HOLDS_REQUIREMENTS.search, keys)):
            for item in value:
                if isinstance(item, str):
                    yield item, _line_of(lines, keys, item)


def _poetry_requirement(name: str, constraint: object) -> str:
    """Of several constraints the first is taken, and of a caret or a tilde only the lower bound."""
    if isinstance(constraint, list) and constraint:
        constraint = constraint[0]
    if isinstance(constraint, dict):
        constraint = constraint.get("version", "")
    versions = str(constraint).partition("|")[0].strip().rstrip(".*")
    if versions[:1].isdigit():
        return f"{name}=={versions}"
    return name + re.sub(r"^[\^~](?!=)", ">=", versions)


def _cfg_entries(lines: Sequence[str]) -> Iterator[Entry]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=["#"])
    try:
        parser.read_string("\n".join(lines))
    except configparser.Error:
        return
    for section in parser.sections():
        for key, value in parser.items(section):
            keys = (*section.split("."), key)
            if key in _PYTHON_KEYS:
                yield f"python{value}", _line_of(lines, keys)
            elif any(map(_HOLDS_REQUIREMENTS.search, keys)):
                for item in value.splitlines():
                    yield item, _line_of(lines, keys, item)


def _line_of(lines: Sequence[str], keys: Keys, value: str = "") -> int:
    """The parsers keep no positions, so each key is looked for below the one before, and then the value."""
    patterns = [rf"(?:^|[\[.{{,])\s*[\"']?{re.escape(key)}[\"']?\s*[\].=:]" for key in keys]
    if value:
        patterns.append(rf"(?<![\w.-]){re.escape(value)}(?![\w.-])")
    found = 0
    for pattern in map(re.compile, patterns):
        for index in range(found, len(lines)):
            if pattern.search(_COMMENT.sub("", lines[index])):
                found = index
                break
    return found + 1


def _setup_entries(lines: Sequence[str]) -> Iterator[Entry]:
    module = parse_python("\n".join(lines))
    if module is None:
        return
    for name, value in _named_values(module):
        if _HOLDS_REQUIREMENTS.search(name):
            prefix = "python" if name in _PYTHON_KEYS else ""
            for text, line in _strings_in(value):
                yield prefix + text, line


def _named_values(module: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Keyword arguments, assignments and the items of dicts."""
    for node in ast.walk(module):
        match node:
            case ast.keyword(arg=str(name)) | ast.Assign(targets=[ast.Name(id=name)]):
                yield name, node.value
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                yield name, value
            case ast.AugAssign(target=ast.Name(id=name)):
                yield name, node.value
            case ast.Dict():
                for key, item in zip(node.keys, node.values, strict=True):
                    if isinstance(key, ast.Constant):
                        yield str(key.value), item


def _strings_in(node: ast.expr) -> Iterator[Entry]:
    """The keys of a dict name extras, and the arguments of a call name files, so neither counts."""
    match node:
        case ast.Constant(value=str(text)):
            yield text, node.lineno
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts) | ast.Dict(values=parts):
            for part in parts:
                yield from _strings_in(part)
        case ast.BinOp(left=one, right=other) | ast.IfExp(body=one, orelse=other):
            yield from _strings_in(one)
            yield from _strings_in(other)
        case ast.Call(keywords=keywords):
            for keyword in keywords:
                yield from _strings_in(keyword.value)
