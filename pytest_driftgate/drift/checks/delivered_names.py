"""Was a function, a class or a value made, edited or removed as the plan says?"""

import ast
from collections.abc import Mapping

from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, not_done, reinterpreted, unverified
from pytest_driftgate.drift.checks.values import configured_value, same_value, value_now
from pytest_driftgate.drift.lookup import substance, symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.edits import Edits
from pytest_driftgate.drift.lookup.name_lookup import NameLookup
from pytest_driftgate.drift.lookup.symbols import Symbol
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, NameClaim, PathClaim
from pytest_driftgate.repo.paths import is_code_path, is_settings_path, is_test_path
from pytest_driftgate.repo.python import FunctionNode
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.repo.users import users_of


class NameDelivery:
    def __init__(self, context: CheckContext, work: Tree, edits: Edits, retargets: Mapping[Claim, str]) -> None:
        self._context = context
        self._base = context.now
        self._work = work
        self._edits = edits
        self._retargets = retargets

    def new_value(self, claim: NameClaim) -> Outcome | None:
        work, value = self._work, claim.value
        if value is None or value.goal is None or claim.is_hedged or claim.is_afterwards:
            return None
        found = self._constant(claim) or configured_value(self._context, claim, work)
        if found is None:
            return None
        actual, place = found
        if same_value(actual, value.goal):
            return confirmed(work.quote(place), place)
        return not_done(f"It is not {value.goal}: {work.quote(place)}", place) if value.is_ordered else None

    def _constant(self, claim: NameClaim) -> tuple[str, Place] | None:
        work = self._work
        symbol = symbols.symbol_of(claim, [work])
        if symbol is None or not work.definers(claim.name):
            return None
        places = NameLookup(self._context, claim, symbol).definitions_in(work)
        actual = value_now(work, symbol, places[0]) if len(places) == 1 else None
        return None if actual is None else (actual, places[0])

    def check(self, claim: NameClaim) -> Outcome | None:
        symbol = symbols.symbol_of(claim, [self._work, self._base])
        if symbol is None:
            return None
        lookup = NameLookup(self._context, claim, symbol)
        if undone := self._undone_parameter(lookup):
            return undone
        return self._new_name(lookup) if claim.action is ClaimedAction.CREATE else self._existing_name(lookup)

    def place_of_work(self, claim: NameClaim) -> Outcome | None:
        """None unless the file of a definition, in which a step's work should have landed, is untouched."""
        if claim.action is ClaimedAction.DISOWNED or claim.is_afterwards or claim.home or claim in self._retargets:
            return None
        symbol = symbols.symbol_of(claim, [self._base])
        places = symbols.definitions(self._base, symbol) if symbol and not symbol.through_object else []
        if len(places) != 1 or self._work.definers(claim.name) != self._base.definers(claim.name):
            return None
        [place] = places
        is_specific = claim.is_distinctive or claim.subject != claim.name or claim.name.istitle()
        return self._untouched(claim, place) if is_specific else None

    def _untouched(self, claim: NameClaim, place: Place) -> Outcome | None:
        if self._edits.is_worked_on(claim, place.path):
            return None
        state = f"{place.path}, which defines `{claim.name}`, {self._edits.why_not_worked_on(place.path)}."
        return not_done(state, place)

    def _undone_parameter(self, lookup: NameLookup) -> Outcome | None:
        """As in "add a `rate` parameter to `fee()`"."""
        claim, name = lookup.claim, lookup.name
        edited = [other for other in lookup.around.names if other.action is ClaimedAction.MODIFY and other.signature]
        if not claim.is_parameter or len(edited) != 1 or self._context.intends.keeps_users_working(claim):
            return None
        symbol = symbols.symbol_of(edited[0], [self._work])
        places = symbols.definitions(self._work, symbol) if symbol else []
        if symbol is None or len(places) != 1 or len(self._work.find(places[0].path, symbol.name)) != 1:
            return None
        [place] = places
        function = symbols.definition_at(self._work, symbol, place)
        if function is None or not isinstance(function.node, FunctionNode):
            return None
        arguments = function.node.args
        parameters = {node.arg for node in ast.walk(arguments) if isinstance(node, ast.arg)}
        # It may be a parameter of a request, which the body reads.
        may_take_it = arguments.kwarg is not None or name.lstrip("_") in ast.unparse(function.node)
        if claim.action is ClaimedAction.CREATE and not may_take_it:
            return not_done(f"It has no parameter `{name}`: {self._work.quote(place)}", place)
        if claim.action is ClaimedAction.DELETE and name in parameters:
            return not_done(f"It still has the parameter `{name}`: {self._work.quote(place)}", place)
        return None

    def _new_name(self, lookup: NameLookup) -> Outcome | None:
        work, claim = self._work, lookup.claim
        if missing := self._missing_method(lookup):
            return missing
        if defined := lookup.definitions_in(work):
            return self._new_definition(lookup, defined[0])
        place = symbols.use(work, lookup.name, as_text=True) or self._as_a_setting(lookup)
        is_a_class = lookup.name.istitle() and (lookup.home or "").endswith(".py")
        is_ours = claim.is_written_as_code and (lookup.is_specific or is_a_class) and not lookup.symbol.through_object
        if place is not None and not (is_ours and _is_only_in_a_test(lookup, place)):
            return confirmed(work.quote(place), place)
        is_comment_enough = claim.is_about_comments and bool(work.holders(lookup.name))
        if is_ours and not is_comment_enough and (place or substance.is_only_in_comments(work, lookup.name)):
            return not_done(f"Nothing in the project defines `{lookup.name}`.")
        return None

    def _as_a_setting(self, lookup: NameLookup) -> Place | None:
        """In a file that the index leaves out, such as `.env.example`, or as the field that reads a variable."""
        work, claim, name = self._work, lookup.claim, lookup.name
        if claim.signature is not None:
            return None
        meant = [file for file in lookup.around.paths_meant if file is claim.home or is_settings_path(file.target)]
        files = [path for file in meant for path in self._context.candidates(file, work) if not is_code_path(path)]
        if place := next(filter(None, (work.occurrence(name, path) for path in files)), None):
            return place
        for path in work.holders(name.lower()) if name.isupper() else ():
            fields = [one for one in work.find(path, name.lower()) if one.owner and one.is_assignment]
            if fields and not self._base.find(path, name.lower(), fields[0].owner):
                return Place(path, fields[0].line)
        return None

    def _missing_method(self, lookup: NameLookup) -> Outcome | None:
        """What a class inherited at the base, or what another class has, is not the method that it was to gain."""
        claim, name = lookup.claim, lookup.name
        owner = lookup.symbol.owner or (claim.home.name if isinstance(claim.home, NameClaim) else "")
        places = list(self._work.definitions(owner)) if owner and claim.signature is not None else []
        if len(places) != 1 or not self._work.definers(name):
            return None
        [place] = places
        holder = symbols.definition_at(self._work, Symbol(owner), place)
        if holder is None or not isinstance(holder.node, ast.ClassDef):
            return None
        gained = _owners(self._work, name) - _owners(self._base, name)
        has_it = bool(self._work.find(place.path, name, owner))
        ancestors = _ancestors(self._work, owner)
        may_inherit_it = not gained.isdisjoint(ancestors) or not ancestors <= _ancestors(self._base, owner)
        if has_it or "" in gained or may_inherit_it:
            return None
        return not_done(f"`{owner}` has not gained `{name}`: {self._work.quote(place)}", place)

    def _new_definition(self, lookup: NameLookup, place: Place) -> Outcome:
        work = self._work
        if self._is_only_a_stub(lookup, place):
            return not_done(f"It is only a stub: {work.quote(place)}", place)
        if lookup.home and lookup.home in work.ids and lookup.home not in work.holders(lookup.name):
            return reinterpreted(f"It was written in another file: {work.quote(place)}", "Correct the plan.", place)
        return confirmed(work.quote(place), place)

    def _is_only_a_stub(self, lookup: NameLookup, place: Place) -> bool:
        work = self._work
        definition = symbols.definition_at(work, lookup.symbol, place)
        if definition is None or lookup.claim.allows_stub or not substance.is_stub(work, place.path, definition):
            return False
        return not definition.owner or len(work.definers(lookup.name)) <= 1  # else a subclass elsewhere may fill it in

    def _existing_name(self, lookup: NameLookup) -> Outcome | None:
        work, claim, name = self._work, lookup.claim, lookup.name
        intends = self._context.intends
        home = self._retargets.get(claim, lookup.home)
        if home is None and len(lookup.places) > 1:
            return None  # there is no telling which one was meant
        was = next((place for place in lookup.places if home in (None, place.path)), None)
        if was is None:
            return None
        place = next((place for place in lookup.definitions_in(work) if place.path == was.path), None)
        if place is None:
            return self._gone(name, was.path) if intends.removes_name(name) else None
        is_to_go = claim.action.removes
        is_edited = _code(work, lookup.symbol, place) != _code(self._base, lookup.symbol, was)
        if is_edited and (not is_to_go or intends.creates_name(name)):
            return confirmed(f"It changed: {work.quote(place)}", place)
        if is_to_go:
            return _still_there(work, lookup, place)
        return self._untouched(claim, place) or unverified(f"{place.path} changed, but not the code of this definition")

    def _gone(self, name: str, path: str) -> Outcome:
        module = self._work.module(path)
        may_still_give_it = module is None or not {name, "*", "__getattr__"}.isdisjoint(module.identifiers)
        users = () if may_still_give_it else users_of(self._work, path, name)
        if user := next(filter(self._edits.would_break, users), None):
            return not_done(f"`{name}` has left {path}, but is still used: {self._work.quote(user)}", user)
        return confirmed(f"`{name}` has left {path}.")


