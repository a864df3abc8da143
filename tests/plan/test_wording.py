"""What each sentence claims. A new phrasing is a word in `plan/claims/vocabulary.py`, and a row here."""

from dataclasses import FrozenInstanceError, replace

import pytest

from pytest_driftgate.plan.claims.claim import (
    CallOrderClaim,
    CommitClaim,
    DependencyClaim,
    LinesClaim,
    NameClaim,
    PathClaim,
    QuoteClaim,
    SignatureChange,
    SignatureClaim,
    SketchClaim,
    TopicClaim,
    ValueClaim,
)
from pytest_driftgate.plan.claims.extract import extract_claims
from pytest_driftgate.plan.parse import parse_plan


def read(text):
    return extract_claims(parse_plan("x.md", text))


def in_words(text):
    return [claim for claim in read(text).all if not isinstance(claim, SketchClaim)]


def summary(claim):
    """As in "modify a.py". A question mark shows that it is not firm."""
    return f"{claim.action.name.lower()}{'' if claim.is_firm else '?'} {claim.target}".strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Orders.
        ("Create `a.py`.", "create a.py"),
        ("File: `a.py` (create new)", "create a.py"),
        ("Update a.py to round.", "modify a.py"),
        ("Update `(shop)/[id]/+page.svelte`.", "modify (shop)/[id]/+page.svelte"),
        ("Update app/(shop)/cart/page.tsx to round.", "modify app/(shop)/cart/page.tsx"),
        ("Get rid of `f_x`.", "delete f_x"),
        ("- **`f_x`** (~line 7): Remove — it is unused", "delete? f_x, exists"),
        ("Delete `f_x` and `g_x`.", "delete f_x, delete g_x"),
        ("`_f_x` → `f_x`", "rename? _f_x, mention? f_x"),
        ("`f_x()` → `_f_x()`", "mention? f_x, mention? _f_x"),
        ("Delete the guards (lines 7-9).", "delete?"),
        ("Remove these fields:\n\n- `f_x`", "delete f_x"),
        ("Near the top, find and remove:\n\n- `f_x`", "delete f_x"),
        ("Create a test script `a.py`.", "create a.py"),
        ("Delete `a.py`, plus `b.py`.", "delete a.py, delete b.py"),
        ("Add `async f_x(a: int) -> None`.", "create f_x"),
        ("Rename `f_x` to `g_x`.", "rename f_x, create g_x"),
        ("Move `f_x` to `a.py`.", "rename f_x, touch? a.py"),
        ("Replace `f_x` with `g_x`.", "delete? f_x, create? g_x"),
        ("In the test, patch `load_rates` to return 1.", "mention? load_rates"),
        ("In `test_fee`, patch `load_rates` to return 1.", "mention? test_fee, mention? load_rates"),
        ("Patch `load_rates` to return 1.", "modify load_rates"),
        ("`a.py` — MODIFY: ajouter `f_x`.", "modify a.py, mention? f_x"),
        ("整理shop/cart.py中的cart_total()", "mention? shop/cart.py, mention? cart_total"),
        ("Create 税率.py, rate表.py and a/运费v2.py", "create 税率.py, create rate表.py, create a/运费v2.py"),
        ("지금 cart.py의 계산과 docs/설계.md", "mention? cart.py, mention? docs/설계.md"),
        ("Override `Post.save()` in `a.py`.", "create? Post.save, touch? a.py"),
        ("Extract `f_x` to `a.py`.", "rename? f_x, touch? a.py"),
        ("Add `f()` to `a.py`.", "create f, touch? a.py"),
        ("Create `TaxRule` with `f()` and `g()` methods.", "create TaxRule, create f, create g"),
        ("## Files to modify\n\n| File | Change |\n|-|-|\n| `a.py` | **New** - limits |", "create a.py"),
        ("## Files to modify\n\n| File | Change |\n|-|-|\n| `a.py` | New module for limits |", "create a.py"),
        ("## Files to modify\n\n| File | Change |\n|-|-|\n| `a.py` | New limits |", "modify a.py"),
        ("## Files to modify\n\n| File | Change |\n|-|-|\n| `a.py` | New module-level limits |", "modify a.py"),
        ("Add a `tax` parameter to `f_x`.", "create tax, modify f_x"),
        ("Fix the rounding in `f()`.", "modify f"),
        ("Call `f()` first.", "exists f"),
        ("Run `git mv src/a.py src/b.py`.", "mention? git mv src/a.py src/b.py, rename src/a.py, create? src/b.py"),
        ("Improve `f()`.", "modify f"),
        ("Create `a.py` with `f()` and `g()`.", "create a.py, create f, create g"),
        ("Create `a.py` (temporary, do not commit).", "create? a.py"),
        ("## Test files (new)\n\n- `test_a.py`", "create test_a.py"),
        ("**Files (new):**\n\n- `a.py`", "create a.py"),
        ("## Option B\n\nCreate `a.py`.", "create? a.py"),
        ("## Option B (chosen)\n\nCreate `a.py`.", "create a.py"),
        # The verb is about something else.
        ("Update all callers of `f()`.", "mention? f"),
        ("Update the imports of `a.py`.", "mention? a.py"),
        ("Add tests for `f()` in `a.py`.", "mention? f, mention? a.py"),
        ("Add tests for `f()` in `test_a.py`.", "mention? f, touch? test_a.py"),
        ("Remove the `f_x` import.", "delete? f_x"),
        ("Remove the duplicated `Cart` static methods.", "delete? Cart"),
        ("Remove `Cart` and methods that use it.", "delete Cart"),
        ("Add `a.py` to the list.", "create? a.py"),
        ("Add timing around `f()`.", "mention? f"),
        ("Drop the `f()`/`g()` calls.", "delete? f, delete? g"),
        ("On a retry, detect an existing `f_x`.", "mention? f_x"),
        ("Move `a.py` to rely on the cache.", "modify a.py"),
        ("Call `f()` on the response.", "mention? f"),
        ("Add `get/set` and `/api/cart`.", "create? get/set, create? /api/cart"),
        ("Create the package `shop/coupons`.", "create shop/coupons"),
        ("Create `feature/coupons` in a worktree.", "create? feature/coupons"),
        ("Add the flags `--server/--port`.", "create --server/--port"),
        # Marks and labels.
        ("`a.py` (new file)", "create a.py"),
        ("`a.py` (remove constants)", "mention? a.py"),
        ("`f_x` → `g_x` (rename)", "rename f_x, create g_x"),
        ("- Move: `a/` → `x/a/`, `b/` → `x/b/`", "rename a/, create x/a/, rename b/, create x/b/"),
        ("- Create: `b.py` (moved from `a.py`)", "create b.py, rename? a.py"),
        ("Update `a.py`, `b.py`, or `c.py`.", "modify? a.py, modify? b.py, modify? c.py"),
        ("Run the tests and fix any failures in `a.py`.", "modify? a.py"),
        ("- Modify: `a.py`, `b.py`", "modify a.py, modify b.py"),
        ("- Test: `tests/test_a.py::test_x`", "touch tests/test_a.py, create? test_x"),
        ("**Files to delete:**\n- `a.py`", "delete a.py"),
        ("Define two helper functions:\n- `f()`", "create f"),
        ("**File**: `a.py`\n**Changes**: Create new file", "create a.py"),
        ("| File | Action |\n|-|-|\n| `a.py` | Modify |", "modify a.py"),
        ("---\nfiles_modified: [a.py]\n---", "touch a.py"),
        ("```\nsrc/\n├── a.py  # NEW\n└── b.py\n```", "create src/a.py, mention? src/b.py"),
        # Statements.
        ("See `f_x`.", "mention? f_x"),
        ("See the existing `f_x`.", "exists f_x"),
        ("See the existing tests for `f_x`.", "mention? f_x"),
        ("`f()` returns the price.", "exists f"),
        ("`f()` will return the price.", "mention? f"),
        ("`f_x` is defined in `a.py`.", "exists f_x, mention? a.py"),
        ("`f_x` is removed.", "delete f_x"),
        ("The bug is in `f()`.", "mention? f"),
        ("Today `f()` rounds down.", "mention? f"),
        ("The bug is at a.py:7.", "exists a.py"),
        # Hedged, denied or out of scope.
        ("Update `a.py` if it exists.", "modify? a.py"),
        ("Update `a.py` or `b.py`.", "modify? a.py, modify? b.py"),
        ("`f()` does not exist yet.", "disowned? f"),
        ("Do not touch `a.py`.", "disowned? a.py"),
        ("## Out of scope\n- Modify: `a.py`", "disowned? a.py"),
        # No claim at all.
        ("~~Update `a.py`.~~", ""),
        ("Update `a.py`. <!-- driftgate: ignore -->", ""),
        ("See https://example.invalid/a.py", ""),
        ("```python\nreturn price\n```", ""),
    ],
)
def test_what_is_said_of_each_thing(text, expected):
    assert ", ".join(map(summary, in_words(text))) == expected


