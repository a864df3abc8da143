"""The gates in the checkouts, and beside the plugins, that real projects have."""

import re
import shlex

import pytest
from sample_fix import BASE, FIX, OPTION, PLAN_PATH
from sample_repo import SampleRepo

ALL_GATES = (f"--drift-spec={PLAN_PATH}", OPTION)
DJANGO = {
    "settings.py": "SECRET_KEY = 'x'\nINSTALLED_APPS = ['shop']\nDEFAULT_AUTO_FIELD = 'django.db.models.AutoField'\n"
    "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db.sqlite3'}}\n",
    "shop/__init__.py": "",
    "shop/models.py": "from django.db import models\nclass Item(models.Model):\n    price = models.IntegerField()\n",
}
STOCK = """
    from shop.models import Item


    def add_item(price):
        Item.objects.create(price=price)
        return Item.objects.count()


    async def fee(n):
        return n + 1 if n > 5 else 0
"""
TEST_STOCK = """
    import pytest

    from shop.stock import add_item, fee


    @pytest.mark.django_db
    def test_add_item():
        assert add_item(3) == 1


    @pytest.mark.asyncio
    async def test_fee():
        assert await fee(9) == 10
"""


def verdicts(run):
    assert run.report["mutation"], run.output
    floor = run.report["mutation"]
    return run.report["specs"][0]["verdict"], run.report["rules"]["verdict"], floor["verdict"], floor["post"]


@pytest.fixture(scope="module")
def in_a_plain_checkout(tmp_path_factory):
    repo = SampleRepo(tmp_path_factory.mktemp("plain") / "project")
    repo.commit(BASE)
    repo.write(FIX)
    found = verdicts(repo.pytest(*ALL_GATES))
    assert found[1:3] == ("CLEAN", "PASS")
    return found


def test_a_subfolder_of_a_linked_worktree_with_spaces_and_accents(repo, in_a_plain_checkout):
    files = BASE | {"pyproject.toml": repo.read("pyproject.toml")}
    repo.commit({f"café app/{name}": text for name, text in files.items()} | {"pyproject.toml": None})
    repo.git("worktree", "add", "-qb", "fix", "../naïve tree")
    repo.root = repo.root.with_name("naïve tree") / "café app"
    repo.commit(FIX)
    assert verdicts(repo.pytest(*ALL_GATES)) == in_a_plain_checkout
    as_in_a_hook = {"GIT_DIR": repo.git("rev-parse", "--absolute-git-dir"), "GIT_INDEX_FILE": ".git/index"}
    from_below = (option.replace("=", "=../") for option in ALL_GATES)
    assert verdicts(repo.pytest(*from_below, cwd="tests", env=as_in_a_hook)) == in_a_plain_checkout


def test_warnings_as_errors_beside_xdist_and_coverage(repo, in_a_plain_checkout):
    repo.commit(BASE | {"pyproject.toml": repo.read("pyproject.toml") + "filterwarnings = ['error']\n"})
    repo.write(FIX)
    reports = [f"--drift-report=../r.{suffix}" for suffix in ("html", "sarif", "stryker.json")]
    run = repo.pytest(*ALL_GATES, "-n2", "--cov=.", "--junitxml=../j.xml", *reports, env={"PYTHONWARNINGS": "error"})
    assert (run.code, verdicts(run)) == (0, in_a_plain_checkout)
    assert "Warning" not in run.output


def test_beside_django_asyncio_and_random_order(repo, tool):
    repo.starts_afresh = True  # a fork of a run with these plugins cannot start again
    settings = "DJANGO_SETTINGS_MODULE = 'settings'\nasyncio_default_fixture_loop_scope = 'function'\n"
    repo.commit(DJANGO | {"pyproject.toml": repo.read("pyproject.toml") + settings})
    repo.write({"shop/stock.py": STOCK, "tests/test_stock.py": TEST_STOCK})
    run = repo.pytest("--mutation-floor", env={"PYTHONPATH": str(tool("plugins"))})
    assert all(name in run.output for name in ("django-", "asyncio-", "randomly-")), run.output
    status = {m["diff"].split("\n+")[1].strip(): m["status"] for m in run.report["mutation"]["mutants"]}
    assert status["Item.objects.create(price=None)"] == status["return n - 1 if n > 5 else 0"] == "killed"
    assert status["return n + 1 if n >= 5 else 0"] == "survived"


@pytest.mark.parametrize("ci", [{"GITHUB_BASE_REF": "main"}, {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}])
def test_a_shallow_detached_clone_works_after_the_fetch_that_it_asks_for(repo, in_a_plain_checkout, ci):
    repo.commit(BASE)
    repo.git("checkout", "-qb", "fix")
    repo.commit(FIX)
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), "../clone")
    repo.root = repo.root.with_name("clone")
    repo.git("checkout", "-q", "--detach")
    shallow = repo.pytest(*ALL_GATES, env=ci)
    assert (shallow.code, shallow.tests_ran) == (1, False)
    repo.git(*shlex.split(re.search(r"ERROR: .*Run: git (fetch .*)", shallow.output)[1]))
    assert verdicts(repo.pytest(*ALL_GATES, env=ci))[1:] == in_a_plain_checkout[1:]
