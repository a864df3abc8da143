"""How each format shows the floor's survivors, from results built by hand."""

import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from sample_floor import PATH, killed, old_survivor, report_of, survivor, unrun

from pytest_driftgate.report.floor.diffs import mutated_line
from pytest_driftgate.report.html.page import as_html
from pytest_driftgate.report.markdown import as_markdown
from pytest_driftgate.report.remarks import remarks_of
from pytest_driftgate.report.saved import read_report
from pytest_driftgate.report.terminal import render
from pytest_driftgate.results.mutation import (
    Band,
    Finding,
    MutantStatus,
    MutationVerdict,
    Origin,
    ScopeEntry,
    Score,
    Unmeasured,
    UntestedLines,
)
from pytest_driftgate.results.report import Report
from pytest_driftgate.results.rules import RuleResult, RulesResult, Status

LIMIT = "if total >= 100:"
STRICT = survivor(2, LIMIT, "if total > 100:")
SHIFTED = survivor(2, LIMIT, "if total >= 101:")
GUARD = [
    unrun(5, "fee = total * 2", "fee = None"),
    unrun(5, "fee = total * 2", "fee = total * 3"),
    unrun(6, "raise ValueError(fee)", "raise ValueError(None)"),
]
WARNED = survivor(21, "return rate * 2", "return rate / 2", function="tax", blocks=False)
OLD = old_survivor(8, "return 5", "return 6")
EXEMPT = old_survivor(9, 'read("utf-8")', 'read("UTF-8")', counted=False, exempt="the name of a codec has no case")
APPROVED = old_survivor(10, "n = 0", "n = 1", counted=False, status=MutantStatus.APPROVED)
TYPICAL = report_of(OLD, WARNED, STRICT, *GUARD, SHIFTED, EXEMPT, APPROVED)
NO_SOURCES = SimpleNamespace(text=lambda path: None)


def shown(report, verbose=False):
    return render(report, colour=False, verbose=verbose)


def placed(report):
    return [(remark.line, remark.level) for remark in remarks_of(report) if remark.path]


def test_no_test_is_said_to_reach_lines_that_none_runs():
    text = shown(report_of(OLD, *GUARD))
    assert "Its other lines are reached by tests/test_fee.py::test_free" in text
    assert "Reached by" not in text


def test_a_name_that_holds_its_data_is_clipped():
    text = shown(report_of(survivor(2, "return 1", "return 2", tests=(f"test_fee.py::test_{'x' * 5000}",))))
    assert "Reached by test_fee.py::test_xxx" in text
    assert len(text) < 1500


def test_an_id_that_holds_its_data_is_clipped():
    text = shown(report_of(survivor(2, "return 1", "return 2", tests=(f"test_fee.py::test_fee[{'x' * 5000}]",))))
    assert "Reached by test_fee.py::test_fee[xxx" in text
    assert len(text) < 1500


def test_suggest_is_not_offered_for_what_it_cannot_try():
    value = survivor(1, "FEE = 5", "FEE = 4", finding=Finding.UNPINNED_VALUE, blocks=False)
    assert "driftgate suggest" not in shown(report_of(value))
    assert "driftgate suggest" in shown(report_of(value, WARNED))


def test_a_typical_block_fits_one_screen():
    expected = f"""\
Mutation floor: BLOCK
  The edited code is weakly tested.

  shop/fee.py:2 in fee: 2 new survivors, code that no test runs
    Reached by tests/test_fee.py::test_free, tests/test_fee.py::test_paid and others
      line 2 - if total >= 100:
    {STRICT.fingerprint} + if total > 100:
    {SHIFTED.fingerprint} + if total >= 101:
      line 5 | fee = total * 2
    {GUARD[0].fingerprint} ^ No test runs lines 5-6. (3 mutants)

  Next: add tests that fail on each mutant and reach the lines that no test runs.
  Or have them written: driftgate suggest --write
  Or accept: driftgate approve {" ".join(one.fingerprint for one in GUARD)} --reason "..."
  Warnings, which do not block:
    shop/fee.py:21 in tax: {WARNED.fingerprint}  return rate * 2  ->  return rate / 2
  Not shown: 1 old survivor, 1 approved survivor, 1 exempt mutant; -v shows all.
  Killed: 3/4 (75%) before (at 01234567), 5/12 (41.6%) after. Band: broken (under 50%).
  Edited code: 2/8 (25%).
  Fence: landlock, audit hook.

driftgate: BLOCKED
"""
    assert shown(TYPICAL) == expected
    assert len(expected.splitlines()) <= 24
    assert max(map(len, expected.splitlines())) <= 100


