"""The runner's decisions, on a worker that plays a script and starts no process."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from pytest_driftgate.mutation.gate import is_repeatable
from pytest_driftgate.mutation.generate.mutants import identify
from pytest_driftgate.mutation.run.killer_order import Hints, KillerOrder
from pytest_driftgate.mutation.run.preload import Preload
from pytest_driftgate.mutation.run.probes import Probes
from pytest_driftgate.mutation.run.request import Result, Run, Way
from pytest_driftgate.mutation.run.side_runner import SideRunner
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.run.worker import AssertMode
from pytest_driftgate.mutation.source import SourceFile
from pytest_driftgate.mutation.suite import CollectedTest, SuiteCommand
from pytest_driftgate.results.mutation import Cause, MutationResult, MutationVerdict, Side, Unmeasured
from pytest_driftgate.sandbox.limits import Usage

[FEE] = SourceFile("shop.py", b"def fee(n):\n    return n + 1\n").functions
[MUTANT] = identify(FEE, [(1, 1, ["    return n - 1"])])
PROBES = Probes([FEE])
HITS = PROBES.of_function(FEE)


@dataclass
class Moment:
    """What a scripted test can see."""

    mutated: bool
    earlier: list[str]
    seconds_allowed: float
    way: Way


@dataclass
class FakeWorker:
    script: dict
    """For each test, a function from a `Moment` to its outcome, or to a whole `Result`."""
    requests: list = field(default_factory=list)
    asserts: AssertMode = field(default_factory=AssertMode)
    import_hits: frozenset = frozenset()
    can_fork: bool = True
    collection_errors: tuple = ()
    rechecks: bool = False
    startup_seconds: float = 1.0
    peak: Usage = field(default_factory=Usage)
    preload: Preload = field(default_factory=Preload)

    def start(self):
        self.tests = [CollectedTest(key, key, key, ["test_shop.py"], [], [], True) for key in self.script]

    def run(self, request, imported=False):
        self.requests.append(request)
        run = Run(request.way, request.tests)
        for key in self.script if request.tests is None else request.tests:
            if key in request.skip:
                continue
            moment = Moment(request.mutant is MUTANT, list(run.results), request.limit(key), request.way)
            result = self.script[key](moment)
            run.results[key] = Result(result, 0.01, HITS) if isinstance(result, str) else result
            if run.results[key].is_red and not request.keep_going:
                run.rechecked = self.rechecks and key in request.recheck
                break
        return run


def start(script, side=Side.POST, hints=None, shortcuts=True, **traits):
    worker = FakeWorker(script, **traits)
    command = SuiteCommand(Path(), (), (), True, (), dict.fromkeys(script, 0.01), shortcuts=shortcuts)
    tests = SideTests(lambda traces: worker, command, PROBES, Usage())
    tests.collect()
    tests.unmutated = tests.unmutated_runner.trace()
    worker.requests.clear()
    return SideRunner(side, tests, hints or Hints()), worker


def judged(script, **options):
    runner, _ = start(script, **options)
    while runner.verdict(MUTANT) is None:
        runner.judge(MUTANT)
        for audit in runner.audits():
            audit()
    verdict = runner.verdict(MUTANT)
    return verdict.status, verdict.killer, runner.tests.flaky


def kills(moment):
    return "failed" if moment.mutated else "passed"


def notices_nothing(moment):
    return "passed"


def elsewhere(moment):
    return Result("passed")


def in_turn(*outcomes):
    """The last one goes on for ever."""
    turns = itertools.chain(outcomes, itertools.repeat(outcomes[-1]))
    return lambda moment: next(turns)


def test_tests_that_only_pass_in_their_own_order_do_not_bring_in_the_whole_suite():
    script = {"b": lambda moment: "failed" if "a" in moment.earlier else "passed", "a": notices_nothing}
    runner, worker = start(script | {"c": elsewhere})
    runner.judge(MUTANT)
    assert (runner.verdict(MUTANT).status, runner.tests.flaky) == ("survived", set())
    assert (list(worker.requests[0].tests), list(worker.requests[-1].tests)) == (["a", "b"], ["b", "a"])


def test_a_kill_is_repeated_and_has_a_control():
    runner, worker = start({"a": notices_nothing, "b": kills})
    runner.judge(MUTANT)
    assert runner.verdict(MUTANT).killer == "b"
    runs = [(request.mutant is not None, list(request.tests)) for request in worker.requests]
    assert runs == [(True, ["a", "b"]), (False, ["b"]), (True, ["b"])]


def test_a_kill_that_its_own_fork_has_rechecked_needs_only_the_control():
    runner, worker = start({"b": kills}, rechecks=True)
    runner.judge(MUTANT)
    assert runner.verdict(MUTANT).killer == "b"
    assert [request.mutant is not None for request in worker.requests] == [True, False]


def test_a_recheck_does_not_outweigh_a_failed_control():
    assert judged({"a": in_turn("passed", "failed")}, rechecks=True) == ("inconclusive", None, {"a"})


def test_another_test_comes_before_a_second_row_of_the_same():
    runner, worker = start(dict.fromkeys(["a#0", "a#1", "a#2", "b#0"], notices_nothing))
    runner.judge(MUTANT)
    assert worker.requests[0].tests == ["a#0", "b#0", "a#1", "a#2"]


def test_many_small_batches_earn_a_second_worker():
    runner, _ = start({"a": kills})
    workers = [runner.useful_workers([MUTANT] * 10) for _ in range(10)]
    assert (workers[0], workers[-1]) == (1, 2)


def test_a_mutant_that_no_test_reaches_is_not_run():
    runner, worker = start({"a": elsewhere})
    runner.judge(MUTANT)
    assert (runner.verdict(MUTANT).status, worker.requests) == ("no_tests", [])


def test_a_failure_that_does_not_repeat_makes_the_test_flaky_and_the_mutant_inconclusive():
    assert judged({"a": in_turn("passed", "failed", "passed")}) == ("inconclusive", None, {"a"})


def test_another_test_can_still_kill_beside_a_flaky_one():
    assert judged({"a": in_turn("passed", "failed", "passed"), "b": kills}) == ("killed", "b", {"a"})


def test_the_audit_withdraws_a_kill_by_a_test_that_has_gone_bad():
    unmutated, first, control, from_then_on = "passed", "failed", "passed", "failed"
    assert judged({"a": in_turn(unmutated, first, control, from_then_on)}) == ("inconclusive", None, {"a"})


def test_a_killer_that_needs_an_earlier_test_is_repeated_after_it():
    def after_a(moment):
        return kills(moment) if "a" in moment.earlier else "failed"

    assert judged({"a": notices_nothing, "b": after_a}) == ("killed", "b", set())


def test_a_test_that_needs_one_outside_the_selection_sends_the_mutant_to_the_whole_suite():
    def after_a(moment):
        return "passed" if "a" in moment.earlier else "failed"

    assert judged({"a": elsewhere, "b": after_a}) == ("survived", None, set())


def test_an_endless_mutant_is_a_timeout():
    assert judged({"a": lambda moment: "timeout" if moment.mutated else "passed"}) == ("timeout", "a", set())


def test_a_slow_machine_gets_more_time_and_makes_no_kill():
    assert judged({"a": lambda moment: "timeout" if moment.seconds_allowed < 4 else "passed"})[0] == "survived"


def test_a_red_test_casts_doubt_on_a_survivor_only_in_the_work_tree():
    script = {"a": notices_nothing, "b": lambda moment: "failed"}
    assert [judged(script, side=side)[0] for side in Side] == ["survived", "inconclusive"]


def test_the_base_takes_the_work_trees_killer_first_and_does_not_repeat_it():
    hints = Hints()
    start({"z": kills}, hints=hints)[0].judge(MUTANT)
    base, worker = start({"a": kills, "z": kills}, Side.PRE, hints)
    base.judge(MUTANT)
    assert base.verdict(MUTANT).killer == "z"
    assert sum(request.mutant is not None for request in worker.requests) == 1


def reads_a_table(moment):
    return Result(kills(moment))


def test_without_shortcuts_what_runs_at_import_faces_the_whole_suite_in_a_new_process():
    runner, worker = start({"a": notices_nothing, "b": reads_a_table}, shortcuts=False, import_hits=frozenset(HITS))
    runner.judge(MUTANT)
    assert runner.verdict(MUTANT).killer == "b"
    assert {request.way for request in worker.requests} == {Way.NEW_PROCESS}


@pytest.mark.parametrize(("among", "faced"), [(None, None), (["b"], ["b"])])
def test_a_survivor_that_runs_at_import_faces_the_other_tests_when_asked(among, faced):
    runner, _ = start({"a": notices_nothing, "b": reads_a_table}, import_hits=frozenset(HITS))
    runner.judge(MUTANT)
    assert not runner.is_confirmed(MUTANT)
    assert runner.clear_of_hidden_paths([MUTANT], among) == {MUTANT: faced}
    runner.confirm(MUTANT, faced)
    assert runner.verdict(MUTANT).killer == "b"


def test_a_swap_alone_does_not_kill_what_runs_at_import():
    def disagrees_with_the_table(moment):
        return kills(moment) if moment.way is Way.FORK else "passed"

    assert judged({"a": disagrees_with_the_table}, import_hits=frozenset(HITS)) == ("survived", None, set())


def test_a_test_that_fails_in_every_early_fork_gets_a_new_process():
    def dislikes_early_forks(moment):
        return "failed" if moment.way in (Way.OWN_FILES, Way.ALL_FILES) else kills(moment)

    assert judged({"a": dislikes_early_forks}, import_hits=frozenset(HITS)) == ("killed", "a", set())


@pytest.mark.parametrize("seconds_of_a_bystander", [0.01, 500])
@pytest.mark.parametrize("without_the_filler", [Result("passed", 0.01, HITS), Result("failed")], ids=["cache", "state"])
def test_a_hidden_path_is_followed_however_slow_the_suite(seconds_of_a_bystander, without_the_filler):
    def reads(moment):
        return Result(kills(moment)) if "fills" in moment.earlier else without_the_filler

    def bystander(moment):
        return Result("passed", seconds_of_a_bystander)

    runner, _ = start({"fills": notices_nothing, "reads": reads, "other": bystander})
    runner.judge(MUTANT)
    assert runner.verdict(MUTANT).status == "survived"
    for mutant, keys in runner.clear_of_hidden_paths([MUTANT]).items():
        runner.confirm(mutant, keys)
    assert runner.verdict(MUTANT).killer == "reads"


def test_with_no_hidden_path_one_run_of_the_later_tests_confirms_a_survivor():
    runner, worker = start({"before": elsewhere, "a": notices_nothing, "after": elsewhere})
    runner.judge(MUTANT)
    assert runner.clear_of_hidden_paths([MUTANT]) == {}
    assert runner.verdict(MUTANT).confirmed
    assert [list(request.tests) for request in worker.requests] == [["a"], ["after"]]


@pytest.mark.parametrize(
    ("cause", "is_kept"), [(Cause.CODE, True), (Cause.BUDGET, False), (Cause.TESTS_CANNOT_RUN, False)]
)
def test_the_cause_and_not_the_wording_decides_whether_a_result_is_kept(cause, is_kept):
    place = Unmeasured("shop.py", 1, "get_budget yields no mutant", cause)
    assert is_repeatable(MutationResult(MutationVerdict.WARN, False, unmeasured=(place,))) is is_kept


def test_a_test_that_the_change_wrote_goes_first():
    runner, worker = start({"a": kills, "z": kills}, hints=Hints({("test_shop.py", "z")}))
    runner.judge(MUTANT)
    assert list(worker.requests[0].tests) == ["z", "a"]


@pytest.mark.parametrize(("seconds", "killer"), [(0, None), (0.045, None), (1, "e")])
def test_likely_killers_are_tried_for_as_long_as_is_allowed(seconds, killer):
    runner, _ = start(dict.fromkeys("abcd", notices_nothing) | {"e": kills})
    runner.try_likely_killers(MUTANT, seconds)
    verdict = runner.verdict(MUTANT)
    assert (verdict and verdict.killer) == killer


def test_a_test_that_is_asked_for_follows_the_likely_killers():
    runner, worker = start(dict.fromkeys("abcd", notices_nothing) | {"e": kills})
    runner.try_likely_killers(MUTANT, 0, also={"e", "gone"})
    assert (worker.requests[0].tests, runner.verdict(MUTANT).killer) == (["a", "b", "c", "e"], "e")


def test_a_test_that_fails_alone_is_tried_last_from_then_on():
    script = {"b": kills, "a": lambda moment: "passed" if "b" in moment.earlier and not moment.mutated else "failed"}
    runner, _ = start(script)
    order = KillerOrder(runner.tests, Hints(), Side.POST)
    assert order.best_first(MUTANT, script) == ["a", "b"]
    runner.judge(MUTANT)
    assert order.best_first(MUTANT, script) == ["b", "a"]


@pytest.mark.parametrize(("in_the_work_tree", "runs_at_the_base"), [("timeout", 1), ("failed", 2)])
def test_a_timeout_at_the_base_is_repeated_unless_its_twin_timed_out(in_the_work_tree, runs_at_the_base):
    hints = Hints()
    judged({"a": lambda moment: in_the_work_tree if moment.mutated else "passed"}, hints=hints)
    base, worker = start({"a": lambda moment: "timeout" if moment.mutated else "passed"}, Side.PRE, hints)
    base.judge(MUTANT)
    assert base.verdict(MUTANT).status == "timeout"
    assert sum(request.mutant is MUTANT for request in worker.requests) == runs_at_the_base
