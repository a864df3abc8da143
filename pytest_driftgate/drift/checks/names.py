"""Checks a claim about a function, a class, a constant or another name."""

import posixpath
import re

from pytest_driftgate.drift.checks.absent_names import check_absent, name_gap
from pytest_driftgate.drift.checks.changed_code import changed_since
from pytest_driftgate.drift.checks.functions import check_call_order, check_signature
from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, found, reinterpreted, unverified
from pytest_driftgate.drift.checks.paths import check_located
from pytest_driftgate.drift.checks.values import check_config_value, check_constant
from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.drift.lookup.moves import arrivals
from pytest_driftgate.drift.lookup.name_lookup import NameLookup
from pytest_driftgate.drift.lookup.symbols import Symbol
from pytest_driftgate.plan.claims.claim import ClaimedAction, NameClaim, Role
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.python import FunctionNode
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category


def check_name(context: CheckContext, claim: NameClaim) -> Outcome:
    if outcome := check_config_value(context, claim):
        return outcome
    is_module = claim.signature is None and context.locate(claim).is_found
    if is_module and (outcome := check_located(context, claim)):
        return outcome
    trees = [tree for tree in (context.now, context.then(claim)) if tree]
    symbol = symbols.symbol_of(claim, trees)
    if symbol is None:
        of_a_variable = _left_its_files(context, claim) if "." in claim.target else None
        return of_a_variable or unverified("it is not a name that this project defines")
    if claim.is_said_absent:
        return unverified("the plan says that it is absent")
    lookup = NameLookup(context, claim, symbol)
    if claim.action is not ClaimedAction.DISOWNED and (outcome := _as_new_work(lookup) or _misplaced(lookup)):
        return outcome
    if outcome := _as_defined(lookup):
        return outcome
    outcome = _as_used(lookup) or check_absent(lookup)
    return outcome if outcome.is_drift else _left_its_files(context, claim) or outcome


def _left_its_files(context: CheckContext, claim: NameClaim) -> Outcome | None:
    """A variable or an attribute has no definition to follow, but history shows where it was spelled."""
    is_more_than_a_word = claim.is_distinctive or not claim.subject.isidentifier()
    if not claim.in_backticks or not is_more_than_a_word or claim.is_hedged or claim.is_afterwards:
        return None
    callee = [] if claim.signature is None else [f"{claim.target}("]
    is_spelled_out = claim.signature is None or bool(claim.signature.arguments)
    return changed_since(context, claim, [*callee, claim.subject] if is_spelled_out else callee)


def _as_defined(lookup: NameLookup) -> Outcome | None:
    if not lookup.places:
        return None
    place = lookup.places[0]
    # An ordinary word may match some far-off definition by chance.
    is_meant = lookup.is_specific or lookup.claim.is_firm or lookup.name.istitle() or place.path in lookup.files_near
    if not is_meant:
        return None
    return _ambiguous(lookup) or _check_facts(lookup, place) or confirmed(lookup.now.quote(place), place)


def _check_facts(lookup: NameLookup, place: Place) -> Outcome | None:
    """Its value, its signature and the order of its calls."""
    now, claim = lookup.now, lookup.claim
    definition = symbols.definition_at(now, lookup.symbol, place)
    if definition is None or (claim.value is None and claim.signature is None and not claim.call_orders):
        return None
    old_definitions = lookup.then.find(place.path, lookup.name, definition.owner) if lookup.then else []
    node = definition.node
    old_node = old_definitions[0].node if old_definitions else None
    if claim.value is not None and definition.is_assignment:
        return check_constant(now, claim.value, place, node, old_node)
    if isinstance(node, FunctionNode):
        return check_signature(now, claim, place, node, old_node) or check_call_order(now, claim, place, node)
    return None


