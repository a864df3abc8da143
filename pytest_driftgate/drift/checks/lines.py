"""Checks cited line numbers: by the text that history shows there, and by the names that the plan puts there."""

import re
from dataclasses import replace

from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, found, gap, unverified
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.drift.lookup.moves import arrivals
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.repo.follow import follow_lines
from pytest_driftgate.repo.python import Definition
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category

Span = tuple[int, int]
_GRAVITY = (Category.CONFIRMED, None, Category.LINE_REF, Category.MISSING_SCOPE, Category.WRONG_FILE, Category.GAP)
_NEAR = 5  # lines either way for "around line 40", or a tenth of the number if that is more


def check_lines(context: CheckContext, mention: Mention, old_path: str | None, path: str) -> Outcome:
    outcomes = [_check_span(context, mention, old_path, path, span) for span in mention.ranges]
    worst = max(outcomes, key=lambda outcome: _GRAVITY.index(outcome.category))
    if worst.category is not Category.LINE_REF or worst.line is None:
        return worst
    starts = [outcome.line or first for outcome, (first, _) in zip(outcomes, mention.ranges, strict=True)]
    spans = [
        f"{start}-{start + last - first}" if last > first else str(start)
        for start, (first, last) in zip(starts, mention.ranges, strict=True)
    ]
    plural = "" if spans == [str(starts[0])] else "s"
    return replace(worst, resolution=worst.resolution or f"Use line{plural} {', '.join(spans)}.")


def followed_to(context: CheckContext, mention: Mention, old_path: str, path: str) -> int | None:
    """Where the cited lines, or else the name that goes with them, stand in the file that took over."""
    then = context.then(mention)
    if then and mention.ranges:
        moved = follow_lines(then.lines(old_path), context.now.lines(path), *mention.ranges[0])
        if moved:
            return moved.line
    return next((d.line for d in _named_definitions(_anchors(mention), context.now, path)), None)


def fits(mention: Mention, tree: Tree, path: str, span: Span) -> bool:
    """Whether the lines hold, or lie within, something that the plan names beside them."""
    first, last = _widened(mention, span)
    text = " ".join(" ".join(tree.lines(path)[first - 1 : last]).split())
    anchors = _anchors(mention)
    # A name that is put at these very lines outranks one that only stands nearby, such as its class.
    anchors = [a for a in anchors if a.home is mention and _named_definitions([a], tree, path)] or anchors
    if any(re.search(rf"\b{re.escape(a.name)}\b", text) if a.kind is Kind.NAME else a.target in text for a in anchors):
        return True
    return any(d.span.start <= last and first < d.span.stop for d in _named_definitions(anchors, tree, path))


def _check_span(context: CheckContext, mention: Mention, old_path: str | None, path: str, span: Span) -> Outcome:
    now, then = context.now, _version_described(context, mention, old_path, span)
    here = Place(path, span[0])
    fits_now = fits(mention, now, path, span)
    if then is not None and old_path is not None and then.lines(old_path) != now.lines(path):
        was_right = fits(mention, then, old_path, span)
        if was_right or not (fits_now or _placed_names(mention, now, path)):
            return _by_history(context, mention, then, old_path, path, span)
    if fits_now:
        return confirmed(now.quote(here), here)
    if placed := _placed_names(mention, now, path):
        return _shifted(now, Place(path, placed[0].line), f"`{placed[0].name}` is not at line {span[0]}.")
    if span[0] > len(now.lines(path)):
        state = f"{path} has only {len(now.lines(path))} lines."
        return found(Category.LINE_REF, state, "Find the code that the plan means, and correct the line.", path)
    if then is None:
        return unverified(f"{path} exists, but there is no history and no name to check the line against")
    return confirmed(now.quote(here), here)


def _version_described(context: CheckContext, mention: Mention, path: str | None, span: Span) -> Tree | None:
    then = context.then(mention)
    if then is None or path is None:
        return None
    if _anchors(mention) and not fits(mention, then, path, span):
        earlier = context.plan_commits.just_before(mention.line)
        if earlier is not None and fits(mention, earlier, path, span):
            return earlier
    return then if span[0] <= len(then.lines(path)) else None


