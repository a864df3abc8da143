"""The gates in the checkouts, and beside the plugins, that real projects have."""

import re
import shlex
from xml.etree import ElementTree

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
SHOWS_THE_INNER_COMMAND = """
    from pytest_driftgate.session.selection import invocation_of


    def pytest_terminal_summary(config):
        print(list(invocation_of(config, None).options))
"""
LACKS_WHAT_WINDOWS_LACKS = """
    import os
    import signal


    def refuse(*arguments, **options):
        raise OSError(22, "A required privilege is not held by the client")


    os.symlink = refuse
    for module, name in [(os, "fork"), (os, "waitid"), (os, "setpgid"), (signal, "setitimer")]:
        vars(module).pop(name, None)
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
    strictest = {"PYTHONWARNINGS": "error", "PYTHONWARNDEFAULTENCODING": "1"}
    run = repo.pytest(*ALL_GATES, "-n2", "--cov=.", "--junitxml=../j.xml", *reports, env=strictest)
    assert (run.code, verdicts(run)) == (0, in_a_plain_checkout)
    assert "Warning" not in run.output


def test_warnings_as_errors_with_a_red_test_at_the_base(repo):
    """A red test is run again with rewritten asserts, and pytest then warns of a plugin that was imported before it."""
    repo.starts_afresh = True
    test = "from fee import fee\n\n\ndef test_fee():\n    assert fee(1) == 2\n"
    settings = repo.read("pyproject.toml") + "filterwarnings = ['error']\n"
    repo.commit({"pyproject.toml": settings, "fee.py": "def fee(n):\n    return n\n", "test_fee.py": test})
    repo.edit("fee.py", "return n", "return n + 1")
    as_installed = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "", "PYTEST_PLUGINS": ""}
    floor = repo.pytest("--mutation-floor", "--drift-base=HEAD", env=as_installed).report["mutation"]
    assert (floor["verdict"], [test["side"] for test in floor["left_out"]]) == ("PASS", ["pre"])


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


@pytest.mark.skipif(pytest.version_tuple < (8, 2), reason="pytest reads argument files from 8.2")
def test_an_argument_file_and_a_plugin_that_is_loaded_by_its_module(shop):
    """A test that the file picks is one to look at, not the suite. The mutants' runs start no workers."""
    shop.write({"args": "-n1\r\n@more\n", "more": "-k\ntest_sum\ntests/test_sum.py::test_sum\n"})
    shop.write({"conftest.py": SHOWS_THE_INNER_COMMAND})
    only_ours = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "pytest_driftgate.plugin"}
    run = shop.pytest("-p", "xdist.plugin", "@args", env=only_ours)
    assert "['-p', 'xdist.plugin', '-n1', '-k', 'test_sum'," in run.output
    assert "'-k', '', '-n0']" in run.output
    assert "::test_sum" not in run.output


@pytest.mark.parametrize("family", ["xunit1", "xunit2"])
def test_junit_holds_the_verdict_only_where_its_family_allows(shop, family):
    shop.pytest("--drift-spec=plans/sound.md", "--junitxml=j.xml", "-o", f"junit_family={family}")
    suite = ElementTree.parse(shop.root / "j.xml").find("testsuite")
    assert suite.find("properties/property").attrib == {
        "name": "driftgate.spec_drift[plans/sound.md]",
        "value": "PROCEED",
    }
    in_cases = [found.get("value") for found in suite.findall("testcase/properties/property")]
    assert in_cases == (["PROCEED"] if family == "xunit1" else [])


def test_the_gates_with_no_fork_no_link_and_no_fence_of_the_kernel(repo, in_a_plain_checkout):
    """As on Windows."""
    repo.starts_afresh = True
    repo.commit(BASE | {"conftest.py": LACKS_WHAT_WINDOWS_LACKS, ".gitignore": ".venv/\n", ".venv/pyvenv.cfg": ""})
    repo.set_mutation(fence="fallback")
    repo.commit()
    repo.write(FIX)
    assert verdicts(repo.pytest(*ALL_GATES)) == in_a_plain_checkout


def test_the_report_says_which_base_was_taken_and_why(shop):
    fork = shop.git("rev-parse", "HEAD")
    shop.git("checkout", "-qb", "work")
    shop.commit({"README.md": "Hello"})
    run = shop.pytest("--mutation-floor", "--drift-report=../r.md", "--drift-report=../r.html")
    assert run.report["base"] == {"commit": fork, "reason": "where this branch left main"}
    for text in (run.output, shop.read("../r.md"), shop.read("../r.html")):
        assert f"Base: {fork[:8]}, where this branch left main." in text
    assert shop.check("plans/sound.md").report["base"] is None


@pytest.mark.parametrize(
    "gate", ["--drift-spec=plans/sound.md", "--mutation-floor", "--drift-acceptance=plans/sound.md"]
)
def test_a_repository_that_git_refuses_blocks_with_gits_reason(shop, gate):
    run = shop.pytest(
        gate, "--drift-base=main", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_NOSYSTEM": "1"}
    )
    assert run.code == 1
    assert "safe.directory" in run.output


def test_a_letter_that_the_terminal_lacks_is_escaped_alone(shop):
    shop.write({"plans/x.md": "# Plan\n\n- Edit `shop/漢.py`\n"})
    run = shop.pytest("--drift-spec=plans/x.md", env={"PYTHONIOENCODING": "cp1252"})
    assert "shop/\\u6f22.py" in run.output
    assert "driftgate: BLOCKED" in run.output.splitlines()
