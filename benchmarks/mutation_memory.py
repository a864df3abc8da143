"""Measures the peak memory of `pytest --mutation-floor` and all its descendants as the mutants grow tenfold.

    python benchmarks/mutation_memory.py [--functions 10]

It runs the driftgate that this Python has. Memory is the sum of the processes' proportional set sizes, so pages that
forks share count once. Linux only. Exits 1 if the peak grows by more than a quarter.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from process_cost import adopt_orphans, children_cpu
from real_fixes import environment, floor_command, git

PER_FILE, INTERVAL, FLAT = 5, 0.05, 1.25


def function_of(number, changed):
    return (
        f"def price_{number}(count, member):\n    total = count * {number + 2}\n"
        f"    if member and count > 3:\n        total -= 2\n"
        f"    return {'1 + total' if changed else 'total + 1'}\n\n\n"
    )


def tests_of(number):
    unit = number + 2
    return (
        f"def test_price_{number}():\n    assert unit.price_{number}(3, True) == {3 * unit + 1}\n"
        f"    assert unit.price_{number}(4, True) == {4 * unit - 1}\n\n\n"
    )


def commit(root, functions, changed):
    for start in range(0, functions, PER_FILE):
        numbers = range(start, min(start + PER_FILE, functions))
        (root / f"unit_{start}.py").write_text("".join(function_of(number, changed) for number in numbers))
        tests = "".join(map(tests_of, numbers))
        (root / f"test_unit_{start}.py").write_text(f"import unit_{start} as unit\n\n\n{tests}")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "step")


def descendants(pid):
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in listing.read_text().split():
            yield child
            with contextlib.suppress(OSError):  # it has just ended
                yield from descendants(child)


def kilobytes(pid):
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    except OSError:
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))


def measure(functions):
    """Prints a row, and returns the peak in MB."""
    with tempfile.TemporaryDirectory() as folder:
        root, report = Path(folder, "repo"), Path(folder, "report.json")
        git(folder, "init", "-qb", "main", root)
        commit(root, functions, changed=False)
        git(root, "tag", "base")
        commit(root, functions, changed=True)
        cpu, peak = children_cpu(), 0
        command = floor_command(Path(sys.prefix), report)
        with subprocess.Popen(command, cwd=root, env=environment(), stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, sum(map(kilobytes, descendants(os.getpid()))) / 1024)
                time.sleep(INTERVAL)
        result = json.loads(report.read_text(encoding="utf-8"))["mutation"]
    if len({mutant["function"] for mutant in result["mutants"]}) != functions or not peak:
        sys.exit(f"Not all was measured: {result['verdict']} {result['reasons']}, peak {peak} MB.")
    print(f"| {functions} | {len(result['mutants'])} | {peak:.0f} | {children_cpu() - cpu:.1f} |", flush=True)
    return peak


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--functions", type=int, default=10, help="changed functions in the smaller project")
    functions = options.parse_args().functions
    adopt_orphans()
    print("| Changed functions | Mutants, both sides | Peak MB | CPU-seconds |\n|---|---|---|---|")
    small, large = measure(functions), measure(10 * functions)
    print(f"\nThe peak grew {large / small:.2f} times.")
    sys.exit(large > FLAT * small)
