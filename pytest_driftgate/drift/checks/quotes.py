"""Checks code that a plan quotes as today's."""

import re
from collections.abc import Sequence

from pytest_driftgate.drift.checks.changed_code import about_line, changed_since, squeezed, telling_lines
from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, found, reinterpreted, unverified
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.plan.claims.claim import ClaimedAction, PathClaim, QuoteClaim
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category

_ENOUGH = 0.75  # the share of lines that must be found: plans abridge and reflow what they quote
_MOST_FILES = 30


def check_quote(context: CheckContext, claim: QuoteClaim) -> Outcome | None:
    """Code in a sentence that does not say where it stands is a claim only where history shows it."""
    lines = telling_lines(claim.target)
    if not lines or claim.action is ClaimedAction.DISOWNED:
        return None
    if not claim.is_block and claim.home is None:
        return changed_since(context, claim, lines)
    now, then = context.now, context.then(claim)
    meant = [claim.home] if claim.home else context.around(claim).paths_meant
    paths = [path for path in meant if isinstance(path, PathClaim)]
    files = context.existing(paths)
    if place := _find(now, files, lines):
        return changed_since(context, claim, lines) or confirmed(now.quote(place), place)
    if then is not None:
        old_files = list(filter(None, (context.locate(path).then for path in paths)))
        if was := _find(then, old_files or _likely_files(then, lines), lines):
            return _moved_or_replaced(context, claim, lines, then, was)
    # A short span of code may turn up anywhere by chance.
    if claim.is_block and (elsewhere := _find(now, _likely_files(now, lines), lines)):
        if not files:
            return confirmed(now.quote(elsewhere), elsewhere)
        state = f"It is not in {files[0]}, but at {now.quote(elsewhere)}"
        return reinterpreted(state, f"Read it as the code in {elsewhere.path}.", elsewhere)
    if not files or not claim.is_stated or any(map(context.intends.creates_path, files)):
        return unverified("the code was not found, and may be a sketch or a proposal")
    return _differs(now, claim, files, lines)


def _moved_or_replaced(context: CheckContext, claim: QuoteClaim, lines: list[str], then: Tree, was: Place) -> Outcome:
    now = context.now
    if place := _find(now, [was.path], lines):
        return confirmed(now.quote(place), place)
    # A file that held the code all along is no sign of a move, and nor is a single line.
    newcomers = [path for path in _likely_files(now, lines) if not _find(then, [path], lines)]
    if len(lines) > 1 and (moved := _find(now, newcomers, lines)):
        state = f"The code was in {was.path} {when(then)}. It is now at {now.quote(moved)}"
        return found(Category.WRONG_FILE, state, f"Point the plan at {moved.path}.", moved, was.path)
    proposed = [line for line in telling_lines(claim.replacement) if line not in lines]
    if claim.action.removes or (proposed and _find(now, [was.path], proposed)):
        state = f"The code was at {was.path}:{was.line} {when(then)}, and has been replaced already."
        return already_done(state, was.path)
    if was.path not in now:
        return unverified(f"it was in {was.path}, which is gone")
    return _differs(now, claim, [was.path], lines)


def _differs(now: Tree, claim: QuoteClaim, files: Sequence[str], lines: list[str]) -> Outcome:
    closest = _find(now, files, lines, enough=0)
    path = closest.path if closest else files[0]
    code = squeezed("".join(now.lines(path)))
    missing = [line for line in lines if squeezed(line) not in code]
    state = f"{path} lacks {len(missing)} of the {len(lines)} quoted lines, such as `{missing[0][:120]}`."
    outcome = reinterpreted(state, f"Go by the code in {path}, and not by the quote.", closest or path)
    return about_line(outcome, claim, missing[0])


def _find(tree: Tree, paths: Sequence[str], lines: list[str], enough: float = _ENOUGH) -> Place | None:
    """The file that holds the largest share of the lines, at the first of them."""
    wanted = [squeezed(line) for line in lines]
    best_path = None
    most: list[str] = []
    for path in paths[:_MOST_FILES]:
        code = squeezed("".join(tree.lines(path)))
        held = [line for line in wanted if line in code]
        if len(held) > len(most):
            best_path, most = path, held
    if best_path is None or len(most) / len(lines) < enough:
        return None
    for number, line in enumerate(map(squeezed, tree.lines(best_path)), 1):
        if any(quoted in line for quoted in most[:3]):
            return Place(best_path, number)
    return Place(best_path, 1)  # the file has them wrapped over several lines


def _likely_files(tree: Tree, lines: list[str]) -> list[str]:
    """Those that hold the quote's two rarest words."""
    words = sorted(set(re.findall(r"\w{4,}", " ".join(lines[:20]))))
    rarest_first = sorted(filter(None, map(tree.holders, words)), key=len)
    files = []
    for holders in rarest_first[:2]:
        files += holders[:_MOST_FILES]
    return list(dict.fromkeys(files))
