"""Errors that end a run with a message and an exit code, never a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class DriftgateError(Exception):
    exit_code = 1


class InputError(DriftgateError):
    """A bad option, setting or file."""

    exit_code = 4


class MeasureError(DriftgateError):
    """A gate could not look, which blocks like a failed check."""


def did_you_mean(given: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to append to a message, or nothing where no name is near."""
    nearest = get_close_matches(given, list(known), n=1, cutoff=cutoff)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
