"""What an absolute import finds in a tree, going by the files alone."""

import posixpath
import sys

from pytest_driftgate.repo.tree import Place, Tree

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("", "src", "lib", "python")
_COMPILED_FROM = (".pyx", ".pyi", ".c", ".cpp", ".rs")
_FILLS_ITSELF = ("__getattr__", "__path__", "globals", "setattr", "modules", "exec", "vars", "locals")


def module_files(tree: Tree, dotted: str) -> list[str]:
    """Mostly one. In a repository of several distributions, a package may have a part in each."""
    stem = dotted.replace(".", "/")
    files = []
    for tail in (f"{stem}/__init__.py", f"{stem}.py"):
        for path in tree.ending_in(tail):
            if _is_import_root(tree, path.removesuffix(tail).rstrip("/")):
                files.append(path)
    return files


def is_own_package(tree: Tree, dotted: str) -> bool:
    """A folder with no `__init__.py`, such as `alembic/`, does not hide the installed package of its name."""
    top = dotted.partition(".")[0]
    return top not in sys.stdlib_module_names and bool(module_files(tree, top))


def may_be_module(tree: Tree, dotted: str) -> bool:
    """A folder with no `__init__.py`, a compiled module, or one outside the folders that imports start from."""
    stem = dotted.replace(".", "/")
    return any(tree.ending_in(stem + suffix) for suffix in ("", ".py", *_COMPILED_FROM))


def binding(tree: Tree, path: str, name: str) -> Place | None:
    """Where a module defines or imports a name."""
    module = tree.module(path)
    if module is None:
        return None
    lines = [definition.line for definition in module.find(name, owner="")]
    if not lines:
        lines = [imported.line for imported in module.imports if imported.alias.partition(".")[0] == name]
    return Place(path, lines[0]) if lines else None


def may_bind(tree: Tree, path: str, name: str) -> bool:
    """Whether a module may have a name that `binding` does not find: only running it could tell."""
    module = tree.module(path)
    if module is None or name.startswith("__"):
        return True
    if name in module.identifiers or any(name in text for text in module.strings):
        return True
    if not tree.holders(name):
        return False  # however a module fills itself, some file must spell the name
    return is_open_ended(tree, path) or any(imported.name == "*" for imported in module.imports)


def is_open_ended(tree: Tree, path: str) -> bool:
    """Whether a module makes names or submodules as it runs."""
    module = tree.module(path)
    return module is None or any(name in module.identifiers for name in _FILLS_ITSELF)


def _is_import_root(tree: Tree, folder: str) -> bool:
    parent, name = posixpath.split(folder)
    return _is_a_project(tree, folder) or (name in _SOURCE_FOLDERS and _is_a_project(tree, parent))


def _is_a_project(tree: Tree, folder: str) -> bool:
    return not folder or any(f"{folder}/{name}" in tree.ids for name in _PROJECT_FILES)
