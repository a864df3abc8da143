"""Reads a tester's free-text reply. A pure function."""

import re
from dataclasses import dataclass

from pytest_driftgate.acceptance.uat import reply_words as words

_NEGATION_REACH = 120  # characters; it bounds the search in a pasted wall of text
# They blank out words at the same length, so that a place in the text stays a place in the reply.
_HIDDEN = "_"
_DENIED_DEFECT = "\N{WHITE SQUARE}"


@dataclass(frozen=True)
class Problem:
    description: str  # the tester's own words, on one line
    severity: str


@dataclass(frozen=True)
class Reading:
    result: str  # pass, skip or issue
    issue: Problem | None = None
    discovered: Problem | None = None  # something else that was noticed beside a pass or a skip
    is_unclear: bool = False  # the result is a guess, so the tester should be asked again

    @property
    def is_clean_pass(self) -> bool:
        return self.result == "pass" and self.discovered is None


@dataclass(frozen=True)
class _Clause:
    start: int
    text: str
    follows_contrast: bool
    is_question: bool


@dataclass(frozen=True)
class _Intent:
    """A word for pass or skip, or its negation."""

    result: str
    is_negated: bool = False
    is_doubted: bool = False
    start: int = 0  # within its clause
    is_implied: bool = False  # by praise, with no word for pass


def read_reply(reply: str) -> Reading | None:
    """None for an empty reply. Doubt is no pass: whatever holds no word of intent is an issue."""
    reply = reply.strip()
    if not reply:
        return None
    text = _normalised(reply)
    clauses = _clauses(text)
    answering, intent = _first_intent(clauses)
    if words.DEFERS.search(text):
        intent = _Intent("skip")  # it outweighs a pass: "looks good, but skip for now"

    as_issue = _problem(reply, text)
    if clauses and _is_a_complaint(clauses[0]):
        says_no_and_yes = intent is not None and not intent.is_negated and words.NO.fullmatch(clauses[0].text)
        return Reading("issue", issue=as_issue, is_unclear=bool(says_no_and_yes))
    if intent is None:
        is_plain = any(map(_is_a_complaint, clauses)) or bool(words.SYMPTOM.search(text))
        return Reading("issue", issue=as_issue, is_unclear=not is_plain)
    if intent.is_negated or intent.is_doubted:
        return Reading("issue", issue=as_issue, is_unclear=intent.is_doubted)
    reading = _with_remarks(reply, text, intent.result, clauses, answering)
    if intent.is_implied and reading.is_unclear:  # "great, now it logs me out"
        return Reading("issue", issue=as_issue, is_unclear=True)
    return reading


def _with_remarks(reply: str, text: str, result: str, clauses: list[_Clause], answering: int) -> Reading:
    """A pass or a skip, and what the rest of the reply makes of it. `answering` is the clause that gave it."""

    def noting(start: int, *, is_unclear: bool = False) -> Reading:
        return Reading(result, discovered=_problem(reply[start:], text[start:]), is_unclear=is_unclear)

    remarks = []
    for index, clause in enumerate(clauses):
        if _reports_a_defect(clause):
            return noting(clause.start)
        if result == "pass" and index >= answering and _qualifies_a_pass(clause):
            return noting(clause.start)
        if _is_a_remark(clause):
            # No list holds every fault, so "but" is taken at its word.
            if clause.follows_contrast:
                return noting(clause.start)
            remarks.append(clause)

    contrast = words.CONTRAST.search(text)
    if contrast and remarks:  # "it is upside down, otherwise fine"
        return noting(remarks[0].start, is_unclear=True)
    if contrast and result == "pass" and not any(clause.follows_contrast for clause in clauses):  # "yes, but..."
        return noting(0, is_unclear=True)
    # A reason belongs to a skip. Beside a pass, a remark may be praise or a fault.
    return Reading(result, is_unclear=result == "pass" and bool(remarks))