def _as_used(lookup: NameLookup) -> Outcome | None:
    """A parameter, an attribute, a key or an import has no definition, but the code holds it."""
    now, name = lookup.now, lookup.name
    if not lookup.is_specific:
        place = symbols.use(now, name, lookup.files_near, as_text=True)
    elif lookup.is_missing_member():
        return None
    else:
        # A string does not stand in for what is called, or for what used to have a definition.
        was_defined = lookup.then is not None and bool(lookup.then.definers(name))
        as_text = lookup.claim.signature is None and not was_defined
        nearby = [*lookup.files_near, *lookup.task_files]
        place = symbols.use(now, name, nearby, as_text=as_text) or symbols.use(now, name, as_text=as_text)
    return confirmed(now.quote(place), place) if place else None


def _as_new_work(lookup: NameLookup) -> Outcome | None:
    claim, name, intends = lookup.claim, lookup.name, lookup.context.intends
    if not intends.may_create_name(name) and not intends.sketches(name) and not _is_ordered_without_a_verb(lookup):
        return None
    if place := _added_since(lookup):
        return already_done(f"Added since the plan was written: {lookup.now.quote(place)}", place, name)
    if not claim.asserts_creation:
        return None
    if place := _already_defined(lookup):
        return already_done(f"It exists already: {lookup.now.quote(place)}", place, name)
    if lookup.now.holders(name):
        return None
    return confirmed(f"`{name}` is absent, and the plan creates it.")


def _is_ordered_without_a_verb(lookup: NameLookup) -> bool:
    """A plan that lists or describes a name which the code did not hold at all was speaking of its own work."""
    claim, then = lookup.claim, lookup.then
    if then is None or not claim.is_distinctive or not lookup.places or then.holders(lookup.name):
        return False
    if claim.is_hedged or claim.is_called_existing or claim.says_today or claim.action.is_work:
        return False
    return claim.role not in (Role.PLACE, Role.OBJECT) or lookup.context.intends.introduces(lookup.name)


def _added_since(lookup: NameLookup) -> Place | None:
    claim, then = lookup.claim, lookup.then
    if then is None or not lookup.is_specific or claim.action.removes:
        return None
    if claim.is_acceptance and claim.action is not ClaimedAction.CREATE:
        return None  # a criterion is no step to drop
    if lookup.places and not lookup.definitions_in(then):
        return lookup.places[0]
    if not then.holders(lookup.name) and lookup.context.intends.may_create_name(lookup.name):
        return symbols.use(lookup.now, lookup.name, as_text=True)
    return None


def _already_defined(lookup: NameLookup) -> Place | None:
    """A definition counts only where the plan wants it: in its class, its file, or the files of its task."""
    claim, places, home = lookup.claim, lookup.places, lookup.claim.home
    if claim.is_variable:
        return None
    goal = claim.value.goal if claim.value else None
    if goal is not None and places and goal not in lookup.now.quote(places[0]):
        return None
    if isinstance(home, NameClaim) and home.name[:1].isupper():
        members = symbols.definitions(lookup.now, Symbol(lookup.name, owner=home.name))
        return members[0] if members else None
    if home is not None and home.name != "__init__":
        return next((place for place in places if place.path == lookup.home), None)
    if lookup.around.paths_meant:
        return _defined_in_files_meant(lookup)
    return places[0] if len(places) == 1 and claim.is_distinctive else None


def _defined_in_files_meant(lookup: NameLookup) -> Place | None:
    if not lookup.is_specific:
        return None
    places = list(lookup.places)
    if lookup.claim.is_attribute and (attribute := symbols.coined_at(lookup.now, lookup.name)):
        places.append(attribute)
    files = lookup.context.existing(lookup.around.paths_meant)
    return next((place for place in places if place.path in files), None)


def _misplaced(lookup: NameLookup) -> Outcome | None:
    """The name has left the file that the plan has it in, or never was there."""
    name, home, now, then = lookup.name, lookup.home, lookup.now, lookup.then
    if not lookup.is_specific and home is None:
        return None
    is_still_near = any(place.path in lookup.files_near for place in lookup.places)
    if then is not None and not is_still_near:
        for path in lookup.files_near:
            if any(then.definitions(name, [path], lookup.symbol.owner)):
                return _left(lookup, path, then)
    if not _is_said_to_be_defined_there(lookup.claim) or home is None or home not in now.ids:
        return None
    if any(_spells(tree, home, name) for tree in (now, then) if tree):
        return None
    if not lookup.places or lookup.context.intends.may_create_name(name):
        return None
    return _wrong_file(lookup, f"`{name}` is not in {home}.", lookup.places[0])


