"""`--mutation-snapshot`: measure the work tree before a fix, as the base of a later run."""

from contextlib import suppress

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.compare.blind_spots import left_out
from pytest_driftgate.mutation.compare.describe import SurvivorExemptions, describe
from pytest_driftgate.mutation.compare.pairs import Judged, Pair
from pytest_driftgate.mutation.context import FloorContext
from pytest_driftgate.mutation.exempt.table import Exemptions
from pytest_driftgate.mutation.generate.generator import CannotMutate
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.store.inputs import digest
from pytest_driftgate.mutation.store.snapshot import write_snapshot
from pytest_driftgate.repo.change import changed_files
from pytest_driftgate.repo.paths import covers
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict, Score, Side
from pytest_driftgate.sandbox.workspace import open_workspace


def record_snapshot(context: FloorContext) -> MutationResult:
    project = context.project
    name, head = str(project.settings.mutation.snapshot), str(project.git.head)
    with open_workspace(project) as workspace:
        # The tree plays the base's part, where a red test is left out and casts no doubt on a survivor.
        tree = workspace.copy_tree("pre")
        differing = changed_files(project.git, head, project.is_ours)
        sides = context.set_up(workspace, dict.fromkeys(Side, tree), ())
        paths = sides.current_sources
        if project.implicated:
            paths = [path for path in paths if any(covers(entry, path) for entry in project.implicated)]
        functions = [f for file in filter(None, map(sides.pre.get, paths)) for f in file.functions if not f.is_stub]
        mutants: list[Mutant] = []
        key = digest("snapshot", context.inputs.of_work_tree)
        with context.judging({Side.PRE: functions}, {Side.PRE: key}, known={}) as (cached, generator):
            for function in functions:
                with suppress(CannotMutate):  # the later run names it, if it is in scope then
                    mutants += generator.mutants(function)
            cached.expect({Side.PRE: mutants})
            cached.judge("mutants of the snapshot", {Side.PRE: mutants})
            if cached.base_failure is not None:
                raise MeasureError(f"pytest cannot run in a copy of the work tree: {cached.base_failure}")
            judged = [Judged(mutant, entry) for mutant in mutants if (entry := cached.entry(Side.PRE, mutant))]
        write_snapshot(project.locate(name), head, tree.root, differing, cached.outcomes[Side.PRE])
    score = Score(sum(one.status.is_kill for one in judged), len(judged))
    exemptions = SurvivorExemptions(project.approvals.approves, Exemptions(project.root), strict=True)
    return MutationResult(
        MutationVerdict.RECORDED,
        blocked=False,
        base=head,
        reasons=(f"{score.show()} killed before the fix. Once it is made, run with --mutation-baseline={name}",),
        pre=score,
        mutants=tuple(row for one in judged for row in describe(Pair(one, None, in_changed_code=False), exemptions)),
        left_out=tuple(left_out(cached)),
        fence=workspace.fence.layers,
    )
