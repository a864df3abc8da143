"""What fenced blocks claim: the files of a drawn tree, and code that is said to be today's."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.plan.claims.sentences import label_text, mask, plain
from pytest_driftgate.plan.claims.tokens import find_tokens, path_tokens
from pytest_driftgate.plan.model import Block

_BRANCH = re.compile(r"[├└][─-]|[|`+]-- ")
_TREE_LINE = re.compile(r"([\s│|├└─`+-]{0,200})([^\s#(←]{1,200})(.*)")
_MARKED_NEW = re.compile(
    r"(?:new|create|created|add(?:ed)?(?= ?[:)\]]|$))\b(?! ?(?:/|or) ?(?:mod|upd|ext))|.*[(\[]new(?: file)?[)\]]"
)
_MARKED_DELETED = re.compile(r"(?:deleted?|removed?)(?: ?[:)\](—–-]|$)|.*[(\[](?:deleted?|removed?)[)\]]")
_MARKED_MODIFIED = re.compile(
    rf"(?:{words.MODIFY}|modified|updated|extended)\b(?! ?(?:/|or) )|.*[(\[](?:modif|updat|extend)\w*[)\]]"
)
_MARKED_EXISTING = re.compile(r"(?:existing|unchanged|no changes?)\b|.*[(\[](?:existing|unchanged)[)\]]")
_TREE_MARKS = (
    (_MARKED_NEW, ClaimedAction.CREATE),
    (_MARKED_DELETED, ClaimedAction.DELETE),
    (_MARKED_MODIFIED, ClaimedAction.MODIFY),
    (_MARKED_EXISTING, ClaimedAction.EXISTS),
)
_DEFINED = re.compile(
    r"\b(?:def|class|function|fn|func|const|let|as) +(\w+)|^[ \t+]*(?:self\.)?[\"']?(\w+)[\"']? *[:=]"
    r"|[(,] *(\w+) *[:=]",
    re.MULTILINE,
)
_MARKED_INSIDE = re.compile(r"\s*(?:#|//) ?(?:before|current|old)(?: code)?\b[^\n]{0,60}\n", re.IGNORECASE)
_MARKS_THE_REST = re.compile(r"^\s*(?:#|//) ?(?:after|new|proposed|to|fixed)\b", re.IGNORECASE | re.MULTILINE)


def fence_mentions(block: Block) -> list[Mention]:
    if _BRANCH.search(block.text) and "┌" not in block.text:
        return list(_tree_files(block))
    quoted = _quoted_code(block)
    first = next((line.strip() for line in quoted.split("\n") if line.strip()), None)
    if first is None:
        return []
    start = block.text.index(first)
    quote = Mention(Kind.QUOTE, first, quoted, block, start, start + len(first), action=ClaimedAction.EXISTS, firm=True)
    quote.sentence = first
    return [quote]


def names_defined_in(block: Block) -> set[str]:
    return {name for groups in _DEFINED.findall(block.text) for name in groups if name}


def _quoted_code(block: Block) -> str:
    """A fence is a proposal, unless it is a diff or is marked as today's code."""
    if block.marker.startswith(("diff", "patch")):
        return "\n".join(line[1:] for line in block.text.split("\n") if line[:1] == "-" and line[:3] != "---")
    if marked := _MARKED_INSIDE.match(block.text):
        return _MARKS_THE_REST.split(block.text[marked.end() :])[0]
    if block.lead is None:
        return ""
    lead_in = re.split(r"[.!?]\s", plain(mask(block.lead, find_tokens(block.lead))))[-1].strip()
    is_marked = words.QUOTES_PRESENT_CODE.search(lead_in) or words.QUOTES_PRESENT_CODE.search(label_text(lead_in))
    return _MARKS_THE_REST.split(block.text)[0] if is_marked else ""


def _tree_files(block: Block) -> Iterator[Mention]:
    folders: list[tuple[int, str, bool]] = []  # depth, name, and whether it is marked new
    offset = 0
    for line in block.text.split("\n"):
        entry = _TREE_LINE.match(line)
        start, offset = offset, offset + len(line) + 1
        if entry is None or not re.search(r"[\w.]", entry[2]):
            continue
        depth, name, remark = len(entry[1]), entry[2], plain(entry[3]).lstrip(" #←<-—–/([✨🆕")
        while folders and folders[-1][0] >= depth:
            folders.pop()
        path = "/".join([*(folder.rstrip("/") for _, folder, _ in folders), name])
        is_file = path_tokens(block, name, 0, 0, in_backticks=False) and not name.endswith("/")
        action = next((action for pattern, action in _TREE_MARKS if pattern.match(remark)), None)
        if not is_file:
            folders.append((depth, name, action is ClaimedAction.CREATE))
            continue
        for mention in path_tokens(block, path, start + depth, start + depth + len(name), in_backticks=False)[:1]:
            mention.subject, mention.sentence = name, " ".join(line[depth:].split())
            if action or any(is_new for _, _, is_new in folders):
                mention.takes(action or ClaimedAction.CREATE, firm=not words.HEDGE.search(remark))
            yield mention
