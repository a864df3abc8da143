"""Replace pytest's test loop with one that runs the tests that the controller asks for."""

import gc
import os
import select
import signal
import sys
import threading
from collections import Counter
from contextlib import suppress
from time import perf_counter
from typing import Any

import pytest

from .channel import Channel
from .children import Orphans, confine_signals
from .neutral_options import set_options
from .reach import CACHE_TYPE, Hits, Reach
from .refusals import Refusals
from .source_reads import OriginalText
from .swap import LiveFunctions

_OPTIONS = {"maxfail": 0, "continue_on_collection_errors": True, "tbstyle": "native", "showlocals": False}
_SPARE_FILE_BYTES = 2**32


class Server:
    def __init__(self, channel: Channel, setup: dict[str, Any], gc_threshold: tuple[int, ...]) -> None:
        self._gc_threshold = gc_threshold
        self._our_threshold = gc.get_threshold()
        self._caches: list[Any] | None = None
        self._channel = channel
        self._setup = setup
        self._hits = Hits(setup["hits"]) if setup["hits"] else None
        self._keys: dict[pytest.Item, str] = {}
        self._seen: Counter[str] = Counter()
        self._errors: list[str] = []
        self._outcome = "passed"
        self._refusals = Refusals()
        self._cwd = ""

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        set_options(config, _OPTIONS)
        config.pluginmanager.register(self._refusals)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        # Parameter ids can differ between processes; the position among a test's parameters does not.
        path, separator, name = item.nodeid.partition("::")
        group = path + separator + name.partition("[")[0]
        self._keys[item] = f"{group}#{self._seen[group]}"
        self._seen[group] += 1

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._errors.append(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._outcome = "failed"
        elif report.skipped and self._outcome == "passed" and not hasattr(report, "context"):  # not just a subtest
            self._outcome = "skipped"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = {self._keys.get(item, f"{item.nodeid}#0"): item for item in session.items}
        self._channel.send(
            "collected",
            tests=[self._describe(key, item) for key, item in items.items()] if self._hits else [],
            errors=self._errors,
            refused=self._refusals.latest() if self._errors else None,
            hits=sorted(self._hits.take()) if self._hits else [],
            can_fork=hasattr(os, "fork") and threading.active_count() == 1,
            peak=_peak(),
        )
        if gc.get_threshold() == self._our_threshold:  # else the project has set its own
            gc.set_threshold(*self._gc_threshold)
        live = orphans = None
        while request := self._channel.receive():
            if not request["fork"]:
                self._run(session, items, request)
                self._channel.send("end", spun=False)
                break
            live = live or self._prepare_to_fork()
            orphans = orphans or Orphans()
            spun = self._fork(session, items, request, live, orphans)
            orphans.end()
            self._channel.send("end", spun=spun)
        gc.freeze()  # spares the collections at exit
        return True

    def _prepare_to_fork(self) -> LiveFunctions:
        """Do once what each fork would do again."""
        self._cwd = os.getcwd()
        live = LiveFunctions(self._setup["files"])
        self._caches = [found for found in gc.get_objects() if type(found) is CACHE_TYPE]
        gc.freeze()  # a collection in the child would touch, and so copy, every page
        return live

    def _describe(self, key: str, item: pytest.Item) -> list[object]:
        function = getattr(item, "function", None)
        classes = getattr(getattr(item, "cls", None), "__mro__", ())
        modules = [sys.modules.get(getattr(owner, "__module__", "")) for owner in (function, *classes)]
        files = [str(item.path), *filter(None, (getattr(module, "__file__", None) for module in modules))]
        root = self._setup["root"] + os.sep
        paths = [file.removeprefix(root).replace(os.sep, "/") for file in dict.fromkeys(files) if file.startswith(root)]
        name = getattr(item, "originalname", item.name)
        fixtures = getattr(item, "fixturenames", [])
        return [key, item.nodeid, name, paths, [owner.__name__ for owner in classes], fixtures, function is not None]

    def _fork(
        self,
        session: pytest.Session,
        items: dict[str, pytest.Item],
        request: dict[str, Any],
        live: LiveFunctions,
        orphans: Orphans,
    ) -> bool:
        """No test ever runs in this process, so each fork starts as a new run would. True if it ran out of CPU."""
        swap = live.prepare(request["swap"]) if request["swap"] else None
        ended, held_by_child = os.pipe()
        pid = os.fork()
        if pid == 0:
            try:
                os.setpgid(0, 0)
                os.chdir(self._cwd)  # an earlier mutant may have removed it, and then this one is new
                if self._setup["confine_signals"]:
                    confine_signals()
                if request["trace"]:
                    gc.unfreeze()  # a test that looks at the collector's objects must be seen to pass
                self._channel.send("forked", pid=os.getpid())
                if not request["swap"] or (swap and swap()):
                    self._run(session, items, request)
            finally:
                os._exit(0)
        os.close(held_by_child)
        # Input during a run can only be its end: the controller is gone.
        gone = status = 0
        while not gone and not select.select([ended, self._channel.requests.fileno()], [], [], 0.1)[0]:
            gone, status = os.waitpid(pid, os.WNOHANG)
            orphans.reap(pid)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            status = os.waitpid(pid, 0)[1]
        os.close(ended)
        return os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGVTALRM

    def _run(self, session: pytest.Session, items: dict[str, pytest.Item], request: dict[str, Any]) -> None:
        skip = set(request["skip"])
        keys = [key for key in (items if request["tests"] is None else request["tests"]) if key not in skip]
        keys = [key for key in keys if key in items]
        reach = Reach(self._hits, self._setup["root"], self._caches) if self._hits and request["trace"] else None
        limit_cpu = getattr(signal, "setitimer", None) if request["cpu"] else None
        if request["written"]:
            _limit_file_size(request["written"] + _SPARE_FILE_BYTES)
        if reach:
            session.config.pluginmanager.register(reach)
        original_text = OriginalText(*request["texts"]) if request["texts"] else None
        for number, key in enumerate(keys):
            self._channel.send("start", test=key)
            self._refusals.begin()
            self._outcome, started = "passed", perf_counter()
            if reach:
                reach.begin(number)
            following = items[keys[number + 1]] if number + 1 < len(keys) else None
            if limit_cpu:  # the signal ends the process, so no `except` in the mutant can swallow it
                limit_cpu(signal.ITIMER_VIRTUAL, request["cpu"].get(key, 0))
            item = items[key]
            item.repr_failure = item._repr_failure_py = _no_traceback  # type: ignore[method-assign,assignment]
            session.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            seconds = perf_counter() - started
            hits = reach.end() if reach else []
            use = original_text.take() if original_text else None
            refused = self._refusals.latest() if self._outcome == "failed" else None
            self._channel.send(
                "result", outcome=self._outcome, seconds=seconds, hits=hits, refused=refused, source_use=use
            )
            if self._outcome == "failed" and not request["keep_going"]:
                with suppress(Exception):
                    session._setupstate.teardown_exact(None)
                break
        if reach:
            shared = [(probes, [keys[number] for number in users]) for probes, users in reach.shared()]
            self._channel.send("shared", fixtures=shared, seconds=reach.shared_seconds, peak=_peak())


def _no_traceback(excinfo: pytest.ExceptionInfo[BaseException], *args: object, **options: object) -> str:
    """Nobody reads it, and making one costs more than most tests."""
    return excinfo.typename


def _limit_file_size(most: int) -> None:
    """The controller counts the bytes that are written. This stops one call that takes the whole disk at once."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most, hard))


def _peak() -> int:
    """The most memory that this process, or one that it waited for, has held."""
    if sys.platform != "linux":
        return 0
    import resource

    return 1024 * max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
