from dataclasses import replace

import pytest

from pytest_driftgate.mutation.floor import (
    Policy,
    conclude,
    decide,
    needs_the_changed_functions,
    needs_the_edited_score,
)
from pytest_driftgate.results.mutation import (
    Fate,
    Finding,
    MutantResult,
    MutantStatus,
    MutationResult,
    Score,
    Side,
    Unmeasured,
)

STATUS = {"k": MutantStatus.KILLED, "s": MutantStatus.SURVIVED, "?": MutantStatus.INCONCLUSIVE, "-": None}
STATUS |= {"t": MutantStatus.TIMEOUT, "n": MutantStatus.NO_TESTS}


MARKS = {
    "o": {"written": False},
    "u": {"in_edited_statement": False},
    "x": {"expression": "a.py:1"},
    "y": {"expression": "a.py:2"},
    "v": {"in_value": True},
    "e": {"undoes_an_edit": True, "in_edited_statement": False},
    "r": {"replaces_a_survivor": True},
    "a": {"unrun": Finding.NEVER_RUN},
    "l": {"unrun": Finding.NO_LONGER_RUN},
}


def fates(text, changed=True):
    """Each word is one mutant: its status at the base, then in the work tree, then any of the marks."""
    found = []
    for word in text.split():
        marks = {name: value for letter in word[2:] for name, value in MARKS[letter].items()}
        found.append(Fate(STATUS[word[0]], STATUS[word[1]], changed, **marks))
    return found


def band_of(mutants):
    return conclude(fates(mutants), (), (Unmeasured("a.py", 1, ""),), Policy()).band