@pytest.mark.parametrize(
    ("text", "kind", "fields"),
    [
        ("See a.py:12,40–52.", PathClaim, {"target": "a.py", "ranges": ((12, 12), (40, 52))}),
        ("See [it](a.py#L7).", PathClaim, {"target": "a.py", "ranges": ((7, 7),)}),
        ("Maybe see `test_*.py`.", PathClaim, {"is_hedged": True, "is_placeholder": True, "is_listed": False}),
        ("- [x] Create: `a.py`", PathClaim, {"is_ticked": True, "is_listed": True}),
        ("Add a flag to `a.py`.", PathClaim, {"is_destination": True}),
        ("Fix the typos in `a.py`.", PathClaim, {"is_about_comments": True, "allows_stub": False}),
        ("## Skeleton\n- Create `a.py`", PathClaim, {"is_about_comments": False, "allows_stub": True}),
        ("See around line 40.", LinesClaim, {"ranges": ((40, 40),), "is_approximate": True}),
        ("See lines 4 to 9.", LinesClaim, {"ranges": ((4, 9),), "is_approximate": False}),
        ("Call `f()`.", NameClaim, {"is_implied": True, "is_to_be_called": True, "is_only_used": True}),
        ("`f()` currently rounds.", NameClaim, {"is_implied": False, "says_today": True}),
        ("`f()` is missing.", NameClaim, {"is_said_absent": True}),
        ("## Acceptance\n- `f()` rounds.", NameClaim, {"is_acceptance": True, "is_afterwards": True}),
        ("- `f_x`", NameClaim, {"heads_list_item": True, "is_distinctive": True}),
        ("Add a `tax` option.", NameClaim, {"is_variable": True, "is_attribute": False, "is_distinctive": False}),
        ("Add a `tax` field.", NameClaim, {"is_variable": False, "is_attribute": True}),
        ("Delete these `CartStore` methods.", NameClaim, {"asserts_removal": False}),
        ("Remove the local `f_x` and import it instead.", NameClaim, {"keeps_users_working": True}),
        ("Rename `f_x` to `g_x`, with an alias.", NameClaim, {"new_name": "g_x", "keeps_users_working": True}),
        ("Mind `MAX = 50`.", NameClaim, {"value": ValueClaim("50", None)}),
        ("`MAX` is currently 1,000.", NameClaim, {"value": ValueClaim("1000", None, is_stated=True)}),
        ("Raise `MAX` from 5 to 9.", NameClaim, {"value": ValueClaim("5", "9", is_ordered=True)}),
        ("| Name | Current |\n|-|-|\n| `MAX` | 5 |", NameClaim, {"value": ValueClaim("5", None, is_stated=True)}),
        ("See the existing `f(a, b)`.", NameClaim, {"signature": SignatureClaim("a, b", is_stated=True)}),
        ("Call `f(a, b)`.", NameClaim, {"signature": SignatureClaim("a, b"), "signature_change": None}),
        ("Change `f(a)` to `f(a, b)`.", NameClaim, {"signature_change": SignatureChange("a, b", False)}),
        ("Change the signature of `f()`, with defaults.", NameClaim, {"signature_change": SignatureChange(None, True)}),
        ("`f()` calls `g()` after `h()`.", NameClaim, {"call_orders": (CallOrderClaim(early="h", late="g"),)}),
        ("`f()` should call `g()` after `h()`.", NameClaim, {"call_orders": ()}),
        ("It depends on `attrs>=23`.", DependencyClaim, {"versions": ">=23", "is_stated": True, "is_planned": False}),
        ("Bump to `attrs>=23`.", DependencyClaim, {"is_stated": False, "is_planned": True}),
        ("It uses httpx 0.27.", DependencyClaim, {"target": "httpx", "versions": "==0.27", "is_approximate": True}),
        ("Python 3.12+ has it.", DependencyClaim, {"target": "python", "is_aside": True}),
        ("This builds on commit `1a2b3c4`.", CommitClaim, {"target": "1a2b3c4", "is_needed": True}),
        ("Create tag `v1.2`.", CommitClaim, {"is_needed": False, "is_to_be_made": True}),
        ("```diff\n-x = 1\n+x = 2\n```", QuoteClaim, {"target": "x = 1", "replacement": "x = 2", "is_block": True}),
        ("Before:\n```\nold\n```\nAfter:\n```\nnew\n```", QuoteClaim, {"subject": "old", "replacement": "new\n"}),
        ("Today it has `a < b`.", QuoteClaim, {"is_stated": True, "is_block": False}),
    ],
)
def test_the_first_claim_in_full(text, kind, fields):
    claim = read(text).all[0]
    assert type(claim) is kind
    assert {name: getattr(claim, name) for name in fields} == fields


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("The bug is in `f_x`.", "place"),
        ("Add timing around `f_x()`.", "place"),
        ("Add a check at the top of `f_x()`.", "place"),
        ("Improve `f_x()` so that it will round.", "place"),
        ("Inside `f_x()`, after the existing loop, add:", "place"),
        ("Near the `f_x` handler, add:", "place"),
        ("Find the end of the block (after `f_x`) and add:", "place"),
        ("Retain `g_x()` and `f_x()`.", "place"),
        ("Write tests:\n- a bare name still calls `f_x()`", "place"),
        ("Write a test for `f_x()`.", "aside"),
        ("The guard in `f_x.py` is wrong.", "place"),
        ("`f_x()` ignores empty carts.", "subject"),
        ("Today `f_x()` rounds down.", "subject"),
        ("It fails because `f_x()` can't round.", "subject"),
        ("See `f_x`.", "object"),
        ("Change the type from `f_x`.", "object"),
        ("Add `f_x()`.", "new"),
        ("We need a shared `f_x()`.", "new"),
        ("- `f_x()`: reads a code", "listed"),
        ("### `f_x`", "listed"),
        ("### Tables -- `f_x.py`", "listed"),
        ("Helpers: `g_x`, `f_x`", "listed"),
        ("The entry points are `g_x()` and `f_x()`.", "listed"),
        ("Today the entry point is `f_x()`.", "object"),
        ("Codes ending in `f_x` expire.", "object"),
        ("Write an exporter using `f_x()`.", "object"),
        ("Replace the loop with a call to `f_x()`.", "object"),
        ("Add a call to `f_x()`.", "object"),
        ("Write an exporter using a shared `f_x()`.", "new"),
        ("Add a check to `f_x.py`.", "place"),
        ("Write a check in `f_x.py`.", "new"),
        ("Add a check and move the rest to `f_x.py`.", "new"),
        ("Remove the colours from `f_x`.", "place"),
        ("Make `f_x()` async.", "place"),
        ("Make `f_x` a dataclass.", "new"),
        ("`f_x()` should also round.", "subject"),
        ("`f_x()` should round.", "new"),
        ("Check that `f_x()` exists.", "aside"),
        ("Write these:\n- first see `f_x`", "new"),
        ("Set up the logger in `f_x.py`.", "new"),
        ("`f_x()` is defined in step 3.", "new"),
        ("Coupon model in `f_x.py`", "aside"),
        ("Put the rounding in `f_x()`.", "aside"),
        ("The bug may be in `f_x()`.", "aside"),
        ("The check will be in `f_x()`.", "aside"),
        ("Call `f_x()` on the response.", "aside"),
        ("## Verification\n`f_x()` rounds.", "aside"),
    ],
)
def test_what_a_plan_takes_for_granted(text, role):
    [claim] = [claim for claim in read(text).all if claim.target.startswith("f_x")]
    assert claim.role.name.lower() == role


