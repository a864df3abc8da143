"""What came of checking one claim."""

from dataclasses import dataclass

from pytest_driftgate.repo.tree import Place
from pytest_driftgate.results.spec import Category, Severity

CARRY_OUT = "Carry out this step, or take it out of the plan."


@dataclass(frozen=True)
class Outcome:
    category: Category | None  # None where the claim could not be verified
    state: str  # the evidence, or why there is none
    resolution: str = "none"
    path: str | None = None
    line: int | None = None
    about: str | None = None  # what one decision covers, where several spellings mean the same thing
    excerpt: str | None = None  # the line of a block of code that it is about

    @property
    def severity(self) -> Severity:
        return self.category.severity if self.category else Severity.NONE

    @property
    def is_drift(self) -> bool:
        return self.severity is not Severity.NONE

    @property
    def may_be_undone(self) -> bool:
        return self.severity is Severity.HIGH or self.resolution == CARRY_OUT


def found(
    category: Category, state: str, resolution: str, at: Place | str | None = None, about: str | None = None
) -> Outcome:
    path, line = (at.path, at.line) if isinstance(at, Place) else (at, None)
    return Outcome(category, state, resolution, path, line, about)


def confirmed(state: str, at: Place | str | None = None) -> Outcome:
    return found(Category.CONFIRMED, state, "none", at)


def already_done(state: str, at: Place | str | None = None, about: str | None = None) -> Outcome:
    advice = "Drop this step, once you have seen that it was done as planned."
    return found(Category.MISSING_SCOPE, state, advice, at, about)


def reinterpreted(state: str, reading: str, at: Place | str | None = None) -> Outcome:
    return found(Category.REINTERPRETATION, state, reading, at)


def gap(state: str, about: str, nearest: str | None = None) -> Outcome:
    advice = f"Did you mean `{nearest}`? Correct the plan" if nearest else "Correct the plan"
    return found(Category.GAP, state, f"{advice}, or add a step that creates it.", about=about)


def not_done(state: str, at: Place | str | None = None) -> Outcome:
    return found(Category.GAP, state, CARRY_OUT, at)


def unverified(reason: str) -> Outcome:
    return Outcome(None, reason)
