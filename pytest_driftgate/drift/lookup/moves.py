"""Where a file went: by git's renames, or by where its definitions now stand."""

import posixpath
from collections import Counter

from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.tree import Tree

_MOST_NAMES = 30
_TRIVIAL_BYTES = 40


def new_home(context: CheckContext, path: str, then: Tree | None) -> str | None:
    """The file or folder that took the place of one that is gone. Bearing its name is not enough."""
    now = context.now
    if then is not None and path in then.folders:
        return _new_folder(context, path, then)
    renamed = context.history.successor(path, then, now)
    # git pairs any two empty files.
    if renamed and len(now.contents.data(now.ids[renamed])) < _TRIVIAL_BYTES and path.endswith("__init__.py"):
        folder = _new_folder(context, posixpath.dirname(path), then) if then else None
        renamed = f"{folder}/__init__.py" if f"{folder}/__init__.py" in now else None
    package = f"{path.removesuffix('.py')}/__init__.py"
    return renamed or (_by_definitions(path, then, now) if then else None) or (package if package in now else None)


def behind_shim(context: CheckContext, path: str, then: Tree) -> str | None:
    """Where everything went that a file used to define, if the file is left as a few re-exports."""
    if then.ids.get(path) == context.now.ids.get(path) or len(context.now.lines(path)) * 2 > len(then.lines(path)) + 10:
        return None
    module = context.now.module(path)
    if module is None or any(module.find(name) for name in _own_names(then, path)):
        return None
    return _by_definitions(path, then, context.now)


def arrivals(name: str, then: Tree, now: Tree) -> list[str]:
    """The files that define a name today and did not before."""
    return [path for path in now.definers(name) if path not in then.definers(name)]


def _own_names(tree: Tree, path: str) -> list[str]:
    module = tree.module(path)
    top = [d for d in module.definitions if not d.owner and not d.name.startswith("__")] if module else []
    return [d.name for d in top if not d.is_assignment] or [d.name for d in top if d.name.isupper()]


def _by_definitions(path: str, then: Tree, now: Tree) -> str | None:
    names = [name for name in _own_names(then, path) if name not in ("main", "run", "cli")][:_MOST_NAMES]
    homes = [[p for p in arrivals(name, then, now) if is_test_path(p) == is_test_path(path)] for name in names]
    votes = Counter(home for found in homes for home in found)
    if not votes or sum(map(bool, homes)) * 2 <= len(names):
        return None
    return max(votes, key=lambda home: (votes[home], posixpath.basename(home) == posixpath.basename(path)))


def _new_folder(context: CheckContext, folder: str, then: Tree) -> str | None:
    files = [p for p in then.ids if p.startswith(f"{folder}/") and not p.endswith("__init__.py")][:_MOST_NAMES]
    context.history.trace(files, context.now)
    votes: Counter[str] = Counter()
    for path in files:
        successor, tail = context.history.successor(path, then, context.now), path.removeprefix(folder)
        if successor and successor.endswith(tail):
            votes[successor.removesuffix(tail)] += 1
    return next((home for home, count in votes.most_common(1) if count * 2 >= len(files)), None)
