"""Looks a name from a plan up in a tree."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.plan.claims.claim import NameClaim
from pytest_driftgate.repo.paths import is_code_path
from pytest_driftgate.repo.python import Definition
from pytest_driftgate.repo.tree import Place, Tree

_MOST_FILES_PARSED = 8
_A_SLIP = 0.9  # how alike two spellings of one name are
_FEWEST_WORDS_SHARED = 2
_MOST_WORDS_COMPARED = 150
_MOST_DEFINITIONS_COMPARED = 30
_LIKENESS_OF_A_RENAME = 0.6
_WORD = re.compile(r"[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])")
_OF_PYTHON = frozenset(dir(builtins)) | {name for kind in (str, list, dict, set) for name in dir(kind)}
PYTEST_FIXTURES = frozenset(
    """
    tmp_path tmp_path_factory tmpdir monkeypatch capsys capfd caplog recwarn pytestconfig pytester mocker
    """.split()  # noqa: SIM905
)
# What pytest and unittest call or raise, whether or not a project spells it.
OF_A_TEST_RUNNER = re.compile(
    r"(?:setup|teardown)_(?:method|class|module|function)|(?:setUp|tearDown)(?:Class|Module)?|Pytest\w+Warning"
)


@dataclass(frozen=True)
class Symbol:
    name: str
    owner: str | None = None  # a class
    module: str | None = None  # a file, where the name is written as `package.module.name`
    through_object: bool = False  # `thing.name`, where nothing says what `thing` is


def symbol_of(claim: NameClaim, trees: Sequence[Tree]) -> Symbol | None:
    """None for a name from Python itself or from another package."""

    def is_defined(name: str) -> bool:
        return any(tree.definers(name) for tree in trees)

    *qualifiers, name = claim.target.removeprefix("self.").removeprefix("cls.").split(".")
    if not qualifiers:
        is_pythons = name in _OF_PYTHON or name in sys.stdlib_module_names
        # The project may have its own `open`, but then the plan must say where.
        if is_pythons and not (claim.home and is_defined(name)):
            return None
        return Symbol(name)
    owner = qualifiers[-1]
    is_class = owner.lstrip("_")[:1].isupper() and not owner.isupper()
    if is_class:
        is_imported = any(tree.holders(owner) for tree in trees) and not is_defined(owner)
        return None if is_imported else Symbol(name, owner=owner)
    if qualifiers[0] in sys.stdlib_module_names:
        return None
    for tree in trees:
        if module := resolve.module_file(".".join(qualifiers), tree):
            # In `cart.total`, `cart` may be a variable as well as the module.
            return Symbol(name, module=module, through_object=len(qualifiers) == 1)
    return Symbol(name, through_object=True) if claim.is_distinctive else None


def definitions(tree: Tree, symbol: Symbol, first: Iterable[str] = ()) -> list[Place]:
    """At most a few, one to a file, starting with the given files."""
    holders = tree.holders(symbol.name)
    paths = tree.definers(symbol.owner or symbol.name)
    if symbol.owner is not None:
        paths = [path for path in paths if path in holders]
    ordered = dict.fromkeys([*(path for path in first if path in holders), *paths])
    return list(tree.definitions(symbol.name, islice(ordered, _MOST_FILES_PARSED), symbol.owner))


def definition_at(tree: Tree, symbol: Symbol, place: Place) -> Definition | None:
    return next((found for found in tree.find(place.path, symbol.name) if found.line == place.line), None)


def use(tree: Tree, name: str, paths: Iterable[str] | None = None, *, as_text: bool = False) -> Place | None:
    """Where code uses a name, as against a comment. `as_text` also takes a whole string, or a config file's word."""
    holders = tree.holders(name)
    if paths is not None:
        holders = [path for path in paths if path in holders]
    for path in holders[:_MOST_FILES_PARSED]:
        source = tree.source(path)
        line = source.first_use(name, as_text=as_text) if source else None
        if line:
            return Place(path, line)
        if line is None and (as_text or is_code_path(path)):
            return tree.occurrence(name, path)
    return None


def json_file_with_key(tree: Tree, name: str) -> str | None:
    """JSON is mostly data, so the tree's index leaves it out. Settings lie near the top."""
    files = sorted((path for path in tree.ids if path.endswith(".json")), key=lambda path: path.count("/"))
    key = f'"{name}":'.encode()
    return next((path for path in files[:_MOST_FILES_PARSED] if key in tree.contents.data(tree.ids[path])), None)