def _spells(tree: Tree, path: str, name: str) -> bool:
    """In a file of any kind, such as a grammar. The tree's index has only code and settings."""
    return path in tree.holders(name) or bool(re.search(rf"\b{re.escape(name)}\b", "\n".join(tree.lines(path))))


def _is_said_to_be_defined_there(claim: NameClaim) -> bool:
    if claim.is_bracketed and claim.home is not None and claim.home.is_firm:
        return True
    return claim.is_firm and claim.action is not ClaimedAction.CREATE and not claim.is_only_used


def _left(lookup: NameLookup, path: str, then: Tree) -> Outcome | None:
    name, now, intends = lookup.name, lookup.now, lookup.context.intends
    homes = arrivals(lookup.context, lookup.symbol.owner or name, path, then)
    place = next(now.definitions(name, homes, lookup.symbol.owner), None)
    is_to_move = any(other.action is ClaimedAction.RENAME for other in intends.of_name(name))
    # What now seems to be its new home may be that of a namesake.
    is_deleted_as_planned = intends.removes_name(name) and (place is None or len(then.definers(name)) > 1)
    if is_to_move or is_deleted_as_planned or intends.removes_path(path):
        return already_done(f"`{name}` has left {path} already.", place, name)
    if place is not None and intends.creates_path(place.path):
        return already_done(f"`{name}` has moved already: {now.quote(place)}", place, name)
    if place is not None:
        return _wrong_file(lookup, f"`{name}` was in {path} {when(then)}.", place)
    if symbols.use(now, name, [path]):
        return None  # the file may import it now
    if lookup.places and path != lookup.home:
        return None  # the plan may mean another definition
    return name_gap(lookup, f"`{name}` was defined in {path} {when(then)}, and has been removed since.")


def _wrong_file(lookup: NameLookup, lead_in: str, place: Place) -> Outcome:
    state = f"{lead_in} It is at {lookup.now.quote(place)}"
    return found(Category.WRONG_FILE, state, f"Point the plan at {place.path}.", place, lookup.name)


def _ambiguous(lookup: NameLookup) -> Outcome | None:
    """It matters which definition is meant only where the plan changes it, or a criterion calls it."""
    claim, now = lookup.claim, lookup.now
    is_changed = claim.is_firm and (claim.action is ClaimedAction.MODIFY or claim.action.removes)
    is_criterion = claim.is_acceptance and claim.signature is not None
    if not is_changed and not is_criterion:
        return None
    rivals = [place for place in lookup.places if not is_test_path(place.path)]
    if len(rivals) < 2 or _is_settled(lookup, rivals[0]):
        return None
    users = {place: len(now.holders(posixpath.basename(place.path).removesuffix(".py"))) for place in rivals}
    chosen = max(rivals, key=lambda place: users[place])
    is_a_tie = len(set(users.values())) == 1
    why = "the first by path, as nothing tells them apart" if is_a_tie else "whose module the most files mention"
    state = f"`{lookup.name}` fits {len(rivals)} definitions: " + "; ".join(map(now.quote, rivals[:4]))
    return reinterpreted(state, f"Read it as the one in {chosen.path}, {why}. Name the file to settle it.", chosen)


def _is_settled(lookup: NameLookup, likeliest: Place) -> bool:
    """By a file that the plan names, or by another name of that file in the same sentence."""
    named = {*lookup.files_near, *lookup.task_files, *lookup.context.named_files}
    if any(place.path in named for place in lookup.places):
        return True
    return any(likeliest.path in lookup.now.definers(other.name) for other in lookup.around.names)
