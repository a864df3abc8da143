"""Reads what a plan says about a name besides its action: its value, its signature and the order of its calls."""

import re

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import (
    CallOrderClaim,
    ClaimedAction,
    SignatureChange,
    SignatureClaim,
    ValueClaim,
)
from pytest_driftgate.plan.claims.mention import Kind, Mention

_LOOKS_DECLARED = re.compile(r"^(?:async )?def |->|: ")


def value_of(mention: Mention) -> ValueClaim | None:
    if mention.value is None and mention.goal is None:
        return None
    if words.PLACEHOLDER_VALUE.search(f"{mention.value} {mention.goal}"):
        return None
    is_ordered = words.ORDERS_A_VALUE.fullmatch(mention.before) is not None
    return ValueClaim(mention.value, mention.goal, _is_stated(mention), is_ordered)


def signature_of(mention: Mention) -> SignatureClaim | None:
    if mention.arguments is None:
        return None
    nearby = mention.before + mention.after[:30]
    is_declaration = _LOOKS_DECLARED.search(mention.subject) or words.DECLARES.search(nearby)
    return SignatureClaim(mention.arguments, is_stated=bool(is_declaration) and _is_stated(mention))


def signature_change_of(mention: Mention) -> SignatureChange | None:
    if mention.action is not ClaimedAction.MODIFY or words.HEDGE.search(mention.before):
        return None
    if words.ANOTHERS_SIGNATURE.search(mention.before):
        return None
    namesakes = [other for other in (mention, *mention.neighbours) if other.name == mention.name]
    shown = [other.arguments for other in namesakes if other.arguments]
    is_shown = mention.arguments and len(set(shown)) > 1 and not words.AT_A_CALL.search(mention.before)
    is_said = words.SIGNATURE_CHANGE.search(f"{mention.before}¤{mention.after[:60]}")
    if not is_shown and not is_said:
        return None
    # The task's code comes last, so it wins over the sentence.
    task = mention.block.section.task.text
    shown += re.findall(rf"def {re.escape(mention.name)}\((.{{0,2000}}?)\)(?: ->[^\n]{{1,200}})?:", task, re.DOTALL)
    keeps_old_calls = words.KEEPS_USERS_WORKING.search(task.lower()) or words.GIVES_A_DEFAULT.search(task)
    is_compatible = keeps_old_calls and not words.REQUIRED.search(mention.sentence)
    return SignatureChange(shown[-1] if shown else None, bool(is_compatible))


def call_orders_of(mention: Mention) -> tuple[CallOrderClaim, ...]:
    """For "`f` calls `a` before `b`", read on the mention of `f`."""
    names = [other for other in mention.neighbours if other.kind is Kind.NAME]
    orders = []
    for first in names:
        relation = words.CALL_ORDER.match(first.after)
        if relation is None or not words.DESCRIBES_CALLS.search(first.before + relation[0]):
            continue
        second = next((other for other in names if other.start > first.start), None)
        if second is None or not _is_about_today(mention) or not _is_about_today(first):
            continue
        early, late = (second, first) if relation["reversed"] else (first, second)
        orders.append(CallOrderClaim(early.name, late.name))
    return tuple(orders)


def _is_about_today(mention: Mention) -> bool:
    if mention.is_afterwards or mention.action not in (ClaimedAction.EXISTS, ClaimedAction.MENTION):
        return False
    if words.CONDITION.search(mention.before) or words.SETS_A_VALUE.search(mention.before):
        return False
    clause = f"{mention.before} {mention.after}"
    return not words.FUTURE_TIME.search(clause) and not words.HEDGE.search(clause)


def _is_stated(mention: Mention) -> bool:
    """Said of today's code in as many words, where a plain mention may describe the goal."""
    if not _is_about_today(mention):
        return False
    if mention.action is ClaimedAction.EXISTS or words.PRESENT_TIME.search(f"{mention.before} {mention.after[:40]}"):
        return True
    if mention.home is not None and (mention.home.ranges or words.CONTAINS.search(mention.before)):
        return True
    return any(words.PRESENT_STATE.search(section.title.lower()) for section in mention.block.section.lineage())
