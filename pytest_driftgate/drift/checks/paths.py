"""Checks a claim about a file, a folder or a module."""

import os
import posixpath
import re
from difflib import get_close_matches

from pytest_driftgate.drift.checks.dependencies import requirements_of
from pytest_driftgate.drift.checks.lines import check_lines, followed_to
from pytest_driftgate.drift.checks.outcome import (
    Outcome,
    already_done,
    confirmed,
    found,
    gap,
    reinterpreted,
    unverified,
)
from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.drift.lookup.assumptions import is_assumed
from pytest_driftgate.drift.lookup.context import CheckContext, Located, when
from pytest_driftgate.drift.lookup.moves import behind_shim, new_home
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, PathClaim, Role
from pytest_driftgate.repo.paths import is_code_path, is_test_path
from pytest_driftgate.repo.requirements import canonical, distributions_built
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category

_MOST_COMPARED = 2000


def check_path(context: CheckContext, claim: PathClaim) -> Outcome:
    if resolve.is_outside(claim.target):
        return unverified("it lies outside the project")
    return check_located(context, claim) or _never_seen(context, claim)


def check_located(context: CheckContext, claim: Claim) -> Outcome | None:
    """For a path or a module's dotted name. None where no such file exists, or existed when the plan was written."""
    place, then = context.locate(claim), context.then(claim)
    if place.now is not None:
        return _present(context, claim, place, place.now)
    if claim.action is ClaimedAction.DISOWNED:
        return unverified("the plan puts it out of scope, or says that it is absent")
    if place.then is not None and then is not None:
        return file_gone(context, claim, place.then, then)
    return None


def file_gone(context: CheckContext, claim: Claim, path: str, then: Tree) -> Outcome:
    """For a file that was there when the plan was written."""
    may_be_ignored = not context.is_after and path in then.ids and not context.crosses_a_link(path)
    if may_be_ignored and os.path.lexists(context.project.root / path):
        return unverified("it is on disk, but git now ignores it")
    if context.intends.removes_path(path):
        return already_done(f"{path} was there {when(then)} and is gone already.", about=path)
    home = _home_of_its_names(context, claim, path, then) or new_home(context, path, then)
    if claim.asserts_creation:
        if home:
            return already_done(f"{path} was made, and is now {home}.", home, path)
        return confirmed(f"{path} is still to be made.")
    if home is not None:
        return _moved(context, claim, path, home, f"{path} was there {when(then)}. It is now {home}.")
    return gap(f"{path} was there {when(then)}, and has been removed since.", path, _nearest_path(context.now, path))


def left_as_shim(context: CheckContext, claim: Claim, path: str) -> Outcome | None:
    then = context.then(claim)
    if then is None or path not in then.ids:
        return None
    home = behind_shim(context, path, then)
    if home is None:
        return None
    state = f"{path} still exists, but what it defined {when(then)} is now in {home}."
    if context.intends.removes_path(path) or context.intends.creates_path(home):
        return already_done(state, home, path)
    return _moved(context, claim, path, home, state)


def _present(context: CheckContext, claim: Claim, place: Located, path: str) -> Outcome:
    if outcome := _made_already(context, claim, place, path):
        return outcome
    if claim.is_said_absent:
        return unverified("the plan says that it is absent, which may describe another time")
    if place.rivals:
        if claim.action is not ClaimedAction.MODIFY and not claim.ranges:
            return unverified(f"it fits {len(place.rivals) + 1} files")
        state = f"It fits {', '.join([path, *place.rivals[:4]])}."
        return reinterpreted(state, f"Read it as {path}, the first that nothing in the plan rules out.", path)
    if shim := left_as_shim(context, claim, path):
        return shim
    if claim.ranges and path in context.now.ids:
        return check_lines(context, claim, place.then, path)
    return confirmed(f"{path} exists.", path)


def _made_already(context: CheckContext, claim: Claim, place: Located, path: str) -> Outcome | None:
    if claim.action is ClaimedAction.DISOWNED:
        return None
    is_new_since = context.then(claim) is not None and place.then is None
    if is_new_since and (_may_order_it(claim) or context.intends.creates_path(claim.target)):
        return already_done(f"{path} has been made since the plan was written.", path, path)
    if not claim.asserts_creation:
        return None
    is_exact = context.exact(context.spelling(claim), context.now) is not None
    if not is_exact and (place.rivals or "/" not in resolve.normal(claim.target)):
        return unverified(f"the plan does not say in which folder; {path} has that name")
    return already_done(f"{path} exists already.", path, path)


def _may_order_it(claim: Claim) -> bool:
    """A task needs no verb to order a source file: "Coupon model in `a.py`", or an entry in a list of files."""
    if claim.action is not ClaimedAction.MENTION or not isinstance(claim, PathClaim):
        return claim.action.may_create
    return is_code_path(claim.target) and not (claim.role.is_granted or claim.is_hedged or claim.is_afterwards)


