"""Checks a name that nothing defines: a gap needs history, or the plan's word that it exists."""

from pytest_driftgate.drift.checks.dependencies import requirements_of
from pytest_driftgate.drift.checks.outcome import Outcome, already_done, confirmed, gap, reinterpreted, unverified
from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.assumptions import is_among_existing, is_assumed
from pytest_driftgate.drift.lookup.context import when
from pytest_driftgate.drift.lookup.name_lookup import NameLookup
from pytest_driftgate.plan.claims.claim import ClaimedAction, NameClaim, PathClaim, Role
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.signature import Signature
from pytest_driftgate.repo.tree import Place, Tree

_MAY_BE_NO_DEFINITION = "it is absent, but may be a variable, a key or a product"
_OF_AN_AGENTS_TOOL = "mcp__"
_PAGE_SUFFIXES = ("", ".md", ".rst", ".txt")


def check_absent(lookup: NameLookup) -> Outcome:
    claim, name, intends = lookup.claim, lookup.name, lookup.context.intends
    if claim.action is ClaimedAction.DISOWNED:
        return unverified("the plan puts it out of scope, or says that it is absent")
    if intends.creates_name(name) and not lookup.now.holders(name):
        return confirmed(f"`{name}` is absent, and the plan creates it.")
    if lookup.is_specific and not lookup.places and (outcome := _by_history(lookup)):
        return outcome
    if doubt := _why_absence_proves_nothing(lookup):
        return unverified(doubt)
    if place := _private_namesake(lookup):
        reading = f"Read it as `_{name}`."
        return reinterpreted(f"Only its private spelling is defined: {lookup.now.quote(place)}", reading, place)
    if intends.removes_name(name) and not _would_have_left_a_trace(lookup):
        return already_done(f"`{name}` is gone already.", about=name)
    return name_gap(lookup, f"Nothing in the project defines `{claim.target}`.")


def _would_have_left_a_trace(lookup: NameLookup) -> bool:
    """Had a rename or a move been done, the code would hold the new name, or the old one in another file."""
    claim = lookup.claim
    if claim.new_name is not None:
        return not lookup.now.holders(claim.new_name)
    has_a_destination = any(path.action is ClaimedAction.TOUCH for path in lookup.around.paths_near)
    is_a_move = claim.is_firm and claim.action is ClaimedAction.RENAME and has_a_destination
    return is_a_move and not lookup.now.holders(lookup.name.lstrip("_"))  # a move may make it public


def name_gap(lookup: NameLookup, state: str) -> Outcome:
    nearest = symbols.name_in_its_place(lookup.then, lookup.now, lookup.name, [*lookup.files_near, *lookup.task_files])
    return gap(state, lookup.name, nearest)


def _private_namesake(lookup: NameLookup) -> Place | None:
    """Prose often drops the underscore."""
    return next(lookup.now.definitions(f"_{lookup.name}", owner=lookup.symbol.owner), None)


def _by_history(lookup: NameLookup) -> Outcome | None:
    earlier = lookup.context.plan_commits.just_before(lookup.claim.line)
    for tree in filter(None, (lookup.then, earlier)):
        was = _old_place(lookup, tree)
        if was is None:
            continue
        state = f"It was at {tree.quote(was)} {when(tree)}, and has been removed since."
        # What the plan's own commit removed is the plan's work.
        if tree is not lookup.then or _is_removal_planned(lookup, tree, was):
            return already_done(state, about=lookup.name)
        if lookup.context.intends.creates_name(lookup.name):
            return None
        return name_gap(lookup, state)
    return None


def _old_place(lookup: NameLookup, tree: Tree) -> Place | None:
    if defined := lookup.definitions_in(tree):
        return defined[0]
    if lookup.claim.is_distinctive and not lookup.now.holders(lookup.name):
        return symbols.coined_at(tree, lookup.name)
    return None


def _is_removal_planned(lookup: NameLookup, tree: Tree, place: Place) -> bool:
    """Of the name itself, of its file, or of the class or function around it."""
    intends = lookup.context.intends
    if intends.removes_name(lookup.name) or intends.removes_path(place.path):
        return True
    module = tree.module(place.path)
    if module is None:
        return False
    for definition in module.definitions:
        if place.line in definition.span and any(other.asserts_removal for other in intends.of_name(definition.name)):
            return True
    return False


def _why_absence_proves_nothing(lookup: NameLookup) -> str | None:
    claim, name = lookup.claim, lookup.name
    if _may_be_created(lookup):
        return "it is absent, and the plan may create it"
    is_said_outright = claim.is_firm and not (claim.is_implied and _is_among_new_code(lookup))
    if not is_said_outright and (doubt := _why_it_is_not_taken_to_exist(lookup)):
        return doubt
    if lookup.now.ending_in(f"{name}.py") or lookup.context.intends.of_path(f"{name}.py"):
        return "it may be the name of a module"
    if _is_named_after_a_new_module(lookup):
        return "it is absent with the module of its name, and the plan may create both"
    if any(lookup.now.ending_in(name + suffix) for suffix in _PAGE_SUFFIXES):
        return "it may be the name of a page or a folder"
    if _may_be_foreign(lookup):
        return "it may be a name from another package"
    if not lookup.is_specific:
        return "it may be an ordinary word"
    if _is_an_ending(lookup):
        return "it may be the end of a longer name"
    if name.endswith("_") and name.isupper() and not name.startswith("_"):
        return "it may be the start of a longer name"
    if not claim.is_written_as_code and name[:1].isupper():
        return "it may be the name of a product"
    if not claim.is_written_as_code and not _is_a_definition_in_prose(lookup):
        return _MAY_BE_NO_DEFINITION
    return _where_it_may_be_instead(lookup)


