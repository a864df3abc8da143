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
    if not 1 <= first <= len(before):
        return None  # a plan may cite a line that the file never had
    versions = _Versions(before, after)
    start, end = first - 1, min(last, len(before))
    for index in range(start, min(end, start + _MOST_PROBES)):
        shift = versions.shift_of(index)
        if shift is not None:
            return versions.followed(start, max(start + shift, 0))
    return _between_neighbours(versions, start, end)


def follow_span(before: Sequence[str], after: Sequence[str], first: int, last: int) -> tuple[int, int] | None:
    """The new first and last line. None unless the text at both ends is found again."""
    start = follow_lines(before, after, first, last)
    if start is None or not start.intact:
        return None
    # A lone `)` or `},` is known only by what it closes.
    if first == last > 1 and len(before[first - 1].strip()) < _TELLING_LENGTH:
        is_same_block = before[first - 2].strip() == after[start.line - 2].strip()
        return (start.line, start.line) if is_same_block else None
    shifted = start.line + last - first
    if before[first - 1 : last] == after[start.line - 1 : shifted]:
        return start.line, shifted
    end = follow_lines(before, after, last, last)
    if end is None or not end.intact or end.line < start.line:
        return None
    return start.line, end.line


class _Versions:
    """Two versions of a file, without indentation. Lines are counted from 0."""

    def __init__(self, before: Sequence[str], after: Sequence[str]) -> None:
        self.old = [line.strip() for line in before]
        self.new = [line.strip() for line in after]
        self._new_indices: dict[str, list[int]] = {}
        for index, text in enumerate(self.new):
            self._new_indices.setdefault(text, []).append(index)

    def followed(self, old_index: int, new_index: int) -> Followed:
        return Followed(new_index + 1, intact=self.new[new_index] == self.old[old_index])

    def shift_of(self, index: int) -> int | None:
        """How far down an old line has moved. None where it cannot be found."""
        text = self.old[index]
        candidates = self._new_indices.get(text)
        if not text or not candidates:
            return None
        nearest = sorted(candidates, key=lambda candidate: abs(candidate - index))[:_MOST_REPEATS]
        best = max(nearest, key=lambda candidate: self._agreement(index, candidate))
        twins = [number for number, other in enumerate(self.old) if other == text]
        if len(candidates) == len(twins) == 1 and len(text) >= _TELLING_LENGTH:
            return best - index
        # Where a line repeats, the match must be mutual, or a deleted copy would be found at its twin.
        score = self._agreement(index, best)
        if score == 0 or any(self._agreement(twin, best) > score for twin in twins[:_MOST_REPEATS]):
            return None
        return best - index

    def first_shift(self, indices: range) -> int | None:
        for index in indices:
            if 0 <= index < len(self.old) and (shift := self.shift_of(index)) is not None:
                return shift
        return None

    def _agreement(self, old_index: int, new_index: int) -> int:
        """How many of the lines around the two are the same."""
        score = 0
        for offset in range(-_CONTEXT, _CONTEXT + 1):
            old, new = old_index + offset, new_index + offset
            if offset and 0 <= old < len(self.old) and 0 <= new < len(self.new):
                score += self.old[old] == self.new[new] and len(self.old[old]) >= _TELLING_LENGTH
        return score


def _between_neighbours(versions: _Versions, start: int, end: int) -> Followed | None:
    """For lines that were rewritten in place: the spot between the lines that stood around them."""
    above = versions.first_shift(range(start - 1, start - _CONTEXT, -1))
    if above is None or not 0 <= start + above < len(versions.new):
        return None
    below = versions.first_shift(range(end, end + _CONTEXT))
    if below is not None and below - above <= start - end:
        return None  # the neighbours have closed up, so the lines were deleted
    return versions.followed(start, start + above)
