"""Whether a plan's line numbers were wrong already when it was committed. History cannot put those right."""

import math
from collections.abc import Iterator
from functools import cached_property

from pytest_driftgate.drift.checks.changed_code import squeezed, telling_lines
from pytest_driftgate.drift.checks.verify import check_claim
from pytest_driftgate.drift.lookup.views import Views
from pytest_driftgate.plan.claims.claim import Claim, PathClaim, QuoteClaim, SketchedBlock
from pytest_driftgate.results.spec import Category

_SHARE_OF_A_LATE_PLAN = 0.25  # of its steps, those that were done when it was committed
_MOST_STEPS_WEIGHED = 40
_RIGHT_BELOW = 4  # lines of the plan, from a citation to the code that goes with it


class StaleNumbers:
    """For the lines of the plan that one commit wrote, held to the code of that commit."""

    def __init__(self, views: Views, commit: str) -> None:
        self._context = views.at(commit)
        self._claims = [claim for claim in views.claims.all if views.blame.by_line.get(claim.line) == commit]
        self._of_file: dict[str, bool] = {}

    def are_likely_in(self, path: str) -> bool:
        """The numbers of a file go stale together, so one that is shown to be off speaks against all."""
        if path not in self._of_file:
            self._of_file[path] = self._was_committed_late or any(self._are_off(path))
        return self._of_file[path]

    @cached_property
    def _was_committed_late(self) -> bool:
        """Work on the plan was well under way, so its numbers are those of some earlier code."""
        steps = [claim for claim in self._claims if _shows_progress(claim)]
        stride = len(steps) // _MOST_STEPS_WEIGHED + 1
        outcomes = (check_claim(self._context, claim) for claim in steps[::stride])
        are_done = [outcome.is_drift for outcome in outcomes if outcome and outcome.category]
        return sum(are_done) > _SHARE_OF_A_LATE_PLAN * len(are_done)

    def _are_off(self, path: str) -> Iterator[bool]:
        for claim in self._citations:
            file = claim if isinstance(claim, PathClaim) else claim.home
            if file is not None and self._context.locate(file).now != path:
                continue
            outcome = check_claim(self._context, claim)
            if outcome and outcome.path == path:
                yield outcome.category is Category.LINE_REF or self._misses_its_code(claim, path)

    def _misses_its_code(self, claim: Claim, path: str) -> bool:
        """It starts on a blank line, or the block below it quotes other lines of the file."""
        lines = [squeezed(line) for line in self._context.now.lines(path)]
        if not claim.is_approximate and not all("".join(lines[first - 1 : first]) for first, _ in claim.ranges):
            return True
        block = self._block_below(claim)
        quoted = set(map(squeezed, telling_lines(block.target))) if block else set()
        cited = {line for first, last in claim.ranges for line in lines[first - 1 : last]}
        return len(quoted.intersection(lines)) * 2 > len(quoted) and quoted.isdisjoint(cited)

    def _block_below(self, claim: Claim) -> Claim | None:
        next_citation = next((other.line for other in self._citations if other.line > claim.line), math.inf)
        reach = min(claim.line + _RIGHT_BELOW, next_citation)
        return next((block for block in self._blocks if claim.line < block.line <= reach), None)

    @cached_property
    def _citations(self) -> list[Claim]:
        return [claim for claim in self._claims if claim.ranges]

    @cached_property
    def _blocks(self) -> list[Claim]:
        return [claim for claim in self._claims if isinstance(claim, SketchedBlock) or _is_a_quoted_block(claim)]


def _shows_progress(claim: Claim) -> bool:
    """Whether it stops being true once its step is done."""
    return claim.asserts_creation or claim.asserts_removal or _is_a_quoted_block(claim)


def _is_a_quoted_block(claim: Claim) -> bool:
    return isinstance(claim, QuoteClaim) and claim.is_block
