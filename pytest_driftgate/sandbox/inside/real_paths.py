"""Resolves the links in many paths at once."""

import os
from collections.abc import Mapping
from functools import cache


def real_paths(files: Mapping[str, str]) -> dict[str, str]:
    """Under the same keys. Each folder is resolved once, as thousands of modules lie in a few of them."""
    real_folder = cache(os.path.realpath)
    found = {}
    for key, file in files.items():
        folder, name = os.path.split(file)
        found[key] = os.path.realpath(file) if os.path.islink(file) else os.path.join(real_folder(folder), name)
    return found
