"""The job of the process that searches: learn from the tests, try inputs, and answer with the best cases."""

import gc
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from .cases import Case
from .choice import choose
from .examples import Examples
from .faults import Code, Fault, applied, import_file
from .found import Found
from .names import Names
from .outside import Guard, cut_connections, native_packages
from .recorder import Recorder
from .runner import Runner
from .search import Effort, Search
from .state import State
from .suite import Suite
from .trace import Trace
from .values import Values
from .views import Views

Send = Callable[..., None]
_MOST_TESTS = 250
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.2
# A slow suite must leave time for trying inputs, and a hopeless survivor must leave time for shrinking the others'.
_SHARE_FOR_WATCHING, _SHARE_WITH_TRYING = 0.4, 0.75


class Finding:
    def __init__(self, setup: dict[str, Any], send: Send, fence: ModuleType) -> None:
        self._setup = setup
        self._send = send
        self._fence = fence
        self._progress: tuple[str, int, int] = ("", 0, 0)
        self._reported_at = 0.0
        self._runs = 0
        self._run_file = os.open(setup["run_file"], os.O_WRONLY)
        self._started = time.monotonic()
        self._is_cut_short = False
        self._suggested_files: set[Path] = set()

    def __call__(self, suite: Suite) -> None:
        setup = self._setup
        self._suggested_files = set(filter(self._is_suggested, {item.path for item in suite.items}))
        paths = dict.fromkeys(request["path"] for request in setup["faults"])
        import_failures = {path: import_file(setup["root"], path) for path in paths}
        self._names = Names(setup["root"], setup["sources"])
        self._values = Values(self._names)
        self._trace = Trace()
        code = Code(self._names)
        faults = [fault for request in setup["faults"] if (fault := code.fault(request))]
        self._state = State(self._names, faults)
        with applied(code.watched(faults)):
            examples, reaching = self._record(suite, faults)
            killers = self._killers(suite, faults)
            native = sorted(native_packages() - suite.native_at_start)
            if native and not setup["allows_native"]:
                self._send("unsafe", packages=native)
                return
            is_mended = all(killers.get(fault.fingerprint, {}).get("kills") for fault in faults)
            cases, efforts = ([], {}) if is_mended else self._search(examples, faults)
        self._send(
            "found",
            cases=list(map(vars, cases)),
            efforts={fault.fingerprint: _as_data(effort) for fault, effort in efforts.items()},
            killers=killers,
            is_cut_short=self._is_cut_short,
            examples=len(examples.programs),
            reaching_files={
                fingerprint: [path for path, _ in files.most_common()] for fingerprint, files in reaching.items()
            },
            test_files=list(dict.fromkeys(map(self._path_of, suite.items))),
            suggested_files=sorted({self._path_of(item) for item in suite.items if item.path in self._suggested_files}),
            errors=suite.errors,
            import_failures=import_failures,
            patterns={name: suite.config.getini(name) for name in ("python_files", "python_functions")},
            packages=sorted({name.partition(".")[0] for name in self._names.modules}),
            import_path=sys.path,
        )

    def _record(self, suite: Suite, faults: Sequence[Fault]) -> tuple[Examples, dict[str, Counter[str]]]:
        """Also counts, for each fault, the tests of each file that enter its function."""
        examples, recorder = Examples(), Recorder(self._names, self._values, self._trace)
        reaching: dict[str, Counter[str]] = {fault.fingerprint: Counter() for fault in faults}
        places = {place for fault in faults for place in fault.places}
        items = self._to_learn_from(suite.items)
        for position, item in enumerate(items):
            self._report("watching the tests call the code", position, len(items))
            following = () if self._is_past(_SHARE_FOR_WATCHING) else items[position + 1 : position + 2]
            random.seed(0)
            with recorder.recording() as recording:
                suite.outcome(item, following)
            examples.add(recording, places)
            entered = {function for reached in recording.reached.values() for function, _ in reached}
            for fault in faults:
                if any(home.number in entered for home in fault.homes):
                    reaching[fault.fingerprint][self._path_of(item)] += 1
            if not following:
                break
        return examples, reaching

    def _to_learn_from(self, items: Sequence[pytest.Item]) -> list[pytest.Item]:
        """Those that the floor names, then their neighbours, then the rest. A test's parameters take turns."""
        named = set(self._setup["tests"])
        files = {name.partition("::")[0] for name in named}
        stems = {Path(request["path"]).stem.strip("_") for request in self._setup["faults"]}
        seen: Counter[str] = Counter()
        ranks = {}
        for position, item in enumerate(items):
            function = item.nodeid.partition("[")[0]
            seen[function] += 1
            is_near = item.nodeid.partition("::")[0] in files or any(stem in item.path.name for stem in stems)
            if item.path not in self._suggested_files:
                ranks[item] = item.nodeid not in named, not is_near, seen[function], position
        chosen = set(sorted(ranks, key=ranks.__getitem__)[:_MOST_TESTS])
        return [item for item in items if item in chosen]

    def _killers(self, suite: Suite, faults: Sequence[Fault]) -> dict[str, dict[str, Any]]:
        """What the tests that were written since the floor's run have mended already."""
        killers: dict[str, dict[str, Any]] = {}
        since = self._setup["since"]
        for item in suite.items:
            if item.path not in self._suggested_files and (since is None or item.path.stat().st_mtime < since):
                continue
            self._report("running the newer tests")
            self._state.reset()
            self._trace.clear()
            reached = self._trace.reached if suite.passes(item) else set()
            for fault in [fault for fault in faults if not fault.places.isdisjoint(reached)]:
                if not killers.get(fault.fingerprint, {}).get("kills"):
                    kills = suite.kills(item, fault, self._state)
                    if kills or fault.is_unrun:
                        killers[fault.fingerprint] = {"path": self._path_of(item), "kills": kills}
        return killers

    def _search(self, examples: Examples, faults: Sequence[Fault]) -> tuple[list[Found], dict[Fault, Effort]]:
        self._send("trying")
        cut_connections()
        views = Views(self._names, examples.readers)
        guard = Guard(self._names.root, self._fence)
        runner = Runner(self._names, self._values, views, self._trace, guard, self._before_a_run)
        gc.collect()  # what the tests left behind must not be finalized behind the guard
        gc.freeze()
        search = Search(runner, self._names, examples, faults, self._setup["tries"])
        started = time.monotonic()

        def goes_on(share: float) -> bool:
            spent = (time.monotonic() - started) / max(self._setup["seconds"] * _SHARE_WITH_TRYING, 1)
            self._progress = "trying inputs", int(100 * min(max(share, spent), 1)), 100
            return not self._is_past(_SHARE_WITH_TRYING)

        search.run(goes_on)
        self._progress = "shortening the tests", 0, 0
        cases = choose(runner, search.efforts, examples.literals, lambda: not self._is_past(1))
        return [_as_found(case, faults, runner) for case in cases], search.efforts

    def _before_a_run(self) -> bool:
        """The controller reads the number of the run at which this process ends, and has the next one skip it."""
        self._runs += 1
        os.lseek(self._run_file, 0, os.SEEK_SET)
        os.write(self._run_file, b"%d" % self._runs)
        self._report(*self._progress)
        self._state.reset()
        return self._runs not in self._setup["skipped_runs"]

    def _report(self, label: str, done: int = 0, total: int = 0) -> None:
        if time.monotonic() >= self._reported_at + _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self._reported_at = time.monotonic()
            self._send("progress", label=label, done=done, total=total)

    def _is_past(self, share: float) -> bool:
        """Whether that share of the budget is spent. Whoever asks then stops early."""
        is_past = bool(time.monotonic() >= self._started + share * self._setup["seconds"])
        self._is_cut_short |= is_past
        return is_past

    def _is_suggested(self, file: Path) -> bool:
        return file.is_file() and self._setup["signature"].encode() in file.read_bytes()

    def _path_of(self, item: pytest.Item) -> str:
        return os.path.relpath(item.path, self._setup["root"]).replace(os.sep, "/")


def _as_found(case: Case, faults: Sequence[Fault], runner: Runner) -> Found:
    reached = [fault for fault in faults if fault.is_unrun and not fault.places.isdisjoint(case.real.reached)]
    unasserted = case.real.outcomes if case.outcome.kind == "raises" else case.real.outcomes[:-1]
    return Found(
        program=case.program,
        outcome=case.outcome,
        kills={fault.fingerprint: outcome for fault, outcome in case.kills.items()},
        reaches=[fault.fingerprint for fault in reached],
        classes={name: kind.__name__ for name, kind in case.real.types.items()},
        warns_on_the_way=any(outcome.warning for outcome in unasserted),
        unset_variables=runner.unset_variables(case.program),
    )


def _as_data(effort: Effort) -> dict[str, object]:
    return {"tries": effort.tries, "reached": effort.reached, "objections": dict(effort.objections.most_common())}
