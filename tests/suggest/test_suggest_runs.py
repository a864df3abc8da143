"""From a block to a pass, on one project that has a survivor in each kind of code."""

import json
import re
import sys
from types import SimpleNamespace

import pytest
from sample_repo import SampleRepo

BEFORE = """\
import os
from contextlib import contextmanager

_RATES = {}


def rate(zone):
    if zone not in _RATES:
        _RATES[zone] = _look_up(zone)
    return _RATES[zone]


def _look_up(zone):
    return zone


def double(number):
    os.getenv("SHOP_MODE")
    return number * 2


def notify(mailer, count):
    mailer.send(1)


@contextmanager
def scaled(factor):
    yield factor


def shipping(total):
    return 5


def split(amount, ways):
    return amount // ways


def _clean(code):
    return code


def label(code):
    return "#" + _clean(code)


def each(items):
    for item in items:
        yield item


async def price(count):
    return count


def cap(items):
    items.sort()


class Cart:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)

    def total(self):
        return sum(self.items)
"""
GUARDS = {
    "    mailer.send(1)": "if count == 7:\n    mailer.close()",
    "    yield factor": "if factor == 8:\n    factor += 1",
    "    return zone": "if zone == 6:\n    return 60",
    "    return 5": "if total >= 100:\n    return 0",
    "    return amount": 'if ways < 1:\n    raise ValueError("too few")',
    "    return code": "if len(code) > 7:\n    return code[1:]",
    "        yield item": "if item == 41:\n    return",
    "    return count": "if count > 9:\n    return 0",
    "    items.sort()": "if len(items) > 3:\n    del items[0]",
    "        return sum": "if len(self.items) > 2:\n    return 0",
}
TESTS = """\
import asyncio
from unittest.mock import Mock

import pytest

from shop.core import Cart, cap, double, each, label, notify, price, rate, scaled, shipping, split


@pytest.fixture
def cart():
    cart = Cart()
    cart.add(20)
    return cart


def test_functions():
    assert (shipping(10), split(10, 5), label("a")) == (5, 2, "#a")
    assert list(each([1, 2])) == [1, 2]
    assert asyncio.run(price(2)) == 2


def test_others():
    assert double(3) == 6
    assert rate(1) == 1
    mailer = Mock()
    notify(mailer, 1)
    mailer.send.assert_called_with(1)
    with scaled(2) as factor:
        assert factor == 2


def test_cap():
    items = [2, 1]
    cap(items)
    assert items == [1, 2]


def test_total(cart):
    assert cart.total() == 20
"""
WRITTEN = "tests/test_core_suggested_2.py"
MINE = {"tests/test_core_suggested.py": "# mine\n"}
FLOOR = ("--mutation-floor", "--drift-base=HEAD", "--mutation-jobs=1")
SUGGEST = ("suggest", "--tries=1000")  # the default would only go on looking for shorter tests


def guarded(text):
    for line, guard in GUARDS.items():
        indent = line.removesuffix(line.lstrip())
        text = text.replace(line, "".join(f"{indent}{part}\n" for part in guard.splitlines()) + line)
    return text


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    repo = SampleRepo(tmp_path_factory.mktemp("suggest") / "project")
    repo.commit(
        {".gitignore": "__pycache__/\nout/\n", "shop/__init__.py": "", "shop/core.py": BEFORE}
        | {"tests/test_core.py": TESTS, **MINE}
    )
    repo.write({"shop/core.py": guarded(BEFORE)})
    repo.edit("tests/test_core.py", "double(3) == 6", "double(3)")
    before = repo.git("status", "--short")
    blocked = repo.pytest(*FLOOR, "--drift-report=out/r.html", "--drift-report=out/r.md")
    shown = repo.driftgate(*SUGGEST)
    after_showing = repo.git("status", "--short")
    report = json.loads((repo.root.parent / "report.json").read_text())
    written, again = (repo.driftgate(*SUGGEST, "--write") for _ in range(2))
    return SimpleNamespace(**locals())


def test_a_block_names_the_command_whose_tests_lift_it(story):
    assert story.blocked.code == 1
    assert "driftgate suggest --write" in story.blocked.output
    assert story.written.code == 0, story.written.output
    assert story.repo.pytest(*FLOOR).report["mutation"]["verdict"] == "PASS"


def test_each_kind_of_code_gets_a_test_through_its_public_face(story):
    text = story.repo.read(WRITTEN)
    assert "assert shipping(100) == 0" in text
    assert 'with pytest.raises(ValueError, match="too few"):' in text
    for spelling in ("assert label(", "assert list(each([", "assert asyncio.run(price(", "cap(items)", "cart.add("):
        assert spelling in text
    assert "assert mailer.mock_calls == [call.close(), call.send(1)]" in text
    assert "assert enter(scaled(8)) == 9" in text
    assert "assert rate(6) == 60" in text
    assert "_clean" not in text
    assert "is None" not in text


def test_a_lost_kill_gets_a_test_too(story):
    assert "lost kill" in story.blocked.output
    assert "assert double(" in story.repo.read(WRITTEN)


def test_a_variable_that_the_code_looks_for_stays_unset(story):
    assert 'monkeypatch.delenv("SHOP_MODE", raising=False)' in story.repo.read(WRITTEN)


def test_witnesses_reach_the_terminal_and_each_report(story):
    witness = "`shipping(100)` returns 0, and 5 with this fault."
    page = re.sub("</?code>", "`", story.repo.read("out/r.html"))
    for text in (story.shown.output, page, story.repo.read("out/r.md")):
        assert witness in text
        assert "Check each value." in text
    witnesses = [mutant["witness"] for mutant in story.report["mutation"]["mutants"] if mutant["witness"]]
    assert "assert shipping(100) == 0" in next(one["test"] for one in witnesses if one["text"] == witness)


def test_one_file_is_added_once_and_only_when_asked(story):
    assert story.after_showing == story.before
    assert story.repo.git("status", "--short") == f"{story.before}\n?? {WRITTEN}"
    assert f"by {WRITTEN}." in story.again.output


def test_the_same_input_gives_the_same_tests(story):
    assert story.shown.output.partition("To add them")[0] == story.written.output.partition("Wrote")[0]


def test_the_file_satisfies_ruff(story):
    for action in (["check"], ["format", "--check"]):
        linted = story.repo.run(sys.executable, "-m", "ruff", *action, "--isolated", "--no-cache", WRITTEN)
        assert linted.code == 0, linted.output


SLOT = """\
import os

SEED = os.environ.get("PYTHONHASHSEED")


def slot(count):
    if SEED == "4":
        os._exit(9)
    return count


def total(count):
    return count
"""


def test_a_case_that_ends_a_later_process_is_dropped_and_a_users_suggested_file_is_learnt_from(repo):
    test = "from shop import slot, total\n\n\ndef test_both():\n    assert (slot(2), total(2)) == (2, 2)\n"
    repo.commit({"shop.py": SLOT, "checks/test_suggested_slots.py": test})
    repo.write({"shop.py": SLOT.replace("    return count", "    if count > 9:\n        return 0\n    return count")})
    assert repo.pytest(*FLOOR).code == 1
    written = repo.driftgate("suggest", "--tries=200", "--write")
    text = repo.read("checks/test_shop_suggested.py")
    assert ("assert total(" in text, "slot(" in text) == (True, False)
    assert "did not finish under another hash seed" in written.output
