"""Two names for one thing of the standard library, such as `re.I` and `re.IGNORECASE`."""

import ast
import copy
import pkgutil

from pytest_driftgate.mutation.exempt.change import Change, same

# Importing these has no effect beyond the import.
_MODULES_WITH_ALIASES = frozenset({"asyncio", "builtins", "datetime", "logging", "os", "re", "select", "socket"})


def gives_another_name(change: Change) -> bool:
    """The base's form of a value that a linter has respelled."""
    if not isinstance(change.before, ast.expr):
        return False
    before, after = (_Identities(change).visit(copy.deepcopy(node)) for node in (change.before, change.after))
    return same(before, after)


class _Identities(ast.NodeTransformer):
    def __init__(self, change: Change) -> None:
        self._change = change
        self._kept_alive: list[object] = []  # or two things could get one id

    def generic_visit(self, node: ast.AST) -> ast.AST:
        name = self._change.full_name(node)
        module, _, attributes = name.partition(".")
        if module not in _MODULES_WITH_ALIASES:
            return super().generic_visit(node)
        try:
            thing = pkgutil.resolve_name(f"{module}:{attributes}")
        except (AttributeError, ValueError):
            return node
        self._kept_alive.append(thing)
        return ast.Name(f"<{id(thing)}>")
