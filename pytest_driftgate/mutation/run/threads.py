"""Run queues of tasks on threads, no more than a given number at once."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from pytest_driftgate.mutation.budget import Budget, OutOfTime

Task = Callable[[], object]
_SECONDS_BETWEEN_UPDATES = 0.2


@dataclass(frozen=True)
class Queue:
    tasks: Sequence[Task]
    most_threads: int = 1


def run_queues(queues: Sequence[Queue], jobs: int, budget: Budget, show: Task, meanwhile: Task) -> None:
    """`meanwhile` and `show` run on this thread. The first exception ends all the work, and is raised here."""
    slots = threading.Semaphore(jobs)

    def work_off(tasks: deque[Task]) -> None:
        while True:
            with slots:
                try:
                    task = tasks.popleft()
                except IndexError:
                    return
                budget.check()
                task()

    for_each_thread = _deal(queues, jobs)
    with ThreadPoolExecutor(len(for_each_thread) or 1) as threads:
        try:
            pending = {threads.submit(work_off, tasks) for tasks in for_each_thread}
            show()
            meanwhile()
            while pending:
                done, pending = wait(pending, timeout=_SECONDS_BETWEEN_UPDATES, return_when="FIRST_EXCEPTION")
                for future in done:
                    future.result()
                show()
        except OutOfTime:
            raise  # the other threads meet the same deadline
        except BaseException:
            budget.cancel()
            raise


def _deal(queues: Sequence[Queue], jobs: int) -> list[deque[Task]]:
    """The threads of one queue take from the same deque."""
    if jobs == 1 and len(queues) > 1:
        # Take turns, so that both sides get equally far within the budget.
        turns = itertools.zip_longest(*(queue.tasks for queue in queues))
        return [deque(task for turn in turns for task in turn if task)]
    dealt = []
    for queue in queues:
        shared = deque(queue.tasks)
        dealt += [shared] * min(queue.most_threads, jobs, len(shared))
    return dealt
