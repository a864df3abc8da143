"""Tells English from other languages. Where the words cannot be read, the lack of a cue says nothing."""

import re

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.plan.model import BlockKind, Plan

_CODE_SPAN = re.compile(r"`[^`]*`")
_WORD = re.compile(r"[^\W\d_]+")
_ANOTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]{2}")  # a lone Greek letter is a symbol
_MOST_READ = 20_000
_FEWEST_WORDS = 30
_LEAST_SHARE_OF_SMALL_WORDS = 0.03  # a terse list of tasks has three times as many


def is_in_english(plan: Plan) -> bool:
    """By its share of words such as "the" and "with". A short text is given the benefit of the doubt."""
    prose = " ".join(block.text for block in plan.blocks if block.kind is not BlockKind.FENCE)
    pieces = _CODE_SPAN.sub(" ", prose[:_MOST_READ]).lower().split()
    all_words = _WORD.findall(" ".join(piece for piece in pieces if "/" not in piece and "_" not in piece))
    small_words = [word for word in all_words if word in words.ONLY_IN_ENGLISH]
    return len(all_words) < _FEWEST_WORDS or len(small_words) >= _LEAST_SHARE_OF_SMALL_WORDS * len(all_words)


def stands_in_another_script(mention: Mention) -> bool:
    """Plans mix English headings with Chinese or Russian sentences."""
    is_a_row = mention.block.kind is BlockKind.ROW  # its verb has a cell of its own
    return _ANOTHER_SCRIPT.search(mention.sentence if is_a_row else f"{mention.before} {mention.after}") is not None
