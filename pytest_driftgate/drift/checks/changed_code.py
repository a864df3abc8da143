"""Whether code that a plan spells out was in its files when it was written, and has changed since."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from pytest_driftgate.drift.checks.outcome import Outcome, already_done, reinterpreted
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, PathClaim
from pytest_driftgate.repo.tree import Tree

_MOST_FILES = 8
_MOST_LINES = 200
_TELLING_LENGTH = 6
_TRAILING_COMMENT = re.compile(r"\s+(?:#|//) .*")
_RUNS_ON = tuple(",([{")  # a formatter may join such a line with the next


def changed_since(context: CheckContext, claim: Claim, pieces: Sequence[str]) -> Outcome | None:
    """None unless history shows that one of the pieces has left the files that the claim is about."""
    now, then = context.now, context.then(claim)
    if then is None or not pieces or claim.action is ClaimedAction.DISOWNED:
        return None
    meant = [claim.home] if isinstance(claim.home, PathClaim) else context.around(claim).paths_meant
    places = [context.locate(path) for path in meant[:_MOST_FILES]]
    files = [place.now for place in places if place.now and place.now in now.ids]
    # A file that is gone has a finding of its own.
    stayed = [place.now for place in places if place.now and place.now == place.then and place.now in now.ids]
    edited = [path for path in stayed if then.lines(path) != now.lines(path)]
    for path in edited:
        for piece in pieces:
            has_faded = _presence(then, path, piece) > max(_presence(now, other, piece) for other in files)
            if has_faded and not _is_wrapped(now, path, piece):
                return about_line(_finding(claim, path, piece, then), claim, piece)
    return None


def about_line(outcome: Outcome, claim: Claim, line: str) -> Outcome:
    """In a block, the finding stands on the line that differs."""
    return replace(outcome, excerpt=line) if "\n" in claim.target else outcome


def _finding(claim: Claim, path: str, piece: str, then: Tree) -> Outcome:
    state = f"`{piece[:120]}` was in {path} {when(then)}, and has changed since."
    if claim.action.removes:
        return already_done(state, path)
    return reinterpreted(state, f"Go by the code in {path}, and not by the plan's.", path)


def _presence(tree: Tree, path: str, piece: str) -> int:
    """0 where it is absent, 1 within a line, and 2 as a whole line."""
    text, whole_lines = _code_of(tree, path)
    wanted = squeezed(piece)
    if wanted in whole_lines and not wanted.endswith(_RUNS_ON):
        return 2
    return int(wanted.replace(",)", ")") in text)


def _is_wrapped(tree: Tree, path: str, piece: str) -> bool:
    """A call that is all there, but over several lines."""
    _, whole_lines = _code_of(tree, path)
    wanted = squeezed(piece)
    return wanted.endswith(")") and _presence(tree, path, piece) > 0 and not any(wanted in one for one in whole_lines)


@lru_cache(maxsize=64)
def _code_of(tree: Tree, path: str) -> tuple[str, frozenset[str]]:
    lines = [squeezed(_TRAILING_COMMENT.sub("", line[:500])) for line in tree.lines(path)]
    return "".join(lines).replace(",)", ")"), frozenset(lines)  # a formatter adds that comma when it wraps a call


def telling_lines(code: str) -> list[str]:
    """Those that can identify a place: not comments, elisions or lone brackets."""
    lines = []
    for line in code.split("\n")[:_MOST_LINES]:
        line = _TRAILING_COMMENT.sub("", line[:500]).strip()
        if len(line) >= _TELLING_LENGTH and "..." not in line and not line.startswith(("#", "//")):
            lines.append(line)
    return lines


def squeezed(code: str) -> str:
    """The same whatever a formatter has done to spaces and quotes."""
    return "".join(code.replace("'", '"').split())
