"""Checks a claim of a document. A document describes today, so a project's path or name that is absent is a gap.

The hard part is to tell the project's own things from the reader's, a library's, and those that a run makes.
"""

import posixpath
import re
from dataclasses import replace

from pytest_driftgate.drift.checks.absent_names import may_come_from_a_library, name_gap
from pytest_driftgate.drift.checks.imports import check_import
from pytest_driftgate.drift.checks.lines import check_lines
from pytest_driftgate.drift.checks.names import check_name
from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, unverified
from pytest_driftgate.drift.checks.paths import (
    file_gone,
    is_elsewhere_in_repository,
    is_in_a_dependency,
    may_be_a_product,
    never_there,
)
from pytest_driftgate.drift.lookup import resolve, symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.moves import new_home
from pytest_driftgate.drift.lookup.name_lookup import NameLookup
from pytest_driftgate.plan.claims.claim import Claim, ImportClaim, NameClaim, PathClaim, Role
from pytest_driftgate.repo.paths import is_code_path
from pytest_driftgate.repo.tree import Tree
from pytest_driftgate.results.spec import Category

_NOT_CLAIMED = unverified("it is absent, and the sentence is about the past, an example or another project")
_NOT_IN_ENGLISH = "it is absent, but its sentence is not in English and may say so"
_MOST_FILES_SEARCHED = 200


def check_in_document(context: CheckContext, claim: Claim) -> Outcome | None:
    """None for a version, a commit or quoted code, which in a document are mostly the reader's."""
    if isinstance(claim, PathClaim):
        outcome: Outcome | None = _path(context, claim)
    elif isinstance(claim, NameClaim):
        outcome = _name(context, claim)
    elif isinstance(claim, ImportClaim):
        outcome = check_import(context, claim)
    else:
        return None
    return _worded_for_a_document(outcome) if outcome else None


def _worded_for_a_document(outcome: Outcome) -> Outcome:
    """The shared checks advise the author of a plan."""
    advice = outcome.resolution.replace("the plan, or add a step that creates it", "the document")
    advice = advice.replace("Point the plan ", "Point the document ")
    if outcome.category is None:
        return unverified(outcome.state.replace("the plan ", "the document "))
    return replace(outcome, resolution=advice)


def _path(context: CheckContext, claim: PathClaim) -> Outcome:
    if resolve.is_outside(claim.target):
        return unverified("it lies outside the project")
    place, then = context.locate(claim), context.then(claim)
    if place.now is not None and claim.ranges and place.now in context.now.ids and claim.role.is_granted:
        return check_lines(context, claim, place.then, place.now)
    if found := place.now or _below_a_drawn_root(context.now, claim) or _still_fits(context, claim):
        return confirmed(f"{found} exists.", found)
    if not claim.role.is_granted:
        return _NOT_CLAIMED
    if claim.is_placeholder:
        return unverified("it is a pattern or a placeholder")
    path = _spelled_from_the_root(context, claim)
    if path.startswith("..") or context.crosses_a_link(path) or is_elsewhere_in_repository(context, path):
        return unverified("it lies outside the project")
    if context.project.git.ignored([path, f"{path}/"]):
        return unverified("git ignores it, so a clone cannot tell")
    was_here = place.then is not None and then is not None and (is_code_path(path) or "/" in path or claim.is_link)
    if not claim.is_link and (doubt := _why_it_may_not_be_ours(context, claim, path, was_here=was_here)):
        return unverified(doubt)
    if place.then is not None and then is not None:
        return file_gone(context, claim, place.then, then)
    if claim.is_link and not _is_a_link_to_a_file(claim):
        return unverified("it may be a link within a built site")
    return never_there(context, claim, path)


def _spelled_from_the_root(context: CheckContext, claim: PathClaim) -> str:
    path = resolve.normal(claim.target)
    if claim.is_link and not claim.target.startswith("/"):
        return posixpath.normpath(posixpath.join(posixpath.dirname(context.claims.plan.path), path))
    top, _, rest = path.partition("/")
    return (
        rest
        if claim.drawn_in and rest and not context.now.ending_in(top) and _has_a_named_root(context, claim)
        else path
    )


def _below_a_drawn_root(tree: Tree, claim: PathClaim) -> str | None:
    """A drawn tree may start at the project's name, which the folder of a clone need not bear."""
    rest = resolve.normal(claim.target).partition("/")[2]
    return rest if claim.drawn_in and rest in tree else None


def _still_fits(context: CheckContext, claim: PathClaim) -> str | None:
    """`cart.py` is still a fair name for a file that has moved into a folder. A link to it is broken."""
    was = context.locate(claim).then
    then = context.then(claim)
    if was is None or then is None or claim.is_link or claim.drawn_in or claim.ranges:
        return None
    home = new_home(context, was, then)
    return home if home in context.now.ending_in(resolve.normal(claim.target)) else None


def _has_a_named_root(context: CheckContext, claim: PathClaim) -> bool:
    top = claim.target.partition("/")[0]
    return all(entry.target.startswith(f"{top}/") for entry in _entries(context, claim))


def _entries(context: CheckContext, claim: PathClaim) -> list[PathClaim]:
    drawn = context.claims.by_block[claim.drawn_in] if claim.drawn_in else ()
    return [entry for entry in drawn if isinstance(entry, PathClaim) and not entry.is_placeholder]


def _is_a_link_to_a_file(claim: PathClaim) -> bool:
    suffix = posixpath.splitext(claim.target)[1]
    return suffix not in ("", ".html") and not claim.target.startswith("/")


