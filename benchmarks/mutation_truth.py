"""Compares each verdict of the mutation floor on the real fixes with the plain truth.

    python benchmarks/mutation_truth.py WORK [--fixes cachetools tomlkit] [--install]

The plain truth: write the mutant into a copy of that side, and run the whole suite in a new process with driftgate
off. Truths are kept in WORK, keyed by the commit's tree and the mutated source. Exits 1 on any disagreement.
"""

import contextlib
import hashlib
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

from real_fixes import FIXES, SIDES, copy_side, environment, floor_command, git, parser, prepare

MEMORY = 2 * 2**30
IS_KILL = {"killed": True, "timeout": True, "survived": False, "no_tests": False}


def mutated(text, mutant):
    old, new = ([line[1:] for line in mutant["diff"].split("\n") if line[0] == sign] for sign in "-+")
    lines, place = text.split("\n"), slice(mutant["line"] - 1, mutant["line"] - 1 + len(old))
    if lines[place] != old or old == new:
        sys.exit(f"This diff does not fit {mutant['path']}:{mutant['line']}:\n{mutant['diff']}")
    lines[place] = new
    return "\n".join(lines)


class PlainSide:
    def __init__(self, fix, home, ref, root):
        self.fix, self.root, self.venv, self.store = fix, root, home / "venv", home / "truth"
        self.tree = git(home / "repo", "rev-parse", f"{ref}^{{tree}}")
        self.store.mkdir(exist_ok=True)
        copy_side(home, ref, root)

    def pytest(self, selection, limit):
        command = [self.venv / "bin/python", "-m", "pytest", "-xq", "-p", "no:driftgate", "-p", "no:cacheprovider"]
        process = subprocess.Popen(
            [*command, *selection],
            cwd=self.root,
            env=environment(self.venv) | ({"PYTHONPATH": str(self.root / "src")} if self.fix.editable else {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
        )
        try:
            return "killed" if process.wait(limit) else "survived"
        except subprocess.TimeoutExpired:
            return "timeout"
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    @contextlib.contextmanager
    def edited(self, path, text):
        original = (self.root / path).read_bytes()
        self.write(path, text.encode())
        yield
        self.write(path, original)

    def write(self, path, content):
        file = self.root / path
        file.write_bytes(content)
        # Bytecode is keyed on size and whole seconds, which two mutants can share.
        for stale in file.parent.glob(f"__pycache__/{file.stem}.*"):
            stale.unlink()

    @cached_property
    def runs(self):
        """(selection, time limit): the fix's own tests, only to find kills sooner, and then the whole suite."""
        own = "::".join(filter(None, [self.fix.tests, self.fix.test_class]))
        runs = []
        for selection in [[own], []] if (self.root / self.fix.tests).exists() else [[]]:
            start = time.monotonic()
            if self.pytest(selection, None) != "survived":
                sys.exit(f"{self.fix.name}: the tests fail unmutated.")
            runs.append((selection, 10 + 5 * (time.monotonic() - start)))
        with self.edited(self.fix.source, "raise RuntimeError"):
            if self.pytest([], None) != "killed":
                sys.exit(f"{self.fix.name}: the tests do not import the copy.")
        return runs

    def truth(self, mutant):
        text = mutated((self.root / mutant["path"]).read_text(encoding="utf-8"), mutant)
        kept = self.store / hashlib.sha256(ascii((self.tree, mutant["path"], text)).encode()).hexdigest()
        if not kept.exists():
            outcomes = (self.pytest(*run) for run in self.runs)
            with self.edited(mutant["path"], text):
                kept.write_text(next((outcome for outcome in outcomes if outcome != "survived"), "survived"))
        return kept.read_text()


def floor_report(home, path):
    shutil.rmtree(home / "repo/.driftgate", ignore_errors=True)
    command, env = floor_command(home / "venv", path), environment(home / "venv")
    done = subprocess.run(command, cwd=home / "repo", env=env, capture_output=True, text=True)
    if not path.exists():
        sys.exit(f"{home.name}: no report.\n{done.stdout}{done.stderr}")
    return json.loads(path.read_text(encoding="utf-8"))["mutation"]


def compare(fix, home):
    """Prints the fix's rows, and returns what went wrong."""
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        report = floor_report(home, Path(folder, "report.json"))
        for side, ref in SIDES.items():
            plain = PlainSide(fix, home, ref, Path(folder, side))
            mutants = [mutant for mutant in report["mutants"] if mutant["side"] == side]
            truths = [plain.truth(mutant) for mutant in mutants]
            wrong = [
                f"{fix.name} {side} {m['path']}:{m['line']}: reported {m['status']}, truly {truth}\n{m['diff']}"
                for m, truth in zip(mutants, truths, strict=True)
                if IS_KILL.get(m["status"]) != IS_KILL[truth]
            ]
            missing = set(fix.functions) - {mutant["function"] for mutant in mutants}
            problems += [*wrong, *(f"{fix.name} {side}: no mutant of {name}. {report['reasons']}" for name in missing)]
            ours, true = sum(IS_KILL.get(m["status"], False) for m in mutants), sum(map(IS_KILL.get, truths))
            print(f"| {fix.name} | {side} | {len(mutants)} | {ours} | {true} | {len(wrong)} |", flush=True)
    return problems


if __name__ == "__main__":
    args = parser(__doc__, FIXES).parse_args()
    fixes = prepare(args)
    print("| Fix | Side | Mutants | Killed, reported | Killed, plain truth | Disagree |\n|---|---|---|---|---|---|")
    sys.exit("\n".join(problem for fix in fixes for problem in compare(fix, args.work / fix.name)) or 0)