@pytest.mark.parametrize(
    ("text", "is_claimed"),
    [
        ("Fees are in `x/a.py`.", True),
        ("Add new fees to `x/a.py`.", True),
        ("- `x/a.py`: the fees", True),
        ("For example, see [the old fees](x/a.py).", True),
        ("```\nx/\n└── a.py  # creates fees\n```", True),
        ("```\nx/\n└── a/\n```", True),
        ("The package grew out of `x/a.py`.", False),
        ("- Fixed the fees in `x/a.py`.", False),
        ("## Contributors\n- Fees in `x/a.py`.", False),
        ("`x/a.py` was split in two.", False),
        ("## Changes in 2.0\nFees are in `x/a.py`.", False),
        ("```\nx/\n└── a.py  # fees (planned)\n```", False),
        ("Name a test, such as `x/a.py`.", False),
        ("Put your fees in `x/a.py`.", False),
        ("Create `x/a.py`.", False),
        ("`x/a.py` is a forbidden path.", False),
        ("Should fees go in `x/a.py`?", False),
        ("`x/a.py`:\n```python\nFEE = 1\n```", False),
        ("| Kind | Example |\n|-|-|\n| Path | `x/a.py` |", False),
        ("It is adapted from `x/a.py`.", False),
        ("In the billing repo, fees are in `x/a.py`.", False),
    ],
)
def test_what_a_document_says_of_today(text, is_claimed):
    [claim] = extract_claims(replace(parse_plan("README.md", text), is_document=True)).paths
    assert claim.role.is_granted is is_claimed
    assert not claim.action.is_work


