"""Checks a claim about a file, a folder or a module."""

import os
import posixpath
import re
from difflib import get_close_matches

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
from pytest_driftgate.drift.lookup.context import CheckContext, Located, when
from pytest_driftgate.drift.lookup.moves import behind_shim, new_home
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.repo.paths import is_code_path
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category


def check_path(context: CheckContext, mention: Mention) -> Outcome:
    place, then = context.locate(mention), context.then(mention)
    if place.now is not None:
        return _present(context, mention, place, place.now)
    if resolve.is_outside(mention.target):
        return unverified("it lies outside the project")
    if mention.action is ClaimedAction.DISOWNED:
        return unverified("the plan puts it out of scope, or says that it is absent")
    if place.then is not None and then is not None:
        return file_gone(context, mention, place.then, then)
    if words.PLACEHOLDER.search(mention.target):
        return unverified("it is a pattern or a placeholder")
    return _never_seen(context, mention)


def file_gone(context: CheckContext, mention: Mention, path: str, then: Tree) -> Outcome:
    """For a file that was there when the plan was written."""
    may_be_ignored = not context.is_after and path in then.ids and not context.crosses_a_link(path)
    if may_be_ignored and os.path.lexists(context.project.root / path):
        return unverified("it is on disk, but git now ignores it")
    if context.intends.removes_path(path):
        return already_done(f"{path} was there {when(then)} and is gone already.", about=path)
    home = _home_of_its_names(context, mention, path, then) or new_home(context, path, then)
    if mention.asserts_creation:
        if home:
            return already_done(f"{path} was made, and is now {home}.", home, path)
        return confirmed(f"{path} is still to be made.")
    if home is not None:
        return _moved(context, mention, path, home, f"{path} was there {when(then)}. It is now {home}.")
    return gap(f"{path} was there {when(then)}, and has been removed since.", path, _nearest_path(context.now, path))


def left_as_shim(context: CheckContext, mention: Mention, path: str) -> Outcome | None:
    then = context.then(mention)
    home = behind_shim(context, path, then) if then is not None and path in then.ids else None
    if home is None or then is None:
        return None
    state = f"{path} still exists, but what it defined {when(then)} is now in {home}."
    if context.intends.removes_path(path) or context.intends.creates_path(home):
        return already_done(state, home, path)
    return _moved(context, mention, path, home, state)


def _present(context: CheckContext, mention: Mention, place: Located, path: str) -> Outcome:
    then = context.then(mention)
    is_new_since = then is not None and place.then is None
    if is_new_since and (
        mention.action in (ClaimedAction.CREATE, ClaimedAction.TOUCH) or context.intends.creates_path(mention.target)
    ):
        if mention.action is not ClaimedAction.DISOWNED:
            return already_done(f"{path} has been made since the plan was written.", path, path)
    elif mention.asserts_creation:
        is_exact = context.exact(context.spelling(mention), context.now) is not None
        if not is_exact and (place.rivals or "/" not in resolve.normal(mention.target)):
            return unverified(f"the plan does not say in which folder; {path} has that name")
        return already_done(f"{path} exists already.", path, path)
    if words.NEGATED_AFTER.match(mention.after):
        return unverified("the plan says that it is absent, which may describe another time")
    if place.rivals:
        if mention.action is not ClaimedAction.MODIFY and not mention.ranges:
            return unverified(f"it fits {len(place.rivals) + 1} files")
        state = f"It fits {', '.join([path, *place.rivals[:4]])}."
        return reinterpreted(state, f"Read it as {path}, the first that nothing in the plan rules out.", path)
    if shim := left_as_shim(context, mention, path):
        return shim
    if mention.ranges and path in context.now.ids:
        return check_lines(context, mention, place.then, path)
    return confirmed(f"{path} exists.", path)


