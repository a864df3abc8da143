"""Chooses the mutants of a function in the work tree, and finds for each what the base had in its place."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pytest_driftgate.mutation.compare import extras
from pytest_driftgate.mutation.compare.replaced import replaced_by
from pytest_driftgate.mutation.compare.restated import restated
from pytest_driftgate.mutation.compare.unrun import Stretch, UnrunCode
from pytest_driftgate.mutation.generate import own_edits
from pytest_driftgate.mutation.generate.alternatives import Alternative, alternatives, size_of
from pytest_driftgate.mutation.generate.generator import MutantGenerator, spread
from pytest_driftgate.mutation.generate.mutants import Mutant, identify, own_mutants
from pytest_driftgate.mutation.match.alteration import Alteration, alteration
from pytest_driftgate.mutation.match.guards import new_guards, opens_a_new_path
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.match.small_edits import reworded_texts
from pytest_driftgate.mutation.scope.declarations import parts
from pytest_driftgate.mutation.scope.targets import Target
from pytest_driftgate.mutation.scope.values import has_logic, is_a_number
from pytest_driftgate.mutation.source import Effect, Function, Value, children
from pytest_driftgate.results.mutation import Finding, Origin

_MOST_FOR_LOGIC = 8
_MOST_FOR_DATA = 1


@dataclass(frozen=True)
class Candidate:
    """A mutant of the work tree, with all that is known of it before it runs."""

    mutant: Mutant
    written: bool = False
    """The change wrote the expression that it alters."""
    in_edited_statement: bool = False
    ancestors: tuple[Mutant, ...] = ()
    """The base's mutants that did the same to the same expression, in a statement that has since changed or moved."""
    certain: bool = True
    """False where the ancestors may only look alike."""
    replaces: tuple[Mutant, ...] = ()
    """The base's mutants of another expression in the same place, which no test could tell from this one."""
    is_restated: bool = False
    """Its statement only says again what the base said."""
    is_rearranged: bool = False
    """Its statement only rearranges old steps, or calls extracted code. It is not written, whatever its ancestors."""
    hidden: bool = False
    """It lies under a pragma, so it counts only as a lost kill."""
    unrun: Finding | None = None
    is_marker: bool = False
    """It was made only to carry `unrun`."""
    former_places: tuple[tuple[Function, ast.stmt], ...] = ()
    """Where a marker's statement stood at the base."""
    is_extra: bool = False
    """It is in the report only if it shows a lost kill or an unpinned edit."""
    undoes_an_edit: bool = False
    """With `unrun`, it takes away a new guard that no test makes false."""