def _normalised(reply: str) -> str:
    # One for one, as the lower case of a few letters is longer than they are.
    text = "".join(character.lower()[0] for character in reply)
    text = text.replace("’", "'").replace("‘", "'")
    return _blank(words.NO_DEFECT, text, _DENIED_DEFECT)


def _blank(pattern: re.Pattern[str], text: str, filling: str = _HIDDEN) -> str:
    return pattern.sub(lambda found: filling * len(found[0]), text)


def _clauses(text: str) -> list[_Clause]:
    clauses = []
    start = 0
    follows_contrast = False
    for separator in words.SEPARATOR.finditer(f"{text}\n"):  # the newline ends the last clause
        between = text[start : separator.start()]
        if between.strip():
            clauses.append(_Clause(start, between, follows_contrast, is_question="?" in separator[0]))
            follows_contrast = False
        if words.CONTRAST.match(separator[0]):
            follows_contrast = True
        start = separator.end()
    return clauses


def _first_intent(clauses: list[_Clause]) -> tuple[int, _Intent | None]:
    """With the index of its clause."""
    for index, clause in enumerate(clauses):
        for intent in _intents(clause):
            if not (intent.result == "skip" and intent.is_negated):  # "no need to skip" answers nothing
                return index, intent
    return 0, None


def _intents(clause: _Clause) -> list[_Intent]:
    """From left to right."""
    text = _blank(words.MENTION, clause.text)
    text = _blank(words.DEFERS, text)
    intents = [_Intent("pass", start=idiom.start()) for idiom in words.IDIOM.finditer(text)]
    text = _blank(words.IDIOM, text)  # its "not" negates nothing

    for result, pattern in (("pass", words.PASS), ("skip", words.SKIP)):
        for word in pattern.finditer(text):
            before = text[max(word.start() - _NEGATION_REACH, 0) : word.start()]
            is_negated = bool(words.ENDS_NEGATED.search(before))
            is_open = clause.is_question or words.DOUBT.search(before) or words.NOT_YET_TRIED.search(text, word.end())
            is_doubted = result == "pass" and bool(is_open)
            intents.append(_Intent(result, is_negated, is_doubted, word.start()))
    if not intents and _only_approves(text):
        intents.append(_Intent("pass", is_doubted=clause.is_question, is_implied=True))
    return sorted(intents, key=lambda intent: intent.start)


def _only_approves(text: str) -> bool:
    approves = _DENIED_DEFECT in text or bool(words.APPROVAL.search(text))
    return approves and not _has_content(text)


def _has_content(text: str) -> bool:
    """Whether a word is left that is neither praise nor filler."""
    rest = words.FILLER.sub("", words.APPROVAL.sub("", text))
    return any(character.isalnum() for character in rest)


def _is_a_complaint(clause: _Clause) -> bool:
    return bool(words.DEFECT.search(clause.text) or words.NO.fullmatch(clause.text))


def _reports_a_defect(clause: _Clause) -> bool:
    denies_a_pass = any(intent.result == "pass" and intent.is_negated for intent in _intents(clause))
    return denies_a_pass or _is_a_complaint(clause)


def _qualifies_a_pass(clause: _Clause) -> bool:
    text = _blank(words.IDIOM, clause.text)
    intents = _intents(clause)
    if not intents:
        return bool(words.SYMPTOM.search(text))
    return bool(words.LIMIT.search(text) or words.SYMPTOM.search(text, intents[0].start))


def _is_a_remark(clause: _Clause) -> bool:
    """It says something that is neither an answer nor known to be harmless."""
    if any(not intent.is_doubted for intent in _intents(clause)):
        return False
    if words.DEFERS.search(clause.text) or words.CARRIES_ON.search(clause.text):
        return False
    return _has_content(clause.text)


def _problem(written: str, text: str) -> Problem:
    description = " ".join(written.split())
    for severity, pattern in words.SEVERITIES.items():
        if pattern.search(text):
            return Problem(description, severity)
    return Problem(description, "major")
