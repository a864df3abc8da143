"""A plugin that undoes the options of the user's run which would drop a test, wait for input or write a report."""

import os

import pytest

_NEUTRAL = {
    **dict.fromkeys(("lf", "failedfirst", "newfirst", "stepwise", "stepwise_skip", "usepdb", "trace"), False),
    **dict.fromkeys(("xmlpath", "htmlpath", "report_log", "pastebin", "basetemp", "durations"), None),
    "log_file": os.devnull,  # None would let the ini file's value through
    "no_cov": True,
    "cov_fail_under": None,
}


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> None:
    set_options(config, _NEUTRAL)


def set_options(config: pytest.Config, values: dict[str, object]) -> None:
    """An option of a plugin that is not installed is passed over."""
    for name, value in values.items():
        if hasattr(config.option, name):
            setattr(config.option, name, value)