@pytest.mark.parametrize(
    ("pre", "post", "band", "expected"),
    [
        (None, Score(9, 10), Band.HIGH, "Killed: 9/10 (90%). Band: high (80% or more)."),
        (Score(0, 0), Score(7, 10), Band.MEDIUM, "Killed: 7/10 (70%). Band: medium (60% to 80%)."),
        (None, Score(5, 10), Band.LOW, "Killed: 5/10 (50%). Band: low (50% to 60%)."),
    ],
)
def test_a_base_with_no_score_is_not_spoken_of_and_a_band_gives_its_range(pre, post, band, expected):
    assert f"  {expected}\n" in shown(report_of(STRICT, pre=pre, post=post, band=band))


def test_an_exempt_mutant_is_not_called_approved():
    assert "Not shown: 1 exempt mutant;" in shown(report_of(STRICT, EXEMPT))


def test_verbose_lists_what_was_counted():
    text = shown(TYPICAL, verbose=True)
    assert f"{OLD.fingerprint} + return 6" in text
    assert f"Not counted ({EXEMPT.exempt}):\n    shop/fee.py:9 in fee: {EXEMPT.fingerprint}" in text
    assert f"Not counted (approved):\n    shop/fee.py:10 in fee: {APPROVED.fingerprint}" in text
    assert "-v shows all" not in text


@pytest.mark.parametrize(("functions", "lines", "per_line"), [(1, 1, 60), (1, 60, 1), (1, 9, 9), (3, 9, 9), (40, 3, 3)])
def test_a_large_block_is_cut_and_the_rest_counted(functions, lines, per_line):
    long = "a_long_name + " * 12
    mutants = [
        survivor(line, f"x = {long}0", f"x = {long}{n + 1}", function=f"f{function}")
        for function in range(functions)
        for line in range(1, lines + 1)
        for n in range(per_line)
    ]
    text = shown(report_of(*mutants))
    assert len(text.splitlines()) <= (30 if functions == 1 else 45)
    assert max(map(len, text.splitlines())) <= 100
    assert text.count("driftgate approve") == 1
    rows = len(re.findall(r"(?m)^    \w{8} \+ ", text))
    hidden = sum(map(int, re.findall(r"and (\d+) more mutant", text)))
    assert rows + hidden == min(functions, 3) * lines * per_line
    assert ("and 33 more functions" in text) == (functions == 40)
    everything = shown(report_of(*mutants), verbose=True)
    assert all(mutant.fingerprint in everything for mutant in mutants)


def test_a_lost_kill_is_never_the_one_that_is_cut():
    lost = survivor(99, "return 0", "return 1", finding=Finding.LOST_KILL, killed_at_base=True)
    text = shown(report_of(*(survivor(line, "x = 0", "x = 1") for line in range(1, 40)), lost))
    assert f"{lost.fingerprint} + return 1  (lost kill)" in text
    assert f"driftgate approve {lost.fingerprint}" in text
    assert "Next: restore or add tests" in text


def test_a_line_that_runs_parts_two_stretches_that_do_not():
    later = unrun(9, "return 0", "return 1", finding=Finding.NO_LONGER_RUN)
    report = report_of(*GUARD, killed(7, "if a:", "if not a:"), unrun(8, "x = 0", "x = 1"), later)
    said = re.findall(r"\^ (.*\.)", shown(report))
    assert said == ["No test runs lines 5-6.", "No test runs this line.", "No test runs this line any more."]
    assert placed(report) == [(5, "error"), (8, "error"), (9, "error")]


def test_our_own_mutant_of_an_unrun_line_is_shown_as_that_line():
    probe = unrun(4, "raise", "raise AssertionError", origin=Origin.DRIFTGATE)
    report = report_of(probe, untested=(UntestedLines(PATH, (4, 12)),))
    for text in (shown(report), as_html(report, NO_SOURCES), *(r.message for r in remarks_of(report) if r.path)):
        assert "No test runs this line." in text
        assert f"driftgate approve {probe.fingerprint}" in text
        assert "AssertionError" not in text
    assert "Changed lines that no test runs:\n    shop/fee.py: 12\n" in shown(report)


@pytest.mark.parametrize("edited", [True, False])
def test_only_an_untouched_function_says_why_it_is_in_scope(edited):
    report = report_of(STRICT, scope=(ScopeEntry(PATH, "fee", 1, "it reads LIMIT, which changed", edited, 3),))
    for text in (shown(report), as_html(report, NO_SOURCES), list(remarks_of(report))[-1].message):
        assert ("it reads LIMIT, which changed" in text) != edited


