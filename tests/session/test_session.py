"""The gates within a pytest session."""

import json
import shutil
import sys

import jsonschema
import pytest
import yaml
from report_schema import SHIPPED, derived_schema

STALE = "--drift-spec=plans/stale.md"
SOUND = "--drift-spec=plans/sound.md"
CONFIGURE = "def pytest_driftgate_configure(settings):\n    settings.specs = ['plans/stale.md']\n"


def test_a_sound_plan_lets_the_tests_run(shop):
    run = shop.pytest("--drift-spec", "plans/sound.md")
    assert (run.code, run.tests_ran, run.report["passed"]) == (0, True, True)
    assert run.report["rules"] is run.report["mutation"] is None


@pytest.mark.parametrize("extra", [[], ["-n2"], ["--cov=shop"], ["--no-summary"], ["-p", "no:terminal"]])
def test_a_block_stops_the_tests_and_says_what_to_do(shop, extra):
    shop.write({"tests/test_sum.py": "def test_sum():\n    open('ran', 'w').close()\n"})
    run = shop.pytest(STALE, *extra)
    assert (run.code, run.report["passed"]) == (1, False)
    assert not (shop.root / "ran").exists()
    assert run.output.count("HIGH gap plans/stale.md:3 parse_coupon()") == 1
    assert f"driftgate approve {run.report['specs'][0]['findings'][0]['fingerprint']}" in run.output


def test_keep_going_runs_the_tests_and_still_fails(shop):
    run = shop.pytest(STALE, "--drift-keep-going")
    assert (run.code, run.tests_ran) == (1, True)


def test_red_tests_keep_their_own_exit_code(shop):
    shop.write({"tests/test_sum.py": "import nowhere\n"})
    assert shop.pytest(SOUND).code == pytest.ExitCode.INTERRUPTED


@pytest.mark.parametrize("flag", ["--collect-only", "--help", "--fixtures"])
def test_listings_run_no_gate(shop, flag):
    run = shop.pytest(STALE, flag)
    assert (run.code, run.report) == (0, None)


def test_the_plugin_is_inert_in_runs_that_it_starts(shop):
    run = shop.pytest(STALE, env={"MUTANT_UNDER_TEST": ""})
    assert (run.code, run.report) == (0, None)


def test_with_no_gate_on_only_the_options_are_imported(shop):
    probe = """
        import sys

        def test_modules():
            ours = {name.partition(".")[2] for name in sys.modules if name.startswith("pytest_driftgate.")}
            assert ours == {"plugin", "config", "config.options", "hookspecs"}
            assert not {"yaml", "markdown_it", "mutmut", "libcst"} & set(sys.modules)
    """
    shop.write({"tests/test_sum.py": probe})
    run = shop.run(sys.executable, "-m", "pytest")
    assert run.code == 0, run.output


def test_a_gate_leaves_the_index_and_the_work_tree_alone(shop):
    shop.write({"shop/new.py": "X = 1\n", "shop/cart.py": shop.read("shop/cart.py")})
    index = (shop.root / ".git/index").read_bytes()
    shop.pytest(SOUND, "--drift-stage=after", env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (shop.root / ".git/index").read_bytes() == index
    assert shop.git("status", "--short").splitlines() == ["?? logs/", "?? shop/new.py"]


def test_the_hooks_configure_and_receive_the_report(shop):
    receive = "def pytest_driftgate_report(report):\n    print('seen', report.passed, len(report.specs))\n"
    shop.write({"conftest.py": CONFIGURE + receive})
    assert "seen False 1" in shop.pytest().output
    assert shop.pytest("--no-driftgate").code == 0


@pytest.mark.parametrize(("extra", "code"), [([], 4), (["-n1"], 1)])
def test_a_conftest_that_loads_too_late_fails_the_run(shop, extra, code):
    shop.write({"tests/deep/conftest.py": CONFIGURE, "tests/deep/test_deep.py": "def test_deep():\n    pass\n"})
    run = shop.run(sys.executable, "-m", "pytest", *extra)
    assert run.code == code
    assert "Move the hook to" in run.output


def test_a_spaced_option_that_hides_the_config_names_the_other_form(shop):
    shutil.copy(shop.root / "plans/sound.md", shop.root.parent)
    run = shop.pytest("--drift-spec", "../sound.md")
    assert run.code == 4
    assert "--drift-spec=../sound.md" in run.output
    assert shop.pytest("--drift-spec=../sound.md").code == 0


def test_paths_are_typed_from_the_current_folder_and_reported_from_the_root(shop):
    run = shop.pytest("--drift-spec=../plans/sound.md", cwd="tests")
    assert (run.code, run.report["specs"][0]["path"]) == (0, "plans/sound.md")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--drift-spec=plans/sond.md", "Did you mean 'plans/sound.md'?"),
        ("--drift-spec=plans/*.txt", "No plan matches plans/*.txt"),
        ("--debug-state=plans/none.json", "plans/none.json does not exist"),
        ("--drift-base=no-such-ref", "'no-such-ref' is not a commit"),
        ("--drift-stage=afer", "Did you mean 'after'?"),
        ("--drift-report=out.txt", "must end in one of"),
        ("--mutation-jobs=0", "a whole number from 1 up"),
    ],
)
def test_bad_input_gets_one_message_and_exit_code_4(shop, option, message):
    run = shop.pytest(SOUND, option)
    assert (run.code, run.output.count(message), run.tests_ran) == (4, 1, False)


def test_a_broken_link_is_named_as_one(shop):
    (shop.root / "plans/link.md").symlink_to("gone.md")
    run = shop.pytest("--drift-spec=plans/link.md")
    assert (run.code, "plans/link.md is a broken link, to gone.md." in run.output) == (4, True)


def test_without_git_a_plan_is_checked_but_the_floor_cannot_be(shop):
    shutil.rmtree(shop.root / ".git")
    assert shop.pytest(SOUND).code == 0
    run = shop.pytest("--mutation-floor")
    assert (run.code, run.report["passed"]) == (1, False)
    assert "is not in a git repository" in run.output
    assert "Cannot run git" in shop.pytest("--mutation-floor", env={"PATH": ""}).output


def test_a_report_that_cannot_be_written_is_no_pass(shop):
    run = shop.pytest(SOUND, "--drift-report=shop/cart.py/out.json")
    assert (run.code, run.report["passed"]) == (1, False)
    assert "Cannot write" in run.output


def test_reports_agree_with_each_other_and_with_the_shipped_schema(shop):
    shop.edit("shop/cart.py", "price * quantity", "quantity * price")
    run = shop.pytest(STALE, "--drift-keep-going", "--mutation-floor", "--drift-report=out.yaml")
    assert run.report["mutation"]["mutants"]
    assert json.loads(SHIPPED.read_text()) == derived_schema(), "run: python tests/report_schema.py"
    jsonschema.validate(run.report, derived_schema())
    assert yaml.safe_load(shop.read("out.yaml")) == run.report


def test_a_plans_text_cannot_drive_the_terminal_or_the_ci_runner(shop):
    shop.write({"plans/stale.md": "\x1b[2J ##[error]x: extend the existing `parse_coupon()`.\n"})
    output = shop.check("plans/stale.md").output
    assert "parse_coupon" in output
    assert "\x1b" not in output
    assert "##[" not in output
