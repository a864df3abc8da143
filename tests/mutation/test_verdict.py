import pytest

from pytest_driftgate.mutation.floor import Policy, decide
from pytest_driftgate.results.mutation import Fate, MutantStatus, Score

STATUS = {"k": MutantStatus.KILLED, "s": MutantStatus.SURVIVED, "?": MutantStatus.INCONCLUSIVE, "-": None}
STATUS |= {"t": MutantStatus.TIMEOUT, "n": MutantStatus.NO_TESTS}


def fates(text, changed=True):
    """Each word is one mutant: its status at the base, then in the work tree."""
    return [Fate(STATUS[word[0]], STATUS[word[1]], changed) for word in text.split()]


@pytest.mark.parametrize(
    ("mutants", "usual", "strict"),
    [
        ("kk tt -k", "PASS", "PASS"),
        ("ks ss" + " -k" * 20, "BLOCK", "BLOCK"),  # a lost kill behind a rising score
        ("kk kk kk kk -n", "BLOCK", "BLOCK"),  # a new survivor and a fall
        ("kk ss -s" + " -k" * 9, "WARN", "BLOCK"),  # a new survivor and a rise
        ("k- kk kk kk kk ss", "PASS", "BLOCK"),  # a fall, as tested code was removed
        ("kk ss ss", "WARN", "BLOCK"),  # weak code that got no weaker
        ("-k -s", "WARN", "WARN"),  # exactly at break, with no mutants at the base
        ("-k -s -s", "BLOCK", "BLOCK"),
        ("kk k?", "ERROR", "ERROR"),
        ("kk ?s", "ERROR", "ERROR"),
        ("kk ?k", "WARN", "WARN"),  # unstable, but it decides nothing
        ("ks k?", "BLOCK", "BLOCK"),
    ],
)
def test_verdict(mutants, usual, strict):
    assert decide(fates(mutants), Policy()).verdict == usual
    assert decide(fates(mutants), Policy(strict_ratchet=True)).verdict == strict


def test_break_applies_only_to_changed_functions():
    assert decide(fates("ss ss ss", changed=False) + fates("-k -s"), Policy()).verdict == "WARN"


def test_unmeasured_code_never_passes():
    assert decide(fates("kk"), Policy(), unmeasured=1).verdict == "WARN"
    assert decide(fates("kk"), Policy(unmeasured_blocks=True), unmeasured=1).verdict == "BLOCK"


@pytest.mark.parametrize(("killed", "band"), [(8, "high"), (7, "medium"), (6, "medium"), (5, "low"), (4, "broken")])
def test_band(killed, band):
    assert decide(fates("kk " * killed + "ss " * (10 - killed)), Policy()).band == band


def test_score_is_never_rounded_up():
    assert Score(9999, 10000).show() == "9999/10000 (99.9%)"
