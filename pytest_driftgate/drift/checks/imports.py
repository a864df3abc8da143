"""Checks an import in a code block. The block may be a proposal, but what it imports must come from somewhere."""

import posixpath
from collections.abc import Iterable

from pytest_driftgate.drift.checks.dependencies import requirements_of
from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, found, gap, unverified
from pytest_driftgate.drift.lookup import importable, symbols
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.drift.lookup.intentions import Intentions
from pytest_driftgate.drift.lookup.moves import new_home
from pytest_driftgate.plan.claims.claim import ClaimedAction, ImportClaim
from pytest_driftgate.repo.requirements import distributions_built
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category


def check_import(context: CheckContext, claim: ImportClaim) -> Outcome | None:
    """None for an import from another package."""
    now, then = context.now, context.then(claim)
    is_ours = any(importable.is_own_package(tree, claim.module) for tree in (now, then) if tree)
    if not is_ours or _is_installed_from_elsewhere(now, claim.module.partition(".")[0]):
        return None
    if place := _provider(now, claim):
        return confirmed(now.quote(place) if isinstance(place, Place) else f"{place} exists.", place)
    if context.is_after and (place := _provider(context.history.work, claim)):
        return confirmed("It is new in this change.", place)
    if claim.action is ClaimedAction.DISOWNED:
        return unverified("the block is out of scope, or is about another time")
    if claim.imported is None:
        return _absent_module(context, claim)
    files = importable.module_files(now, claim.module)
    # A missing module is one finding, and not one for each name taken from it.
    return _absent_name(context, claim, files) if files else None


def _is_installed_from_elsewhere(tree: Tree, package: str) -> bool:
    """A project may require itself, as in `shop[test]`, and a workspace its members."""
    return package in requirements_of(tree) and package not in distributions_built(tree)


def _provider(tree: Tree, claim: ImportClaim) -> Place | str | None:
    if claim.imported is not None:
        for path in importable.module_files(tree, claim.module):
            if place := importable.binding(tree, path, claim.imported):
                return place
    return next(iter(importable.module_files(tree, claim.target)), None)


def _absent_module(context: CheckContext, claim: ImportClaim) -> Outcome:
    now, then, dotted = context.now, context.then(claim), claim.module
    if then is not None and (old_files := importable.module_files(then, dotted)):
        return _module_gone(context, old_files[0], then)
    stem = dotted.replace(".", "/")
    if importable.may_be_module(now, dotted) or _may_be_made_by_its_package(context, dotted):
        return unverified("only running the import could tell")
    if _may_make_module(context.intends, stem) or dotted in context.claims.modules_shown:
        return unverified("it is absent, and the plan may create it")
    if _was_there_just_before(context, claim):
        return unverified("the commit that wrote this line removed it")
    for plan, intends in _siblings(context, posixpath.basename(stem)):
        if _may_make_module(intends, stem):
            return unverified(f"it is absent, and {plan} may create it")
    return gap(f"The project has no module `{dotted}`.", dotted)


def _module_gone(context: CheckContext, path: str, then: Tree) -> Outcome:
    """Worded and known as a claim of the path is, so that one decision covers both."""
    if context.intends.removes_path(path):
        return unverified("it is gone, and the plan removes it")
    if home := new_home(context, path, then):
        state = f"{path} was there {when(then)}. It is now {home}."
        return found(Category.WRONG_FILE, state, f"Import from {home}.", home, path)
    return gap(f"{path} was there {when(then)}, and has been removed since.", path)


def _may_be_made_by_its_package(context: CheckContext, dotted: str) -> bool:
    """At run time, or by a build whose output git ignores."""
    package, _, name = dotted.rpartition(".")
    for path in importable.module_files(context.now, package):
        if importable.is_open_ended(context.now, path) and context.now.holders(name):
            return True
        beside = posixpath.join(posixpath.dirname(path), name)
        if context.project.git.ignored([f"{beside}.py", f"{beside}/"]):
            return True
    return False


def _may_make_module(intends: Intentions, stem: str) -> bool:
    """A file that the plan names in any way is judged there, where the wording is known."""
    spellings = (stem, f"{stem}.py", f"{stem}/__init__.py")
    if any(intends.of_path(path) or intends.may_create_path(path) for path in spellings[:2]):
        return True
    return intends.names_a_file_in(stem) or intends.introduces(posixpath.basename(stem))


def _absent_name(context: CheckContext, claim: ImportClaim, files: list[str]) -> Outcome:
    now, then, name, path = context.now, context.then(claim), claim.name, files[0]
    if importable.may_be_module(now, claim.target) or any(importable.may_bind(now, file, name) for file in files):
        return unverified("only running the import could tell")
    if context.intends.removes_name(name):
        return unverified("it is absent, and the plan removes or moves it")
    was_there = then is not None and _provider(then, claim) is not None
    if not was_there and (doubt := _why_it_may_yet_come(context, claim, path)):
        return unverified(doubt)
    state = f"`{name}` was in {path} {when(then)}." if then and was_there else f"`{name}` is not in {path}."
    if place := next(now.definitions(name, owner=""), None):
        state = f"{state} It is at {now.quote(place)}"
        return found(Category.WRONG_FILE, state, f"Import it from {place.path}.", place, name)
    return gap(f"{state} Nothing in the project defines it.", name, symbols.nearest_name(now, name, files))


def _why_it_may_yet_come(context: CheckContext, claim: ImportClaim, path: str) -> str | None:
    if _may_add(context.intends, claim, path):
        return "it is absent, and the plan may create it"
    if _was_there_just_before(context, claim):
        return "the commit that wrote this line removed it"
    if _may_be_made_by_its_package(context, claim.target):
        return "only running the import could tell"
    for plan, intends in _siblings(context, claim.name):
        if _may_add(intends, claim, path):
            return f"it is absent, and {plan} may create it"
    return None


def _may_add(intends: Intentions, claim: ImportClaim, path: str) -> bool:
    name = claim.name
    if intends.sketches(name) or intends.introduces(name) or _may_make_module(intends, claim.target.replace(".", "/")):
        return True
    return any(other.action.is_work for other in intends.of_path(path))


def _siblings(context: CheckContext, word: str) -> Iterable[tuple[str, Intentions]]:
    return () if context.is_document else context.siblings(word)


def _was_there_just_before(context: CheckContext, claim: ImportClaim) -> bool:
    earlier = context.plan_commits.just_before(claim.line)
    return earlier is not None and _provider(earlier, claim) is not None
