"""Checks a claim about a package that the project depends on."""

import re
from functools import lru_cache

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, gap, reinterpreted, unverified
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Mention
from pytest_driftgate.repo.requirements import Declared, declared_requirements
from pytest_driftgate.repo.tree import Tree

_CHANGES_VERSION = re.compile(r"\b(?:bump|upgrade|update|pin|raise|change|require|install|add|new)\w*\b")
_SAYS_DECLARED = re.compile(r"\b(?:already|currently|existing|depends on)\b")

requirements_of = lru_cache(maxsize=8)(declared_requirements)


def declarations(tree: Tree, mention: Mention) -> list[Declared]:
    return requirements_of(tree).get(canonicalize_name(mention.target), [])


def satisfying(tree: Tree, mention: Mention) -> Declared | None:
    claimed = str(mention.value)
    return next((declared for declared in declarations(tree, mention) if _agree(claimed, declared.versions)), None)


def check_requirement(context: CheckContext, mention: Mention) -> Outcome | None:
    """None for a comparison such as `retries>=3`, which only has the shape of a requirement."""
    now, then = context.now, context.then(mention)
    declared, held = declarations(now, mention), satisfying(now, mention)
    is_planned = (
        mention.action is ClaimedAction.CREATE
        or bool(_CHANGES_VERSION.search(re.sub(r"(?:currently|already) \w+", "", mention.before)))
        or mention.afterwards
    )
    is_stated = not is_planned and (mention.asserts_existence or bool(_SAYS_DECLARED.search(mention.before)))
    held_then = satisfying(then, mention) if then else None
    if held is not None:
        if mention.asserts_creation or (is_planned and then is not None and held_then is None):
            return already_done(f"Declared already: {now.quote(held.place)}", held.place)
        return confirmed(now.quote(held.place), held.place)
    if declared:
        is_aside = mention.target == "python" and not words.STATES_PYTHON.search(mention.before)
        may_be_goal = (
            is_planned or is_aside or mention.action is ClaimedAction.DISOWNED or words.HEDGE.search(mention.before)
        )
        if may_be_goal and held_then is None:
            return unverified(f"the version may be the plan's goal; today it is {now.quote(declared[0].place)}")
        reading = f"Go by the project: it asks for {mention.target}{declared[0].versions or ' at any version'}."
        return reinterpreted(now.quote(declared[0].place), reading, declared[0].place)
    if mention.approximate or ("." not in str(mention.value) and not is_stated):
        return None
    if mention.asserts_creation:
        return confirmed(f"{mention.target} is not declared, and the plan adds it.")
    if held_then is not None and context.intends.removes_name(mention.name):
        return already_done(f"{mention.target} is no longer declared.")
    import_name = mention.target.lower().replace("-", "_").partition(".")[0]
    is_unused = mention.target != "python" and not now.holders(import_name)
    is_relied_on = (held_then is not None or is_stated) and mention.action is not ClaimedAction.DISOWNED
    if is_relied_on and is_unused and requirements_of(now):
        return gap(f"The project neither declares nor imports {mention.target}.", mention.target)
    return unverified("the project does not declare it, and the plan may add it")


def _agree(claimed_text: str, declared: SpecifierSet) -> bool:
    """Whether the oldest version that the project allows is one that the plan allows, or the plan's pin is allowed."""
    try:
        claimed = SpecifierSet(claimed_text)
        pins = [Version(s.version) for s in claimed if s.operator == "==" and "*" not in s.version]
        floors = [Version(s.version.removesuffix(".*")) for s in declared if s.operator in (">=", "==", "~=")]
    except (InvalidSpecifier, InvalidVersion):
        return False
    if not claimed_text or claimed == declared or (pins and declared.contains(pins[0], prereleases=True)):
        return True
    return bool(floors) and claimed.contains(max(floors), prereleases=True)
