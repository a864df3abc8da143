"""Keeping the records harms no file of the user's, and a folder that refuses gives a message."""

import errno
import json
import os

import pytest
from sample_phase import PHASE, UAT, uat_text

from pytest_driftgate.acceptance.records.document import Document
from pytest_driftgate.acceptance.records.known_issues import Registry
from pytest_driftgate.acceptance.records.moves import move_file
from pytest_driftgate.acceptance.records.planning import Planning
from pytest_driftgate.acceptance.uat.answer import Answer
from pytest_driftgate.acceptance.uat.checkpoints import for_debug_session
from pytest_driftgate.acceptance.uat.debug_session import waiting_session
from pytest_driftgate.acceptance.uat.replies import Reading
from pytest_driftgate.acceptance.uat.rounds import start_next_round
from pytest_driftgate.config.settings import Settings
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.project import Project

REGISTRY = f"{PHASE}/known-issues.json"
STATE = ".vbw-planning/STATE.md"
DEBUGGING = ".vbw-planning/debugging"


@pytest.fixture
def planning(repo):
    repo.write(
        {
            f"{PHASE}/PLAN-1.md": "",
            STATE: "# State\n",
            UAT: uat_text("issues_found", "issue"),
            f"{PHASE}/.uat-remediation-stage": "done\n",
            REGISTRY: '{"issues": [{"test": "t"}]}',
            f"{DEBUGGING}/active/s.md": "---\nstatus: uat_pending\n---\n",
            f"{DEBUGGING}/.active-session": "s.md",
        }
    )
    return Planning(Project(repo.root, Settings()))


def rename_plan(planning):
    return list(planning.rename_misnamed())


def archive_uat(planning):
    start_next_round(planning, planning.phase("1"))


def close_issues(planning):
    Registry(planning.phase("1")).replace({}, planning.folder)


def finish_session(planning):
    session = waiting_session(planning)
    session.answers = [Answer("pass", Reading("pass"))] * 2
    session.finish(for_debug_session(session.document))


@pytest.mark.parametrize(
    ("step", "call"),
    [
        (rename_plan, "rename"),
        (archive_uat, "rename"),
        (close_issues, "unlink"),
        (finish_session, "rename"),
        (finish_session, "unlink"),
    ],
)
def test_a_refusal_is_a_message(planning, monkeypatch, step, call):
    def refuse(*_, **__):  # a folder's mode would not stop root, who runs the tests in many containers
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch:
        patch.setattr(os, call, refuse)
        with pytest.raises(MeasureError, match=r"Cannot .*: Read-only file system"):
            step(planning)


@pytest.mark.parametrize(
    ("step", "name"), [(archive_uat, f"{PHASE}/remediation/uat/round-02"), (finish_session, f"{DEBUGGING}/completed")]
)
def test_a_file_where_a_folder_belongs_is_named_and_kept(repo, planning, step, name):
    repo.write({name: "mine"})
    with pytest.raises(MeasureError, match="Cannot make the folder"):
        step(planning)
    assert (repo.read(name), (repo.root / UAT).exists()) == ("mine", True)


@pytest.mark.parametrize(
    ("step", "name"), [(rename_plan, f"{PHASE}/01-PLAN.md"), (finish_session, f"{DEBUGGING}/completed/s.md")]
)
def test_a_link_that_leads_nowhere_is_not_replaced(repo, planning, step, name):
    link = repo.root / name
    link.parent.mkdir(exist_ok=True)
    link.symlink_to("unmounted")
    step(planning)
    assert link.is_symlink()


def test_a_registry_with_notes_of_the_users_is_emptied_and_not_deleted(repo, planning):
    repo.write({REGISTRY: '{"owner": "qa", "issues": [{"test": "t"}, {"note": "slow on Mondays"}]}'})
    close_issues(planning)
    kept = json.loads(repo.read(REGISTRY))
    assert (kept["owner"], kept["issues"]) == ("qa", [{"note": "slow on Mondays"}])


def test_a_saved_document_keeps_its_bom_and_line_endings(tmp_path):
    path = tmp_path / "STATE.md"
    path.write_bytes("---\r\nstatus: open\r\n---\r\n".encode("utf-8-sig"))
    document = Document(path)
    document.set({"status": "done"})
    document.save()
    assert path.read_bytes() == "---\r\nstatus: done\r\n---\r\n".encode("utf-8-sig")


def link_out(repo, name, target):
    """The record moves to the folder `shared`, and a relative link takes its place."""
    link, real = repo.root / name, repo.root / "shared" / target
    real.parent.mkdir(exist_ok=True)
    link.rename(real)
    link.symlink_to(os.path.relpath(real, link.parent))
    return link, real


def note_an_issue(planning):
    Registry(planning.phase("1")).replace({("test_new", "tests/test_a.py", "boom"): "pytest"}, planning.folder)


def enter_a_stage(planning):
    planning.phase("1").uat_round.move_to("verify")


def answer_the_uat(planning):
    document = Document(planning.project.root / UAT)
    document.set({"status": "complete"})
    document.save()


@pytest.mark.parametrize(
    ("step", "name", "target"),
    [
        (note_an_issue, REGISTRY, "issues.json"),
        (note_an_issue, STATE, "STATE.md"),
        (answer_the_uat, UAT, "uat.md"),
        (enter_a_stage, f"{PHASE}/.uat-remediation-stage", "stage"),
    ],
)
def test_a_linked_record_is_edited_where_it_lies(repo, planning, step, name, target):
    link, real = link_out(repo, name, target)
    before = real.read_text()
    step(planning)
    assert (link.is_symlink(), real.read_text() != before) == (True, True)


def test_a_state_file_that_links_to_some_other_file_is_left_alone(repo, planning):
    link, real = link_out(repo, STATE, "notes.md")
    note_an_issue(planning)
    assert (link.is_symlink(), real.read_text()) == (True, "# State\n")


def test_a_linked_record_is_still_found_once_it_is_archived(repo, planning):
    link, real = link_out(repo, UAT, "uat.md")
    move_file(link, repo.root / PHASE / "old/round-01/UAT.md")
    assert (os.path.lexists(link), (repo.root / PHASE / "old/round-01/UAT.md").resolve()) == (False, real.resolve())
