"""The package as a new user meets it."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_demo_blocks_twice_then_passes(repo):
    run = repo.driftgate("demo")
    assert run.code == 0, run.output
    first, second, third, fourth = run.output.split("\nStep ")[1:]
    assert "HIGH gap" in first
    assert "Rule 14: DRIFT" in first
    assert "shop/shipping.py:" in second.partition("Mutation floor: BLOCK")[2].partition("new survivor")[0]
    assert "Wrote tests/test_shipping_suggested.py" in third
    assert "Mutation floor: PASS" in fourth


def test_the_wheel_holds_every_file_and_both_entry_points(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    sources = {p for p in (ROOT / "pytest_driftgate").rglob("*") if p.is_file() and "__pycache__" not in p.parts}
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {path.relative_to(ROOT).as_posix() for path in sources} <= set(wheel.namelist())
        entry_points = wheel.read(next(n for n in wheel.namelist() if n.endswith("entry_points.txt"))).decode()
    assert "[pytest11]\ndriftgate = pytest_driftgate.plugin" in entry_points
    assert "driftgate = pytest_driftgate.cli:main" in entry_points


def test_what_runs_in_a_sandbox_does_not_import_the_installed_package():
    files = list(ROOT.glob("pytest_driftgate/*/inside/*.py"))
    assert files
    assert [file.name for file in files if "from pytest_driftgate" in file.read_text(encoding="utf-8")] == []


def test_ci_pins_each_dependency_to_the_lowest_version_that_is_declared():
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    lowest = pyproject["tool"]["tox"]["env"]["lowest"]
    declared = {text.partition(",")[0].replace(">=", "==") for text in pyproject["project"]["dependencies"]}
    assert {text for text in lowest["deps"] if "==" in text} == declared
    assert lowest["base_python"] == [pyproject["project"]["requires-python"].replace(">=", "python")]


def test_our_own_workflow_passes_actionlint(repo, tool):
    repo.write({".github/workflows/tests.yml": (ROOT / ".github/workflows/tests.yml").read_bytes()})
    linted = repo.run(tool("actionlint"))
    assert linted.code == 0, linted.output
