"""Reads what a plan says of a token: that it exists, or that it is to be made, changed or removed.

The nearest cue wins: a mark after the token, the verb that governs it, then the label, list or heading above it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.plan.claims.sentences import label_text
from pytest_driftgate.plan.model import Block, BlockKind, Section, SectionKind

Reading = tuple[ClaimedAction, bool]  # and whether it is firm

_MARKS = (
    (words.MARKED_NEW, ClaimedAction.CREATE),
    (words.MARKED_DELETED, ClaimedAction.DELETE),
    (words.MARKED_MODIFIED, ClaimedAction.MODIFY),
    (words.MARKED_EXISTING, ClaimedAction.EXISTS),
)
_LABELS = (
    (words.LABEL_CREATE, ClaimedAction.CREATE),
    (words.LABEL_MODIFY, ClaimedAction.MODIFY),
    (words.LABEL_DELETE, ClaimedAction.DELETE),
    (words.LABEL_RENAME, ClaimedAction.RENAME),
    (words.LABEL_TOUCH, ClaimedAction.TOUCH),
)
_VERB = re.compile(
    rf"(?<![\w-])(?:(?P<create>{words.CREATE})|(?P<modify>{words.MODIFY})|(?P<delete>{words.DELETE})"
    rf"|(?P<rename>{words.RENAME})|(?P<replace>{words.REPLACE})|(?P<extract>{words.EXTRACT})"
    rf"|(?P<use>{words.USE})|(?P<other>{words.OTHER_VERBS}))(?= |:|$)"
)
_OBJECT_STANCES: dict[str, Reading] = {
    "create": (ClaimedAction.CREATE, True),
    "modify": (ClaimedAction.MODIFY, True),
    "delete": (ClaimedAction.DELETE, True),
    "rename": (ClaimedAction.RENAME, True),
    "replace": (ClaimedAction.DELETE, False),
    "extract": (ClaimedAction.CREATE, False),
}
_EARLIER_OBJECTS = rf"(?:[§¤](?: {words.KIND_OF_THING})?(?:,|,? and|,? or| ?[/+&]) ?{words.FILLER})*"
_DIRECT_OBJECT = re.compile(rf":? ?(?:[a-z][\w-]*,? ){{0,4}}(?:[a-z]+: )?{_EARLIER_OBJECTS}")
_ONLY_FILLER = re.compile(rf":? ?{words.FILLER}{_EARLIER_OBJECTS}")
_ARROW_SIGN = "(?:→|->|=>)"
_NEW = re.compile(
    rf"\bnew (?:[a-z-]+ ){{0,2}}{words.FILLER}$|\bnew(?: {words.KIND_OF_THING})?: $"
    r"|\b(?:called|named|we call|call it) $"
)
_REMARK = re.compile(r" ?\([^()]*\)")


def read_stance(mention: Mention) -> None:
    titles = list(_context(mention))
    mention.acceptance = any(words.ACCEPTANCE.search(title) for title in titles)
    mention.afterwards = mention.acceptance or any(words.AFTERWARDS.search(title) for title in titles)
    denied = words.NEGATED_BEFORE.search(mention.before) or words.NEGATED_AFTER.match(mention.after)
    if denied or any(words.OUT_OF_SCOPE.search(title) for title in titles):
        mention.takes(ClaimedAction.DISOWNED, firm=False)
        return
    action, firm = _marked(mention) or _governed(mention) or _labelled(mention) or _described(mention, titles)
    if mention.ranges and action not in (ClaimedAction.DELETE, ClaimedAction.RENAME):
        action, firm = (
            ClaimedAction.MODIFY if action in (ClaimedAction.TOUCH, ClaimedAction.MODIFY) else ClaimedAction.EXISTS,
            True,
        )
    mention.takes(action, firm=firm and not _is_hedged(mention))


def _label_stance(label: str) -> ClaimedAction | None:
    return next((action for pattern, action in _LABELS if pattern.fullmatch(label)), None)


def _is_hedged(mention: Mention) -> bool:
    nearby = f"{mention.before} {mention.after[:80]}"
    return bool(words.HEDGE.search(nearby) or words.ALTERNATIVE.match(mention.after) or mention.before.endswith(" or "))


def _context(mention: Mention) -> Iterator[str]:
    """The labels that a token stands under, nearest first."""
    block = mention.block
    if ":" in mention.before[:40]:
        yield mention.before.partition(":")[0]
    if block.kind is BlockKind.ROW:
        yield label_text(_column_of(mention))
    for lead in (block, *block.leads()):
        if ":" in lead.text[:60] or lead is not block:
            yield label_text(lead.text.partition(":")[0])[:60]
    yield from _titles(block.section)


@lru_cache(maxsize=256)
def _titles(section: Section) -> tuple[str, ...]:
    """A plan's own title says what it is about, and a task's says what it does. Neither is a label."""
    titles = (label_text(s.title) for s in section.lineage() if s.level != 1 or s.kind is not SectionKind.HEADING)
    return tuple(title for title in titles if not re.match(r"(?:task|step|phase|t-?fix|t\d)\b", title))


def _column_of(mention: Mention) -> str:
    offset = 0
    for cell, column in zip(mention.block.cells, mention.block.columns, strict=False):
        offset += len(cell) + len(" | ")
        if mention.start < offset:
            return column
    return ""


def _marked(mention: Mention) -> Reading | None:
    after = mention.after
    for pattern, action in _MARKS:
        mark = pattern.match(after)
        # "`a.py` (remove constants)" says what happens inside the file.
        if mark and (mention.kind is not Kind.PATH or mark["thing"] in (None, *words.KIND_OF_FILE)):
            return action, True
    if words.CALLED_NEW.match(after):
        return ClaimedAction.CREATE, False
    if "rename" in mention.sentence.lower() and re.match(rf" ?{_ARROW_SIGN} ?[§¤]", after):
        return ClaimedAction.RENAME, True
    if "rename" in mention.sentence.lower() and re.search(rf"[§¤] ?{_ARROW_SIGN} ?$", mention.before):
        return ClaimedAction.CREATE, True
    if words.EXISTING_BEFORE.search(mention.before) and _names_the_thing(mention):
        action, firm = _governed(mention) or (ClaimedAction.EXISTS, True)
        if action in (ClaimedAction.DELETE, ClaimedAction.RENAME):
            return action, firm
        return ClaimedAction.MODIFY if action in (
            ClaimedAction.MODIFY,
            ClaimedAction.TOUCH,
        ) else ClaimedAction.EXISTS, True
    if (new := _NEW.search(mention.before)) and not words.PREPOSITION.search(new[0]):
        return ClaimedAction.CREATE, _is_the_thing(mention) and new[0].startswith("new")
    return None


def _is_the_thing(mention: Mention) -> bool:
    return not words.MERE_USE.match(mention.after) and words.ENDS_THE_OBJECT.match(mention.after) is not None


def _names_the_thing(mention: Mention) -> bool:
    """False for "the existing tests for `x`", where something else is said to exist."""
    return not words.PREPOSITION.search(re.split("existing|current", mention.before)[-1])


def _governed(mention: Mention) -> Reading | None:
    before = _REMARK.sub("", mention.before)
    orders = [verb for verb in _VERB.finditer(before) if words.ORDER_MAY_FOLLOW.search(before, 0, verb.start())]
    if not orders or "(" in before[orders[-1].end() :]:
        return None
    verb, between = str(orders[-1].lastgroup), before[orders[-1].end() :]
    prepositions = list(words.PREPOSITION.finditer(between))
    if not prepositions:
        return _as_object(mention, verb, between)
    if _ONLY_FILLER.fullmatch(between, prepositions[-1].end()):
        return _as_place(mention, verb, prepositions[-1][0], between[: prepositions[-1].start()])
    return None


def _as_object(mention: Mention, verb: str, between: str) -> Reading | None:
    if not _DIRECT_OBJECT.fullmatch(between):
        return None
    if verb not in _OBJECT_STANCES:
        is_code = mention.arguments is not None or (mention.in_backticks and "reuse" in mention.before)
        # "Call `x()` on the response" is a method of something that we cannot see.
        is_used = verb == "use" and is_code and _ONLY_FILLER.fullmatch(between) and not mention.after.startswith(" on ")
        mention.implied = bool(is_used)
        return (ClaimedAction.EXISTS, True) if is_used and not mention.afterwards else None
    if verb == "extract" and re.match(r" (?:to|into) §", mention.after):
        return ClaimedAction.RENAME, False
    action, firm = _OBJECT_STANCES[verb]
    if action is ClaimedAction.MODIFY and mention.kind is Kind.PATH:
        return action, True
    is_plain = _ONLY_FILLER.fullmatch(between) or re.search(rf"{words.KIND_OF_THING}:? {_EARLIER_OBJECTS}$", between)
    direct = _is_the_thing(mention) and not words.USE_BEFORE.search(between.replace("test file", ""))
    if mention.kind is Kind.PATH and re.match(r" (?:to|from|as) (?!\S*/)", mention.after) and verb != "rename":
        direct = direct and verb == "create" and not re.search(r"\badd\b", mention.before)  # added to a list, not made
    says_new = re.search(r"\b(?:add|create)\b", mention.before)
    is_rewrite = verb == "create" and mention.after.startswith(" as ") and not says_new
    is_clear = is_plain or (action is not ClaimedAction.MODIFY and ":" not in between[1:])
    return action, firm and direct and bool(is_clear) and not is_rewrite


def _as_place(mention: Mention, verb: str, preposition: str, acted_on: str) -> Reading | None:
    is_path = mention.kind is Kind.PATH
    if verb == "rename" and preposition in ("to", "into", "as"):
        same_kind = (mention.kind.value in acted_on) and not (is_path and "¤" in acted_on)
        if same_kind and preposition != "into":
            return ClaimedAction.CREATE, True
        return ClaimedAction.TOUCH if is_path else ClaimedAction.CREATE, False
    is_substitute = verb in ("replace", "extract") and preposition in ("with", "by", "to", "as")
    is_product = verb in ("replace", "extract", "modify") and preposition == "into"
    if is_substitute or is_product:
        return ClaimedAction.TOUCH if is_path else ClaimedAction.CREATE, False
    if preposition not in words.PLACE_PREPOSITIONS or verb in ("use", "other"):
        return None
    if verb in ("create", "extract"):
        gets_a_part = not is_path and re.search(r"\b(?:param(?:eter)?|argument|method)s? $", acted_on) is not None
        return (
            (ClaimedAction.TOUCH if is_path else ClaimedAction.MODIFY, gets_a_part)
            if preposition not in ("from", "of")
            else None
        )
    if preposition in ("to", "into"):
        return None
    is_close = len(acted_on.split()) <= 5 and not words.PREPOSITION.search(acted_on)
    return ClaimedAction.MODIFY, is_close and (is_path or mention.arguments is not None)


def _labelled(mention: Mention) -> Reading | None:
    """A token that a label, a list's first line, a table or a heading announces."""
    label, colon, rest = _REMARK.sub("", mention.before).rpartition(":")
    if not _ONLY_FILLER.fullmatch(rest) and not (mention.kind is Kind.PATH and re.fullmatch(r"[ §,\[\]]*", rest)):
        return None
    action = _label_stance(label.rpartition(":")[2].strip()) if colon else None
    if action in (None, ClaimedAction.TOUCH) and (not colon or action or label.startswith("path")):
        action = _announced(mention) or action
    if action is None or (mention.kind is not Kind.PATH and action is ClaimedAction.TOUCH):
        return None
    return action, _is_the_thing(mention) or mention.kind is Kind.PATH


