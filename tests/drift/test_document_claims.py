"""A document describes today."""

from sample_shop import CART, SHOP

FILES = {
    ".gitignore": "built/\n",
    "requirements.txt": "attrs\ncoverage\n",
    "shop/till.py": "class Till:\n    log = 'docs/takings.md'\n",
    "shop/banks/north/fees.py": "",
    "shop/banks/south/fees.py": "",
    "docs/index.md": "",
}
GAPS = [
    "Coupons are in `shop/coupon.py`.",
    "Coupons are in `coupon.py`.",
    "Coupons have the folder `shop/coupons/`.",
    "See [the guide](guide.md).",
    "Run `pytest tests/test_coupon.py`.",
    "```\nshop/\n├── cart.py\n└── coupon.py\n```",
    "```\nshop/\n├── cart.py\n└── coupons/\n```",
    "```\nthe-shop/\n└── shop/\n    ├── cart.py\n    └── coupon.py\n```",
    "`parse_coupon()` reads a code.",
    "Totals come from `line_totals()`.",
    "- `CouponError`: a bad code",
    "See `Till.open_drawer()`.",
    "```python\nfrom shop.cart import discount\n```",
]
SOUND = [
    "The package grew out of `shop/fees.py`.",
    "Create `shop/mine.py`. Then `shop/mine.py` is loaded.",
    "Before 0.2, fees lived in `shop/fees.py`.",
    "Run `server.py`.",
    "**Files to create/modify**:\n\n- `shop/coupon.py` - the codes",
    "## Naming conventions\n\nPrivate names start with an underscore (`_private_name`).",
    "The till has its own scope — no global `_root_scope`",
    "`coverage.py` counts branches, and discord.py sends them.",
    "Run one: `pytest tests/path_to_test.py` or `pytest tests/test_specific_test.py`.",
    "- Run a single test: `pytest tests/test_coupon.py`",
    "Run `pytest tests/file.py`.",
    '`shop/cart.py` has `MAX_ITEMS = <number>`, and `MAX_ITEMS` is currently `"X.Y"`.',
    "Add tests in `tests/test_bankname.py`.",
    "Slow tests are marked with the `_slow` suffix.",
    "Settings live in `cart.py` / `_config.py`.",
    "Each bank has its fees in `shop/banks/bank/fees.py`.",
    "See `.vscode/settings.json`, `other/api.py` and `shop/built/api.py`.",
    "Takings go to `docs/takings.md`.",
    "See [the issues](../../issues) and [the guide](guide/).",
    "```\napp/\n├── pyproject.toml\n└── main.py\n```",
    "Use `TypedDict` and `anyio.sleep()`.",
    "- `SHOP_PORT`: the port\n- `max_retries`: how often\n- `PascalCase` for classes",
    "`on_sale()` runs first.\n\n```python\ndef on_sale(): ...\n```",
    "Add `cart_total()` to `shop/cart.py`. It depends on `attrs>=99`. Set `MAX_ITEMS = 500`.",
]


def check(drift, texts, later=None, files=None):
    """The drift that each text has, from one run."""
    paths = {f"docs/page_{number}.md": text for number, text in enumerate(texts)}
    drift.repo.commit(SHOP | (files or FILES) | paths)
    if later:
        drift.repo.commit(later)
    specs = drift.report(specs=[], docs=list(paths)).specs
    return {paths[spec.path]: [found for found in spec.findings if found.category != "confirmed"] for spec in specs}


def test_only_an_absent_thing_of_the_project_s_is_a_gap(drift):
    categories = {text: [found.category for found in drifted] for text, drifted in check(drift, GAPS + SOUND).items()}
    assert categories == {text: ["gap"] if text in GAPS else [] for text in GAPS + SOUND}


def test_history_shows_that_a_thing_was_the_project_s(drift):
    later = {"shop/cart.py": None, "shop/basket.py": CART.replace("MAX_ITEMS", "LIMIT")}
    texts = ["Run `shop/cart.py`.", "Mind `MAX_ITEMS`.", "It was in `shop/cart.py`, as `MAX_ITEMS`."]
    [moved], [removed], past = check(drift, texts, later).values()
    assert moved.resolution == "Point the document at shop/basket.py."
    assert (removed.category, "plan" in removed.resolution) == ("gap", False)
    assert not past


def test_history_outweighs_a_stem_that_looks_like_a_stand_in(drift):
    later = {"shop/rename.py": None, "shop/tools/rename.py": "def rename(item):\n    return item\n"}
    files = {"shop/rename.py": later["shop/tools/rename.py"]}
    [moved], stand_in = check(drift, ["See `shop/rename.py`.", "See `shop/bankname.py`."], later, files).values()
    assert (moved.actual_path, stand_in) == ("shop/tools/rename.py", [])


def test_a_bare_name_still_fits_a_file_that_has_moved_into_a_folder(drift):
    texts = ["`Till` in `till.py` takes the money.", "See [the till](../till.py)."]
    till = FILES["shop/till.py"]
    files = {"till.py": till}
    named, [linked] = check(drift, texts, {"till.py": None, "shop/till.py": till}, files).values()
    assert (named, linked.actual_path) == ([], "shop/till.py")


def test_a_command_is_held_to_the_files_that_were_there(drift):
    commands = [
        "$ uv run python -u shop/cart.py -a",
        "./bin/seed.sh",
        "python old.py",
        "rm shop/old.py",
    ]
    page = "Run:\n\n```bash\n" + "\n".join(commands) + "\n```\n"
    drift.repo.commit(SHOP | {"README.md": page, "bin/seed.sh": "echo 1\n", "shop/old.py": "A = 1\n"})
    drift.repo.commit({"shop/cart.py": None, "shop/basket.py": CART, "bin/seed.sh": None, "shop/old.py": None})
    assert drift.again(specs=[], docs=["README.md"]) == {
        "shop/cart.py": "drift-wrong-file",
        "./bin/seed.sh": "gap",
        "old.py": "unverified",
    }
    assert [fix.new for fix in drift.result.fixes] == ["$ uv run python -u shop/basket.py -a"]
