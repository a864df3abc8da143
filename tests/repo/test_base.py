"""Which commit is the base, and what counts as changed since."""

import json
import shlex

import pytest

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.project import Project
from pytest_driftgate.repo.change import ChangedFile

pytestmark = pytest.mark.usefixtures("outside_ci")


def change(root, **settings):
    return Project(root, Settings(**settings)).change


def test_on_the_default_branch_the_base_is_head_when_dirty_and_its_parent_when_clean(shop):
    first = shop.git("rev-parse", "HEAD")
    second = shop.commit({"shop/tax.py": "RATE = 1\n"})
    shop.write({"notes.txt": "x", "logs/spec-verify-1-x.md": "x", "env/pyvenv.cfg": "", "env/lib/site.py": "x = 1"})
    assert change(shop.root).base == first
    shop.write({"shop/new.py": "X = 1\n"})
    assert change(shop.root).base == second


@pytest.mark.parametrize("ref", [None, "main"])
def test_a_branch_is_compared_with_where_it_left_the_default_branch(shop, ref):
    fork = shop.git("rev-parse", "HEAD")
    shop.commit({"shop/later.py": "X = 1\n"})
    shop.git("checkout", "-qb", "work", fork)
    shop.commit({"shop/tax.py": "RATE = 1\n"})
    shop.commit()
    assert (change(shop.root, base=ref).base, change(shop.root, base=ref).files) == (
        fork,
        (ChangedFile(None, "shop/tax.py"),),
    )


@pytest.mark.parametrize("variable", ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"])
def test_a_pull_request_is_compared_with_its_target(shop, monkeypatch, variable):
    shop.git("checkout", "-qb", "release")
    target = shop.commit()
    shop.git("checkout", "-q", "--detach")
    shop.commit()
    monkeypatch.setenv(variable, "release")
    assert change(shop.root).base == target
    monkeypatch.setenv(variable, "absent")
    with pytest.raises(MeasureError, match=r"git fetch origin \+absent:refs/remotes/origin/absent"):
        change(shop.root)


def test_a_push_is_compared_with_the_commit_before_it(shop, monkeypatch, tmp_path):
    (tmp_path / "event.json").write_text(json.dumps({"before": (before := shop.git("rev-parse", "HEAD"))}))
    shop.commit()
    shop.commit()
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    assert change(shop.root).base == before


@pytest.mark.parametrize("option", ["--depth=2", "--single-branch"])
def test_a_clone_of_one_branch_is_not_its_own_base_and_says_what_to_fetch(shop, tmp_path, option):
    fork = shop.git("rev-parse", "HEAD")
    shop.git("checkout", "-qb", "work")
    shop.commit()
    shop.commit()
    shop.git("clone", "-q", option, shop.root.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(MeasureError, match="--drift-base") as refused:
        change(tmp_path / "clone")
    shop.git("-C", str(tmp_path / "clone"), *shlex.split(str(refused.value).partition("run: git ")[2]))
    assert change(tmp_path / "clone").base == fork


def test_a_plain_move_is_a_rename_and_paths_start_at_the_project(shop):
    (shop.root / "shop/cart.py").rename(shop.root / "shop/bäsket x.py")
    shop.write({"tests/test_sum.py": "# outside the project\n"})
    assert change(shop.root / "shop").files == (ChangedFile("cart.py", "bäsket x.py", only_moved=True),)


@pytest.mark.parametrize("ref", [None, "main"])
def test_what_an_unfinished_merge_brings_from_the_default_branch_is_no_change(shop, ref):
    fork = shop.git("rev-parse", "HEAD")
    merged = shop.commit({"shop/later.py": "X = 1\n"})
    shop.git("checkout", "-qb", "work", fork)
    shop.commit({"shop/tax.py": "RATE = 1\n"})
    shop.git("merge", "--no-commit", "main")
    found = change(shop.root, base=ref)
    assert (found.base, found.files) == (merged, (ChangedFile(None, "shop/tax.py"),))
