"""When a run is taken for an unchanged rerun, which records no calls."""

from dataclasses import replace

import pytest
from sample_floor import killed, report_of

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.mutation.store.rerun import Rerun
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.project import Project

pytestmark = pytest.mark.usefixtures("outside_ci")
MEASURED = report_of(killed(1, "n + 1", "n - 1")).mutation
REUSED = replace(MEASURED, reused=1)


def run(shop, result=MEASURED, is_stored=True):
    command = SuiteCommand(shop.repo.root, (), (), cwd_is_importable=True, file_patterns=())
    rerun = Rerun(Project(shop.repo.root, Settings(base=shop.base)), command)
    is_expected = rerun.is_expected
    rerun.learn(result, is_stored=is_stored)
    return is_expected


def test_only_after_a_stored_answer_for_the_same_files(shop):
    shop.start()
    assert [run(shop, is_stored=False), run(shop), run(shop, REUSED), run(shop, REUSED)] == [False, False, True, True]
    shop.touch()
    assert not run(shop)


def test_a_wrong_guess_is_not_made_again(shop):
    shop.start()
    assert [run(shop) for _ in range(4)] == [False, True, False, False]
