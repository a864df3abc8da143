"""`--mutation-list` and `--mutation-target`: their settings, and a listing, which is no verdict."""

import pytest

from pytest_driftgate.config.loading import load_settings
from pytest_driftgate.config.settings import Settings
from pytest_driftgate.errors import InputError
from pytest_driftgate.loosening.values import looser_settings
from pytest_driftgate.project import Project
from pytest_driftgate.report.html.page import as_html
from pytest_driftgate.report.parts import Standing, parts_of
from pytest_driftgate.report.terminal import render
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict, ScopeEntry
from pytest_driftgate.results.report import Report
from pytest_driftgate.results.rules import RuleResult, Status
from pytest_driftgate.rules.floor_half import with_floor

SCOPE = (
    ScopeEntry("shop/fee.py", "fee", 4, "it was edited", True, 7),
    ScopeEntry("shop/tax.py", "Tax.due", 12, "it reads LIMIT, which changed", False, 1),
)
LISTED = MutationResult(MutationVerdict.LISTED, blocked=False, scope=SCOPE)


def test_a_listing_gives_each_function_its_reason_and_count():
    assert render(Report(mutation=LISTED), colour=False).splitlines() == [
        "Mutation floor: LISTED",
        "  shop/fee.py::fee (line 4, 7 mutants): it was edited",
        "  shop/tax.py::Tax.due (line 12, 1 mutant): it reads LIMIT, which changed",
        "  In scope: 2 functions, with 8 mutants in the work tree.",
        "",
        "driftgate: the mutation floor was listed, and not measured",
    ]
    assert "<td>1</td><td>it reads LIMIT, which changed</td>" in as_html(Report(mutation=LISTED), None)


def test_a_listing_does_not_satisfy_rule_16():
    result = with_floor(RuleResult(16, "The floor", Status.CLEAN), LISTED)
    assert (result.status, "--mutation-list" in result.reasons[0]) == (Status.UNCHECKED, True)


@pytest.mark.parametrize("verdict", [verdict for verdict in MutationVerdict if verdict.is_no_verdict])
def test_what_is_no_verdict_is_never_called_ok(verdict):
    report = Report(mutation=MutationResult(verdict, blocked=False))
    assert "driftgate: the mutation floor" in render(report, colour=False)
    assert [part.standing for part in parts_of(report)] == [Standing.SKIPPED]


def test_a_typed_target_starts_at_the_current_folder(tmp_path):
    typed = ["fee.py::Fee.due", "../lib/", ".", str(tmp_path / "x.py::f")]
    mutation = load_settings(tmp_path, tmp_path / "shop", {"mutation_target": typed}).mutation
    assert (mutation.enabled, mutation.targets) == (True, ["shop/fee.py::Fee.due", "lib", "shop", "x.py::f"])


@pytest.mark.parametrize("setting", ["targets = ['shop']", "list_only = true"])
def test_each_setting_turns_the_floor_on_unless_the_gates_are_off(tmp_path, setting):
    (tmp_path / "pyproject.toml").write_text(f"[tool.driftgate.mutation]\n{setting}\n")
    assert load_settings(tmp_path, tmp_path, {}).mutation.enabled
    assert not load_settings(tmp_path, tmp_path, {"no_driftgate": True}).mutation.enabled


@pytest.mark.parametrize("other", [{"mutation_shard": "1/2"}, {"mutation_snapshot": "before.json"}])
def test_a_listing_is_neither_a_shard_nor_a_snapshot(tmp_path, other):
    with pytest.raises(InputError, match="--mutation-list runs no mutant"):
        load_settings(tmp_path, tmp_path, {"mutation_list": True} | other)


@pytest.mark.parametrize(
    ("name", "before", "after", "is_looser"),
    [
        ("mutation.list_only", False, True, True),
        ("mutation.list_only", True, False, False),
        ("mutation.targets", [], ["a.py"], True),
        ("mutation.targets", ["a.py", "b.py"], "a.py", True),
        ("mutation.targets", "a.py", ["a.py", "b.py"], False),
        ("mutation.targets", ["a.py"], [], False),
    ],
)
def test_measuring_less_loosens_the_gate(tmp_path, name, before, after, is_looser):
    said = dict(looser_settings(Project(tmp_path, Settings()), {name: before}, {name: after}))
    assert list(said) == ([name] if is_looser else [])
