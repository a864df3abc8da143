"""What fenced blocks claim: the files of a drawn tree, and code that is said to be today's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from pytest_driftgate.plan.checklist import Checklist
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.sentences import label_text, last_sentence, mask, plain
from pytest_driftgate.plan.claims.tokens import find_tokens, path_tokens
from pytest_driftgate.plan.model import Block, BlockKind, Plan, Section

_BRANCH = re.compile(r"[├└][─-]|[|`+]-- ")
_TREE_LINE = re.compile(r"([\s│|├└─`+-]{0,200})([^\s#(←]{1,200})(.*)")
_TREE_MARKS = (
    (words.TREE_NEW, ClaimedAction.CREATE),
    (words.TREE_DELETED, ClaimedAction.DELETE),
    (words.TREE_MODIFIED, ClaimedAction.MODIFY),
    (words.TREE_EXISTING, ClaimedAction.EXISTS),
)
_DEFINED = re.compile(
    r"\b(?:def|class|function|fn|func|const|let|as|interface|type|enum|struct|trait) +(\w+)"
    r"|^[ \t+]*(?:self\.)?[\"']?(\w+)[\"']? *[:=]"
    r"|[(,] *(\w+) *[:=]|^[ \t+]*(\w+)\([^()\n]{0,300}\) ?->"
    r"|^[ \t+]*(?:[a-z]+ )*(\w+)\([^()\n]{0,300}\)(?:: [^{\n]{1,100})? ?\{$",  # a method, in a language with braces
    re.MULTILINE,
)
_PYTHON_DEFINITION = re.compile(r"^[ \t]*(?:(?:async )?def|class) (\w+)", re.MULTILINE)
_PLAIN_TEXT = ("text", "txt", "")
_ALONE_ON_ITS_LINE = re.compile(r"^\w+$", re.MULTILINE)  # an entry in a list of things to make
_IN_A_REMARK = re.compile(r"\b(?:\w+(?=\()|\w+_\w+|[A-Z][a-z]+[A-Z]\w+)")
_DECLARED = re.compile(r"^(?:async )?(?:def )?(\w+)\([^()\n]{0,300}\) ?->", re.MULTILINE)


@dataclass(frozen=True)
class _Folder:
    depth: int
    name: str
    is_new: bool


def fence_mentions(block: Block) -> list[Mention]:
    if _is_a_drawn_tree(block):
        return list(_tree_files(block))
    code = _quoted_code(block)
    first_line = code.strip().partition("\n")[0].strip()
    if not first_line:
        return []
    start = block.text.index(first_line)
    quote = Mention(Kind.QUOTE, first_line, code, block, start, start + len(first_line), sentence=first_line)
    quote.set_action(ClaimedAction.EXISTS, firm=True)
    return [quote]


def undrawn_folders(block: Block) -> Iterator[Mention]:
    """The folders of a drawn tree that show none of their content, so that no file stands for them."""
    entries = list(_tree_entries(block)) if _is_a_drawn_tree(block) else []
    above: list[_Folder] = []
    for (start, entry), following in zip_longest(entries, entries[1:]):
        depth, name = len(entry[1]), entry[2]
        above = [folder for folder in above if folder.depth < depth]
        above.append(_Folder(depth, name.rstrip("/"), is_new=False))
        has_content = following is not None and len(following[1][1]) > depth
        if name.endswith("/") and not has_content:
            path = "".join(f"{folder.name}/" for folder in above)
            sentence = " ".join(entry.string[depth:].split())
            yield Mention(Kind.PATH, name, path, block, start, start + len(name), sentence=sentence)


def _is_a_drawn_tree(block: Block) -> bool:
    is_diagram = "┌" in block.text
    return _BRANCH.search(block.text) is not None and not is_diagram


def names_defined_in(block: Block) -> set[str]:
    names: set[str] = set()
    for groups in _DEFINED.findall(block.text):
        names.update(filter(None, groups))
    if block.marker in _PLAIN_TEXT:
        names.update(_ALONE_ON_ITS_LINE.findall(block.text))
    return names


def definitions_by_task(plan: Plan) -> dict[Section, frozenset[str]]:
    """What the Python in each task's steps defines, less the steps that are optional or called off."""
    fences = [block for block in plan.blocks if block.kind is BlockKind.FENCE and block.marker.startswith("py")]
    if not fences:
        return {}
    checklist = Checklist(plan)
    names: dict[Section, frozenset[str]] = {}
    for block in fences:
        boxes = checklist.boxes_for(block.line)
        if boxes and not any(box.is_optional for box in boxes) and block.line not in plan.ignored_lines:
            task = block.section.task
            names[task] = names.get(task, frozenset()).union(_PYTHON_DEFINITION.findall(block.text))
    return names


