"""Checks proposed code by history alone. It claims nothing in words, but it was written against the code of its day."""

import posixpath
from itertools import chain

from pytest_driftgate.drift.checks.changed_code import changed_since, telling_lines
from pytest_driftgate.drift.checks.outcome import Outcome, already_done, gap, reinterpreted
from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext, when
from pytest_driftgate.plan.claims.claim import ClaimedAction, SketchedBlock, SketchedDefinition, SketchedUse

_BEYOND_CHANCE = 20  # characters. A file gains and loses shorter lines, such as `return None`, all the time.


def check_sketch(context: CheckContext, claim: SketchedBlock) -> Outcome | None:
    """Code that repeats a line which has changed since would undo that change."""
    lines = [line for line in telling_lines(claim.target) if len(line) >= _BEYOND_CHANCE]
    return changed_since(context, claim, [line for line in lines if not line.startswith(("import ", "from "))])


def check_definition(context: CheckContext, claim: SketchedDefinition) -> Outcome | None:
    now, then, name = context.now, context.then(claim), claim.name
    if then is None or claim.action is ClaimedAction.DISOWNED or not now.definers(name) or then.holders(name):
        return None
    place = next(now.definitions(name), None)
    # A name that is defined again was new only the first time.
    if place is None or context.claims.sketched.get(name) != claim.block_line:
        return None
    return already_done(f"Added since the plan was written: {now.quote(place)}", place, name)


def check_use(context: CheckContext, claim: SketchedUse) -> Outcome | None:
    now, then, name, intends = context.now, context.then(claim), claim.name, context.intends
    if then is None or claim.action is ClaimedAction.DISOWNED or now.holders(name):
        return None
    was = next(then.definitions(name), None)
    if was is None or intends.sketches(name) or intends.imports(name):  # an import is a claim of its own
        return None
    if intends.works_on_name(name) or intends.removes_path(was.path):
        return None
    beside = chain(context.siblings(name), context.siblings(posixpath.basename(was.path)))
    plans = [intends, *(other for _, other in beside)]
    state = f"It was at {then.quote(was)} {when(then)}, and has been removed since."
    successor = symbols.name_in_its_place(then, now, name, [was.path])
    if any(plan.of_path(was.path) or plan.works_on_name(name) for plan in plans):  # planned work may have removed it
        reading = f"Read it as `{successor}`." if successor else f"Do without `{name}`."
        return reinterpreted(state, reading, was.path if was.path in now else None)
    return gap(state, name, successor)
