"""Looks a name from a plan up in a tree."""

import builtins
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.repo.paths import is_code_path
from pytest_driftgate.repo.python import Definition
from pytest_driftgate.repo.tree import Place, Tree

_MOST_FILES_PARSED = 8
_OF_PYTHON = frozenset(dir(builtins)) | {name for kind in (str, list, dict, set) for name in dir(kind)}


@dataclass(frozen=True)
class Symbol:
    name: str
    owner: str | None = None  # a class
    module: str | None = None  # a file, where the name is written as `package.module.name`
    through_object: bool = False  # `thing.name`, where nothing says what `thing` is


def symbol_of(mention: Mention, trees: Iterable[Tree]) -> Symbol | None:
    """None for a name from Python itself or from another package."""
    *qualifiers, name = mention.target.removeprefix("self.").removeprefix("cls.").split(".")
    trees = list(trees)
    if not qualifiers:
        is_foreign = name in _OF_PYTHON or name in sys.stdlib_module_names
        if is_foreign and not (mention.home and any(tree.definers(name) for tree in trees)):
            return None
        return Symbol(name)
    owner = qualifiers[-1]
    if owner.lstrip("_")[:1].isupper() and not owner.isupper():
        is_imported = any(tree.holders(owner) for tree in trees) and not any(tree.definers(owner) for tree in trees)
        return None if is_imported else Symbol(name, owner=owner)
    if qualifiers[0] in sys.stdlib_module_names:
        return None
    files = (resolve.module_file(".".join(qualifiers), tree) for tree in trees)
    if module := next(filter(None, files), None):
        return Symbol(name, module=module, through_object=len(qualifiers) == 1)
    return Symbol(name, through_object=True) if mention.is_distinctive else None


def definitions(tree: Tree, symbol: Symbol, first: Iterable[str] = ()) -> list[Place]:
    """At most a few, one to a file, starting with the given files."""
    holders = tree.holders(symbol.name)
    paths = tree.definers(symbol.owner or symbol.name)
    if symbol.owner is not None:
        paths = [path for path in paths if path in holders]
    ordered = dict.fromkeys([*(path for path in first if path in holders), *paths])
    return list(tree.definitions(symbol.name, islice(ordered, _MOST_FILES_PARSED), symbol.owner))


def definition_at(tree: Tree, symbol: Symbol, place: Place) -> Definition | None:
    module = tree.module(place.path)
    return next((d for d in module.find(symbol.name) if d.line == place.line), None) if module else None


def use(tree: Tree, name: str, paths: Iterable[str] | None = None, *, as_text: bool = False) -> Place | None:
    """Where code uses a name, as against a comment. `as_text` also takes a whole string, or a config file's word."""
    holders = tree.holders(name)
    for path in islice(holders if paths is None else (p for p in paths if p in holders), _MOST_FILES_PARSED):
        if module := tree.module(path):
            if line := module.identifiers.get(name) or (as_text and module.strings.get(name)):
                return Place(path, line)
        elif as_text or is_code_path(path):
            return tree.occurrence(name, path)
    return None


def coined_at(tree: Tree, name: str) -> Place | None:
    """Where the project itself brings a name in: as a definition, a field, an attribute or a parameter."""
    for path in islice(dict.fromkeys([*tree.definers(name), *tree.holders(name)]), _MOST_FILES_PARSED):
        module = tree.module(path)
        if module is not None and name in module.own_names:
            return Place(path, next((d.line for d in module.find(name)), module.identifiers[name]))
    return None


def nearest_name(tree: Tree, name: str) -> str | None:
    tree.holders(name)  # fills the index of words
    return next((word for word in tree.contents.words_like(name) if word != name and tree.definers(word)), None)
