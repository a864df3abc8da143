"""Verdicts from stock `mutmut run`, for `--mutation-runner=mutmut`."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.cached_runner import CachedRunner, Work, entry_key, with_reaching_tests
from pytest_driftgate.mutation.run.threads import Queue
from pytest_driftgate.mutation.source import Function, SourceFile, code_of, parse_definition
from pytest_driftgate.mutation.store.outcomes import Entry
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.repo.python import FunctionNode
from pytest_driftgate.results.mutation import MutantStatus, Origin, Side
from pytest_driftgate.sandbox.box import PACKAGE, Sandbox
from pytest_driftgate.sandbox.limits import OverLimit, Usage, UsageWatch

# mutmut's other exit codes, "no tests" for a mutant that a test does reach included, prove nothing.
_STATUSES = {0: MutantStatus.SURVIVED, 1: MutantStatus.KILLED} | dict.fromkeys((36, 24, -24, 152), MutantStatus.TIMEOUT)
_OWN_TABLE = re.compile(r"^\[tool\.mutmut\].*?(?=^\[[\w\[\"]|\Z)", re.MULTILINE | re.DOTALL)


class StockRunner(CachedRunner):
    """Our unmutated run still finds the red tests and the unreached mutants, on both of which mutmut gives up.

    Our runner judges the mutants that mutmut does not make itself, and confirms the survivors that decide a block.
    """

    def __init__(self, *args: Any, boxes: dict[Side, Sandbox], suite_command: SuiteCommand, origin: Path) -> None:
        super().__init__(*args)
        self._boxes, self._suite_command, self._origin = boxes, suite_command, origin

    def judge(self, label: str, work: Work) -> None:
        for side in list(self.sides):
            waiting = [mutant for mutant in work.get(side, ()) if self.entry(side, mutant) is None]
            if waiting and (runner := self.runner(side)):
                its_own = [one for one in waiting if one.origin is Origin.MUTMUT and _is_plain(one.function)]
                reached = [mutant for mutant in its_own if runner.tests.reaching(mutant)]
                for mutant, status in self._run(side, reached) if reached else ():
                    entry = (
                        Entry(status) if status.is_kill else with_reaching_tests(Entry(status), runner.tests, mutant)
                    )
                    self.outcomes[side].entries[entry_key(mutant)] = entry
                    self.pool.tick_off([mutant])
        super().judge(label, work)

    def _run(self, side: Side, mutants: Sequence[Mutant]) -> Iterator[tuple[Mutant, MutantStatus]]:
        box, functions = self._boxes[side], dict.fromkeys(mutant.function for mutant in mutants)
        paths = sorted({function.file.path for function in functions})
        own = box.root / "pyproject.toml"
        text = _OWN_TABLE.sub("", own.read_text("utf-8-sig") if own.exists() else "") + self._settings(side, paths)
        names = [f"*{_mangled(function)}__mutmut_*" for function in functions]
        # A process's last words are read from stderr. The spare copy of stdout closes when it ends.
        start = "import os; os.dup(1); os.dup2(2, 1); from mutmut.__main__ import cli; cli()"
        command = [sys.executable, "-P", "-c", start, "run", "--max-children", str(self.pool.jobs), *names]
        box.remember()
        with box.replaced("pyproject.toml", text.encode()), box.start(command, self._origin) as process:
            most = Usage(*(self.pool.jobs * limit for limit in astuple(self.runners[side].tests.most_usage)))
            watch = UsageWatch(process.members, most)
            ended: list[bytes | None] = []

            def wait() -> None:
                with suppress(OverLimit):
                    ended.append(self.pool.budget.receive(process, check=watch.check))

            self.pool.run("stock mutmut run", [Queue([wait])])
            failed = process.close(grace=5 if ended else 0)
        if not ended:  # our own runner takes over, and can tell which mutant went over the limit
            box.reset()
            return
        if failed:
            where = "base" if side is Side.PRE else "work tree"
            raise MeasureError(f"mutmut run failed on the {where}:\n{process.last_words()}")
        exit_codes = {path: _exit_codes(box.root / "mutants", path) for path in paths}
        box.reset()
        for mutant in mutants:
            made = exit_codes[mutant.function.file.path]
            key = _mangled(mutant.function), _body(parse_definition("\n".join(mutant.function_lines)))
            if key in made:
                yield mutant, _STATUSES.get(made[key], MutantStatus.INCONCLUSIVE)

    def _settings(self, side: Side, paths: list[str]) -> str:
        suite_command, root = self._suite_command, self._boxes[side].root
        folders = [
            path.relative_to(self._origin).as_posix()
            for path in suite_command.paths or [suite_command.cwd]
            if path != self._origin and path.is_relative_to(self._origin)
        ]
        beside = (entry for entry in root.iterdir() if entry.name not in (".git", "mutants"))
        neutral = ["-p", f"{PACKAGE}.neutral_options"]
        deselected = [f"--deselect={test}" for test in self.suite(side).red]
        settings = {
            "source_paths": sorted({path.partition("/")[0] for path in paths}),
            "only_mutate": paths,
            "also_copy": sorted(entry.name for entry in beside if not entry.is_symlink()),
            "process_isolation": "forkserver",
            "forkserver_warmup": "none",
            "use_git_change_detection": False,
            "pytest_add_cli_args": [*neutral, *suite_command.options, *deselected],
            "pytest_add_cli_args_test_selection": folders,
        }
        lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items())
        return "\n[tool.mutmut]\n" + "".join(lines)


def _is_plain(function: Function) -> bool:
    """Whether stock mutmut mutates it, in a module whose name it can tell from the path."""
    depth = function.name.count(".")
    decorators = {code_of(decorator) for decorator in function.node.decorator_list}
    return depth <= 1 and decorators <= {"staticmethod", "classmethod"} and function.node.col_offset <= 4 * depth


def _mangled(function: Function) -> str:
    return f"xǁ{function.name.replace('.', 'ǁ')}" if "." in function.name else f"x_{function.name}"


def _body(node: FunctionNode) -> str:
    return code_of([node.args, *node.body])


def _exit_codes(folder: Path, path: str) -> dict[tuple[str, str], int]:
    """By the function and the mutated code, since mutmut numbers its mutants in its own way."""
    by_name = json.loads((folder / f"{path}.meta").read_bytes())["exit_code_by_key"]
    codes = {name.rpartition(".")[2]: code for name, code in by_name.items()}
    mutated = SourceFile(path, (folder / path).read_bytes()).functions
    return {
        (f.node.name.partition("__mutmut_")[0], _body(f.node)): codes[f.node.name]
        for f in mutated
        if f.node.name in codes
    }
