"""Which phase to verify when none is named."""

from itertools import takewhile

from pytest_driftgate.acceptance.records.phase import Phase
from pytest_driftgate.acceptance.uat.rounds import is_fixed, open_round
from pytest_driftgate.acceptance.uat.uat_file import COMPLETE, IN_PROGRESS, ISSUES_FOUND, Uat


def next_phase(phases: list[Phase]) -> Phase | None:
    status = {phase: Uat(path).status if (path := phase.current_uat) else None for phase in phases}
    built = [phase for phase in phases if phase.is_built]
    leading = list(takewhile(built.__contains__, phases))  # an earlier phase that is not built comes first
    with_issues = [phase for phase in leading if status[phase] == ISSUES_FOUND]
    in_qa_round = any(status[p] is None and p.qa_round is not None and p.qa_round.stage != "done" for p in phases)
    choices = (
        [phase for phase in with_issues[:1] if not in_qa_round and (state := open_round(phase)) and is_fixed(state)],
        [phase for phase in leading if status[phase] == IN_PROGRESS and not with_issues],
        [phase for phase in built if status[phase] in (None, IN_PROGRESS)],
        [phase for phase in phases if status[phase] is None and phase.summaries],
        [phase for phase in built if status[phase] == COMPLETE and _retests_skips(phase)],
    )
    return next((choice[0] for choice in choices if choice), None)


def _retests_skips(phase: Phase) -> bool:
    state = open_round(phase)
    return state is not None and is_fixed(state) and not state.path("UAT.md").exists()
