"""Which Python files import a module, or use something that it defines."""

import ast
from collections.abc import Iterator

from pytest_driftgate.repo.python import Import, Module
from pytest_driftgate.repo.tree import Place, Tree


def module_path(path: str) -> str:
    """`shop/cart.py` and `shop/cart/__init__.py` are both `shop/cart`."""
    return path.removesuffix(".py").removesuffix("/__init__")


def importers(tree: Tree, path: str) -> Iterator[Place]:
    target = module_path(path)
    for user, module in _modules_holding(tree, target.rpartition("/")[2], but=path):
        for imported in module.imports:
            if _means(tree, user, imported.module, target) or _means(tree, user, _joined(imported), target):
                yield Place(user, imported.line)
                break


def users_of(tree: Tree, path: str, name: str) -> Iterator[Place]:
    """The files that take a top-level name from a module, or from a module that passes it on."""
    sources, waiting = [module_path(path)], dict(_modules_holding(tree, name, but=path))
    for source in sources:
        for user, module in list(waiting.items()):
            if (line := _line_of_use(tree, user, module, source, name)) is not None:
                del waiting[user]
                sources.append(module_path(user))
                yield Place(user, line)


def callers_of_method(tree: Tree, path: str, name: str) -> Iterator[Place]:
    """The files that use an attribute of this name. That is proof only where no other class has one."""
    for user, module in _modules_holding(tree, name, but=path):
        lines = [node.lineno for node in module.nodes if isinstance(node, ast.Attribute) and node.attr == name]
        if lines and name not in module.own_names:
            yield Place(user, min(lines))


def _modules_holding(tree: Tree, word: str, but: str) -> Iterator[tuple[str, Module]]:
    for path in tree.holders(word):
        if path != but and (module := tree.module(path)):
            yield path, module


def _line_of_use(tree: Tree, user: str, module: Module, source: str, name: str) -> int | None:
    aliases = set()
    for imported in module.imports:
        if imported.name in (name, "*") and _means(tree, user, imported.module, source):
            if imported.name == name or name in module.identifiers:
                return imported.line
        elif _means(tree, user, _joined(imported), source):
            aliases.add(imported.alias)
    attributes = (node for node in module.nodes if isinstance(node, ast.Attribute) and node.attr == name)
    return min((node.lineno for node in attributes if ast.unparse(node.value) in aliases), default=None)


def _joined(imported: Import) -> str:
    if imported.name is None:
        return imported.module
    return imported.module + ("" if imported.module.endswith(".") else ".") + imported.name


def _means(tree: Tree, user: str, dotted: str, target: str) -> bool:
    """Whether an import written in the file `user` means the module at `target`."""
    relative = dotted.lstrip(".").replace(".", "/")
    level = len(dotted) - len(dotted.lstrip("."))
    if level:
        package = user.split("/")[:-level]
        return "/".join(filter(None, [*package, relative])) == target
    if target != relative and not target.endswith(f"/{relative}"):
        return False
    # An absolute import starts at a folder such as `src/`, never inside a package.
    import_root = target.removesuffix(relative)
    return not import_root or f"{import_root}__init__.py" not in tree.ids
