"""Changed source files that no plan of the run names."""

import re
from collections.abc import Collection, Iterator, Sequence

from pytest_driftgate.drift.checks.outcome import Outcome, found
from pytest_driftgate.drift.lookup import substance
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.planned_files import PlannedFiles
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, NameClaim
from pytest_driftgate.repo.change import Change, ChangedFile
from pytest_driftgate.repo.paths import is_migration, is_source_path
from pytest_driftgate.repo.python import Definition
from pytest_driftgate.results.spec import Category

# Code among documents and plans or of a coding agent, a test in any language, and the settings of JavaScript's tools.
_NOT_THE_PRODUCT = re.compile(
    r"^(?:docs?|examples?|plans|specs|openspec|\.kiro|\.specify|\.\w+/skills)/"
    r"|(?:^|/)(?:test_[^/]*$|(?:e2e|cypress|__mocks__)/)|\.(?:config|setup)\.[cm]?[jt]s$"
)
_MIGRATION_IN_SQL = re.compile(r"(?:^|/)migrations?/.*\.sql$")


def check_strays(
    change: Change, plans: Sequence[CheckContext], expected: Collection[str | None]
) -> Iterator[tuple[str, Outcome]]:
    """Each plan is seen against the base. `expected` holds files that are accounted for in some other way."""
    planned = list(map(PlannedFiles, plans))

    def is_named(path: str) -> bool:
        if path in expected:
            return True
        if any(path in files or files.share_a_new_folder(path) or files.have_as_a_companion(path) for files in planned):
            return True
        return any(_is_named_by_its_code(plan, path) for plan in plans)

    for file in change.files:
        path = file.names[-1]
        if not is_source_path(path) or any(map(is_named, file.names)):
            continue
        if _NOT_THE_PRODUCT.search(path) or _is_upkeep(plans[0], file):
            continue
        state = f"{path} {_verb(file)} since {change.base[:10]}, and the plan does not name it."
        yield path, found(Category.UNDECLARED_SCOPE, state, f"Add {path} to the plan, or undo that change.", path)


def _is_upkeep(context: CheckContext, file: ChangedFile) -> bool:
    """What no plan would list: a tool's output, or an edit of comments, imports or the version."""
    base, work = context.now, context.history.work
    if file.path is None:
        return substance.is_generated(base, file.names[0])
    if substance.is_generated(work, file.path):
        return True
    if file.old_path is None and is_migration(file.path, "\n".join(work.lines(file.path))):
        return True
    if file.old_path is None and _MIGRATION_IN_SQL.search(file.path):
        return True
    is_a_new_package = file.old_path is None and file.path.endswith("__init__.py")
    return (file.old_path == file.path or is_a_new_package) and substance.has_same_logic(base, work, file.path)


def _verb(file: ChangedFile) -> str:
    if file.old_path is None:
        return "was added"
    return "was removed" if file.path is None else "changed"


def _is_named_by_its_code(context: CheckContext, path: str) -> bool:
    """Whether the plan works on a name that only this file defines, or names a definition that the change edits."""
    base, work = context.now, context.history.work
    if any(_is_named(context, path, definition) for definition in substance.edited_definitions(base, work, path)):
        return True
    for module in filter(None, (work.module(path), base.module(path))):
        for definition in module.definitions:
            name = definition.name
            if not context.intends.works_on_name(name):
                continue
            homes = {*work.definers(name), *base.definers(name)}
            # A small file that was moved and edited looks removed to git.
            homes_of_a_move = 2 if path not in work and len(base.definers(name)) == 1 else 1
            if len(homes) <= homes_of_a_move:
                return True
    return False


def _is_named(context: CheckContext, path: str, definition: Definition) -> bool:
    """A bare name must be this file's alone. With its class, as in `Client._send`, only the class need be."""
    work = context.history.work
    for claim in context.intends.mentions_of(definition.name):
        if _may_order_work(claim):
            has_its_class = claim.target.endswith(f"{definition.owner}.{definition.name}") and bool(definition.owner)
            if work.definers(definition.owner if has_its_class else definition.name) == [path]:
                return True
    return False


def _may_order_work(claim: Claim) -> bool:
    if not isinstance(claim, NameClaim) or claim.action is ClaimedAction.DISOWNED:
        return False
    return claim.is_written_as_code and not claim.is_left_alone
