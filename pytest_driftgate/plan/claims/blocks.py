"""Reads one block: finds its tokens, then what is said of each, then how they belong together."""

import re
from itertools import pairwise, takewhile

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.actions import read_action
from pytest_driftgate.plan.claims.binding import bind
from pytest_driftgate.plan.claims.claim import ClaimedAction
from pytest_driftgate.plan.claims.fences import fence_mentions
from pytest_driftgate.plan.claims.imports import import_mentions
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.sentences import label_text, place_in_sentences
from pytest_driftgate.plan.claims.sketches import sketch_mentions
from pytest_driftgate.plan.claims.tokens import find_tokens
from pytest_driftgate.plan.claims.topics import topic_mentions
from pytest_driftgate.plan.model import Block, BlockKind

_FILE_COMMAND = re.compile(r"(?P<git>git )?(?P<program>mv|rm) ")


def read_block(block: Block, following: Block | None) -> list[Mention]:
    if block.kind is BlockKind.FENCE:
        return _read_fence(block)
    tokens = find_tokens(block)
    if not tokens:
        return list(topic_mentions(block))
    place_in_sentences(block, tokens)
    for token in tokens:
        if not token.is_nested:
            read_action(token)
    _read_nested(tokens)
    _read_commands(tokens)
    bind(tokens)
    is_lone_file = len(tokens) == 1 and tokens[0].action is ClaimedAction.TOUCH
    if is_lone_file and following is not None and following.section is block.section:
        _read_next_line(tokens[0], following)
    return tokens


def _read_fence(block: Block) -> list[Mention]:
    mentions = fence_mentions(block) or [*import_mentions(block), *sketch_mentions(block)]
    titles = (label_text(section.title) for section in block.section.lineage())
    if mentions and any(map(words.OUT_OF_SCOPE.search, titles)):
        for mention in mentions:
            mention.set_action(ClaimedAction.DISOWNED, firm=False)
    return mentions


def _read_nested(tokens: list[Mention]) -> None:
    """A test's name after `::`, and a path within a command, share what is said of the token around them."""
    for outer, inner in pairwise(tokens):
        if not inner.is_nested:
            continue
        inner.is_afterwards = outer.is_afterwards
        if outer.action is ClaimedAction.DISOWNED:
            inner.action = outer.action
        elif inner.home is outer:
            _read_member(outer, inner)


def _read_member(file: Mention, member: Mention) -> None:
    """In `a.py::x` the verb is about `x`, so the file is at most edited."""
    if file.action.may_create:
        member.action = ClaimedAction.CREATE
        file.action = ClaimedAction.TOUCH
    elif file.action is not ClaimedAction.MENTION:
        member.set_action(file.action, firm=file.is_firm)
        if file.action.removes:
            file.action = ClaimedAction.MODIFY


def _read_commands(tokens: list[Mention]) -> None:
    for index, token in enumerate(tokens):
        if token.kind is not Kind.CODE or token.action is ClaimedAction.DISOWNED:
            continue
        command = _FILE_COMMAND.match(token.target)
        if command is None:
            continue
        action = ClaimedAction.DELETE if command["program"] == "rm" else ClaimedAction.RENAME
        paths = list(takewhile(lambda inner: inner.is_nested, tokens[index + 1 :]))
        for path in paths:
            path.set_action(action, firm=command["git"] is not None)  # a plain `rm` may only clear up
        if action is ClaimedAction.RENAME and len(paths) > 1:
            paths[-1].set_action(ClaimedAction.CREATE, firm=False)


def _read_next_line(file: Mention, following: Block) -> None:
    """The label in "**File**: x" leaves the verb to the next line."""
    order = label_text(following.text)
    if words.CREATE_THE_FILE.match(order):
        file.set_action(ClaimedAction.CREATE, firm=True)
    elif words.DELETE_THE_FILE.match(order):
        file.set_action(ClaimedAction.DELETE, firm=True)