def _where_it_may_be_instead(lookup: NameLookup) -> str | None:
    claim, name = lookup.claim, lookup.name
    if lookup.now.holders(name) and not lookup.is_missing_member():
        return "it occurs only in comments or strings"
    if claim.signature is None and (file := symbols.json_file_with_key(lookup.now, name)):
        return f"it may be the key in {file}"
    if isinstance(claim.home, PathClaim) and lookup.home is None:
        return "the file that it is said to be in was not found"
    if not claim.is_cited and (maker := _sibling_that_creates(lookup)):
        return f"it is absent, and {maker} creates it"
    return None


def _is_named_after_a_new_module(lookup: NameLookup) -> bool:
    """As `GiftCard` is, where the plan brings in `gift_card.py`."""
    file = f"{symbols.as_a_module(lookup.symbol.owner or lookup.name)}.py"
    if _is_emphatic(lookup.claim) or lookup.now.ending_in(file):
        return False
    return lookup.context.intends.introduces(file)


def _is_a_definition_in_prose(lookup: NameLookup) -> bool:
    """With no backticks and no brackets, a word such as spec_ids is mostly jargon or a local variable."""
    claim = lookup.claim
    if claim.is_called_a_definition or claim.home is not None or lookup.name.startswith("_"):
        return True
    return not claim.is_variable and symbols.has_a_twin(lookup.now, lookup.name)


def _why_it_is_not_taken_to_exist(lookup: NameLookup) -> str | None:
    """For a name that the plan leans on without saying, in as many words, that it exists."""
    claim = lookup.claim
    if not is_assumed(lookup.context, claim):
        return "it is absent, and the plan hedges it or may create it"
    if claim.is_variable or claim.is_attribute or claim.value is not None:
        return _MAY_BE_NO_DEFINITION
    if (doubt := _why_it_may_be_no_code_of_today(lookup)) and not _is_meant_as_ours(lookup):
        return doubt
    if maker := _sibling_that_brings_in(lookup):
        return f"it is absent, and {maker} may create it"
    return None


def _why_it_may_be_no_code_of_today(lookup: NameLookup) -> str | None:
    if not _is_spelled_as_a_definition(lookup.claim):
        return _MAY_BE_NO_DEFINITION
    if _is_in_new_code(lookup):
        return "it is absent, but stands among code that the plan is yet to write"
    if lookup.claim.role in (Role.OBJECT, Role.LISTED) and may_come_from_a_library(lookup):
        return "it may be a name from another package"
    return None


def _is_meant_as_ours(lookup: NameLookup) -> bool:
    """Whether the code shows that the writer had one of the project's own definitions in mind."""
    claim, context = lookup.claim, lookup.context
    if not claim.is_written_as_code:
        return False
    if claim.is_taken_from_home and (lookup.home or "").endswith(".py"):
        return True
    if claim.role is Role.PLACE and context.intends.starts_from(claim) and claim.is_distinctive:
        return True
    # New code is described too, and is often named after the old.
    if _is_content_of_new_files(lookup):
        return False
    if is_among_existing(context, claim):
        return True
    return claim.role is not Role.SUBJECT and symbols.has_a_twin(lookup.now, lookup.name)


def _is_content_of_new_files(lookup: NameLookup) -> bool:
    """It is named, and not put to use, where all the work is in files that are yet to be written."""
    if lookup.claim.is_put_to_use or lookup.claim.says_today or lookup.claim.role is Role.PLACE:
        return False
    if symbols.is_a_misspelling(lookup.now, lookup.name):
        return False
    files = [file for file in lookup.around.paths_meant if not is_test_path(file.target)]
    return bool(files) and not any(lookup.context.locate(file).is_found for file in files)


def _is_spelled_as_a_definition(claim: NameClaim) -> bool:
    """A function or a class has a definition to look for. A column, an option or a local variable has none."""
    if claim.signature is not None:
        return not claim.signature.arguments or Signature.parse(claim.signature.arguments) is not None
    return claim.in_backticks and claim.is_distinctive and (claim.role is not Role.OBJECT or claim.name[0] == "_")


def may_come_from_a_library(lookup: NameLookup) -> bool:
    """Not if it is private, is placed in a file of the project, or is a slip for one of the project's own names."""
    name, now = lookup.name, lookup.now
    if name.startswith("_") or lookup.home is not None or not requirements_of(now).keys() - {"python"}:
        return False
    if lookup.symbol.owner and now.definers(lookup.symbol.owner) and lookup.is_missing_member():
        return False
    return not symbols.has_a_twin(now, name)


