"""Rounds of remediation: opening one, moving it on, and its cap."""

from pytest_driftgate.acceptance.phase import UAT_STATE_FILE, Phase, Round, is_finished, summaries_in, write_stage
from pytest_driftgate.acceptance.planning import Planning
from pytest_driftgate.acceptance.uat import COMPLETE, ISSUES_FOUND, Uat
from pytest_driftgate.errors import MeasureError

_NEXT_QA_STAGE = {"plan": "execute", "execute": "verify", "verify": "done"}
_NEXT_UAT_STAGE = {"research": "plan", "plan": "execute", "execute": "done", "fix": "done"}


def open_round(phase: Phase) -> Round | None:
    state = phase.uat_round
    return state if state is not None and state.stage != "verified" else None


def is_fixed(state: Round) -> bool:
    """Ready to be tested again."""
    summaries = summaries_in(state.folder) if state.stage == "execute" else []
    return state.stage in ("done", "verify") or (bool(summaries) and all(map(is_finished, summaries)))


def start_next_round(planning: Planning, phase: Phase) -> str:
    """Refused, with nothing written, past the cap. The oldest layout first moves its UAT out of the way."""
    state, cap = phase.uat_round, planning.round_cap
    number = (state.number if state else len(phase.archived_uats)) + 1
    if cap is not None and number > cap:
        raise MeasureError(
            f"Reached the maximum of {cap} UAT remediation rounds. Review the issues by hand, or raise "
            f"{'the setting max_rounds' if cap == planning.project.settings.max_rounds else 'max_uat_remediation_rounds in config.json'}."
        )
    if state is not None and state.is_legacy and phase.current_uat == phase.root_uat:
        archive = phase.folder / f"{phase.number}-UAT-round-{state.number:02}.md"
        if archive.exists():
            raise MeasureError(f"{archive} exists already, so {phase.root_uat.name} cannot be archived there.")
        phase.root_uat.rename(archive)
    values = {"stage": "research", "round": f"{number:02}", "layout": "round-dir"}
    write_stage(phase.folder / UAT_STATE_FILE, values, state.values if state else {})
    (phase.folder / f"remediation/uat/round-{number:02}").mkdir(exist_ok=True)
    return f"Round {number} is open. Fix the issues, then run: driftgate round {phase.argument} --done"


def close_round(planning: Planning, phase: Phase, uat: Uat) -> str | None:
    """After the UAT of an open round has ended. A first UAT writes no state."""
    state = open_round(phase)
    if state is None or uat.path != state.path("UAT.md"):
        return None
    if uat.status == COMPLETE:
        state.move_to("verified")
    return start_next_round(planning, phase) if uat.status == ISSUES_FOUND else None


def advance(planning: Planning, phase: Phase, *, to_done: bool) -> str:
    qa, said = phase.qa_round, []
    if qa is not None and qa.stage != "done":
        stage = "done" if qa.stage == "verify" else "verify" if to_done else _NEXT_QA_STAGE[qa.stage]
        if stage == "done" and not qa.path("VERIFICATION.md").exists():
            raise MeasureError(f"QA round {qa.number} has no report yet. Run: pytest --drift-qa={phase.argument}")
        qa.move_to(stage)
        return f"QA round {qa.number} is at the stage '{stage}'."
    if open_round(phase) is None:
        if phase.current_uat is None or Uat(phase.current_uat).status != ISSUES_FOUND:
            raise MeasureError(f"{phase.title} has no UAT with issues, so there is nothing to remediate.")
        said = [start_next_round(planning, phase)]
    state = open_round(phase)
    if state is None or (said and not to_done):
        return said[0]
    stage = "done" if to_done and state.stage in _NEXT_UAT_STAGE else _NEXT_UAT_STAGE.get(state.stage, state.stage)
    state.move_to(stage)
    following = f"driftgate {'round' if stage in _NEXT_UAT_STAGE else 'verify'} {phase.argument}"
    return f"Round {state.number} is at the stage '{stage}'. Next: {following}"
