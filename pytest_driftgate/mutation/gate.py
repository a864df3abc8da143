"""The mutation floor from start to end: copy both sides, find the scope, measure it, decide."""

import os
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.blind_spots import blind_spots, left_out
from pytest_driftgate.mutation.budget import Budget, OutOfTime
from pytest_driftgate.mutation.floor import Policy, decide
from pytest_driftgate.mutation.mutants import Generator
from pytest_driftgate.mutation.pairs import Excuses, describe
from pytest_driftgate.mutation.runner.judges import Judges
from pytest_driftgate.mutation.runner.lab import Lab
from pytest_driftgate.mutation.runner.worker import CannotRun
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.suspects import find_suspects
from pytest_driftgate.mutation.scope.targets import Scope, find_scope
from pytest_driftgate.mutation.scope.widen import widen
from pytest_driftgate.mutation.trial import Trial
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict, Side
from pytest_driftgate.sandbox.box import scratch_folder, shadowed_roots
from pytest_driftgate.sandbox.tree import copy_tree


def measure_floor(project: Project, judges: Judges, policy: Policy, progress: Progress) -> MutationResult:
    """Raises `InputError` for bad input. Whatever cannot be measured gives the verdict ERROR."""
    base = None
    try:
        base = project.change.base
        with scratch_folder() as folder:
            result = _measure(project, judges, policy, progress, folder)
    except OutOfTime:
        seconds = project.settings.mutation.budget
        result = _error(f"The budget of {seconds:g} s ran out before there was a verdict. Raise --mutation-budget.")
    except MeasureError as error:
        result = _error(str(error))
    except CannotRun as error:
        result = _error(f"pytest started once in a copy of the project, but not again:\n{error}")
    except OSError as error:
        result = _error(f"Cannot work in a copy of the project: {error}. TMPDIR sets where copies go.")
    return replace(result, base=base, thresholds=policy.thresholds, strict_ratchet=policy.strict_ratchet)


def _error(reason: str) -> MutationResult:
    return MutationResult(MutationVerdict.ERROR, blocked=True, reasons=(reason,))


def _measure(project: Project, judges: Judges, policy: Policy, progress: Progress, folder: Path) -> MutationResult:
    settings, git, change = project.settings.mutation, project.git, project.change
    budget = Budget(settings.budget)
    trees = {Side.PRE: copy_tree(git, folder / "pre", change.base), Side.POST: copy_tree(git, folder / "post")}
    paths = [*git.tracked_files(), *git.untracked_files()]
    sides = Sides(trees[Side.PRE].root, trees[Side.POST].root, paths, change.files, judges.file_patterns)
    import_roots = shadowed_roots(project.root, sides.current_sources)
    lab = Lab(folder, trees, import_roots, judges, budget, settings.jobs or _cores(), progress)

    scope = find_scope(sides, settings.scope)
    followed: set[str] = set()
    if suspects := find_suspects(sides):
        progress.update("finding the code that the edited tests ran")
        followed = widen(scope, suspects, lab)
    if not scope.targets:
        return _without_mutants(scope, policy)

    targets = scope.targets.values()
    functions = {Side.PRE: [t.pre for t in targets if t.pre], Side.POST: [t.post for t in targets]}
    excuses = Excuses(project.approvals.approves, cosmetic=not policy.strict_ratchet)
    with ExitStack() as stack:
        generator = stack.enter_context(closing(Generator(folder / "mutmut", sides.config, budget)))
        runners = {side: stack.enter_context(lab.runner(side, some)) for side, some in functions.items() if some}
        trial = Trial(scope, lab, runners, generator)
        trial.measure()
        trial.confirm(policy, excuses)

    pairs = trial.pairs()
    unmeasured = tuple(dict.fromkeys([*scope.unmeasured, *blind_spots(scope, trial, followed)]))
    if not pairs and not unmeasured:
        return _without_mutants(scope, policy)
    decision = decide([pair.fate for pair in pairs if not excuses.cover(pair)], policy, len(unmeasured))
    return MutationResult(
        decision.verdict,
        blocked=decision.verdict in (MutationVerdict.BLOCK, MutationVerdict.ERROR),
        reasons=decision.reasons,
        pre=decision.pre if trial.base_failure is None else None,
        post=decision.post,
        band=decision.band,
        mutants=tuple(mutant for pair in pairs for mutant in describe(pair, excuses)),
        unmeasured=unmeasured,
        left_out=tuple(left_out(trial)),
    )


def _without_mutants(scope: Scope, policy: Policy) -> MutationResult:
    if not scope.unmeasured:
        reason = "No function that can be mutated has changed, and no test of one was weakened."
        return MutationResult(MutationVerdict.NOTHING_TO_MEASURE, blocked=False, reasons=(reason,))
    decision = decide([], policy, len(scope.unmeasured))
    blocked = decision.verdict is MutationVerdict.BLOCK
    return MutationResult(decision.verdict, blocked, reasons=decision.reasons, unmeasured=tuple(scope.unmeasured))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
