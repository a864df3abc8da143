"""`driftgate approve`, `driftgate review` and the approvals file."""

import pytest
import yaml

FILE = "driftgate-approvals.yaml"
TWO_GAPS = "Extend the existing `parse_coupon()`.\n\nExtend the existing `load_rates()`.\n"


def fingerprints(run):
    return [finding["fingerprint"] for finding in run.report["specs"][0]["findings"] if finding["severity"] == "HIGH"]


def test_an_approval_outlives_shifted_lines_and_lapses_with_its_claim(shop):
    (fingerprint,) = fingerprints(shop.check("plans/stale.md"))
    assert shop.driftgate("approve", fingerprint, "--reason", "arrives with the coupon branch").code == 0
    shop.edit("plans/stale.md", "# Discounts\n", "# Discounts\n\nA new line.\n")
    run = shop.check("plans/stale.md")
    spec = run.report["specs"][0]
    assert (run.code, spec["verdict"], spec["findings"][0]["decision"]) == (0, "STOP_USER_APPROVAL", "approved")
    log = yaml.safe_load(shop.read(spec["log"]))
    assert "arrives with the coupon branch" in log["decision_rationale"]
    assert log["adjusted_plan"]["binding_status"].startswith("supersedes")

    shop.edit("plans/stale.md", "parse_coupon", "parse_voucher")
    run = shop.check("plans/stale.md")
    assert run.code == 1
    assert f"no longer match a finding: {fingerprint} (parse_coupon())" in run.output


def test_review_asks_one_at_a_time_and_saves_each_answer(shop):
    shop.write({"plans/stale.md": TWO_GAPS})
    shop.check("plans/stale.md")
    first = shop.driftgate("review", stdin="what\nm\nk\n\nit is vendored\n")
    assert (first.code, "1 decided, 1 left" in first.output) == (1, True)
    assert ">    1 | Extend the existing `parse_coupon()`." in first.output
    assert shop.check("plans/stale.md").code == 1
    second = shop.driftgate("review", stdin="a\nfine\n")
    assert (second.code, "parse_coupon" in second.output) == (0, False)
    findings = shop.check("plans/stale.md").report["specs"][0]["findings"]
    assert [finding["decision"] for finding in findings] == ["keep-original", "approved"]


def test_a_report_from_ci_can_be_decided_on(shop):
    (fingerprint,) = fingerprints(shop.check("plans/stale.md", "--drift-report=ci.yaml"))
    shop.check("plans/sound.md")
    refused = shop.driftgate("approve", fingerprint, "--reason=fine")
    assert (refused.code, "--from REPORT" in refused.output) == (4, True)
    assert shop.driftgate("approve", fingerprint, "--reason=fine", "--from=ci.yaml").code == 0
    assert shop.check("plans/stale.md").code == 0


def test_saving_keeps_what_it_does_not_know(shop):
    shop.write({FILE: "version: 1\nteam: a\napprovals:\n- {fingerprint: '00000001', reason: old, ticket: 7}\n"})
    shop.driftgate("approve", *fingerprints(shop.check("plans/stale.md")), "--reason", "a: b\n- c")
    saved = yaml.safe_load(shop.read(FILE))
    assert (saved["team"], saved["approvals"][0]["ticket"], saved["approvals"][1]["reason"]) == ("a", 7, "a: b\n- c")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("version: 2\napprovals: []\n", "has version 2"),
        ("version: 1\napprovals:\n- {fingerprint: abcd1234}\n", "entry 1: a decision needs a 'reason'"),
        ("<<<<<<< HEAD\nversion: 1\n", "is not valid YAML"),
    ],
)
def test_a_broken_approvals_file_is_named(shop, content, message):
    shop.write({FILE: content})
    run = shop.check("plans/stale.md")
    assert (run.code, message in run.output) == (4, True)
