"""The only importer of mutmut. It runs as a script, as mutmut reads settings from the current folder.

mutmut has no public API, so a self-test comes first. Each line of input is a JSON request for one
function, and each line of output holds its mutants as edits: [first line, lines removed, new lines].
"""

import gc
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.metadata import version
from itertools import accumulate
from typing import Any

Edit = tuple[int, int, list[str]]

_PROBE = ["def probe(a):", "    if a > 1:", "        return a + 2", "    return a  # pragma: no mutate"]
_EXPECTED = {"    if a >= 1:", "    if a > 2:", "        return a - 2", "        return a + 3"}


def mutate(lines: list[str], ignored: set[int]) -> list[Edit]:
    """`ignored` and the edits count lines from 0."""
    from mutmut.mutation.file_mutation import create_mutations

    # mutmut passes over nested classes and conditional definitions, so each function comes as a plain method.
    above = ["class _:"] if lines[0][:1].isspace() else []
    # A region may begin or end outside the function. `ignored` already holds its effect.
    lines = [re.sub(r"(# pragma:.*no) (mutate\W*(start|end))", r"\1-\2", line) for line in lines]
    wanted = {number + len(above) + 1 for number in range(len(lines)) if number not in ignored}
    module, mutations, *_ = create_mutations("function.py", "\n".join([*above, *lines, ""]), wanted)
    edits = []
    printer = _Printer(module)
    for mutation in mutations:
        text = printer.with_replaced(mutation.original_node, mutation.mutated_node)
        edit = edit_between(lines, text.split("\n")[len(above) : -1])
        if not _drops_an_ignored_case(lines, edit, ignored):
            edits.append(edit)
    return edits


class _Printer:
    """Prints only the expression or the statement that differs. Printing all of it is most of the time."""

    def __init__(self, module: Any) -> None:
        from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider

        self._module = module
        self._text: str = module.code
        self._holders = dict(_holders(module))
        self._spans = MetadataWrapper(module, unsafe_skip_copy=True).resolve(WhitespaceInclusivePositionProvider)
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]

    def with_replaced(self, old: Any, new: Any) -> str:
        from libcst import BaseExpression, SimpleStatementLine

        parts = (node for node in self._lineage(old) if isinstance(node, BaseExpression | SimpleStatementLine))
        if part := next(parts, None):
            span = self._spans[part]
            start, end = (self._line_starts[place.line - 1] + place.column for place in (span.start, span.end))
            indent = self._indent_of(part)
            if self._code(part, indent) == self._text[start:end]:  # else it prints otherwise in its place
                with self._swapped(old, new):
                    return self._text[:start] + self._code(new if part is old else part, indent) + self._text[end:]
        with self._swapped(old, new):
            return str(self._module.code)

    def _lineage(self, node: Any) -> Iterator[Any]:
        while node is not self._module:
            yield node
            node, _ = self._holders[id(node)]

    def _indent_of(self, part: Any) -> str:
        from libcst import IndentedBlock, Match

        blocks = [node for node in self._lineage(part) if isinstance(node, IndentedBlock | Match)]
        return "".join(block.indent or self._module.default_indent for block in reversed(blocks))

    def _code(self, node: Any, indent: str) -> str:
        from libcst import IndentedBlock

        if not indent:
            return str(self._module.code_for_node(node))
        return str(self._module.code_for_node(IndentedBlock([node], indent=indent))).removeprefix("\n")

    @contextmanager
    def _swapped(self, old: Any, new: Any) -> Iterator[None]:
        """In place and back again, as rebuilding the frozen tree for each mutant takes ten times as long."""
        parent, name = self._holders[id(old)]
        held = getattr(parent, name)
        object.__setattr__(parent, name, new if held is old else [new if node is old else node for node in held])
        yield
        object.__setattr__(parent, name, held)


def _drops_an_ignored_case(lines: list[str], edit: Edit, ignored: set[int]) -> bool:
    """That mutant belongs to the `match`, so the lines that we ask for do not keep mutmut from making it."""
    start, removed, added = edit
    cases = [number for number in range(start, start + removed) if lines[number].lstrip().startswith("case ")]
    return not added and bool(cases) and cases[0] in ignored


def _holders(parent: Any) -> Iterator[tuple[int, tuple[Any, str]]]:
    """For the id of each node below, its parent and the field that holds it."""
    from libcst import CSTNode

    for name in parent.__dataclass_fields__:
        held = getattr(parent, name, None)
        for node in held if isinstance(held, list | tuple) else [held]:
            if isinstance(node, CSTNode):
                yield id(node), (parent, name)
                yield from _holders(node)


def edit_between(old: list[str], new: list[str]) -> Edit:
    shorter = min(len(old), len(new))
    start = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - start) if old[-1 - i] != new[-1 - i]), shorter - start)
    return start, len(old) - start - tail, new[start : len(new) - tail]


@lru_cache(maxsize=4)
def _lines_under_pragmas(path: str, text: str) -> set[int]:
    from libcst import MetadataWrapper, parse_module
    from mutmut.mutation.pragma_handling import get_ignored_lines

    ignored = get_ignored_lines(path, text, MetadataWrapper(parse_module(text)))
    return set(ignored.no_mutate_lines | ignored.ignore_node_lines)


def _answer(request: dict[str, Any]) -> dict[str, object]:
    try:
        ignored = _lines_under_pragmas(request["path"], request["file"]) if request["file"] else set()
        unwanted = {line - request["first_line"] for line in ignored}
        if "only" in request:
            unwanted |= set(range(len(request["lines"]))).difference(request["only"])
        return {"edits": mutate(request["lines"], unwanted), "ignored": sorted(ignored)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"}


def _self_test(settings: dict[str, list[str]]) -> None:
    try:
        from mutmut.configuration import config, reset_config

        _write_settings({})
        made = {line for _, _, lines in mutate(_PROBE, set()) for line in lines}
        ignored = _lines_under_pragmas("probe.py", "\n".join(_PROBE))
        if not made >= _EXPECTED or ignored != {4}:
            raise ValueError(f"it made {sorted(made)} and ignored lines {sorted(ignored)}")
    except Exception as error:
        sys.exit(f"mutmut failed its self-test ({type(error).__name__}: {error}). Install 'mutmut>=3.8.1,<3.11'.")
    try:
        _write_settings(settings)
        reset_config()
        for name, value in settings.items():
            if value and not hasattr(config(), name):  # it would be passed over without a word
                raise ValueError(f"it has no {name}. Upgrade mutmut.")
        for pattern in config().do_not_mutate_patterns:
            re.compile(pattern)
    except (ValueError, re.error) as error:
        sys.exit(f"mutmut {version('mutmut')} rejects the project's settings for it: {error}")


def _write_settings(settings: dict[str, list[str]]) -> None:
    with open("pyproject.toml", "w", encoding="utf-8") as file:  # noqa: PTH123
        file.write('[tool.mutmut]\nsource_paths = ["."]\n')
        file.writelines(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items())


if __name__ == "__main__":
    gc.disable()  # importing libcst makes many objects and no garbage
    _self_test(json.loads(sys.stdin.readline()))
    gc.freeze()
    gc.enable()
    for received in sys.stdin:
        print(json.dumps(_answer(json.loads(received))), flush=True)
