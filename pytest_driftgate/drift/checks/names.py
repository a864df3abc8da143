"""Checks a claim about a function, a class, a constant or another name."""

import re

from pytest_driftgate.drift.checks.absent_names import check_absent, name_gap
from pytest_driftgate.drift.checks.facts import check_config_value, check_facts
from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, found, reinterpreted, unverified
from pytest_driftgate.drift.checks.paths import check_path
from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.drift.lookup.moves import arrivals
from pytest_driftgate.drift.lookup.name_claim import NameClaim
from pytest_driftgate.drift.lookup.symbols import Symbol
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category

_NOT_A_DEFINITION = re.compile(r"\b(?:param(?:eter)?|arg(?:ument)?|kwarg|option|flag|key|column|variable)s?\b")


def check_name(context: CheckContext, mention: Mention) -> Outcome:
    if outcome := check_config_value(context, mention):
        return outcome
    as_module = context.locate(mention)
    if (as_module.then or as_module.now) and mention.arguments is None:
        return check_path(context, mention)
    symbol = symbols.symbol_of(mention, filter(None, (context.now, context.then(mention))))
    if symbol is None:
        return unverified("it is not a name that this project defines")
    return _check(NameClaim(context, mention, symbol))


def _check(claim: NameClaim) -> Outcome:
    if words.NEGATED_AFTER.match(claim.mention.after):
        return unverified("the plan says that it is absent")
    if claim.mention.action is not ClaimedAction.DISOWNED and (outcome := _as_new_work(claim) or _misplaced(claim)):
        return outcome
    if claim.places:
        first = claim.places[0]
        if claim.is_specific or first.path in claim.files_near or claim.name.istitle() or claim.mention.firm:
            return _ambiguous(claim) or check_facts(claim.context, claim.mention, claim.symbol, first)
    if not claim.is_specific:
        place = symbols.use(claim.now, claim.name, claim.files_near, as_text=True)
        return confirmed(claim.now.quote(place), place) if place else check_absent(claim)
    was_defined = claim.then is not None and bool(claim.then.definers(claim.name))
    as_text = claim.mention.arguments is None and not was_defined
    nearby = [*claim.files_near, *claim.task_files]
    place = symbols.use(claim.now, claim.name, nearby, as_text=as_text)
    place = place or symbols.use(claim.now, claim.name, as_text=as_text)
    if place is not None and not claim.is_missing_member():
        return confirmed(claim.now.quote(place), place)
    return check_absent(claim)


def _as_new_work(claim: NameClaim) -> Outcome | None:
    mention, intends = claim.mention, claim.context.intends
    if not intends.may_create_name(claim.name) and not intends.sketches(claim.name):
        return None
    if not claim.is_specific and not mention.asserts_creation:
        return None
    if (
        claim.then is not None
        and not mention.removes
        and (mention.action is ClaimedAction.CREATE or not mention.acceptance)
    ):
        is_new = bool(claim.places) and not claim.definitions_in(claim.then)
        place = claim.places[0] if is_new else None
        if place is None and not claim.then.holders(claim.name) and intends.may_create_name(claim.name):
            place = symbols.use(claim.now, claim.name, as_text=True)
        if place is not None and claim.is_specific:
            return already_done(f"Added since the plan was written: {claim.now.quote(place)}", place, claim.name)
    if not mention.asserts_creation:
        return None
    if place := _already_defined(claim):
        return already_done(f"It exists already: {claim.now.quote(place)}", place, claim.name)
    return None if claim.now.holders(claim.name) else confirmed(f"`{claim.name}` is absent, and the plan creates it.")


def _already_defined(claim: NameClaim) -> Place | None:
    mention = claim.mention
    if mention.goal is not None and claim.places and mention.goal not in claim.now.quote(claim.places[0]):
        return None
    if _NOT_A_DEFINITION.search(f"{mention.before[-20:]} {mention.after[:25]}"):
        return None
    if mention.home is not None and mention.home.name[:1].isupper() and mention.home.kind is Kind.NAME:
        return next(iter(symbols.definitions(claim.now, Symbol(claim.name, owner=mention.home.name))), None)
    if mention.home is not None and mention.home.name != "__init__":
        return next((place for place in claim.places if place.path == claim.home), None)
    if wanted := claim.context.claims.paths_meant(mention):
        files = {claim.context.locate(path).now for path in wanted}
        is_attribute = re.match(r" (?:attribute|field)\b", mention.after)
        attribute = symbols.coined_at(claim.now, claim.name) if is_attribute else None
        return next((p for p in (*claim.places, attribute) if p and p.path in files and claim.is_specific), None)
    return claim.places[0] if len(claim.places) == 1 and mention.is_distinctive else None


