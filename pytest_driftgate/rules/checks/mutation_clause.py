"""Rule 16, as plan text: T-fix commits to the mutation floor, in words that are not softened."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.text import fold
from pytest_driftgate.rules.rule import Case
from pytest_driftgate.rules.state import Intensity

_LINES = {
    "Mutation pre-snapshot": ("mutation pre-snapshot", "mutation pre snapshot"),
    "Mutation post-check": ("mutation post-check", "mutation post check"),
    "Hard block on post < pre": ("hard block on post < pre", "hard-block on post < pre", "hard block on post<pre"),
}
_SOFTENING = re.compile(
    r"\b(?:advisory|warn(?:s|ing)?|optional(?:ly)?|non-?blocking|best[ -]effort|informational|soft|waived?|disabled"
    r"|unless(?! [^.;]*(?:approv|equivalent))"
    r"|if (?:there is )?time|(?:if|when|where) (?:possible|convenient|feasible)|nice to have|log only|report only"
    r"|(?:not|never|n't|no|no longer) (?:a )?(?:hard[ -])?(?:block\w*|enforced|required|needed)"
    r"|(?:continue|proceed|merge) anyway"
    r"|skipped|deferred)\b|n't block|^(?:no|none|n/a|off|false|skip|tbd|todo|later)\W*$|^(?:no|n/a|skip) ?[,;(-]"
)
_DENIED = re.compile(r"\b(?:not|never|no|rather than|instead of) (?:(?:just|only|merely|be|an?|log) ){0,3}$")
_HARDENED_THRESHOLDS = re.compile(r"(?<!\d)90\D{1,16}70\D{1,16}60(?!\d)|break\D{1,4}60\D{1,16}70\D{1,16}90(?!\d)")


def check_mutation_clause(case: Case) -> Iterator[str]:
    fixes = case.tasks_named("t-fix")
    if not fixes:
        yield case.at(1, "the plan has no '### T-fix' task to hold the mutation lines.")
    for fix in fixes:
        for name, labels in _LINES.items():
            field = fix.field(*labels)
            if field is None or not field.value:
                yield case.at(field.line if field else fix.line, f"T-fix lacks a filled-in line '{name}:'.")
            elif softening := _softening(fold(field.value)):
                yield case.at(field.line, f"'{name}:' is softened by '{softening}'. The floor must block.")
    if case.state.intensity is Intensity.HARDENED and not _HARDENED_THRESHOLDS.search(fold(case.plan.text)):
        yield case.at(1, "a hardened plan must state the thresholds high 90 / low 70 / break 60.")


def _softening(text: str) -> str | None:
    for found in _SOFTENING.finditer(text):
        if not _DENIED.search(text, 0, found.start()):  # "never advisory" is firm
            return found[0]
    return None
