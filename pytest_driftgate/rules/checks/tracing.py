"""Rules 1, 2, 3 and 6: each thing in a plan traces to another. Citations decide first, then shared terms."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.model import Block, BlockKind
from pytest_driftgate.plan.parts import Item, items_under, sections_titled
from pytest_driftgate.plan.text import fold
from pytest_driftgate.rules.checks.terms import ADR, CLARIFICATION, FINDING, cited_numbers, terms
from pytest_driftgate.rules.rule import Case, Unchecked

_CLARIFICATIONS = "clarifications?"
_FINDINGS = "research findings?"
_STATEMENT = r"bug statement|task(?: statement| description)?$|goals?|objective|problem|summary|request"
_REJECTED = re.compile(
    r"\b(?:rejected|not (?:used|adopted|applicable|relevant)|discarded|ruled out|dropped|out of scope)\b(.*)"
)
_DECISION = re.compile(
    r"(?:^|[.;] |\b(?:design|key) )decision ?:|\bwe (?:chose|have chosen|decided)\b|\buse \S[^.;]{0,80}? instead of\b"
)
_USERS_CHOICE = re.compile(
    r"\buser(?:'s|’s)? (?:cho[is]\w+|decid\w+|decision|pick\w*|select\w+|request\w*|ask\w*|prefer\w*|confirm\w*)"
    r"|\b(?:per|by) (?:the )?user\b"
)
_BY_DEFINITION = ("t0a", "t-fix", "t0b")


def check_clarifications(case: Case) -> Iterator[str]:
    for item in items_under(case.plan, _CLARIFICATIONS):
        if not _is_taken_up(case, item, CLARIFICATION):
            advice = f"Write 'per clarification {item.number}' in the one that does."
            yield case.at(item.line, f"no task takes up clarification {item.number}. {advice}")


def check_findings(case: Case) -> Iterator[str]:
    for item in items_under(case.plan, _FINDINGS):
        if item.is_numbered and not _is_rejected(case, item) and not _is_taken_up(case, item, FINDING):
            advice = "Cite it, or add 'rejected because ...' to it."
            yield case.at(item.line, f"no task uses research finding {item.number}. {advice}")


def check_tasks_tie_in(case: Case) -> Iterator[str]:
    clarifications = items_under(case.plan, _CLARIFICATIONS)
    purpose = _terms_of_purpose(case, clarifications)
    candidates = items_under(case.plan, "refactoring candidates?")
    refactoring = terms("\n".join(item.text for item in candidates))
    for task in case.required_tasks():
        text = task.section.text
        cites_the_statement = re.search(r"\b(?:bug|task) statement\b", fold(text))
        is_cited = cites_the_statement or _cites(text, CLARIFICATION, clarifications)
        is_refactoring = re.search(r"char-test|refactor", fold(task.title)) and terms(text) & refactoring
        if task.id in _BY_DEFINITION or is_cited or is_refactoring or terms(text) & purpose:
            continue
        if not purpose:
            raise Unchecked("The plan has no title, statement or clarification to tie its tasks to.")
        advice = "Cite one, or drop the task."
        yield case.at(task.line, f"'{task.title}' ties to neither the statement nor a clarification. {advice}")


def _terms_of_purpose(case: Case, clarifications: list[Item]) -> set[str]:
    texts = [section.title for section in case.plan.sections if section.level == 1]
    for section in sections_titled(case.plan, _STATEMENT):
        # A section that holds the tasks would tie each of them to itself.
        if not any(section in task.section.lineage() for task in case.tasks):
            texts.append(section.text)
    texts += [item.text for item in clarifications]
    return terms("\n".join(texts))


def _cites(text: str, citation: str, items: list[Item]) -> bool:
    """A number that no item has is no citation."""
    numbers = cited_numbers(text, citation)
    return any(item.number in numbers for item in items)


def check_decisions(case: Case) -> Iterator[str]:
    clarifications = items_under(case.plan, _CLARIFICATIONS)
    findings = items_under(case.plan, _FINDINGS)
    sections = [*sections_titled(case.plan, _CLARIFICATIONS), *sections_titled(case.plan, _FINDINGS)]
    grounds = {block for section in sections for block in section.blocks}
    known = terms("\n".join(block.text for block in grounds))
    for block in case.plan.blocks:
        if block in grounds or not _is_decision(block):
            continue
        nested = [other for other in block.section.blocks if block in other.leads()]
        own = [block, *nested]
        shares_terms = terms(" ".join(other.text for other in own)) & known
        # A citation may stand further off than a shared word: in the heading, an item above, or a rationale.
        around = [*own, *block.leads(), *_rationales_below(block)[:1]]
        text = fold("\n".join([block.section.title, *(other.text for other in around)]))
        is_cited = _cites(text, CLARIFICATION, clarifications) or _cites(text, FINDING, findings)
        if not (is_cited or shares_terms or ADR.search(text) or _USERS_CHOICE.search(text)):
            yield case.at(block.line, "this decision cites no clarification, finding, choice of the user's or ADR.")


def _is_decision(block: Block) -> bool:
    return block.kind in (BlockKind.TEXT, BlockKind.ROW) and _DECISION.search(fold(block.text)) is not None


def _rationales_below(block: Block) -> list[Block]:
    below = (other for other in block.section.blocks if other.line > block.line)
    return [other for other in below if re.match(r"(?:rationale|why|source|reason)\b", fold(other.text))]


def _is_taken_up(case: Case, item: Item, citation: str) -> bool:
    for task in case.tasks:
        text = task.section.text
        if _cites(text, citation, [item]) or terms(text) & terms(item.text):
            return True
    return False


def _is_rejected(case: Case, item: Item) -> bool:
    """On the item itself, or wherever the plan cites it. A bare "rejected" gives no reason."""
    elsewhere = [block.text for block in case.plan.blocks if _cites(block.text, FINDING, [item])]
    for text in (item.text, *elsewhere):
        rejection = _REJECTED.search(fold(text))
        if rejection and len(re.findall(r"\w+", rejection[1])) >= 2:
            return True
    return False
