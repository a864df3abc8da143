"""Whether a test's failure is the one that a bug's signature describes. A pure function."""

import re

from pytest_driftgate.sandbox.test_run import TestOutcome

_EXCEPTION = re.compile(r"\b(?:[A-Z]\w*)?(?:Error|Exception|Warning)\b|\bStopIteration\b|\bDID NOT RAISE\b")
_VALUE = re.compile(r"(?<!\w)'([^']*)'(?!\w)|\"([^\"]*)\"|((?<![\w.])-?\d+(?:\.\d+)?(?!\w)|\b(?:True|False|None)\b)")
_VARIES = re.compile(r"0x[0-9a-f]+|\bline \d+|\.py:\d+|(?:File )?\"?(?<![\w/])/[\w./-]+/[\w.-]+\"?")
_EXPLANATION = re.compile(r"^[\sE]*\+\s+(?:where|and) .*", re.MULTILINE)
_NEVER_ENDS = re.compile(
    r"\bhangs?\b|time[ds]? ?out|never (?:returns|ends)|infinite|endless|deadlock|still running", re.IGNORECASE
)
_FAILED_CHECKS = ("AssertionError", "Failed")


def shows_symptom(outcome: TestOutcome, actual_output: str) -> bool:
    """The key parts of a symptom are its exception, its numbers and its quoted values."""
    if outcome.status != "failed":
        return outcome.status == "timeout" and _NEVER_ENDS.search(actual_output) is not None
    expected = _plain(actual_output)
    is_an_assert = "assert " in expected
    # pytest's "where 7 = fee(5)" repeats the inputs, which would pass for the wrong output.
    message = _plain(_EXPLANATION.sub("", outcome.message) if is_an_assert else outcome.message)
    if expected and _holds(message, expected):
        return True

    exceptions = [name for name in _EXCEPTION.findall(expected) if name not in ("AssertionError", "Error")]
    values = ["".join(groups) for groups in _VALUE.findall(expected)]
    for key in (*exceptions, *values):
        parts = [part for part in key.split("...") if part]  # pytest cuts the middle out of a long value
        if not all(_holds(message, part) for part in parts):
            return False
    # unittest users put either side first, but two of pytest's own lines can be compared in order.
    if is_an_assert and "assert " in message and not _holds_in_order(message, values):
        return False
    if exceptions or outcome.exception in _FAILED_CHECKS:
        return True
    # A crash that the signature does not name counts only if the program crashed, and not the test on a new name.
    return (
        outcome.in_program
        and "assert" not in expected.lower()
        and outcome.exception not in ("ImportError", "ModuleNotFoundError")
    )


def _holds_in_order(message: str, values: list[str]) -> bool:
    """Both are cut short, to bound the cost of the search."""
    starts = [re.escape(value.partition("...")[0]) for value in values[:8]]
    return re.search(".*".join(starts), message[:2000]) is not None


def _plain(text: str) -> str:
    """Without markup, pytest's margin, and what differs from run to run."""
    text = text.replace("`", "")
    text = re.sub(r"^E {2,}", "", text, flags=re.MULTILINE)
    text = _VARIES.sub("", text)
    return " ".join(text.split())


def _holds(message: str, part: str) -> bool:
    """As a whole word or number: 5 is in neither 15, -5 nor 5.5, but is in 5.0."""
    pattern = re.escape(part)
    if part[0].isdigit():
        pattern = r"(?<![\w.-])" + pattern
    elif part[0].isalpha():
        pattern = r"(?<!\w)" + pattern
    if part[-1].isalnum():
        pattern += r"(?!\w|\.\d*[1-9])"
    return re.search(pattern, message) is not None
