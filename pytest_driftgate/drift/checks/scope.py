"""Undeclared scope: files outside the plan that use what it renames, removes or changes the signature of."""

import re
from collections.abc import Iterator

from pytest_driftgate.drift.checks.outcome import Outcome, found, unverified
from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.name_claim import NameClaim
from pytest_driftgate.drift.lookup.planned_files import PlannedFiles
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.signature import Signature
from pytest_driftgate.repo.tree import Place
from pytest_driftgate.repo.users import callers_of_method, importers, users_of
from pytest_driftgate.results.spec import Category


def check_scope(context: CheckContext) -> Iterator[tuple[Mention, Outcome]]:
    planned, text = PlannedFiles(context), context.claims.plan.text.lower()
    covers_all, covers_tests = bool(words.COVERS_ALL_USERS.search(text)), bool(words.COVERS_TESTS.search(text))
    reported: set[tuple[str, str]] = set()
    for mention in context.claims.mentions:
        change = _breaking_change(mention)
        if change is None:
            continue
        unnamed = (place for place in _users(context, mention) if place.path not in planned)
        users = [p for p in unnamed if (mention.name, p.path) not in reported and not _holds_planned_work(context, p)]
        reported.update((mention.name, place.path) for place in users)
        for place in users:
            if covers_all or (covers_tests and is_test_path(place.path)) or _keeps_users_working(context, mention):
                yield mention, unverified(f"{place.path} uses it; the plan covers such files only in general words")
            else:
                state = f"The plan {change} `{mention.target}`, but does not name {context.now.quote(place)}"
                yield mention, found(Category.UNDECLARED_SCOPE, state, f"Add {place.path} to the plan.", place)


def _breaking_change(mention: Mention) -> str | None:
    if mention.kind not in (Kind.PATH, Kind.NAME) or mention.afterwards or mention.ranges:
        return None
    if mention.firm and mention.removes:
        return "removes" if mention.action is ClaimedAction.DELETE else "renames or moves"
    if (
        mention.kind is not Kind.NAME
        or mention.action is not ClaimedAction.MODIFY
        or words.HEDGE.search(mention.before)
    ):
        return None
    is_said = words.SIGNATURE_CHANGE.search(f"{mention.before}¤{mention.after[:60]}")
    is_shown = mention.arguments and any(
        other.name == mention.name and other.arguments not in (None, "", mention.arguments)
        for other in mention.neighbours
    )
    return "changes the signature of" if is_said or is_shown else None


def _keeps_users_working(context: CheckContext, mention: Mention) -> bool:
    if words.KEEPS_USERS_WORKING.search(mention.sentence.lower()):
        return True
    if mention.removes:
        return False
    task = mention.block.section.task.text
    calls = [m.arguments for m in (mention, *mention.neighbours) if m.name == mention.name and m.arguments]
    sketches = re.findall(rf"def {re.escape(mention.name)}\((.{{0,2000}}?)\)(?: ->[^\n]{{1,200}})?:", task, re.DOTALL)
    shown = calls + sketches
    place = next(context.now.definitions(mention.name), None)
    definition = symbols.definition_at(context.now, symbols.Symbol(mention.name), place) if place else None
    old = Signature.of(definition.node if definition else None)
    new = Signature.parse(shown[-1]) if shown else None
    if old and new and new != old:
        return new.accepts_calls_of(old)
    return "required" not in mention.sentence and words.KEEPS_USERS_WORKING.search(task.lower()) is not None


def _users(context: CheckContext, mention: Mention) -> list[Place]:
    now, file = context.now, context.locate(mention)
    if file.now is not None or mention.kind is Kind.PATH:
        if not file.now or not file.now.endswith(".py") or file.rivals:
            return []
        is_replaced = context.intends.creates_path(file.now)
        return [] if is_replaced else list(importers(now, file.now))
    symbol = symbols.symbol_of(mention, [now])
    if symbol is None:
        return []
    claim = NameClaim(context, mention, symbol)
    # "Remove `x` from a.py" takes away a use, unless a.py is where it is defined.
    worked_on = claim.files_worked_on
    places = [place for place in claim.places if not worked_on or place.path in worked_on]
    definition = symbols.definition_at(now, symbol, places[0]) if len(places) == 1 else None
    is_remade = mention.action is ClaimedAction.DELETE and context.intends.creates_name(symbol.name)
    if definition is None or is_remade:
        return []
    if mention.home is not None and claim.home is None and mention.home.name != definition.owner:
        return []
    if not definition.owner:
        return list(users_of(now, places[0].path, symbol.name))
    is_unique = mention.is_distinctive and not definition.is_assignment and len(now.definers(symbol.name)) == 1
    callers = callers_of_method(now, places[0].path, symbol.name) if is_unique or symbol.owner else ()
    return [place for place in callers if is_unique or place.path in now.holders(definition.owner)]


def _holds_planned_work(context: CheckContext, place: Place) -> bool:
    """A plan may name a file only through a function in it that it changes."""
    module = context.now.module(place.path)
    names = (definition.name for definition in (module.definitions if module else ()))
    return any(
        m.is_worked_on and len(context.now.definers(name)) == 1 for name in names for m in context.intends.of_name(name)
    )
