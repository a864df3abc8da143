"""A plan's words in the form in which they are compared."""

import re

_DASHES = re.compile(r"[‐‑‒–—―−]")


def fold(text: str) -> str:
    """Text for comparing: lower case, plain dashes, single spaces, no emphasis."""
    return " ".join(_DASHES.sub("-", text).replace("*", "").replace("`", "").lower().split())