@pytest.mark.parametrize(
    ("block", "imported"),
    [
        ("python\nimport a.b as c", ["a.b"]),
        ("\n>>> from a import b as c, d  # e", ["a", "a.b", "a.d"]),
        ("py\ndef f():\n    from a import (\n  b,  # c (d)\n  e,\n)\n    ...(", ["a", "a.b", "a.e"]),
        ("python\nfrom a import *", ["a"]),
        ("python\nfrom . import a", []),
        ("python\ntry:\n    import a\nexcept ImportError:\n    pass", []),
        ("python\n# Wrong\nimport a", []),
        ("ts\nimport a", []),
        ("bash\nuv run python << 'EOF'\nfrom a import b\nEOF", ["a", "a.b"]),
        ("bash\nimport screen.png", []),
        ("\nimport the data first", []),
    ],
)
def test_what_a_code_block_imports(block, imported):
    assert [claim.target for claim in in_words(f"```{block}\n```")] == imported


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("## Acceptance\n- Update the schema.", ["schema"]),
        ("## Acceptance\n- The Schema file is updated.", ["schema"]),
        ("## Acceptance\n- Add a table to the schema.", ["schema"]),
        ("## Acceptance\n- The schema includes a table.", ["schema"]),
        ("## Acceptance\n- Update the schema of orders.", []),
        ("## Acceptance\n- Update the schema, `a.sql`.", []),
        ("## Notes\n- Update the schema.", []),
    ],
)
def test_what_a_criterion_calls_by_a_plain_word(text, topics):
    assert [claim.target for claim in read(text).all if isinstance(claim, TopicClaim)] == topics


