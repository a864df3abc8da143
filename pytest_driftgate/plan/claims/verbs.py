"""Reads the order that governs a token: "delete `x`", "add a flag to `x`"."""

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.reading import Reading, is_the_thing, without_remarks
from pytest_driftgate.repo.paths import is_test_path

# What becomes of a verb's object, by the name of the verb's group in `words.VERB`.
OBJECT_READINGS = {
    "create": Reading(ClaimedAction.CREATE, firm=True),
    "modify": Reading(ClaimedAction.MODIFY, firm=True),
    "delete": Reading(ClaimedAction.DELETE, firm=True),
    "rename": Reading(ClaimedAction.RENAME, firm=True),
    "replace": Reading(ClaimedAction.DELETE, firm=False),
    "extract": Reading(ClaimedAction.CREATE, firm=False),
}
_MOST_WORDS_ACTED_ON = 5


def by_verb(mention: Mention) -> Reading | None:
    before = without_remarks(mention.before)
    orders = [verb for verb in words.VERB.finditer(before) if words.ORDER_MAY_FOLLOW.search(before, 0, verb.start())]
    if not orders or words.MAKES_NO_EDIT.search(f"{before}¤{mention.after}"):
        return None
    verb = str(orders[-1].lastgroup)
    between = before[orders[-1].end() :]
    if "(" in between:
        return None  # the token is in a remark, out of the verb's reach
    return _governed(mention, verb, between) or _among_things_removed(mention, verb, between)


def _among_things_removed(mention: Mention, verb: str, between: str) -> Reading | None:
    """As in "delete the probe in `a.py` and the `x` constant". Too loose to be an order, but it explains an absence."""
    if verb not in ("delete", "replace") or mention.kind is not Kind.NAME or words.ENDS_A_REMOVAL.search(between):
        return None
    entry = words.LIST_SEPARATOR.split(between)[-1]
    if words.PREPOSITION.search(entry) or len(entry.split()) > _MOST_WORDS_ACTED_ON:
        return None
    return Reading(ClaimedAction.DELETE, firm=False) if is_the_thing(mention) else None


def _governed(mention: Mention, verb: str, between: str) -> Reading | None:
    prepositions = list(words.PREPOSITION.finditer(between))
    if not prepositions:
        return _as_object(mention, verb, between)
    last = prepositions[-1]
    if not words.ONLY_FILLER.fullmatch(between, last.end()):
        return None
    acted_on = between[: last.start()]
    if words.ONLY_A_USE.search(acted_on) and last[0] in words.BEFORE_A_DESTINATION:
        return None
    return _as_result(mention, verb, last[0], acted_on) or _as_place(mention, verb, last[0], acted_on)


def _as_object(mention: Mention, verb: str, between: str) -> Reading | None:
    if not words.DIRECT_OBJECT.fullmatch(between):
        return None
    if verb not in OBJECT_READINGS:
        mention.is_implied = verb == "use" and _is_called(mention, between)
        if mention.is_implied and not mention.is_afterwards:
            return Reading(ClaimedAction.EXISTS, firm=True)
        return None
    if verb == "extract" and words.INTO_A_FILE.match(mention.after):
        return Reading(ClaimedAction.RENAME, firm=False)
    if verb == "rename" and words.TO_WORK_OTHERWISE.match(mention.after):
        return Reading(ClaimedAction.MODIFY, firm=True)
    if _is_mocked(mention):
        return None
    if words.MAKES.search(mention.before) and words.A_NEW_QUALITY.match(mention.after):
        return Reading(ClaimedAction.MODIFY, firm=False)
    action, firm = OBJECT_READINGS[verb]
    if action is ClaimedAction.MODIFY and mention.is_path:
        return Reading(action, firm=True)
    is_near = _is_near(action, between)
    if action is ClaimedAction.MODIFY and not is_near and between.startswith(":"):
        return None  # the label is the file's, and a verb that we do not know follows it
    return Reading(action, firm and is_near and _is_whole_object(mention, verb, between))


def _is_mocked(mention: Mention) -> bool:
    """As in "write a test: patch `f` to return 1"."""
    is_patched = words.PATCHES.search(mention.before) and words.TO_ACT_AS_A_MOCK.match(mention.after)
    return bool(is_patched and not mention.is_path and words.SPEAKS_OF_TESTS.search(mention.block.text))


