"""Judges a name that nothing defines: a gap needs history, or the plan's word that it exists."""

import re

from pytest_driftgate.drift.checks.dependencies import requirements_of
from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, gap, unverified
from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import Located, when
from pytest_driftgate.drift.lookup.name_claim import NameClaim
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.tree import Place, Tree


def check_absent(claim: NameClaim) -> Outcome:
    mention, intends = claim.mention, claim.context.intends
    if mention.action is ClaimedAction.DISOWNED:
        return unverified("the plan puts it out of scope, or says that it is absent")
    if intends.creates_name(claim.name) and not claim.now.holders(claim.name):
        return confirmed(f"`{claim.name}` is absent, and the plan creates it.")
    if claim.is_specific and not claim.places and (outcome := _gone(claim)):
        return outcome
    if doubt := _why_absence_proves_nothing(claim):
        return unverified(doubt)
    new = mention.new_name
    was_never_renamed = new is not None and new.kind is Kind.NAME and not claim.now.holders(new.name)
    if intends.removes_name(claim.name) and not was_never_renamed:
        return already_done(f"`{claim.name}` is gone already.", about=claim.name)
    return name_gap(claim, f"Nothing in the project defines `{mention.target}`.")


def _gone(claim: NameClaim) -> Outcome | None:
    intends = claim.context.intends
    for tree in (claim.then, claim.context.plan_commits.just_before(claim.mention.line)):
        if tree is None:
            continue
        was = next(iter(claim.definitions_in(tree)), None)
        if was is None and claim.mention.is_distinctive and not claim.now.holders(claim.name):
            was = symbols.coined_at(tree, claim.name)
        if was is None:
            continue
        state = f"It was at {tree.quote(was)} {when(tree)}, and has been removed since."
        is_planned = intends.removes_name(claim.name) or intends.removes_path(was.path)
        if tree is not claim.then or is_planned or _goes_with_its_class(claim, tree, was):
            return already_done(state, about=claim.name)
        return None if intends.creates_name(claim.name) else name_gap(claim, state)
    return None


def _goes_with_its_class(claim: NameClaim, tree: Tree, place: Place) -> bool:
    module = tree.module(place.path)
    around = (d.name for d in (module.definitions if module else ()) if place.line in d.span)
    return any(other.removes and other.firm for name in around for other in claim.context.intends.of_name(name))


def _why_absence_proves_nothing(claim: NameClaim) -> str | None:
    mention, intends = claim.mention, claim.context.intends
    said = intends.of_name(claim.name) + intends.of_name(claim.symbol.owner or "")
    is_cited = mention.home is not None and bool(mention.home.ranges)
    is_emphatic = is_cited or "existing" in mention.before
    may_be_created = any(other.action in (ClaimedAction.CREATE, ClaimedAction.DISOWNED) for other in said)
    if may_be_created or (intends.sketches(claim.name) and not is_emphatic):
        return "it is absent, and the plan may create it"
    if not mention.firm:
        return "no definition was found, but the plan does not say that it exists"
    if claim.now.ending_in(f"{claim.name}.py") or intends.of_path(f"{claim.name}.py"):
        return "it may be the name of a module"
    if _may_be_foreign(claim, is_emphatic=is_emphatic):
        return "it may be a name from another package"
    if mention.implied and not is_emphatic and _is_in_new_code(claim):
        return "it is absent, but stands among code that the plan is yet to write"
    if not claim.is_specific:
        return "it may be an ordinary word"
    if not mention.in_backticks and mention.arguments is None and claim.name[:1].isupper():
        return "it may be the name of a product"
    if claim.now.holders(claim.name) and not claim.is_missing_member():
        return "it occurs only in comments or strings"
    if mention.home is not None and mention.home.kind is Kind.PATH and claim.home is None:
        return "the file that it is said to be in was not found"
    maker = _sibling_that_creates(claim)
    return f"it is absent, and {maker} creates it" if maker and not is_cited else None


def _sibling_that_creates(claim: NameClaim) -> str | None:
    for plan, intends in claim.context.siblings(claim.name):
        if intends.may_create_name(claim.name) or intends.sketches(claim.name):
            return plan
    return None


def _may_be_foreign(claim: NameClaim, *, is_emphatic: bool) -> bool:
    if claim.name in words.PYTEST_FIXTURES:
        return True
    if is_emphatic or claim.home is not None:
        return False
    if claim.symbol.through_object:
        return True
    if claim.mention.action is not ClaimedAction.EXISTS:
        return False
    has_unknown_class = claim.symbol.owner is not None and not claim.now.definers(claim.symbol.owner)
    packages = requirements_of(claim.now).keys() - {"python"}
    return has_unknown_class or not packages.isdisjoint(re.findall(r"[\w-]+", claim.mention.sentence.lower()))


def _is_in_new_code(claim: NameClaim) -> bool:
    """A task that writes a new file calls and describes its own helpers without announcing each."""
    files = claim.context.claims.task_files(claim.mention)
    writes_a_file = any(claim.context.locate(file) == Located() for file in files if not is_test_path(file.target))
    is_listed = any(
        not other.before and other.block.marker and other.action is ClaimedAction.MENTION
        for other in claim.context.intends.of_name(claim.name)
    )
    is_described = not re.search(rf"\b{words.USE} ", claim.mention.before)
    is_about_today = words.PRESENT_TIME.search(claim.mention.before + claim.mention.after)
    return not is_about_today and (writes_a_file or is_listed or (is_described and claim.context.intends.adds_code))


def name_gap(claim: NameClaim, state: str) -> Outcome:
    return gap(state, claim.name, symbols.nearest_name(claim.now, claim.name))
