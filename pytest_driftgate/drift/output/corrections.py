"""The plan's lines with moved paths and line numbers put right: all for the adjusted plan, the certain for `--fix`."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_driftgate.drift.checks.verify import Checked
from pytest_driftgate.drift.decide import Sourced
from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.moves import arrivals, is_the_only_home, keeps_its_code
from pytest_driftgate.drift.lookup.planned_files import names_both_ends
from pytest_driftgate.drift.lookup.views import Views
from pytest_driftgate.drift.output import rewrite
from pytest_driftgate.drift.output.numbering import Numbering, is_one_of_several
from pytest_driftgate.drift.output.rewrite import Correction, Edit
from pytest_driftgate.plan.claims.claim import Claim, LinesClaim, NameClaim, PathClaim
from pytest_driftgate.results.spec import Category, Finding, LineFix

_CORRECTABLE = (Category.WRONG_FILE, Category.LINE_REF)


@dataclass(frozen=True)
class _Proposal:
    claim: Claim
    edits: list[Edit]
    is_certain: bool


class Corrections:
    def __init__(self, views: Views, checked: Sequence[Checked], findings: Sequence[Sourced]) -> None:
        self._views = views
        self._numbering = Numbering(views)
        self._plan = views.claims.plan
        self._folder = posixpath.dirname(self._plan.path)
        self._outcomes = {entry.claim: entry.outcome for entry in checked}
        self._drift: defaultdict[int, list[Checked]] = defaultdict(list)
        self._citations: defaultdict[int, set[Claim]] = defaultdict(set)
        for entry in checked:
            if entry.claim and entry.claim.ranges:
                self._citations[entry.line].add(entry.claim)
            if entry.outcome.is_drift:
                self._drift[entry.line].append(entry)
        # The finding of a claim that a line repeats stands for each repeat.
        self._findings = {(finding.line, finding.subject, finding.category): finding for finding, _ in findings}

    def proposed(self) -> dict[int, str]:
        """The new text of each line, by its number."""
        lines = {}
        for number, proposals in self._proposals.items():
            if text := self._rewritten(number, proposals):
                lines[number] = text
        return lines | self._commands(self._moves(only_certain=False))

    def certain(self) -> tuple[LineFix, ...]:
        lines = self._commands(self._moves(only_certain=True))
        for number, proposals in self._proposals.items():
            certain = [proposal for proposal in proposals if proposal.is_certain]
            text = self._rewritten(number, certain)
            would_mislead = self._would_merge_files(certain) or self._would_mix_versions(number, certain)
            if text and not would_mislead and not self._would_hide_drift(number, certain):
                lines[number] = text
        return tuple(LineFix(number, self._plan.lines[number - 1], lines[number]) for number in sorted(lines))

    def _moves(self, *, only_certain: bool) -> dict[str, str]:
        """The new path of each file that the whole plan is pointed away from, by its old one."""
        homes: defaultdict[str, set[str | None]] = defaultdict(set)
        for entry in (entry for entries in self._drift.values() for entry in entries):
            claim, outcome, context = entry.claim, entry.outcome, entry.context
            if not isinstance(claim, PathClaim) or context is None or not outcome.about or not outcome.path:
                continue
            is_followed = outcome.category is Category.WRONG_FILE and self._proposal(entry) is not None
            if is_followed and only_certain:
                is_followed = self._is_path_certain(context, claim, self._finding(entry), outcome.about, outcome.path)
            homes[outcome.about].add(outcome.path if is_followed else None)
        return {old_path: path for old_path, (path, *others) in homes.items() if path and not others}

    def _commands(self, moves: dict[str, str]) -> dict[int, str]:
        """A command such as `git add` makes no claim, but fails on a file that has gone."""
        lines = {}
        for number in self._views.claims.command_lines:
            command = self._plan.lines[number - 1]
            if (edits := rewrite.command_edits(command, moves)) and (text := rewrite.edited(command, edits)):
                lines[number] = text
        return lines

    def _finding(self, entry: Checked) -> Finding | None:
        category = entry.outcome.category
        return self._findings.get((entry.line, entry.subject, category)) if category else None

    def _rewritten(self, number: int, proposals: list[_Proposal]) -> str | None:
        line = self._plan.lines[number - 1]
        text = rewrite.edited(line, [edit for proposal in proposals for edit in proposal.edits])
        return None if text == line else text

    def _would_merge_files(self, proposals: list[_Proposal]) -> bool:
        """A line about two files would then name one of them twice."""
        files = (self._outcomes.get(one.claim) for one in proposals if isinstance(one.claim, PathClaim))
        moves = {(file.about, file.path) for file in files if file and file.category is Category.WRONG_FILE}
        return len(moves) > len({path for _, path in moves})

    def _would_mix_versions(self, number: int, proposals: list[_Proposal]) -> bool:
        """New numbers would stand beside old ones, or under an old path."""
        corrected = {proposal.claim for proposal in proposals}
        renumbered = [claim for claim in corrected if claim.ranges]
        if not renumbered:
            return False
        files = {claim.home for claim in renumbered if claim.home and claim.home.line == number}
        left = (self._outcomes.get(claim) for claim in (self._citations[number] | files) - corrected)
        return any(outcome is None or outcome.category is not Category.CONFIRMED for outcome in left)

    def _would_hide_drift(self, number: int, proposals: list[_Proposal]) -> bool:
        """An edited line is taken to describe today's code, so drift that only history shows would pass unseen."""
        corrected = {proposal.claim for proposal in proposals}
        for entry in self._drift[number]:
            claim, category = entry.claim, entry.outcome.category
            if claim is None or claim in corrected:
                continue
            if claim.ranges and category in (*_CORRECTABLE, Category.GAP):
                return True
            goes_with_its_file = category is Category.WRONG_FILE and not isinstance(claim, PathClaim)
            if category in (Category.WRONG_FILE, Category.GAP) and not claim.is_firm and not goes_with_its_file:
                return True
        return False

    @cached_property
    def _proposals(self) -> dict[int, list[_Proposal]]:
        proposals: defaultdict[int, list[_Proposal]] = defaultdict(list)
        for entries in self._drift.values():
            for entry in entries:
                proposal = self._proposal(entry)
                if proposal is not None and proposal.edits:
                    proposals[proposal.claim.line].append(proposal)
        return proposals

    def _proposal(self, entry: Checked) -> _Proposal | None:
        claim, outcome, context = entry.claim, entry.outcome, entry.context
        if claim is None or context is None or outcome.path is None or outcome.category not in _CORRECTABLE:
            return None
        finding = self._finding(entry)
        if finding is None or finding.decision == "keep-original":
            return None
        if outcome.category is Category.WRONG_FILE and names_both_ends(context, claim, outcome.path):
            return None  # "from `a.py` to `b.py`" would name one file twice
        if isinstance(claim, PathClaim | LinesClaim):
            return self._of_citation(context, claim, finding, outcome.path, outcome.about)
        if "." in claim.target and outcome.about and outcome.about.endswith(".py"):
            edits = rewrite.module_edits(self._text(claim), Correction(outcome.about, outcome.path))
            if edits:
                return _Proposal(claim, edits, is_the_only_home(context, claim, outcome.about, outcome.path))
        if isinstance(claim, NameClaim) and isinstance(claim.home, PathClaim):
            return self._of_moved_name(context, claim.home, finding, outcome.path)
        return None

    def _of_citation(
        self, context: CheckContext, claim: Claim, finding: Finding, path: str, about: str | None
    ) -> _Proposal | None:
        place = context.locate(claim.home if isinstance(claim, LinesClaim) and claim.home else claim)
        old_path = place.then or place.now or (about if finding.category is Category.WRONG_FILE else path) or path
        spans, are_lines_certain = self._numbering.new_spans(context, claim, old_path, path, finding.actual_line)
        if claim.ranges and not spans and finding.category is Category.LINE_REF:
            return None
        spans = spans or {span: span for span in claim.ranges}
        is_same_file = finding.category is Category.LINE_REF
        is_path_certain = is_same_file or self._is_path_certain(context, claim, finding, old_path, path)
        if isinstance(claim, LinesClaim):
            edits = rewrite.number_edits(self._text(claim), claim.subject, spans)
            # A missing file has a claim, and a correction, of its own.
            is_file_corrected = is_same_file or not (place.now if claim.home else context.around(claim).paths_meant)
            return _Proposal(claim, edits, are_lines_certain and is_path_certain and is_file_corrected)
        correction = Correction(path if is_same_file else old_path, path, spans)
        return _Proposal(claim, self._path_edits(claim, correction), are_lines_certain and is_path_certain)

    def _of_moved_name(self, context: CheckContext, file: PathClaim, finding: Finding, path: str) -> _Proposal | None:
        """A name has left a file that is still there. The path follows only if all that is said to be in it went."""
        old_path = context.locate(file).now
        of_file = self._outcomes.get(file)
        if old_path is None or file.ranges or of_file is None or of_file.is_drift:
            return None
        if not self._have_all_gone(context, file, path):
            return None
        is_certain = finding.decision == "approved" or all(
            context.now.definers(name.name) == [path] for name in self._names_in(context, file)
        )
        return _Proposal(file, self._path_edits(file, Correction(old_path, path)), is_certain)

    def _have_all_gone(self, context: CheckContext, file: PathClaim, path: str) -> bool:
        outcomes = [self._outcomes.get(name) for name in self._names_in(context, file)]
        return all(outcome and outcome.category is Category.WRONG_FILE and outcome.path == path for outcome in outcomes)

    def _is_path_certain(
        self, context: CheckContext, claim: Claim, finding: Finding | None, old_path: str, path: str
    ) -> bool:
        """A file that was split has several heirs, and then only the names or the lines beside it can choose."""
        if finding and finding.decision == "approved":
            return True
        if claim.action.may_create and context.is_dated_by_its_author(claim):
            return False  # the line may have been amended since, to order a new file in the old place
        if path not in context.now:  # a ticked task is checked against the base, and this change made the move
            context = self._views.today
        if any(_has_left_its_class(context, name, path) for name in self._names_in(context, claim)):
            return False
        then = context.then(claim)
        if then and is_one_of_several(claim, then) and not self._names_in(context, claim):
            return False
        if is_the_only_home(context, claim, old_path, path):
            return True
        if then is None or old_path not in then.ids:
            return False
        names = [name.name for name in self._names_in(context, claim)]
        if not names and claim.ranges and (module := then.module(old_path)):
            around = module.enclosing(claim.ranges[0][0])
            names = [around.name] if around else []
        are_there = all(context.now.definers(name) == [path] for name in names)
        have_arrived = (name for name in names if path in arrivals(context, name, old_path, then))
        return are_there and any(keeps_its_code(context, name, then, old_path, path) for name in have_arrived)

    def _path_edits(self, claim: Claim, correction: Correction) -> list[Edit]:
        text = self._text(claim)
        is_a_leaf_of_a_tree = resolve.normal(claim.target) not in text.replace("\\", "/")
        if is_a_leaf_of_a_tree and posixpath.dirname(correction.old_path) != posixpath.dirname(correction.path):
            return []  # it would have to be drawn on another branch
        return rewrite.path_edits(text, correction, self._folder, self._views.history.work)

    def _text(self, claim: Claim) -> str:
        return self._plan.lines[claim.line - 1]

    @staticmethod
    def _names_in(context: CheckContext, file: Claim) -> list[NameClaim]:
        """Those that the plan says are in a file, or at its lines."""
        return [name for name in context.around(file).names if name.home is file]


def _has_left_its_class(context: CheckContext, name: NameClaim, path: str) -> bool:
    """`Cart.total` beside the new path would be false."""
    owner = name.target.rpartition(".")[0]
    is_there = bool(context.now.find(path, name.name))
    return owner[:1].isupper() and is_there and not context.now.find(path, name.name, owner)