def _announced(mention: Mention) -> ClaimedAction | None:
    block = mention.block
    if block.kind is BlockKind.ROW:
        labels = (re.sub(r"(?<=[A-Z]{3}):.*", "", text) for text in (_column_of(mention), *block.cells))
        stances = [_label_stance(label_text(label)) for label in labels]
        specific = next((action for action in stances if action not in (None, ClaimedAction.TOUCH)), None)
        is_first_of_its_kind = not any(n.kind is mention.kind and n.start < mention.start for n in mention.neighbours)
        if _column_of(mention).lower() in ("change", "changes", "update"):
            return None
        return (specific or _heading_stance(block.section) or stances[0]) if is_first_of_its_kind else stances[0]
    if block.lead is not None:
        return _lead_stance(block.lead)
    in_label = block.section.kind is not SectionKind.HEADING
    return _heading_stance(block.section) if block.marker or in_label else None


def _heading_stance(section: Section) -> ClaimedAction | None:
    is_artifact = section.title == "path" and section.parent is not None
    return ClaimedAction.TOUCH if is_artifact else _label_stance(label_text(section.title))


def _lead_stance(lead: Block) -> ClaimedAction | None:
    text = _REMARK.sub("", label_text(re.split(r"[.!?]\s", lead.text)[-1]))
    if action := _label_stance(text):
        return action
    # "Define two worker functions:" announces its items. "Create `a.py` with:" and "Add tests for:" do not.
    order = _VERB.match(text)
    if order and order.lastgroup in ("create", "delete") and not words.PREPOSITION.search(text):
        is_about_things = re.search(rf"(?<!\w){words.KIND_OF_THING}$|the following$", text)
        return _OBJECT_STANCES[order.lastgroup][0] if is_about_things else None
    return None


