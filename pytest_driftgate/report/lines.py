"""A line of the terminal report, before any colour is chosen."""

from dataclasses import dataclass
from enum import Enum, auto


class Tone(Enum):
    PLAIN = auto()
    GOOD = auto()
    WARN = auto()
    BAD = auto()
    HEAD = auto()
    DIM = auto()


@dataclass(frozen=True)
class Line:
    text: str
    tone: Tone = Tone.PLAIN
