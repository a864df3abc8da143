"""Reuse the work tree's verdicts from the last push, where this one only edits functions that they never ran."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.record import Record
from pytest_driftgate.mutation.run.cached_runner import CachedRunner
from pytest_driftgate.mutation.scope.names import mentions
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile, Value, code_of
from pytest_driftgate.mutation.store.cache import Cache
from pytest_driftgate.mutation.store.inputs import digest
from pytest_driftgate.mutation.store.outcomes import Entry
from pytest_driftgate.results.mutation import MutantStatus, Side


@dataclass(frozen=True)
class Push:
    bodies: dict[str, str]
    """A digest of each function that differs from the base."""
    entries: dict[str, Entry]
    """By fingerprint."""


class EarlierPush:
    def __init__(self, cache: Cache, key: str, sides: Sides, record: Record) -> None:
        """`key` covers all that a verdict depends on, but for the files that the change edits."""
        self._cache = cache
        self._record = record
        self._edited: dict[str, Function] = {}
        sources = {after.path for _, after in sides.changed_sources}
        others = [(file.names, sides.post.content(file.path or "")) for file in sides.files if file.path not in sources]
        outlines = []
        for before, after in sides.changed_sources:
            if _outline(before) != _outline(after):
                outlines.append((before.path, _outline(after)))
            for position, function in enumerate(after.functions):
                former = sides.former(function)
                if former is None or former.lines != function.lines:
                    self._edited[f"{after.path}:{position}"] = function
        self._bodies = {place: digest(function.lines) for place, function in self._edited.items()}
        self._key = digest("push", key, others, outlines)

    def remember(self, cached: CachedRunner, mutants: Sequence[Mutant]) -> None:
        if Side.POST not in cached.sides or cached.suite(Side.POST).flaky:
            return
        entries = {}
        for mutant in mutants:
            entry = cached.entry(Side.POST, mutant)
            if entry and entry.status is not MutantStatus.INCONCLUSIVE:
                entries[mutant.fingerprint] = entry
        self._cache.store(self._key, Push(self._bodies, entries))

    def lend_verdicts(self, cached: CachedRunner, mutants: Sequence[Mutant]) -> None:
        earlier = self._cache.load(Push, self._key)
        runner = cached.runners.get(Side.POST)
        # A function that has gone back to the base's text has no probes, so nothing is known of who runs it.
        if earlier is None or runner is None or earlier.bodies.keys() - self._bodies.keys():
            return
        tests = runner.tests
        since = [self._edited[place] for place, body in self._bodies.items() if earlier.bodies.get(place) != body]
        for function in since:
            if function not in tests.probes.functions or tests.runs_at_import(tests.probes.of_function(function)):
                return
        affected = self._record.entering([(function.file.path, function.first_line) for function in since])
        if affected is None:
            return
        names = {function.node.name for function in since}
        for mutant in mutants:
            entry = earlier.entries.get(mutant.fingerprint)
            function = mutant.function
            # A mutant may send a test into a function that it does not enter unmutated.
            if entry is None or function in since or isinstance(function, Value) or names & mentions(function.node):
                continue
            deciding = [entry.killed_by] if entry.killed_by else list(map(tests.node_id, tests.reaching(mutant)))
            is_the_same = entry.status.is_kill or len(deciding) == entry.test_count
            if is_the_same and affected.isdisjoint(deciding):
                cached.take_as_known(Side.POST, mutant, entry)


def _outline(file: SourceFile) -> list[str]:
    """All of a file but the bodies of its functions. Its doctests count, as they are tests."""
    heads = [
        function.name + code_of([*function.node.decorator_list, function.node.args]) for function in file.functions
    ]
    examples = [file.text] if ">>> " in file.text else []
    return [file.path, *(loose.code for loose in file.loose), *heads, *examples]
