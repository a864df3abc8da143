"""Our end of the processes that search and prove. Each starts in a clean copy of the project, behind the fence."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.report.floor.diffs import side_of
from pytest_driftgate.report.floor.groups import is_unreached
from pytest_driftgate.results.mutation import Side
from pytest_driftgate.sandbox.box import PACKAGE, shadowed_roots
from pytest_driftgate.sandbox.inside.channel import MARK
from pytest_driftgate.sandbox.limits import OverLimit, UsageWatch, limit_over
from pytest_driftgate.sandbox.process import Process
from pytest_driftgate.sandbox.workspace import Workspace
from pytest_driftgate.suggest.placement import with_packages
from pytest_driftgate.suggest.task import Task
from pytest_driftgate.suggest.writing.module import SIGNATURE

Answer = dict[str, Any]
_PACKAGE = "_driftgate_suggest"
_MOST_RESTARTS = 3
_SECONDS_OF_SILENCE = 30
_SECONDS_TO_FINISH = 120
_NATIVE_CODE = (
    "The kernel offers no fence here, and the audit hook cannot see what the native code of {} does with a tried "
    'input. Run where it offers one, or accept that risk with the setting mutation.fence = "fallback".'
)


class Stopped(Exception):
    """The process ended without an answer, fell silent, or went over a limit."""


class Jobs:
    def __init__(self, project: Project, task: Task, workspace: Workspace, progress: Progress, seconds: float) -> None:
        """`seconds` are for the search. Each proof may take as long again."""
        self._project = project
        self._task = task
        self._workspace = workspace
        self._progress = progress
        self._seconds = seconds
        paths = [*project.git.tracked_files(), *project.git.untracked_files()]
        faulty = list(dict.fromkeys(mutant.path for mutant in task.survivors))
        sources = [path for path in paths if path.endswith(".py") and not project.is_test(path)]
        self._sources = sorted({*sources, *faulty})
        tree = workspace.copy_tree("post", to_edit=faulty)
        self._box = workspace.sandbox(tree, shadowed_roots(project.root, self._sources))
        self._box.remember()
        self._modules = workspace.folder.folder("suggest")
        self._modules.copy_in(Path(__file__).with_name("inside"), _PACKAGE)

    def find(self, tries: int) -> Answer:
        """An input may end the process or hang in native code. The search is then repeated without that one run."""
        functions = {(mutant.path, mutant.function) for mutant in self._task.survivors}
        measured = [m for m in self._task.floor.mutants if m.side is Side.POST and (m.path, m.function) in functions]
        is_fenced = bool(self._box.fence.kernel_layers)
        setup: dict[str, Any] = {
            "job": "find",
            "tests": [test for mutant in measured for test in (*mutant.tests, mutant.killed_by) if test],
            "since": self._task.record and self._task.record.time,
            "signature": SIGNATURE,
            "tries": tries,
            "skipped_runs": [],
            "allows_native": is_fenced or self._project.settings.mutation.fence == "fallback",
        }
        deadline = monotonic() + self._seconds
        while True:
            run_file = self._box.output.write("run", b"")
            setup |= {"run_file": str(run_file), "seconds": deadline - monotonic()}
            try:
                answer = self._pytest(setup, self._task.command.paths, hash_seed=0)
            except Stopped as stop:
                number = run_file.read_bytes()
                if not number.isdigit() or len(setup["skipped_runs"]) == _MOST_RESTARTS or monotonic() > deadline:
                    raise MeasureError(f"The search stopped in a copy of the project: {stop}") from None
                setup["skipped_runs"].append(int(number))
                continue
            if answer["event"] == "unsafe":
                raise MeasureError(_NATIVE_CODE.format(", ".join(answer["packages"])))
            return answer

    def prove(
        self,
        files: Mapping[str, str],
        hash_seed: int,
        *,
        claims: Mapping[str, Sequence[str]] | None = None,
        then: Sequence[str] = (),
        only: str | None = None,
    ) -> Answer:
        """Runs the new `files`, or `only` one test of them, and `then` old test files.

        `claims` are the fingerprints that each new test should kill. Tests are named `path::function`.
        """
        setup = {"job": "prove", "new_files": list(files), "claims": claims, "only": only}
        with ExitStack() as stack:
            for path, text in with_packages(files).items():
                stack.enter_context(self._box.replaced(path, text.encode()))
            try:
                return self._pytest(setup, [*files, *then], hash_seed)
            except Stopped as stop:
                raise MeasureError(f"The proof of the new tests stopped in a copy of the project: {stop}") from None

    def replay(self, request: Mapping[str, object], variables: Mapping[str, str]) -> list[bool]:
        """Whether each case has the same outcome under these variables, up to one that ends or hangs the process."""
        script = self._modules.path / _PACKAGE / "replay.py"
        answers = []
        with self._started(["-P", str(script)], variables) as process, suppress(TimeoutError):
            process.send(json.dumps({**request, "mark": MARK.decode()}))
            while (line := process.receive(self._seconds + _SECONDS_TO_FINISH)) is not None:
                if line.startswith(MARK):
                    answers.append(json.loads(line[len(MARK) :]))
        return answers

    def _pytest(self, setup: Mapping[str, Any], paths: Sequence[str], hash_seed: int) -> Answer:
        box, command = self._box, self._task.command
        places = [box.root / path for path in paths]
        arguments = ["--assert=plain"] * (not sys.flags.optimize) + list(map(box.moved_argument, command.options))
        arguments += [os.path.normpath(place) for place in places if place.exists()]
        common = {"args": arguments, "root": str(box.root), "sources": self._sources, "faults": self._faults()}
        code = f"import sys; sys.path.append({str(self._modules.path)!a})"
        code += f"; from {_PACKAGE}.main import main; main({PACKAGE!a})"
        if command.cwd_is_importable:
            code = f"import os, sys; sys.path.insert(0, os.getcwd()); {code}"
        with self._started(["-P", "-c", code], {"PYTHONHASHSEED": str(hash_seed)}) as process:
            process.send(json.dumps(common | dict(setup)))
            return self._answer(process)

    def _faults(self) -> list[dict[str, object]]:
        return [
            {
                **{name: getattr(mutant, name) for name in ("fingerprint", "path", "function", "line")},
                "removed": len(side_of(mutant, "-")),
                "added": side_of(mutant, "+"),
                "is_unrun": is_unreached(mutant),
            }
            for mutant in self._task.survivors
        ]

    @contextmanager
    def _started(self, arguments: Sequence[str], variables: Mapping[str, str]) -> Iterator[Process]:
        cwd = self._project.locate(self._task.command.cwd)
        process = self._box.start([sys.executable, *arguments], cwd, variables=variables)
        try:
            with process:
                yield process
        finally:
            self._box.reset()

    def _answer(self, process: Process) -> Answer:
        """The project's tests may take their time and their memory. Once inputs are tried, both are limited."""
        watch = UsageWatch(process.members, None)
        deadline = give_up_at = monotonic() + self._seconds + _SECONDS_TO_FINISH
        is_trying = False
        while monotonic() < give_up_at:
            try:
                watch.check()
                line = process.receive(0.1)
            except TimeoutError:
                continue
            except OverLimit as over:
                raise Stopped(f"it went over {over}.") from None
            if line is None:
                raise Stopped(process.last_words() or "pytest ended without a word.")
            event: Answer = json.loads(line[len(MARK) :]) if line.startswith(MARK) else {"event": "other"}
            if event["event"] == "progress":
                self._progress.update(event["label"], event["done"], event["total"])
            elif event["event"] == "trying":
                is_trying = True
                watch = UsageWatch(process.members, limit_over(watch.peak, self._workspace.headroom))
            elif event["event"] != "other":
                return event
            if is_trying:
                give_up_at = min(deadline, monotonic() + _SECONDS_OF_SILENCE)
        raise Stopped("it did not end in time. --budget allows more.")
