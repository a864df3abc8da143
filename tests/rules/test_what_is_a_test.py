"""`Project.is_test`."""

import pytest

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.project import Project

TEST = "def test_it():\n    assert True\n"
PRODUCT = "def test_group(user):\n    return user % 2\n"
ONLY_TESTS = "testpaths = tests"


def is_test(root, path, files):
    for name, text in (files | {"shop/__init__.py": ""}).items():
        if text is not None:
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text, encoding="utf-8", newline="")
    return Project(root, Settings()).is_test(path)


@pytest.mark.parametrize(
    ("settings", "path", "text", "expected"),
    [
        ("", "shop/ab_test.py", "SHARE = 0.5\n", False),
        ("", "shop/cart_test.py", TEST, True),
        ("", "shop/test_planned.py", None, True),
        ("", "test_settings.py", "DEBUG = True\n", True),
        (ONLY_TESTS, "shop/ab_test.py", PRODUCT, False),
        (ONLY_TESTS, "shop/test_run.py", None, False),
        (ONLY_TESTS, "e2e/test_login.py", TEST, True),
        (ONLY_TESTS, "tests/helpers.py", "", True),
        (ONLY_TESTS, "conftest.py", "", True),
        (ONLY_TESTS, "web/cart.spec.ts", "", True),
        ("testpaths = ./sh*/", "shop/test_planned.py", None, True),
        ("testpaths = .", "shop/test_planned.py", None, True),
        ("testpaths = shop", "shop/cart.py", "", False),
        ("python_files = check_*.py", "shop/check_cart.py", TEST, True),
        ("python_files = check_*.py", "shop/ab_test.py", PRODUCT, False),
        ("python_files = qa/*.py", "qa/cart.py", TEST, True),
        ("python_files = *.py", "shop/plugin.py", "import pytest\n", False),
    ],
)
def test_settings_and_content_decide_where_a_name_may_mislead(tmp_path, settings, path, text, expected):
    assert is_test(tmp_path, path, {"pytest.ini": f"[pytest]\n{settings}\n", path: text}) is expected


@pytest.mark.parametrize(
    ("files", "is_read"),
    [
        ({"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = 'tests docs'\n"}, True),
        ({"pyproject.toml": "[tool.pytest]\ntestpaths = ['tests']\n"}, True),
        ({"pytest.toml": "[pytest]\ntestpaths = ['tests']\n"}, True),
        ({"pyproject.toml": "", "tox.ini": "\ufeff[pytest]\r\ntestpaths =\r\n  tests\r\n"}, True),
        ({"tox.ini": "[tox]\n", "setup.cfg": "[tool:pytest]\nlog_format = %(message)s\ntestpaths = tests\n"}, True),
        ({"pytest.ini": "", "tox.ini": "[pytest]\ntestpaths = tests\n"}, False),
        ({"pyproject.toml": "tool = 1\n", "tox.ini": "no section", "setup.cfg": "[tool:pytest]\ntestpaths='"}, False),
    ],
)
def test_the_settings_come_from_the_file_that_pytest_would_take(tmp_path, files, is_read):
    assert is_test(tmp_path, "shop/ab_test.py", files | {"shop/ab_test.py": PRODUCT}) is not is_read