def coined_at(tree: Tree, name: str) -> Place | None:
    """Where the project itself brings a name in: as a definition, a field, an attribute or a parameter."""
    likeliest_first = dict.fromkeys([*tree.definers(name), *tree.holders(name)])
    for path in islice(likeliest_first, _MOST_FILES_PARSED):
        module = tree.module(path)
        if module is not None and name in module.own_names:
            defined = module.find(name)
            return Place(path, defined[0].line if defined else module.identifiers[name])
    return None


def as_a_module(name: str) -> str:
    """`gift_card`, for `GiftCard`."""
    return "_".join(_WORD.findall(name)).lower()


def has_a_twin(tree: Tree, name: str) -> bool:
    """Whether the project defines what `name` may be a false memory of: the same, but for a letter or a word."""
    tree.holders(name)  # fills the index of words
    alike = [other for other in dict.fromkeys(tree.contents.words.like(name)) if other != name]
    if any(_shortens(name, other) and _is_declared(tree, other) for other in alike):
        return False  # prose does that on purpose
    return any(_are_twins(name, other) and _is_declared(tree, other) for other in alike)


def is_a_misspelling(tree: Tree, name: str) -> bool:
    """Whether the project defines the same name but for a letter. New code is seldom named so."""
    nearest = nearest_name(tree, name)
    is_as_long = nearest is not None and abs(len(nearest) - len(name)) <= 1
    return is_as_long and SequenceMatcher(None, name, nearest or "").ratio() >= _A_SLIP


def _shortens(name: str, other: str) -> bool:
    return set(_WORD.findall(name)) < set(_WORD.findall(other))


def _are_twins(name: str, other: str) -> bool:
    if _case_of(name) != _case_of(other):
        return False
    if SequenceMatcher(None, name, other).ratio() >= _A_SLIP:
        return True
    words, others = _WORD.findall(name), _WORD.findall(other)
    if words[:1] != others[:1]:
        return False  # `changed_files` is a value, and `get_changed_files` a function
    shared = sum(block.size for block in SequenceMatcher(None, words, others).get_matching_blocks())
    return shared >= max(len(words) - 1, len(others) - 1, _FEWEST_WORDS_SHARED)


def _case_of(name: str) -> tuple[bool, bool]:
    """Tells constants, classes and functions apart."""
    return name.isupper(), name.lstrip("_")[:1].isupper()


def _is_declared(tree: Tree, name: str) -> bool:
    """As a function, a class or a constant. A variable has many twins."""
    place = next(tree.definitions(name, tree.definers(name)[:_MOST_FILES_PARSED]), None)
    if place is None:
        return False
    return name.isupper() or any(not found.is_assignment for found in tree.find(place.path, name))


def nearest_name(tree: Tree, name: str, first: Iterable[str] = ()) -> str | None:
    """A slip for a name in one of the given files is likelier than one for a name elsewhere."""
    tree.holders(name)  # fills the index of words
    nearby = [tree.contents.data(tree.ids[path]) for path in islice(first, _MOST_FILES_PARSED) if path in tree.ids]
    alike = tree.contents.words.like(name, b" ".join(nearby))
    return next((word for word in alike if word != name and tree.definers(word)), None)


def name_in_its_place(then: Tree | None, now: Tree, name: str, first: Iterable[str] = ()) -> str | None:
    """Like `nearest_name`. But for a name that was removed, never one that stood beside it even then."""
    old_homes = then.definers(name)[:_MOST_FILES_PARSED] if then else []
    if then is None or not old_homes:
        return nearest_name(now, name, first)
    if renamed := next(filter(None, (_new_name(then, now, name, path) for path in old_homes)), None):
        return renamed
    nearest = nearest_name(now, name, first)
    return None if nearest and then.definers(nearest) else nearest


def _new_name(then: Tree, now: Tree, name: str, path: str) -> str | None:
    """Of the definitions that its file has gained, the one whose code is most like its own."""
    old, new = then.module(path), now.module(path)
    if old is None or new is None or not old.find(name):
        return None
    was = old.find(name)[0]
    gained = [one for one in new.definitions if one.owner == was.owner and not old.find(one.name)]
    likeness = {one.name: likeness_of(was, one) for one in gained[:_MOST_DEFINITIONS_COMPARED]}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= _LIKENESS_OF_A_RENAME else None


def likeness_of(one: Definition, other: Definition) -> float:
    """Of their code, from 0 to 1."""
    words, others = (_WORD.findall(ast.unparse(each.node))[:_MOST_WORDS_COMPARED] for each in (one, other))
    return SequenceMatcher(None, words, others).ratio()
