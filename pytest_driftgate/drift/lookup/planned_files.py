"""Which files a plan accounts for."""

from fnmatch import fnmatchcase

from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind


class PlannedFiles:
    """The files that a plan takes in: by name, or by a folder or a glob that it works on."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._globs: set[str] = set()
        self._folders: set[str] = set()
        for mention in context.claims.mentions:
            if mention.kind is not Kind.PATH or mention.action is ClaimedAction.DISOWNED:
                continue
            spelling = mention.target
            if "*" in spelling and (mention.is_worked_on or "/" in spelling):
                self._globs.add(resolve.normal(spelling))
            if mention.is_worked_on and "." not in spelling.rpartition("/")[2]:
                self._folders.add(resolve.normal(spelling))

    def __contains__(self, path: str) -> bool:
        context = self._context
        is_named = path in context.named_files or any(
            m.action is not ClaimedAction.DISOWNED and not context.locate(m).now for m in context.intends.of_path(path)
        )
        in_folder = any(f"/{folder}/" in f"/{path}" for folder in self._folders)
        fits_a_glob = any(fnmatchcase(path, glob) or fnmatchcase(path, f"*/{glob}") for glob in self._globs)
        return is_named or in_folder or fits_a_glob
