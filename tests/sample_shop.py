"""The small project that most tests start from."""

CART = '''\
"""Shopping cart."""

MAX_ITEMS = 50


def line_total(price, quantity):
    return price * quantity


def cart_total(lines):
    check_size(lines)
    return sum(line_total(price, quantity) for price, quantity in lines)


def check_size(lines):
    if len(lines) > MAX_ITEMS:
        raise ValueError("too many items")
'''

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/invoice.py": """
        from shop.cart import cart_total


        def render_invoice(lines):
            return f"Total: {cart_total(lines)}"
    """,
    "tests/test_sum.py": "def test_sum():\n    assert sum([1, 2]) == 3\n",
}
SOUND_PLAN = "# Discounts\n\n- Modify: `shop/cart.py:6` (`line_total`)\n- Create: `shop/discount.py`\n"
STALE_PLAN = "# Discounts\n\nExtend the existing `parse_coupon()` helper.\n"
MARKUP = "<script>document.title=1</script> <img src=x.png> @team [a](b) {0} 100% \x1b[2J ##[error]x ``` </details>"
