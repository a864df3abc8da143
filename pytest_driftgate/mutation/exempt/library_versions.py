"""The version of an installed library, where code asks for it as a tuple. The library is not imported."""

import ast
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from packaging.version import InvalidVersion, Version

from pytest_driftgate.mutation.exempt.tree import Tree

_HOLD_A_TUPLE = frozenset({"VERSION", "version_info", "__version_info__"})


def version_named(tree: Tree, node: ast.AST, at: ast.AST) -> tuple[int, ...] | None:
    """For `django.VERSION`, however it is imported. None for anything else."""
    library, _, attribute = _full_name(tree, node, at).partition(".")
    return _release_of(library) if library and attribute in _HOLD_A_TUPLE else None


def _full_name(tree: Tree, node: ast.AST, at: ast.AST) -> str:
    """A name may also be set to None, for where the library is absent."""
    if not isinstance(node, ast.Name):
        return tree.full_name(node, at)
    bindings = [one for one in tree.bindings(node.id, at) if getattr(tree.assigned(one), "value", one) is not None]
    return tree.imported_name(bindings[0]) if len(bindings) == 1 else ""


@cache
def _release_of(library: str) -> tuple[int, ...] | None:
    try:
        return (*Version(version(library)).release, 0, 0)[:3]
    except (PackageNotFoundError, InvalidVersion):
        return None
