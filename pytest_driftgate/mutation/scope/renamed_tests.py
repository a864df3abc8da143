"""Tests that the change gives another name, and leaves as strong as they were."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from pytest_driftgate.mutation.scope.edits import is_fixture, is_kept
from pytest_driftgate.mutation.scope.names import Name, functions_by_name
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import SourceFile

_FUNCTION_IN_AN_ID = re.compile(r"\w+(?=[#\[]|$)")


@lru_cache(maxsize=64)
def renamed_in(old: SourceFile, new: SourceFile) -> Mapping[Name, str]:
    """The new name of each. Whether pytest still runs it under that name is another question."""
    before, after = functions_by_name(old), functions_by_name(new)
    gone = [name for name in before if name not in after and name[1].startswith("test")]
    added = [name for name in after if name not in before and name[1].startswith("test")]
    found = {}
    for owner, word in gone:
        functions = before[owner, word]
        heirs = [name for name in added if name[0] == owner and is_kept(functions, after[name])]
        if heirs and not any(map(is_fixture, functions)):
            found[owner, word] = heirs[0][1]
    return found


def renamed_tests(sides: Sides) -> dict[str, str]:
    """By the function's bare name, as classes in any file may inherit it."""
    found: dict[str, str] = {}
    for file in sides.files:
        if sides.is_test_code(file.old_path):
            old = sides.pre.get(file.old_path)
            if old and (new := sides.in_the_bases_words(old, file.path)):
                found |= {word: heir for (_, word), heir in renamed_in(old, new).items()}
    return found


def later_ids(test_id: str, renamed: Mapping[str, str]) -> set[str]:
    """What a key or a node id of the base may be in the work tree. A namesake elsewhere keeps its name."""
    return {test_id, _FUNCTION_IN_AN_ID.sub(lambda name: renamed.get(name[0], name[0]), test_id, count=1)}


def is_among(tests: Collection[tuple[str, str]], path: str, key: str, renamed: Mapping[str, str]) -> bool:
    """Whether the work tree's tests, each a file and a key within it, hold a test of the base under either name."""
    return any((path, later) in tests for later in later_ids(key, renamed))
