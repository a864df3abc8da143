"""`driftgate approve path::function`, and what it records, from a saved report."""

import os
from dataclasses import replace

import pytest
import yaml
from sample_floor import old_survivor, report_of, survivor, unrun

from pytest_driftgate.approvals import FILE_NAME, Approval, Approvals
from pytest_driftgate.cli import main
from pytest_driftgate.report.data import as_json

BLOCKING = survivor(2, "if total >= 100:", "if total > 100:")
WARNED = unrun(3, "return 0", "return 1", blocks=False)
METHOD = survivor(20, "return 2", "return 3", function="Cart.total")
OTHERS = (
    old_survivor(4, "return 5", "return 6"),
    old_survivor(5, 'log("a")', "log(None)", counted=False, cosmetic=True),
    old_survivor(30, "return 7", "return 8", function="old"),
)


@pytest.fixture
def approve(repo, monkeypatch, outside_ci):
    repo.write({"shop/fee.py": "", "r.json": as_json(report_of(BLOCKING, WARNED, METHOD, *OTHERS))})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def run(*names, cwd="."):
        monkeypatch.chdir(repo.root / cwd)
        return main(["approve", *names, "--reason=It is a sample.", f"--from={repo.root / 'r.json'}"])

    return run


def entries(repo):
    return yaml.safe_load(repo.read(FILE_NAME))["approvals"]


@pytest.mark.parametrize(
    ("cwd", "name", "mutants"),
    [
        (".", "shop/fee.py::fee", [BLOCKING, WARNED]),
        ("shop", "./fee.py::fee", [BLOCKING, WARNED]),
        ("shop", "shop/fee.py::Cart.total", [METHOD]),
        (".", "shop/fee.py::Cart::total", [METHOD]),
    ],
)
def test_a_function_stands_for_its_survivors_with_a_finding(repo, approve, cwd, name, mutants):
    assert approve(name, cwd=cwd) == 0
    assert [(entry["fingerprint"], entry["diff"]) for entry in entries(repo)] == [
        (mutant.fingerprint, mutant.diff) for mutant in mutants
    ]


@pytest.mark.parametrize("name", ["shop/fee.py::fe", "fee.py::fee", "shop/fee.py::old", "shop/fee.py", "::"])
def test_a_name_that_matches_nothing_gives_the_nearest_and_records_none(repo, approve, capsys, name):
    assert approve(METHOD.fingerprint, name) == 4
    assert "Did you mean 'shop/fee.py::fee'?" in capsys.readouterr().err
    assert not (repo.root / FILE_NAME).exists()


def test_the_author_and_a_readable_diff_stand_beside_the_decision(repo, approve):
    repo.write({FILE_NAME: "# Ask first.\nversion: 1\napprovals:\n- {fingerprint: a1, reason: old}  # why\n"})
    before = repo.read(FILE_NAME)
    repo.git("config", "user.name", "tésts")
    approve(BLOCKING.fingerprint)
    text = repo.read(FILE_NAME)
    assert text.startswith(before)
    assert "  author: tésts\n  diff: |-\n    -    if total >= 100:\n    +    if total > 100:\n" in text


def test_with_no_user_name_nobody_is_named(repo, approve):
    repo.git("config", "user.name", "tests")
    approve(BLOCKING.fingerprint)
    repo.git("config", "--unset", "user.name")
    approve("shop/fee.py::fee")
    assert [entry.get("author") for entry in entries(repo)] == ["", None]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("diff", ["-\tx\n+\ty", "-a \n+b", "-# a: b\n-\n+---", "-\x1b\x0c\n+\u2028\x85", " a\n\nb\n\n"])
def test_any_diff_is_read_back_as_it_was(tmp_path, diff, newline):
    (tmp_path / FILE_NAME).write_text(
        "version: 1\napprovals:\n  - {fingerprint: a1, reason: old}\n        # why\n\n", newline=newline
    )
    first = Approval("b2", "approved", "fine", diff=diff)
    for approval in (first, replace(first, fingerprint="c3"), replace(first, diff=f"{diff}!")):
        Approvals(tmp_path).record(approval)
        assert Approvals(tmp_path).entries[approval.fingerprint] == approval
