"""Turns mentions into claims. Whatever a check needs to know of the wording is answered here, once."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from pytest_driftgate.plan.claims import name_facts
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import (
    Claim,
    ClaimedAction,
    CommitClaim,
    DependencyClaim,
    ImportClaim,
    LinesClaim,
    NameClaim,
    PathClaim,
    QuoteClaim,
    SketchedBlock,
    SketchedDefinition,
    SketchedUse,
    TopicClaim,
)
from pytest_driftgate.plan.claims.fences import is_defined_after, replacement_for
from pytest_driftgate.plan.claims.landing import (
    is_edited_by_its_step,
    is_taken_as_made,
    is_where_work_lands,
    may_be_edited_by_its_step,
)
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.model import Block, BlockKind

Shared = dict[str, Any]  # the fields of `Claim` itself

_LISTED = re.compile(r"(?:^|: ?|[§,] ?)$")
_MOST_READ = 600


def freeze(mentions: Sequence[Mention]) -> dict[Mention, Claim]:
    """The claims of one block."""
    claims: dict[Mention, Claim] = {}
    # A home must be frozen before what is in it, and it is a path or stands further on.
    paths = [mention for mention in mentions if mention.is_path]
    others = [mention for mention in mentions if not mention.is_path]
    for mention in (*paths, *reversed(others)):
        home = claims[mention.home] if mention.home else None
        claims[mention] = _BUILDERS[mention.kind](mention, _shared(mention, home))
    return claims


def _shared(mention: Mention, home: Claim | None) -> Shared:
    is_edited = is_edited_by_its_step(mention)
    takes_the_work = is_where_work_lands(mention)
    may_be_edited = not is_edited and not takes_the_work and may_be_edited_by_its_step(mention)
    is_edited = is_edited or may_be_edited
    work = _words_of_work(mention.block) if mention.action.is_work or takes_the_work or is_edited else ""
    clause = f"{mention.before} {mention.after}"
    return {
        "subject": mention.subject,
        "target": mention.target,
        "line": mention.line,
        "sentence": mention.sentence,
        "task": mention.block.section.task,
        "action": mention.action,
        "is_firm": mention.is_firm,
        "is_implied": mention.is_implied,
        "role": mention.role,
        "is_unread": mention.is_unread,
        "is_hedged": mention.is_optional_work or bool(words.HEDGE.search(mention.before)),
        "is_said_absent": bool(words.NEGATED_AFTER.match(mention.after)),
        "is_afterwards": mention.is_afterwards,
        "is_placeholder": bool(words.PLACEHOLDER.search(mention.target)),
        "in_backticks": mention.in_backticks,
        "heads_list_item": not mention.before and bool(mention.block.marker or mention.after.startswith(":")),
        "keeps_users_working": mention.action.is_work and _keeps_users_working(mention),
        "is_left_for_old_users": not mention.action.removes and bool(words.LEFT_FOR_OLD_USERS.search(clause)),
        "is_where_work_lands": takes_the_work,
        "is_edited_by_its_step": is_edited,
        "has_an_unknown_verb": may_be_edited,
        "is_about_comments": bool(words.WORK_ON_COMMENTS.search(work)),
        "allows_stub": bool(words.WORK_ON_A_STUB.search(work)),
        "ranges": mention.ranges,
        "is_approximate": mention.is_approximate,
        "home": home,
    }


def _keeps_users_working(mention: Mention) -> bool:
    sentence = mention.sentence.lower()
    what_follows = mention.block.text[mention.end : mention.end + _MOST_READ].lower()
    if words.KEEPS_USERS_WORKING.search(sentence) or words.KEEPS_AN_OLD_NAME.search(f"{sentence} {what_follows}"):
        return True
    return mention.kind is Kind.NAME and mention.action.removes and _is_bound_again(mention, what_follows)


def _is_bound_again(mention: Mention, what_follows: str) -> bool:
    """An import takes the place of a deleted name, or the task's code gives a renamed one a new definition."""
    if mention.action is ClaimedAction.DELETE:
        name = re.escape(mention.name.lower())
        return re.search(rf"`from [\w.]+ import [\w, ]*\b{name}\b", what_follows) is not None
    return bool(words.GIVES_ANOTHER_NAME.search(mention.before)) and is_defined_after(mention.block, mention.name)


def _words_of_work(block: Block) -> str:
    """What says which kind of work a block orders: itself, the lines that introduce it, and its task's heading."""
    texts = [block.text, *(lead.text for lead in block.leads()), block.section.task.title]
    return " ".join(text[:_MOST_READ] for text in texts).lower()


def _path(mention: Mention, shared: Shared) -> Claim:
    return PathClaim(
        **shared,
        is_listed=bool(_LISTED.search(mention.before)),
        is_link=mention.is_link,
        may_stand_for_any=bool(words.STANDS_FOR_A_NAME.search(mention.target)),
        drawn_in=mention.block if mention.block.kind is BlockKind.FENCE and not mention.is_run else None,
        is_run=mention.is_run,
        is_destination=bool(words.ADDED_TO.search(mention.before)),
        may_go=bool(words.INTO_ANOTHER_SHAPE.match(mention.after) and words.RESHAPES.search(mention.before)),
        has_a_remark=mention.after.lstrip().startswith(("(", "（")),
        is_ticked=mention.is_ticked,
        is_taken_as_made=is_taken_as_made(mention),
    )