def _is_called(mention: Mention, between: str) -> bool:
    if words.ON_AN_OBJECT.match(mention.after):
        return False  # a method of something that we cannot see
    is_reused = mention.in_backticks and words.REUSES.search(mention.before)
    is_code = mention.arguments is not None or is_reused
    return bool(is_code and words.ONLY_FILLER.fullmatch(between))


def _is_whole_object(mention: Mention, verb: str, between: str) -> bool:
    """Whether the verb acts on the thing itself, and not on a use of it or on its place in a list."""
    if not is_the_thing(mention) or words.USE_BEFORE.search(words.FILE_OF_TESTS.sub("", between)):
        return False
    is_list_entry = mention.is_path and verb != "rename" and words.TO_NO_FOLDER.match(mention.after)
    if is_list_entry and (verb != "create" or words.ADDS.search(mention.before)):
        return False
    is_rewrite = verb == "create" and words.AS_SOMETHING_ELSE.match(mention.after)
    return not is_rewrite or words.ADDS_OR_CREATES.search(mention.before) is not None


def _is_near(action: ClaimedAction, between: str) -> bool:
    """In "fix rounding `x`", the other words may be the true object."""
    if words.ONLY_FILLER.fullmatch(between) or words.ENDS_IN_KIND_OF_THING.search(between):
        return True
    return action is not ClaimedAction.MODIFY and ":" not in between[1:]


def _as_result(mention: Mention, verb: str, preposition: str, acted_on: str) -> Reading | None:
    """What something else becomes: "rename `a` to `x`", "replace `a` with `x`"."""
    is_new_name = verb == "rename" and preposition in words.BEFORE_A_NEW_NAME
    # A name that is moved to a file does not make that file.
    is_same_kind = mention.kind.value in acted_on and not (mention.is_path and Kind.NAME.value in acted_on)
    if is_new_name and is_same_kind:
        return Reading(ClaimedAction.CREATE, firm=True)
    if verb == "create" and preposition == "with" and _is_a_member_of_what_is_made(mention, acted_on):
        return Reading(ClaimedAction.CREATE, firm=True)
    is_substitute = verb in ("replace", "extract") and preposition in words.BEFORE_A_SUBSTITUTE
    is_product = verb in ("rename", "replace", "extract", "modify") and preposition in words.BEFORE_A_PRODUCT
    if is_new_name or is_substitute or is_product:
        return Reading(ClaimedAction.TOUCH if mention.is_path else ClaimedAction.CREATE, firm=False)
    return None


def _is_a_member_of_what_is_made(mention: Mention, acted_on: str) -> bool:
    """As in "create `a.py` with `f()` and `g()`", or "create the `Cart` class with `add()` and `clear()` methods"."""
    is_a_plain_function = mention.arguments is not None and "." not in mention.target
    if is_a_plain_function and words.A_CLASS.search(acted_on) and words.ARE_METHODS.match(mention.after):
        return True
    return is_a_plain_function and acted_on.endswith(f"{Kind.PATH.value} ") and is_the_thing(mention)


def _is_only_its_subject(mention: Mention, preposition: str, acted_on: str) -> bool:
    """The work is on its tests or its callers, which lie elsewhere."""
    if preposition == "of":
        return words.OF_ITS_USES.search(acted_on) is not None
    is_tested_code = mention.is_path and mention.target.endswith(".py") and not is_test_path(mention.target)
    return is_tested_code and words.ABOUT_ITS_TESTS.match(acted_on) is not None


def _as_place(mention: Mention, verb: str, preposition: str, acted_on: str) -> Reading | None:
    """Where the work is done: "fix the rounding in `x`"."""
    if preposition not in words.PLACE_PREPOSITIONS or verb not in OBJECT_READINGS:
        return None
    if _is_only_its_subject(mention, preposition, acted_on):
        return None
    if verb in ("create", "extract"):
        if preposition in words.BEFORE_A_SOURCE:
            return None
        if mention.is_path:
            return Reading(ClaimedAction.TOUCH, firm=False)
        if words.ANOTHER_CLAUSE.search(acted_on):
            return None
        return Reading(ClaimedAction.MODIFY, firm=words.GETS_A_PART.search(acted_on) is not None)
    if preposition in words.BEFORE_A_DESTINATION:
        return None
    is_close = len(acted_on.split()) <= _MOST_WORDS_ACTED_ON and not words.PREPOSITION.search(acted_on)
    is_code = mention.is_path or mention.arguments is not None
    return Reading(ClaimedAction.MODIFY, firm=is_close and is_code)
