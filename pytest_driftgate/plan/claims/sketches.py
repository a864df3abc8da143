"""What proposed code takes for granted: the lines that it repeats, and the names that it defines and uses."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.imports import is_python
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.model import Block

# Comments, strings and imports are matched only to be passed over.
_NAME = re.compile(
    r"#.*|(\"\"\"|''')(?s:.*?)\1|\"[^\"\n]*\"|'[^'\n]*'"
    r"|^[ \t]*(?:from \S+ )?import (?:\([^()]*\)|.*)"
    r"|(?:^(?P<indent>[ \t]*)(?:async def|def|class) +|\b)(?P<name>[^\W\d]\w*)",
    re.MULTILINE,
)
# The parameters of a test are left out, as they name fixtures.
_BINDS = re.compile(r"\bdef (?!test)\w+(\([^()]{0,2000})|\bfor ([\w, ()]{1,200}) in\b|\blambda ([\w, *]{1,200}):")
_PATCH_TARGET = re.compile(r"""(?:(?<=\bpatch\()|(?<=setattr\())\s*["']\w+(?:\.\w+)+["']""")
_FIRST_OF_AN_ITEM = re.compile(r"(?:^|[(,*])\s*(\w+)")


def sketch_mentions(block: Block) -> Iterator[Mention]:
    """The block as a whole, then each name at its first place. A method goes with its class."""
    if not is_python(block) or words.MEANT_TO_FAIL.search(block.text) or not block.text.strip():
        return
    first_line = block.text.strip().partition("\n")[0]
    yield Mention(Kind.SKETCH, first_line, block.text, block, 0, len(block.text), sentence=first_line)
    code = _PATCH_TARGET.sub(_unquoted, block.text)
    names = [found for found in _NAME.finditer(code) if found["name"]]
    outermost = min((found["indent"] for found in names if found["indent"] is not None), key=len, default="")
    seen = {name for bound in _BINDS.findall(block.text) for name in _FIRST_OF_AN_ITEM.findall("".join(bound))}
    for found in names:
        name = found["name"]
        if name in seen or found["indent"] not in (None, outermost):
            continue
        seen.add(name)
        kind = Kind.USE if found["indent"] is None else Kind.DEFINITION
        mention = Mention(kind, name, name, block, *found.span("name"))
        if mention.is_distinctive:
            mention.sentence = _line_around(block.text, found.start())
            yield mention


def _unquoted(text: re.Match[str]) -> str:
    """Of the same length, so that positions hold."""
    return re.sub("[\"']", " ", text[0])


def _line_around(code: str, position: int) -> str:
    start = code.rfind("\n", 0, position) + 1
    return code[start : start + 200].partition("\n")[0].strip()
