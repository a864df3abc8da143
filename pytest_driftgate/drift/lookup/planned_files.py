"""Which files a plan accounts for."""

import posixpath
import re
from fnmatch import fnmatchcase

from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, PathClaim

_COMPANION = re.compile(r"(?:\.module)?\.s?css$|\.(?:html|pyi|(?:d|types|stories)\.[jt]sx?)$")
# A placeholder at the start of a name, mostly for a number or a date that is known only when the file is made.
_TO_BE_FILLED_IN = re.compile(r"(?:^|(?<=/))(?:<[^<>/]*>|\{[^{},/]*\}|[XNYMDHSx_-]*[XNYMDHSx]{2})(?=[_-])")


def names_both_ends(context: CheckContext, moved: Claim, new_path: str) -> bool:
    """Whether the line that names a thing in its old file names the new file too."""
    files = [other for other in (moved, *context.around(moved).neighbours) if isinstance(other, PathClaim)]
    spellings = {resolve.normal(file.target) for file in files}
    others = spellings - {resolve.normal(moved.target)}
    # Beside `shop/cart.py`, a bare `cart.py` is that file, and no namesake in a new folder.
    short_forms = {one for one in others if any(longer.endswith(f"/{one}") for longer in spellings)} - {new_path}
    return len(spellings) > 1 and any(resolve.same_tail(new_path, spelling) for spelling in others - short_forms)


class PlannedFiles:
    """The files that a plan takes in: by name, or by a folder or a glob that it works on."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._globs: set[str] = set()
        self._folders: set[str] = set()
        for claim in context.claims.paths:
            if claim.action is ClaimedAction.DISOWNED:
                continue
            spelling = claim.target
            if "*" in spelling and (claim.action.is_work or "/" in spelling):
                self._globs.add(resolve.normal(spelling))
            if claim.action.may_create and claim.is_placeholder:
                self._globs.add(_TO_BE_FILLED_IN.sub("*", resolve.normal(spelling)))
            if claim.action.is_work and "." not in posixpath.basename(spelling):
                self._folders.add(resolve.normal(spelling))

    def __contains__(self, path: str) -> bool:
        if path in self._context.named_files or self._is_named_as_absent(path):
            return True
        if any(f"/{folder}/" in f"/{path}" for folder in self._folders):
            return True
        return any(fnmatchcase(path, glob) or fnmatchcase(path, f"*/{glob}") for glob in self._globs)

    def share_a_new_folder(self, path: str) -> bool:
        """A plan for a new package names its main files, and not all that a template or a tool puts beside them."""
        context, folder = self._context, posixpath.dirname(path)
        is_ruled_out = any(claim.action is ClaimedAction.DISOWNED for claim in context.intends.of_path(path))
        if not folder or folder in context.now.folders or is_ruled_out:
            return False
        worked_on = (claim for claim in context.claims.paths if claim.action.is_work)
        return any(posixpath.dirname(resolve.normal(claim.target)) == folder for claim in worked_on)

    def have_as_a_companion(self, path: str) -> bool:
        """As `Cart.module.css` goes with `Cart.tsx`."""
        stem = _COMPANION.sub("", path)
        worked_on = (resolve.normal(claim.target) for claim in self._context.claims.paths if claim.action.is_work)
        return stem != path and any(posixpath.splitext(other)[0] == stem for other in worked_on)

    def _is_named_as_absent(self, path: str) -> bool:
        """A spelling that found no file, such as one that the plan creates, stands for any path that ends in it."""
        for claim in self._context.intends.of_path(path):
            if claim.action is not ClaimedAction.DISOWNED and not self._context.locate(claim).now:
                return True
        return False
