"""Where cited lines stand today, and whether that is certain enough to write into the plan."""

from functools import cache, partial

from pytest_driftgate.drift.checks.lines import fits, opens_on_its_anchor, still_shows
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.views import Views
from pytest_driftgate.drift.output import rewrite
from pytest_driftgate.drift.output.stale_numbers import StaleNumbers
from pytest_driftgate.plan.claims.claim import Claim, LinesClaim, Span
from pytest_driftgate.repo.follow import follow_span
from pytest_driftgate.repo.tree import Tree


class Numbering:
    def __init__(self, views: Views) -> None:
        self._views = views
        self._stale_numbers = cache(partial(StaleNumbers, views))

    def new_spans(
        self, context: CheckContext, claim: Claim, old_path: str, path: str, found_at: int | None
    ) -> tuple[dict[Span, Span], bool]:
        """Where each cited range stands today, and whether that is certain."""
        if not claim.ranges:
            return {}, True
        if found_at is None:
            return {}, False
        then = context.then(claim)
        old_lines, new_lines = then.lines(old_path) if then else [], context.now.lines(path)
        spans = {span: new for span in claim.ranges if (new := follow_span(old_lines, new_lines, *span))}
        if then and spans.keys() == set(claim.ranges) and found_at in (first for first, _ in spans.values()):
            if all(span == new for span, new in spans.items()):
                return spans, True
            is_certain = all(
                still_shows(context, claim, old_path, path, span, new)
                and _is_in_the_same_definition(then, old_path, span[0], context.now, path, new[0])
                and self._was_right(context, claim, then, old_path, span)
                for span, new in spans.items()
            )
        elif len(claim.ranges) == 1:
            [(first, last)] = claim.ranges
            spans = {(first, last): (found_at, found_at + last - first)}
            is_certain = first == last and _is_the_head_of_its_name(context, claim, old_path, path, found_at)
        else:
            return {}, False
        # A stated commit stays as it is, so new numbers would be followed from it a second time.
        may_renumber = self._views.blame.stated is None and not self._leaves_numbers_behind(context, claim)
        return spans, is_certain and may_renumber

    def _was_right(self, context: CheckContext, claim: Claim, then: Tree, path: str, span: Span) -> bool:
        """A name at those lines shows it. With none, nothing must speak against the file or its numbers."""
        if opens_on_its_anchor(context, claim, then, path, span):
            return True
        file = claim.home or claim
        if isinstance(file, LinesClaim):
            meant = [context.locate(other).then for other in context.around(claim).paths_meant]
            if meant and path not in meant:
                return False
        elif is_one_of_several(file, then) and not fits(context, claim, then, path, span):
            return False
        return then.commit is None or not self._stale_numbers(then.commit).are_likely_in(path)

    def _leaves_numbers_behind(self, context: CheckContext, claim: Claim) -> bool:
        """As in "lines 50-79 (the print at 57)", or "lines 50 and 57"."""
        cited = {line for other in (claim, *context.around(claim).neighbours) for span in other.ranges for line in span}
        others = rewrite.bare_numbers(context.claims.plan.lines[claim.line - 1]) - cited
        return any(first // 2 < number < last * 2 for first, last in claim.ranges for number in others)


def is_one_of_several(file: Claim, tree: Tree) -> bool:
    """Whether its spelling fits more files than one."""
    return file.target not in tree and len(tree.ending_in(file.target)) > 1


def _is_in_the_same_definition(then: Tree, old_path: str, old: int, now: Tree, path: str, new: int) -> bool:
    """Two classes may have a method word for word."""
    before, after = then.module(old_path), now.module(path)
    was = before.enclosing(old) if before else None
    today = after.enclosing(new) if after else None
    return was is None or (today is not None and (today.owner, today.name) == (was.owner, was.name))


def _is_the_head_of_its_name(context: CheckContext, claim: Claim, old_path: str, path: str, line: int) -> bool:
    """Whether the one name that the plan puts at a line is defined there, and the plan meant no line of its body."""
    names = [name for name in context.around(claim).names if name.home is claim]
    is_file_guessed = isinstance(claim, LinesClaim) and claim.home is None
    if len(names) != 1 or is_file_guessed or names[0].is_only_used:
        return False
    name, cited = names[0].name, claim.ranges[0][0]
    versions = filter(None, (context.then(claim), context.plan_commits.just_before(claim.line)))
    around = [found for tree in versions for found in tree.find(old_path, name) if cited in found.span]
    if around and all(found.line < cited for found in around):
        return False
    return [definition.line for definition in context.now.find(path, name)] == [line]