@pytest.mark.parametrize(
    ("text", "home"),
    [
        ("See `f_x` in `a.py`.", "a.py"),
        ("See `f_x`, `g_x` and `h_x` in `a.py`.", "a.py"),
        ("In `a.py`, change `f_x`.", "a.py"),
        ("See `a.py` (`f_x`).", "a.py"),
        ("See `a.py::f_x`.", "a.py"),
        ("Add `f_x` to `Cart`.", "Cart"),
        ("Move `f_x` to `a.py`.", None),
        ("Add a helper in `a.py` that uses the existing `f_x`.", None),
        ("See `f_x` in §3 of `a.py`.", None),
    ],
)
def test_where_a_name_is_said_to_be(text, home):
    [claim] = [claim for claim in read(text).all if claim.target == "f_x"]
    assert (claim.home and claim.home.target) == home


@pytest.mark.parametrize(
    ("sign", "word"), [("§", "section "), ("¶", "paragraph "), ("¤", "currency "), ("¢", " cents")]
)
@pytest.mark.parametrize(
    "text",
    ["`f()` is defined in {}3.", "Rename `f_x` → {}.", "Delete {}, `f_x`.", "`MAX` is {} or `5`.", "{} calls `f()`."],
)
def test_a_real_sign_is_read_as_its_word(text, sign, word):
    assert list(map(summary, read(text.format(sign)).all)) == list(map(summary, read(text.format(word)).all))


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Update all callers.", "covers_all_users", True),
        ("Update the call sites", "covers_all_users", True),
        ("Update imports in `a.py`.", "covers_all_users", False),
        ("Remove unused imports.", "covers_all_users", False),
        ("Update the caller.", "covers_all_users", False),
        ("Fix the unit tests.", "covers_tests", True),
        ("**Planned at**: `1a2b3c4`", "planned_at", "1a2b3c4"),
        ("```python\ndef f(): ...\n```", "sketched", {"f": 2}),
        ("It offers:\n\n    f(a) -> int\n    g(*, b: int = 1) -> str", "sketched", {"f": 3, "g": 3}),
        ("- f(a) -> rounds down", "sketched", {}),
        ("## Current layout\n```\n└── a.py  # f()\n```\n## Goal\n```\n└── b.py  # f(), g()\n```", "sketched", {"g": 7}),
        ("```\nx/\n└── a.py  # f() and the FEE_TABLE\n```", "sketched", {"f": 2, "FEE_TABLE": 2}),
    ],
)
def test_what_a_plan_says_as_a_whole(text, field, value):
    assert getattr(read(text), field) == value


def test_a_check_cannot_change_a_claim():
    with pytest.raises(FrozenInstanceError):
        read("See `a.py`.").all[0].is_firm = True
