"""What the Python in a fenced block imports. Line by line, since a sketch seldom parses as a whole."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.model import Block

_PYTHON = re.compile(r"(?:py|python3?|pycon)\b|$")
_SHELL = re.compile(r"(?:bash|sh|shell|zsh|console)\b")
_RUNS_PYTHON = re.compile(r"\bpython[\d.]* (?:-c|(?:- ?)?<<)")
_MODULE = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_IMPORT = re.compile(
    rf"^[ \t]*(?:>>> )?(?:import (?P<whole>{_MODULE})(?: as \w+)?[ \t]*(?:#.*)?$"
    rf"|from (?P<module>\.*{_MODULE}) import (?P<names>\((?:[\w\s,.]|#.*\n){{0,4000}}+\)|[\w \t,*]+(?=$|[#;])))",
    re.MULTILINE,
)
_FILE_COMMENT = re.compile(r"\s*# ?(?:(?i:file|path): )?(?:src/)?(?P<folder>[\w/]+)/(?P<module>\w+)\.py\b")
_NAME_OR_COMMENT = re.compile(r"#.*|(?P<name>[^\W\d]\w*)(?:\s+as\s+\w+)?")


def is_python(block: Block) -> bool:
    return _PYTHON.match(block.marker) is not None


def is_shell(block: Block) -> bool:
    return _SHELL.match(block.marker) is not None


def import_mentions(block: Block) -> Iterator[Mention]:
    is_run_by_a_shell = is_shell(block) and _RUNS_PYTHON.search(block.text)
    if "import " not in block.text or not (is_python(block) or is_run_by_a_shell):
        return
    if words.MEANT_TO_FAIL.search(block.text):
        return
    for statement in _IMPORT.finditer(block.text):
        group = "whole" if statement["whole"] else "module"
        module = _absolute(statement[group], block)
        if module is None:
            continue
        sentence = " ".join(statement[0].split())[:200]
        yield Mention(Kind.IMPORT, module, module, block, *statement.span(group), value=module, sentence=sentence)
        if statement["whole"]:
            continue
        for found in _NAME_OR_COMMENT.finditer(block.text, *statement.span("names")):
            if name := found["name"]:
                target = f"{module}.{name}"
                yield Mention(Kind.IMPORT, name, target, block, *found.span("name"), value=module, sentence=sentence)


def module_shown(block: Block) -> str | None:
    """The dotted name of the file that a comment on the block's first line says it is."""
    file = _FILE_COMMENT.match(block.text) if is_python(block) else None
    return f"{file['folder'].replace('/', '.')}.{file['module']}" if file else None


def _absolute(module: str, block: Block) -> str | None:
    """A relative import can be followed only where the block says which file it is."""
    name = module.lstrip(".")
    if name == module:
        return module
    folders = (module_shown(block) or "").split(".")[:-1]
    depth = len(folders) - (len(module) - len(name) - 1)
    return ".".join([*folders[:depth], name]) if depth > 0 else None
