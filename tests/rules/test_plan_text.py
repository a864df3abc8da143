"""Rules 1 to 13 and 17: for each, a plan that breaks it and a near miss that does not."""

import json

import pytest

CLARIFIED = "1. The limit of 100 is inclusive.\n"
FOUND = "1. A boundary wants a test on each side.\n"
BODY = "Include the limit, per clarification 1. ADR-0001.\n"
TESTS = "- Test files: `tests/test_limit.py`\n- Test assertions: the regression test passes\n"
LAST_ROW = "| 3 | T0b | main session |\n"
T0B = "### T0b — prevention-design-limit\nRecommend a contract test for each price limit. ADR-0001.\n"


def after(anchor, text):
    return anchor, anchor + text


def task(title, body, *, before="## Architecture decisions"):
    """A task that keeps every other rule."""
    row = f"| 9 | {title.split()[0]} | main session |\n"
    return (before, f"### {title}\n{body} ADR-0001.\n\nTDD: skipped — docs-only\n\n{before}"), after(LAST_ROW, row)


def code(text):
    return [after(BODY, f"\n```python\n{text}\n```\n")]


def assert_only(results, rule, status):
    """Rules 15 and 16 need a run to be clean."""
    assert {n: r.status for n, r in results.items() if r.status not in ("CLEAN", "SKIPPED") and n not in (15, 16)} == (
        {rule: status} if status != "CLEAN" else {}
    )
    assert results[rule].status == status


@pytest.mark.parametrize(
    ("rule", "status", "edits"),
    [
        (1, "DRIFT", [after(CLARIFIED, "2. Receipts get emailed weekly.\n")]),
        (
            1,
            "CLEAN",
            [after(CLARIFIED, "2. Receipts get emailed weekly.\n"), ("clarification 1", "clarifications 1 and 2")],
        ),
        (1, "CLEAN", [after(CLARIFIED, "2. Q: Who pays?\n   - A: contracts say so.\n")]),
        (2, "DRIFT", [after(FOUND, "2. A lookup matrix: rejected.\n")]),
        (2, "CLEAN", [after(FOUND, "2. A lookup matrix: rejected, as one case needs none.\n")]),
        (2, "DRIFT", [after(FOUND, "**2.** Redis evicts by age.\n")]),
        (4, "DRIFT", [after(BODY, "Add a constant to `shop/rates.py`.\n")]),
        (5, "DRIFT", code("+def f():\n+    ...")),
        (3, "DRIFT", task("T2 — dark-mode", "Give the dashboard a dark theme.")),
        (3, "CLEAN", task("T2 — help-page", "Explain that shipping is free.")),
        (4, "DRIFT", [after(BODY, "Follow `shop/rates.py`.\n")]),
        (4, "DRIFT", [after(BODY, "Follow `shop/rates.py`.\n"), after(T0B, "Create `shop/rates.py`.\n")]),
        (
            4,
            "CLEAN",
            [
                after(BODY, "Create `shop/rates.py`, as `tax.py`; it serves `text/csv`.\n"),
                after(T0B, "See `shop/rates.py`.\n"),
            ],
        ),
        (5, "DRIFT", code("def fee(n): ...")),
        (5, "DRIFT", code("x = 1  # FIXME")),
        (5, "DRIFT", code("# implement this")),
        (5, "DRIFT", code("key = '<your-key>'")),
        (5, "CLEAN", code("x: tuple[int, ...] = a[..., 0]\nprint('wait...', 'TODO')  # implements the limit")),
        (6, "DRIFT", [after(BODY, "\nDecision: cache quotes in Redis.\n")]),
        (6, "DRIFT", [after(BODY, "\nUse Redis instead of Postgres, per finding 7.\n")]),
        (6, "CLEAN", [after(BODY, "\nWe chose Redis, per the user's choice.\n")]),
        (7, "DRIFT", [(BODY, "Include the limit.\n")]),
        (7, "CLEAN", [(BODY, "Include the limit (adr–0001).\n")]),
        (8, "DRIFT", [("| ADR-0001 | Limits are inclusive |", "| ADR-0002 | Replaces ADR-0001 |")]),
        (8, "CLEAN", [("| ADR-0001 |", "| [0001](adr.md) |")]),
        (9, "DRIFT", [("## Orchestration design", "## Notes")]),
        (9, "DRIFT", [(LAST_ROW, "")]),
        (9, "DRIFT", [(LAST_ROW, LAST_ROW * 2)]),
        (
            9,
            "DRIFT",
            [
                ("| Agent |\n|---|", "| Agent | Stack |\n|---|---|"),
                ("| T-fix | main session |", "| T-fix | main session | Swift |"),
            ],
        ),
        (
            9,
            "CLEAN",
            [
                ("| Agent |\n|---|", "| Agent | Stack |\n|---|---|"),
                ("| T-fix | main session |", "| T‑fix‑limit | Main session | Python |"),
            ],
        ),
        (9, "UNCHECKED", [(LAST_ROW, "| 3 | T0b | reviewer |\n")]),
        (10, "DRIFT", [(TESTS, "- Test files: `tests/test_limit.py`\n")]),
        (10, "CLEAN", [(TESTS, "**Test Files:**\n- tests/test_limit.py\n\n**Test behaviors:**\n- it is free\n\n")]),
        (11, "DRIFT", [after("inventory\n", "- `tests/test_other.py`\n")]),
        (11, "DRIFT", [(TESTS, TESTS.replace("`tests", "`tests/test_fee.py`, `tests"))]),
        (
            11,
            "CLEAN",
            [
                (
                    "inventory\n- `tests/test_limit.py`",
                    "inventory\n| File | Covers |\n|-|-|\n| tests/test_limit.py | shop/tax.py |",
                )
            ],
        ),
        (12, "DRIFT", [(TESTS, "- TDD: skipped — no time\n")]),
        (12, "CLEAN", [(TESTS, "- **TDD:** Skipped - `config-only` (one constant)\n")]),
        (17, "DRIFT", [(T0B, ""), (LAST_ROW, "")]),
        (17, "CLEAN", [("### T0b — prevention", "### T0B-prevention")]),
    ],
)
def test_rule(rules, rule, status, edits):
    assert_only(rules(*edits), rule, status)


