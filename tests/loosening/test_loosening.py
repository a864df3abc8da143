"""A change to the gates themselves is pointed out."""

import pytest

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.loosening.edits import loosenings
from pytest_driftgate.project import Project

pytestmark = pytest.mark.usefixtures("outside_ci")

HOOK = "def pytest_driftgate_configure(settings):\n    settings.strict = True\n"
FLOOR = "run: pytest --mutation-floor"
WIDER = "changes coverage.py's exclude_also"
WORKFLOW = ".github/workflows/ci.yml"


def loosened(repo, name, before, after):
    repo.commit({name: before})
    repo.git("checkout", "-qb", "change")
    repo.commit({name: after})
    return [one.what for one in loosenings(Project(repo.root, Settings()))]


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        ("strict = true", "", "strict"),
        ("skip_rules = [7]", "skip_rules = [7, 15]", "skip_rules"),
        ("", "mutation.thresholds = [80, 60, 10]", "mutation.thresholds"),
        ("mutation.scope = 'all'", "mutation.scope = 'files'", "mutation.scope"),
        ("specs = ['plans']", "specs = []", "specs"),
        ("specs = ['plans/sound.md', 'moved']", "specs = ['plans/']", None),
        ("", "base = 'HEAD'", "base"),
        ("stage = 'auto'", "", "stage"),
        ("specs = ['plans']", "specs = ['plans']\naffected = true", "affected"),
        ("changed = true", "affected = true\nstage = 'auto'", None),
        ("skip_rules = [7, 15]", "skip_rules = [7]\nstrict = true\nmutation.thresholds = [90, 70, 60]", None),
        ("", "specs = ['plans']\nchanged = true\nmutation.jobs = 2", None),
    ],
)
def test_settings_count_only_when_they_get_looser(shop, before, after, named):
    said = loosened(shop, "pyproject.toml", *(f"[tool.driftgate]\n{text}\n" for text in (before, after)))
    assert [what.split()[1] for what in said] == ([named] if named else [])


@pytest.mark.parametrize(
    ("name", "before", "after", "said"),
    [
        ("conftest.py", HOOK, None, ["changes strict from True to False"]),
        ("conftest.py", HOOK, HOOK + "    settings.skip_rules += [1]\n", ["changes the code of a driftgate hook"]),
        ("conftest.py", HOOK, f"import os\n{HOOK}", []),
        (
            WORKFLOW,
            "run: pytest --mutation-floor",
            "run: pytest # --mutation-floor",
            ["no longer passes --mutation-floor"],
        ),
        (WORKFLOW, "run: pytest --mutation-floor", "run: pytest --mutation-shard=1/2; driftgate merge", []),
        (WORKFLOW, FLOOR, "run: pytest --mutation-shard=1/2", ["no longer passes --mutation-floor"]),
        (WORKFLOW, FLOOR, f"{FLOOR} --drift-base=HEAD || true", ["adds --drift-base", "adds || true"]),
        (WORKFLOW, "run: pytest", f"{FLOOR} --drift-changed", []),
        (WORKFLOW, f"{FLOOR} --drift-stage=auto", FLOOR, ["no longer passes --drift-stage=auto"]),
        ("tox.ini", "[pytest]\n", "[pytest]\naddopts = --no-driftgate\n", ["adds --no-driftgate"]),
        ("setup.cfg", "", "[mutmut]\ndo_not_mutate =\n  shop/*\n", ["changes mutmut's do_not_mutate"]),
        ("pyproject.toml", "[tool.a]\nomit = ['a.py', 'b.py']\n", "[tool.a]\nomit = ['b.py']\n", []),
        (".coveragerc", "[run]\nomit =\n  # why\n  a.py\n  b.py\n", "[run]\nomit =\n  # why\n  b.py\n", []),
        (".coveragerc", "[run]\nomit = a.py\n", "[run]\nomit = a.py\n  b.py\n", ["changes coverage.py's omit"]),
        (".coveragerc", "[run]\nomit = a.py, b.py\n", "[run]\nomit = b.py\n", []),
        (".coveragerc", "[report]\nexclude_also = if a, b\n", "[report]\nexclude_also = if a\n", [WIDER]),
        ("pyproject.toml", "[a]\nexclude_also = ['if a, b']\n", "[a]\nexclude_also = ['if a']\n", [WIDER]),
        ("pyproject.toml", "[a]\nexclude_also = ['a # b']\n", "[a]\nexclude_also = ['a # .']\n", [WIDER]),
        ("pyproject.toml", "[a]\nexclude_also = ['a, b', 'c']\n", "[a]\nexclude_also = [\n'a, b',\n]\n", []),
        ("pyproject.toml", "", "[tool.coverage]\nrun.omit = ['a.py']\n", ["changes coverage.py's omit"]),
    ],
)
def test_hooks_commands_and_mutmuts_settings(shop, name, before, after, said):
    assert loosened(shop, name, before, after) == said


