"""Where the work of a step lands. Only the check of finished work asks this, as it says nothing of what exists."""

import re

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.reading import is_the_thing, is_uncertain, without_remarks
from pytest_driftgate.repo.paths import is_code_path, is_settings_path, is_test_path, may_be_a_migration

_REACH_OF_A_NO = 16  # characters
_BOXES = ("[ ] ", "[x] ", "[X] ")
_SAYS_NO_MORE = (ClaimedAction.MENTION, ClaimedAction.MODIFY)


def is_where_work_lands(mention: Mention) -> bool:
    """As in "register the route in `a.py`", "`a.py`: add a guard" or "call `f()` from `g()`"."""
    if mention.is_path:
        is_the_place = _is_the_file_of_work(mention)
    else:
        is_the_place = mention.kind is Kind.NAME and _is_the_definition_of_work(mention)
    return is_the_place and not is_uncertain(mention)


def is_edited_by_its_step(mention: Mention) -> bool:
    """As in "[ ] cap `f()` at 10", "[ ] round the fee in `a.py`" or "[ ] `a.py`: pad the cents"."""
    return _is_acted_on(mention, words.EDITS_WHAT_FOLLOWS)


def may_be_edited_by_its_step(mention: Mention) -> bool:
    """The same with a verb that we do not know, which may also ask for a look or a run."""
    is_all_unknown = mention.action is ClaimedAction.MENTION and not mention.is_unread and mention.before != ""
    return is_all_unknown and _is_acted_on(mention, words.MAY_EDIT_WHAT_FOLLOWS)


def _is_acted_on(mention: Mention, orders: re.Pattern[str]) -> bool:
    has_a_box = any(block.text.startswith(_BOXES) for block in (mention.block, *mention.block.leads()))
    if not has_a_box or mention.action not in _SAYS_NO_MORE or mention.is_afterwards:
        return False
    if mention.before == "":
        is_edited = mention.is_path and words.EDIT_AFTER_A_FILE.match(mention.after) is not None
    else:
        order = orders.fullmatch(mention.before)
        is_edited = order is not None and _takes_the_edit(mention, order["verb"], order["acted_on"])
    if not is_edited or words.ITS_RESULT.match(mention.after) or is_uncertain(mention):
        return False
    return not words.SAYS_HOW_IT_RUNS.search(f"{mention.before} {mention.after}")


def _takes_the_edit(mention: Mention, verb: str, acted_on: str | None) -> bool:
    """A test is made to pass, a migration applied and a script stopped, all with no edit to it."""
    is_a_test = is_test_path(mention.target) if mention.is_path else mention.name.startswith("test")
    if is_a_test != (verb == words.EDITS_A_TEST) or may_be_a_migration(mention.target):
        return False
    if acted_on is None:
        return not mention.is_path or verb in words.EDITS_A_WHOLE_FILE
    return not words.SAYS_WHERE_IT_IS.search(acted_on)


def is_taken_as_made(file: Mention) -> bool:
    """Whatever a ticked task in another language says of a file, it is hardly done with one that never was."""
    beside = f"{file.before[-_REACH_OF_A_NO:]} {file.after[:_REACH_OF_A_NO]}"
    return file.is_unread and file.is_ticked and not words.NO_IN_ANOTHER_LANGUAGE.search(beside)


def _is_the_file_of_work(file: Mention) -> bool:
    if file.before in ("", "in ", "in ¤ in "):
        return words.ORDER_AFTER_A_FILE.match(file.after) is not None
    if words.GOES_ON_TO_ANOTHER_PLACE.match(file.after):
        return False
    before = without_remarks(file.before)
    if is_test_path(file.target) and words.NAMES_A_TEST_TO_WRITE.fullmatch(before):
        return not words.SAYS_HOW_IT_RUNS.search(f"{before} {file.after}")
    if words.EDITS_A_NAME_IN_A_FILE.fullmatch(before):
        return True
    if not is_code_path(file.target):  # most steps that end with settings or data only read them
        return is_settings_path(file.target) and words.ADDS_TO_A_FILE.fullmatch(before) is not None
    order = words.WORKS_IN_A_FILE.fullmatch(before)
    if order is None or words.SAYS_WHERE_IT_IS.search(order["acted_on"]):
        return False
    # "Call `f()` in `a.py`" may only say where `f` is. With a caller as well, the file is the caller's.
    if words.ONLY_USES.match(before):
        return words.ENDS_IN_A_CALLER.search(order["acted_on"]) is not None
    return not words.ENDS_IN_ANOTHER_THING.search(order["acted_on"])


def _is_the_definition_of_work(name: Mention) -> bool:
    if not name.in_backticks or not is_the_thing(name) or words.GOES_ON_TO_ANOTHER_PLACE.match(name.after):
        return False
    if words.SAYS_WHERE_ELSE.match(name.after):
        return False
    before = without_remarks(name.before)
    if words.ADDS_A_MEMBER_TO.fullmatch(before):
        return True
    order = words.WORKS_IN_A_FUNCTION.fullmatch(before)
    is_a_function = name.name.lstrip("_").islower()  # a class may be what a thing is taken from, or kept in
    return is_a_function and order is not None and not words.SAYS_WHERE_IT_IS.search(order["acted_on"] or "")
