import pytest

GITHUB = {"GITHUB_ACTIONS": "true"}


def commands(outcome):
    return [line for line in outcome.output.splitlines() if line.strip().startswith("::")]


def test_annotations_stand_on_the_plans_line_and_the_survivors(blocked):
    heads = {command.split("::")[1] for command in commands(blocked.outcome)}
    assert "error file=my app/plans/a%2Cb.md,line=5,title=Spec drift%3A HIGH gap" in heads
    assert "error file=my app/shop/fee.py,line=2,title=A mutant survives" in heads
    assert any("100%25" in command for command in commands(blocked.outcome))
    assert "##[" not in blocked.outcome.output
    assert "\x1b" not in blocked.outcome.output


def test_the_step_summary_is_the_markdown_report(blocked):
    assert blocked.read("out/summary").strip() == blocked.read("out/r.md").strip()


def test_what_passes_the_limit_of_ten_is_counted(shop):
    shop.write({"plans/stale.md": "".join(f"- Call the existing `gone_{n}()`.\n" for n in range(14))})
    said = commands(shop.check("plans/stale.md", env=GITHUB))
    assert (len(said), "5 more" in said[-1]) == (10, True)


@pytest.mark.parametrize("space", ["", " ", "\u00a0"])
def test_users_text_starts_no_command(shop, space):
    run = shop.pytest(f"--drift-spec=x\n{space}::stop-commands::x.md", env=GITHUB)
    assert "stop-commands" in run.output
    assert {command.split()[0] for command in commands(run)} == {"::error"}


@pytest.mark.parametrize("summary", ["full", "no/such/folder"])
def test_a_summary_that_cannot_be_written_only_warns(shop, summary):
    shop.write({"full": b"x" * 1_048_500})
    run = shop.check("plans/sound.md", env=GITHUB | {"GITHUB_STEP_SUMMARY": summary})
    assert (run.code, commands(run)[0].startswith("::warning title=No step summary")) == (0, True)
    assert (shop.root / "full").stat().st_size == 1_048_500


def test_elsewhere_or_when_turned_off_there_are_none(shop):
    assert not commands(shop.check("plans/stale.md"))
    shop.write({"pyproject.toml": "[tool.driftgate]\nannotate = false\n"})
    assert not commands(shop.check("plans/stale.md", env=GITHUB))
