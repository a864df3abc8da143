"""Opens the UAT that a tester is to answer now: a first one, one to resume, or a round's."""

from pathlib import Path

from pytest_driftgate.acceptance.qa.gate import qa_objection
from pytest_driftgate.acceptance.records.deviations import unaccepted_deviations
from pytest_driftgate.acceptance.records.known_issues import Registry
from pytest_driftgate.acceptance.records.phase import Phase, Round, plans_in
from pytest_driftgate.acceptance.records.planning import Planning
from pytest_driftgate.acceptance.uat import checkpoints, untested
from pytest_driftgate.acceptance.uat.rounds import is_fixed, open_round, start_next_round
from pytest_driftgate.acceptance.uat.uat_file import IN_PROGRESS, ISSUES_FOUND, Checkpoint, Uat
from pytest_driftgate.errors import MeasureError


def open_uat(planning: Planning, phase: Phase, *, skip_qa: bool) -> Uat:
    """A finished UAT comes back as it is. Where nothing can be answered yet, `MeasureError` gives the next step."""
    state = open_round(phase)
    if state is not None and not is_fixed(state):
        advice = f"Once the issues are fixed, run: driftgate round {phase.argument} --done"
        raise MeasureError(f"{phase.title} is in UAT round {state.number}, at the stage '{state.stage}'. {advice}")
    path = state.path("UAT.md") if state else phase.current_uat or phase.root_uat
    uat = Uat(path) if path.exists() else None
    if uat is not None and uat.status != IN_PROGRESS:
        return uat
    if phase.lone_plan is None and not phase.summaries:
        raise MeasureError(f"{phase.title} has no SUMMARY file, so none of its plans has been carried out.")
    Registry(phase).restore(planning.folder)
    # A round's fixes always outdate the report, so its freshness is left to --drift-acceptance.
    if objection := qa_objection(planning.project, phase, skip_report=skip_qa, need_fresh=state is None):
        raise MeasureError(objection.reason)
    if uat is not None:
        uat.check_readable()
        if not uat.entries:
            raise MeasureError(
                f"{planning.project.relative(path)} is unfinished, but holds no checkpoint. Delete it to start afresh."
            )
        return uat
    return _of_round(planning, phase, state) if state else _first(phase)


def _of_plans(phase: Phase, plans: list[Path]) -> list[Checkpoint]:
    return checkpoints.for_lone_plan(phase.lone_plan) if phase.lone_plan else checkpoints.for_plans(plans)


def _first(phase: Phase) -> Uat:
    plans = [*phase.plans, *(plan for folder in phase.uat_round_folders for plan in plans_in(folder))]
    if not plans:
        raise MeasureError(f"{phase.title} has no PLAN file to take checkpoints from.")
    asks = [*_of_plans(phase, plans), *checkpoints.for_deviations(unaccepted_deviations(phase))]
    return Uat.create(phase.root_uat, phase.number, phase.title, len(plans), asks)


def _of_round(planning: Planning, phase: Phase, state: Round) -> Uat:
    if state.is_legacy and phase.current_uat == phase.root_uat and Uat(phase.root_uat).status == ISSUES_FOUND:
        raise MeasureError(f"{phase.root_uat.name} is archived. {start_next_round(planning, phase)}")
    plans = plans_in(state.folder)
    earlier = phase.current_uat or next(reversed(phase.archived_uats), None)
    issues = Uat(earlier).issues if earlier else []
    fixes = checkpoints.for_plans(plans) or list(checkpoints.for_issues(issues))
    asks = [*fixes, *untested.must_be_tested(phase)] or untested.skipped(phase) or _of_plans(phase, phase.plans)
    asks = list(checkpoints.asked_in_round(asks, state.number))
    state.move_to("verify")
    return Uat.create(state.path("UAT.md"), phase.number, f"{phase.title}, round {state.number}", len(plans), asks)
