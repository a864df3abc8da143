"""Ask mutmut for the mutants of a function, and give each an identity that does not depend on lines."""

import ast
import hashlib
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.generate.cosmetic import is_cosmetic, without_wording
from pytest_driftgate.mutation.generate.mutmut_config import MutmutConfig
from pytest_driftgate.mutation.source import Function, code_of, header, parse_definition, statements
from pytest_driftgate.repo.python import FunctionNode
from pytest_driftgate.sandbox.process import Process


class CannotMutate(Exception):
    """mutmut failed on one function."""


@dataclass(frozen=True, eq=False)
class Mutant:
    function: Function
    line: int
    removed: int
    added: tuple[str, ...]
    statement: ast.stmt
    """The statement of the function that it changes."""
    change: str
    """The statement before and after, the names of locals aside. Equal for a mutant and its counterpart."""
    context: str
    """The statements around it, which tell equal changes apart."""
    fingerprint: str
    cosmetic: bool
    needs_import: bool
    """It changes a default argument that only running the `def` again can put into effect."""

    @property
    def function_lines(self) -> list[str]:
        return _splice(self.function.lines, self.line - self.function.first_line, self.removed, self.added)

    @property
    def file_content(self) -> bytes:
        file = self.function.file
        return file.encode(_splice(file.lines, self.line - 1, self.removed, self.added))

    @property
    def diff(self) -> str:
        old = self.function.file.lines[self.line - 1 : self.line - 1 + self.removed]
        return "\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in self.added)])


class MutantGenerator:
    """One child process serves all functions, and a function that is the same on both sides is mutated once."""

    def __init__(self, folder: Path, config: MutmutConfig, budget: Budget) -> None:
        self._folder = folder
        self._config = config
        self._process: Process | None = None
        self._budget = budget
        self.answers: dict[str, Any] = {}
        """mutmut's answers as JSON values, by a digest of the request. It is not started while they suffice."""

    def close(self) -> None:
        if self._process:
            self._process.close()

    def mutants(self, function: Function) -> list[Mutant]:
        request: dict[str, object] = {"lines": _without_decorators(function), "file": None, "first_line": 0}
        if "no mutate" in function.file.text:
            request |= {"file": function.file.text, "path": function.file.path, "first_line": function.first_line}
        text = json.dumps(request)
        key = _digest(text)
        if key not in self.answers:
            process = self._process = self._process or self._start()
            process.send(text)
            line = self._budget.receive(process)
            if line is None:
                raise MeasureError(process.last_words() or "mutmut ended without a word.")
            self.answers[key] = json.loads(line)
        if "error" in self.answers[key]:
            raise CannotMutate(self.answers[key]["error"])
        return list(identify(function, self.answers[key]["edits"]))

    def _start(self) -> Process:
        command = [sys.executable, "-P", str(Path(__file__).with_name("mutmut_adapter.py"))]
        process = Process(command, cwd=self._folder, env=os.environ, log=self._folder / "log")
        names = ("do_not_mutate_patterns", "disable_mutation_types")
        process.send(json.dumps({name: getattr(self._config, name) for name in names}))
        return process


def _splice(lines: Sequence[str], start: int, removed: int, added: Sequence[str]) -> list[str]:
    return [*lines[:start], *added, *lines[start + removed :]]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _without_decorators(function: Function) -> list[str]:
    """mutmut passes over decorated functions for the sake of its trampolines, which we do not use."""
    lines = function.lines
    for node in statements(function.node):
        if isinstance(node, FunctionNode) and node.decorator_list:
            indent = function.file.lines[node.lineno - 1][: node.col_offset]
            for line in range(node.decorator_list[0].lineno, node.lineno):
                lines[line - function.first_line] = f"{indent}#"
    return lines


def identify(function: Function, edits: list[tuple[int, int, list[str]]]) -> Iterator[Mutant]:
    originals = list(statements(function.node))
    exact = [ast.dump(header(node)) for node in originals]
    seen: Counter[str] = Counter()
    for start, removed, added in edits:
        try:
            mutated = list(statements(parse_definition("\n".join(_splice(function.lines, start, removed, added)))))
        except SyntaxError:
            continue
        line = function.first_line + start
        differing = (
            (old, new)
            for old, dump, new in zip(originals, exact, mutated, strict=False)
            # Those that end above the edit are as they were.
            if (old.end_lineno or 0) >= line - 1 and dump != ast.dump(header(new))
        )
        found = next(differing, None)
        if found is None:
            continue  # another spelling of the same code
        old, new = found
        aliases: dict[str, str] = {}
        cosmetic = is_cosmetic(function.node, old, new)
        bare = [header(node) if cosmetic else without_wording(function.node, node) for node in found]
        parts = (node.args if isinstance(node, FunctionNode) else node for node in bare)
        change = _digest(*(code_of(part, function.local_names, aliases) for part in parts))
        yield Mutant(
            function=function,
            line=line,
            removed=removed,
            added=tuple(added),
            statement=old,
            change=change,
            context=_context(function, originals, old),
            fingerprint=_digest(function.file.path, _distinct_name(function), change, seen[change])[:8],
            cosmetic=cosmetic,
            needs_import=old is function.node and not _sets_a_plain_default(function.node, new),
        )
        seen[change] += 1


def _sets_a_plain_default(old: FunctionNode, new: ast.stmt) -> bool:
    """A decorator may have read the signature, and a default that is no literal must be evaluated."""
    assert isinstance(new, FunctionNode)
    before, after = ([*node.args.defaults, *node.args.kw_defaults] for node in (old, new))
    changed = [now for was, now in zip(before, after, strict=False) if code_of(was) != code_of(now)]
    return not old.decorator_list and len(changed) == 1 and isinstance(changed[0], ast.Constant)


def _distinct_name(function: Function) -> str:
    """A property's setter has the name of its getter, and conditional definitions share one too."""
    namesakes = [other for other in function.file.functions if other.name == function.name and not other.is_stub]
    return f"{function.name}#{namesakes.index(function) if function in namesakes else 0}"


def _context(function: Function, originals: list[ast.stmt], statement: ast.stmt) -> str:
    around = (n for n in originals[1:] if n.lineno <= statement.lineno <= (n.end_lineno or 0))
    return _digest(*(code_of(header(node)) for node in around))