def _by_history(context: CheckContext, mention: Mention, then: Tree, old_path: str, path: str, span: Span) -> Outcome:
    now, here = context.now, Place(path, span[0])
    was = f"Line {span[0]} {when(then)} was `{then.lines(old_path)[span[0] - 1].strip()[:120]}`."
    moved = follow_lines(then.lines(old_path), now.lines(path), *span)
    first, last = _widened(mention, span)
    # A range that still holds the definitions that it was drawn around is right, though its edges have moved.
    held = [d.name for d in _named_definitions(_anchors(mention), then, old_path) if first <= d.line <= last]
    still_held = {d.name for d in _named_definitions(_anchors(mention), now, path) if first <= d.line <= last}
    if held and still_held.issuperset(held):
        return confirmed(now.quote(here), here)
    if moved is not None and (moved.line == span[0] or (mention.approximate and first <= moved.line <= last)):
        return confirmed(now.quote(here), here)
    module = then.module(old_path)
    enclosing = module.enclosing(span[0]) if module else None
    inside = next(iter(_named_definitions(_anchors(mention), then, old_path, span)), enclosing)
    today = next(now.definitions(inside.name, [path], inside.owner), None) if inside else None
    if moved is not None and (moved.intact or inside is None or today is not None):
        return _shifted(now, Place(path, moved.line), was)
    if inside is not None and today is None and now.module(path) is not None:
        return _definition_left(context, mention, inside, then, path)
    if any(other.removes for other in (mention, *mention.neighbours)):
        return already_done(f"{was} That text is gone.", today or path)
    state = f"{was} That text is no longer in {path}." + (f" It stood in {now.quote(today)}" if today else "")
    advice = "The cited code was rewritten. Read it again, and correct the line."
    return found(Category.LINE_REF, state, advice, today or path)


def _definition_left(context: CheckContext, mention: Mention, definition: Definition, then: Tree, path: str) -> Outcome:
    name = definition.name
    was = f"The cited lines were in `{name}` {when(then)}"
    if context.intends.removes_name(name) or any(other.removes for other in (mention, *mention.neighbours)):
        return already_done(f"{was}, which has left {path} already.", about=name)
    if place := next(context.now.definitions(name, [path]), None):
        return _shifted(context.now, place, f"{was}.")
    homes = arrivals(name, then, context.now)
    if place := next(context.now.definitions(name, homes, definition.owner or None), None):
        advice = f"Point the plan at {place.path}:{place.line}."
        return found(Category.WRONG_FILE, f"{was}, which is now at {context.now.quote(place)}", advice, place, name)
    return gap(f"{was}, which has been removed from {path} since.", name)


def _shifted(now: Tree, place: Place, lead_in: str) -> Outcome:
    return found(Category.LINE_REF, f"{lead_in} Now: {now.quote(place)}", "", place)  # `check_lines` words the advice


def _widened(mention: Mention, span: Span) -> Span:
    slack = max(_NEAR, span[0] // 10) if mention.approximate else 0
    return max(span[0] - slack, 1), span[1] + slack


def _anchors(mention: Mention) -> list[Mention]:
    """The names and code beside a citation, less those that belong to another one."""
    others = (other for other in mention.neighbours if other.kind in (Kind.NAME, Kind.CODE))
    return [other for other in others if other.home is None or other.home is mention or not other.home.ranges]


def _named_definitions(anchors: list[Mention], tree: Tree, path: str, within: Span | None = None) -> list[Definition]:
    module = tree.module(path) if anchors else None
    named = [d for a in anchors if a.kind is Kind.NAME and module for d in module.find(a.name, _owner(a))]
    return [d for d in named if within is None or (d.span.start <= within[1] and within[0] < d.span.stop)]


def _owner(anchor: Mention) -> str | None:
    owner = anchor.target.rpartition(".")[0].rpartition(".")[2]
    return owner if owner[:1].isupper() else None


def _placed_names(mention: Mention, tree: Tree, path: str) -> list[Definition]:
    """The definitions that the plan says are at these very lines."""
    placed = [a for a in _anchors(mention) if a.home is mention and a.action is not ClaimedAction.CREATE]
    return _named_definitions(placed, tree, path)
