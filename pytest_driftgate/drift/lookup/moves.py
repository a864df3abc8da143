"""Where a file went: by git's renames, or by where its definitions now stand."""

import posixpath
from collections import Counter

from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims.claim import Claim
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.tree import Tree

_MOST_NAMES = 30
_MOST_RIVALS = 8
_LIKENESS_OF_A_MOVE = 0.5
_TRIVIAL_BYTES = 40
_IN_EVERY_SCRIPT = ("main", "run", "cli")


def new_home(context: CheckContext, path: str, then: Tree | None) -> str | None:
    """The file or folder that took the place of one that is gone. Bearing its name is not enough."""
    if then is not None and path in then.folders:
        return _new_folder(context, path, then)
    if renamed := _by_renames(context, path, then):
        return renamed
    if then is not None and (home := _by_definitions(context, path, then)):
        return home
    package = f"{path.removesuffix('.py')}/__init__.py"
    return package if package in context.now else None


def behind_shim(context: CheckContext, path: str, then: Tree) -> str | None:
    """Where everything went that a file used to define, if the file is left as a few re-exports."""
    now = context.now
    if then.ids.get(path) == now.ids.get(path):
        return None
    if len(now.lines(path)) * 2 > len(then.lines(path)) + 10:
        return None  # too much is left of it
    module = now.module(path)
    if module is None or any(module.find(name) for name in _own_names(then, path)):
        return None
    return _by_definitions(context, path, then)


def is_the_only_home(context: CheckContext, claim: Claim, old_path: str, path: str) -> bool:
    """Whether a file went to one place, and was neither split nor copied."""
    now, then = context.now, context.then(claim)
    if then is not None and old_path in then.folders:
        return _new_folder(context, old_path, then, share=1) == path
    is_renamed = context.history.successor(old_path, then, now) == path
    if then is None or old_path not in then.ids or path not in now.ids:
        return is_renamed
    if _has_a_new_twin(path, then, now):
        return False
    names = [name for name in _own_names(then, old_path) if name not in _IN_EVERY_SCRIPT]
    homes = {home for name in names for home in arrivals(context, name, old_path, then)}
    if is_renamed:
        return homes <= {path}
    return homes == {path} and any(keeps_its_code(context, name, then, old_path, path) for name in names)


def _has_a_new_twin(path: str, then: Tree, now: Tree) -> bool:
    """git pairs a removed file with any one of its copies."""
    suffix = posixpath.splitext(path)[1]
    others = (other for other in now.ids.keys() - then.ids.keys() if other != path and other.endswith(suffix))
    return any(now.lines(other) == now.lines(path) for other in others)


def arrivals(context: CheckContext, name: str, old_path: str, then: Tree) -> list[str]:
    """The files to which a name may have moved: they define it today and did not before."""
    homes = [path for path in context.now.definers(name) if path not in then.definers(name)]
    # Between the tests and the program it is a namesake, unless the plan makes that file.
    is_test = is_test_path(old_path)
    homes = [path for path in homes if is_test_path(path) == is_test or context.intends.creates_path(path)]
    rivals = [path for path in then.definers(name) if path != old_path][:_MOST_RIVALS]

    def comes_from_a_rival(home: str) -> bool:
        ours = _likeness(context, name, then, old_path, home)
        return any(_likeness(context, name, then, rival, home) > ours for rival in rivals)

    return [home for home in homes if not rivals or not comes_from_a_rival(home)]


def keeps_its_code(context: CheckContext, name: str, then: Tree, old_path: str, path: str) -> bool:
    """More or less. Otherwise the definition in the new file may be a namesake."""
    return _likeness(context, name, then, old_path, path) >= _LIKENESS_OF_A_MOVE


def _likeness(context: CheckContext, name: str, then: Tree, old_path: str, path: str) -> float:
    old, new = then.find(old_path, name), context.now.find(path, name)
    return symbols.likeness_of(old[0], new[0]) if old and new else 0.0


def _by_renames(context: CheckContext, path: str, then: Tree | None) -> str | None:
    now = context.now
    renamed = context.history.successor(path, then, now)
    if not renamed or not path.endswith("__init__.py"):
        return renamed
    if not _is_trivial(now, renamed) and not (then and _is_trivial(then, path)):
        return renamed
    # git pairs any two empty files, so this one goes where the rest of its folder went.
    folder = _new_folder(context, posixpath.dirname(path), then) if then else None
    if folder is None or f"{folder}/__init__.py" not in now:
        return None
    return f"{folder}/__init__.py"


def _is_trivial(tree: Tree, path: str) -> bool:
    return path in tree.ids and len(tree.contents.data(tree.ids[path])) < _TRIVIAL_BYTES


def _own_names(tree: Tree, path: str) -> list[str]:
    module = tree.module(path)
    if module is None:
        return []
    names, constants = [], []
    for item in module.definitions:
        if item.owner or item.name.startswith("__"):
            continue
        if not item.is_assignment:
            names.append(item.name)
        elif item.name.isupper():
            constants.append(item.name)
    # A settings file can be known only by its constants.
    return names or constants


def _by_definitions(context: CheckContext, path: str, then: Tree) -> str | None:
    """The file that gained most of its names, if more than half of them turned up anywhere."""
    names = [name for name in _own_names(then, path) if name not in _IN_EVERY_SCRIPT][:_MOST_NAMES]
    votes: Counter[str] = Counter()
    turned_up = 0
    for name in names:
        homes = arrivals(context, name, path, then)
        votes.update(homes)
        turned_up += bool(homes)
    if turned_up * 2 <= len(names):
        return None
    # A file of the same name wins a tie.
    return max(votes, key=lambda home: (votes[home], posixpath.basename(home) == posixpath.basename(path)))


def _new_folder(context: CheckContext, folder: str, then: Tree, share: float = 0.5) -> str | None:
    """Where at least that share of a folder's files went."""
    files = [path for path in then.ids if path.startswith(f"{folder}/") and not path.endswith("__init__.py")]
    files = files[:_MOST_NAMES]
    context.history.trace(files, context.now)
    votes: Counter[str] = Counter()
    for path in files:
        successor = context.history.successor(path, then, context.now)
        tail = path.removeprefix(folder)
        if successor and successor.endswith(tail):
            votes[successor.removesuffix(tail)] += 1
    if not votes:
        return None
    [(home, count)] = votes.most_common(1)
    return home if count >= share * len(files) else None
