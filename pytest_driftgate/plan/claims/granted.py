"""Reads whether a text takes a thing for granted.

A writer either brings a thing in ("a `Coupon`", "- `parse()`: reads a code") or leans on it ("the bug is in
`parse()`"). What is leant on is taken to exist.
"""

from collections.abc import Iterable

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction, Role
from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.plan.claims.reading import is_uncertain
from pytest_driftgate.plan.claims.sentences import label_text, last_sentence, plain
from pytest_driftgate.plan.model import BlockKind


def read_roles(mentions: Iterable[Mention]) -> None:
    for mention in mentions:
        mention.role = _role(mention)


def _role(mention: Mention) -> Role:
    if mention.is_unread and mention.action is ClaimedAction.MENTION:
        return Role.NEW  # any of the words around it may be "create"
    if _is_a_file_to_extend(mention) or _is_edited_by_its_row(mention):
        return Role.PLACE
    if mention.action.may_create:
        return Role.NEW
    if mention.action is ClaimedAction.MENTION and not _is_leant_on(mention):
        if _is_brought_in(mention):
            return Role.NEW
        if _is_an_entry(mention):
            return Role.LISTED if _is_of_this_code_today(mention) else Role.NEW
    if not _is_of_this_code_today(mention) or words.IS_TESTED.search(mention.before):
        return Role.ASIDE
    role = role_in_clause(mention)
    return Role.ASIDE if role is Role.PLACE and _may_be_a_new_place(mention) else role


def role_in_clause(mention: Mention) -> Role:
    """For a thing that is taken for granted."""
    is_worked_on = mention.action is ClaimedAction.MODIFY and not words.AFTER_A_SOURCE.search(mention.before)
    is_worked_on |= mention.arguments is not None and bool(words.IS_WORKED_ON.match(mention.before))
    if is_worked_on or _is_a_place(mention) or words.IS_KEPT.search(mention.before):
        return Role.PLACE
    return Role.SUBJECT if _is_a_subject(mention) else Role.OBJECT


def _is_an_entry(mention: Mention) -> bool:
    """It is named and no more, so it may be old or new."""
    if not mention.is_path and words.GIVES_A_NAME.search(mention.before):
        return not words.PRESENT_TIME.search(mention.before)
    return words.OPENS_AN_ENTRY.search(mention.before) is not None and not _is_a_subject(mention)


def _is_a_file_to_extend(mention: Mention) -> bool:
    """One adds *to* a file that is there, but writes something *in* any file."""
    if mention.action is not ClaimedAction.TOUCH or not words.IS_ADDED_TO.search(mention.before):
        return False
    return not _is_called_new(mention) and _is_of_this_code_today(mention)


def _is_edited_by_its_row(mention: Mention) -> bool:
    """As in "| `a.py` | Fix the rounding |", under a column that holds changes and not purposes."""
    block = mention.block
    if mention.start > 0 or mention.after or mention.action not in (ClaimedAction.MENTION, ClaimedAction.TOUCH):
        return False
    for column, cell in zip(block.columns, block.cells, strict=False):
        if label_text(column) in words.COLUMNS_OF_REMARKS and words.ORDERS_AN_EDIT.match(label_text(cell)):
            return not words.CREATING.search(plain(block.text)) and _is_of_this_code_today(mention)
    return False


def _is_leant_on(mention: Mention) -> bool:
    """The nearest word wins: "write an exporter that calls `f()`" makes no `f`."""
    before = mention.before
    if words.IS_TESTED.search(before) or words.IS_KEPT.search(before):
        return True
    if _is_called_new(mention):
        return False
    if _is_a_place(mention):
        return not mention.is_path  # "add a check in `a.py`" may make the file
    return words.IS_PUT_TO_USE.search(before) is not None and _is_of_this_code_today(mention)


def _is_called_new(mention: Mention) -> bool:
    if words.TO_COME.search(mention.after):
        return True
    # In "a call to `f()`", it is the call that is new.
    indefinite = words.INDEFINITE_BEFORE.search(mention.before)
    return indefinite is not None and not words.IS_PUT_TO_USE.search(indefinite[0])


def _is_brought_in(mention: Mention) -> bool:
    if mention.block.kind is BlockKind.FENCE:
        return True  # a drawn tree shows the goal as often as the present
    if _is_called_new(mention) or words.BRINGS_ABOUT.search(mention.before):
        return True
    return any(words.BRINGS_ABOUT.search(label_text(last_sentence(lead.text))) for lead in mention.block.leads())


def _is_of_this_code_today(mention: Mention) -> bool:
    if mention.action.removes or mention.action is ClaimedAction.DISOWNED:
        return False
    if mention.is_afterwards or mention.is_nested or is_uncertain(mention):
        return False
    if words.ON_AN_OBJECT.match(mention.after):
        return False  # a method of something that we cannot see
    if words.ONLY_A_LIKENESS.match(mention.after) or words.ANOTHER_PROJECT.search(f"{mention.before} ¤{mention.after}"):
        return False
    if mention.action is ClaimedAction.MODIFY and not mention.is_path:
        return True  # whenever the work is done, it is done on what is there
    if _is_to_behave_otherwise(mention):
        return True
    # What follows "so that" is the aim of the work, and says nothing of the thing that is worked on.
    after = words.PURPOSE.split(mention.after)[0]
    return not words.FUTURE_TIME.search(words.A_POSITION.sub("", f"{mention.before} {after}"))


def _may_be_a_new_place(mention: Mention) -> bool:
    """As in "put the rounding in `f()`", or a task with no verb: "Coupon model in `a.py`"."""
    if mention.is_firm or words.MAKES.search(mention.before):
        return False
    if mention.is_path and mention.action is ClaimedAction.MENTION:
        return not words.SOMETHING_KNOWN.search(mention.before)
    return words.MAKES_ITS_PLACE.search(mention.before) is not None


def _is_a_place(mention: Mention) -> bool:
    return words.BEFORE_A_PLACE.search(mention.before) is not None


def _is_a_subject(mention: Mention) -> bool:
    if mention.arguments is None and words.QUALIFIES_A_SUBJECT.match(mention.after):
        return False
    is_described = words.OPENS_A_CLAUSE.search(mention.before) and words.PREDICATE.match(mention.after)
    return bool(is_described) or _is_to_behave_otherwise(mention)


def _is_to_behave_otherwise(mention: Mention) -> bool:
    """As in "`f()` should also round", which takes for granted that it does something today."""
    return bool(words.OPENS_A_CLAUSE.search(mention.before) and words.DOES_MORE_OR_LESS.match(mention.after))
