"""The pytest entry point. It registers the options, and imports the rest only when a gate may be on."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from pytest_driftgate import hookspecs
from pytest_driftgate.config.options import PYTEST_OPTIONS, TESTS_FOUND

# Set in the test runs that driftgate and mutmut start.
_INNER_RUN_VARIABLES = ("DRIFTGATE_INNER", "MUTANT_UNDER_TEST")
_START_HOOKS = ("pytest_driftgate_configure", "pytest_driftgate_rules")
_ROOT_TO_RECORD = "driftgate_root"
_early_plugins = pytest.StashKey[set[object]]()
_first_environment = pytest.StashKey[dict[str, str]]()


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("driftgate", "plan drift, bug-fix rules and the mutation floor")
    for option in PYTEST_OPTIONS:
        option.register(group.addoption)
    group.addoption("--no-driftgate", action="store_true", help="Turn off the gates that settings turned on.")


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, object]:
    """A variable that the work tree's code sets must not stand in for a mutant's doing, or reach the base."""
    early_config.stash[_first_environment] = dict(os.environ)
    return (yield)


def pytest_configure(config: pytest.Config) -> None:
    if any(name in os.environ for name in _INNER_RUN_VARIABLES) or _runs_no_tests(config):
        return
    config.stash[_early_plugins] = set(config.pluginmanager.get_plugins())
    if not hasattr(config, "workerinput") and _may_be_on(config):
        from pytest_driftgate.session.setup import attach

        attach(config, config.stash.get(_first_environment, dict(os.environ)))
    elif root := getattr(config, "workerinput", {}).get(_ROOT_TO_RECORD):
        from pytest_driftgate.mutation.preselect.recorder import Recorder

        config.pluginmanager.register(Recorder(Path(root)))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Have each xdist worker record which tests enter which functions, as the floor would in a single process."""
    session = node.config.pluginmanager.get_plugin("driftgate-session")
    if root := getattr(session, "floor_root", None):
        node.workerinput[_ROOT_TO_RECORD] = str(root)


def pytest_itemcollected(item: pytest.Item) -> None:
    if (output := getattr(item.config, "workeroutput", None)) is not None:
        output[TESTS_FOUND] = output.get(TESTS_FOUND, 0) + 1


def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config) -> None:
    """A gate that a late conftest.py turns on would never run, and the run would pass unchecked."""
    if _early_plugins not in config.stash or config.getoption("no_driftgate"):
        return
    for hook in _START_HOOKS:
        for late in getattr(config.hook, hook).get_hookimpls():
            if late.plugin not in config.stash[_early_plugins]:
                message = (
                    f"driftgate: {late.plugin_name} defines {hook}, but pytest loads that file only during "
                    f"collection, after the gates start. Move the hook to {config.rootpath / 'conftest.py'}."
                )
                if not hasattr(config, "workerinput"):
                    raise pytest.UsageError(message)
                # An exception in an xdist worker reads as a crash; a collection error reaches the controller whole.
                config.hook.pytest_collectreport(report=pytest.CollectReport("driftgate", "failed", message, []))


def _runs_no_tests(config: pytest.Config) -> bool:
    listings = ("help", "collectonly", "markers", "showfixtures", "show_fixtures_per_test", "cacheshow", "setuponly")
    return any(config.getoption(name, None) for name in listings)


def _may_be_on(config: pytest.Config) -> bool:
    if any(config.getoption(option.dest) is not None for option in PYTEST_OPTIONS):
        return True
    if config.getoption("no_driftgate"):
        return False
    if config.hook.pytest_driftgate_configure.get_hookimpls():
        return True
    start = config.invocation_params.dir
    return any(_has_our_table(folder / "pyproject.toml") for folder in (start, *start.parents, config.rootpath))


def _has_our_table(pyproject: Path) -> bool:
    """A cheap look that errs towards yes; the TOML parser has the last word."""
    try:
        text = pyproject.read_bytes()
    except OSError:
        return False
    return text.count(b"driftgate") > text.count(b"pytest-driftgate")