def _never_seen(context: CheckContext, claim: PathClaim) -> Outcome:
    if claim.is_placeholder:
        return unverified("it is a pattern or a placeholder")
    path = context.from_the_root(claim)
    if context.intends.creates_path(path):
        if claim.is_ticked:
            return unverified("its box is ticked, but no such file exists")
        return confirmed(f"{path} is absent, and the plan creates it.")
    earlier = context.plan_commits.just_before(claim.line)
    removed = context.candidates(claim, earlier) if earlier else []
    if len(removed) == 1:
        return already_done(f"{removed[0]} was moved or removed by the commit that wrote this line.", about=removed[0])
    if doubt := _doubt_from_plan(context, claim, path) or _doubt_from_project(context, claim, path):
        return unverified(doubt)
    if context.intends.removes_path(path):
        return already_done(f"{path} is gone already.", about=path)
    return never_there(context, claim, path)


def never_there(context: CheckContext, claim: PathClaim, path: str) -> Outcome:
    """For a file that should exist, and was absent even when the plan was written."""
    home = new_home(context, path, None) or _home_of_its_names(context, claim, path, None)
    if home is not None:
        return _moved(context, claim, path, home, f"{path} does not exist. What it stands for is in {home}.")
    return gap(f"{path} does not exist.", path, _nearest_path(context.now, path))


def _doubt_from_plan(context: CheckContext, claim: PathClaim, path: str) -> str | None:
    """Why the file's absence proves nothing, going by what the plan says."""
    intends = context.intends
    is_brought_in = claim.action.may_create and not _is_taken_to_exist(context, claim, path)
    if is_brought_in or (intends.may_create_path(path) and not claim.ranges):
        return "it is absent, and the plan may create it"
    if intends.moves_a_folder_over(path) and _lacks_its_folder(context.now, path):
        return "it is absent, and the plan moves its folder there"
    if intends.first_writes_in(claim) and not claim.ranges and claim.action is ClaimedAction.MODIFY:
        return "it is absent, and an earlier step may create it"
    if intends.lists_as_new(path) and not claim.ranges and _lacks_its_folder(context.now, path):
        return "it is absent with its folder, and the plan may create both"
    if not claim.ranges and _may_be_called_new_unread(context, claim):
        return "it is absent, and words that are not in English may say that it is new"
    if not claim.in_backticks and _differs_only_in_case(context.now, path):
        return "it may only have a capital because it opens a sentence"
    if _is_of_a_new_language(context, path):
        return "it is absent, and the plan brings in the first files of its kind"
    is_said_outright = claim.is_firm and not (claim.is_implied and intends.adds_code)
    if not is_said_outright and not _is_taken_to_exist(context, claim, path):
        return "it is absent, and the plan hedges it or may create it"
    for other in intends.of_path(path):
        if other.is_firm and len(context.from_the_root(other)) > len(path):
            return f"it stands for {other.target}"  # which gets the finding
    is_deliverable = claim.is_listed and claim.action is not ClaimedAction.EXISTS
    is_code = path.endswith(".py") or ("/" in path and is_code_path(path))
    if not (is_code or claim.ranges or is_deliverable):
        return "it is absent, but may be a file made at run time, or no file at all"
    return None


def _may_be_called_new_unread(context: CheckContext, claim: PathClaim) -> bool:
    """A label such as "Modify:" is read in any language, and a remark or an earlier sentence is not."""
    is_said_before = any(other.is_unread and not other.is_firm for other in context.intends.said_before(claim))
    if not is_said_before and not (claim.is_unread and claim.has_a_remark):
        return False
    # A new test is often named after an old one. Any other near miss is a slip.
    return is_test_path(claim.target) or _nearest_path(context.now, context.from_the_root(claim)) is None


def _is_of_a_new_language(context: CheckContext, path: str) -> bool:
    """Such code starts from a template or a generator, whose files no plan lists."""
    suffix = posixpath.splitext(path)[1]
    if suffix == ".py" or not is_code_path(path) or any(other.endswith(suffix) for other in context.now.ids):
        return False
    return any(other.asserts_creation and other.target.endswith(suffix) for other in context.claims.paths)


def _lacks_its_folder(tree: Tree, path: str) -> bool:
    return "/" in path and not tree.ending_in(posixpath.dirname(path))


def _is_taken_to_exist(context: CheckContext, claim: PathClaim, path: str) -> bool:
    """For a file that the plan leans on without saying, in as many words, that it exists."""
    intends = context.intends
    if not is_assumed(context, claim):
        return False
    if not is_code_path(path) or _differs_only_in_case(context.now, path) or may_be_a_product(context.now, claim):
        return False
    if _follows_a_new_file(context, claim):
        return False
    # "A test of rounding in `tests/test_cart.py`" orders the file, with no verb.
    if is_test_path(path) and (claim.role is Role.PLACE or intends.adds_code):
        return False
    # A file in a folder that is not there is a part of something new, or of another project.
    folder = posixpath.dirname(path)
    return bool(context.now.ending_in(folder)) if folder else not intends.adds_code_in(claim.task)


