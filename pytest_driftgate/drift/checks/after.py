"""Stage `after`: was each deliverable carried out?"""

import ast

from pytest_driftgate.drift.checks.dependencies import satisfying
from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, found, unverified
from pytest_driftgate.drift.checks.values import same_value, value_now
from pytest_driftgate.drift.lookup import resolve, symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.name_lookup import NameLookup
from pytest_driftgate.drift.lookup.symbols import Symbol
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, CommitClaim, DependencyClaim, NameClaim, PathClaim
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category


class Delivery:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._base = context.now
        self._work = context.history.work
        self._changed = {path for path in self._work.ids if path not in self._base.ids}
        for file in context.project.change.files:
            self._changed.update(file.names)

    def check(self, claim: Claim, at_base: Outcome) -> Outcome:
        """`at_base` is the claim as checked against the base, which stands unless the work tree says more."""
        if isinstance(claim, NameClaim) and (outcome := self._new_value(claim)):
            return outcome
        if claim.action.is_work and (outcome := self._deliverable(claim)):
            # Work that was done does not make a wrong line number right.
            has_drifted = at_base.category in (Category.LINE_REF, Category.REINTERPRETATION)
            return at_base if has_drifted and outcome.category is Category.CONFIRMED else outcome
        # What is confirmed at no path is an absent thing that the plan creates.
        is_confirmed = at_base.category is Category.CONFIRMED
        is_to_be_made = is_confirmed and at_base.path is None and not isinstance(claim, CommitClaim)
        was_not_found = is_to_be_made or at_base.category in (Category.GAP, None)
        if was_not_found and (place := self._made_by_the_change(claim)):
            return confirmed("It is new in this change.", place)
        if is_to_be_made:
            return unverified("the plan creates it, and it is still absent")
        return at_base

    def _made_by_the_change(self, claim: Claim) -> Place | str | None:
        if not isinstance(claim, NameClaim):
            return next((path for path in self._context.candidates(claim, self._work) if path not in self._base), None)
        if self._base.holders(claim.name):
            return None
        return symbols.use(self._work, claim.name, as_text=True)

    def _new_value(self, claim: NameClaim) -> Outcome | None:
        work, value = self._work, claim.value
        if value is None or value.goal is None or claim.is_hedged or claim.is_afterwards:
            return None
        symbol = symbols.symbol_of(claim, [work])
        if symbol is None or not work.definers(claim.name):
            return None
        places = NameLookup(self._context, claim, symbol).definitions_in(work)
        if len(places) != 1:
            return None
        [place] = places
        actual = value_now(work, symbol, place)
        if actual is None:
            return None
        if same_value(actual, value.goal):
            return confirmed(work.quote(place), place)
        return _not_done(f"It is not {value.goal}: {work.quote(place)}", place) if value.is_ordered else None

    def _deliverable(self, claim: Claim) -> Outcome | None:
        if isinstance(claim, PathClaim):
            return self._file(claim)
        if isinstance(claim, DependencyClaim):
            return self._dependency(claim)
        if isinstance(claim, NameClaim) and claim.is_firm:
            return self._name(claim)
        return None

    def _dependency(self, claim: DependencyClaim) -> Outcome | None:
        if not claim.asserts_creation or "." not in claim.versions:  # `retries>=3` may be a comparison
            return None
        if declared := satisfying(self._work, claim):
            return confirmed(self._work.quote(declared.place), declared.place)
        return _not_done(f"{claim.subject} is not declared.")

    def _file(self, claim: PathClaim) -> Outcome | None:
        context = self._context
        spelled = resolve.normal(claim.target)
        if resolve.is_outside(claim.target) or spelled.startswith("..") or spelled in context.ignored:
            return None
        today = context.candidates(claim, self._work)
        before = context.candidates(claim, self._base)
        if not today and claim.is_placeholder:
            return None
        if claim.action.removes:
            return self._removed_file(claim, spelled, today, before)
        if claim.action is ClaimedAction.CREATE and today:
            return confirmed(f"{today[0]} exists.", today[0])
        touched = next(filter(self._is_changed, [*today, *before]), None)
        if touched is not None and (today or context.intends.removes_path(touched)):
            return confirmed(f"{touched} changed.", touched)
        may_be_no_file = not before and "/" not in spelled and not spelled.endswith(".py")
        if not claim.is_firm or may_be_no_file:
            return unverified("it did not change, but the plan does not firmly say that it will")
        if today and claim.action is ClaimedAction.MODIFY:
            return _not_done(f"{today[0]} has not changed since the base.", today[0])
        if today:
            return confirmed(f"{today[0]} exists.", today[0])
        if claim.action is ClaimedAction.MODIFY and not before:
            return None  # the check against the base has said why it is missing
        return _not_done(f"{spelled} does not exist.")

    def _removed_file(self, claim: PathClaim, spelled: str, today: list[str], before: list[str]) -> Outcome | None:
        if not claim.is_firm or len(before) > 1:
            return None
        left = [path for path in today if path in before]
        if not left:
            return confirmed(f"{spelled} is gone.")
        if self._context.intends.creates_path(spelled):
            return None  # it was to be replaced
        return _not_done(f"{left[0]} is still there.", left[0])

    def _is_changed(self, path: str) -> bool:
        return path in self._changed or any(name.startswith(f"{path}/") for name in self._changed)

    def _name(self, claim: NameClaim) -> Outcome | None:
        symbol = symbols.symbol_of(claim, [self._work, self._base])
        if symbol is None:
            return None
        lookup = NameLookup(self._context, claim, symbol)
        return self._new_name(lookup) if claim.action is ClaimedAction.CREATE else self._existing_name(lookup)

    def _new_name(self, lookup: NameLookup) -> Outcome | None:
        work = self._work
        defined = lookup.definitions_in(work)
        place = defined[0] if defined else symbols.use(work, lookup.name, as_text=True)
        if place is not None:
            return confirmed(work.quote(place), place)
        is_ours = lookup.is_specific and not lookup.symbol.through_object
        if lookup.claim.is_written_as_code and is_ours and not work.holders(lookup.name):
            return _not_done(f"Nothing in the project defines `{lookup.name}`.")
        return None

    def _existing_name(self, lookup: NameLookup) -> Outcome | None:
        work, intends, name = self._work, self._context.intends, lookup.name
        if lookup.home is None and len(lookup.places) > 1:
            return None  # there is no telling which one was meant
        was = next((place for place in lookup.places if lookup.home in (None, place.path)), None)
        if was is None:
            return None
        place = next((place for place in lookup.definitions_in(work) if place.path == was.path), None)
        if place is None:
            return confirmed(f"`{name}` has left {was.path}.") if intends.removes_name(name) else None
        is_to_go = lookup.claim.action.removes
        is_edited = _code(work, lookup.symbol, place) != _code(self._base, lookup.symbol, was)
        if is_edited and (not is_to_go or intends.creates_name(name)):
            return confirmed(f"It changed: {work.quote(place)}", place)
        if is_to_go:
            return _still_there(work, lookup, place)
        if not self._is_changed(place.path):
            return _not_done(f"{place.path}, which defines `{name}`, has not changed since the base.", place)
        return unverified(f"{place.path} changed, but not this definition")


def _still_there(work: Tree, lookup: NameLookup, place: Place) -> Outcome | None:
    # "Remove `x` from a.py" takes away a use, unless a.py is where it is defined.
    if lookup.files_worked_on and place.path not in lookup.files_worked_on:
        return None
    is_home_unknown = lookup.claim.home is not None and lookup.home is None
    if is_home_unknown or lookup.claim.keeps_users_working:
        return None
    return _not_done(f"It is still there: {work.quote(place)}", place)


def _code(tree: Tree, symbol: Symbol, place: Place) -> str:
    """What changes when a definition is edited. In a file that does not parse, any edit counts."""
    definition = symbols.definition_at(tree, symbol, place)
    return ast.dump(definition.node) if definition else tree.ids[place.path]


def _not_done(state: str, at: Place | str | None = None) -> Outcome:
    return found(Category.GAP, state, "Carry out this step, or take it out of the plan.", at)
