"""What one cue says of a token, and the tests that several kinds of cue share."""

import re
from typing import NamedTuple

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction
from pytest_driftgate.plan.claims.mention import Mention

_REMARK = re.compile(r" ?\([^()]*\)")


class Reading(NamedTuple):
    action: ClaimedAction
    firm: bool


def is_the_thing(mention: Mention) -> bool:
    """False where the next words make it a part of something else, as in "the `x` import"."""
    if mention.name[:1].isupper() and not mention.name.isupper() and words.MEMBERS.match(mention.after):
        return False
    return not words.MERE_USE.match(mention.after) and words.ENDS_THE_OBJECT.match(mention.after) is not None


def is_uncertain(mention: Mention) -> bool:
    if words.ALTERNATIVE.match(mention.after) or words.LAST_ALTERNATIVE.search(mention.before):
        return True
    if words.MENDS_WHAT_TURNS_UP.search(mention.before) or mention.sentence.endswith("?"):
        return True
    return words.HEDGE.search(f"{mention.before} {mention.after[:80]}") is not None


def without_remarks(text: str) -> str:
    return _REMARK.sub("", text)
