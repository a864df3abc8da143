"""Which phase to verify when none is named."""

from itertools import takewhile

from pytest_driftgate.acceptance.records.phase import Phase
from pytest_driftgate.acceptance.uat.rounds import is_fixed, open_round
from pytest_driftgate.acceptance.uat.uat_file import COMPLETE, IN_PROGRESS, ISSUES_FOUND, Uat


def next_phase(phases: list[Phase]) -> Phase | None:
    """The first that fits, in order of urgency."""
    status = {phase: _uat_status(phase) for phase in phases}
    untested = [phase for phase in phases if status[phase] is None]
    built = [phase for phase in phases if phase.is_built]
    leading = list(takewhile(built.__contains__, phases))  # an earlier phase that is not built comes first

    with_issues = [phase for phase in leading if status[phase] == ISSUES_FOUND]
    if with_issues:
        state = open_round(with_issues[0])
        if state is not None and is_fixed(state) and not any(map(_is_in_qa_round, untested)):
            return with_issues[0]
    else:
        for phase in leading:
            if status[phase] == IN_PROGRESS:
                return phase
    for phase in built:
        if status[phase] in (None, IN_PROGRESS):
            return phase
    for phase in untested:
        if phase.summaries:  # partly built
            return phase
    return next((phase for phase in built if status[phase] == COMPLETE and _retests_skips(phase)), None)


def _uat_status(phase: Phase) -> str | None:
    path = phase.current_uat
    return Uat(path).status if path else None


def _is_in_qa_round(phase: Phase) -> bool:
    return phase.qa_round is not None and phase.qa_round.stage != "done"


def _retests_skips(phase: Phase) -> bool:
    state = open_round(phase)
    return state is not None and is_fixed(state) and not state.path("UAT.md").exists()
