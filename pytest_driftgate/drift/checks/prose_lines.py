"""Checks a line number that is given without its file, as in "the guard (lines 40-52)"."""

from pytest_driftgate.drift.checks.lines import check_lines, fits
from pytest_driftgate.drift.checks.outcome import Outcome, unverified
from pytest_driftgate.drift.checks.paths import file_gone, left_as_shim
from pytest_driftgate.drift.lookup.context import CheckContext, Located
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention


def check_prose_lines(context: CheckContext, mention: Mention) -> Outcome:
    place, then = _file_meant(context, mention), context.then(mention)
    if mention.action is ClaimedAction.DISOWNED:
        return unverified("the plan puts it out of scope")
    if place is not None and place.now in context.now.ids and place.now is not None:
        return left_as_shim(context, mention, place.now) or check_lines(context, mention, place.then, place.now)
    if place is not None and place.now is None and place.then is not None and then is not None:
        return file_gone(context, mention, place.then, then)
    return unverified("it is not clear which file these lines are in")


def _file_meant(context: CheckContext, mention: Mention) -> Located | None:
    """The last file mentioned is often the wrong one, so a name on the cited lines settles it where there is one."""
    then = context.then(mention)
    tree = then or context.now
    if mention.home is not None:
        place = context.locate(mention.home)
        return None if place.rivals else place

    def path_of(place: Located) -> str:
        return (place.then if then else place.now) or ""

    names = [other for other in mention.neighbours if other.kind is Kind.NAME]
    definers = [paths[0] for other in names if len(paths := tree.definers(other.name)) == 1]
    by_name = [Located(path if then else None, path if path in context.now else None) for path in definers]
    near = [context.locate(path) for path in context.claims.paths_near(mention)]
    of_task = [context.locate(path) for path in context.claims.task_files(mention)]
    for place in (*near, *of_task, *by_name):
        if path_of(place) and any(fits(mention, tree, path_of(place), span) for span in mention.ranges):
            return place
    placed = [tree.definers(other.name) for other in names if other.home is mention]
    if placed and len(placed[0]) == 1:
        return by_name[definers.index(placed[0][0])]
    files = {place for place in near or of_task if path_of(place) in tree.ids and not place.rivals}
    if len(files) != 1:
        return None
    place = files.pop()
    is_elsewhere = definers and not any(path_of(place) in tree.holders(other.name) for other in names)
    return None if is_elsewhere or mention.ranges[0][0] > len(tree.lines(path_of(place))) else place
