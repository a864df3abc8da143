"""Overrides of a rule, from the plan and from the state. One with no justification does nothing."""

import re

from pytest_driftgate.plan.model import BlockKind, Plan
from pytest_driftgate.plan.parse import parse_plan
from pytest_driftgate.plan.parts import sections_titled
from pytest_driftgate.rules.state import State

_LINE = re.compile(
    r"^[\W_]{0,6}(?:override\W{1,4})?ignore drift rule #?(\d{1,6})[*_`\" ]*[:—–-]"
    r"(.*(?:\n(?!\W{0,6}(?:override\W+)?ignore drift).*)*)",
    re.IGNORECASE | re.MULTILINE,
)


def overrides_of(plan: Plan, state: State) -> dict[int, str]:
    written = (found for block in plan.blocks if block.kind is BlockKind.TEXT for found in _LINE.findall(block.text))
    stored = ((number, why) for category, why in state.overrides for number in re.findall(r"^\D*(\d{1,6})", category))
    cleaned = ((int(number), " ".join(why.split()).strip("*_` ")) for number, why in (*stored, *written))
    return {number: why for number, why in cleaned if re.search(r"\w", re.sub(r"<[^>]*>", "", why))}


def without_own_output(plan: Plan) -> Plan:
    """A '## Drift check' section records an earlier verdict, and is no evidence for this one."""
    lines = list(plan.lines)
    for section in sections_titled(plan, "drift check"):
        later = (other.line for other in plan.sections if other.line > section.line and section not in other.lineage())
        end = next(later, len(lines) + 1)
        lines[section.line - 1 : end - 1] = [""] * (end - section.line)
    return plan if tuple(lines) == plan.lines else parse_plan(plan.path, "\n".join(lines))
