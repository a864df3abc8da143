"""The sources before and after the change, with each function paired with its former self."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property
from pathlib import Path

from pytest_driftgate.files import first_bytes
from pytest_driftgate.mutation.generate.mutmut_config import read_mutmut_config
from pytest_driftgate.mutation.scope.former_words import FormerWords, former_words, in_former_words
from pytest_driftgate.mutation.scope.helpers import Helpers
from pytest_driftgate.mutation.scope.layout import Layout
from pytest_driftgate.mutation.scope.renames import Renames
from pytest_driftgate.mutation.scope.scripts import Scripts
from pytest_driftgate.mutation.scope.suite_files import SuiteFiles
from pytest_driftgate.mutation.source import Function, SourceFile, Sources, code_of, header, is_prose
from pytest_driftgate.repo.change import ChangedFile

_SHEBANG = re.compile(rb"#![^\n]*\b(python|pypy|uv run)")
_LIKENESS_OF_A_RENAME = 0.6


class Sides:
    def __init__(
        self,
        pre_root: Path,
        post_root: Path,
        post_paths: Sequence[str],
        files: Sequence[ChangedFile],
        test_patterns: Sequence[str],
        collected: Collection[str] = (),
    ) -> None:
        """`collected` holds the files from which the user's own run took tests."""
        self.files = files
        self.config = read_mutmut_config(post_root)
        unchanged = set(post_paths).difference(*(file.names for file in files))
        self.pre = Sources(pre_root, sorted(unchanged | {file.old_path for file in files if file.old_path}))
        self.post = Sources(post_root, sorted(unchanged | {file.path for file in files if file.path}))
        self.layout = Layout(post_root, self.post.paths)
        self._unchanged = unchanged
        self._added = {file.path for file in files} - {file.old_path for file in files}
        self._gone = {file.old_path for file in files} - {file.path for file in files}
        self.is_test = cache(SuiteFiles(self.pre, self.post, test_patterns, collected).is_test)
        self._scripts = Scripts(self.pre, self.post, self.layout, self.is_test)
        self.is_python = cache(self._is_python)
        self.is_source = cache(self._is_source)
        self.is_test_support = cache(self._is_test_support)

    def _is_python(self, path: str) -> bool:
        if "." in path.rpartition("/")[2]:
            return path.endswith(".py")
        side = self.pre if path in self._gone else self.post
        return _SHEBANG.match(first_bytes(side.root / path)) is not None

    def is_test_code(self, path: str | None) -> bool:
        return bool(path and self.is_python(path) and self.is_test(path))

    def is_program(self, path: str | None) -> bool:
        """Neither a test nor a script that builds the package or its manual."""
        return bool(path and not self.is_test(path) and not self._scripts.covers(path))

    def _is_source(self, path: str | None) -> bool:
        if not (path and self.is_python(path) and self.is_program(path) and self.layout.allows(path)):
            return False
        # To ask this of every file would parse the project. An unchanged one is asked when it enters the scope.
        return path in self._unchanged or not self.is_test_support(path)

    def _is_test_support(self, path: str) -> bool:
        """The base decides, so that no edit can take a file out of the floor's sight."""
        if path in self._added:
            moved = any(file.path == path and file.old_path for file in self.files)
            return not moved and Helpers(self.post, self.is_test, self.is_program).is_test_support(path)
        return self.helpers_at_the_base.is_test_support(path)

    @cached_property
    def helpers_at_the_base(self) -> Helpers:
        return Helpers(self.pre, self.is_test, self.is_program)

    @cached_property
    def current_sources(self) -> list[str]:
        return list(filter(self.is_source, self.post.paths))

    def sources_with(self, text: str) -> Iterator[SourceFile]:
        """The work tree's source files that hold a text. No other is parsed."""
        for path in self.current_sources:
            if text.encode(errors="replace") in self.post.content(path) and (file := self.post.get(path)):
                yield file

    @cached_property
    def changed_sources(self) -> list[tuple[SourceFile, SourceFile]]:
        """Each changed source file that parses, before and after. An absent version is empty."""
        empty = SourceFile("", b"")
        pairs = []
        for file in self.files:
            old, new = (path if self.is_source(path) else None for path in (file.old_path, file.path))
            if (old or new) and (after := self.post.get(new)):
                pairs.append((self.pre.get(old) or empty, after))
        return pairs

    def written_tests(self) -> set[tuple[str, str]]:
        """The file and the name of each function of the tests whose text is new."""
        found = set()
        for file in self.files:
            if not (file.path and self.is_test_code(file.path)):
                continue
            old, new = self.pre.get(file.old_path), self.post.get(file.path)
            if old and new:
                texts = {tuple(function.lines) for function in old.functions}
                found |= {(file.path, each.node.name) for each in new.functions if tuple(each.lines) not in texts}
        return found

    @cached_property
    def renames(self) -> Renames:
        return Renames(self.changed_sources)

    def in_the_bases_words(self, old: SourceFile, path: str | None) -> SourceFile | None:
        """A file of the work tree's tests, to be compared with `old`: the program's renames are undone in it."""
        new = self.post.get(path)
        return new and in_former_words(old, new, self._former_words)

    @cached_property
    def _former_words(self) -> FormerWords:
        return former_words(self.changed_sources, self._former, self.renames)

    def former(self, function: Function) -> Function | None:
        return self._twin(function, self.pre) if function.file.path in self._unchanged else self._former.get(function)

    def current(self, function: Function) -> Function | None:
        return self._twin(function, self.post) if function.file.path in self._unchanged else self._now.get(function)

    @staticmethod
    def _twin(function: Function, other: Sources) -> Function | None:
        file = other.get(function.file.path)
        if file is None or len(file.functions) != len(function.file.functions):
            return None
        return file.functions[function.file.functions.index(function)]

    @cached_property
    def _now(self) -> dict[Function, Function]:
        return {old: new for new, old in self._former.items()}

    @cached_property
    def _former(self) -> dict[Function, Function]:
        former: dict[Function, Function] = {}
        gone: list[Function] = []
        new: list[Function] = []
        for before, after in self.changed_sources:
            old_here, new_here = list(before.functions), list(after.functions)
            _match(old_here, new_here, former, lambda f: (f.name, *f.lines))  # spares most of the next step
            _match(old_here, new_here, former, lambda f: (f.name, f.code))
            _match(old_here, new_here, former, lambda f: (f.name, code_of(f.node.decorator_list)))
            _match(old_here, new_here, former, lambda f: f.name)
            gone += old_here
            new += new_here
        _match(gone, new, former, lambda f: (f.node.name, f.code))
        # Before equal code: of two like functions that are both renamed, each is nearer to its own former name.
        _match_renamed(gone, new, former, self.renames)
        _match(gone, new, former, lambda f: f.code)
        _match(gone, new, former, lambda f: f.name)
        _match_alike(gone, new, former)
        return former