class Candidates:
    def __init__(
        self,
        generator: MutantGenerator,
        origins: Origins,
        unrun: UnrunCode,
        *,
        tests_are_weakened: bool = False,
        only_tests_changed: Callable[[Function], bool] = lambda function: False,
        catches_otherwise: bool = False,
        never_false: Callable[[Function], Sequence[int]] = lambda function: (),
    ) -> None:
        self._never_false = never_false
        self._tests_are_weakened = tests_are_weakened
        self._only_tests_changed = only_tests_changed
        self._catches_otherwise = catches_otherwise
        self._generator = generator
        self._origins = origins
        self._unrun = unrun

    def of(self, target: Target, declared: Sequence[int] = ()) -> tuple[list[Mutant], list[Candidate]]:
        """The mutants of its former self, and its own. Raises `CannotMutate`. `declared` is that of the scope."""
        if declared and target.pre:
            return self._of_declaration(target.pre, target.post, declared)
        if isinstance(target.post, Value):
            return self._of_value(target)
        made = self._generator.mutants(target.post)
        hidden = self._generator.hidden_mutants(target.post)
        former = self._generator.mutants(target.pre) if target.pre and (made or hidden) else []
        candidates = self._traced(target, made, former)
        spare = Counter(mutant.change for mutant in former) - Counter(mutant.change for mutant in made)
        for candidate in self._traced(target, hidden, []):
            if spare[candidate.mutant.change] or (candidate.ancestors and candidate.certain):
                candidates.append(replace(candidate, hidden=True))
        if target.changed:
            candidates += self._our_own(target, candidates)
            candidates += self._without_added_alternatives(target.post)
        candidates = self._with_unrun_code(target, candidates)
        if target.changed:
            candidates = self._with_rearranged(target.post, candidates)
            candidates = self._with_replaced(target.pre, target.post, former, candidates)
        if target.changed and target.pre:
            candidates += self._undone_edits(target.pre, target.post, candidates)
        if target.pre and self._tests_are_weakened:
            before, after = self._extras(target.pre, target.post, candidates)
            return [*former, *before], [*candidates, *(Candidate(mutant, is_extra=True) for mutant in after)]
        return former, candidates

    def _extras(self, pre: Function, post: Function, candidates: list[Candidate]) -> tuple[list[Mutant], list[Mutant]]:
        """On both sides, ours for old code. Its check may be gone."""
        kept = [node for node in post.inner_statements if self._may_have_extras(node)]
        kept = [node for node in kept if not self._generator.is_off_limits(post, node.lineno)]
        mutated = {candidate.mutant.statement for candidate in candidates if not candidate.mutant.cosmetic}
        before, after = extras.of_kept_code(
            self._origins,
            pre,
            post,
            kept,
            mutated,
            only_tests_changed=self._only_tests_changed(post),
            catches_otherwise=self._catches_otherwise,
        )
        return _others(before, candidates), _others(after, candidates)

    def _may_have_extras(self, statement: ast.stmt) -> bool:
        """A `raise` may be reworded. One that differs in more has no mutant in common with the base."""
        is_an_old_raise = isinstance(statement, ast.Raise) and bool(self._origins.of(statement))
        return is_an_old_raise or self._origins.is_kept(statement)

    def _undone_edits(self, pre: Function, post: Function, candidates: list[Candidate]) -> list[Candidate]:
        mutants = _others(extras.with_each_small_edit_undone(self._origins, pre, post), candidates)
        mutants = [mutant for mutant in mutants if not self._generator.is_off_limits(post, mutant.line)]
        mutants = [mutant for mutant in mutants if mutant.statement not in self._origins.calls_of_extracted_code]
        guards = [guard for guard in new_guards(self._origins, pre, post) if opens_a_new_path(pre, post, guard)]
        untaken = [guard for guard in guards if guard.lineno in self._never_false(post)]
        return [
            Candidate(mutant, written=True, unrun=Finding.NEVER_RUN, undoes_an_edit=True)
            if mutant.statement in untaken
            else Candidate(mutant, written=True, is_extra=True, undoes_an_edit=True)
            for mutant in mutants
        ]

    def _with_rearranged(self, function: Function, candidates: list[Candidate]) -> list[Candidate]:
        old = self._origins.rearranged(function) | self._origins.calls_of_extracted_code
        return [
            replace(one, written=False, is_rearranged=True) if one.mutant.statement in old else one
            for one in candidates
        ]

    def _with_replaced(
        self, pre: Function | None, post: Function, former: list[Mutant], candidates: list[Candidate]
    ) -> list[Candidate]:
        reworded = reworded_texts(self._origins, pre, post) if pre else {}
        said_again = restated(self._unrun, self._origins, pre, post)

        def with_replaced(one: Candidate) -> Candidate:
            replaces = replaced_by(one.mutant, self._origins, former, reworded)
            return replace(one, replaces=replaces, is_restated=one.mutant.statement in said_again)

        return [with_replaced(one) if one.written else one for one in candidates]

    def _traced(self, target: Target, mutants: list[Mutant], former: list[Mutant]) -> list[Candidate]:
        had, has = (Counter(mutant.change for mutant in some) for some in (former, mutants))
        candidates = []
        for mutant in mutants:
            is_edited = not self._origins.is_kept(mutant.statement)
            if has[mutant.change] <= had[mutant.change]:  # its statement is as it was, and so it has a counterpart
                candidates.append(Candidate(mutant, in_edited_statement=is_edited))
                continue
            altered = alteration(mutant.statement, mutant.mutated)
            ancestors = tuple(self._ancestors(altered))
            written = self._origins.wrote(altered)
            if had[mutant.change]:  # of equal statements any may be the added one
                ancestors = tuple(ancestor for ancestor in ancestors if ancestor.function is not target.pre)
                written = is_edited = not ancestors
            certain = self._origins.is_certain(altered.node) and not self._origins.widened_operands(altered)
            candidates.append(Candidate(mutant, written and target.changed, is_edited, ancestors, certain))
        return candidates

    def _ancestors(self, altered: Alteration) -> Iterator[Mutant]:
        for origin in self._origins.of(altered.node) or self._origins.widened_operands(altered):
            place = self._origins.place(origin)
            for mutant in self._generator.mutants(place[0]) if place else ():
                if place and mutant.statement is place[1]:
                    old = alteration(mutant.statement, mutant.mutated)
                    if old.node is origin and old.how == altered.how:
                        yield mutant

    def _our_own(self, target: Target, candidates: list[Candidate]) -> list[Candidate]:
        function = target.post
        mutated = {candidate.mutant.statement for candidate in candidates if not candidate.mutant.cosmetic}
        bare = [node for node in function.inner_statements if node not in mutated and not self._origins.is_kept(node)]
        own = []
        for mutant in own_mutants(function, [edit for node in bare for edit in own_edits.edits_of(function, node)]):
            # A statement that was only reworded or respelled has no ancestor to excuse it.
            altered = alteration(mutant.statement, mutant.mutated)
            is_new = self._origins.wrote(altered)
            if isinstance(mutant.statement, ast.If | ast.While):  # a condition is new with any of its parts
                is_new = not all(map(self._origins.of, self._origins.parts(altered.node)))
            if is_new and not self._generator.is_off_limits(function, mutant.line):
                own.append(Candidate(mutant, written=True, in_edited_statement=True))
        return own

    def _without_added_alternatives(self, function: Function) -> list[Candidate]:
        """The old tests kill most of mutmut's mutants of `a or new`, even if none of them needs `new`."""
        edited = [node for node in function.inner_statements if not self._origins.is_kept(node)]
        added = [one for node in edited for one in alternatives(node) if self._is_added(one)]
        added = [one for one in added if not self._generator.is_off_limits(function, one.node.lineno)]
        mutants = own_mutants(function, [own_edits.dropped(function, one) for one in added])
        return [Candidate(mutant, written=True, in_edited_statement=True) for mutant in mutants]

    def _is_added(self, alternative: Alternative) -> bool:
        """It is all new, stands beside old code, and has not taken the place of another."""
        formers = self._origins.of(alternative.holder)
        if any(size_of(former) >= size_of(alternative.holder) for former in formers):
            return False
        if not formers and isinstance(alternative.holder, ast.comprehension):  # it may have been `filter(None, ...)`
            return False
        has_old_code = any(map(self._origins.of, self._origins.parts(alternative.node)))
        return not has_old_code and any(map(self._origins.of, alternative.others))

    def _with_unrun_code(self, target: Target, candidates: list[Candidate]) -> list[Candidate]:
        """The mutants of unrun code carry its finding, so that it is confirmed and approved like any survivor."""
        old_paths = self._unrun.old_paths(target.post)
        candidates = [replace(one, written=False) if one.mutant.statement in old_paths else one for one in candidates]
        for finding, stretch in self._unrun.findings(target.post):
            carriers = [
                position
                for position, candidate in enumerate(candidates)
                if candidate.mutant.statement in stretch.statements and not candidate.mutant.cosmetic
            ]
            for position in carriers:
                candidates[position] = replace(candidates[position], unrun=finding)
            if not carriers and (marker := self._marker(target, stretch, finding)):
                places = tuple(filter(None, map(self._origins.place, self._origins.of(marker.statement))))
                candidates.append(Candidate(marker, unrun=finding, is_marker=True, former_places=places))
        return candidates

    def _marker(self, target: Target, stretch: Stretch, finding: Finding) -> Mutant | None:
        function = target.post
        edits = []
        for statement in stretch.statements:
            # A pragma that is new must not hide that the tests have gone.
            is_off_limits = self._generator.is_off_limits(function, statement.lineno)
            if not children(statement) and (finding is Finding.NO_LONGER_RUN or not is_off_limits):
                edits.append(own_edits.marker(function, statement))
        for mutant in identify(function, edits, Origin.DRIFTGATE):
            # A branch that only logs needs no test. A handler that only logs still swallows the error.
            if not mutant.cosmetic or isinstance(stretch.holder, ast.ExceptHandler):
                return replace(mutant, cosmetic=False)
        return None

    def _of_declaration(
        self, pre: Function, post: Function, positions: Sequence[int]
    ) -> tuple[list[Mutant], list[Candidate]]:
        """Only the base's pragmas count, as a new one hides no lost kill."""
        lines = [part[0].lineno for part in parts(pre)]
        is_off_limits = partial(self._generator.is_off_limits, pre)
        allowed = [one for one in positions if not is_off_limits(pre.first_line) and not is_off_limits(lines[one])]
        before, after = (extras.without_each_part(side, allowed) for side in (pre, post))
        return before, [Candidate(mutant, is_extra=True) for mutant in after]

    def _of_value(self, target: Target) -> tuple[list[Mutant], list[Candidate]]:
        value = target.post
        assert isinstance(value, Value)
        if self._generator.is_off_limits(value, value.first_line):
            return [], []
        if isinstance(value, Effect):
            undone = identify(value, [own_edits.undone(value, target.pre)], Origin.DRIFTGATE)
            return [], [Candidate(mutant, written=True) for mutant in undone]
        if target.pre and not target.changed and is_a_number(value):
            return self._next_number(target.pre), [Candidate(one, is_extra=True) for one in self._next_number(value)]
        if target.pre and not target.changed:
            former, made = (spread(self._generator.mutants(one), _MOST_FOR_LOGIC) for one in (target.pre, value))
            return former, list(map(Candidate, made))
        lines = self._lines_to_mutate(value, target.pre)
        made = self._generator.sample(value, lines) if lines else []
        traced = {candidate.mutant: candidate for candidate in self._traced(target, made, [])}
        # What came from a function is compared with it, as a kill may have been lost on the way.
        inherited = [
            mutant
            for mutant, candidate in traced.items()
            if candidate.certain and any(ancestor.function is not target.pre for ancestor in candidate.ancestors)
        ]
        candidates = [traced[mutant] for mutant in spread(inherited, _MOST_FOR_LOGIC)]
        if self._origins.is_kept(value.node.body[0]):
            return [], candidates
        written = [mutant for mutant, candidate in traced.items() if candidate.written and not inherited]
        telling = [mutant for mutant in written if alteration(mutant.statement, mutant.mutated).holder is None]
        if has_logic(value):
            written = spread(telling or written, _MOST_FOR_LOGIC)
        else:
            written = [] if target.pre else spread(telling or written, _MOST_FOR_DATA)
        if target.pre:  # would a test notice the old value?
            written += identify(value, [own_edits.reverted(value, target.pre)], Origin.DRIFTGATE)
        return [], [
            *candidates,
            *(Candidate(mutant, written=True) for mutant in {one.change: one for one in written}.values()),
        ]

    def _next_number(self, value: Function) -> list[Mutant]:
        """Not the mutant that makes it None, which any use would kill."""
        return [one for one in self._generator.mutants(value) if not alteration(one.statement, one.mutated).holder][:1]

    def _lines_to_mutate(self, value: Value, former: Function | None) -> set[int]:
        """Those with code from elsewhere, and the new ones, unless the old value is the only mutant that they need."""
        takes_new_lines = former is None or has_logic(value)
        lines = set()
        for node in self._origins.parts(value.node.body[0]):
            homes = set(map(self._origins.home, self._origins.of(node)))
            is_wanted = bool(homes - {former}) if homes else takes_new_lines
            if is_wanted and isinstance(node, ast.expr):
                lines.add(node.lineno)
        return lines


def _others(mutants: list[Mutant], candidates: list[Candidate]) -> list[Mutant]:
    known = {candidate.mutant.change for candidate in candidates}
    return [mutant for mutant in mutants if mutant.change not in known]
