"""One small bug fix, with a plan and a state that keep every rule."""

import json

PLAN = """\
# Shipping is charged at exactly 100

## Bug statement
An order of exactly 100 pays for shipping, which should be free from 100 on.

## Bug signature
- inputs: `fee(100)`
- precondition: cold (no prior state required)
- assertion_that_fails: `fee(100) == 0`
- actual_output: `assert 5 == 0`

## Clarifications
1. The limit of 100 is inclusive.

## Research findings
1. A boundary wants a test on each side.

## Tasks

### T0a — regression-test-limit
Pin the boundary, per research finding 1. ADR-0001.

- Test files: `tests/test_limit.py`
- Test assertions: `fee(100) == 0` and `fee(99) == 5`

### T-fix — fix-limit
Include the limit, per clarification 1. ADR-0001.

- Files modified: `shop/shipping.py`
- Test files: `tests/test_limit.py`
- Test assertions: the regression test passes
- Mutation pre-snapshot: on the base
- Mutation post-check: once the tests are green
- Hard block on post < pre: HARD-BLOCK, and show the survivors

### T0b — prevention-design-limit
Recommend a contract test for each price limit. ADR-0001.

## Architecture decisions

| ADR-ID | Title |
|---|---|
| ADR-0001 | Limits are inclusive |

## Test plan

### Test file inventory
- `tests/test_limit.py`

## Orchestration design

| # | Task | Agent |
|---|---|---|
| 1 | T0a | main session |
| 2 | T-fix | main session |
| 3 | T0b | main session |
"""

STATE = {
    "slug": "limit",
    "intensity": "standard",
    "red_test_path": "tests/test_limit.py",
    "bug_signature": {
        "inputs": "fee(100)",
        "precondition": "cold (no prior state required)",
        "assertion_that_fails": "fee(100) == 0",
        "actual_output": "assert 5 == 0",
    },
    "root_cause_hypotheses": [
        {"status": "confirmed", "file_paths": ["shop/shipping.py"]},
        {"status": "disproven", "file_paths": ["shop/tax.py"]},
    ],
    "adrs_created": [{"adr_id": "0001"}],
}
PLAN_PATH, STATE_PATH = "plans/limit.md", "plans/limit.state.json"
OPTION = f"--debug-state={STATE_PATH}"

BASE = {
    "shop/__init__.py": "",
    "shop/shipping.py": "def fee(amount):\n    if amount > 100:\n        return 0\n    return 5\n",
    "shop/tax.py": "RATE = 20\n",
    "tests/test_fee.py": "from shop.shipping import fee\n\n\ndef test_fee():\n    assert fee(500) == 0 < fee(7) == 5\n",
    PLAN_PATH: PLAN,
    STATE_PATH: json.dumps(STATE),
}
FIX = {
    "shop/shipping.py": BASE["shop/shipping.py"].replace(">", ">="),
    "tests/test_limit.py": """
        from shop.shipping import fee


        def test_limit():
            assert fee(100) == 0
            assert fee(99) == 5
    """,
}
