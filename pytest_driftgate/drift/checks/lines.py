"""Checks cited line numbers: by the text that history shows there, and by the names that the plan puts there.

An anchor is a name or a span of code that stands beside a citation in the plan.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, found, gap, unverified
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.drift.lookup.moves import arrivals, keeps_its_code
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, NameClaim, QuoteClaim, Span
from pytest_driftgate.repo.follow import Followed, follow_lines
from pytest_driftgate.repo.python import Definition
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category

_GRAVITY = (Category.CONFIRMED, None, Category.LINE_REF, Category.MISSING_SCOPE, Category.WRONG_FILE, Category.GAP)
_NEAR = 5  # lines either way for "around line 40", or a tenth of the number if that is more
_A_NUDGE = 20  # lines that a definition may move within its range. Any more, and the range opens on other code.


def check_lines(context: CheckContext, claim: Claim, old_path: str | None, path: str) -> Outcome:
    """The worst outcome of its ranges. Where lines have only shifted, the advice corrects them all."""
    outcomes = [_SpanCheck(context, claim, path, span).run(old_path) for span in claim.ranges]
    worst = max(outcomes, key=lambda outcome: _GRAVITY.index(outcome.category))
    if worst.category is not Category.LINE_REF or worst.line is None or worst.resolution:
        return worst
    corrected = []
    for outcome, (first, last) in zip(outcomes, claim.ranges, strict=True):
        start = outcome.line or first
        corrected.append(f"{start}-{start + last - first}" if last > first else str(start))
    numbers = ", ".join(corrected)
    noun = "line" if numbers.isdigit() else "lines"
    return replace(worst, resolution=f"Use {noun} {numbers}.")


def followed_to(context: CheckContext, claim: Claim, old_path: str, path: str) -> int | None:
    """Where the cited lines, or else the name that goes with them, stand in the file that took over."""
    then = context.then(claim)
    if then and claim.ranges:
        moved = follow_lines(then.lines(old_path), context.now.lines(path), *claim.ranges[0])
        if moved:
            return moved.line
    named = _definitions(_anchors(context, claim), context.now, path)
    return named[0].line if named else None


def fits(context: CheckContext, claim: Claim, tree: Tree, path: str, span: Span) -> bool:
    """Whether the lines hold, or lie within, something that the plan names beside them."""
    anchors = _anchors(context, claim)
    # A name that is put at these very lines outranks one that only stands nearby, such as its class.
    placed = [anchor for anchor in anchors if anchor.home is claim and _definitions([anchor], tree, path)]
    anchors = placed or anchors
    first, last = _widened(claim, span)
    code = _code_at(tree, path, (first, last))
    if any(_occurs_in(code, anchor) for anchor in anchors):
        return True
    return any(_overlaps(definition, (first, last)) for definition in _definitions(anchors, tree, path))


def opens_on_its_anchor(context: CheckContext, claim: Claim, tree: Tree, path: str, span: Span) -> bool:
    """Surer than `fits`, which any line of a long function does."""
    first, last = span
    opening = _code_at(tree, path, (first, min(last, first + _NEAR)))
    return any(_occurs_in(opening, anchor) for anchor in _anchors(context, claim))


def still_shows(context: CheckContext, claim: Claim, old_path: str, path: str, old: Span, new: Span) -> bool:
    """Whether lines that were followed by their text are what the plan meant. Its number may always have been off."""
    now, then = context.now, context.then(claim)
    if then is None or not _code_at(now, path, new):
        return False
    fitted = fits(context, claim, then, old_path, old)
    if earlier := _other_version(context, claim, old_path, old):
        is_surely_after = fitted and not fits(context, claim, earlier, old_path, old)
        if not is_surely_after:
            return False
    old_code = _code_at(then, old_path, (1, len(then.lines(old_path))))
    anchors = _anchors(context, claim)
    names_its_code = any(_occurs_in(old_code, anchor) or _is_lost(context, then, anchor) for anchor in anchors)
    return not names_its_code or (fitted and fits(context, claim, now, path, new))


def _is_lost(context: CheckContext, then: Tree, anchor: Claim) -> bool:
    """A name that the code lacked and the plan does not bring in shows that the plan describes other code."""
    if not isinstance(anchor, NameClaim) or not anchor.is_distinctive or then.holders(anchor.name):
        return False
    return not context.intends.may_create_name(anchor.name) and not context.intends.sketches(anchor.name)


def _other_version(context: CheckContext, claim: Claim, path: str, span: Span) -> Tree | None:
    """A plan that lands together with its work may describe the file before it, where that held other code."""
    then, earlier = context.then(claim), context.plan_commits.just_before(claim.line)
    if then is None or earlier is None or span[0] > len(earlier.lines(path)):
        return None
    return earlier if _code_at(earlier, path, span) != _code_at(then, path, span) else None


def _code_at(tree: Tree, path: str, span: Span) -> str:
    first, last = span
    return " ".join(" ".join(tree.lines(path)[first - 1 : last]).split())


class _SpanCheck:
    """One range of a citation, in the file that holds it today."""

    def __init__(self, context: CheckContext, claim: Claim, path: str, span: Span) -> None:
        self._context = context
        self._claim = claim
        self._path = path
        self._span = span
        self._line = span[0]
        self._now = context.now
        self._anchors = _anchors(context, claim)

    def run(self, old_path: str | None) -> Outcome:
        outcome = self._check(old_path)
        rests_on_history = outcome.category is Category.CONFIRMED and not self._fits(self._now, self._path)
        # A document describes the result of its commit.
        if not rests_on_history or old_path is None or self._context.is_document:
            return outcome
        if _other_version(self._context, self._claim, old_path, self._span):
            return unverified("the commit that wrote this line also changed the lines that it cites")
        return outcome

    def _check(self, old_path: str | None) -> Outcome:
        now, path = self._now, self._path
        then = self._version_described(old_path) if old_path else None
        fits_now = self._fits(now, path)
        placed = self._placed_definitions()
        if then is not None and old_path is not None and then.lines(old_path) != now.lines(path):
            # History decides, unless the citation was wrong from the start and a name can put it right.
            was_right = self._fits(then, old_path)
            is_put_right = placed or (fits_now and not self._claim.is_approximate)  # a wide range fits by chance
            if was_right or not is_put_right:
                return self._by_history(then, old_path)
        if fits_now:
            return self._confirmed()
        if placed:
            return self._shifted(placed[0].line, f"`{placed[0].name}` is not at line {self._line}.")
        length = len(now.lines(path))
        if self._line > length:
            advice = "Find the code that the plan means, and correct the line."
            return found(Category.LINE_REF, f"{path} has only {length} lines.", advice, path)
        if then is None:
            return unverified(f"{path} exists, but there is no history and no name to check the line against")
        return self._confirmed()

    def _fits(self, tree: Tree, path: str) -> bool:
        return fits(self._context, self._claim, tree, path, self._span)

    def _placed_definitions(self) -> list[Definition]:
        """Those that the plan says are at these very lines."""
        placed = [anchor for anchor in self._anchors if anchor.home is self._claim]
        existing = [anchor for anchor in placed if anchor.action is not ClaimedAction.CREATE]
        return _definitions(existing, self._now, self._path)

    def _version_described(self, path: str) -> Tree | None:
        """None where history is unknown, or the file never had that line."""
        then = self._context.then(self._claim)
        if then is None:
            return None
        if self._anchors and not self._fits(then, path):
            earlier = self._context.plan_commits.just_before(self._claim.line)
            if earlier is not None and self._fits(earlier, path):
                then = earlier
        return then if self._line <= len(then.lines(path)) else None

    def _by_history(self, then: Tree, old_path: str) -> Outcome:
        now, path = self._now, self._path
        moved = follow_lines(then.lines(old_path), now.lines(path), *self._span)
        if self._has_stayed(moved) or self._holds_the_same_definitions(then, old_path):
            return self._confirmed()
        old_code = then.lines(old_path)[self._line - 1].strip()
        was = f"Line {self._line} {when(then)} was `{old_code[:120]}`."
        inside = self._definition_around(then, old_path)
        today = next(now.definitions(inside.name, [path], inside.owner), None) if inside else None
        # A rewritten line is trusted only while the function around it is still in the file.
        if moved is not None and (moved.intact or inside is None or today is not None):
            return self._shifted(moved.line, was)
        if inside is not None and today is None and now.module(path) is not None:
            return self._definition_left(inside, then)
        if self._is_removal():
            return already_done(f"{was} That text is gone.", today or path)
        state = f"{was} That text is no longer in {path}."
        if today:
            state += f" It stood in {now.quote(today)}"
        advice = "The cited code was rewritten. Read it again, and correct the line."
        return found(Category.LINE_REF, state, advice, today or path)

    def _has_stayed(self, moved: Followed | None) -> bool:
        if moved is None:
            return False
        first, last = _widened(self._claim, self._span)
        return moved.line == self._line or (self._claim.is_approximate and first <= moved.line <= last)

    def _holds_the_same_definitions(self, then: Tree, old_path: str) -> bool:
        """A range that still holds the definitions that it was drawn around is right, though its edges have moved."""
        held = self._starts_within(then, old_path)
        today = self._starts_within(self._now, self._path)
        return bool(held) and all(name in today and abs(today[name] - line) <= _A_NUDGE for name, line in held.items())

    def _starts_within(self, tree: Tree, path: str) -> dict[str, int]:
        first, last = _widened(self._claim, self._span)
        named = _definitions(self._anchors, tree, path)
        return {definition.name: definition.line for definition in named if first <= definition.line <= last}

    def _definition_around(self, tree: Tree, path: str) -> Definition | None:
        for definition in _definitions(self._anchors, tree, path):
            if _overlaps(definition, self._span):
                return definition
        if self._claim.is_approximate and (named := _definitions(self._anchors, tree, path)):
            return named[0]  # a rough number may fall into a neighbour
        module = tree.module(path)
        return module.enclosing(self._line) if module else None

    def _definition_left(self, definition: Definition, then: Tree) -> Outcome:
        now, path, name = self._now, self._path, definition.name
        was = f"The cited lines were in `{name}` {when(then)}"
        if self._context.intends.removes_name(name) or self._is_removal():
            return already_done(f"{was}, which has left {path} already.", about=name)
        if place := next(now.definitions(name, [path]), None):  # it has only left its class
            return self._shifted(place.line, f"{was}.")
        homes = arrivals(self._context, name, path, then)
        in_another_class = [home for home in homes if keeps_its_code(self._context, name, then, path, home)]
        places = chain(now.definitions(name, homes, definition.owner or None), now.definitions(name, in_another_class))
        if place := next(places, None):
            advice = f"Point the plan at {place.path}:{place.line}."
            return found(Category.WRONG_FILE, f"{was}, which is now at {now.quote(place)}", advice, place, name)
        return gap(f"{was}, which has been removed from {path} since.", name)

    def _is_removal(self) -> bool:
        neighbours = self._context.around(self._claim).neighbours
        return any(claim.action.removes for claim in (self._claim, *neighbours))

    def _confirmed(self) -> Outcome:
        place = Place(self._path, self._line)
        return confirmed(self._now.quote(place), place)

    def _shifted(self, line: int, lead_in: str) -> Outcome:
        place = Place(self._path, line)
        advice = ""  # `check_lines` words it, for all the ranges at once
        return found(Category.LINE_REF, f"{lead_in} Now: {self._now.quote(place)}", advice, place)


def _widened(claim: Claim, span: Span) -> Span:
    first, last = span
    slack = max(_NEAR, first // 10) if claim.is_approximate else 0
    return max(first - slack, 1), last + slack


def _anchors(context: CheckContext, claim: Claim) -> list[Claim]:
    anchors: list[Claim] = []
    for other in context.around(claim).neighbours:
        has_other_lines = other.is_cited and other.home is not claim
        if isinstance(other, NameClaim | QuoteClaim) and not has_other_lines:
            anchors.append(other)
    return anchors


def _occurs_in(code: str, anchor: Claim) -> bool:
    if isinstance(anchor, NameClaim):
        return re.search(rf"\b{re.escape(anchor.name)}\b", code) is not None
    return anchor.target in code


def _definitions(anchors: Sequence[Claim], tree: Tree, path: str) -> list[Definition]:
    definitions = []
    for anchor in anchors:
        if isinstance(anchor, NameClaim):
            qualifier = anchor.target.rpartition(".")[0].rpartition(".")[2]
            owner = qualifier if qualifier[:1].isupper() else None
            definitions += tree.find(path, anchor.name, owner)
    return definitions


def _overlaps(definition: Definition, span: Span) -> bool:
    first, last = span
    return definition.span.start <= last and first < definition.span.stop
