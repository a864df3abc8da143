"""How the user starts pytest."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Invocation:
    """All but the choice of tests."""

    cwd: Path
    options: tuple[str, ...] = ()
    cwd_is_importable: bool = True