def _match(
    old: list[Function], new: list[Function], former: dict[Function, Function], key: Callable[[Function], Hashable]
) -> None:
    """Pair the functions with equal keys, and take them out of both lists."""
    waiting: dict[Hashable, list[Function]] = {}
    for function in old:
        waiting.setdefault(key(function), []).append(function)
    for function in list(new):
        if candidates := waiting.get(key(function)):
            former[function] = candidates.pop(0)
            old.remove(former[function])
            new.remove(function)


def _match_renamed(
    old: list[Function], new: list[Function], former: dict[Function, Function], renames: Renames
) -> None:
    by_shape: dict[str, list[Function]] = {}
    for function in old:
        by_shape.setdefault(renames.shape(function), []).append(function)
    possible = []
    for after in new:
        alike = by_shape.get(renames.shape(after), ())
        possible += [(before, after) for before in alike if renames.explain(before, after)]
    # Equal code first, then the nearest names.
    possible.sort(key=lambda pair: (pair[0].code != pair[1].code, -_name_likeness(*pair)))
    taken = set()
    for before, after in possible:
        if after not in former and before not in taken:
            former[after] = before
            taken.add(before)
            old.remove(before)
            new.remove(after)


def _name_likeness(old: Function, new: Function) -> float:
    return SequenceMatcher(None, old.name, new.name).ratio()


def _match_alike(old: list[Function], new: list[Function], former: dict[Function, Function]) -> None:
    outlines = {function: _outline(function) for function in (*old, *new)}
    likeness = {(a, b): SequenceMatcher(None, outlines[a], outlines[b]).ratio() for a in old for b in new}
    taken = set()
    for (before, after), ratio in sorted(likeness.items(), key=lambda item: -item[1]):
        if ratio >= _LIKENESS_OF_A_RENAME and after not in former and before not in taken:
            former[after] = before
            taken.add(before)


def _outline(function: Function) -> list[str]:
    """One entry for each statement of the body, the names of locals aside."""
    return [code_of(header(node), function.local_names) for node in function.inner_statements if not is_prose(node)]
