"""The files to which a change may have moved some tests of another."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import SourceFile, Sources
from pytest_driftgate.repo.change import ChangedFile


def new_homes(sides: Sides, file: ChangedFile) -> Iterator[tuple[SourceFile, SourceFile]]:
    """The base's form of a file, with each file that gains a test which it loses, and that has like surroundings."""
    old = sides.pre.get(file.old_path) if sides.is_test_code(file.old_path) else None
    if old is None:
        return
    lost = _test_names(old) - _test_names(sides.post.get(file.path))
    for other in sides.files if lost else ():
        home = sides.in_the_bases_words(old, other.path) if sides.is_test_code(other.path) else None
        if home is None or lost.isdisjoint(_test_names(home) - _test_names(sides.pre.get(other.old_path))):
            continue
        loses_its_imports = _folder(old.path) != _folder(home.path) and "from ." in old.text
        if has_the_same_surroundings(sides, old.path, home.path) and not loses_its_imports:
            yield old, home


def has_the_same_surroundings(sides: Sides, old_path: str, path: str) -> bool:
    may_lose_its_data = _folder(old_path) != _folder(path) and b"__file__" in sides.pre.content(old_path)
    return not may_lose_its_data and _conftests(old_path, sides.pre) == _conftests(path, sides.post)


def _folder(path: str) -> PurePosixPath:
    return PurePosixPath(path).parent


def _conftests(path: str, side: Sources) -> list[bytes]:
    """What the folders around a test file add to it. For a conftest.py, its place is what counts."""
    if path.endswith("conftest.py"):
        return [path.encode(errors="replace")]
    texts = [side.content(f"{folder}/conftest.py") for folder in PurePosixPath(path).parents]
    return [text for text in texts if text]


def _test_names(file: SourceFile | None) -> set[str]:
    functions = file.functions if file else []
    return {function.name for function in functions if function.node.name.startswith("test")}
