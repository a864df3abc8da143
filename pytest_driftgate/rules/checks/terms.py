"""Whether two passages are about the same thing, as far as citations and words can tell."""

import re

from pytest_driftgate.plan.text import fold

# Words that any plan holds whatever it is about.
_COMMON = frozenset(
    """
    the and for are but not you all any can had has have was were will with from this that they them then than into
    onto its our out per via who why how what when where which while should would could must may might does did done
    each every also only just more most some such very about after before because been being both over under same
    other there their these those here yes get gets got give make makes made use used uses using need needs want
    wants keep take add adds added new now one two way set run runs change update create implement ensure check work
    case code file files modified test tests testing assertion assertions behavior behaviors behaviour task tasks
    plan step user users cite adr tdd skipped fix bug mutation pre post snapshot hard block passes pass green base
    clarification finding research decision chose instead
    """.split()  # noqa: SIM905
)
_ENDINGS = re.compile(r"(?<=\w{3})(?:ations?|ions?|ings?|ives?|ies|ied|ed|es|ly|s|e|y)$")
_NUMBERS = r"#?\d+(?:(?:,|,? and|,? &| ?-|/) ?#?\d+)*"
CLARIFICATION = rf"\b(?:clarifications? ?|cl?-?|q-?)({_NUMBERS})\b"
FINDING = rf"\b(?:(?:findings?|research) ?§?|rf-?|[rf]-?)({_NUMBERS})\b"
ADR = re.compile(r"\badr[ -]?(\d+)")


def terms(text: str) -> set[str]:
    """Distinctive words, less their endings. A path counts by its file's name alone."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)  # camelCase is two words
    text = ADR.sub(" ", fold(text))  # a citation is no topic
    text = re.sub(r"\S*/|\.py\b", " ", text)
    words = re.findall(r"[^\W\d_]{3,}|\d{2,}", text)
    return {_ENDINGS.sub("", word) for word in words if word not in _COMMON}


def cited_numbers(text: str, citation: str) -> set[int]:
    cited: set[int] = set()
    for group in re.findall(citation, fold(text)):
        for first, last in re.findall(r"(\d{1,3})(?: ?- ?#?(\d{1,3}))?", group):
            cited.update(range(int(first), int(last or first) + 1))
    return cited
