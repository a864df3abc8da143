"""Gives each token its sentence, its neighbours, and the words on either side in a form that patterns can read."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.plan.model import Block, BlockKind

_REACH = 240  # characters on either side
_MOST_NEIGHBOURS = 12
_FILL = "\x01"
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!etc)(?<!\b\d)[.!?][*_)\"]*\s+(?![a-z])")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|;\s| \| ")
_CHECKBOX_AND_IDS = re.compile(r"^(?:\[[ x~-]\] )?(?:[a-z]{0,2}\d+[a-z]?(?:\.\d+)*[.):]? )?(?:\[[\w ,-]{1,12}\] )*")


def place_in_sentences(block: Block, tokens: Sequence[Mention]) -> None:
    masked = mask(block, tokens)
    sentence_ends = [] if block.kind is BlockKind.ROW else [end.end() for end in _SENTENCE_END.finditer(masked)]
    sentences = [0, *sentence_ends, len(masked) + 1]
    clauses = [(0, 0), *(match.span() for match in _CLAUSE_END.finditer(masked)), (len(masked), len(masked) + 1)]
    clause_starts = [end for _, end in clauses]
    for index, token in enumerate(tokens):
        position = max(token.end - 1, 0) if token.is_nested else token.start
        number = bisect_right(sentences, position)
        first, last = sentences[number - 1], sentences[number]
        token.sentence = " ".join(block.text[max(first, token.start - _REACH) : min(last, token.end + _REACH)].split())
        nearby = tokens[max(index - _MOST_NEIGHBOURS, 0) : index + _MOST_NEIGHBOURS]
        token.neighbours = [other for other in nearby if other is not token and _starts_within(other, first, last)]
        number = bisect_right(clause_starts, position)
        before = plain(masked[max(clause_starts[number - 1], token.start - _REACH) : token.start])
        token.before = _CHECKBOX_AND_IDS.sub("", before.lstrip())
        token.after = plain(masked[token.end : min(clauses[number][0], token.end + _REACH)]).rstrip()


def _starts_within(token: Mention, first: int, last: int) -> bool:
    """A nested token stands at the very end of the one around it, which may be the end of the sentence."""
    return first <= token.start < last or (token.is_nested and token.start == last)


def mask(block: Block, tokens: Sequence[Mention]) -> str:
    """The block's text at the same length, with each token reduced to the sign of its kind."""
    parts, position = [], 0
    for token in tokens:
        if token.end > token.start >= position:
            parts += [block.text[position : token.start], token.kind.value[0].ljust(token.end - token.start, _FILL)]
            position = token.end
    return "".join([*parts, block.text[position:]])


def plain(text: str) -> str:
    return re.sub(r"\s+", " ", re.sub(rf"[{_FILL}*`\"]|(?<!\w)_+|_+(?!\w)", "", text)).lower().replace("’", "'")


def label_text(text: str) -> str:
    """A heading, a label or a cell without its numbering, emphasis and closing colon."""
    return _CHECKBOX_AND_IDS.sub("", plain(text[:_REACH]).strip()).strip(" :.#-—–✅❌🆕✨📝")