def test_a_low_risk_needs_no_prevention_unless_hardened(rules):
    assert rules((T0B, ""), state={"bug_risk": "low"})[17].status == "CLEAN"
    assert rules(state={"bug_risk": "low", "intensity": "hardened"})[17].status == "DRIFT"


def test_a_plan_with_no_tasks_is_not_clean_for_want_of_them(rules):
    results = rules(("## Tasks", "## Ideas"))
    assert {results[number].status for number in (3, 4, 7, 10, 11)} == {"UNCHECKED"}


@pytest.mark.parametrize(
    ("diagram", "agents", "status"),
    [
        ("T0a → T-fix ∥ T0b", ("writer", "writer"), "DRIFT"),
        ("graph TD\n  A[T0a] --> B[T-fix]\n  A --> C[T0b]", ("writer", "writer"), "DRIFT"),
        ("T0a ─┬─> T-fix\n     └─> T0b", ("writer", "writer"), "DRIFT"),
        ("T0a → T-fix → T0b", ("writer", "writer"), "CLEAN"),
        ("T0a\n │\n ▼\nT-fix\n │\n ▼\nT0b", ("writer", "writer"), "CLEAN"),
        ("T0a → T-fix ∥ T0b", ("writer", "reader"), "CLEAN"),
        ("T0a → T-fix ∥ T0b", ("writer (isolation: worktree)",) * 2, "CLEAN"),
        ("T0a → T-fix → T0b", ("writer", "stranger"), "DRIFT"),
    ],
)
def test_agents_are_known_and_parallel_writers_are_apart(fix, rules, diagram, agents, status):
    inventory = [{"name": "writer", "tools": ["Read", "Edit"]}, {"name": "reader", "tools": "Read, Grep"}]
    fix.write({"agents.json": json.dumps({"agents": inventory})})
    rows = (
        ("T-fix | main session", f"T-fix | {agents[0]}"),
        (LAST_ROW, f"| 3 | T0b | {agents[1]} |\n\n```\n{diagram}\n```\n"),
    )
    assert_only(rules(*rows, agent_inventory="agents.json"), 9, status)


CHAR_TEST_FIRST = task("T1 — char-test-rates", "Pin the rates.", before="### T0a")
REFACTOR_LAST = task("T2 — refactor-rates", "Merge the rates.")


@pytest.mark.parametrize(
    ("row", "edits", "status"),
    [
        ("Other thing | LOW | Document-as-tech-debt | none | ADR-0001", (), "DRIFT"),
        ("Rates |  | Document-as-tech-debt | none | ADR-0001", (), "DRIFT"),
        ("Rates | LOW | Document-as-tech-debt | none | ADR-0009", (), "DRIFT"),
        ("Rates | HIGH | Document-as-tech-debt | none | ADR-0001", (), "CLEAN"),
        ("Rates | LOW | Address-as-prereq | pin | -", (), "DRIFT"),
        ("Rates | LOW | Address-as-prereq | pin | -", CHAR_TEST_FIRST, "CLEAN"),
        ("Rates | LOW | Address-after | pin | -", CHAR_TEST_FIRST, "DRIFT"),
        ("Rates | LOW | Address-after | pin | -", CHAR_TEST_FIRST + REFACTOR_LAST, "CLEAN"),
    ],
)
def test_each_refactoring_candidate_is_decided(rules, row, edits, status):
    table = f"| Candidate | Risk | Decision | Char-test plan | ADR-ID |\n|-|-|-|-|-|\n| {row} |\n"
    sections = f"## Refactoring candidates\n- Rates are repeated.\n\n## Refactoring decision\n{table}\n## Test plan"
    results = rules(*edits, ("## Test plan", sections), state={"intensity": "hardened"})
    assert_only(results, 13, status)
    assert ("HIGH-risk" in "".join(results[13].reasons)) == ("HIGH" in row)
