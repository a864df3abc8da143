"""Where a new test file goes, and what it is called."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from os.path import lexists
from pathlib import Path, PurePosixPath

_FILE_MARK = "suggested"
"""In the name of each file that is written, or else of its folder."""


def neighbours_of(module: str, reaching: Sequence[str], test_files: Sequence[str]) -> list[str]:
    """The test files of a module: those that bear its name, then those that reach its survivors most often."""
    stem = _stem(module)
    by_reach = [path for path, _ in Counter(reaching).most_common()]
    own = [path for path in (*by_reach, *test_files) if path.endswith(".py") and not path.startswith("../")]
    # Doctests are collected from the program's own files.
    own = [path for path in dict.fromkeys(own) if path != module]
    named = [path for path in own if stem in PurePosixPath(path).stem]
    named.sort(key=lambda path: path not in by_reach)
    folders = Counter(PurePosixPath(path).parent for path in own)
    in_the_main_folder = sorted(own, key=lambda path: -folders[PurePosixPath(path).parent])[:1]
    return list(dict.fromkeys([*named, *(path for path in own if path in by_reach)])) or in_the_main_folder


def new_path(root: Path, module: str, neighbour: str | None, patterns: Sequence[str], taken: Collection[str]) -> str:
    """`taken` are the other test files. Outside packages, pytest refuses two of one name even in different folders."""
    folder = PurePosixPath(neighbour).parent if neighbour else PurePosixPath("tests")
    fitting = sorted(patterns, key=lambda pattern: not PurePosixPath(neighbour or ".").match(pattern))
    usable = [name for pattern in fitting if "*" in (name := pattern.rpartition("/")[2]) and not set("?[") & set(name)]
    middle = f"{_stem(module)}_{_FILE_MARK}"
    if not usable:  # pytest collects only files of a fixed name, such as tests.py
        packages = (folder / name.removesuffix(".py") for name in _names("*", middle))
        in_use = {PurePosixPath(path).parent for path in taken}
        package = next(package for package in packages if package not in in_use and not lexists(root / package))
        return str(package / PurePosixPath(neighbour or "tests.py").name)
    names = {PurePosixPath(path).name for path in taken}
    candidates = _names(usable[0], middle)
    return next(str(folder / name) for name in candidates if name not in names and not lexists(root / folder / name))


def with_packages(files: Mapping[str, str]) -> dict[str, str]:
    """A file that has a folder of its own needs an `__init__.py`, which keeps it apart from its namesakes."""
    folders = [path.parent for path in map(PurePosixPath, files) if _FILE_MARK not in path.name]
    return {str(folder / "__init__.py"): "" for folder in folders} | dict(files)


def _names(pattern: str, middle: str) -> Iterator[str]:
    before, _, after = pattern.partition("*")
    before += "_" * before[-1:].isalnum()
    after = "_" * after[:1].isalnum() + after.replace("*", "")
    for number in count(1):
        yield f"{before}{middle}{f'_{number}' * (number > 1)}{after}".removesuffix(".py") + ".py"


def _stem(module: str) -> str:
    path = PurePosixPath(module)
    stem = path.parent.name if path.stem == "__init__" else path.stem
    return stem.strip("_").replace("-", "_").replace(".", "_")