def _described(mention: Mention, titles: list[str]) -> Reading:
    """What is left: statements about the token, which give no order."""
    before, after = mention.before, mention.after
    if (removal := words.ORDERED_REMOVAL.match(after)) and re.fullmatch(rf"(?:in §,? )?{words.FILLER}", before):
        return ClaimedAction.RENAME if removal[
            "rename"
        ] else ClaimedAction.DELETE, not mention.afterwards and " from " not in after
    if re.search(r"\brenamed (?:to|as) $", before):
        return ClaimedAction.CREATE, False
    if words.PASSIVE_DELETED.match(after):
        return ClaimedAction.DELETE, False
    if words.PASSIVE_CREATED.match(after):
        return ClaimedAction.CREATE, False
    if not mention.afterwards and not words.FUTURE_TIME.search(before + after[:40]):
        if words.EXISTING_AFTER.match(after):
            return ClaimedAction.EXISTS, True
        is_subject = words.PRESENT_TENSE.match(after) and re.fullmatch(r"(?:(?:today|currently),? )?(?:the )?", before)
        if is_subject or words.IS_CALLED_BY.search(before):
            is_today = words.PRESENT_TIME.search(before + after) or any(map(words.PRESENT_STATE.search, titles))
            mention.implied = not is_today
            return ClaimedAction.EXISTS, True
    if words.REMOVING.search(before) and _ONLY_FILLER.fullmatch(words.REMOVING.split(before)[-1].removeprefix(" of")):
        return ClaimedAction.DELETE, False
    if words.CREATING.search(before[-50:]) and not words.PREPOSITION.search(words.CREATING.split(before)[-1]):
        return ClaimedAction.CREATE, False
    return ClaimedAction.MENTION, False
