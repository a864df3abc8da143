"""No text makes the gate crash. The plans are random, from a fixed seed."""

import random

import pytest
from sample_shop import CART

PIECES = [
    *[
        "`",
        "``",
        "```",
        "\n",
        "\n\n",
        "|",
        "|---|",
        "-",
        "#",
        "##",
        "**",
        ":",
        "(",
        ")",
        "[",
        "]",
        ",",
        ".",
        ";",
        "→",
        "~",
        "@",
        "/",
        "\\",
        "..",
        "*",
        "§",
        "¤",
        "¶",
        "¢",
        "\x00",
        "\t",
        "---",
        "├──",
        "└──",
        "<task>",
        "</task>",
        "<!--",
        "-->",
    ],
    *[
        "Create:",
        "Modify:",
        "Delete:",
        "Rename",
        "to",
        "in",
        "at",
        "from",
        "existing",
        "currently",
        "Add",
        "calls",
        "before",
        "line",
        "lines",
        "commit",
        "tag",
        "is",
    ],
    *[
        "shop/cart.py",
        "cart.py:7",
        "cart.py:0",
        "cart.py:99-3",
        "`shop.cart`",
        "`cart_total(a,`",
        "`line_total()`",
        "`MAX_ITEMS`",
        "=",
        "1e999",
    ],
    *[
        "`MAX_ITEMS=5`",
        "`a.b.c`",
        "`:3`",
        "`attrs>=1.x`",
        "`shop/`",
        "`cart.py::check_size`",
        "[x](../shop/cart.py#L3)",
        "-x.py",
        "é_ß()",
        "²",
    ],
]


@pytest.mark.parametrize("stage", ["before", "after"])
def test_random_plans_get_a_verdict(drift, stage):
    chance = random.Random(stage)
    plans = {
        f"plans/{n}.md": "".join(piece + chance.choice([" ", " ", ""]) for piece in chance.choices(PIECES, k=150))
        for n in range(60)
    }
    drift("# X", plans, {"shop/cart.py": CART.replace("check_size", "verify") + "\n", "shop/invoice.py": None})
    specs = drift.report(specs=["plans"], stage=stage).specs
    assert len(specs) == 61
    assert all(
        0 < finding.line <= plans.get(spec.path, "").count("\n") + 1 for spec in specs for finding in spec.findings
    )
