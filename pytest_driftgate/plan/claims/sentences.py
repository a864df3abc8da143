"""Gives each token its sentence, its neighbours, and the words on either side in a form that patterns can read."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.plan.model import Block, BlockKind

_REACH = 240  # characters on either side
_MOST_NEIGHBOURS = 12
_FILL = "\x01"
_SENTENCE_END = re.compile(rf"{words.NOT_A_SENTENCE_END}(?<!\b\d)[.!?][*_)\"]*\s+(?![a-z])")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|;\s| \| ")
_CHECKBOX_AND_IDS = re.compile(r"^(?:\[[ x~-]\] )?(?:[a-z]{0,2}\d+[a-z]?(?:\.\d+)*[.):]? )?(?:\[[\w ,-]{1,12}\] )*")
_MARKUP = re.compile(rf"[{_FILL}*`\"]|(?<!\w)_+|_+(?!\w)")
# A mask must keep its length, so a real sign waits as a private-use character until `plain` spells it out.
_HIDE_SIGNS = {ord(sign): 0xE000 + ord(sign) for sign in words.SIGNS_SPELLED_OUT}
_SPELL_OUT_SIGNS = {_HIDE_SIGNS[ord(sign)]: word for sign, word in words.SIGNS_SPELLED_OUT.items()}


def place_in_sentences(block: Block, tokens: Sequence[Mention]) -> None:
    masked = mask(block, tokens)
    _give_sentences(block, masked, tokens)
    _give_clauses(masked, tokens)


def _give_sentences(block: Block, masked: str, tokens: Sequence[Mention]) -> None:
    starts = [0]
    if block.kind is not BlockKind.ROW:  # a row is one statement, whatever its cells hold
        starts += [end.end() for end in _SENTENCE_END.finditer(masked)]
    starts.append(len(masked) + 1)
    for index, token in enumerate(tokens):
        number = bisect_right(starts, _position(token))
        first, last = starts[number - 1], starts[number]
        text = block.text[max(first, token.start - _REACH) : min(last, token.end + _REACH)]
        token.sentence = " ".join(text.split())
        nearby = tokens[max(index - _MOST_NEIGHBOURS, 0) : index + _MOST_NEIGHBOURS]
        token.neighbours = [other for other in nearby if other is not token and _starts_within(other, first, last)]


def _give_clauses(masked: str, tokens: Sequence[Mention]) -> None:
    breaks = list(_CLAUSE_END.finditer(masked))
    starts = [0, *(found.end() for found in breaks)]
    ends = [*(found.start() for found in breaks), len(masked)]
    for token in tokens:
        number = bisect_right(starts, _position(token)) - 1
        before = masked[max(starts[number], token.start - _REACH) : token.start]
        after = masked[token.end : min(ends[number], token.end + _REACH)]
        token.before = _CHECKBOX_AND_IDS.sub("", plain(before).lstrip())
        token.after = plain(after).rstrip()


def _position(token: Mention) -> int:
    return max(token.end - 1, 0) if token.is_nested else token.start


def _starts_within(token: Mention, first: int, last: int) -> bool:
    """A nested token stands at the very end of the one around it, which may be the end of the sentence."""
    return first <= token.start < last or (token.is_nested and token.start == last)


def mask(block: Block, tokens: Sequence[Mention]) -> str:
    """The block's text at the same length, with each token reduced to the sign of its kind."""
    text = block.text.translate(_HIDE_SIGNS)
    parts = []
    position = 0
    for token in tokens:
        if token.end > token.start >= position:
            sign = token.kind.value[0]
            parts.append(text[position : token.start])
            parts.append(sign.ljust(token.end - token.start, _FILL))
            position = token.end
    parts.append(text[position:])
    return "".join(parts)


def plain(text: str) -> str:
    """The form that the vocabulary matches: lower case, single spaces, no emphasis."""
    text = _MARKUP.sub("", text).translate(_SPELL_OUT_SIGNS)
    return re.sub(r"\s+", " ", text).lower().replace("’", "'")


def last_sentence(text: str) -> str:
    return re.split(r"[.!?]\s", text)[-1]


def label_text(text: str) -> str:
    """A heading, a label or a cell without its numbering, emphasis and closing colon."""
    return _CHECKBOX_AND_IDS.sub("", plain(text[:_REACH]).strip()).strip(" :.#-—–✅❌🆕✨📝")
