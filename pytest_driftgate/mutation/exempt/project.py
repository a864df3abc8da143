"""What the rules may read of one side's copy, beyond the mutant's own file."""

import re
from itertools import takewhile
from pathlib import Path

from pytest_driftgate.mutation.exempt.coverage_settings import CoverageSettings
from pytest_driftgate.mutation.exempt.tree import Tree
from pytest_driftgate.mutation.source import SourceFile, Sources


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.coverage = CoverageSettings(root)
        self._sources = Sources(root, ())
        self._trees: dict[SourceFile, Tree] = {}

    def tree(self, file: SourceFile) -> Tree:
        if file not in self._trees:
            self._trees[file] = Tree(file)
        return self._trees[file]

    def module(self, name: str, importer: SourceFile) -> Tree | None:
        """The project's own module of this name, which has leading dots where it is relative."""
        around = list(Path(importer.path).parents)
        level = len(name) - len(name.lstrip("."))
        folders = around[level - 1 : level] if level else [f for f in around if not self.is_package(f)]
        for folder in folders:
            stem = folder.joinpath(*name.split("."))
            for path in (stem / "__init__.py", Path(f"{stem}.py")):
                if (self.root / path).is_file() and (file := self._sources.get(path.as_posix())):
                    return self.tree(file)
        return None

    def is_named_elsewhere(self, name: str, file: SourceFile) -> bool:
        """By another file of the same package, or beside it if it is in none."""
        around = list(Path(file.path).parents)
        packages = list(takewhile(self.is_package, around))
        others = (self.root / packages[-1]).rglob("*.py") if packages else (self.root / around[0]).glob("*.py")
        paths = (other.relative_to(self.root).as_posix() for other in others)
        word = re.compile(rb"\b%s\b" % re.escape(name.encode()))
        return any(word.search(self._sources.content(path)) for path in paths if path != file.path)

    def is_package(self, folder: Path) -> bool:
        return (self.root / folder / "__init__.py").is_file()