def _misplaced(claim: NameClaim) -> Outcome | None:
    """The name has left the file that the plan has it in, or never was there."""
    if not claim.is_specific and claim.home is None:
        return None
    mention, home, then = claim.mention, claim.home, claim.then
    if then is not None:
        held = [path for path in claim.files_near if any(then.definitions(claim.name, [path], claim.symbol.owner))]
        if held and not any(place.path in claim.files_near for place in claim.places):
            return _left(claim, held[0], then)
    is_only_used = re.search(r"\b(?:call|invoke|reuse|use)\b", mention.before)
    is_placed = mention.firm and mention.action is not ClaimedAction.CREATE and not is_only_used
    is_bracketed = mention.before.endswith("§ (") and mention.after == ")" and mention.home and mention.home.firm
    if not (is_placed or is_bracketed) or home not in claim.now.ids or home in claim.now.holders(claim.name):
        return None
    if not claim.places or claim.context.intends.may_create_name(claim.name):
        return None
    if then and home in then.holders(claim.name):
        return None
    return _wrong_file(claim, f"`{claim.name}` is not in {home}.", claim.places[0])


def _left(claim: NameClaim, path: str, then: Tree) -> Outcome | None:
    homes = arrivals(claim.symbol.owner or claim.name, then, claim.now)
    place = next(claim.now.definitions(claim.name, homes, claim.symbol.owner), None)
    intends = claim.context.intends
    is_to_move = any(other.action is ClaimedAction.RENAME for other in intends.of_name(claim.name))
    if is_to_move or (place is None and intends.removes_name(claim.name)) or intends.removes_path(path):
        return already_done(f"`{claim.name}` has left {path} already.", place, claim.name)
    if place is not None and intends.creates_path(place.path):
        return already_done(f"`{claim.name}` has moved already: {claim.now.quote(place)}", place, claim.name)
    if place is not None:
        return _wrong_file(claim, f"`{claim.name}` was in {path} {when(then)}.", place)
    if symbols.use(claim.now, claim.name, [path]) or (claim.places and path != claim.home):
        return None
    return name_gap(claim, f"`{claim.name}` was defined in {path} {when(then)}, and has been removed since.")


def _wrong_file(claim: NameClaim, lead_in: str, place: Place) -> Outcome:
    state = f"{lead_in} It is at {claim.now.quote(place)}"
    return found(Category.WRONG_FILE, state, f"Point the plan at {place.path}.", place, claim.name)


def _ambiguous(claim: NameClaim) -> Outcome | None:
    is_changed = claim.mention.firm and claim.mention.action in (
        ClaimedAction.MODIFY,
        ClaimedAction.DELETE,
        ClaimedAction.RENAME,
    )
    if not (is_changed or (claim.mention.acceptance and claim.mention.arguments is not None)):
        return None
    rivals = [place for place in claim.places if not is_test_path(place.path)]
    for settles in (claim.files_near, claim.task_files, claim.context.named_files):
        if any(place.path in settles for place in claim.places):
            return None
    names_beside = (other.name for other in claim.mention.neighbours if other.kind is Kind.NAME)
    if len(rivals) < 2 or any(rivals[0].path in claim.now.definers(name) for name in names_beside):
        return None
    users = {place: len(claim.now.holders(place.path.rpartition("/")[2].removesuffix(".py"))) for place in rivals}
    chosen = max(rivals, key=users.__getitem__)
    is_a_tie = len(set(users.values())) == 1
    why = "the first by path, as nothing tells them apart" if is_a_tie else "whose module the most files mention"
    state = f"`{claim.name}` fits {len(rivals)} definitions: " + "; ".join(map(claim.now.quote, rivals[:4]))
    return reinterpreted(state, f"Read it as the one in {chosen.path}, {why}. Name the file to settle it.", chosen)
