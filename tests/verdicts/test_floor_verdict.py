import pytest

from pytest_driftgate.mutation.floor import Policy, conclude, decide
from pytest_driftgate.results.mutation import Fate, MutantResult, MutantStatus, MutationResult, Score, Side, Unmeasured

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
        ("-s -?", "ERROR", "ERROR"),  # at break only if the unstable one is a kill
        ("?k ?k ?k ss -s", "ERROR", "ERROR"),  # a fall only if the unstable ones were kills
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


def test_a_score_just_under_a_threshold_misses_it():
    assert decide(fates("kk " * 799 + "ss " * 201), Policy()).band == "medium"


def test_score_is_never_rounded_up():
    assert Score(9999, 10000).show() == "9999/10000 (99.9%)"


LOST = "that the base's tests killed now"
STRICT = Policy(strict_ratchet=True)


@pytest.mark.parametrize(
    ("mutants", "policy", "unmeasured", "reasons"),
    [
        ("kk", Policy(), 0, []),
        ("ks sk kk", Policy(), 0, [f"1 mutant {LOST} survives."]),
        ("ks ks sk sk", Policy(), 0, [f"2 mutants {LOST} survive."]),
        ("kk kk kk -s", Policy(), 0, ["The score fell from 3/3 (100%) to 3/4 (75%)."]),
        ("-k -s -s", Policy(), 0, ["The changed functions score 1/3 (33.3%), under the break threshold of 50%."]),
        ("kk ss -s -k -k", STRICT, 0, ["Survivors rose from 1 to 2, which the strict ratchet does not allow."]),
        ("kk k?", Policy(), 0, ["The verdict depends on 1 mutant that only unreliable tests reach."]),
        ("kk ?k", Policy(), 0, ["1 mutant had no stable verdict."]),
        ("kk", Policy(), 2, ["2 places could not be measured."]),
        (
            "kk",
            Policy(unmeasured_blocks=True),
            1,
            ["1 place could not be measured, which --drift-strict does not allow."],
        ),
        ("kk kk kk ss", STRICT, 0, ["The score, 3/4 (75%), is under the high threshold of 80%."]),
        ("-k " * 4 + "-s", Policy(), 0, ["1 new mutant survives."]),
        ("-k " * 8 + "-s -n", Policy(), 0, ["2 new mutants survive."]),
        ("k- k-", STRICT, 0, []),
    ],
)
def test_the_reasons_give_the_numbers(mutants, policy, unmeasured, reasons):
    assert list(decide(fates(mutants), policy, unmeasured).reasons) == reasons


def test_nothing_in_scope_is_not_called_a_pass():
    reason = "No function that can be mutated has changed, and no test of one was weakened."
    assert conclude([], (), (), STRICT) == MutationResult(
        "NOTHING_TO_MEASURE", False, reasons=(reason,), thresholds=(80, 60, 50), strict_ratchet=True
    )
    unmeasured = (Unmeasured("a.py", 1, "no mutant"),)
    result = conclude([], (), unmeasured, Policy())
    assert (result.verdict, result.unmeasured, result.band) == ("WARN", unmeasured, None)


@pytest.mark.parametrize(
    ("mutants", "verdict", "blocked", "band"),
    [("kk -k", "PASS", False, "high"), ("kk -s", "BLOCK", True, "low"), ("kk -?", "ERROR", True, "low")],
)
def test_the_result_carries_the_decision(mutants, verdict, blocked, band):
    listed = (MutantResult(Side.POST, "a.py", "f", 1, "ab", STATUS["k"], False, False, "", None),)
    result = conclude(fates(mutants), listed, (), Policy())
    assert (result.verdict, result.blocked, result.band, result.mutants) == (verdict, blocked, band, listed)
    assert (result.pre, result.post.total) == (Score(1, 1), 2)
    assert result.reasons == decide(fates(mutants), Policy()).reasons
