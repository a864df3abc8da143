"""Reads a document, such as a README. It orders no work: it describes today, unless its words say otherwise."""

from collections.abc import Iterator

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction, Role
from pytest_driftgate.plan.claims.commands import files_run
from pytest_driftgate.plan.claims.fences import undrawn_folders
from pytest_driftgate.plan.claims.granted import role_in_clause
from pytest_driftgate.plan.claims.labels import titles_over
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.reading import is_uncertain
from pytest_driftgate.plan.claims.sentences import label_text, last_sentence
from pytest_driftgate.plan.model import Block, BlockKind

_OF_A_SKETCH = (Kind.SKETCH, Kind.DEFINITION, Kind.USE)


def read_as_document(block: Block, following: Block | None, mentions: list[Mention]) -> list[Mention]:
    """Its verbs are addressed to a reader, so they leave no action: a thing is there, or is not claimed."""
    if block.kind is BlockKind.FENCE:
        mentions = [mention for mention in mentions if mention.kind not in _OF_A_SKETCH]
        mentions = sorted([*mentions, *undrawn_folders(block), *files_run(block)], key=lambda mention: mention.start)
    for mention in mentions:
        mention.role = Role.NEW if _is_a_caption(mention, following) else _role(mention)
        is_said_to_exist = mention.is_firm and mention.action is ClaimedAction.EXISTS
        if mention.role.is_granted:
            mention.set_action(ClaimedAction.EXISTS, firm=is_said_to_exist)
        else:
            mention.set_action(ClaimedAction.DISOWNED, firm=False)
    return mentions


def _is_a_caption(mention: Mention, following: Block | None) -> bool:
    """A file whose content is given in the next block is for the reader to type in."""
    if following is None or following.kind is not BlockKind.FENCE or following.lead is not mention.block:
        return False
    return mention.is_path and not mention.is_link and not mention.ranges and mention.after in ("", ":")


def _role(mention: Mention) -> Role:
    if mention.action is ClaimedAction.DISOWNED or _is_of_another_time_or_project(mention):
        return Role.ASIDE
    if mention.is_link or mention.kind is Kind.IMPORT:
        return Role.OBJECT  # even an example must link to a real file, and import a real name
    if _is_an_example(mention):
        return Role.ASIDE
    is_listed_to_be_made = any(map(words.LISTS_WHAT_TO_MAKE.match, titles_over(mention)))
    if mention.action is ClaimedAction.CREATE or is_listed_to_be_made or words.READER_MAKES.search(mention.before):
        return Role.NEW
    return role_in_clause(mention)


def _is_of_another_time_or_project(mention: Mention) -> bool:
    if mention.action.removes or any(map(words.TITLE_OF_ANOTHER_TIME.search, _titles(mention.block))):
        return True
    if mention.is_link:
        return False
    return any(words.ANOTHER_TIME.search(text) or words.ANOTHER_PROJECT.search(text) for text in _words_about(mention))


def _is_an_example(mention: Mention) -> bool:
    if is_uncertain(mention) or words.INDEFINITE_BEFORE.search(mention.before):
        return True
    if words.A_CONVENTION.search(f"{mention.before}¤{mention.after}"):
        return True
    if not mention.is_path and any(map(words.TITLE_OF_A_CONVENTION.search, _titles(mention.block))):
        return True
    if any(map(words.TITLE_OF_AN_EXAMPLE.search, (*titles_over(mention), *_titles(mention.block)))):
        return True
    return any(map(words.AN_EXAMPLE.search, _words_about(mention)))


def _words_about(mention: Mention) -> Iterator[str]:
    """Its clause, and the sentences that introduce its list or its block."""
    yield f"{mention.before} ¤{mention.after}"
    if mention.is_path and mention.block.kind is BlockKind.FENCE:
        yield from words.REMARK_IN_BRACKETS.findall(mention.sentence.lower())  # "cache/  # (planned)"
    for lead in mention.block.leads():
        if lead.kind is not BlockKind.HEADING:
            yield label_text(last_sentence(lead.text.rstrip(". ")))


def _titles(block: Block) -> Iterator[str]:
    return (label_text(section.title) for section in block.section.lineage())
