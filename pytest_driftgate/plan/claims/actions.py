"""Reads what a plan says of a token: that it exists, or that it is to be made, changed or removed.

The nearest cue wins: a mark beside the token, the verb that governs it, the label above it, then a description.
"""

import re

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction
from pytest_driftgate.plan.claims.labels import by_label, titles_over
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.reading import Reading, is_the_thing, is_uncertain
from pytest_driftgate.plan.claims.verbs import by_verb

_MARKS = (
    (words.MARKED_NEW, ClaimedAction.CREATE),
    (words.MARKED_DELETED, ClaimedAction.DELETE),
    (words.MARKED_MODIFIED, ClaimedAction.MODIFY),
    (words.MARKED_EXISTING, ClaimedAction.EXISTS),
)
_CITED_LINES = re.compile(r"^ ?\(¶\)")
_ARROW_AFTER = re.compile(r" ?(?:→|->|=>) ?[§¤]")
_ARROW_BEFORE = re.compile(r"[§¤] ?(?:→|->|=>) ?$")


def read_action(mention: Mention) -> None:
    titles = list(titles_over(mention))
    mention.is_acceptance = any(map(words.ACCEPTANCE.search, titles))
    mention.is_afterwards = mention.is_acceptance or any(map(words.AFTERWARDS.search, titles))
    is_denied = words.NEGATED_BEFORE.search(mention.before) or words.NEGATED_AFTER.match(mention.after)
    if is_denied or any(map(words.OUT_OF_SCOPE.search, titles)):
        mention.set_action(ClaimedAction.DISOWNED, firm=False)
        return
    reading = _by_mark(mention) or by_verb(mention) or by_label(mention) or _by_description(mention, titles)
    if mention.ranges:
        reading = _known_to_exist(reading)  # nobody cites lines of a file that is yet to be written
    is_one_way_of_several = any(map(words.ONE_OF_SEVERAL_WAYS.match, titles))
    mention.is_optional_work = is_one_way_of_several and reading.action.is_work and not mention.is_ticked
    is_doubtful = is_uncertain(mention) or (reading.action.may_create and _may_be_no_path(mention))
    mention.set_action(reading.action, firm=reading.firm and not is_doubtful and not mention.is_optional_work)


def _may_be_no_path(mention: Mention) -> bool:
    """A slash also joins two words, as in `get/set`, starts a route, and stands in the name of a branch."""
    name = mention.target.rpartition("/")[2]
    if not mention.is_path or "/" not in mention.target or not name or "." in name or name.endswith("file"):
        return False
    clause = f"{mention.before} {mention.after}"
    if mention.target.startswith("/") or words.NAMES_A_BRANCH.search(clause):
        return True
    return not words.NAMES_A_FOLDER.search(clause)


def _known_to_exist(reading: Reading) -> Reading:
    if reading.action.removes:
        return reading
    if reading.action in (ClaimedAction.TOUCH, ClaimedAction.MODIFY):
        return Reading(ClaimedAction.MODIFY, firm=True)
    return Reading(ClaimedAction.EXISTS, firm=True)


def _by_mark(mention: Mention) -> Reading | None:
    after = mention.after if mention.is_path else _CITED_LINES.sub("", mention.after)
    for pattern, action in _MARKS:
        mark = pattern.match(after)
        # "`a.py` (remove constants)" says what happens inside the file.
        if mark and (not mention.is_path or mark["thing"] in (None, *words.KIND_OF_FILE)):
            return Reading(action, firm=after == mention.after)  # the cited line may only use it
    if mention.is_path and (words.CREATES_OR_EDITS.search(mention.before) or words.MADE_IF_ABSENT.match(after)):
        return Reading(ClaimedAction.TOUCH, firm=True)
    if mention.kind is Kind.LINES and words.REMOVES_THESE_LINES.match(mention.before):
        return Reading(ClaimedAction.DELETE, firm=False)
    if words.CALLED_NEW.match(mention.after):
        return Reading(ClaimedAction.CREATE, firm=False)
    if words.RENAMES.search(mention.sentence.lower()):
        if _ARROW_AFTER.match(mention.after):
            return Reading(ClaimedAction.RENAME, firm=True)
        if _ARROW_BEFORE.search(mention.before):
            return Reading(ClaimedAction.CREATE, firm=True)
    if _may_be_made_public(mention):
        return Reading(ClaimedAction.RENAME, firm=False)
    if mention.is_path and words.MOVED_FROM.search(mention.before):
        return Reading(ClaimedAction.RENAME, firm=False)
    if _is_called_existing(mention):
        return _known_to_exist(by_verb(mention) or Reading(ClaimedAction.EXISTS, firm=True))
    new = words.NEW_BEFORE.search(mention.before)
    if new and not words.PREPOSITION.search(new[0]):
        return Reading(ClaimedAction.CREATE, firm=new["new"] is not None and is_the_thing(mention))
    return None


