"""Was a deliverable carried out? It compares an earlier commit with the work tree."""

import posixpath
from collections.abc import Mapping

from pytest_driftgate.drift.checks.delivered_files import FileDelivery
from pytest_driftgate.drift.checks.delivered_names import NameDelivery
from pytest_driftgate.drift.checks.dependencies import satisfying
from pytest_driftgate.drift.checks.fingerprint import decision_on
from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, found, not_done, unverified
from pytest_driftgate.drift.lookup import substance, symbols
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.drift.lookup.edits import Edits
from pytest_driftgate.drift.lookup.planned_files import names_both_ends
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, CommitClaim, DependencyClaim, NameClaim, PathClaim
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category


class Delivery:
    def __init__(self, context: CheckContext, work: Tree, retargets: Mapping[Claim, str]) -> None:
        """`retargets` gives the new file of each claim whose move was approved."""
        self._context = context
        self._base = context.now
        self._work = work
        self._retargets = retargets
        self._edits = Edits(context, work)
        self._files = FileDelivery(context, work, self._edits, retargets)
        self._names = NameDelivery(context, work, self._edits, retargets)

    def check(self, claim: Claim, at_base: Outcome) -> list[Outcome]:
        """`at_base` is the claim as checked against the base, which stands unless the work tree says more."""
        outcome = self._check(claim, at_base)
        if claim in self._retargets and outcome is not at_base:
            return [at_base, outcome]  # the move with its decision, and the work at the new place
        if outcome.category is Category.GAP and self._has_moved_at_the_base(claim, at_base, outcome):
            return [at_base]
        if outcome.category is Category.GAP and (move := self._unplanned_move(claim, outcome)):
            return move
        return [outcome]

    def _has_moved_at_the_base(self, claim: Claim, at_base: Outcome, gap: Outcome) -> bool:
        """Since the line was written. git has then merged the work into the new file."""
        if not isinstance(claim, PathClaim) or at_base.category is not Category.WRONG_FILE:
            return False
        # Whoever keeps the original path still owes the work there.
        is_decided = any(decision_on(self._context, claim, finding) for finding in (at_base, gap))
        return self._context.locate(claim).then is not None and not is_decided

    def deliverable(self, claim: Claim) -> Outcome | None:
        """None where the plan orders nothing that can be seen."""
        outcome = self._delivery_of(claim)
        is_absent = outcome is not None and outcome.category is Category.GAP and outcome.path is None
        if is_absent and claim.action.may_create and self._is_only_for_a_while(claim):
            return unverified("it is absent, but a later step removes it again")
        if outcome and outcome.category is Category.GAP and outcome.path and self._was_done_before(claim, outcome.path):
            return unverified("it did not change, but what the step asks of it is so already")
        return outcome

    def _was_done_before(self, place: Claim, path: str) -> bool:
        """Of a file or a class. Each name that the step adds to it is there, and each that it removes is not."""
        is_a_holder = isinstance(place, PathClaim) or place.name[:1].isupper()
        ordered = [name for name in self._context.around(place).names if name is not place and name.action.is_work]
        inside = [name for name in ordered if name.action is not ClaimedAction.MODIFY]
        if not is_a_holder or place.action.removes or not any(name.home is place for name in inside):
            return False
        owner = None if isinstance(place, PathClaim) else place.name
        return all(self._is_as_ordered(name, path, owner) for name in inside)

    def _is_as_ordered(self, name: NameClaim, path: str, owner: str | None) -> bool:
        if name.action is ClaimedAction.DELETE:
            is_gone = name.is_firm and path.endswith(".py") and path not in self._work.holders(name.name)
            return is_gone and self._context.history.ever_held(path, name.name, self._base)
        is_wanted_as_it_is = name.asserts_creation and name.value is None
        definitions = self._work.find(path, name.name, owner) if is_wanted_as_it_is else []
        return any(not substance.is_stub(self._work, path, definition) for definition in definitions)

    def _is_only_for_a_while(self, creation: Claim) -> bool:
        """Where the base has a namesake, the later step removes that one."""
        if isinstance(creation, PathClaim):
            namesakes = self._base.ending_in(posixpath.basename(creation.target))
        else:
            namesakes = self._base.definers(creation.name)
        return not namesakes and self._context.intends.removes_it_later(creation)

    def _delivery_of(self, claim: Claim) -> Outcome | None:
        if isinstance(claim, PathClaim):
            return self._files.check(claim)
        if isinstance(claim, DependencyClaim):
            return self._dependency(claim)
        if not isinstance(claim, NameClaim):
            return None
        if claim.action.is_work and claim.is_firm:
            return self._names.check(claim)
        return self._names.place_of_work(claim) if claim.is_where_work_lands else None

    def _check(self, claim: Claim, at_base: Outcome) -> Outcome:
        if isinstance(claim, NameClaim) and (outcome := self._names.new_value(claim)):
            return outcome
        if outcome := self.deliverable(claim):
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

    def _unplanned_move(self, claim: Claim, gap: Outcome) -> list[Outcome] | None:
        """For a file to work on that this very change has moved, the finding that the stage `before` gives."""
        context = self._context
        if not isinstance(claim, PathClaim) or claim.action.removes or context.candidates(claim, self._work):
            return None
        old_path = context.locate(claim).now
        path = self._edits.successor(old_path) if old_path else None
        if old_path is None or path is None or decision_on(context, claim, gap):
            return None
        if names_both_ends(context, claim, path):
            return [confirmed(f"{old_path} is now {path}, as the plan says.", path)]
        state = f"{old_path} was there {when(self._base)}. It is now {path}."
        move = found(Category.WRONG_FILE, state, f"Point the plan at {path}.", path, old_path)
        if claim.action is ClaimedAction.MODIFY and decision_on(context, claim, move) == "approved":
            return [move, self._files.edit_of(claim, [path])]
        return [move]

    def _made_by_the_change(self, claim: Claim) -> Place | str | None:
        if not isinstance(claim, NameClaim):
            paths = self._context.candidates(claim, self._work)
            return next((path for path in paths if path not in self._base), None)
        if self._base.holders(claim.name):
            return None
        return symbols.use(self._work, claim.name, as_text=True)

    def _dependency(self, claim: DependencyClaim) -> Outcome | None:
        if not claim.asserts_creation or "." not in claim.versions:  # `retries>=3` may be a comparison
            return None
        if declared := satisfying(self._work, claim):
            return confirmed(self._work.quote(declared.place), declared.place)
        return not_done(f"{claim.subject} is not declared.")
