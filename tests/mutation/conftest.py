import pytest

CORE = """
def fee(n):
    if n > 10:
        return n * 2
    return n + 1
"""
TEST_CORE = """
from shop.core import fee


def test_fee():
    assert fee(10) == 11
    assert fee(11) == 22
"""


class Shop:
    """A project with one well-tested function. The change is whatever is written after `start`."""

    def __init__(self, repo):
        self.repo = repo
        repo.write({"shop/__init__.py": "", "shop/core.py": CORE, "tests/test_core.py": TEST_CORE})

    def simplify(self):
        """Two mutants in place of six, for a test that needs no branch."""
        test = TEST_CORE.replace("    assert fee(11) == 22\n", "")
        self.repo.write({"shop/core.py": "def fee(n):\n    return n + 1\n", "tests/test_core.py": test})

    def start(self, files=None):
        self.base = self.repo.commit(files)

    def touch(self, path="shop/core.py"):
        """Put `fee` in scope without changing what it does."""
        self.repo.edit(path, "n + 1", "1 + n")

    def add_untested_branch(self):
        self.repo.edit("shop/core.py", "    if n > 10:", "    if n < 0:\n        return 0\n    if n > 10:")

    def floor(self, *args, **options):
        self.outcome = self.repo.pytest("--mutation-floor", f"--drift-base={self.base}", *args, **options)
        result = self.outcome.report["mutation"]
        assert self.outcome.code == int(result["blocked"]), self.outcome.output
        return result

    def statuses(self, side="post"):
        return [m["status"] for m in self.outcome.report["mutation"]["mutants"] if m["side"] == side]


@pytest.fixture
def shop(repo):
    return Shop(repo)
