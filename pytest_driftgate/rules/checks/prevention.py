"""Rule 17: a bug that matters gets a task on preventing the next one."""

from collections.abc import Iterator

from pytest_driftgate.plan.tasks import Task
from pytest_driftgate.rules.rule import Case
from pytest_driftgate.rules.state import Intensity


def check_prevention(case: Case) -> Iterator[str]:
    is_hardened = case.state.intensity is Intensity.HARDENED
    has_task = any(Task(section).id == "t0b" for section in case.plan.sections)
    if (is_hardened or case.state.risk != "low") and not has_task:
        why = "a hardened fix" if is_hardened else f"a bug of {case.state.risk.upper()} risk"
        yield case.at(1, f"{why} needs a heading '### T0b — prevention-design-{case.state.slug}'.")