def test_an_old_survivor_that_the_strict_ratchet_blocks_on_leads():
    report = report_of(WARNED, replace(OLD, blocks=True), strict_ratchet=True)
    assert "shop/fee.py:8 in fee: 1 old survivor" in shown(report).split("Next:")[0]
    assert placed(report) == [(8, "error"), (21, "warning")]


def test_a_block_with_no_survivor_says_what_to_do():
    unmeasured = (Unmeasured(PATH, 1, "fee yields no mutant"),)
    text = shown(report_of(verdict=MutationVerdict.BLOCK, blocked=True, unmeasured=unmeasured))
    assert "Next: mend what was not measured" in text


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("key=name,", "", "(the line is removed)"),
        ("x = f(\n    a,\n    b,\n)", "x = None", "x = f( a, b, )  ->  x = None"),
        (f"f({'arg, ' * 30}a < b)", f"f({'arg, ' * 30}a <= b)", "...arg, a < b)  ->  ...arg, a <= b)"),
        (f"x = f({'arg, ' * 30})", "x = None", "...f(arg, arg, arg, arg, arg, ...  ->  ...None"),
    ],
)
def test_a_long_mutant_shows_its_altered_part(old, new, line):
    assert mutated_line(survivor(1, old, new), 46) == line


def test_each_line_has_one_annotation_which_is_an_error_only_if_it_blocks():
    assert placed(TYPICAL) == [(2, "error"), (5, "error"), (21, "warning")]
    [_, mixed] = remarks_of(report_of(replace(STRICT, blocks=False), SHIFTED))
    assert (mixed.level, mixed.fingerprint) == ("error", SHIFTED.fingerprint)
    assert f"if total > 100:  (new survivor {STRICT.fingerprint}, does not block)" in mixed.message


def test_the_page_marks_only_what_blocks_and_gives_each_exemption_its_reason():
    page = as_html(TYPICAL, NO_SOURCES)
    assert re.findall(r'class="card (\w+)"', page) == ["blocked", "blocked", "blocked", "skipped", "warned"]
    assert f"<td>{EXEMPT.exempt}</td>" in page
    assert "<td>approved</td>" in page


def test_users_text_stays_text():
    text = "<script>\x1b[2J``` ##[error]"
    mutants = survivor(1, text, f"{text}!"), replace(EXEMPT, exempt=text, function="a\n::error::b")
    report = report_of(*mutants, scope=(ScopeEntry(PATH, "fee", 1, text, False, 1),))
    assert not re.search(r"(?m)\x1b|##\[|^\s*::", shown(report, verbose=True))
    assert "<script>" not in as_html(report, NO_SOURCES)
    assert "````text" in as_markdown(report)


def test_a_report_of_the_first_release_shows_its_new_survivors_as_blocking():
    report = read_report(Path(__file__).parents[1] / "released/v1/report.json")
    new = {m.fingerprint for m in report.mutation.mutants if m.new and m.counted}
    assert new == {mutant.fingerprint for mutant in report.mutation.blocking_survivors} != set()
    assert "Next: " in shown(Report(mutation=report.mutation))


def test_merged_shards_of_the_first_release_keep_their_new_survivors_new():
    report = report_of(replace(STRICT, finding=None), replace(WARNED, finding=None), scope=())
    assert "in fee: 1 new survivor" in shown(report)
    assert placed(report) == [(2, "error"), (21, "warning")]


def test_clean_rules_are_a_count():
    results = [RuleResult(1, "One", Status.CLEAN), RuleResult(2, "Two", Status.DRIFT, ("why",))]
    results.append(RuleResult(3, "Three", Status.CLEAN))
    report = Report(rules=RulesResult("s.json", "p.md", "standard", Status.DRIFT, True, tuple(results)))
    assert re.findall(r"Rule \d|\d CLEAN", shown(report)) == ["Rule 2", "2 CLEAN"]
    assert re.findall(r"Rule \d|\d CLEAN", shown(report, verbose=True)) == ["Rule 1", "Rule 2", "Rule 3"]


def test_the_command_that_accepts_names_the_function_where_fingerprints_are_many():
    stretch = [unrun(5, "fee = 0", f"fee = {number}") for number in range(1, 8)]
    assert 'driftgate approve shop/fee.py::fee --reason "..."\n' in shown(report_of(*stretch))
    assert "# or all in shop/fee.py::fee" in shown(report_of(STRICT, SHIFTED))
