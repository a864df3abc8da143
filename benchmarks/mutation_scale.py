"""Measures what the mutation floor adds on generated projects, each figure as a ratio within this run.

    python benchmarks/mutation_scale.py [suite] [workers] [fence] [big-file] [fixture] [long]

suite     A one-function change among 20,000 tests, in CPU over the plain run. At most 1.5.
workers   The speed of two workers over one, by the clock, so it needs two idle cores. At least 1.7.
fence     CPU with the kernel's fence over that with the audit hook alone. At most 1.03.
big-file  A rerun's CPU beside an ignored file of 5 GB, over one without it. At most 1.25.
fixture   CPU where every test needs a session fixture of half a second, over that without it. At most 2.
long      The clock for an edited constant in a suite of 40 s that mostly waits, with eight workers each: the floor
          over plain pytest under xdist. At most 6.

It uses the driftgate that is installed beside this Python, and exits 1 if a ratio misses its target.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from process_cost import cost_of
from real_fixes import environment, git

PYPROJECT = '[tool.pytest.ini_options]\npythonpath = ["."]\n'
FUNCTION = "def fee{0}(n):\n    if n > 10:\n        return n * 2\n    return {1}\n\n\n"
TEST = "def test_fee{0}():\n    {1}assert (fee{0}(10), fee{0}(11)) == (11, 22)\n\n\n"
SLOW_FIXTURE = """import time
import pytest

@pytest.fixture(scope="session", autouse=True)
def database():
    until = time.process_time() + 0.5
    while time.process_time() < until:
        pass
"""


def build(root, files, functions, edited, work=""):
    """`files` modules of `functions` functions with a test each. The work tree edits the first `edited` of them."""

    def module(edits):
        return "".join(FUNCTION.format(n, "1 + n" if n < edits else "n + 1") for n in range(functions))

    (root / "tests").mkdir()
    (root / "pyproject.toml").write_text(PYPROJECT)
    (root / ".gitignore").write_text("__pycache__/\n*.bin\n")
    for number in range(files):
        (root / f"shop{number}.py").write_text(module(0))
        tests = "".join(TEST.format(n, work) for n in range(functions))
        (root / f"tests/test_shop{number}.py").write_text(f"from shop{number} import *\n\n\n{tests}")
    git(root, "init", "-qb", "main")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "base")
    (root / "shop0.py").write_text(module(edited))
    pytest(root)  # writes the bytecode


def pytest(root, *options, verdict="PASS"):
    cost = cost_of([sys.executable, "-m", "pytest", "-q", *options], root, environment())
    if cost.code or ("--mutation-floor" in options and f"Mutation floor: {verdict}" not in cost.output):
        sys.exit(cost.output[-3000:])
    return cost


def floor(root, jobs=1, cold=True):
    if cold:
        shutil.rmtree(root / ".driftgate", ignore_errors=True)
    return pytest(root, "--mutation-floor", "--drift-base=HEAD", f"--mutation-jobs={jobs}")


def suite(root):
    build(root, files=200, functions=100, edited=1)
    return floor(root).cpu / pytest(root).cpu


def workers(root):
    build(root, files=1, functions=16, edited=16, work="sum(range(4_000_000)); ")
    return floor(root, jobs=1).wall / floor(root, jobs=2).wall


def fence(root):
    build(root, files=1, functions=12, edited=12)
    ratios = []
    for _ in range(5):
        costs = []
        for kind in ("required", "fallback"):
            (root / "pyproject.toml").write_text(f'{PYPROJECT}[tool.driftgate.mutation]\nfence = "{kind}"\n')
            costs.append(floor(root).cpu)
        ratios.append(costs[0] / costs[1])
    return median(ratios)


def big_file(root):
    build(root, files=1, functions=1, edited=1)

    def rerun():
        floor(root)
        return median(floor(root, cold=False).cpu for _ in range(5))

    without = rerun()
    with (root / "weights.bin").open("wb") as weights:
        weights.truncate(5 * 10**9)
    os.utime(root / "weights.bin", (1e9, 1e9))
    return rerun() / without


def fixture(root):
    build(root, files=1, functions=12, edited=12)
    without = floor(root).cpu
    (root / "conftest.py").write_text(SLOW_FIXTURE)
    git(root, "add", "conftest.py")
    git(root, "commit", "-qm", "fixture")
    return floor(root).cpu / without


def long_suite(root):
    """The base runs every test with probes, and then the old value, which no test tells from the new, faces them."""
    build(root, files=40, functions=4, edited=0, work="__import__('time').sleep(0.25); ")
    source = (root / "shop0.py").read_text().replace("n > 10", "n > LIMIT", 1)
    (root / "shop0.py").write_text(f"LIMIT = 10.5\n{source}")
    git(root, "commit", "-qam", "constant")
    (root / "shop0.py").write_text(f"LIMIT = 10\n{source}")
    gated = pytest(root, "--mutation-floor", "--drift-base=HEAD", "--mutation-jobs=8", "-n8", verdict="WARN")
    return gated.wall / pytest(root, "-n8").wall


MEASURES = {
    "suite": (suite, lambda ratio: ratio <= 1.5),
    "workers": (workers, lambda ratio: ratio >= 1.7),
    "fence": (fence, lambda ratio: ratio <= 1.03),
    "big-file": (big_file, lambda ratio: ratio <= 1.25),
    "fixture": (fixture, lambda ratio: ratio <= 2),
    "long": (long_suite, lambda ratio: ratio <= 6),
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - MEASURES.keys():
        sys.exit(f"Unknown: {', '.join(unknown)}\n{__doc__}")
    missed = []
    for name in sys.argv[1:] or MEASURES:
        measure, meets_target = MEASURES[name]
        with tempfile.TemporaryDirectory() as folder:
            ratio = measure(Path(folder))
        print(f"{name}: {ratio:.2f}", flush=True)
        missed += [] if meets_target(ratio) else [name]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
