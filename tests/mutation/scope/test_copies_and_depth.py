"""Tests that import another copy of the source, and source that nests deeply."""

import shutil

import pytest

from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.mutation.scope.copies import imported_copy

FEE = "def fee(n):\n    return n + 1\n"


@pytest.mark.parametrize(
    ("other", "text", "is_a_copy"),
    [
        ("site/core.py", FEE, True),
        ("site/core.py", "def fee(n):\n    return 0\n", True),
        ("site/core.py", "def load(n):\n    return 0\n", False),
        ("api/core.py", "def fee(n):\n    return 0\n", False),
    ],
)
def test_module_of_the_same_name_need_not_be_a_copy(sides_of, other, text, is_a_copy):
    sides = sides_of({"src/core.py": FEE, "api/core.py": ""}, {})
    path = sides.post.root / other
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    found = imported_copy(sides, Observed(imported={"core": str(path)}), sides.post.root, sides.post.get("src/core.py"))
    assert found == (str(path) if is_a_copy else None)


@pytest.mark.parametrize(
    ("name", "ours", "theirs", "is_a_copy"),
    [
        ("limits", "MOST = 2\n", "MOST = 1\n", True),
        ("limits", "MOST = 2\n", "DEBUG = True\n", False),
        ("start", "import sys\nrun()\n", "import sys\nserve()\n", False),
        ("__main__", "def main():\n    return 1\n", "def main():\n    return 0\n", False),
    ],
)
def test_a_module_with_little_in_it_is_not_a_copy_of_every_namesake(sides_of, tmp_path, name, ours, theirs, is_a_copy):
    sides = sides_of({f"shop/{name}.py": ours}, {})
    (tmp_path / "other.py").write_text(theirs)
    observed = Observed(imported={name: str(tmp_path / "other.py")})
    assert bool(imported_copy(sides, observed, sides.post.root, sides.post.get(f"shop/{name}.py"))) is is_a_copy


def test_copy_on_the_import_path_gives_way_to_ours(shop, tmp_path):
    shop.simplify()
    (shop.repo.root / "src").mkdir()
    shutil.move(shop.repo.root / "shop", shop.repo.root / "src")
    shop.start()
    shop.touch("src/shop/core.py")
    shutil.copytree(shop.repo.root / "src", tmp_path / "installed")
    assert shop.floor(env={"PYTHONPATH": str(tmp_path / "installed")})["verdict"] == "PASS"
    assert set(shop.statuses()) == {"killed"}


@pytest.mark.parametrize("options", [[], ["-n1"]])
def test_copy_that_the_tests_insist_on_is_an_error(shop, options):
    conftest = "import os, sys\nsys.path.insert(0, os.path.abspath('build/lib'))\n"
    shop.start({"tests/conftest.py": conftest, ".gitignore": "build/\n"})
    shop.touch()
    shutil.copytree(shop.repo.root / "shop", shop.repo.root / "build/lib/shop")
    for _ in ("first run", "with what that one stored"):
        result = shop.floor(*options)
        assert result["verdict"] == "ERROR"
        assert "build/lib/shop/core.py, not shop/core.py" in result["reasons"][0]


def test_long_chain_of_branches_is_measured_around(shop):
    branches = "".join(f"    elif k == {n}:\n        return {n}\n" for n in range(1, 600))
    shop.simplify()
    shop.start({"shop/core.py": shop.repo.read("shop/core.py") + "def g(k):\n    if k:\n        return 0\n" + branches})
    shop.touch()
    assert shop.floor()["verdict"] == "PASS"


def test_tree_too_deep_to_walk_is_an_error(shop):
    shop.start()
    shop.repo.write({"shop/deep.py": "def g(k):\n    return " + " + ".join(["k"] * 9000) + "\n"})
    result = shop.floor()
    assert result["verdict"] == "ERROR"
    assert "nests too deeply" in result["reasons"][0]
