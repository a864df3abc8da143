"""The script that runs the found programs again, outside pytest."""

import json
import subprocess
import sys

from pytest_driftgate.suggest.inside import replay


def answers(*programs):
    cases = [{"before": before, "last": last, "message": ""} for before, last in programs]
    request = json.dumps({"import_path": sys.path, "cases": cases, "mark": ">"})
    done = subprocess.run([sys.executable, "-P", replay.__file__], input=request, capture_output=True, text=True)
    return [json.loads(line[1:]) for line in done.stdout.splitlines() if line.startswith(">")]


def test_each_case_is_answered_whatever_the_project_prints():
    noisy = "import atexit, os; atexit.register(print, '>1'); os.write(1, b'no newline')"
    assert answers((noisy, "assert 1 == 1"), (noisy, "assert 1 == 2")) == [True, False]


def test_a_module_that_exits_outside_pytest_tells_nothing():
    assert answers(("raise SystemExit('run me by pytest')", "assert 1 == 2"), ("", "assert 1 == 2")) == [True, False]
