"""A built phase in VBW's layout."""

PHASE = ".vbw-planning/phases/01-cart"
UAT = f"{PHASE}/01-UAT.md"
QA = f"{PHASE}/01-VERIFICATION.md"
CONFIG = ".vbw-planning/config.json"
STAGE = f"{PHASE}/remediation/uat/.uat-remediation-stage"

PLAN = """\
---
phase: 1
plan: "01"
title: Show the cart
must_haves:
  truths:
    - The cart page shows the total
    - All tests pass under pytest
    - An empty cart shows a hint
---
"""
SUMMARY = "---\nstatus: complete\ndeviations: []\n---\n"
BUILT = {f"{PHASE}/01-01-PLAN.md": PLAN, f"{PHASE}/01-01-SUMMARY.md": SUMMARY}


def uat_text(status, *results):
    entries = (f"### P01-T0{n}: Check {n}\n\n- **Result:** {result}\n" for n, result in enumerate(results, 1))
    return f"---\nphase: 01\nstatus: {status}\n---\n\n## Tests\n\n" + "\n".join(entries)


def acceptance_of(repo, phase="1", *options):
    return repo.check(f"--drift-acceptance={phase}", *options).report["acceptance"]
