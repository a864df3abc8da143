"""Where settings come from, and what a wrong one says."""

import pytest

from pytest_driftgate.config.loading import load_settings
from pytest_driftgate.errors import InputError


def load(root, toml="", options=None, hook=None):
    (root / "pyproject.toml").write_bytes(toml.encode())
    return load_settings(root, root, options or {}, hook)


def test_the_command_line_beats_the_hook_which_beats_pyproject(tmp_path):
    def hook(settings):
        settings.log_dir = settings.base = f"hook over {settings.base}"

    toml = '[tool.driftgate]\nbase = "toml"\nlog_dir = "toml"\nsession = 7\n[tool.driftgate.mutation]\njobs = 3\n'
    settings = load(tmp_path, toml, {"drift_base": "typed"}, hook)
    assert (settings.base, settings.log_dir, settings.session) == ("typed", "hook over toml", "7")
    assert (settings.mutation.jobs, settings.mutation.budget) == (3, 900)


def test_no_driftgate_turns_off_what_settings_turned_on_but_not_what_is_typed(tmp_path):
    toml = '[tool.driftgate]\nspecs = ["a.md"]\nmutation.enabled = true\n'
    settings = load(tmp_path, toml, {"no_driftgate": True, "debug_state": "x.json"})
    assert (settings.specs, settings.mutation.enabled, settings.debug_state) == ([], False, "x.json")


def test_a_bom_and_crlf_make_no_difference(tmp_path):
    assert load(tmp_path, '\ufeff[tool.driftgate]\r\nstage = "After"\r\n').stage == "after"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('spec = ["a.md"]', "Unknown setting 'spec'. Did you mean 'specs'?"),
        ("skip-rules = [7]", "Did you mean 'skip_rules'?"),
        ("thresholds = [80, 60, 50]", "Did you mean 'mutation.thresholds'?"),
        ("mutation.enable = true", "Did you mean 'mutation.enabled'?"),
        ("mutation = true", "must be a table"),
        ('strict = "yes"', "must be true or false"),
        ("specs = [1]", "must be a list of strings"),
        ('skip_rules = ["7"]', "a list of rule numbers"),
        ("mutation.thresholds = [50, 60, 80]", "in falling order"),
        ("mutation.budget = nan", "a number of seconds"),
        ("specs = [", "cannot be read as UTF-8 TOML"),
    ],
)
def test_a_wrong_setting_names_its_source_and_the_mend(tmp_path, line, message):
    with pytest.raises(InputError, match=r"^\[tool.driftgate\] in pyproject.toml") as error:
        load(tmp_path, f"[tool.driftgate]\n{line}\n")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("hook", "message"),
    [
        (lambda settings: setattr(settings, "spec", []), "Did you mean 'specs'?"),
        (lambda settings: setattr(settings.mutaton, "enabled", True), "Did you mean 'mutation'?"),
        (lambda settings: settings.skip_rules.append("x"), "a list of rule numbers"),
    ],
)
def test_the_hook_is_held_to_the_same_checks(tmp_path, hook, message):
    with pytest.raises(InputError, match=r"^pytest_driftgate_configure") as error:
        load(tmp_path, hook=hook)
    assert message in str(error.value)
