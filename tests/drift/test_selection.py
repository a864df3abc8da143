"""Which plans a run takes."""

import pytest
from sample_shop import STALE_PLAN

from pytest_driftgate.errors import InputError


@pytest.mark.parametrize(
    ("head", "is_done"),
    [
        ("---\nStatus: Complete\n---\n", True),
        ("# X\n\n**Status:** ✅ shipped\n", True),
        ("# X\n\n## Status\n\nDone.\n", True),
        ("# X\n\nStatus: Implemented\n", True),
        ("# X\n\nStatus: superseded by y.md\n", True),
        ("# X\n\nStatus: implemented in part\n", False),
        ("# X\n\nStatus: Implemented phase 1\n", False),
        ("# X\n\nStatus: Implemented (2026-01-02)\n", True),
        ("# X\n\nStatus: not done\n", False),
        ("# X\n\n## Tasks\n\n### One\n\nStatus: done\n", False),
    ],
)
def test_a_folder_passes_over_done_plans_but_a_name_does_not(drift, head, is_done):
    drift(head + STALE_PLAN)
    assert drift.result.blocked
    report = drift.report(specs=["plans"])
    assert (report.passed, [plan.path for plan in report.skipped_plans]) == (is_done, ["plans/x.md"] * is_done)


def test_drift_changed_takes_only_added_and_edited_plans(shop, drift):
    shop.git("checkout", "-qb", "work")
    shop.git("mv", "plans/stale.md", "plans/moved.md")
    shop.commit({"plans/sound.md": "See `shop/cart.py`.\n"})
    shop.write({"plans/new.md": "See `shop/invoice.py`.\n"})
    report = drift.report(specs=["plans/*.md"], changed=True)
    assert [spec.path for spec in report.specs] == ["plans/new.md", "plans/sound.md"]
    assert [plan.path for plan in report.skipped_plans] == ["plans/moved.md"]


def test_a_huge_plan_is_refused_unread(shop, drift):
    shop.write({"plans/x.md": b"\xff" * 1_000_001})
    with pytest.raises(InputError, match="larger than 1 MB"):
        drift.again()


def test_an_empty_plan_is_bad_input(drift):
    with pytest.raises(InputError, match="is empty"):
        drift("\n")


def test_a_plan_with_no_claim_says_so_and_blocks_only_when_strict(drift):
    assert drift("Make it better.") == {}
    assert (drift.result.blocked, "no claim" in drift.result.notes[0]) == (False, True)
    assert not drift.report(strict=True).passed


@pytest.mark.parametrize("settings", [{}, {"changed": True}, {"affected": True}, {"stage": "after"}])
def test_a_document_is_checked_against_today_whatever_picks_the_plans(shop, drift, settings):
    shop.commit({"README.md": "Totals are in `shop/cart.py`.\n"})
    shop.git("mv", "shop/cart.py", "shop/basket.py")
    (document,) = drift.report(specs=[], docs=["README.md"], **settings).specs
    assert (document.stage, document.blocked, document.adjusted_plan) == ("document", True, None)
    assert [finding.actual_path for finding in document.findings] == ["shop/basket.py"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-16", "utf-32-le"])
def test_a_plan_in_a_wide_encoding_is_bad_input(drift, encoding):
    drift.repo.write({"plans/x.md": STALE_PLAN.encode(encoding)})
    with pytest.raises(InputError, match="Save it as UTF-8"):
        drift.again()


def test_a_broken_link_among_a_folders_plans_is_bad_input_but_an_editors_lock_is_not(shop, drift):
    (shop.root / "plans/.#sound.md").symlink_to("nowhere")
    assert len(drift.report(specs=["plans"]).specs) == 2
    (shop.root / "plans/next.md").symlink_to("gone.md")
    with pytest.raises(InputError, match=r"plans/next\.md is a broken link, to gone\.md"):
        drift.report(specs=["plans"])
