"""Rule 4: each path that a task names exists, or that task or an earlier one creates it."""

from collections.abc import Iterator
from contextlib import suppress

from pytest_driftgate.drift.lookup.resolve import is_outside, same_tail
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.plan.claims.extract import extract_claims
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.plan.claims.vocabulary import HEDGE, PLACEHOLDER
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.rules.paths import clean_path
from pytest_driftgate.rules.rule import Case


def check_task_paths(case: Case) -> Iterator[str]:
    claims, project = extract_claims(case.plan), case.project
    known = [] if project.git.missing else [*project.git.tracked_files(), *project.git.untracked_files()]
    with suppress(MeasureError):  # the run reports a missing base on its own
        known += project.git.blob_ids(project.change.base)
    for task in case.required_tasks():
        mentions = [m for block in task.section.blocks for m in claims.by_block[block] if m.kind is Kind.PATH]
        paths = {clean_path(project, mention.target): mention for mention in reversed(mentions) if _is_a_claim(mention)}
        known += [clean_path(project, mention.target) for mention in mentions if _creates(mention)]
        absent = (path for path in paths if not project.locate(path).exists())
        missing = [path for path in absent if not any(same_tail(other, path.lstrip("/")) for other in known)]
        ignored = project.git.ignored([path for path in missing if not path.startswith(("/", ".."))])
        for path in sorted(set(missing) - ignored):
            advice = f"Correct it, or write 'Create: {path}' in this task or an earlier one."
            yield case.at(paths[path].line, f"{path} does not exist. {advice}")


def _is_a_claim(mention: Mention) -> bool:
    """A bare `out.json` may be made at run time, and `text/csv` is no file."""
    folder, _, name = mention.target.rpartition("/")
    is_file = "." in name and (bool(folder) or name.endswith(".py") or mention.firm)
    is_meant = mention.action is not ClaimedAction.DISOWNED and not HEDGE.search(mention.before)
    return is_file and is_meant and not is_outside(mention.target) and not PLACEHOLDER.search(mention.target)


def _creates(mention: Mention) -> bool:
    """`Test files:` and "define x in a.py" may make a file. `Files modified:` and "add x to a.py" do not."""
    is_listed = (mention.firm or mention.before.endswith(" to ")) and not is_test_path(mention.target)
    return mention.action is ClaimedAction.CREATE or (mention.action is ClaimedAction.TOUCH and not is_listed)
