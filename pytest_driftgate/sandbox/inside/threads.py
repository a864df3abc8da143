"""A fork has none of the other threads of its process. Tell those that the project started from the rest."""

import functools
import os
import sys
import threading
import traceback

from .reach import is_project_file


class Threads:
    def __init__(self, root: str) -> None:
        self._of_plugins: list[threading.Thread] = []
        real_start = threading.Thread.start

        @functools.wraps(real_start)
        def start(thread: threading.Thread) -> None:
            if self._is_watching:
                files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())]
                if not any(is_project_file(file, root) for file in files):
                    self._of_plugins.append(thread)
            real_start(thread)

        self._is_watching = True
        threading.Thread.start = start  # type: ignore[method-assign,assignment]

    def stop_watching(self) -> None:
        """Whatever starts from now on is the project's."""
        self._is_watching = False

    def allow_a_fork(self) -> bool:
        """A thread of the project's may run its code, and a test need not fail for the lack of that."""
        harmless = {threading.get_ident(), *(thread.ident for thread in self._of_plugins)}
        return hasattr(os, "fork") and sys._current_frames().keys() <= harmless


def may_have_threads() -> bool:
    """Native ones too, such as a library's pool. Only Linux tells."""
    try:
        return len(os.listdir("/proc/self/task")) > 1
    except OSError:
        return True