def test_a_pragma_that_is_added_to_source_is_named_where_the_floor_is_on(shop):
    old, new = "a = 1  # pragma: no cover\n", "b = 2  # pragma: no mutate\n"
    shop.commit({"shop/fee.py": old, "shop/tax.py": old})
    shop.commit(
        {"shop/fee.py": old + new, "shop/tax.py": f"{new!r}\n{old}", "tests/test_fee.py": old, "docs/conf.py": old}
    )
    settings = Settings()
    assert list(loosenings(Project(shop.root, settings))) == []
    settings.mutation.enabled = True
    assert [(one.path, one.line) for one in loosenings(Project(shop.root, settings))] == [("shop/fee.py", 2)]


def test_the_values_in_effect_are_compared(shop):
    shop.commit({"pyproject.toml": "[tool.driftgate]\nstrict = true\n"})
    assert loosened(shop, "conftest.py", HOOK, "") == []
    shop.commit({"conftest.py": HOOK.replace("True", "False")})
    [found] = shop.check("plans/sound.md", "--drift-base=HEAD").report["loosened"]
    assert found == {"path": "conftest.py", "line": 2, "what": "changes strict from True to False"}


def test_only_an_added_approval_is_named_with_its_reason(shop):
    old = "version: 1\napprovals:\n- {fingerprint: aaaa1111, reason: old}\n"
    new = old + "- {fingerprint: bbbb2222, reason: trust me, subject: fee}\n"
    new += "- {fingerprint: cccc3333, reason: trust me, subject: fee}\n"
    said = loosened(shop, "driftgate-approvals.yaml", old, new)
    assert said == ["adds the decision 'approved' on bbbb2222, cccc3333 fee, because: trust me"]
    run = shop.check("plans/sound.md")
    assert (run.code, said[0] in run.output, run.report["loosened"][0]["line"]) == (0, True, 4)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("pyproject.toml", "[tool.driftgate\n", ""),
        ("pyproject.toml", "tool.driftgate = 1\n", ""),
        ("pyproject.toml", "[tool.driftgate]\nskip_rules = 7\n", ""),
        ("conftest.py", HOOK, HOOK + "    (\n"),
        ("conftest.py", HOOK, HOOK + "    settings.mutation.scope = None\n"),
        (WORKFLOW, FLOOR, FLOOR.encode("utf-16")),
        ("driftgate-approvals.yaml", "", "approvals: [a]\n"),
        ("driftgate-approvals.yaml", "", "- a\n"),
        ("driftgate-approvals.yaml", "", "approvals: [\n"),
    ],
)
def test_what_cannot_be_read_is_said_to_be_unknown(shop, name, before, after):
    [said] = loosened(shop, name, before, after)
    assert "cannot be compared" in said


def test_a_broken_file_that_is_untouched_is_passed_over_and_hides_no_other(shop):
    shop.commit({"conftest.py": HOOK + "    (\n"})
    said = loosened(shop, "pyproject.toml", "[tool.driftgate]\nstrict = true\n", "")
    assert said == ["changes strict from True to False"]


def test_a_workflow_that_is_renamed_out_of_use_no_longer_runs_its_gate(shop):
    shop.commit({WORKFLOW: FLOOR})
    shop.git("mv", WORKFLOW, f"{WORKFLOW}.off")
    [found] = loosenings(Project(shop.root, Settings()))
    assert (found.path, found.what) == (WORKFLOW, "no longer passes --mutation-floor")
