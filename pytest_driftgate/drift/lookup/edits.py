"""Which files were worked on between an earlier commit and the work tree."""

import ast
from functools import cached_property

from pytest_driftgate.drift.lookup import substance
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims.claim import Claim
from pytest_driftgate.repo.tree import Place, Tree


class Edits:
    def __init__(self, context: CheckContext, work: Tree) -> None:
        self._context = context
        self._base = context.now
        self._work = work

    def is_worked_on(self, claim: Claim, path: str) -> bool:
        if path in self.may_differ:
            return self._has_new_code(claim, path)
        inside = (name for name in self.may_differ if name.startswith(f"{path}/"))
        return any(self._has_new_code(claim, name) for name in inside)

    def _has_new_code(self, claim: Claim, path: str) -> bool:
        base, work = self._base, self._work
        if path not in work.ids:
            return True
        old_path = path if path in base.ids else self.predecessor(path)
        if old_path is None:
            return claim.allows_stub or not substance.is_hollow_file(work, path)
        if base.lines(old_path) == work.lines(path):
            # Its mode or a link's target may be what changed. A move is work only where the plan orders it.
            return path in self.in_this_change if old_path == path else self._context.intends.removes_path(old_path)
        if claim.is_about_comments:
            return True
        return substance.has_new_code(base, old_path, work, path, stubs_count=claim.allows_stub)

    def would_break(self, use: Place) -> bool:
        """Of something removed. In a file that was edited, or under `try`, it may be a fallback or a test."""
        module = self._work.module(use.path)
        guards = (node for node in (module.nodes if module else ()) if isinstance(node, ast.Try))
        is_guarded = any(node.lineno <= use.line <= (node.end_lineno or 0) for node in guards)
        return not is_guarded and self._base.lines(use.path) == self._work.lines(use.path)

    def why_not_worked_on(self, path: str) -> str:
        old_path = path if path in self._base else self.predecessor(path)
        if self._base.lines(old_path or path) == self._work.lines(path):
            return "has not changed since the base"
        return "has changed only in comments, layout or stubs"

    @cached_property
    def in_this_change(self) -> set[str]:
        change = self._context.project.change_if_any
        return {name for file in change.files for name in file.names} if change else set()

    @cached_property
    def may_differ(self) -> set[str]:
        """An uncommitted file has an id of its own, whatever it holds."""
        return {path for path, _ in self._base.ids.items() ^ self._work.ids.items()} | self.in_this_change

    def successor(self, path: str) -> str | None:
        if path in self._work or path not in self._base.ids:
            return None
        return self._context.history.successor(path, self._base, self._work)

    def predecessor(self, path: str) -> str | None:
        return None if path in self._base else self._moves.get(path)

    @cached_property
    def _moves(self) -> dict[str | None, str]:
        """The old path of each moved file, by its new one."""
        gone = self._base.ids.keys() - self._work.ids.keys()
        self._context.history.trace(gone, self._work)
        return {self.successor(path): path for path in sorted(gone)}
