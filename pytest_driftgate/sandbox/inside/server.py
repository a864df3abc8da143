"""Replace pytest's test loop with one that runs the tests that the controller asks for.

The controller starts this process in one of four roles:

- "collected": collect, and then answer each request in a fork.
- "early": stop before the first conftest, and answer each request in a fork that goes on to collect.
- "earliest": the same, but stop before pytest starts. A plugin or a warning filter imports the project.
- "plain": collect, answer one request, and end.
"""

import atexit
import gc
import os
import sys
from collections.abc import Generator
from typing import Any

import pytest

from .case_order import CaseOrder
from .channel import Channel
from .collection import Collection, OnlyTheseTests
from .forks import Request, fork_for_each_request
from .libraries import LibraryImports, module_files
from .neutral_options import set_options
from .reach import CACHE_TYPE, Hits, Reach
from .real_paths import real_paths
from .refusals import Refusals
from .run_tests import TestLoop, peak_memory
from .swap import LiveFunctions
from .threads import Threads, may_have_threads

_OPTIONS = {"maxfail": 0, "continue_on_collection_errors": True, "tbstyle": "short", "showlocals": False}


class Server:
    def __init__(self, channel: Channel, setup: dict[str, Any], gc_threshold: tuple[int, ...]) -> None:
        """`gc_threshold` is Python's usual one, which the tests get back."""
        self._channel = channel
        self._setup = setup
        self._usual_threshold = gc_threshold
        self._our_threshold = gc.get_threshold()
        self._usual_dont_write_bytecode = sys.dont_write_bytecode
        self._hits = Hits(setup["hits"]) if setup["hits"] else None
        self._collection = Collection(setup["root"])
        self._refusals = Refusals()
        self._threads = Threads(setup["root"])
        self._libraries = LibraryImports(setup["root"])
        self._early_request: Request | None = None
        self._scope_precedes_conftests = False

    def before_pytest(self) -> None:
        if self._setup["role"] == "earliest":
            self._fork_early()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, object, object]:
        self._scope_precedes_conftests = self._setup["role"] == "collected" and self._is_scope_loaded()
        self._libraries.watch_the_environment()
        if self._setup["role"] == "early":
            self._fork_early()
        if self._early_request and self._early_request["only_these"]:
            early_config.pluginmanager.register(OnlyTheseTests(early_config.rootpath, self._early_request["tests"]))
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        set_options(config, _OPTIONS)
        config.pluginmanager.register(self._refusals)
        config.pluginmanager.register(self._collection)
        config.pluginmanager.register(CaseOrder())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = self._collection.by_key(session)
        self._threads.stop_watching()
        self._libraries.stop_watching()
        self._report_collection(items)
        if gc.get_threshold() == self._our_threshold:  # else the project has set its own
            gc.set_threshold(*self._usual_threshold)
        loop = TestLoop(session, items, self._channel, self._refusals, lean=self._setup["lean"])
        if self._early_request:
            sys.dont_write_bytecode = self._usual_dont_write_bytecode
            loop.run(self._early_request)
        elif self._setup["role"] == "collected":
            self._fork_collected(loop)
        elif request := self._channel.receive():
            loop.run(request, self._reach(request))
            self._channel.send("end", out_of_cpu=False)
        gc.freeze()  # spares the collections at exit
        return True

    def leave_early_fork(self) -> None:
        """Call this once pytest has ended. Freeing every object would take longer than most runs."""
        if self._early_request:
            atexit._run_exitfuncs()
            os._exit(0)

    def _report_collection(self, items: dict[str, pytest.Item]) -> None:
        errors = self._collection.errors
        stays = self._setup["role"] == "collected"
        described = items if stays and self._hits else {}
        self._channel.send(
            "collected",
            count=len(items),
            tests=[self._collection.describe(key, item) for key, item in described.items()],
            errors=errors,
            first_cause=self._collection.first_cause,
            refused=self._refusals.latest() if errors else None,
            hits=self._take_hits(),
            libraries=self._libraries.since() if stays else {},
            scope_precedes_conftests=self._scope_precedes_conftests,
            can_fork=self._threads.allow_a_fork(),
            has_threads=may_have_threads(),
            peak=peak_memory(),
        )

    def _fork_collected(self, loop: TestLoop) -> None:
        """What each fork would have to search for is found here, once."""
        live, caches = self._search_memory()

        def prepare(request: Request) -> bool:
            nonlocal live, caches
            if "libraries" in request:
                self._take_hits()  # those of earlier forks
                is_loaded = self._load(request["libraries"]) and loop.set_up_early(request["fixtures"])
                if request["fixtures"]:  # they may have imported more of the project
                    live, caches = self._search_memory()
                self._report_preload(is_loaded)
                return False
            if request["swap"]:
                live.prepare(request["swap"])
            return True

        request = fork_for_each_request(self._channel, prepare, confine=self._setup["confine_signals"])
        if request is None:
            return
        try:
            if request["trace"]:
                self._trace(loop, request, caches)
            elif not request["swap"]:
                loop.run(request)
            elif (swap := live.prepare(request["swap"])) and swap.apply():
                loop.run(request, swap=swap)
        finally:
            os._exit(0)

    def _trace(self, loop: TestLoop, request: Request, caches: list[Any]) -> None:
        gc.unfreeze()  # a test that looks at the collector's objects must be seen to pass
        late = LibraryImports(self._setup["root"])
        late.watch_the_environment()
        loop.run(request, self._reach(request, caches))
        self._channel.send("imported", libraries=late.since())

    def _search_memory(self) -> tuple[LiveFunctions, list[Any]]:
        gc.unfreeze()
        return LiveFunctions(self._setup["files"]), [found for found in gc.get_objects() if type(found) is CACHE_TYPE]

    def _load(self, libraries: dict[str, str]) -> bool:
        lasting = {name: file for name, file in libraries.items() if os.path.isfile(file)}  # a test may write one
        return self._libraries.repeat(lasting)

    def _report_preload(self, is_loaded: bool) -> None:
        gc.freeze()
        self._channel.send(
            "ready",
            can_fork=is_loaded and self._threads.allow_a_fork(),
            has_threads=may_have_threads(),
            hits=self._take_hits(),
        )

    def _fork_early(self) -> None:
        """Returns only in a fork. That imports the project anew, and so gets the mutant from disk."""
        self._threads.stop_watching()
        has_libraries = self._libraries.repeat(self._setup["libraries"])
        can_fork = has_libraries and not self._is_scope_loaded() and self._threads.allow_a_fork()
        self._channel.send("ready", can_fork=can_fork, has_threads=may_have_threads())
        request = fork_for_each_request(self._channel, confine=self._setup["confine_signals"])
        if request is None:
            raise SystemExit
        self._early_request = request
        self._refusals.begin()  # those of earlier forks are in the same file
        sys.dont_write_bytecode = False  # or each fork would compile the whole project again

    def _is_scope_loaded(self) -> bool:
        scope = set(map(os.path.realpath, self._setup["files"]))
        return not scope.isdisjoint(real_paths(module_files()).values())

    def _take_hits(self) -> list[int]:
        return sorted(self._hits.take()) if self._hits else []

    def _reach(self, request: Request, caches: list[Any] | None = None) -> Reach | None:
        if not self._hits or not request["trace"]:
            return None
        reach = Reach(self._hits, self._setup["root"], caches)
        reach.watch_imports()
        return reach
