"""Reads a tester's free-text reply. A pure function."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_SEPARATOR = re.compile(r"\b(?:but|however|also|although|though)\b|[,;:\n—–]|[.!?](?=\s|$)|\s-+|-+\s")
_SKIP = r"skip(?:ped|ping)?|next|n/a|na|later|defer(?:red)?"
_PASS = r"pass(?:ed|es)?|works|correct|confirmed|yes|good|fine|ok(?:ay)?"
_IDIOM = re.compile(r"not bad|can(?:'?t|not) complain")
_INTENT = re.compile(rf"\b(?:(?P<idiom>{_IDIOM.pattern})|(?P<skip>{_SKIP})|(?P<passes>{_PASS}))\b")
_DEFERS = re.compile(
    r"\bskip(?:ping)? (?:this|it|for now)\b|\b(?:can(?:'?t|not| not)|unable to) (?:test|check|verify)\b"
)
_NEGATION = (
    r"not|no|none|nothing|never|neither|nor|hardly|barely|cannot|\w+n't|(?:do|does|did|is|was|ca|wo|would|should)nt"
)
_NEGATED = re.compile(rf"\b(?:{_NEGATION})\b(?:\s+\S+){{0,3}}\s*$")
_SEVERITIES = {
    "critical": (
        r"crash(?:es|ed|ing)?|broken?|breaks|errors?|errored|do(?:es)?(?:n'?t| not) work"
        r"|fail(?:s|ed|ing|ures?)?|exceptions?"
    ),
    "major": r"wrong(?:ly)?|incorrect(?:ly)?|missing|(?:not|isn't) working|bug(?:s|gy)?",
    "minor": r"minor|cosmetic|nitpicks?|small|typos?|polish",
}
_CONTINUES = (
    "works|working|fine|good|correct|properly|functioning|functions|responsive|loads|launches|runs|running|ok|okay"
    "|passes|operates"
)
_KEYWORD = "|".join(
    (*_SEVERITIES.values(), "regressions?|problems?|(?:an|one|another) issue|hangs|freezes|nothing happen(?:s|ed)")
)
_SIGNAL = re.compile(rf"\b(?:{_KEYWORD}|still(?! (?:looks |is |all )?(?:{_CONTINUES})\b))\b")
_EXCEPT = re.compile(r"\bbut (?=not (?:on|in|for|with|when|after)\b)")
_BRIDGE = "any|an?|longer|more|other|visible|obvious|new|real|see|show|get|throw|have|find|is|was|seems?|looks?"
_NO_DEFECT = re.compile(
    rf"\b(?:{_NEGATION}|without|zero) (?:(?:{_BRIDGE}) ){{0,3}}(?:{_KEYWORD}|issues?)"
    rf"(?: (?:or|nor) (?:{_KEYWORD}))*\b"
    rf"|\b(?:{_KEYWORD}) (?:is|are|was|were) (?:now )?(?:gone|fixed|resolved)\b|\bstill no (?:{_KEYWORD})\b"
    rf"|\b(?:{_KEYWORD})[ -]free\b"
)


@dataclass(frozen=True)
class Problem:
    description: str  # the tester's own words, on one line
    severity: str


@dataclass(frozen=True)
class Reading:
    result: str  # pass, skip or issue
    issue: Problem | None = None
    discovered: Problem | None = None  # something else that was noticed beside a pass or a skip


def read_reply(reply: str) -> Reading | None:
    """None for an empty reply. Doubt is no pass: whatever holds no word of intent is an issue."""
    reply = reply.strip()
    if not reply:
        return None
    text = _without_denied_defects(reply)
    edges = [(0, 0), *(found.span() for found in _SEPARATOR.finditer(text)), (len(text), len(text))]
    clauses = [(start, text[start:end]) for (_, start), (end, _) in pairwise(edges) if text[start:end].strip()]
    words = [_blank(_DEFERS, clause) for _, clause in clauses]
    result = "skip" if _DEFERS.search(text) else _first_intent(words)
    if result is None or not clauses or _SIGNAL.search(clauses[0][1]):
        return Reading("issue", issue=_problem(reply, text))
    noticed = (start for (start, _), clause in zip(clauses[1:], words[1:], strict=True) if _reports_a_defect(clause))
    exception = _EXCEPT.search(text) if result == "pass" else None
    start = next(noticed, exception and exception.end())
    return Reading(result, discovered=None if start is None else _problem(reply[start:], text[start:]))


def _without_denied_defects(reply: str) -> str:
    """In lower case, at the same length, so that a place in it is a place in the reply."""
    lower = "".join(character.lower()[0] for character in reply).replace("’", "'").replace("‘", "'")
    return _blank(_NO_DEFECT, lower)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "_" * len(found[0]), text)


def _intents(clause: str) -> Iterator[tuple[str, bool]]:
    """Each word of intent, and whether it is negated within four words."""
    without_idioms = _blank(_IDIOM, clause)
    for word in _INTENT.finditer(clause):
        negation = _NEGATED.search(without_idioms, max(word.start() - 120, 0), word.start())
        yield "skip" if word["skip"] else "pass", bool(negation) and not word["idiom"]


def _first_intent(clauses: list[str]) -> str | None:
    intents = [intent for clause in clauses for intent in _intents(clause) if intent != ("skip", True)]
    return intents[0][0] if intents and not intents[0][1] else None


def _reports_a_defect(clause: str) -> bool:
    return bool(_SIGNAL.search(clause)) or ("pass", True) in _intents(clause)


def _problem(written: str, text: str) -> Problem:
    severity = next((name for name, words in _SEVERITIES.items() if re.search(rf"\b(?:{words})\b", text)), "major")
    return Problem(" ".join(written.split()), severity)
