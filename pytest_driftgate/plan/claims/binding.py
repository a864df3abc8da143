"""Ties tokens to each other: a name to the file or class that it is said to be in, to its new name, and to a value."""

import re
from collections.abc import Sequence

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.sentences import plain

_SIGN = re.compile("[§¤¶¢]")
_PLAIN_VALUE = re.compile(r"-?[\d_.]+|[\"'].*[\"']|true|false")


def bind(tokens: Sequence[Mention]) -> None:
    for token in tokens:
        if token.action is ClaimedAction.RENAME:
            token.new_name = next((other for other in _following(token) if other.action.may_create), None)
        if token.kind is Kind.NAME and token.arguments is None:
            _read_values(token)
        if token.kind is Kind.LINES:
            _bind_lines(token)
        elif token.kind in (Kind.NAME, Kind.CODE) and token.home is None:
            token.home = _said_to_be_in(token)
    for token in tokens:
        if token.kind is Kind.NAME:
            _firm_by_line_number(token)


def _following(token: Mention) -> list[Mention]:
    return [other for other in token.neighbours if other.start >= token.end and not other.is_nested]


def _last_path_before(token: Mention) -> Mention | None:
    for other in reversed(token.neighbours):
        if other.is_path and other.end <= token.start and not other.is_nested:
            return other
    return None


def _said_to_be_in(token: Mention) -> Mention | None:
    if match := words.IN_WHAT_FOLLOWS.match(token.after):
        following = _following(token)
        # In "`a`, `b` and `c` in x.py", the place is the last token that the match takes in.
        index = len(_SIGN.findall(match[0])) - 1
        is_destination = words.AS_DESTINATION.search(match[0]) and token.action is not ClaimedAction.CREATE
        if index < len(following) and not is_destination:
            return following[index]
    if words.IN_WHAT_PRECEDES.search(token.before):
        return _last_path_before(token)
    return None


def _bind_lines(token: Mention) -> None:
    if words.LINES_OF_WHAT_FOLLOWS.match(token.after):
        token.home = next(iter(_following(token)), None)
    else:
        token.home = _last_path_before(token)
    file = token.home
    if file is None or not words.LINES_RIGHT_AFTER_A_FILE.search(token.before):
        return
    # A file whose lines are cited is said to exist.
    if file.action is ClaimedAction.MENTION:
        file.set_action(ClaimedAction.EXISTS, firm=token.is_firm)
    elif file.action is ClaimedAction.TOUCH:
        file.set_action(ClaimedAction.MODIFY, firm=token.is_firm)


def _firm_by_line_number(token: Mention) -> None:
    """A name that is given a line number is said to exist."""
    home = token.home
    if home is None or not home.ranges or not home.is_firm or home.start <= token.start:
        return
    if words.MERE_USE.match(token.after):
        return
    if token.action in (ClaimedAction.EXISTS, ClaimedAction.MODIFY):
        token.is_firm = True
    elif token.action is ClaimedAction.MENTION and words.POINTS_AT.search(token.before):
        token.set_action(ClaimedAction.EXISTS, firm=True)


def _read_values(token: Mention) -> None:
    """What a name is said to equal today, and what it is to become."""
    is_set = words.SETS_A_VALUE.search(token.before) and token.action is not ClaimedAction.DISOWNED
    as_written = token.sentence.partition(token.subject)[2][:120]  # a value keeps its case and its quotes
    if token.value is not None:
        if is_set:
            token.value, token.goal = None, token.value
    elif is_set and (change := words.FROM_TO.search(as_written)):
        token.value, token.goal = change["old"], change["new"]
    elif token.start == 0 and (today := _cell_of_today(token)):
        if re.fullmatch(words.LITERAL, today):
            token.value = today
            token.set_action(ClaimedAction.EXISTS, firm=False)
    else:
        _read_stated_value(token)


def _cell_of_today(token: Mention) -> str | None:
    columns = [plain(column).strip() for column in token.block.columns]
    cells = dict(zip(columns, token.block.cells, strict=False))
    for column in words.COLUMNS_OF_TODAY:
        if column in cells:
            return cells[column].strip("`")
    return None


def _read_stated_value(token: Mention) -> None:
    said = words.SAYS_VALUE.match(token.after)
    if said is None:
        return
    if said["value"] == Kind.CODE.value:
        value = next((other.target for other in _following(token) if other.kind is Kind.CODE), "")
    else:
        value = said["value"].replace(",", "")
    if not _PLAIN_VALUE.fullmatch(value.lower()):
        return
    token.value = value
    is_future = token.is_afterwards or words.FUTURE_TIME.search(token.before)
    if token.action is ClaimedAction.MENTION and not is_future:
        token.set_action(ClaimedAction.EXISTS, firm=words.SAYS_CURRENT.search(said[0]) is not None)