@pytest.mark.parametrize(
    ("mutants", "usual", "strict"),
    [
        ("kk tt -k", "PASS", "PASS"),
        ("ks ss" + " -k" * 20, "BLOCK", "BLOCK"),  # a lost kill behind a rising score
        ("-na" + " -k" * 20, "BLOCK", "BLOCK"),  # a new branch that no test runs
        ("snl" + " kk" * 20, "BLOCK", "BLOCK"),  # code that has lost its tests
        ("kk kk kk kk -n", "WARN", "BLOCK"),  # a new survivor and a fall, but the edited code is at high
        ("kk kk kk -n", "BLOCK", "BLOCK"),  # under high, and a fall
        ("-k -k -k -sx -sx kku", "WARN", "BLOCK"),  # the same, but one expression of a tested fix is all that is weak
        ("-k -k -k -sx -sy kku", "BLOCK", "BLOCK"),
        ("kk -sx", "BLOCK", "BLOCK"),  # no test checks anything that the change wrote
        ("-k -k -k -s ssu kku", "WARN", "BLOCK"),  # under high, and a rise
        ("-k -s kku ssu", "WARN", "BLOCK"),  # under high, and the total stays
        ("-s" + " kku" * 20, "BLOCK", "BLOCK"),  # well-tested neighbours do not help an edit
        ("-k -k -k -k -s ss ss ss ss ss", "WARN", "BLOCK"),  # and old survivors do not harm it
        ("kk ss -s" + " -k" * 9, "WARN", "BLOCK"),  # a new survivor and a rise
        ("k- kk kk kk kk ss", "PASS", "BLOCK"),  # a fall, as tested code was removed
        ("kk ss ss", "PASS", "BLOCK"),  # weak code that got no weaker
        ("kk -so -so", "PASS", "BLOCK"),  # old expressions in a new place
        ("kk -sv -sv", "WARN", "WARN"),  # values that no test pins
        ("kk -se -se", "WARN", "WARN"),  # edits that no test needs
        ("kku kku s- -sr", "WARN", "WARN"),  # a survivor in the place of an old one
        ("kku s- -sr -s", "BLOCK", "BLOCK"),
        ("kku s- -sr -s -k", "WARN", "BLOCK"),  # it is no part of the edited score
        ("kk -ne", "PASS", "PASS"),  # the same on an old line that no test runs
        ("kk ksv", "BLOCK", "BLOCK"),  # a kill that was lost on the way into a value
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


@pytest.mark.parametrize(("changed", "verdict"), [(True, "WARN"), (False, "BLOCK")])
def test_a_hang_that_an_edit_has_ended_is_no_lost_kill(changed, verdict):
    assert decide(fates("tsu kk", changed), Policy()).verdict == verdict


@pytest.mark.parametrize(("changed", "verdict"), [("kk kk kk -s", "BLOCK"), ("-k -k -k -s ssu kku", "WARN")])
@pytest.mark.parametrize("rest", ["kk " * 20, "ss " * 20, "sk " * 20])
def test_functions_that_the_change_does_not_edit_tip_no_weak_edit(changed, rest, verdict):
    assert decide(fates(changed) + fates(rest, changed=False), Policy()).verdict == verdict


def test_a_fall_counts_only_where_all_of_the_changed_functions_were_judged():
    assert decide(fates("kk kk kk -s"), Policy(knows_changed_functions=False)).verdict == "WARN"


def test_a_value_is_no_part_of_the_changed_functions():
    assert decide(fates("kk kk kk -s" + " skv" * 9), Policy()).verdict == "BLOCK"


@pytest.mark.parametrize("strict", [False, True])
def test_break_applies_only_to_changed_functions(strict):
    mutants = fates("ss ss ss", changed=False) + fates("s- -k -s")
    assert decide(mutants, Policy(strict_ratchet=strict)).verdict == "WARN"


@pytest.mark.parametrize(
    ("mutants", "policy", "blocking"),
    [
        ("ks ss -s" + " -k" * 9, Policy(), [Finding.LOST_KILL]),
        ("-na snl -sv", Policy(), [Finding.NEVER_RUN, Finding.NO_LONGER_RUN]),
        ("-s ss", Policy(), [Finding.NEW_SURVIVOR]),
        ("kk kk kk -s", Policy(), [Finding.NEW_SURVIVOR]),
        ("kk -sv", Policy(unmeasured_blocks=True), [Finding.UNPINNED_VALUE]),
        ("k- kk ss -se", Policy(strict_ratchet=True), [None]),
        ("-k " * 9 + "-s", Policy(), []),
    ],
)
def test_only_the_survivors_behind_a_block_are_marked(mutants, policy, blocking):
    def row(fate):
        status, finding = fate.post or STATUS["k"], fate.finding
        return MutantResult(Side.POST, "a.py", "f", 1, "ab", status, bool(finding), False, "", None, finding=finding)

    result = conclude(fates(mutants), tuple(map(row, fates(mutants))), (), policy)
    assert [mutant.finding for mutant in result.mutants if mutant.blocks] == blocking


def test_unmeasured_code_never_passes():
    assert decide(fates("kk"), Policy(), unmeasured=1).verdict == "WARN"
    assert decide(fates("kk"), Policy(unmeasured_blocks=True), unmeasured=1).verdict == "BLOCK"


@pytest.mark.parametrize(("killed", "band"), [(8, "high"), (7, "medium"), (6, "medium"), (5, "low"), (4, "broken")])
def test_band(killed, band):
    assert band_of("kk " * killed + "ss " * (10 - killed)) == band


def test_a_score_just_under_a_threshold_misses_it():
    assert band_of("kk " * 799 + "ss " * 201) == "medium"


def test_score_is_never_rounded_up():
    assert Score(9999, 10000).show() == "9999/10000 (99.9%)"


LOST = "that the base's tests killed now"
EDITED = "The edited code scores"
FALL = "the total of the changed functions fell from 3/3 (100%) to 3/4 (75%)"
STRICT = Policy(strict_ratchet=True)


@pytest.mark.parametrize(
    ("mutants", "policy", "unmeasured", "reasons"),
    [
        ("kk", Policy(), 0, []),
        ("ks sk kk", Policy(), 0, [f"1 mutant {LOST} survives."]),
        ("ks ks sk sk", Policy(), 0, [f"2 mutants {LOST} survive."]),
        ("-na", Policy(), 0, ["The change adds a branch or a function that no test runs."]),
        ("snl", Policy(), 0, ["No test runs some code that the base's tests ran."]),
        ("kk kk kk -s", Policy(), 0, [f"{EDITED} 3/4 (75%), under the high threshold of 80%, and {FALL}."]),
        ("-k -s -s", Policy(), 0, [f"{EDITED} 1/3 (33.3%), under the break threshold of 50%."]),
        ("k- kk kk ss", STRICT, 0, ["The score fell from 3/4 (75%) to 2/3 (66.6%)."]),
        ("kk ss ss", STRICT, 0, ["The changed functions score 1/3 (33.3%), under the break threshold of 50%."]),
        ("-sv", Policy(), 0, ["No test pins a changed value, or other code that runs at import."]),
        (
            "-se -se",
            Policy(),
            0,
            ["No test pins an edit to old code. A fix needs one; a refactor or a rewording does not."],
        ),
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
    assert (result.pre, result.post.total, result.edited.total) == (Score(1, 1), 2, 2)
    assert result.reasons == decide(fates(mutants), Policy()).reasons


@pytest.mark.parametrize(
    ("mutants", "is_needed"),
    [
        ("-k -k -k -k -s", False),  # at high
        ("-k -k -k -s", True),
        ("-k -s", True),  # at break
        ("-k -k -sx -sx", False),  # one weak expression does not block, fall or not
        ("-k -k -sx -?", True),
        ("-k -s -s", False),  # under break, which blocks by itself
        ("-k -k -k ks", False),  # and so does a lost kill
        ("-k -k -k -?", True),  # the unstable one may survive
        ("-k -k -k ?s", False),  # and may have been killed at the base
    ],
)
def test_the_totals_are_needed_only_where_the_verdict_turns_on_them(mutants, is_needed):
    assert needs_the_changed_functions(fates(mutants), Policy()) is is_needed
    assert needs_the_changed_functions(fates(mutants), STRICT)


@pytest.mark.parametrize(
    ("mutants", "is_needed"),
    [
        ("-k -k -k -k -s", False),
        ("-k -k -k -s", True),
        ("-k -k -k -?", True),
        ("-k -k -k ?s", True),
        ("-k -k -k ?so", True),  # the base may have killed it
        ("", False),
    ],
)
def test_the_rest_of_an_edited_statement_is_needed_only_to_lift_a_low_score(mutants, is_needed):
    assert needs_the_edited_score(fates(mutants), Policy()) is is_needed
    assert needs_the_edited_score(fates(mutants), STRICT)


def test_strict_blocks_on_a_value_that_no_test_pins():
    decision = decide(fates("kk -sv"), Policy(unmeasured_blocks=True))
    assert decision.reasons == ("No test pins a changed value, which --drift-strict does not allow.",)


@pytest.mark.parametrize(
    ("mutants", "traits", "blocks"),
    [
        ("ks", {"killed_at_base": True}, True),
        ("ks", {"killed_at_base": False}, False),
        ("-s", {"killed_at_base": False}, True),
        ("-s", {"side": Side.PRE}, False),
        ("-s", {"counted": False}, False),
    ],
)
def test_a_new_survivor_from_a_shard_of_the_first_release_has_no_finding(mutants, traits, blocks):
    row = replace(MutantResult(Side.POST, "a.py", "f", 1, "ab", STATUS["s"], True, False, "", None), **traits)
    kills = " -k" * 9 if mutants == "ks" else ""
    assert conclude(fates(mutants + kills), (row,), (), Policy()).mutants[0].blocks is blocks