def names_drawn_as_new(blocks: Iterable[Block]) -> dict[str, int]:
    """What the remarks of drawn trees put in their files, as in "fees.py  # FEE_TABLE", less what is there today."""
    lines: dict[str, int] = {}
    of_today: set[str] = set()
    for block in blocks:
        if block.kind is not BlockKind.FENCE or not _is_a_drawn_tree(block):
            continue
        titles = " ".join(section.title for section in block.section.lineage() if section.level > 1)
        for _, entry in _tree_entries(block):
            names = _IN_A_REMARK.findall(entry[3])
            if words.EXISTING_WORD.search(plain(f"{titles} {entry[3]}")):
                of_today.update(names)
            for name in names:
                lines.setdefault(name, block.line)
    return {name: line for name, line in lines.items() if name not in of_today}


def names_declared_in(prose: Block) -> set[str]:
    """A line such as "f(a) -> int" is a sketch even with no fence around it, as where code is only indented."""
    return set(_DECLARED.findall(prose.text)) if "->" in prose.text else set()


def is_defined_after(block: Block, name: str) -> bool:
    """Whether code that the task proposes further down defines a name."""
    later = [other for other in block.section.task.blocks if other.kind is BlockKind.FENCE and other.line > block.line]
    proposed = [other.text for other in later if not _quoted_code(other)]
    return any(name in _PYTHON_DEFINITION.findall(code) for code in proposed)


def replacement_for(block: Block) -> str:
    """What the plan proposes instead of quoted code: a diff's added lines, or the next block of code."""
    if added := _diff_lines(block, "+"):
        return added
    for other in block.section.blocks:
        if other.kind is block.kind and other.line > block.line:
            return other.text
    return ""


def _diff_lines(block: Block, sign: str) -> str:
    changed = []
    for line in block.text.split("\n"):
        if line.startswith(sign) and not line.startswith(sign * 3):
            changed.append(line[1:])
    return "\n".join(changed)


def _quoted_code(block: Block) -> str:
    """A fence is a proposal, unless it is a diff or is marked as today's code."""
    if block.marker.startswith(("diff", "patch")):
        return _diff_lines(block, "-")
    if comment := words.COMMENT_ON_OLD_CODE.match(block.text):
        code = block.text[comment.end() :]
    elif block.lead is not None and _introduces_present_code(block.lead):
        code = block.text
    else:
        return ""
    return words.COMMENT_ON_NEW_CODE.split(code)[0]


def _introduces_present_code(lead: Block) -> bool:
    masked = plain(mask(lead, find_tokens(lead)))
    lead_in = last_sentence(masked).strip()
    return any(map(words.QUOTES_PRESENT_CODE.search, (lead_in, label_text(lead_in))))


def _tree_files(block: Block) -> Iterator[Mention]:
    folders: list[_Folder] = []  # those around the line being read
    for start, entry in _tree_entries(block):
        depth, name = len(entry[1]), entry[2]
        remark = plain(entry[3]).lstrip(" #←<-—–/([✨🆕")
        action = next((action for pattern, action in _TREE_MARKS if pattern.match(remark)), None)
        while folders and folders[-1].depth >= depth:
            folders.pop()
        if name.endswith("/") or not path_tokens(block, name, 0, 0, in_backticks=False):
            folders.append(_Folder(depth, name.rstrip("/"), is_new=action is ClaimedAction.CREATE))
            continue
        if action is None and any(folder.is_new for folder in folders):
            action = ClaimedAction.CREATE
        path = "/".join([*(folder.name for folder in folders), name])
        for mention in path_tokens(block, path, start, start + len(name), in_backticks=False)[:1]:
            mention.subject = name
            mention.sentence = " ".join(entry.string[depth:].split())
            if action is not None:
                mention.set_action(action, firm=not words.HEDGE.search(remark))
            yield mention


def _tree_entries(block: Block) -> Iterator[tuple[int, re.Match[str]]]:
    """Each line that names something, with the name's offset in the block."""
    offset = 0
    for line in block.text.split("\n"):
        entry = _TREE_LINE.match(line)
        if entry is not None and re.search(r"[\w.]", entry[2]):
            yield offset + entry.start(2), entry
        offset += len(line) + 1
