"""Undeclared scope: files outside the plan that use what it renames, removes or changes the signature of."""

from collections.abc import Iterable, Iterator

from pytest_driftgate.drift.checks.outcome import Outcome, found, unverified
from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.name_lookup import NameLookup
from pytest_driftgate.drift.lookup.planned_files import PlannedFiles
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, NameClaim, PathClaim
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.python import Definition
from pytest_driftgate.repo.signature import Signature
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.repo.users import callers_of_method, importers, users_of
from pytest_driftgate.results.spec import Category


def check_scope(context: CheckContext, claims: Iterable[Claim]) -> Iterator[tuple[Claim, Outcome]]:
    planned = PlannedFiles(context)
    reported: set[tuple[str, str]] = set()  # a plan may give the same order twice
    for claim in claims:
        change = _breaking_change(claim)
        if change is None:
            continue
        for place in _users(context, claim):
            is_named = place.path in planned or _holds_planned_work(context, place.path)
            if not is_named and (claim.name, place.path) not in reported:
                reported.add((claim.name, place.path))
                yield claim, _unnamed_user(context, claim, change, place)


def users_to_update(context: CheckContext) -> set[str]:
    """The files that must change along with what the plan renames, removes or changes the signature of."""
    breaking = list(filter(_breaking_change, context.claims.all))
    in_python = {place.path for claim in breaking for place in _users(context, claim)}
    # Other languages are not parsed, so there it is enough that a file spells the name.
    names = [claim.name for claim in breaking if isinstance(claim, NameClaim) and claim.is_distinctive]
    return in_python | {path for name in names for path in context.now.holders(name) if not path.endswith(".py")}


def _breaking_change(claim: Claim) -> str | None:
    # With line numbers, only a part of the file goes.
    if not isinstance(claim, PathClaim | NameClaim) or claim.is_afterwards or claim.ranges:
        return None
    if claim.asserts_removal:
        return "removes" if claim.action is ClaimedAction.DELETE else "renames or moves"
    if isinstance(claim, NameClaim) and claim.signature_change is not None:
        return "changes the signature of"
    return None


def _unnamed_user(context: CheckContext, claim: Claim, change: str, place: Place) -> Outcome:
    is_covered = context.claims.covers_all_users or (context.claims.covers_tests and is_test_path(place.path))
    is_kept = context.intends.keeps_users_working(claim) or _moves_out_of_a_shim(context, claim)
    if is_covered or is_kept or _old_calls_still_work(context.now, claim):
        return unverified(f"{place.path} uses it; the plan covers such files only in general words")
    state = f"The plan {change} `{claim.target}`, but does not name {context.now.quote(place)}"
    return found(Category.UNDECLARED_SCOPE, state, f"Add {place.path} to the plan.", place)


def _moves_out_of_a_shim(context: CheckContext, claim: Claim) -> bool:
    """A plan that splits a module says once, and not for each name, that the module goes on exporting them."""
    if not isinstance(claim, NameClaim) or claim.action is not ClaimedAction.RENAME or claim.new_name is not None:
        return False
    return any(map(context.intends.keeps_for_old_users, context.now.definers(claim.name)))


def _old_calls_still_work(now: Tree, claim: Claim) -> bool:
    if not isinstance(claim, NameClaim) or claim.signature_change is None:
        return False
    change = claim.signature_change
    place = next(now.definitions(claim.name), None)
    definition = symbols.definition_at(now, symbols.Symbol(claim.name), place) if place else None
    if definition is not None and change.new_arguments is not None:
        old = Signature.of(definition.node)
        new = Signature.parse(change.new_arguments)
        if old and new and new != old:
            return new.accepts_calls_of(old)
    return change.is_said_compatible


def _users(context: CheckContext, claim: Claim) -> list[Place]:
    file = context.locate(claim)
    if file.now is not None:
        is_one_module = file.now.endswith(".py") and not file.rivals
        as_a_package = f"{file.now.removesuffix('.py')}/__init__.py"
        if not is_one_module or context.intends.creates_path(file.now) or context.intends.may_create_path(as_a_package):
            return []
        return list(importers(context.now, file.now))
    if not isinstance(claim, NameClaim):
        return []
    symbol = symbols.symbol_of(claim, [context.now])
    return _users_of_name(NameLookup(context, claim, symbol)) if symbol else []


def _users_of_name(lookup: NameLookup) -> list[Place]:
    claim, now = lookup.claim, lookup.now
    if claim.action is ClaimedAction.DELETE and lookup.context.intends.creates_name(lookup.name):
        return []  # it is written anew
    # "Remove `x` from a.py" takes away a use, unless a.py is where it is defined.
    worked_on = lookup.files_worked_on
    places = [place for place in lookup.places if not worked_on or place.path in worked_on]
    definition = symbols.definition_at(now, lookup.symbol, places[0]) if len(places) == 1 else None
    if definition is None or _has_moved_already(lookup, places[0]):
        return []
    if claim.home is not None and lookup.home is None and claim.home.name != definition.owner:
        return []  # it is said to be in some other class
    if definition.owner:
        return _callers(lookup, places[0].path, definition)
    users = list(users_of(now, places[0].path, lookup.name))
    if claim.signature_change is None or claim.action.removes:
        return users
    return [user for user in users if not _only_passes_it_on(now, user.path, lookup.name)]


def _has_moved_already(lookup: NameLookup, place: Place) -> bool:
    is_a_move = lookup.claim.action is ClaimedAction.RENAME and lookup.claim.new_name is None
    return is_a_move and lookup.then is not None and place.path not in lookup.then.definers(lookup.name)


def _only_passes_it_on(tree: Tree, path: str, name: str) -> bool:
    """A re-export works whatever the signature."""
    module = tree.module(path)
    if module is None:
        return False
    spellings = {name, *(imported.alias for imported in module.imports if imported.name == name)}
    return not any(
        getattr(node, "id", None) in spellings or getattr(node, "attr", None) == name for node in module.nodes
    )


def _callers(lookup: NameLookup, path: str, method: Definition) -> list[Place]:
    """A call does not show its object's class, so either the name is unique or the caller names the class."""
    now, name = lookup.now, lookup.name
    if lookup.claim.is_distinctive and not method.is_assignment and len(now.definers(name)) == 1:
        return list(callers_of_method(now, path, name))
    if not lookup.symbol.owner:
        return []
    return [place for place in callers_of_method(now, path, name) if place.path in now.holders(method.owner)]


def _holds_planned_work(context: CheckContext, path: str) -> bool:
    """A plan may name a file only through a function in it that it changes."""
    module = context.now.module(path)
    if module is None:
        return False
    names = (definition.name for definition in module.definitions)
    return any(context.intends.works_on_name(name) and len(context.now.definers(name)) == 1 for name in names)
