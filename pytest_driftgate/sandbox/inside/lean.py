"""Spare each test the work that pytest does only for a reader. For a quick test that is a fifth of the whole."""

import functools

import pytest

_REPORTERS = ("terminalreporter", "terminalprogress", "lfplugin")


def stop_reporting(session: pytest.Session) -> None:
    """Call this after collecting. The reporters stay registered, as other plugins ask for them."""
    config = session.config
    reporters = [config.pluginmanager.get_plugin(name) for name in _REPORTERS]
    for hook in (config.hook.pytest_runtest_logstart, config.hook.pytest_runtest_logreport):
        for implementation in hook.get_hookimpls():
            if any(implementation.plugin is reporter for reporter in reporters):
                implementation.function = _do_nothing  # type: ignore[misc]
    # No conftest is loaded from now on, so the hooks of each file stay the same.
    session.gethookproxy = functools.cache(session.gethookproxy)  # type: ignore[method-assign,assignment]


def skip_location(item: pytest.Item) -> None:
    """pytest would look up the test's line for its reports."""
    vars(item).setdefault("location", (item.nodeid.partition("::")[0], 0, item.name))


def _do_nothing(*arguments: object, **options: object) -> None:
    pass
