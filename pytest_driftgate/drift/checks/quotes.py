"""Checks code that a plan quotes as today's."""

import re

from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, found, reinterpreted, unverified
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category

_ENOUGH = 0.75  # the share of lines that must be found: plans abridge and reflow what they quote
_MOST_FILES = 30
_TRAILING_COMMENT = re.compile(r"\s+(?:#|//) .*")


def check_quote(context: CheckContext, mention: Mention) -> Outcome | None:
    """None for code in a sentence that does not say where it stands: that is no claim."""
    lines = _telling_lines(mention.target)
    if not lines or mention.action is ClaimedAction.DISOWNED or (mention.kind is Kind.CODE and mention.home is None):
        return None
    now, then = context.now, context.then(mention)
    named = [mention.home] if mention.home else context.claims.paths_meant(mention)
    places = [context.locate(path) for path in named if path.kind is Kind.PATH]
    files = [place.now for place in places if place.now]
    share, place = _best_match(now, files, lines)
    if share >= _ENOUGH and place is not None:
        return confirmed(now.quote(place), place)
    if then is not None:
        old_files = [place.then for place in places if place.then] or _likely_files(then, lines)
        was_share, was = _best_match(then, old_files, lines)
        if was_share >= _ENOUGH and was is not None:
            return _changed_since(context, mention, lines, then, was)
    elsewhere_share, elsewhere = _best_match(now, _likely_files(now, lines), lines)
    if elsewhere_share >= _ENOUGH and elsewhere is not None and mention.kind is Kind.QUOTE:
        if not files:
            return confirmed(now.quote(elsewhere), elsewhere)
        state = f"It is not in {files[0]}, but at {now.quote(elsewhere)}"
        return reinterpreted(state, f"Read it as the code in {elsewhere.path}.", elsewhere)
    is_stated = mention.kind is Kind.QUOTE or (words.PRESENT_TIME.search(mention.before) and not mention.afterwards)
    if not files or not is_stated or any(context.intends.creates_path(path) for path in files):
        return unverified("the code was not found, and may be a sketch or a proposal")
    return _differs(now, place.path if place else files[0], lines)


def _changed_since(context: CheckContext, mention: Mention, lines: list[str], then: Tree, was: Place) -> Outcome:
    now = context.now
    share, place = _best_match(now, [was.path], lines)
    if share >= _ENOUGH and place is not None:
        return confirmed(now.quote(place), place)
    fresh = [path for path in _likely_files(now, lines) if _best_match(then, [path], lines)[0] < _ENOUGH]
    moved_share, moved = _best_match(now, fresh, lines)
    if moved_share >= _ENOUGH and moved is not None and len(lines) > 1:
        state = f"The code was in {was.path} {when(then)}. It is now at {now.quote(moved)}"
        return found(Category.WRONG_FILE, state, f"Point the plan at {moved.path}.", moved, was.path)
    if mention.removes or (mention.kind is Kind.QUOTE and _replacement_is_in(context, mention, was.path)):
        state = f"The code was at {was.path}:{was.line} {when(then)}, and has been replaced already."
        return already_done(state, was.path)
    if was.path not in now:
        return unverified(f"it was in {was.path}, which is gone")
    return _differs(now, was.path, lines)


def _replacement_is_in(context: CheckContext, mention: Mention, path: str) -> bool:
    """Whether the file holds what the plan proposes instead: a diff's added lines, or the next block of code."""
    block = mention.block
    added = [line[1:] for line in block.text.split("\n") if line[:1] == "+" and line[:3] != "+++"]
    later = (other.text for other in block.section.blocks if other.kind is block.kind and other.line > block.line)
    quoted = _telling_lines(mention.target)
    proposal = [line for line in _telling_lines("\n".join(added) or next(later, "")) if line not in quoted]
    return bool(proposal) and _best_match(context.now, [path], proposal)[0] >= _ENOUGH


def _differs(now: Tree, path: str, lines: list[str]) -> Outcome:
    text = _squeezed("".join(now.lines(path)))
    missing = [line for line in lines if _squeezed(line) not in text]
    state = f"{path} lacks {len(missing)} of the {len(lines)} quoted lines, such as `{missing[0][:120]}`."
    _, place = _best_match(now, [path], lines)
    return reinterpreted(state, f"Go by the code in {path}, and not by the quote.", place or path)


def _telling_lines(code: str) -> list[str]:
    lines = (_TRAILING_COMMENT.sub("", line[:500]).strip() for line in code.split("\n")[:200])
    return [line for line in lines if len(line) >= 6 and "..." not in line and not line.startswith(("#", "//"))]


def _squeezed(text: str) -> str:
    return "".join(text.replace("'", '"').split())


def _best_match(tree: Tree, paths: list[str], lines: list[str]) -> tuple[float, Place | None]:
    """The file that holds the largest share of the lines, at the first of them."""
    best: tuple[float, Place | None] = (0.0, None)
    for path in paths[:_MOST_FILES]:
        text = _squeezed("".join(tree.lines(path)))
        held = [wanted for wanted in map(_squeezed, lines) if wanted in text]
        if len(held) / len(lines) > best[0]:
            squeezed = enumerate(map(_squeezed, tree.lines(path)), 1)
            numbers = (number for number, line in squeezed if any(wanted in line for wanted in held[:3]))
            best = (len(held) / len(lines), Place(path, next(numbers, 1)))
    return best


def _likely_files(tree: Tree, lines: list[str]) -> list[str]:
    """Those that hold the quote's rarest words."""
    quoted_words = sorted(set(re.findall(r"\w{4,}", " ".join(lines[:20]))))
    holders = sorted(filter(None, map(tree.holders, quoted_words)), key=len)
    return list(dict.fromkeys(path for paths in holders[:2] for path in paths[:_MOST_FILES]))