def _why_it_may_not_be_ours(context: CheckContext, claim: PathClaim, path: str, *, was_here: bool) -> str | None:
    if any(other.role is Role.NEW for other in context.intends.of_path(path)):
        return "the document has its reader create it"
    then = context.then(claim)
    if claim.is_run and (then is None or context.exact(claim.target, then) is None):
        return "a command may run a file of the reader's"
    if was_here:
        return None
    if claim.is_unread and claim.drawn_in is None:
        return _NOT_IN_ENGLISH
    if claim.may_stand_for_any and new_home(context, path, None) is None:
        return "it may stand for any file of that kind"
    is_source = is_code_path(path)
    if _is_spelled_by_the_code(context.now, path) and not (is_source and "/" in path):
        return "the code spells its name, so it may be made or read at run time"
    if claim.drawn_in is not None:
        return None if _draws_this_project(context, claim) else "the tree does not look like this project's"
    top, slash, _ = path.partition("/")
    if not slash:
        is_leant_on = (
            path.endswith(".py") and claim.role is not Role.OBJECT and not may_be_a_product(context.now, claim)
        )
        return None if is_leant_on else "with no folder, it may be a file of the reader's"
    if claim.target.startswith("/") or top.startswith(".") or not context.now.ending_in(top):
        return "it does not look like a path in this project"
    if is_in_a_dependency(context.now, path):
        return "it may be a file of a package that the project depends on"
    if _stands_for_several(context.now, path):
        return "one of its folders may stand for any of several"
    is_a_folder = claim.target.endswith("/")
    return None if is_source or is_a_folder or path.endswith(".md") else "it may be a file made at run time, or no file"


def _stands_for_several(tree: Tree, path: str) -> bool:
    """`plugins/name/tests`, where several folders in `plugins` have `tests`."""
    parts = path.split("/")
    for depth in range(1, len(parts) - 1):
        if not tree.ending_in("/".join(parts[: depth + 1])):
            above, below = "/".join(parts[:depth]), "/".join(parts[depth + 1 :])
            fits = re.compile(rf"(?:^|/){re.escape(above)}/[^/]+/{re.escape(below)}$")
            return sum(1 for other in tree.ending_in(below) if fits.search(other)) > 1
    return False


def _is_spelled_by_the_code(tree: Tree, path: str) -> bool:
    name = posixpath.basename(path)
    longest_word = max(re.findall(r"\w+", name), key=len, default="")
    spelling = re.compile(rf"""["'/]{re.escape(name)}["'/]""".encode())
    holders = tree.holders(longest_word)[:_MOST_FILES_SEARCHED]
    return any(spelling.search(tree.contents.data(tree.ids[holder])) for holder in holders)


def _draws_this_project(context: CheckContext, claim: PathClaim) -> bool:
    """Half of its entries are here, or were. Files that any project has, such as a README, prove nothing."""
    entries = _entries(context, claim)
    found = [entry for entry in entries if context.locate(entry).is_found or _below_a_drawn_root(context.now, entry)]
    is_telling = any(is_code_path(entry.target) and not entry.target.endswith("__init__.py") for entry in found)
    return is_telling and len(found) * 2 >= len(entries)


def _name(context: CheckContext, claim: NameClaim) -> Outcome:
    outcome = check_name(context, claim)
    if outcome.category in (Category.CONFIRMED, Category.LINE_REF, Category.REINTERPRETATION):
        return outcome if claim.role.is_granted else replace(outcome, category=Category.CONFIRMED, resolution="none")
    if not claim.role.is_granted:
        return _NOT_CLAIMED
    then = context.then(claim)
    symbol = symbols.symbol_of(claim, [tree for tree in (context.now, then) if tree])
    if symbol is None:
        return unverified("it is not a name that this project defines")
    lookup = NameLookup(context, claim, symbol)
    if outcome.category is Category.WRONG_FILE and lookup.places and not _is_placed_wrongly(lookup):
        return confirmed(context.now.quote(lookup.places[0]), lookup.places[0])
    was_here = then is not None and (bool(then.holders(lookup.name)) or context.locate(claim).is_found)
    if outcome.category is Category.WRONG_FILE or (outcome.category is Category.GAP and was_here):
        return outcome
    if doubt := _why_the_name_may_not_be_ours(lookup):
        return unverified(doubt)
    return name_gap(lookup, f"Nothing in the project defines `{claim.target}`.")


def _is_placed_wrongly(lookup: NameLookup) -> bool:
    """A file that merely stands near a name is not said to hold it."""
    home = lookup.claim.home
    return isinstance(home, PathClaim) and _still_fits(lookup.context, home) != lookup.places[0].path


def _why_the_name_may_not_be_ours(lookup: NameLookup) -> str | None:
    claim, name, now, intends = lookup.claim, lookup.name, lookup.now, lookup.context.intends
    if now.holders(name) or now.ending_in(f"{name}.py") or now.ending_in(name):
        return "the project has the word, but no definition"
    if intends.sketches(name) or intends.introduces(name):
        return "the document defines it, or has its reader do so"
    if claim.is_unread:
        return _NOT_IN_ENGLISH
    if claim.is_placeholder:
        return "it is a pattern or a placeholder"
    if not claim.in_backticks or not lookup.is_specific:
        return "it may be an ordinary word, or a product"
    is_placed = lookup.home in now.ids or (lookup.symbol.owner is not None and now.definers(lookup.symbol.owner))
    if is_placed and (lookup.symbol.owner is None or lookup.is_missing_member()):
        return None
    if "." in claim.target:
        return "it may be a name from another package"
    is_a_class = name[0].isupper() and not name.isupper()
    if claim.signature is None and not name.startswith("_") and not is_a_class:
        return "it may be an option, a key or a variable"
    # The code need not use all of a library that the document speaks of.
    if claim.role is Role.OBJECT and may_come_from_a_library(lookup) and not claim.heads_list_item:
        return "it may be a name from another package"
    return None
