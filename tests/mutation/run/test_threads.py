"""Queues of tasks end in good order, however they end."""

import sys
import threading
import time
from contextlib import suppress

import pytest

from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.run.threads import Queue, run_queues


def nothing():
    pass


def run_until_interrupted(at_step):
    """As a signal would, which can come between any two steps of the main thread, the standard library's included."""
    steps = iter(range(at_step))

    def count(frame, event, argument):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return count

    queues = [Queue([lambda: time.sleep(0.002)] * 2) for _ in range(2)]
    with suppress(KeyboardInterrupt, RuntimeError):  # `Thread.start` may turn the one into the other
        sys.settrace(count)
        run_queues(queues, 2, Budget(600), nothing, nothing)
        sys.settrace(None)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # a step may be in a finalizer
def test_an_interrupt_at_any_step_ends_the_run():
    for step in range(0, 900, 3):
        main = threading.Thread(target=run_until_interrupted, args=(step,), daemon=True)
        main.start()
        main.join(timeout=30)
        assert not main.is_alive(), step


def test_the_first_error_is_raised_once_the_other_threads_have_ended():
    budget, has_begun, ended = Budget(600), threading.Event(), []

    def fail():
        has_begun.wait()
        raise KeyError

    def wait_for_the_end():
        has_begun.set()
        try:
            while True:
                budget.check()
                time.sleep(0.001)
        finally:
            ended.append(True)

    with pytest.raises(KeyError):
        run_queues([Queue([fail]), Queue([wait_for_the_end])], 2, budget, nothing, nothing)
    assert ended
