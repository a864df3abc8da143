"""The tests that are run against mutants, and how pytest is started to collect them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pytest_driftgate.mutation.record import Observed, Record


@dataclass(frozen=True)
class SuiteCommand:
    """How to start pytest so that it collects them. Paths name the work tree."""

    cwd: Path
    options: tuple[str, ...]
    paths: tuple[Path, ...]
    cwd_is_importable: bool
    """True for `python -m pytest`."""
    file_patterns: tuple[str, ...]
    """pytest's `python_files`, and the other test files that the command line names."""
    seconds: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """Of each test in the user's own run, by its node id."""
    record: Record = field(default_factory=Record, compare=False, repr=False)
    """Only a hint: it saves work and changes no verdict."""
    shortcuts: bool = True
    """Whether the floor may spare itself work that cannot change a verdict."""
    observed: Observed = field(default_factory=Observed, compare=False, repr=False)

    @cached_property
    def slowest_seconds(self) -> float:
        return max(self.seconds.values(), default=0.0)


@dataclass(frozen=True)
class CollectedTest:
    """One collected test."""

    key: str
    """The same in every process, which the node id need not be."""
    node_id: str
    name: str
    paths: Sequence[str]
    """The file that it was collected from, then those that define it and its base classes."""
    classes: Sequence[str]
    fixtures: Sequence[str]
    is_function: bool
    """False for a doctest or another plugin's item."""
    may_fail: bool = False
    """It is marked `xfail`, perhaps by a hook."""

    @property
    def file(self) -> str:
        """The one that it was collected from. Empty for a test that lies wholly outside the project."""
        return self.paths[0] if self.paths else ""


def without_position(key: str) -> str:
    """Equal for all the cases of one test."""
    return key.rpartition("#")[0]