def _follows_a_new_file(context: CheckContext, claim: PathClaim) -> bool:
    """In "Two modules: `a.py` for fees, and `b.py` for tax", the colon brings in both."""
    entries = [other for other in context.around(claim).paths_near if other.role is Role.LISTED]
    return claim.role is Role.OBJECT and any(not context.locate(entry).is_found for entry in entries)


def may_be_a_product(tree: Tree, claim: PathClaim) -> bool:
    """Such as coverage.py or Node.js."""
    if "/" in claim.target or claim.ranges:
        return False
    if not claim.in_backticks and claim.role is not Role.PLACE:
        return True
    return any(canonical(name) in requirements_of(tree) for name in (claim.target, claim.target.rpartition(".")[0]))


def _differs_only_in_case(tree: Tree, path: str) -> bool:
    """A name that opens a sentence gets a capital."""
    return bool(tree.ending_in(path[:1].lower() + path[1:]))


def _doubt_from_project(context: CheckContext, claim: PathClaim, path: str) -> str | None:
    """Why the file's absence proves nothing, going by where it would be."""
    if not _looks_like_ours(context, claim, path):
        return "it does not look like a path in this project"
    if path.startswith("..") or context.crosses_a_link(path) or is_elsewhere_in_repository(context, path):
        return "it lies outside the project"
    if is_in_a_dependency(context.now, path):
        return "it may be a file of a package that the project depends on"
    if path in context.ignored:
        return "git ignores it, so a clone cannot tell"
    if longer := _page_with_a_longer_name(context.now, path):
        return f"it may be short for {longer}"
    if claim.ranges:
        return None  # nobody cites lines of a file that is yet to be written
    name = posixpath.basename(path)
    for plan, intends in context.siblings(name):
        if any(other.action.may_create for other in intends.of_path(path)):
            return f"it is absent, and {plan} creates it"
        if not claim.is_firm and intends.introduces(name):
            return f"it is absent, and {plan} may create it"
    return None


def is_in_a_dependency(tree: Tree, path: str) -> bool:
    """A project often has a folder that is named after a library, for its own code around it."""
    if not _lacks_its_folder(tree, path):
        return False
    package = canonical(path.partition("/")[0])
    return package in requirements_of(tree) and package not in distributions_built(tree)


def _page_with_a_longer_name(tree: Tree, path: str) -> str | None:
    """Plans and designs are filed under a date or a number, which those who cite them leave out."""
    if "/" in path or not path.endswith(".md"):
        return None
    longer = (other for other in tree.ids if other.endswith(f"-{path}"))
    return next((other for other in longer if posixpath.basename(other)[0].isdigit()), None)


def _looks_like_ours(context: CheckContext, claim: PathClaim, path: str) -> bool:
    if "." not in posixpath.basename(path):
        return False
    top = path.partition("/")[0]
    if "/" in path and is_code_path(top):
        return False  # two files, as in a.py/b.py
    if "/" not in path or context.now.ending_in(top):
        return True
    # An unknown folder may be another repository's, unless it is named like a package and the plan works in it.
    is_package_name = re.fullmatch(r"[a-z_]\w*", top) is not None
    return is_package_name and claim.action is not ClaimedAction.EXISTS and not claim.target.startswith("/")


def is_elsewhere_in_repository(context: CheckContext, path: str) -> bool:
    git = context.project.git
    if git.missing or not git.prefix:
        return False
    top = git.root.parents[git.prefix.count("/") - 1]
    return os.path.lexists(top / path)


def _home_of_its_names(context: CheckContext, claim: Claim, path: str, then: Tree | None) -> str | None:
    """The file that now defines a name which the plan places in the missing one."""
    for other in context.around(claim).names:
        if other.home is not claim or other.action is ClaimedAction.CREATE:
            continue
        homes = context.now.definers(other.name)
        if then is None:
            was_there = other.is_distinctive
        else:
            old_homes = then.definers(other.name)
            was_there = old_homes == [path]
        if len(homes) == 1 and was_there:
            return homes[0]
    return None


def _moved(context: CheckContext, claim: Claim, path: str, home: str, state: str) -> Outcome:
    if line := followed_to(context, claim, path, home):
        return found(Category.WRONG_FILE, state, f"Point the plan at {home}:{line}.", Place(home, line), path)
    return found(Category.WRONG_FILE, state, f"Point the plan at {home}.", home, path)


def _nearest_path(tree: Tree, path: str) -> str | None:
    """The same name in another folder, or else a like name in the same folder."""
    folder, name = posixpath.split(path)
    namesakes = [] if name.startswith("__") else tree.ending_in(name)
    if namesakes:
        return get_close_matches(path, namesakes, n=1, cutoff=0)[0]
    beside = {posixpath.basename(other): other for other in tree.ids if posixpath.dirname(other).endswith(folder)}
    close = get_close_matches(name, list(beside)[:_MOST_COMPARED], n=1, cutoff=0.8)
    return beside[close[0]] if close else None