def _never_seen(context: CheckContext, mention: Mention) -> Outcome:
    path, earlier = resolve.normal(mention.target), context.plan_commits.just_before(mention.line)
    if context.intends.creates_path(path):
        if re.match(r"\[[xX]\]", mention.block.text):
            return unverified("its box is ticked, but no such file exists")
        return confirmed(f"{path} is absent, and the plan creates it.")
    if earlier is not None and len(removed := context.candidates(mention, earlier)) == 1:
        return already_done(f"{removed[0]} was moved or removed by the commit that wrote this line.", about=removed[0])
    if doubt := _why_absence_proves_nothing(context, mention, path):
        return unverified(doubt)
    if context.intends.removes_path(path):
        return already_done(f"{path} is gone already.", about=path)
    home = new_home(context, path, None) or _home_of_its_names(context, mention, path, None)
    if home is not None:
        return _moved(context, mention, path, home, f"{path} does not exist. What the plan means is in {home}.")
    return gap(f"{path} does not exist.", path, _nearest_path(context.now, path))


def _why_absence_proves_nothing(context: CheckContext, mention: Mention, path: str) -> str | None:
    if mention.action in (ClaimedAction.TOUCH, ClaimedAction.CREATE) or (
        context.intends.may_create_path(path) and not mention.ranges
    ):
        return "it is absent, and the plan may create it"
    if not mention.firm or (mention.implied and context.intends.adds_code):
        return "it is absent, but the plan does not say that it exists"
    for other in context.intends.of_path(path):
        if other.firm and len(resolve.normal(other.target)) > len(path):
            return f"it stands for {other.target}"
    top = path.partition("/")[0]
    in_known_folder = "/" not in path or bool(context.now.ending_in(top))
    is_labelled = (
        re.search(r"(?:^|: ?|[§,] ?)$", mention.before) is not None and mention.action is not ClaimedAction.EXISTS
    )
    if not (path.endswith(".py") or mention.ranges or is_labelled or ("/" in path and is_code_path(path))):
        return "it is absent, but may be a file made at run time, or no file at all"
    may_be_foreign = (
        mention.action is ClaimedAction.EXISTS or mention.target[0] == "/" or not re.fullmatch(r"[a-z_]\w*", top)
    )
    if "." not in posixpath.basename(path) or (not in_known_folder and may_be_foreign):
        return "it does not look like a path in this project"
    if path.startswith("..") or context.crosses_a_link(path) or _is_elsewhere_in_repository(context, path):
        return "it lies outside the project"
    if path in context.ignored:
        return "git ignores it, so a clone cannot tell"
    makers = (plan for plan, intends in context.siblings(posixpath.basename(path)) if _makes(intends.of_path(path)))
    maker = None if mention.ranges else next(makers, None)  # nobody cites lines of a file that is yet to be written
    return f"it is absent, and {maker} creates it" if maker else None


def _makes(mentions: list[Mention]) -> bool:
    return any(mention.action in (ClaimedAction.CREATE, ClaimedAction.TOUCH) for mention in mentions)


def _is_elsewhere_in_repository(context: CheckContext, path: str) -> bool:
    git = context.project.git
    return not git.missing and bool(git.prefix) and os.path.lexists(git.root.parents[git.prefix.count("/") - 1] / path)


def _home_of_its_names(context: CheckContext, mention: Mention, path: str, then: Tree | None) -> str | None:
    """The file that now defines a name which the plan places in the missing one."""
    for other in mention.neighbours:
        if other.kind is Kind.NAME and other.home is mention and other.action is not ClaimedAction.CREATE:
            homes = context.now.definers(other.name)
            if then is None:
                was_there = other.is_distinctive
            else:
                old_homes = then.definers(other.name)
                was_there = path in old_homes and set(homes).isdisjoint(old_homes)
            if len(homes) == 1 and was_there:
                return homes[0]
    return None


def _moved(context: CheckContext, mention: Mention, path: str, home: str, state: str) -> Outcome:
    line = followed_to(context, mention, path, home)
    target = f"{home}:{line}" if line else home
    return found(Category.WRONG_FILE, state, f"Point the plan at {target}.", Place(home, line) if line else home, path)


def _nearest_path(tree: Tree, path: str) -> str | None:
    folder, name = posixpath.split(path)
    namesakes = tree.ending_in(name) if not name.startswith("__") else []
    if namesakes:
        return get_close_matches(path, namesakes, n=1, cutoff=0)[0]
    beside = {posixpath.basename(other): other for other in tree.ids if posixpath.dirname(other).endswith(folder)}
    close = get_close_matches(name, list(beside)[:2000], n=1, cutoff=0.8)
    return beside[close[0]] if close else None
