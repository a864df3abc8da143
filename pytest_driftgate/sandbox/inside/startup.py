"""What every Python in a sandbox does first: import from the copy, and watch its own writes.

Our `sitecustomize` calls this, so it runs after the .pth files of editable installs and in the
subprocesses of tests. It may import only the standard library, and little of it.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

from .guard import Guard
from .redirect import Redirect
from .stand_ins import StandIns

VARIABLE = "DRIFTGATE_SANDBOX"
_FIELDS = ("origin", "copy", "real_home", "home", "refusals", "layers", "writable")
MODULES = os.path.dirname(os.path.dirname(__file__))


def describe(**fields: str) -> str:
    """The value of `VARIABLE`: a field on each line, as importing json would slow every start."""
    return "\n".join(fields[name] for name in _FIELDS)


def description() -> dict[str, str]:
    return dict(zip(_FIELDS, os.environ[VARIABLE].split("\n", len(_FIELDS) - 1)))  # noqa: B905


def start() -> None:
    if VARIABLE in os.environ:
        sandbox = description()
        stand_ins = StandIns({sandbox["copy"]: sandbox["origin"], sandbox["home"]: sandbox["real_home"]})
        Guard(sandbox["writable"].split("\n"), stand_ins, sandbox["refusals"], alone=not sandbox["layers"]).install()
        redirect = Redirect(sandbox["origin"], sandbox["copy"])
        sys.path[:] = [redirect.moved(entry) for entry in sys.path]
        sys.meta_path.insert(0, redirect)  # type: ignore[arg-type]
    _run_the_sitecustomize_that_ours_hides()


def _run_the_sitecustomize_that_ours_hides() -> None:
    """With our folder off the path: one that looks for others too would run ours again, without end."""
    positions = [position for position, entry in enumerate(sys.path) if entry == MODULES]
    sys.path[:] = [entry for entry in sys.path if entry != MODULES]
    try:
        spec = PathFinder.find_spec("sitecustomize")
        if spec and spec.loader:
            spec.loader.exec_module(module_from_spec(spec))
    finally:
        for position in positions:
            sys.path.insert(position, MODULES)
