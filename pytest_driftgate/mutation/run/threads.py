"""Run queues of tasks on threads, no more than a given number at once."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue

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
    # Not futures: an interrupt that lands in `wait` leaves their locks held, and the threads could never end.
    ends: SimpleQueue[BaseException | None] = SimpleQueue()

    def work_off(tasks: deque[Task]) -> None:
        try:
            while _run_the_next(tasks, slots, budget):
                pass
        except BaseException as error:
            ends.put(error)
        else:
            ends.put(None)

    started = []
    try:
        for tasks in _deal(queues, jobs):
            thread = threading.Thread(target=work_off, args=(tasks,), daemon=True)
            thread.start()
            started.append(thread)
        show()
        meanwhile()
        for _ in started:
            _wait_for_one(ends, show)
    except OutOfTime:
        raise  # the other threads meet the same deadline
    except BaseException:
        budget.cancel()
        raise
    finally:
        for thread in started:
            thread.join()


def _run_the_next(tasks: deque[Task], slots: threading.Semaphore, budget: Budget) -> bool:
    """False once there is none."""
    with slots:
        try:
            task = tasks.popleft()
        except IndexError:
            return False
        budget.check()
        task()
    return True


def _wait_for_one(ends: SimpleQueue[BaseException | None], show: Task) -> None:
    while True:
        try:
            error = ends.get(timeout=_SECONDS_BETWEEN_UPDATES)
        except Empty:
            show()
            continue
        if error is not None:
            raise error
        show()
        return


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
