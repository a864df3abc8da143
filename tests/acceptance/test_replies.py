import random

import pytest

from pytest_driftgate.acceptance.uat.answer import Answer
from pytest_driftgate.acceptance.uat.replies import read_reply
from pytest_driftgate.acceptance.uat.uat_file import Checkpoint, Uat


@pytest.mark.parametrize(
    ("reply", "result", "discovered"),
    [
        ("Pass.", "pass", None),
        ("it works", "pass", None),
        ("the correct total is displayed", "pass", None),
        ("not bad", "pass", None),
        ("Can’t complain", "pass", None),
        ("pass, I think it works", "pass", None),
        ("pass, it still works fine", "pass", None),
        ("pass: looks great", "pass", None),
        ("Pass, no errors", "pass", None),
        ("fine, nothing broken", "pass", None),
        ("ok, next", "pass", None),
        ("pass, but it still shows the old value", "pass", "major"),
        ("good — although the footer has a typo", "pass", "minor"),
        ("yes; the export crashes though", "pass", "critical"),
        ("works but the print view is not okay", "pass", "major"),
        ("pass; error-free", "pass", None),
        ("nothing wrong and it works", "pass", None),
        ("ok but there is an issue with the totals", "pass", "major"),
        ("Works on desktop but not on mobile", "pass", "major"),
        ("lgtm", "pass", None),
        ("y", "pass", None),
        ("Yep!", "pass", None),
        ("👍", "pass", None),
        ("that's what I expected, thanks", "pass", None),
        ("the bug is gone", "pass", None),
        ("tried it twice, works", "pass", None),
        ("pass, but no errors either", "pass", None),
        ("yes but it charges me twice", "pass", "major"),
        ("yes it charges me twice", "pass", "major"),
        ("y, except that it is in French", "pass", "major"),
        ("it is upside down, otherwise fine", "pass", "major"),
        ("ok, it is in French though", "pass", "major"),
        ("works if I reload", "pass", "major"),
        ("yes, but...", "pass", "major"),
        ("haven't tried it", "skip", None),
        ("skip, no printer here", "skip", None),
        ("skip, but I'll check tomorrow", "skip", None),
        ("N/A", "skip", None),
        ("not now", "skip", None),
        ("no access to staging", "skip", None),
        ("I don't have a phone to test on", "skip", None),
        ("checks out", "pass", None),
        ("shows the correct total", "pass", None),
        ("pass, bad input is rejected", "pass", None),
        ("pass, no access for guests as expected", "pass", None),
        ("yes the values hold on reload", "pass", None),
        ("the total is correct", "pass", None),
        ("yes, the error message shows up as it should", "pass", None),
        ("looks fine at first, then the list empties", "pass", "major"),
        ("yes and then it froze", "pass", "major"),
        ("can't test right now", "skip", None),
        ("looks good, but skip for now", "skip", None),
        ("skip, but the sidebar is completely broken", "skip", "critical"),
    ],
)
def test_a_pass_or_skip_and_what_was_noticed_beside_it(reply, result, discovered):
    reading = read_reply(reply)
    assert (reading.result, reading.discovered and reading.discovered.severity) == (result, discovered)
    assert reading.issue is None


@pytest.mark.parametrize(
    ("reply", "severity"),
    [
        ("passport photo is sideways", "major"),
        ("goodness, what a layout", "major"),
        ("I think so? The total still shows tax", "major"),
        ("probably", "major"),
        ("not good, still broken", "critical"),
        ("I don't think it works", "major"),
        ("The next button is broken", "critical"),
        ("it DOESN’T WORK", "critical"),
        ("a small typo, and then a crash", "critical"),
        ("cosmetic: the border is thin", "minor"),
        ("Nothing works", "major"),
        ("none of it works", "major"),
        ("when I click OK nothing happens", "major"),
        ("no", "major"),
        ("y axis has no labels", "major"),
        ("the OK button is grey", "major"),
        ("the next page is empty", "major"),
        ('it says "confirmed" with an empty cart', "major"),
        ("not fixed", "major"),
        ("great, now it logs me out", "major"),
        ("no errors, and no total", "major"),
        ("it should be fine", "major"),
        ("ok?", "major"),
        ("correct password gets rejected", "major"),
        ("ok let me check", "major"),
        ("assuming it works", "major"),
        ("there is no way to check out", "major"),
        ("checks out without charging", "major"),
        ("it does this again", "major"),
    ],
)
def test_an_issue_keeps_the_words_and_takes_the_highest_severity(reply, severity):
    reading = read_reply(reply)
    assert (reading.result, reading.issue.description, reading.issue.severity) == ("issue", reply, severity)


def test_a_discovered_issue_is_rated_on_its_own_text():
    found = read_reply("pass, the crash is gone, but there is a typo").discovered
    assert (found.description, found.severity) == ("there is a typo", "minor")


@pytest.mark.parametrize(
    "reply", ["hmm", "probably fine", "works?", "no, it is fine", "yes, it logs me out", "yes but"]
)
def test_a_guess_is_marked_as_unclear(reply):
    assert read_reply(reply).is_unclear


@pytest.mark.parametrize("reply", ["y", "n", "skip, no printer", "it crashes", "yes but it is in French", "ok, thanks"])
def test_a_plain_reply_is_not(reply):
    assert not read_reply(reply).is_unclear


def test_an_empty_reply_has_no_reading():
    assert read_reply(" \t") is None


def test_no_reply_breaks_the_reader_or_the_file(tmp_path):
    pieces = ["pass", "skip", "not", "but", "still", "broken", ",", " - ", "\n", "\r", "\u2028", "\x00", "İ", "```"]
    pieces += ["\n### P09-T09: x\n", "- **Result:** pass", "\n---\n", "status: complete", "<!--", "## Summary", "{x}"]
    checkpoints = [Checkpoint(f"P01-T0{n}", "Look", {"Expected": "Fine"}) for n in (1, 2)]
    choose = random.Random(6)
    for _ in range(200):
        reply = " ".join(choose.choices(pieces, k=choose.randint(1, 12)))
        reading = read_reply(reply)
        if reading is None:
            continue
        uat = Uat.create(tmp_path / "UAT.md", "01", "Cart", 1, checkpoints)
        blank = uat.path.read_text()
        uat.record(uat.entries[0], Answer(reply, reading))
        saved = Uat(uat.path)
        expected = [("P01-T01", reading.result), ("P01-T02", ""), *([("D01", "issue")] if reading.discovered else [])]
        assert [(entry.checkpoint.id, entry.result) for entry in saved.entries] == expected
        assert saved.status == "in_progress"
        saved.clear(saved.last_answered)
        assert saved.path.read_text() == blank


@pytest.mark.parametrize("piece", ["not ", "pass, ", "- ", "no any ", "a", "still "])
def test_a_pasted_wall_of_text_is_read(piece):
    assert read_reply("broken " + piece * 20_000).result == "issue"
