"""Checks a line number that is given without its file, as in "the guard (lines 40-52)"."""

import posixpath

from pytest_driftgate.drift.checks.lines import check_lines, fits
from pytest_driftgate.drift.checks.outcome import Outcome, unverified
from pytest_driftgate.drift.checks.paths import file_gone, left_as_shim
from pytest_driftgate.drift.lookup.context import CheckContext, Located
from pytest_driftgate.plan.claims.claim import ClaimedAction, LinesClaim, NameClaim
from pytest_driftgate.repo.paths import is_code_path, is_test_path


def check_prose_lines(context: CheckContext, claim: LinesClaim) -> Outcome:
    if claim.action is ClaimedAction.DISOWNED:
        return unverified("the plan puts it out of scope")
    place = _FileOfLines(context, claim).find() or Located()
    then = context.then(claim)
    if place.now is not None and place.now in context.now.ids:
        return left_as_shim(context, claim, place.now) or check_lines(context, claim, place.then, place.now)
    if place.now is None and place.then is not None and then is not None:
        return file_gone(context, claim, place.then, then)
    return unverified("it is not clear which file these lines are in")


class _FileOfLines:
    """The last file mentioned is often the wrong one, so a name on the cited lines settles it where there is one."""

    def __init__(self, context: CheckContext, claim: LinesClaim) -> None:
        self._context = context
        self._claim = claim
        self._around = context.around(claim)
        self._then = context.then(claim)
        self._tree = self._then or context.now  # the code that the numbers describe

    def find(self) -> Located | None:
        context, claim = self._context, self._claim
        if claim.home is not None:
            place = context.locate(claim.home)
            return None if place.rivals else place
        near = [context.locate(path) for path in self._around.paths_near]
        of_task = [context.locate(path) for path in self._around.task_files]
        by_name = list(filter(None, map(self._only_definer, self._around.names)))
        placed = next((name for name in self._around.names if name.home is claim), None)
        # Any line of a long class fits its name, so one that is only spoken of counts where nothing else does.
        elsewhere = [] if near or of_task else by_name
        if placed is not None:
            elsewhere = list(filter(None, [self._only_definer(placed)]))
        for place in (*near, *of_task, *elsewhere):
            if self._holds_what_is_named(place):
                return place
        if placed is not None and (file := self._only_user_at_these_lines(placed) or self._only_definer(placed)):
            return file
        return self._only_file(near or of_task or self._files_of_the_plan(), has_known_names=bool(by_name))

    def _files_of_the_plan(self) -> list[Located]:
        """For a plan that is all about one file. Any other, even one that is absent, may be the one that is meant."""
        files = [file for file in self._context.claims.paths if is_code_path(file.target)]
        is_one = len({posixpath.basename(file.target) for file in files}) == 1
        return [self._context.locate(file) for file in files] if is_one else []

    def _path(self, place: Located) -> str:
        return (place.then if self._then else place.now) or ""

    def _only_definer(self, name: NameClaim) -> Located | None:
        paths = self._tree.definers(name.name)
        return self._located(paths[0]) if len(paths) == 1 else None

    def _only_user_at_these_lines(self, name: NameClaim) -> Located | None:
        """The number may be that of a call."""
        users = [self._located(path) for path in self._tree.holders(name.name) if not is_test_path(path)]
        fitting = list(filter(self._holds_what_is_named, users))
        return fitting[0] if len(fitting) == 1 else None

    def _located(self, path: str) -> Located:
        return Located(then=path if self._then else None, now=path if path in self._context.now else None)

    def _holds_what_is_named(self, place: Located) -> bool:
        path = self._path(place)
        if not path:
            return False
        return any(fits(self._context, self._claim, self._tree, path, span) for span in self._claim.ranges)

    def _only_file(self, places: list[Located], *, has_known_names: bool) -> Located | None:
        """The one file around the lines that spells a name beside them, unless it is too short."""
        files = {place for place in places if self._path(place) in self._tree.ids and not place.rivals}
        if has_known_names:
            holders = {path for name in self._around.names for path in self._tree.holders(name.name)}
            files = {place for place in files if self._path(place) in holders}
        if len(files) != 1:
            return None
        [place] = files
        path = self._path(place)
        first_line, _ = self._claim.ranges[0]
        return place if first_line <= len(self._tree.lines(path)) else None
