"""The weakened tests as the base had them, run on today's code. That shows whether they or the code ended a kill."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.cached_runner import CachedRunner
from pytest_driftgate.mutation.run.request import Way
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.results.mutation import Side


class OldTestsOnNewCode:
    def __init__(self, cached: CachedRunner, sides: Sides) -> None:
        self._cached = cached
        self._sides = sides
        self._answers: dict[Mutant, bool] = {}

    def let_live(self, mutant: Mutant, keys: Sequence[str]) -> bool:
        """For a mutant of the work tree. False also where they do not fit today's code. Raises `OutOfTime`."""
        if not self._fits_into_the_base():
            return False
        if mutant not in self._answers:
            self._answers[mutant] = not keys or self._all_pass(keys, self._code_with(mutant))
        return self._answers[mutant]

    def _fits_into_the_base(self) -> bool:
        sources = self._sides.changed_sources
        if any(before.path not in ("", after.path) for before, after in sources):
            return False  # the tests would import a file that has gone, and never meet the mutant
        folders = {str(folder) for _, after in sources for folder in PurePosixPath(after.path).parents}
        return folders.isdisjoint(file.old_path for file in self._sides.files)  # a file may have become a package

    def _code_with(self, mutant: Mutant) -> dict[str, bytes]:
        paths = [after.path for _, after in self._sides.changed_sources if after.path]
        files = {path: self._sides.post.content(path) for path in paths}
        return files | {mutant.function.file.path: mutant.file_content}

    def _all_pass(self, keys: Sequence[str], files: Mapping[str, bytes]) -> bool:
        base = self._cached.runner(Side.PRE)
        if base is None:
            return False
        way = Way.OWN_FILES if base.tests.way_with_import is Way.ALL_FILES else Way.NEW_PROCESS
        run = base.tests.run(None, keys, way, patience=2, final=True, files=files)
        return all(key in run.results and run.results[key].outcome == "passed" for key in keys)
