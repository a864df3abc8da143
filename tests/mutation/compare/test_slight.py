"""A slight change of a literal that the tests do check is no new survivor."""

import pytest

from pytest_driftgate.mutation.compare.candidates import Candidate
from pytest_driftgate.mutation.compare.slight import beneath_notice
from pytest_driftgate.mutation.generate.mutants import identify
from pytest_driftgate.mutation.source import SourceFile


@pytest.mark.parametrize(
    ("literal", "killed", "alive", "excused"),
    [
        ("'Accept'", ["'XXAcceptXX'"], ["'accept'", "'ACCEPT'", "None"], ["'accept'", "'ACCEPT'"]),
        ("'Accept'", ["None"], ["'XXAcceptXX'", "'accept'", "'ACCEPT'"], []),
        ("'Accept'", ["'XXAcceptXX'", "'accept'"], ["'ACCEPT'"], []),
        ("'[0-9a-f]+'", ["'XX[0-9a-f]+XX'"], ["'[0-9A-F]+'"], []),
        ("False", ["True"], ["None"], ["None"]),
        ("False", [], ["True", "None"], []),
        ("True", ["False"], ["None"], []),
        ("0", ["1"], ["None"], []),
    ],
)
def test_what_is_beneath_notice(literal, killed, alive, excused):
    [function] = SourceFile("shop.py", f"def f():\n    send({literal})\n".encode()).functions
    texts = [*killed, *alive]
    mutants = dict(zip(texts, identify(function, [(1, 1, [f"    send({text})"]) for text in texts]), strict=True))
    candidates = [Candidate(mutant, written=True) for mutant in mutants.values()]
    found = beneath_notice(candidates, {mutants[text] for text in killed})
    assert found == {mutants[text] for text in excused}


QUERY = "def count(db):\n    return db.execute('SELECT 2').fetchone()\n"
CHECKS_THE_QUERY = """
import sqlite3
from shop.new import count
def test_count(): assert count(sqlite3.connect(":memory:")) == (2,)
"""


def test_sql_in_another_case_is_excused_in_any_shard_but_not_under_the_strict_ratchet(shop, tmp_path):
    shop.start()
    shop.repo.write({"shop/new.py": QUERY, "tests/test_new.py": CHECKS_THE_QUERY})
    shards = [shop.floor(f"--mutation-shard={number}/2")["mutants"] for number in (1, 2)]
    [survivor] = [row for rows in shards for row in rows if row["status"] == "survived"]
    assert ("select 2" in survivor["diff"], survivor["counted"]) == (True, False)
    assert shop.floor()["verdict"] == "PASS"
    assert shop.floor("--drift-strict")["verdict"] == "WARN"


def test_a_test_that_stops_checking_the_case_loses_its_kill(shop):
    test = "from shop.new import name\ndef test_name(): assert name() == 'ada'\n"
    shop.start({"shop/new.py": "def name():\n    return 'ada'\n", "tests/test_new.py": test})
    shop.repo.edit("tests/test_new.py", "name() ==", "name().lower() ==")
    assert shop.floor()["verdict"] == "BLOCK"
