"""`driftgate hook`, from a turn's start to its end."""

import json
import sys

import pytest
from sample_repo import PYPROJECT
from sample_shop import STALE_PLAN

from pytest_driftgate.agent import run_gates

SETTINGS = PYPROJECT + "[tool.driftgate]\nspecs = ['plans']\nchanged = true\n"
BAD_WORK = {"plans/new.md": STALE_PLAN}
WEAK = "def shipping(total):\n    if total >= 100:\n        return 0\n    return 5\n"


@pytest.fixture
def gated(shop):
    shop.commit({"pyproject.toml": SETTINGS})
    return shop


@pytest.fixture
def tested(repo):
    test = "from fee import shipping\n\n\ndef test_fee():\n    assert shipping(10) == 5\n"
    repo.commit({"fee.py": "def shipping(total):\n    return 5\n", "test_fee.py": test})
    return repo


def test_a_block_gives_the_place_and_the_next_step_until_it_is_mended(gated, hook):
    assert hook("start") == {}
    gated.write(BAD_WORK)
    answer = hook()
    assert (answer["decision"], "systemMessage" in answer) == ("block", False)
    assert "- plans/new.md:3: parse_coupon" in answer["reason"]
    assert ("Next: " in answer["reason"], "approve" in answer["reason"]) == (True, False)
    gated.write({"plans/new.md": gated.read("plans/sound.md")})
    assert hook(stop_hook_active=True) == {}


def test_what_init_writes_serves_a_branch_from_its_plan_to_its_last_tick(repo, hook):
    repo.commit({".specify/memory/rules.md": "", "cart.py": "def shipping():\n    return 5\n", "tax.py": "RATE = 1\n"})
    repo.driftgate("init", "--ci=none")
    repo.commit()
    repo.git("checkout", "-b", "free")
    tasks = "specs/001-free/tasks.md"
    plan = "# Tasks\n\n- [{}] T001 Modify `shipping` in `cart.py`\n- [{}] T002 Create `coupon.py`\n"
    turns = [
        ({tasks: plan.format(" ", " ")}, None),
        ({"cart.py": "def shipping():\n    return 0\n"}, None),
        ({"tax.py": "RATE = 2\n"}, "tax.py changed since"),
        ({"tax.py": "RATE = 1\n", tasks: plan.format("x", " ")}, None),
        ({tasks: plan.format("x", "x")}, "coupon.py does not exist"),
        ({"coupon.py": "CODES = {'A': 5}\n"}, None),
    ]
    for number, (files, finding) in enumerate(turns):
        hook("start", session_id=number)
        repo.write(files)
        answer = hook(session_id=number)
        assert finding in answer["reason"] if finding else answer == {}
        repo.commit()
        assert repo.check().code == bool(finding)


def test_findings_that_come_back_three_times_are_left_to_the_person(gated, hook):
    gated.write(BAD_WORK)
    assert "decision" in hook()
    gated.commit()  # which must not hide the work
    answers = [hook(stop_hook_active=True) for _ in range(3)]
    assert ["decision" in answer for answer in answers] == [True, True, False]
    assert "plans/new.md:3" in answers[-1]["systemMessage"]
    assert list(hook()) == ["systemMessage"]


def test_what_the_person_did_before_the_turn_is_not_checked(gated, hook):
    gated.write(BAD_WORK)
    hook("start")
    assert hook() == {}
    hook("start")
    gated.commit()
    assert hook() == {}


def test_an_interrupted_turn_is_checked_with_the_next(gated, hook):
    hook("start")
    gated.commit(BAD_WORK)
    hook("start")
    assert hook(background_tasks=[{"type": "subagent"}]) == {}
    assert hook(background_tasks=[{"type": "shell"}])["decision"] == "block"


@pytest.mark.parametrize("place", ["an example", "a worktree", "elsewhere", "a subproject"])
def test_the_project_is_found_wherever_the_agent_has_gone(gated, hook, monkeypatch, place):
    gated.commit({"examples/a/pyproject.toml": "", "app/pyproject.toml": SETTINGS})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(gated.root))
    words, cwd, folder = ["stop"], {"an example": "examples/a"}.get(place, ".."), "."
    if place == "a worktree":
        gated.git("worktree", "add", "../tree")
        cwd, folder = "../tree/shop", "../tree"
    if place == "a subproject":
        words, folder = ["stop", "--project=app"], "app"
    gated.write({f"{folder}/plans/new.md": STALE_PLAN})
    assert "plans/new.md:3" in hook(*words, cwd=cwd)["reason"]


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"pyproject.toml": PYPROJECT}, "changes specs"),
        ({"pyproject.toml": SETTINGS + "ignore_names = ['parse_coupon']\n"}, "changes ignore_names"),
        ({"driftgate-approvals.yaml": "version: 1\napprovals: [{fingerprint: ab, reason: fine}]"}, "because: fine"),
        ({".claude/settings.json": '{"disableAllHooks": true}'}, "turns off driftgate's hook"),
        ({".claude/settings.json": "{"}, "may no longer run"),
    ],
)
def test_the_person_hears_once_of_what_the_agent_loosens(gated, hook, files, told):
    hook("start")
    gated.commit(files)
    assert told in hook()["systemMessage"]
    gated.write({"notes.txt": ""})
    assert hook() == {}


