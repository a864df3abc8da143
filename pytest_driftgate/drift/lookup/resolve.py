"""From a path or a module as a plan spells it, to the files that it may mean."""

import posixpath
import re

from pytest_driftgate.repo.tree import Tree

_OUTSIDE = re.compile(r"~|\$|/(?:tmp|etc|var|usr|opt|dev|proc)/")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def is_outside(spelling: str) -> bool:
    return _OUTSIDE.match(spelling) is not None


def normal(spelling: str) -> str:
    return posixpath.normpath(spelling).lstrip("/")


def folders_of(path: str) -> list[str]:
    """`a` and `a/b`, for `a/b/c.py`."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts))]


def exact_match(spelling: str, tree: Tree, plan_folder: str, prefix: str) -> str | None:
    """A path from the project root, the plan's folder, the top of the repository or the author's disk."""
    path = normal(spelling)
    beside_plan = posixpath.normpath(posixpath.join(plan_folder, path))
    # A bare `README.md` or `./notes.md` is the one beside the plan, if there is one.
    readings = [beside_plan, path] if "/" not in path and path.endswith(".md") else [path, beside_plan]
    readings.append(path.removeprefix(prefix))
    if _ABSOLUTE.match(spelling):
        # The author's own folders come first. A lone name is too weak a match, unless it is Python.
        parts = path.split("/")
        fewest_parts = 1 if path.endswith(".py") else 2
        readings += ["/".join(parts[start:]) for start in range(2, len(parts) - fewest_parts + 1)]
    return next((reading for reading in readings if reading in tree), None)


def matches(spelling: str, tree: Tree, plan_folder: str, prefix: str) -> list[str]:
    """The exact match, or else every file whose path ends in the spelling."""
    if is_outside(spelling):
        return []
    exact = exact_match(spelling, tree, plan_folder, prefix)
    if exact is not None:
        return [exact]
    if _ABSOLUTE.match(spelling):
        return []
    return tree.ending_in(re.sub(r"^(?:\.\./)+", "", normal(spelling)))


def module_file(dotted: str, tree: Tree) -> str | None:
    """The one file that a dotted name means."""
    stem = dotted.replace(".", "/")
    packages = (f"{folder}/__init__.py" for folder in tree.ending_in(stem))
    files = tree.ending_in(f"{stem}.py") + [path for path in packages if path in tree.ids]
    return files[0] if len(files) == 1 else None


def same_tail(one: str, other: str) -> bool:
    """Whether one spelling is the other, or the end of it."""
    return one == other or one.endswith(f"/{other}") or other.endswith(f"/{one}")
