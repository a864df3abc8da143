"""Rule 15: the regression test fails with this bug's own symptom before the fix, and passes after it."""

import re
from collections.abc import Iterator, Sequence

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.results.mutation import refusal_advice
from pytest_driftgate.rules.paths import clean_path
from pytest_driftgate.rules.regression.run import run_on_both_sides
from pytest_driftgate.rules.regression.symptom import shows_symptom
from pytest_driftgate.rules.regression.text import check_signature_agrees, check_test_text
from pytest_driftgate.rules.rule import Advice, Case, Unchecked, Waiting
from pytest_driftgate.sandbox.test_run import TestOutcome

_RED = ("failed", "error", "timeout")
_IMPORT_ERROR = re.compile(r"\b(?:ImportError|ModuleNotFoundError)\b")
_IMPORT_HINT = "\nIt must run on the old code too, so it cannot import what the fix adds."
_ENDINGS = {
    "skipped": "is skipped",
    "xfail": "is marked xfail",
    "error": "cannot run",
    "failed": "fails",
    "timeout": "does not end",
}


def check_regression_test(case: Case) -> Iterator[str]:
    project, state = case.project, case.state
    tests = [(clean_path(project, test), test.partition("::")[2]) for test in state.red_tests]
    faults = list(_faults_of_state(case, tests))
    yield from faults
    yield from check_signature_agrees(case)
    if faults:
        return
    yield from check_test_text(case, tests)

    if case.invocation is None:
        raise Unchecked("The test was read, but not run. It runs under pytest.")
    if project.settings.mutation.snapshot:
        raise Waiting("The test was read. It runs once the fix is made.")
    try:
        before, after = run_on_both_sides(project, case.invocation, tests)
    except MeasureError as error:
        raise Unchecked(f"The test could not be run. {error}") from error

    symptom = state.signature["actual_output"]
    proofs = [outcome for outcome in before if shows_symptom(outcome, symptom)]
    # Once the base has shown the bug, a write that was refused there takes nothing from the proof.
    for outcome in after if proofs else (*after, *before):
        if outcome.refused:
            raise Unchecked(f"{outcome.node_id or 'The test'} cannot run, as {refusal_advice(outcome.refused)}.")
    yield from _judge_runs(before, after, proofs, symptom)


def _faults_of_state(case: Case, tests: Sequence[tuple[str, str]]) -> Iterator[str]:
    project = case.project
    name = project.relative(case.state.path)
    if not tests:
        yield f"{name}: red_test_path must name the regression test."
    if not case.state.signature.get("actual_output"):
        yield f"{name}: bug_signature must give actual_output."
    for path, _ in tests:
        file = project.locate(path)
        if not (file.exists() and file.is_relative_to(project.root)):
            yield f"{name}: the regression test {path} does not exist in the project."


def _unsound(after: Sequence[TestOutcome], proven: set[str]) -> list[TestOutcome]:
    """The tests that had to pass on the work tree and did not, one outcome for each."""
    by_name = {}
    for outcome in after:
        # Another test of the same file may be skipped for a reason of its own. None may fail.
        must_pass = outcome.status in _RED or not proven or _name(outcome) in proven
        if must_pass and outcome.status != "passed":
            by_name[_name(outcome)] = outcome
    return list(by_name.values())


def _judge_runs(
    before: Sequence[TestOutcome], after: Sequence[TestOutcome], proofs: Sequence[TestOutcome], symptom: str
) -> Iterator[str]:
    proven = {_name(outcome) for outcome in proofs}
    unsound = _unsound(after, proven)
    for outcome in unsound[:3]:
        name = outcome.node_id or "the test"
        yield f"On the work tree {name} {_ENDINGS[outcome.status]}, and must pass.{_quote(outcome)}"
    absent = proven - {_name(outcome) for outcome in after}
    if absent and not unsound:
        yield f"On the work tree {min(absent)} does not run, and must pass."

    wrong = next((outcome for outcome in before if outcome.status in _RED), None)
    if proofs:
        yield Advice(f"On the base {proofs[0].node_id} fails as the signature says.{_side_by_side(symptom, proofs[0])}")
    elif wrong is not None:
        hint = _IMPORT_HINT if _IMPORT_ERROR.search(wrong.message) else ""
        name = wrong.node_id or "the test"
        yield f"On the base {name} fails, but not with the bug's symptom.{_side_by_side(symptom, wrong)}{hint}"
    elif any(outcome.status == "passed" for outcome in before):
        yield (
            "On the base the regression test passes, so it does not show the bug. "
            "If the base holds the fix, name an earlier one with --drift-base."
        )
    elif not unsound:
        yield f"On the base the regression test {_ENDINGS[before[0].status]}, so it does not show the bug."


def _name(outcome: TestOutcome) -> str:
    """A parameter's id may differ from run to run."""
    return outcome.node_id.partition("[")[0]


def _first_lines(text: str) -> str:
    lines = [line[:200] for line in text.splitlines() if line.strip()]
    return "\n            ".join(lines[:3])


def _quote(outcome: TestOutcome) -> str:
    return f"\n  actual:   {_first_lines(outcome.message)}" if outcome.message else ""


def _side_by_side(symptom: str, outcome: TestOutcome) -> str:
    return f"\n  expected: {_first_lines(symptom)}{_quote(outcome)}"
