"""Which files a plan accounts for."""

from fnmatch import fnmatchcase

from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.drift.lookup.context import Scene
from pytest_driftgate.plan.claims.mention import Kind, Stance


class PlannedFiles:
    """The files that a plan takes in: by name, or by a folder or a glob that it works on."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._globs: set[str] = set()
        self._folders: set[str] = set()
        for mention in scene.claims.mentions:
            if mention.kind is not Kind.PATH or mention.stance is Stance.DISOWNED:
                continue
            spelling = mention.target
            if "*" in spelling and (mention.is_worked_on or "/" in spelling):
                self._globs.add(resolve.normal(spelling))
            if mention.is_worked_on and "." not in spelling.rpartition("/")[2]:
                self._folders.add(resolve.normal(spelling))

    def __contains__(self, path: str) -> bool:
        scene = self._scene
        is_named = path in scene.named_files or any(
            m.stance is not Stance.DISOWNED and not scene.locate(m).now for m in scene.intends.of_path(path)
        )
        in_folder = any(f"/{folder}/" in f"/{path}" for folder in self._folders)
        fits_a_glob = any(fnmatchcase(path, glob) or fnmatchcase(path, f"*/{glob}") for glob in self._globs)
        return is_named or in_folder or fits_a_glob
