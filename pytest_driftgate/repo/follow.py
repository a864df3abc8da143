"""Follows a run of lines from one version of a file to another."""

from collections.abc import Sequence
from dataclasses import dataclass

_CONTEXT = 6
_MOST_PROBES = 30
_MOST_REPEATS = 200
_TELLING_LENGTH = 8  # shorter lines, such as `else:` or `)`, identify nothing


@dataclass(frozen=True)
class Followed:
    line: int  # where the run starts now
    intact: bool  # whether that line has the same text as before


def follow_lines(before: Sequence[str], after: Sequence[str], first: int, last: int) -> Followed | None:
    """Where lines `first` to `last` went. Unlike a diff, this also finds a block that was moved."""
    old, new = [line.strip() for line in before], [line.strip() for line in after]
    positions: dict[str, list[int]] = {}
    for index, text in enumerate(new):
        positions.setdefault(text, []).append(index)
    start = first - 1
    for index in range(start, min(last, len(old), start + _MOST_PROBES)):
        if (found := _locate(old, new, index, positions.get(old[index], []))) is not None:
            moved = max(found - (index - start), 0)
            return Followed(moved + 1, new[moved] == old[start])
    return _between_neighbours(old, new, start, min(last, len(old)), positions)


def _locate(old: list[str], new: list[str], index: int, candidates: list[int]) -> int | None:
    if not old[index] or not candidates:
        return None
    nearest = sorted(candidates, key=lambda candidate: abs(candidate - index))[:_MOST_REPEATS]
    best = max(nearest, key=lambda candidate: _agreement(old, new, index, candidate))
    is_unique = len(candidates) == 1 and len(old[index]) >= _TELLING_LENGTH and old.count(old[index]) == 1
    if is_unique:
        return best
    # Where a line repeats, the match must be mutual, or a deleted copy would be found at its twin.
    twins = [n for n, text in enumerate(old) if text == old[index]][:_MOST_REPEATS]
    score = _agreement(old, new, index, best)
    return best if score >= 1 and all(_agreement(old, new, twin, best) <= score for twin in twins) else None


def _agreement(old: list[str], new: list[str], index: int, candidate: int) -> int:
    around = (n for n in range(-_CONTEXT, _CONTEXT + 1) if n != 0)
    offsets = (n for n in around if 0 <= index + n < len(old) and 0 <= candidate + n < len(new))
    return sum(old[index + n] == new[candidate + n] and len(old[index + n]) >= _TELLING_LENGTH for n in offsets)


def _between_neighbours(
    old: list[str], new: list[str], start: int, end: int, positions: dict[str, list[int]]
) -> Followed | None:
    """For lines that were rewritten in place: the spot between the lines that stood around them."""

    def nearest(indices: range) -> int | None:
        located = ((n, _locate(old, new, n, positions.get(old[n], []))) for n in indices if 0 <= n < len(old))
        return next((found - n for n, found in located if found is not None), None)

    above, below = nearest(range(start - 1, start - _CONTEXT, -1)), nearest(range(end, end + _CONTEXT))
    if above is None or not 0 <= start + above < len(new):
        return None
    was_deleted = below is not None and below - above <= start - end
    return None if was_deleted else Followed(start + above + 1, new[start + above] == old[start])
