"""Where the work of a step lands. Only the check of finished work asks this, as it says nothing of what exists."""

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.reading import is_the_thing, is_uncertain, without_remarks
from pytest_driftgate.repo.paths import is_test_path


def is_where_work_lands(mention: Mention) -> bool:
    """As in "register the route in `a.py`", "`a.py`: add a guard" or "call `f()` from `g()`"."""
    if mention.is_path:
        is_the_place = _is_the_file_of_work(mention)
    else:
        is_the_place = mention.kind is Kind.NAME and _is_the_definition_of_work(mention)
    return is_the_place and not is_uncertain(mention)


def _is_the_file_of_work(file: Mention) -> bool:
    if file.before in ("", "in ", "in ¤ in "):
        return words.ORDER_AFTER_A_FILE.match(file.after) is not None
    before = without_remarks(file.before)
    if words.EXPORTS_FROM.fullmatch(before):
        return not words.GOES_ON_TO_ANOTHER_PLACE.match(file.after)
    if is_test_path(file.target) and words.NAMES_A_TEST_TO_WRITE.fullmatch(before):
        return not words.SAYS_HOW_IT_RUNS.search(f"{before} {file.after}")
    return _ends_an_order(file, before)


def _is_the_definition_of_work(name: Mention) -> bool:
    before = without_remarks(name.before)
    if not name.in_backticks or not is_the_thing(name):
        return False
    if words.ADDS_A_NAME_TO.fullmatch(before):
        return True
    if words.CALLS_A_NAME_FROM.fullmatch(before):
        return name.arguments is not None or name.name.lstrip("_").islower()  # a class may be what it is taken from
    return _ends_an_order(name, before)


def _ends_an_order(place: Mention, before: str) -> bool:
    order = words.ORDERS_WORK_IN.fullmatch(before)
    if order is None or words.GOES_ON_TO_ANOTHER_PLACE.match(place.after):
        return False
    acted_on = order["acted_on"]
    if words.SAYS_WHERE_IT_IS.search(acted_on) or words.OF_OTHER_CODE.search(acted_on):
        return False
    # "Call `f()` in `a.py`" may only say where `f` is. With a caller as well, the file is the caller's.
    if words.ONLY_USES.fullmatch(order["verb"]):
        is_a_function = not place.is_path and place.name.lstrip("_").islower()
        return is_a_function or words.ENDS_IN_A_CALLER.search(acted_on) is not None
    if words.ENDS_IN_WHAT_IS_USED.search(acted_on):
        return False
    return order["edits"] is not None or not words.ENDS_IN_ANOTHER_THING.search(acted_on)
