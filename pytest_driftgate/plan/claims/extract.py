"""Extracts the claims of a plan, whatever style it is written in. This is the one way into the package."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.blocks import read_block
from pytest_driftgate.plan.claims.claim import Claim, Claims, PathClaim, QuoteClaim, Role, Surroundings
from pytest_driftgate.plan.claims.commands import lines_about_files
from pytest_driftgate.plan.claims.documents import read_as_document
from pytest_driftgate.plan.claims.fences import (
    definitions_by_task,
    names_declared_in,
    names_defined_in,
    names_drawn_as_new,
)
from pytest_driftgate.plan.claims.freeze import freeze
from pytest_driftgate.plan.claims.granted import read_roles
from pytest_driftgate.plan.claims.imports import module_shown
from pytest_driftgate.plan.claims.labels import titles_over
from pytest_driftgate.plan.claims.language import is_in_english, stands_in_another_script
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.claims.series import find_fellows
from pytest_driftgate.plan.claims.spellings import Spellings
from pytest_driftgate.plan.model import Block, BlockKind, Plan, Section

_MOST_NEAR = 40
_RETURN_TYPE = re.compile(r"\) ?(?:->|→) ")


def extract_claims(plan: Plan) -> Claims:
    frozen: dict[Mention, Claim] = {}  # those on ignored lines too, since they are still neighbours
    kept: list[Mention] = []
    by_block: dict[Block, tuple[Claim, ...]] = {}
    sketched: dict[str, int] = {}
    tasks_with_code: set[Section] = set()
    sketch: Block | None = None  # the block before this one, where that is proposed code
    is_english = is_in_english(plan)
    for block, following in zip_longest(plan.blocks, plan.blocks[1:]):
        mentions = read_block(block, following)
        for mention in mentions:
            mention.is_unread = not is_english or stands_in_another_script(mention)
        if plan.is_document:
            mentions = read_as_document(block, following, mentions)
        else:
            read_roles(mentions)
        frozen.update(freeze(mentions))
        is_quote = any(isinstance(frozen[mention], QuoteClaim) for mention in mentions)
        if not is_quote and (names := _names_sketched_in(block)):
            sketched.update(dict.fromkeys(names - sketched.keys(), block.line))
            tasks_with_code.add(block.section.task)
        if not plan.is_document:
            sketched.update(dict.fromkeys(_names_declared(mentions) - sketched.keys(), block.line))
        if sketch is not None:
            sketched.update(dict.fromkeys(_stand_ins(sketch, mentions) - sketched.keys(), sketch.line))
        sketch = block if block.kind is BlockKind.FENCE and not is_quote else None
        mentions = [mention for mention in mentions if mention.line not in plan.ignored_lines]
        kept += mentions
        by_block[block] = tuple(frozen[mention] for mention in mentions)

    claims = tuple(frozen[mention] for mention in kept)
    task_files = _files_by_task(kept, frozen)
    fellows = find_fellows(kept)
    fences = [block for block in plan.blocks if block.kind is BlockKind.FENCE]
    stamp = words.PLANNED_AT.search(plan.text)
    text = plan.text.lower()
    return Claims(
        plan=plan,
        all=claims,
        paths=_paths_among(claims),
        by_block=by_block,
        around={
            claim: _surroundings(mention, fellows.get(mention, []), frozen, by_block, task_files)
            for mention, claim in frozen.items()
        },
        sketched=names_drawn_as_new(plan.blocks) | sketched,
        definitions=definitions_by_task(plan),
        modules_shown=frozenset(filter(None, map(module_shown, fences))),
        tasks_with_code=frozenset(tasks_with_code),
        command_lines=tuple(lines_about_files(plan)),
        spellings=Spellings(plan),
        planned_at=stamp[1] if stamp else None,
        covers_all_users=bool(words.COVERS_ALL_USERS.search(text)),
        covers_tests=bool(words.COVERS_TESTS.search(text)),
    )


def _names_sketched_in(block: Block) -> set[str]:
    if block.kind is BlockKind.FENCE:
        return names_defined_in(block)
    return set() if block.marker else names_declared_in(block)


def _names_declared(mentions: Iterable[Mention]) -> set[str]:
    """An entry such as "- `f(a) -> int`: the fee" is a sketch of one line."""
    entries = (one for one in mentions if one.kind is Kind.NAME and one.role in (Role.NEW, Role.LISTED))
    return {entry.name for entry in entries if _RETURN_TYPE.search(entry.subject) and not _is_of_today(entry)}


def _is_of_today(entry: Mention) -> bool:
    return any(map(words.PRESENT_STATE.search, titles_over(entry)))


def _stand_ins(sketch: Block, mentions: Iterable[Mention]) -> set[str]:
    """The names in proposed code that the next paragraph says to fit to the real code."""
    names = {mention.name for mention in mentions if words.IS_TO_BE_FITTED.search(mention.before)}
    return names.intersection(re.findall(r"\w+", sketch.text)) if names else set()


def _files_by_task(mentions: Iterable[Mention], frozen: Mapping[Mention, Claim]) -> dict[Section, list[PathClaim]]:
    """The files that each task works on, or is about."""
    files: dict[Section, list[PathClaim]] = {}
    for mention in mentions:
        claim = frozen[mention]
        if not isinstance(claim, PathClaim) or mention.block.kind is BlockKind.FENCE:
            continue
        is_topic = mention.block.kind is BlockKind.HEADING or words.OPENS_WITH_A_PLACE.fullmatch(mention.before)
        if claim.action.is_work or is_topic:
            files.setdefault(claim.task, []).append(claim)
    return files


def _surroundings(
    mention: Mention,
    fellows: Iterable[Mention],
    frozen: Mapping[Mention, Claim],
    by_block: Mapping[Block, tuple[Claim, ...]],
    task_files: Mapping[Section, list[PathClaim]],
) -> Surroundings:
    claim = frozen[mention]
    neighbours = tuple(frozen[other] for other in mention.neighbours)
    paths = _paths_among(neighbours)
    for block in (mention.block, *mention.block.leads()):
        if paths:
            break
        paths = _paths_among(other for other in by_block.get(block, ())[:_MOST_NEAR] if other is not claim)
    files = next((task_files[task] for task in claim.task.lineage() if task in task_files), [])
    return Surroundings(neighbours, tuple(frozen[other] for other in fellows), paths, tuple(files[:_MOST_NEAR]))


def _paths_among(claims: Iterable[Claim]) -> tuple[PathClaim, ...]:
    return tuple(claim for claim in claims if isinstance(claim, PathClaim))
