"""The project on which the first release wrote the files in `v1/`. An edit here changes the commits that they name."""

CODE = """\
LIMIT = 100


def fee(amount):
    if amount > LIMIT:
        return 0
    return 5
"""
# Hardly tested, so that mutants of many kinds survive.
ADDED_CODE = """

class Basket:
    def label(self, count, unit="item"):
        if count > 1 and not unit.endswith("s"):
            unit += "s"
        return dict(count=count - 1, unit=unit.upper())
"""
TESTS = """\
from shop import fees


def test_fee():
    assert (fees.fee(100), fees.fee(101)) == (5, 0)
"""
ADDED_TEST = """

def test_label():
    assert fees.Basket().label(2)
"""
PLAN = "plans/stale.md"
PHASE = ".vbw-planning/phases/01-fees"
PHASE_PLAN = """\
---
phase: 1
plan: "01"
title: Show the fee
must_haves:
  truths:
    - The basket page shows the fee
    - An empty basket shows a hint
---
"""
BASE = {
    ".gitignore": "__pycache__/\n",
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "shop/__init__.py": "",
    "shop/fees.py": CODE,
    "tests/test_fees.py": TESTS,
    PLAN: "# Discounts\n\nExtend the existing `parse_coupon()` helper.\n",
    f"{PHASE}/01-01-PLAN.md": PHASE_PLAN,
    f"{PHASE}/01-01-SUMMARY.md": "---\nstatus: complete\ndeviations: []\n---\n",
}
CHANGE = {
    "shop/fees.py": CODE.replace("return 5", "return 2 + 3") + ADDED_CODE,
    "tests/test_fees.py": TESTS + ADDED_TEST,
}
_DATE = "2020-01-01T00:00:00+00:00"


def commit_base(repo):
    """With a fixed author and date, so that the commit has the same id everywhere."""
    repo.write(BASE)
    repo.git("add", "-A")
    identity = {"NAME": "tests", "EMAIL": "tests@example.invalid", "DATE": _DATE}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
    assert repo.run("git", "commit", "-qm", "base", env=env).code == 0
    return repo.git("rev-parse", "HEAD")
