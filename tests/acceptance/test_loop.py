"""From QA to acceptance, through the real commands."""

import json

from sample_phase import CONFIG, PHASE, STAGE, UAT, acceptance_of, uat_text

ROUND_UAT = f"{PHASE}/remediation/uat/round-01/R01-UAT.md"
LONE_PLAN = """\
# Cart

## Acceptance criteria

- [ ] The cart shows its total
- [ ] `pytest` is green
- [ ] An empty cart shows a hint
- [ ] Prices have two decimals
- [ ] A coupon can be removed
"""


def test_qa_an_issue_a_round_and_acceptance(built):
    blocked = built.pytest("--drift-acceptance=1")
    assert (blocked.code, blocked.report["acceptance"]["state"], blocked.tests_ran) == (1, "qa_needed", False)
    assert "pytest --drift-qa=01" in built.driftgate("verify").output

    assert built.pytest("--drift-qa=1").code == 0
    assert acceptance_of(built)["state"] == "uat_needed"
    first = built.driftgate("verify", stdin="pass\nThe hint is missing\n")
    assert (first.code, acceptance_of(built)["state"]) == (1, "issues_found")
    assert "Read as: issue (severity: major)" in first.output
    assert not (built.root / STAGE).exists()
    first_uat = built.read(UAT)

    for stage in ("research", "plan", "execute"):
        built.driftgate("round", "1")
        assert f"at the stage '{stage}'" in built.driftgate("verify", "1").output
    assert acceptance_of(built)["state"] == "uat_remediation"
    built.commit({"shop/hint.py": "HINT = 'Add something'\n"})
    built.driftgate("round", "1")

    again = built.driftgate("verify", stdin="works now\n")
    assert again.code == 0
    assert "Repeat what went wrong: The hint is missing" in again.output
    assert "### PR01-T01" in built.read(ROUND_UAT)
    assert built.read(STAGE) == "stage=verified\nround=01\nlayout=round-dir\n"
    assert built.read(UAT) == first_uat

    assert acceptance_of(built)["state"] == "qa_stale"
    built.pytest("--drift-qa=1")
    built.commit()
    accepted = built.pytest("--drift-acceptance=1")
    assert (accepted.code, accepted.report["acceptance"]["state"], accepted.tests_ran) == (0, "accepted", True)


def test_the_cap_refuses_another_round_and_writes_nothing(passed_qa):
    passed_qa.write({CONFIG: json.dumps({"max_uat_remediation_rounds": 2})})
    passed_qa.driftgate("verify", stdin="wrong\npass\n")
    passed_qa.driftgate("round", "1", "--done")
    assert "Round 2 is open" in passed_qa.driftgate("verify", stdin="still wrong\n").output
    passed_qa.driftgate("round", "1", "--done")
    capped = passed_qa.driftgate("verify", stdin="still wrong\n")
    assert (capped.code, "maximum of 2" in capped.output) == (1, True)
    assert "maximum of 2" in passed_qa.driftgate("round", "1").output
    assert "round=02" in passed_qa.read(STAGE)
    assert not (passed_qa.root / PHASE / "remediation/uat/round-03").exists()
    assert acceptance_of(passed_qa)["blocked"]


def test_a_round_with_a_plan_tests_that_plan(passed_qa):
    folder = f"{PHASE}/remediation/uat/round-01"
    passed_qa.write(
        {
            UAT: uat_text("issues_found", "issue"),
            STAGE: "stage=execute\nround=01\nlayout=round-dir\n",
            f"{folder}/R01-PLAN.md": "---\ntitle: Mend the hint\nmust_haves:\n  - The hint is shown\n---\n",
            f"{folder}/R01-SUMMARY.md": "---\nstatus: Completed\n---\n",
        }
    )
    assert "Expected: The hint is shown" in passed_qa.driftgate("verify", stdin="yes\n").output
    assert acceptance_of(passed_qa)["uat"] == ROUND_UAT


def test_the_legacy_layout_archives_its_uat(passed_qa):
    text = uat_text("issues_found", "FAIL")
    passed_qa.write({UAT: text, f"{PHASE}/.uat-remediation-stage": "done\n"})
    assert "Round 2 is open" in passed_qa.driftgate("verify", "1").output
    assert passed_qa.read(f"{PHASE}/01-UAT-round-01.md") == text
    passed_qa.driftgate("round", "1", "--done")
    assert passed_qa.driftgate("verify", "1", stdin="pass\n").code == 0
    assert acceptance_of(passed_qa)["state"] == "accepted"


def test_a_lone_plan_needs_no_planning_folder(shop):
    shop.commit({"plans/cart.md": LONE_PLAN})
    assert shop.pytest("--drift-qa=plans/cart.md", "--drift-spec=plans/sound.md").report["qa"]["result"] == "PASS"
    asked = shop.driftgate("verify", "cart.md", cwd="plans", stdin="pass\n" * 3)
    assert asked.code == 0
    assert all(text in asked.output for text in ("its total", "a hint", "two decimals", "can be removed"))
    assert "Not asked, as a machine can check it: `pytest` is green" in asked.output
    assert acceptance_of(shop, "plans/cart.md")["state"] == "accepted"
    shop.commit()  # the log and the records
    assert acceptance_of(shop, "plans/cart.md")["state"] == "accepted"
    assert not (shop.root / ".vbw-planning").exists()

    shop.commit({"plans/cart.md": LONE_PLAN + "- [ ] Tax is listed\n"})
    shop.pytest("--drift-qa=plans/cart.md")
    assert "Tax is listed" in acceptance_of(shop, "plans/cart.md")["reasons"][0]
    shop.driftgate("round", "plans/cart.md", "--done")
    assert "CHECKPOINT 1/1" in shop.driftgate("verify", "plans/cart.md", stdin="pass\n").output
    assert acceptance_of(shop, "plans/cart.md")["state"] == "accepted"


def test_skipping_a_retest_does_not_clear_its_issue(passed_qa):
    passed_qa.driftgate("verify", stdin="it crashes\npass\n")
    for reply, state in (("later", "uat_needed"), ("pass", "accepted")):
        passed_qa.driftgate("round", "1", "--done")
        assert "it crashes" in passed_qa.driftgate("verify", stdin=f"{reply}\n").output
        assert acceptance_of(passed_qa)["state"] == state


def test_an_unknown_phase_is_bad_input(built):
    for outcome in (built.driftgate("verify", "7"), built.pytest("--drift-qa=7"), built.pytest("--drift-acceptance=7")):
        assert (outcome.code, "The phases are 01" in outcome.output) == (4, True)
