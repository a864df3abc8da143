"""The hooks that a conftest.py or another plugin can implement."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from collections.abc import Iterable

    from pytest_driftgate.config.settings import Settings
    from pytest_driftgate.results.report import Report
    from pytest_driftgate.rules.rule import Rule

hookspec = pluggy.HookspecMarker("pytest")


@hookspec
def pytest_driftgate_configure(settings: Settings) -> None:
    """Change the settings. They already hold `[tool.driftgate]`, and the command line is applied afterwards."""


@hookspec
def pytest_driftgate_rules() -> Iterable[Rule] | None:
    """Return the repository's own rules, which run with the built-in ones under `--debug-state`."""


@hookspec
def pytest_driftgate_report(report: Report) -> None:
    """Receive the result of the gates, once, as the session ends."""
