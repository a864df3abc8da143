"""Extracts the claims of a plan, whatever style it is written in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.actions import read_stance
from pytest_driftgate.plan.claims.binding import bind
from pytest_driftgate.plan.claims.fences import fence_mentions, names_defined_in
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.plan.claims.sentences import label_text, place_in_sentences
from pytest_driftgate.plan.claims.tokens import find_tokens
from pytest_driftgate.plan.model import Block, BlockKind, Plan, Section

_CREATE_THE_FILE = re.compile(
    r"(?:\w+: )?(?:create(?: a| the| this)?(?: new)?(?: \w+){0,2}? (?:file|module)\b|create$"
    r"|new(?: \w+)? (?:file|module)\b|new$)"
)
_DELETE_THE_FILE = re.compile(
    r"(?:\w+: )?(?:delete|remove)(?: the| this)?(?: entire| whole)?(?: file| module| entirely)?"
    r"(?:$|[.,(]| entirely| [(—–-])"
)
# "**File**: x" leaves the verb to the next line.
_WHOLE_FILE_ORDERS = ((_CREATE_THE_FILE, ClaimedAction.CREATE), (_DELETE_THE_FILE, ClaimedAction.DELETE))
_FILE_COMMAND = re.compile(r"(?:git )?(mv|rm) ")


@dataclass
class Claims:
    plan: Plan
    mentions: list[Mention] = field(default_factory=list)
    by_block: dict[Block, list[Mention]] = field(default_factory=dict)
    sketched: set[str] = field(default_factory=set)  # names that the plan's own code blocks define
    _task_files: dict[Section, list[Mention]] = field(default_factory=dict)

    def paths_near(self, mention: Mention) -> list[Mention]:
        """The paths of its sentence, or else of its block or of the line that introduces its list."""
        blocks = (self.by_block.get(block, []) for block in (mention.block, *mention.block.leads()))
        for group in (mention.neighbours, *blocks):
            if paths := [other for other in group[:40] if other.kind is Kind.PATH and other is not mention]:
                return paths
        return []

    def task_files(self, mention: Mention) -> list[Mention]:
        """The files that the nearest task with any is said to work on."""
        tasks = (section for section in mention.block.section.task.lineage() if section in self._task_files)
        return self._task_files.get(next(tasks, mention.block.section), [])[:40]

    def paths_meant(self, mention: Mention) -> list[Mention]:
        return self.paths_near(mention) or self.task_files(mention)

    def add(self, block: Block, mentions: list[Mention]) -> None:
        self.by_block[block] = mentions
        self.mentions += mentions
        for mention in mentions:
            is_topic = mention.is_worked_on or block.kind is BlockKind.HEADING or mention.before == "in "
            if mention.kind is Kind.PATH and is_topic and block.kind is not BlockKind.FENCE:
                self._task_files.setdefault(block.section.task, []).append(mention)


def extract_claims(plan: Plan) -> Claims:
    claims = Claims(plan)
    for block, following in pairwise([*plan.blocks, None]):
        assert block is not None
        mentions = fence_mentions(block) if block.kind is BlockKind.FENCE else _text_mentions(block, following)
        if block.kind is BlockKind.FENCE and not any(mention.kind is Kind.QUOTE for mention in mentions):
            claims.sketched |= names_defined_in(block)
        claims.add(block, [mention for mention in mentions if mention.line not in plan.ignored_lines])
    _disown_examples(claims)
    return claims


def _text_mentions(block: Block, following: Block | None) -> list[Mention]:
    tokens = find_tokens(block)
    place_in_sentences(block, tokens)
    for token in tokens:
        if not token.is_nested:
            read_stance(token)
    for token in _inside_others(tokens):
        token.takes(token.action, firm=False)
    _read_commands(tokens)
    bind(tokens)
    is_lone_file = len(tokens) == 1 and tokens[0].action is ClaimedAction.TOUCH
    if is_lone_file and following is not None and following.section is block.section:
        order = label_text(following.text)
        if action := next((action for pattern, action in _WHOLE_FILE_ORDERS if pattern.match(order)), None):
            tokens[0].takes(action, firm=True)
    return tokens


def _inside_others(tokens: list[Mention]) -> Iterator[Mention]:
    """A test's name after `::`, and a path within a command, share the standing of the token around them."""
    for outer, inner in pairwise(tokens):
        if inner.is_nested:
            inner.afterwards = outer.afterwards
            if outer.action is ClaimedAction.DISOWNED:
                inner.action = outer.action
            elif inner.home is outer and outer.action in (ClaimedAction.CREATE, ClaimedAction.TOUCH):
                inner.action, outer.action = ClaimedAction.CREATE, ClaimedAction.TOUCH
            elif inner.home is outer and outer.action is not ClaimedAction.MENTION:
                inner.takes(outer.action, firm=outer.firm)
                outer.action = ClaimedAction.MODIFY if outer.removes else outer.action
                continue
            yield inner


def _read_commands(tokens: list[Mention]) -> None:
    for index, token in enumerate(tokens):
        if token.kind is not Kind.CODE or token.action is ClaimedAction.DISOWNED:
            continue
        if command := _FILE_COMMAND.match(token.target):
            paths = list(takewhile(lambda inner: inner.is_nested, tokens[index + 1 :]))
            for path in paths:
                path.takes(
                    ClaimedAction.DELETE if command[1] == "rm" else ClaimedAction.RENAME,
                    firm=command[0].startswith("git"),
                )
            if command[1] == "mv" and len(paths) > 1:
                paths[-1].takes(ClaimedAction.CREATE, firm=False)


def _disown_examples(claims: Claims) -> None:
    for mention in claims.mentions:
        if mention.block.kind is BlockKind.FENCE:
            titles = (label_text(section.title) for section in mention.block.section.lineage())
            if any(map(words.OUT_OF_SCOPE.search, titles)):
                mention.takes(ClaimedAction.DISOWNED, firm=False)