def test_an_edit_of_our_hook_is_reported_and_another_edit_of_its_file_is_not(gated, hook):
    gated.driftgate("init", "--agent", "--ci=none")
    gated.commit()
    hook("start")
    gated.edit(".claude/settings.json", '{\n  "hooks"', '{"env": {}, "hooks"')
    assert hook() == {}
    gated.edit(".claude/settings.json", " --mutation-floor", "")
    assert "changes or removes a hook" in hook()["systemMessage"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_the_hook_of_a_project_in_a_subfolder_is_watched_too(gated, hook, is_committed):
    hooks = '{"hooks": {"Stop": [{"hooks": [{"command": "driftgate hook stop --project=app --mutation-floor"}]}]}}'
    gated.commit({"app/pyproject.toml": PYPROJECT, ".claude/settings.json": hooks})
    hook("start", "--project=app")
    gated.write({"other/notes.txt": ""})
    gated.edit(".claude/settings.json", " --mutation-floor", "")
    if is_committed:
        gated.commit()
    assert "changes or removes a hook" in hook("stop", "--project=app")["systemMessage"]


def test_the_persons_own_approval_is_not_reported(gated, hook):
    gated.write({"driftgate-approvals.yaml": "version: 1\napprovals: [{fingerprint: ab, reason: fine}]"})
    hook("start")
    gated.write({"notes.txt": ""})
    assert hook() == {}


@pytest.mark.parametrize("text", ["", "{", "[]", "[" * 100_000], ids=lambda text: text[:2])
def test_bad_input_is_told_to_the_person(hook, text):
    assert list(hook(text=text)) == ["systemMessage"]


def test_what_keeps_the_gates_from_looking_is_told_to_the_person(gated, hook, monkeypatch):
    assert "not in a git repository" in hook(cwd="..")["systemMessage"]
    gated.write({"pyproject.toml": SETTINGS + "stirct = true\n"})
    assert "Did you mean 'strict'" in hook().pop("systemMessage")
    monkeypatch.setattr(run_gates, "loosenings", None)
    gated.write(BAD_WORK)
    answer = hook()
    assert ("decision" in answer, "a fault in driftgate" in answer["systemMessage"]) == (False, True)


def test_an_agent_is_not_trapped_where_its_tries_cannot_be_counted(gated, hook):
    gated.write(BAD_WORK | {".driftgate": "not a folder"})
    assert "decision" in hook()
    assert list(hook(stop_hook_active=True)) == ["systemMessage"]


def test_the_floor_holds_the_agent_but_not_for_the_persons_code(tested, hook):
    tested.write({"theirs.py": "def never_run():\n    return 1\n"})
    hook("start")
    tested.write({"fee.py": WEAK})
    answer = hook("stop", "--mutation-floor")
    reason = answer["reason"]
    assert ("fee.py:2 in shipping" in reason, "driftgate suggest" in reason) == (True, True)
    assert ("approve" in reason, "theirs.py" in reason) == (False, False)
    assert answer["systemMessage"].endswith("edits from before this turn, in theirs.py.")


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"fee.py": "def shipping(total):\n    return 6\n"}, "test_fee.py::test_fee fails: assert 6 == 5"),
        ({"conftest.py": "import fee_gone\n"}, "No module named 'fee_gone'"),
    ],
)
def test_red_tests_hold_the_agent(tested, hook, files, named):
    tested.write(files)
    assert named in hook("stop", "--mutation-floor")["reason"]


def test_a_turn_that_wrote_only_prose_runs_no_test(tested, hook):
    tested.commit({"conftest.py": "raise RuntimeError('the tests were run')"})
    tested.write({"NOTES.md": "# Notes\n"})
    assert hook("stop", "--mutation-floor") == {}
    tested.write({"tests/expected.md": "# Data\n"})
    assert "the tests were run" in hook("stop", "--mutation-floor")["reason"]


def test_a_pytest_that_dies_is_told_to_the_person(tested, hook):
    tested.write({"conftest.py": "import os\nos._exit(7)\n"})
    answer = hook("stop", "--mutation-floor")
    assert ("decision" in answer, "exit code 7" in answer["systemMessage"]) == (False, True)


def test_a_run_that_would_outlast_the_hook_is_ended_and_told(tested, hook):
    tested.write({"conftest.py": "import threading\nthreading.Event().wait()\n"})
    answer = hook("stop", "--mutation-floor", "--timeout=1")
    assert ("decision" in answer, "did not end within" in answer["systemMessage"]) == (False, True)


def test_a_turn_that_changed_nothing_imports_no_gate(gated):
    code = "import sys; from pytest_driftgate.cli import main; main(['hook', 'stop']); print(*sys.modules)"
    loaded = gated.run(sys.executable, "-c", code, stdin=json.dumps({"cwd": str(gated.root)})).output.split()
    assert "pytest_driftgate.agent.turn" in loaded
    assert {"pytest", "pytest_driftgate.gates", "pytest_driftgate.project"}.isdisjoint(loaded)


def test_on_the_default_branch_a_new_note_does_not_answer_for_the_last_commit(gated, hook):
    gated.commit(BAD_WORK)
    hook("start")
    gated.write({"NOTES.md": "# Notes\n"})
    assert hook() == {}
