"""Ties tokens to each other: a name to the file or class that it is said to be in, an old name to its new one."""

import re
from collections.abc import Sequence

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.plan.claims.sentences import plain

_MORE_NAMES = r"(?:(?:,|,? and| ?/) ?¤)*"
_KIND = rf"(?: (?:[a-z]+ )?{words.KIND_OF_THING}| (?:field|attribute|key|setting)s?)?"
_IN_WHAT_FOLLOWS = re.compile(
    rf"{_MORE_NAMES}{_KIND}(?: (?:is|are|lives|exists|already exists|is already|which is|currently))?"
    r"(?: (?:defined|located|declared|found))?"
    rf"(?:,? \(?(?:in|at|from|of|to|inside|on) {words.FILLER}(?P<place>[§¤¶])| \((?:see )?(?P<bracketed>[§¶]))"
)
_IN_WHAT_PRECEDES = re.compile(
    rf"(?:^|\b)(?:in|inside|within) §(?: \(?¶\)?)?[,:]? (?:[a-z]+ ){{0,2}}{words.FILLER}(?:¤(?:,|,? and) )*$"
    r"|§(?: \(?¶\)?)?(?: \(| ?[—–:-] |'s | → | -> )(?:¤(?:,|,? and| ?/) ?)*$"
    rf"|§ (?:currently |already )?(?:has|defines|contains|sets|declares) {words.FILLER}(?:¤(?:,|,? and) )*$"
)
_SAYS_VALUE = re.compile(
    r"(?: (?:constant|setting|key|option))?(?: in §)?"
    r"(?: \(currently| (?:is|equals|defaults to)(?: currently)?(?: set to)?| currently (?:is|equals|defaults to)| =) "
    r"(?P<value>-?\d+(?:[_,]\d{3})*(?:\.\d+)?(?![\w%.-]\w|\w| (?:lines|times)\b)|¢|true\b|false\b)"
)
_LITERAL = r"""-?\d[\d_]*(?:\.\d+)?|"[^"]*"|'[^']*'|[Tt]rue|[Ff]alse"""
_FROM_TO = re.compile(
    rf"^`?(?: constant)?(?: in \S+)?(?: from `?(?P<old>{_LITERAL})`?)? to `?(?P<new>{_LITERAL})`?"
    r"(?=$|[,;)]|\.(?!\d)| (?:in|so|and)\b)"
)


def bind(tokens: Sequence[Mention]) -> None:
    for token in tokens:
        following = [other for other in token.neighbours if other.start >= token.end and not other.is_nested]
        preceding = [other for other in token.neighbours if other.end <= token.start and not other.is_nested]
        if token.action is ClaimedAction.RENAME:
            token.new_name = next(
                (other for other in following if other.action in (ClaimedAction.CREATE, ClaimedAction.TOUCH)), None
            )
        if token.kind is Kind.NAME and token.arguments is None:
            _read_values(token, following)
        if token.kind is Kind.LINES:
            _bind_lines(token, preceding, following)
        elif token.kind in (Kind.NAME, Kind.CODE) and token.home is None:
            token.home = _said_to_be_in(token, preceding, following)
    for token in tokens:
        _firm_by_line_number(token)


def _said_to_be_in(token: Mention, preceding: list[Mention], following: list[Mention]) -> Mention | None:
    if match := _IN_WHAT_FOLLOWS.match(token.after):
        passed = len(re.findall("[§¤¶¢]", match[0])) - 1
        place = following[passed] if passed < len(following) else None
        is_destination = re.search(r" (?:to|on) ", match[0]) and token.action is not ClaimedAction.CREATE
        if place is not None and not is_destination:
            return place
    if _IN_WHAT_PRECEDES.search(token.before):
        return next((other for other in reversed(preceding) if other.kind is Kind.PATH), None)
    return None


def _bind_lines(token: Mention, preceding: list[Mention], following: list[Mention]) -> None:
    if re.match(r"\)? (?:of|in|from) (?:the )?§", token.after):
        token.home = following[0] if following else None
    else:
        token.home = next((other for other in reversed(preceding) if other.kind is Kind.PATH), None)
    file = token.home
    follows_at_once = re.search(r"§[ ,(]*(?:at )?$", token.before)
    if file is not None and file.action in (ClaimedAction.MENTION, ClaimedAction.TOUCH) and follows_at_once:
        file.takes(
            ClaimedAction.EXISTS if file.action is ClaimedAction.MENTION else ClaimedAction.MODIFY, firm=token.firm
        )


def _firm_by_line_number(token: Mention) -> None:
    """A name that is given a line number is said to exist."""
    cited = token.home is not None and token.home.ranges and token.home.firm and token.home.start > token.start
    if (
        token.kind is Kind.NAME
        and cited
        and token.action in (ClaimedAction.MENTION, ClaimedAction.EXISTS, ClaimedAction.MODIFY)
    ):
        is_placed = (
            re.search(r"(?:^|\b(?:in|inside|see|the|of|after|before) |: )$", token.before)
            or token.action is not ClaimedAction.MENTION
        )
        if is_placed and not words.MERE_USE.match(token.after):
            token.takes(
                ClaimedAction.MODIFY if token.action is ClaimedAction.MODIFY else ClaimedAction.EXISTS, firm=True
            )


def _read_values(token: Mention, following: list[Mention]) -> None:
    """What a name is said to equal today, and what it is to become."""
    is_set = words.SETS_A_VALUE.search(token.before) is not None and token.action is not ClaimedAction.DISOWNED
    cells = {
        plain(column).strip(): cell.strip("`")
        for cell, column in zip(token.block.cells, token.block.columns, strict=False)
    }
    if token.value is not None:
        token.value, token.goal = (None, token.value) if is_set else (token.value, None)
    elif is_set and (change := _FROM_TO.search(token.sentence.partition(token.subject)[2][:120])):
        token.value, token.goal = change["old"], change["new"]
    elif token.start == 0 and (today := next((cells[c] for c in words.COLUMNS_OF_TODAY if c in cells), None)):
        if re.fullmatch(_LITERAL, today):
            token.value = today
            token.takes(ClaimedAction.EXISTS, firm=False)
    else:
        _read_stated_value(token, following)


def _read_stated_value(token: Mention, following: list[Mention]) -> None:
    said = _SAYS_VALUE.match(token.after)
    if said is None:
        return
    code = next((other.target for other in following if other.kind is Kind.CODE), "")
    value = code if said["value"] == "¢" else said["value"].replace(",", "")
    if re.fullmatch(r"-?[\d_.]+|[\"'].*[\"']|true|false", plain(value) if value.isalpha() else value):
        token.value = value
        if (
            token.action is ClaimedAction.MENTION
            and not token.afterwards
            and not words.FUTURE_TIME.search(token.before)
        ):
            token.takes(ClaimedAction.EXISTS, firm="current" in said[0])
