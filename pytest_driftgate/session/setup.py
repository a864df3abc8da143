"""Reads the settings of a pytest run, and attaches the gates only if one is on."""

from collections.abc import Mapping

import pytest

from pytest_driftgate.config.loading import find_root, load_settings, typed_settings
from pytest_driftgate.errors import DriftgateError
from pytest_driftgate.report.lines import inert
from pytest_driftgate.session.rootdir import refuse_missed_config


def attach(config: pytest.Config, environment: Mapping[str, str]) -> None:
    start = config.invocation_params.dir
    root = find_root(start) or config.rootpath.resolve()
    try:
        refuse_missed_config(config)
        settings = load_settings(
            root, start, vars(config.option), lambda given: config.hook.pytest_driftgate_configure(settings=given)
        )
        gates = settings.debug_state, settings.mutation.enabled, settings.acceptance, settings.qa
        if settings.specs or settings.docs or any(gates) or config.getoption("drift_report"):
            from pytest_driftgate.project import Project
            from pytest_driftgate.session.gated import GatedSession

            project = Project(root, settings, typed_settings(vars(config.option)), environment)
            config.pluginmanager.register(GatedSession(config, project), "driftgate-session")
    except DriftgateError as error:
        raise pytest.UsageError(inert(f"driftgate: {error}")) from None
