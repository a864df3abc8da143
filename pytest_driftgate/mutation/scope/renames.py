"""Tell code that only follows a rename or a move from code that does something else."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_driftgate.mutation.scope.names import Name, bindings, bound, module_name
from pytest_driftgate.mutation.source import (
    INERT_FIELDS,
    Function,
    Loose,
    SourceFile,
    code_of,
    does_nothing,
    header,
)
from pytest_driftgate.repo.python import FunctionNode


@dataclass(frozen=True)
class Spelling:
    """Code as its structure, and apart from that the names in it that are not local."""

    shape: str
    names: tuple[tuple[str, str], ...]
    """Each after the last part of the module that it is taken from, which may be empty."""


class Renames:
    """One name may stand for another if the change takes away a definition of the old and adds one of the new."""

    def __init__(self, pairs: Sequence[tuple[SourceFile, SourceFile]]) -> None:
        old = Counter(name for before, _ in pairs for name in _defined(before))
        new = Counter(name for _, after in pairs for name in _defined(after))
        self._gone, self._fresh = set(old - new), set(new - old)
        self._ours = set(old) | set(new)
        was = {(before.path, name) for before, _ in pairs for name in _top_names(before)}
        now = {(after.path, name) for _, after in pairs for name in _top_names(after)}
        self._left = {(module_name(path), name) for path, name in was - now}
        self._reached = {(module_name(path), name) for path, name in now - was}
        self._spellings: dict[Function | Loose, Spelling] = {}
        self._imported: dict[Function | Loose, Mapping[str, tuple[str, str]]] = {}
        for file in (file for pair in pairs for file in pair):
            imported = dict(_imports(file))
            self._imported |= dict.fromkeys([*file.functions, *file.loose], imported)

    def _spelling(self, code: Function | Loose) -> Spelling:
        if code not in self._spellings:
            if isinstance(code, Function):
                self._spellings[code] = _spell_function(code, self._imported[code])
            else:
                inside = [ast.Name(name) for name in code.owner.split(".")]
                self._spellings[code] = _spell([*inside, header(code.node)], frozenset(), self._imported[code])
        return self._spellings[code]

    def shape(self, function: Function) -> str:
        return self._spelling(function).shape

    def words(self, function: Function) -> list[str]:
        """Its parameters, and then the names in it that are not local."""
        parameters = [node.arg for node in ast.walk(function.node.args) if isinstance(node, ast.arg)]
        return [*parameters, *(name for _, name in self._spelling(function).names)]

    def explain(self, old: Function | Loose, new: Function | Loose) -> bool:
        """True if the two differ in nothing but such names. Both are from changed files."""
        before, after = self._spelling(old), self._spelling(new)
        return before.shape == after.shape and all(
            self.stands_for(was, now) and self.is_same_origin(now, old_home, new_home)
            for (old_home, was), (new_home, now) in zip(before.names, after.names, strict=True)
        )

    def is_same_origin(self, name: str, old_module: str, new_module: str) -> bool:
        """False for `random.choice` and `secrets.choice`, true for a name of the project that has moved."""
        return name in self._ours or self.stands_for(_last(old_module), _last(new_module))

    def imports_that_follow_a_move(self, old: SourceFile, new: SourceFile) -> set[Name]:
        """The names that a file imports from where their definition has gone, and so still mean the same."""
        before, after = dict(_imports(old)), dict(_imports(new))
        old_values, new_values = bindings(old), bindings(new)
        found = set()
        for alias in before.keys() & after.keys():
            is_bound_once = len(old_values["", alias]) == len(new_values["", alias]) == 1
            is_same_name = before[alias][1] == after[alias][1]
            if is_bound_once and is_same_name and before[alias] in self._left and after[alias] in self._reached:
                found.add(("", alias))
        return found

    def stands_for(self, old: str, new: str) -> bool:
        return old == new or (old in self._gone and new in self._fresh)


def _last(module: str | None) -> str:
    return (module or "").rpartition(".")[2]


def _imports(file: SourceFile) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each imported name, with the module that it is from and its name there."""
    for node in (loose.node for loose in file.loose):
        if isinstance(node, ast.ImportFrom):
            yield from ((alias.asname or alias.name, (_last(node.module), alias.name)) for alias in node.names)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield alias.asname or top, ("", _last(alias.name) if alias.asname else top)


def _top_names(file: SourceFile) -> Iterator[str]:
    """What a module defines for others to import."""
    yield from (function.name for function in file.functions)
    for loose in file.loose:
        if isinstance(loose.node, ast.ClassDef):
            yield loose.owner + loose.node.name
        elif not isinstance(loose.node, ast.Import | ast.ImportFrom):
            yield from (loose.owner + name for name in bound(loose))


def _defined(file: SourceFile) -> Iterator[str]:
    yield module_name(file.path)
    for loose in file.loose:
        if not isinstance(loose.node, ast.Import | ast.ImportFrom):  # `ceil` in place of `floor` renames nothing
            yield from bound(loose)
    for node in ast.walk(file.module):
        if isinstance(node, FunctionNode | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr


def _spell_function(function: Function, imported: Mapping[str, tuple[str, str]]) -> Spelling:
    node = function.node
    nested = {part.name for part in ast.walk(node) if isinstance(part, FunctionNode) and part is not node}
    local_names = function.local_names | nested
    parts = [isinstance(node, ast.AsyncFunctionDef), node.decorator_list, node.args, node.body]
    return _spell(parts, local_names, {name: imported[name] for name in imported.keys() - local_names})


def _spell(code: object, local_names: frozenset[str], imported: Mapping[str, tuple[str, str]]) -> Spelling:
    names: list[tuple[str, str]] = []
    numbers: dict[str, int] = {}

    def module(node: ast.expr) -> str:
        """Empty for what does not look like one."""
        if isinstance(node, ast.Attribute):
            return node.attr if node.attr.islower() and module(node.value) else ""
        found = imported[node.id][1] if isinstance(node, ast.Name) and node.id in imported else ""
        return found if found.islower() else ""

    def name(home: str, text: str) -> str:
        names.append((home, text))
        return "@"

    def shape(node: object) -> str:
        match node:
            case list():
                return f"[{','.join(shape(item) for item in node if not _is_inert(item))}]"
            case str(text) | ast.Name(id=text):
                if text in local_names:
                    return f"${numbers.setdefault(text, len(numbers))}"
                return name(*imported.get(text, ("", text)))
            case ast.ImportFrom(module=home, names=aliases):
                return f"From({[(name(_last(home), alias.name), alias.asname) for alias in aliases]})"
            case ast.Attribute(value=value, attr=text):  # `fee` and `pricing.fee` are spelled alike
                return name(home, text) if (home := module(value)) else f"{shape(value)}.{name('', text)}"
            case ast.keyword(arg=str(text), value=value):
                return f"{name('', text)}={shape(value)}"
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return shape(ast.Assign([target], value))
            case ast.AST() if not isinstance(node, ast.Constant):
                fields = (shape(value) for field, value in ast.iter_fields(node) if field not in INERT_FIELDS)
                return f"{type(node).__name__}({','.join(fields)})"
        return "-" if node is None else code_of(node)  # a part that is absent is not the value None

    return Spelling(shape(code), tuple(names))


def _is_inert(node: object) -> bool:
    is_bare_hint = isinstance(node, ast.AnnAssign) and node.value is None
    return is_bare_hint or (isinstance(node, ast.AST) and does_nothing(node))