def _is_an_ending(lookup: NameLookup) -> bool:
    """As in "`MAX_ITEMS` and `_LINES`", or `MAX_ITEMS` for the `SHOP_MAX_ITEMS` that the plan spells out too."""
    if lookup.name.isupper() and lookup.context.claims.spellings.has_with_a_prefix(lookup.name):
        return True
    stems = (other.name.rpartition("_")[0] for other in lookup.around.fellows)
    return lookup.name.startswith("_") and any(lookup.now.holders(stem + lookup.name) for stem in stems if stem)


def _is_emphatic(claim: NameClaim) -> bool:
    """Such a claim outweighs the weaker signs that a name is new or foreign."""
    return claim.is_cited or claim.is_called_existing


def _may_be_created(lookup: NameLookup) -> bool:
    intends = lookup.context.intends
    said = intends.of_name(lookup.name) + intends.of_name(lookup.symbol.owner or "")
    if any(other.action in (ClaimedAction.CREATE, ClaimedAction.DISOWNED) for other in said):
        return True
    if _was_described_as_new_code(lookup):
        return True
    owner = lookup.symbol.owner
    is_of_a_new_class = owner is not None and intends.sketches(owner) and not lookup.now.definers(owner)
    is_sketched = intends.sketches(lookup.name) and not intends.starts_from(lookup.claim)
    return (is_sketched or is_of_a_new_class) and not _is_emphatic(lookup.claim)


def _was_described_as_new_code(lookup: NameLookup) -> bool:
    """To a later step, what an earlier one described in a file that it makes or adds to is existing code."""
    context = lookup.context
    if lookup.claim.is_cited or lookup.home is not None:
        return False
    is_described = False
    for earlier in context.intends.said_before(lookup.claim):
        if earlier.is_firm or earlier.is_afterwards or earlier.role in (Role.OBJECT, Role.PLACE):
            continue
        around = context.around(earlier)
        files = [file for file in around.paths_meant if not is_test_path(file.target)]
        is_listed_for_them = earlier.heads_list_item and bool(around.paths_near)
        is_added = is_listed_for_them and any(file.action.may_create for file in files)
        is_described |= is_added or (bool(files) and all(context.intends.may_create_path(one.target) for one in files))
    return is_described and not symbols.has_a_twin(lookup.now, lookup.name)


def _may_be_foreign(lookup: NameLookup) -> bool:
    claim, symbol = lookup.claim, lookup.symbol
    if lookup.name in symbols.PYTEST_FIXTURES or lookup.name.startswith(_OF_AN_AGENTS_TOOL):
        return True
    if claim.is_cited or lookup.home is not None:
        return False
    if symbols.OF_A_TEST_RUNNER.fullmatch(lookup.name):
        return True
    if claim.is_called_existing:
        return not claim.action.is_work and _is_beside_a_package(lookup)
    if symbol.through_object:
        return True
    if claim.action.is_work or (claim.action is ClaimedAction.MENTION and claim.role is Role.PLACE):
        return False  # a plan edits only the project's own code
    if symbol.owner is not None and not lookup.now.definers(symbol.owner):
        return True
    return _is_beside_a_package(lookup)


def _is_beside_a_package(lookup: NameLookup) -> bool:
    packages = requirements_of(lookup.now).keys() - {"python"}
    return not packages.isdisjoint(lookup.claim.possible_packages)


def _is_among_new_code(lookup: NameLookup) -> bool:
    claim = lookup.claim
    if claim.says_today or _is_emphatic(claim):
        return False
    return (lookup.context.intends.adds_code and not claim.is_to_be_called) or _is_in_new_code(lookup)


def _is_in_new_code(lookup: NameLookup) -> bool:
    """A task that writes new code calls and describes its own helpers without announcing each."""
    claim, context = lookup.claim, lookup.context
    if claim.says_today:
        return False
    is_described = claim.role is not Role.PLACE and not claim.is_to_be_called
    if is_described and context.intends.adds_code_in(claim.task):
        return True
    for file in lookup.around.task_files:
        if not is_test_path(file.target) and not context.locate(file).is_found:
            return True
    # A list of bare names is often a list of what to write.
    said = context.intends.of_name(lookup.name)
    return any(other.heads_list_item and other.action is ClaimedAction.MENTION for other in said)


def _sibling_that_brings_in(lookup: NameLookup) -> str | None:
    return next(
        (plan for plan, intends in lookup.context.siblings(lookup.name) if intends.introduces(lookup.name)), None
    )


def _sibling_that_creates(lookup: NameLookup) -> str | None:
    for plan, intends in lookup.context.siblings(lookup.name):
        if intends.may_create_name(lookup.name) or intends.sketches(lookup.name):
            return plan
        if any(file.action.may_create for file in intends.of_path(f"{lookup.name}.py")):
            return plan
    return None
