"""What a plan says of its own state."""

import re

from pytest_driftgate.plan.model import Block, BlockKind, Plan

_STATUS_LINE = re.compile(r"(?:^|\|)[\W_]{0,6}status[*_ ]{0,4}[:|](.{0,80})", re.IGNORECASE | re.MULTILINE)
_DONE = re.compile(
    r"[\W_]*(done|completed?|shipped|(?:implemented|finished)(?=\W*$|\W+(?:(?:on|in|via) \W?)?(?:PR\b|v?\d)))\b"
    r"(?!\s+(?:when|once|except|up to)\b)",
    re.IGNORECASE,
)
_GIVEN_UP = re.compile(r"[\W_]*(superseded|cancell?ed|abandoned|rejected|obsolete|withdrawn)\b", re.IGNORECASE)


def done_status(plan: Plan) -> str | None:
    """The word by which a plan says that it is finished. A task's own status line does not count."""
    return _word(_DONE, plan)


def given_up_status(plan: Plan) -> str | None:
    """The word by which a plan says that it will not be carried out."""
    return _word(_GIVEN_UP, plan)


def has_ended(plan: Plan) -> bool:
    return bool(done_status(plan) or given_up_status(plan))


def _word(pattern: re.Pattern[str], plan: Plan) -> str | None:
    found = pattern.match(_first_status(plan) or "")
    return found[1].lower() if found else None


def _first_status(plan: Plan) -> str | None:
    if "status" in plan.front_matter:
        return str(plan.front_matter["status"])
    for block in plan.blocks:
        status = _status_in(block)
        if status is not None:
            return status
    return None


def _status_in(block: Block) -> str | None:
    section = block.section
    if section.title.strip("*: ").lower() == "status" and section.level <= 2:
        return block.text if block.kind is BlockKind.TEXT else None
    is_under_the_title = section.level <= 1 and block.kind is not BlockKind.FENCE
    is_a_main_heading = section.level == 2 and block.kind is BlockKind.HEADING
    if not is_under_the_title and not is_a_main_heading:
        return None
    line = _STATUS_LINE.search(block.text)
    return line[1] if line else None