def _may_be_made_public(mention: Mention) -> bool:
    """As in "`_fee` → `fee`", which needs no verb. The arrow may also stand for a call."""
    has_a_public_namesake = any(f"_{other.name}" == mention.name for other in mention.neighbours)
    return has_a_public_namesake and _ARROW_AFTER.match(mention.after) is not None


def _is_called_existing(mention: Mention) -> bool:
    if not words.EXISTING_BEFORE.search(mention.before) or words.FOUND_AT_RUN_TIME.search(mention.before):
        return False
    if words.AFTER_THE_WORD_BRANCH.search(mention.before):
        return False
    if not mention.is_path and words.NO_DEFINITION.match(mention.after):
        return False
    is_bare_name = not mention.is_path and mention.arguments is None
    if is_bare_name and words.QUALIFIES_A_SUBJECT.match(mention.after) and not words.MERE_USE.match(mention.after):
        return False
    # In "the existing tests for `x`", something else is said to exist.
    between = words.EXISTING_WORD.split(mention.before)[-1]
    return not words.PREPOSITION.search(between) and not words.ANOTHER_PROJECT.search(between)


def _by_description(mention: Mention, titles: list[str]) -> Reading:
    """What is left: statements about the token, which give no order."""
    reading = _by_passive(mention) or _by_present_tense(mention, titles) or _by_word_of_change(mention.before)
    if reading is None and not mention.is_path and words.TAKES_IN_CODE.match(mention.before):
        return Reading(ClaimedAction.CREATE, firm=False)
    return reading or Reading(ClaimedAction.MENTION, firm=False)


def _by_passive(mention: Mention) -> Reading | None:
    removal = words.ORDERED_REMOVAL.match(mention.after)
    if removal and words.BEFORE_A_PASSIVE.fullmatch(mention.before):
        action = ClaimedAction.RENAME if removal["rename"] else ClaimedAction.DELETE
        # "`x` is removed from the list" leaves `x` itself alone.
        return Reading(action, firm=not mention.is_afterwards and not words.FROM_SOMEWHERE.search(mention.after))
    if words.RENAMED_TO.search(mention.before):
        return Reading(ClaimedAction.CREATE, firm=False)
    if words.PASSIVE_DELETED.match(mention.after):
        return Reading(ClaimedAction.DELETE, firm=False)
    if words.PASSIVE_CREATED.match(mention.after):
        return Reading(ClaimedAction.CREATE, firm=False)
    return None


def _by_present_tense(mention: Mention, titles: list[str]) -> Reading | None:
    before, after = mention.before, mention.after
    if mention.is_afterwards or words.FUTURE_TIME.search(before + after[:40]):
        return None
    if words.EXISTING_AFTER.match(after):
        return Reading(ClaimedAction.EXISTS, firm=True)
    is_subject = words.PRESENT_TENSE.match(after) and words.BEFORE_A_SUBJECT.fullmatch(before)
    if not is_subject and not words.IS_CALLED_BY.search(before):
        return None
    # Plans describe new code in the present tense too, unless they say that they mean today.
    is_today = words.PRESENT_TIME.search(before + after) or any(map(words.PRESENT_STATE.search, titles))
    mention.is_implied = not is_today
    return Reading(ClaimedAction.EXISTS, firm=True)


def _by_word_of_change(before: str) -> Reading | None:
    """As in "removal of `x`" or "introducing `x`"."""
    if words.REMOVING.search(before):
        between = words.REMOVING.split(before)[-1].removeprefix(words.OF_THE_THING)
        if words.ONLY_FILLER.fullmatch(between):
            return Reading(ClaimedAction.DELETE, firm=False)
    if words.CREATING.search(before[-50:]):
        between = words.CREATING.split(before)[-1]
        if not words.PREPOSITION.search(between):
            return Reading(ClaimedAction.CREATE, firm=False)
    return None
