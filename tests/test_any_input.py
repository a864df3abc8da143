"""Seeded property tests: whatever a file holds, reading it ends, in a result or a message."""

import json
import random
from contextlib import suppress

import pytest
from sample_fix import PLAN, PLAN_PATH, STATE, STATE_PATH
from sample_shop import SOUND_PLAN

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_data
from pytest_driftgate.gates import Gates
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project

ODD_VALUES = [
    None,
    True,
    -1,
    1e308,
    "",
    " ",
    "\x00",
    "\ud800",
    "~nobody/x",
    "../..",
    "a" * 5000,
    [],
    [[]],
    {},
    {"a": 1},
]
WALLS = [
    "`",
    "[",
    "(",
    "*a ",
    "> ",
    "- ",
    "a.",
    "a/",
    "|",
    "<a>",
    " ",
    "a_",
    "1:",
    "`a` and then ",
    "\\",
    "#",
    "=",
    "'",
]


def check(repo, **settings):
    gates = Gates(Project(repo.root, Settings(**settings)))
    gates.run_start_gates(Progress())
    return gates.report()


def with_one_value_replaced(data, chance):
    if not isinstance(data, dict | list) or not data or chance.random() < 0.15:
        return chance.choice(ODD_VALUES)
    key = chance.choice(list(data) if isinstance(data, dict) else range(len(data)))
    changed = data.copy()
    changed[key] = with_one_value_replaced(data[key], chance)
    return changed


@pytest.mark.usefixtures("outside_ci")
def test_any_state_gets_a_verdict_or_a_message(shop):
    chance, verdicts = random.Random(7), 0
    for _ in range(150):
        shop.write({PLAN_PATH: PLAN, STATE_PATH: json.dumps(with_one_value_replaced(STATE, chance))})
        with suppress(InputError):
            verdicts += check(shop, debug_state=STATE_PATH, base="HEAD").rules is not None
    assert 20 < verdicts < 150


@pytest.mark.usefixtures("outside_ci")
def test_any_shuffle_of_a_plan_gets_a_verdict_from_the_rules(shop):
    chance, lines = random.Random(8), PLAN.splitlines()
    for _ in range(40):
        text = "\n".join(line[: chance.choice([None, None, 9, 20])] for line in chance.choices(lines, k=60))
        shop.write({PLAN_PATH: text, STATE_PATH: json.dumps(STATE | {"intensity": "hardened"})})
        assert len(check(shop, debug_state=STATE_PATH, base="HEAD").rules.results) == 17


@pytest.mark.usefixtures("outside_ci")
@pytest.mark.parametrize("piece", WALLS)
def test_a_wall_of_one_mark_is_read(shop, piece):
    """Long enough that runaway backtracking would never end."""
    wall = piece * (500 if "`a`" in piece else 30_000 // len(piece))  # each name is looked up, which is slow
    shop.write({PLAN_PATH: f"{PLAN}\nSee {wall}x\n\n{wall}x\n\n{SOUND_PLAN}", STATE_PATH: json.dumps(STATE)})
    report = check(shop, specs=[PLAN_PATH], debug_state=STATE_PATH, base="HEAD")
    [spec] = report.specs
    hid_the_rest = any("never closed" in note or "too deeply" in note for note in spec.notes)
    assert any(finding.subject == "line_total" for finding in spec.findings) or hid_the_rest
    assert hid_the_rest == (piece in ("`", "- ", "> "))
    assert report.rules.results


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("[" * 51 + "]" * 51, "50 levels"),
        ("a: &a [x]\nb: [" + "*a, " * 21 + "]", "20 aliases"),
        ("a: " + "x" * 5_000_000, "larger than 5 MB"),
    ],
    ids=["object", "depth", "aliases", "size"],
)
def test_yaml_is_refused_past_its_limits(tmp_path, text, cause):
    (tmp_path / "x.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_data(tmp_path / "x.yaml", "state file")