def _owners(tree: Tree, name: str) -> set[str]:
    """The classes that define a name. It is empty text for the top of a module."""
    return {found.owner for path in tree.definers(name) for found in tree.find(path, name)}


def _ancestors(tree: Tree, name: str) -> set[str]:
    """Of a class, by their bare names, as far as the project defines them."""
    names = [name]
    for child in names:
        classes = [found.node for path in tree.definers(child) for found in tree.find(path, child)]
        spelled = (ast.unparse(base) for node in classes for base in getattr(node, "bases", ()))
        names += {base.partition("[")[0].rpartition(".")[2] for base in spelled}.difference(names)
    return set(names)


def _is_only_in_a_test(lookup: NameLookup, first_use: Place) -> bool:
    """A test that calls a function, which the plan puts in the source, does not make it exist."""
    home = lookup.claim.home
    is_meant_for_source = isinstance(home, PathClaim) and home.target.endswith(".py") and not is_test_path(home.target)
    return is_meant_for_source and lookup.claim.signature is not None and is_test_path(first_use.path)


def _still_there(work: Tree, lookup: NameLookup, place: Place) -> Outcome | None:
    # "Remove `x` from a.py" takes away a use, unless a.py is where it is defined.
    if lookup.files_worked_on and place.path not in lookup.files_worked_on:
        return None
    is_home_unknown = lookup.claim.home is not None and lookup.home is None
    if is_home_unknown or lookup.context.intends.keeps_users_working(lookup.claim):
        return None
    return not_done(f"It is still there: {work.quote(place)}", place)


def _code(tree: Tree, symbol: Symbol, place: Place) -> object:
    """What changes when a definition is edited. In a file that does not parse, any edit counts."""
    definition = symbols.definition_at(tree, symbol, place)
    return substance.code_of(definition.node) if definition else tree.ids[place.path]