def _lines(_mention: Mention, shared: Shared) -> Claim:
    return LinesClaim(**shared)


def _name(mention: Mention, shared: Shared) -> Claim:
    before, after, new = mention.before, mention.after, mention.new_name
    is_of_self = mention.target.startswith("self.") and mention.arguments is None
    is_a_string = not mention.in_backticks and mention.block.text[mention.end : mention.end + 1] == '"'
    is_variable = words.VARIABLE.search(f"{before[-20:]} {after[:25]}") or words.NO_DEFINITION.match(after)
    is_labelled_a_variable = mention.arguments is None and bool(words.LISTS_VARIABLES.match(mention.block.text))
    stays = words.ORDERS_NO_EDIT.search(before) or words.STAYS_AS_IT_IS.search(f"{before} {after}")
    return NameClaim(
        **shared,
        is_distinctive=mention.is_distinctive,
        is_acceptance=mention.is_acceptance,
        is_called_existing=bool(words.CALLED_EXISTING.search(before)),
        says_today=bool(words.PRESENT_TIME.search(before + words.EXISTING_THING.sub("", after))),
        is_left_alone=not mention.action.is_work and bool(stays),
        is_to_be_called=bool(words.ORDERS_A_CALL.search(before)),
        is_put_to_use=bool(words.IS_PUT_TO_USE.search(before) or words.ORDERS_A_USE.search(before)),
        is_only_used=bool(words.ORDERS_A_USE.search(before)),
        is_taken_from_home=mention.home is not None and bool(words.FROM_A_FILE.match(after)),
        is_bracketed=before.endswith("§ (") and after == ")",
        is_variable=bool(is_variable) or is_a_string or is_labelled_a_variable,
        is_parameter=bool(words.PARAMETER_OF.match(after)),
        is_attribute=bool(words.ATTRIBUTE.match(after)) or is_of_self,
        is_called_a_definition=bool(words.CALLED_A_DEFINITION.search(f"{before[-15:]}¤{after[:15]}")),
        possible_packages=frozenset(re.findall(r"[\w-]+", mention.sentence.lower())),
        new_name=new.name if new is not None and new.kind is Kind.NAME else None,
        value=name_facts.value_of(mention),
        signature=name_facts.signature_of(mention),
        signature_change=name_facts.signature_change_of(mention),
        call_orders=name_facts.call_orders_of(mention),
    )


def _code_span(mention: Mention, shared: Shared) -> Claim:
    says_today = bool(words.PRESENT_TIME.search(mention.before))
    return QuoteClaim(**shared, is_stated=says_today and not mention.is_afterwards)


def _code_block(mention: Mention, shared: Shared) -> Claim:
    return QuoteClaim(**shared, is_block=True, is_stated=True, replacement=replacement_for(mention.block))


def _sketch(_mention: Mention, shared: Shared) -> Claim:
    return SketchedBlock(**shared)


def _definition(mention: Mention, shared: Shared) -> Claim:
    return SketchedDefinition(**shared, block_line=mention.block.line)


def _use(_mention: Mention, shared: Shared) -> Claim:
    return SketchedUse(**shared)


def _dependency(mention: Mention, shared: Shared) -> Claim:
    is_changed = bool(words.CHANGES_VERSION.search(words.VERB_OF_TODAY.sub("", mention.before)))
    is_planned = is_changed or mention.action is ClaimedAction.CREATE or mention.is_afterwards
    is_said_to_exist = mention.is_firm and mention.action in (ClaimedAction.EXISTS, ClaimedAction.MODIFY)
    is_said_declared = is_said_to_exist or bool(words.SAYS_DECLARED.search(mention.before))
    return DependencyClaim(
        **shared,
        versions=mention.value or "",
        is_planned=is_planned,
        is_stated=is_said_declared and not is_planned,
        is_aside=mention.target == "python" and not words.STATES_PYTHON.search(mention.before),
    )


def _commit(mention: Mention, shared: Shared) -> Claim:
    is_meant = not mention.is_afterwards and mention.action is not ClaimedAction.DISOWNED
    return CommitClaim(
        **shared,
        is_needed=is_meant and bool(words.BUILDS_ON.search(mention.before)),
        is_to_be_made=bool(words.CREATING.search(mention.before)),
    )


def _import(mention: Mention, shared: Shared) -> Claim:
    return ImportClaim(**shared, module=str(mention.value))


def _topic(_mention: Mention, shared: Shared) -> Claim:
    return TopicClaim(**shared)


_BUILDERS: dict[Kind, Callable[[Mention, Shared], Claim]] = {
    Kind.PATH: _path,
    Kind.LINES: _lines,
    Kind.NAME: _name,
    Kind.CODE: _code_span,
    Kind.QUOTE: _code_block,
    Kind.SKETCH: _sketch,
    Kind.DEFINITION: _definition,
    Kind.USE: _use,
    Kind.REQUIREMENT: _dependency,
    Kind.COMMIT: _commit,
    Kind.IMPORT: _import,
    Kind.TOPIC: _topic,
}
