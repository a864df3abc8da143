"""Tell code that only follows a rename or a move from code that does something else."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_driftgate.mutation.scope.names import bound, module_name
from pytest_driftgate.mutation.source import Definition, Function, Loose, SourceFile, code_of, header, is_prose

_IGNORED_FIELDS = frozenset({"annotation", "returns", "type_comment", "type_params", "ctx", "module", "level"})


@dataclass(frozen=True)
class Spelling:
    """Code as its structure, and apart from that the names in it that are not local."""

    shape: str
    names: tuple[str, ...]


class Renames:
    """One name may stand for another if the change takes away a definition of the old and adds one of the new."""

    def __init__(self, pairs: Sequence[tuple[SourceFile, SourceFile]]) -> None:
        old = Counter(name for before, _ in pairs for name in _defined(before))
        new = Counter(name for _, after in pairs for name in _defined(after))
        self._gone, self._fresh = set(old - new), set(new - old)
        self._spellings: dict[Function | Loose, Spelling] = {}
        for file in (file for pair in pairs for file in pair):
            imported = frozenset(name for loose in file.loose if _is_import(loose) for name, _ in bound(loose))
            for function in file.functions:
                self._spellings[function] = _spell_function(function, imported)
            for loose in file.loose:
                inside = [ast.Name(name) for name in loose.owner.split(".")]
                self._spellings[loose] = _spell([*inside, header(loose.node)], frozenset(), imported)

    def shape(self, function: Function) -> str:
        return self._spellings[function].shape

    def explain(self, old: Function | Loose, new: Function | Loose) -> bool:
        """True if the two differ in nothing but such names. Both are from changed files."""
        before, after = self._spellings[old], self._spellings[new]
        return before.shape == after.shape and all(
            was == now or (was in self._gone and now in self._fresh)
            for was, now in zip(before.names, after.names, strict=True)
        )


def _is_import(loose: Loose) -> bool:
    return isinstance(loose.node, ast.Import | ast.ImportFrom)


def _defined(file: SourceFile) -> Iterator[str]:
    yield module_name(file.path)
    for loose in file.loose:
        if isinstance(loose.node, ast.Import | ast.ImportFrom):
            # Importing `ceil` in place of `floor` renames nothing.
            yield from (alias.asname for alias in loose.node.names if alias.asname)
        else:
            yield from (name for name, _ in bound(loose))
    for node in ast.walk(file.module):
        if isinstance(node, Definition | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr


def _spell_function(function: Function, imported: frozenset[str]) -> Spelling:
    node = function.node
    nested = {part.name for part in ast.walk(node) if isinstance(part, Definition) and part is not node}
    local_names = function.local_names | nested
    parts = [isinstance(node, ast.AsyncFunctionDef), node.decorator_list, node.args, node.body]
    return _spell(parts, local_names, imported - local_names)


def _spell(code: object, local_names: frozenset[str], imported: frozenset[str]) -> Spelling:
    names: list[str] = []
    numbers: dict[str, int] = {}

    def is_module(node: ast.expr) -> bool:
        if isinstance(node, ast.Attribute):
            return node.attr.islower() and is_module(node.value)
        return isinstance(node, ast.Name) and node.id in imported and node.id.islower()

    def name(text: str, *, may_be_local: bool) -> str:
        if may_be_local and text in local_names:
            return f"${numbers.setdefault(text, len(numbers))}"
        names.append(text)
        return "@"

    def shape(node: object) -> str:
        match node:
            case list():
                return f"[{','.join(shape(item) for item in node if not _is_inert(item))}]"
            case str(text) | ast.Name(id=text):
                return name(text, may_be_local=True)
            case ast.Attribute(value=value, attr=text):  # `fee` and `pricing.fee` are spelled alike
                return ("" if is_module(value) else f"{shape(value)}.") + name(text, may_be_local=False)
            case ast.keyword(arg=str(text), value=value):
                return f"{name(text, may_be_local=False)}={shape(value)}"
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return shape(ast.Assign([target], value))
            case ast.AST() if not isinstance(node, ast.Constant):
                fields = (shape(value) for field, value in ast.iter_fields(node) if field not in _IGNORED_FIELDS)
                return f"{type(node).__name__}({','.join(fields)})"
        return "-" if node is None else code_of(node)  # a part that is absent is not the value None

    return Spelling(shape(code), tuple(names))


def _is_inert(node: object) -> bool:
    is_bare_hint = isinstance(node, ast.AnnAssign) and node.value is None
    return is_bare_hint or isinstance(node, ast.Pass) or (isinstance(node, ast.AST) and is_prose(node))
