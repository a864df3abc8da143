"""A change to the gates themselves is pointed out."""

import pytest

HOOK = "def pytest_driftgate_configure(settings):\n    settings.strict = True\n"
WORKFLOW = ".github/workflows/ci.yml"


def loosened(repo, name, before, after):
    repo.commit({name: before})
    repo.git("checkout", "-qb", "change")
    repo.commit({name: after})
    run = repo.check("plans/sound.md")
    assert run.code == 0
    assert all(one["what"] in run.output for one in run.report["loosened"])
    return [one["what"] for one in run.report["loosened"]]


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        ("strict = true", "", "strict"),
        ("skip_rules = [7]", "skip_rules = [7, 15]", "skip_rules"),
        ("", "mutation.thresholds = [80, 60, 10]", "mutation.thresholds"),
        ("mutation.scope = 'all'", "mutation.scope = 'files'", "mutation.scope"),
        ("specs = ['plans']", "specs = []", "specs"),
        ("", "base = 'HEAD'", "base"),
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
        (WORKFLOW, "run: pytest --mutation-floor", "run: pytest --mutation-shard=1/2", []),
        ("tox.ini", "[pytest]\n", "[pytest]\naddopts = --no-driftgate\n", ["passes --no-driftgate"]),
        ("setup.cfg", "", "[mutmut]\ndo_not_mutate =\n  shop/*\n", ["changes mutmut's do_not_mutate"]),
    ],
)
def test_hooks_commands_and_mutmuts_settings(shop, name, before, after, said):
    assert loosened(shop, name, before, after) == said


def test_only_an_added_approval_is_named_with_its_reason(shop):
    old = "version: 1\napprovals:\n- {fingerprint: aaaa1111, reason: old}\n"
    new = old + "- {fingerprint: bbbb2222, reason: trust me, subject: fee}\n"
    said = loosened(shop, "driftgate-approvals.yaml", old, new)
    assert said == ["adds the decision 'approved' on bbbb2222 fee, because: trust me"]
    assert shop.check("plans/sound.md").report["loosened"][0]["line"] == 4
