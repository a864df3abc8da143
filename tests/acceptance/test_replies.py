import random

import pytest

from pytest_driftgate.acceptance.uat.replies import read_reply
from pytest_driftgate.acceptance.uat.uat_file import Checkpoint, Uat


@pytest.mark.parametrize(
    ("reply", "result", "discovered"),
    [
        ("Pass.", "pass", None),
        ("it works", "pass", None),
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
        ("N/A", "skip", None),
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
    ],
)
def test_an_issue_keeps_the_words_and_takes_the_highest_severity(reply, severity):
    reading = read_reply(reply)
    assert (reading.result, reading.issue.description, reading.issue.severity) == ("issue", reply, severity)


def test_a_discovered_issue_is_rated_on_its_own_text():
    found = read_reply("pass, the crash is gone, but there is a typo").discovered
    assert (found.description, found.severity) == ("there is a typo", "minor")


def test_an_empty_reply_has_no_reading():
    assert read_reply(" \t") is None


def test_no_reply_breaks_the_reader_or_the_file(tmp_path):
    pieces = ["pass", "skip", "not", "but", "still", "broken", ",", " - ", "\n", "\r", "\u2028", "\x00", "İ", "```"]
    pieces += ["\n### P09-T09: x\n", "- **Result:** pass", "\n---\n", "status: complete", "<!--", "## Summary", "{x}"]
    checkpoints = [Checkpoint(f"P01-T0{n}", "Look", {"Expected": "Fine"}) for n in (1, 2)]
    choose = random.Random(6)
    for _ in range(400):
        reading = read_reply(" ".join(choose.choices(pieces, k=choose.randint(1, 12))))
        if reading is None:
            continue
        uat = Uat.create(tmp_path / "UAT.md", "01", "Cart", 1, checkpoints)
        uat.record(uat.entries[0], reading)
        saved = Uat(uat.path)
        expected = [("P01-T01", reading.result), ("P01-T02", ""), *([("D01", "issue")] if reading.discovered else [])]
        assert [(entry.checkpoint.id, entry.result) for entry in saved.entries] == expected
        assert saved.status == "in_progress"


@pytest.mark.parametrize("piece", ["not ", "pass, ", "- ", "no any ", "a", "still "])
def test_a_pasted_wall_of_text_is_read(piece):
    assert read_reply("broken " + piece * 20_000).result == "issue"
