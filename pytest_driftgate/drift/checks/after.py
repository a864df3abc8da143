"""Stage `after`: was each deliverable carried out, and was nothing else changed?"""

import ast
import re
from collections.abc import Iterator

from pytest_driftgate.drift.checks.dependencies import satisfying
from pytest_driftgate.drift.checks.facts import same_value, value_now
from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, found, unverified
from pytest_driftgate.drift.lookup import resolve, symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.name_claim import NameClaim
from pytest_driftgate.drift.lookup.planned_files import PlannedFiles
from pytest_driftgate.drift.lookup.symbols import Symbol
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.repo.paths import is_source_path
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category


class Delivery:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._base, self._work = context.now, context.history.work
        self._changed = {name for file in context.project.change.files for name in file.names}
        self._changed.update(path for path in self._work.ids if path not in self._base.ids)

    def judge(self, mention: Mention, at_base: Outcome) -> Outcome:
        """`at_base` is the claim as checked against the base, which stands unless the work tree says more."""
        if mention.goal is not None and (outcome := self._value(mention)):
            return outcome
        if mention.is_worked_on and (outcome := self._deliverable(mention)):
            has_drifted = at_base.category in (Category.LINE_REF, Category.REINTERPRETATION)
            keeps_drift = has_drifted and outcome.category is Category.CONFIRMED
            return at_base if keeps_drift else outcome
        if at_base.category in (Category.GAP, None) and (place := self._made_by_the_change(mention)):
            return confirmed("It is new in this change.", place)
        if at_base.category is Category.CONFIRMED and at_base.path is None and mention.kind is not Kind.COMMIT:
            if place := self._made_by_the_change(mention):
                return confirmed("It is new in this change.", place)
            return unverified("the plan creates it, and it is still absent")
        return at_base

    def strays(self, others: "list[Delivery]") -> Iterator[tuple[str, Outcome]]:
        """Changed source files that neither this plan nor another in the run names."""
        coverages = [(delivery, PlannedFiles(delivery._context)) for delivery in (self, *others)]
        for file in self._context.project.change.files:
            path = file.names[-1]
            is_named = any(
                name in coverage or delivery._named_by_its_code(name)
                for delivery, coverage in coverages
                for name in file.names
            )
            is_package_mark = path.endswith("__init__.py") and file.old_path is None and not any(self._work.lines(path))
            if is_source_path(path) and not is_named and not is_package_mark:
                verb = "was removed" if file.path is None else "was added" if file.old_path is None else "changed"
                state = f"{path} {verb} since {self._context.project.change.base[:10]}, and the plan does not name it."
                advice = f"Add {path} to the plan, or undo that change."
                yield path, found(Category.UNDECLARED_SCOPE, state, advice, path)

    def _named_by_its_code(self, path: str) -> bool:
        modules = filter(None, (tree.module(path) for tree in (self._work, self._base)))
        names = {definition.name for module in modules for definition in module.definitions}
        planned = (name for name in names if any(m.is_worked_on for m in self._context.intends.of_name(name)))
        return any(len({*self._work.definers(name), *self._base.definers(name)}) <= 1 for name in planned)

    def _made_by_the_change(self, mention: Mention) -> Place | str | None:
        if mention.kind is Kind.NAME:
            is_new = not self._base.holders(mention.name)
            return symbols.use(self._work, mention.name, as_text=True) if is_new else None
        return next((path for path in self._context.candidates(mention, self._work) if path not in self._base), None)

    def _value(self, mention: Mention) -> Outcome | None:
        symbol = symbols.symbol_of(mention, [self._work])
        places = NameClaim(self._context, mention, symbol).definitions_in(self._work) if symbol else []
        value = value_now(self._work, symbol, places[0]) if symbol and len(places) == 1 else None
        is_uncertain = words.HEDGE.search(mention.before) or mention.afterwards
        if value is None or is_uncertain or not self._work.definers(mention.name):
            return None
        if same_value(value, str(mention.goal)):
            return confirmed(self._work.quote(places[0]), places[0])
        is_order = re.fullmatch(rf"(?:in §,? )?{words.SETS_A_VALUE.pattern} {words.FILLER}", mention.before)
        return _not_done(f"It is not {mention.goal}: {self._work.quote(places[0])}", places[0]) if is_order else None

    def _deliverable(self, mention: Mention) -> Outcome | None:
        if mention.kind is Kind.PATH:
            return self._file(mention)
        if mention.kind is Kind.REQUIREMENT and mention.asserts_creation and "." in str(mention.value):
            if declared := satisfying(self._work, mention):
                return confirmed(self._work.quote(declared.place), declared.place)
            return _not_done(f"{mention.subject} is not declared.")
        if mention.kind is not Kind.NAME or not mention.firm:
            return None
        symbol = symbols.symbol_of(mention, [self._work, self._base])
        return self._name(mention, symbol) if symbol else None

    def _file(self, mention: Mention) -> Outcome | None:
        context, spelled = self._context, resolve.normal(mention.target)
        today, before = context.candidates(mention, self._work), context.candidates(mention, self._base)
        is_outside = resolve.is_outside(mention.target) or spelled.startswith("..")
        if is_outside or spelled in context.ignored or (not today and words.PLACEHOLDER.search(spelled)):
            return None
        touched = next((path for path in (*today, *before) if self._is_changed(path)), None)
        if mention.removes:
            left = [path for path in today if path in before]
            if not mention.firm or len(before) > 1 or (left and context.intends.creates_path(spelled)):
                return None
            return _not_done(f"{left[0]} is still there.", left[0]) if left else confirmed(f"{spelled} is gone.")
        if mention.action is ClaimedAction.CREATE and today:
            return confirmed(f"{today[0]} exists.", today[0])
        if touched is not None and (today or context.intends.removes_path(touched)):
            return confirmed(f"{touched} changed.", touched)
        if not mention.firm or (not before and "/" not in spelled and not spelled.endswith(".py")):
            return unverified("it did not change, but the plan does not firmly say that it will")
        if today and mention.action is ClaimedAction.MODIFY:
            return _not_done(f"{today[0]} has not changed since the base.", today[0])
        if today:
            return confirmed(f"{today[0]} exists.", today[0])
        return _not_done(f"{spelled} does not exist.") if before or mention.action is not ClaimedAction.MODIFY else None

    def _is_changed(self, path: str) -> bool:
        return path in self._changed or any(name.startswith(f"{path}/") for name in self._changed)

    def _name(self, mention: Mention, symbol: Symbol) -> Outcome | None:
        claim = NameClaim(self._context, mention, symbol)
        return self._new_name(claim) if mention.action is ClaimedAction.CREATE else self._existing_name(claim)

    def _new_name(self, claim: NameClaim) -> Outcome | None:
        work, mention = self._work, claim.mention
        place = next(iter(claim.definitions_in(work)), None) or symbols.use(work, claim.name, as_text=True)
        if place is not None:
            return confirmed(work.quote(place), place)
        is_written_as_code = mention.in_backticks or mention.arguments is not None
        is_ours = claim.is_specific and not claim.symbol.through_object
        if is_written_as_code and is_ours and not work.holders(claim.name):
            return _not_done(f"Nothing in the project defines `{claim.name}`.")
        return None

    def _existing_name(self, claim: NameClaim) -> Outcome | None:
        work, intends, name = self._work, self._context.intends, claim.name
        was = next((place for place in claim.places if claim.home in (None, place.path)), None)
        if was is None or (claim.home is None and len(claim.places) > 1):
            return None
        place = next((place for place in claim.definitions_in(work) if place.path == was.path), None)
        if place is None:
            return confirmed(f"`{name}` has left {was.path}.") if intends.removes_name(name) else None
        is_edited = _code(work, claim.symbol, place) != _code(self._base, claim.symbol, was)
        if is_edited and (not claim.mention.removes or intends.creates_name(name)):
            return confirmed(f"It changed: {work.quote(place)}", place)
        if claim.mention.removes:
            return _still_there(work, claim, place)
        if not self._is_changed(place.path):
            return _not_done(f"{place.path}, which defines `{name}`, has not changed since the base.", place)
        return unverified(f"{place.path} changed, but not this definition")


def _still_there(work: Tree, claim: NameClaim, place: Place) -> Outcome | None:
    is_said_elsewhere = claim.files_worked_on and place.path not in claim.files_worked_on
    is_about_a_use = is_said_elsewhere or (claim.mention.home is not None and claim.home is None)
    is_kept = words.KEEPS_USERS_WORKING.search(claim.mention.sentence.lower())
    return None if is_about_a_use or is_kept else _not_done(f"It is still there: {work.quote(place)}", place)


def _code(tree: Tree, symbol: Symbol, place: Place) -> str:
    definition = symbols.definition_at(tree, symbol, place)
    return ast.dump(definition.node) if definition else tree.ids[place.path]


def _not_done(state: str, at: Place | str | None = None) -> Outcome:
    return found(Category.GAP, state, "Carry out this step, or take it out of the plan.", at)
