"""What a warm Python does once, so that none of its forks has to."""

import gc
import importlib.util
import io
import os
import pkgutil
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

_NOT_PRELOADED = ("__main__", "pytest_driftgate.plugin")
_IMPORTED_LATE = ("_pytest._argcomplete", "coverage", "email.parser", "encodings.utf_8_sig", "tomllib", "unittest")


def for_mutmut():
    from pytest_driftgate.mutation.generate import mutmut_adapter

    gc.disable()  # importing libcst makes many objects and no garbage
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        mutmut_adapter._self_test({})
    sys.modules["mutmut.configuration"].reset_config()
    gc.freeze()


def for_pytest():
    gc.disable()
    from _pytest.config import default_plugins

    import pytest_driftgate

    pytest_driftgate.__doc__ = "PYTEST_DONT_REWRITE"  # or pytest warns that it came too late to rewrite the plugin
    ours = [module.name for module in pkgutil.walk_packages(pytest_driftgate.__path__, "pytest_driftgate.")]
    built_in = [f"_pytest.{name}" for name in default_plugins]
    for name in ("pytest", *built_in, *ours, *_IMPORTED_LATE):
        if not name.endswith(_NOT_PRELOADED) and importlib.util.find_spec(name):
            importlib.import_module(name)
    for name in built_in:
        _list_only_hooks_and_fixtures(sys.modules[name])
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _rehearse_pytest()
    _prepare_configs()
    tempfile.tempdir = None  # each command has its own TMPDIR
    gc.freeze()  # or each fork's collector would copy every page
    gc.enable()


def _list_only_hooks_and_fixtures(plugin):
    """Each pytest inspects every name in each of its own plugins, which is a third of a short run."""
    from _pytest.fixtures import getfixturemarker

    names = [name for name, value in vars(plugin).items() if name.startswith("pytest_") or getfixturemarker(value)]
    plugin.__dir__ = lambda: names


def _rehearse_pytest():
    """Fills the caches of `re` and `abc`, and lets Python specialise the bytecode, once for all forks."""
    import pytest

    Path("pytest.ini").touch()
    Path("test_rehearsal.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # each command brings its own environment
    with redirect_stdout(io.StringIO()):
        for _ in range(2):
            assert pytest.main(["--import-mode=importlib"]) == 0
            del sys.modules["test_rehearsal"]


def _prepare_configs():
    """Registers pytest's own plugins in advance: once for a command, and once for the Pythons that it starts."""
    from _pytest import config as configs

    make = configs.get_config
    prepared = [make(), make()]
    built_in_off = tuple(f"no:{name}" for name in configs.default_plugins)

    def get_config(args=None, plugins=None, **options):
        if not prepared or any(str(argument).endswith(built_in_off) for argument in args or ()):
            return make(args, plugins, **options)
        config = prepared.pop()
        config.invocation_params = config.InvocationParams(args=args or (), plugins=plugins, dir=Path.cwd())
        config.pluginmanager.consider_preparse(config.invocation_params.args, exclude_only=True)
        return config

    configs.get_config = get_config
