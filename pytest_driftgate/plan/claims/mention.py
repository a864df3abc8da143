"""A token of a plan that may refer to the code, and what the plan says of it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from pytest_driftgate.plan.model import Block


class Kind(Enum):
    """The value stands in for the token when the words around it are read."""

    PATH = "§"
    NAME = "¤"
    LINES = "¶"
    CODE = "¢"
    QUOTE = "¢¢"  # a fenced block that is said to show today's code
    REQUIREMENT = "¢r"
    COMMIT = "¢c"


class ClaimedAction(Enum):
    MENTION = auto()
    EXISTS = auto()
    MODIFY = auto()
    TOUCH = auto()  # create or extend
    CREATE = auto()
    DELETE = auto()
    RENAME = auto()
    DISOWNED = auto()  # out of scope, or said not to exist


@dataclass(eq=False)
class Mention:
    kind: Kind
    subject: str  # as written
    target: str  # the path, the dotted name, the package or the code, with nothing around it
    block: Block = field(repr=False)
    start: int
    end: int
    in_backticks: bool = False
    ranges: tuple[tuple[int, int], ...] = ()
    approximate: bool = False
    arguments: str | None = None  # what stands in the brackets of a call or a signature
    value: str | None = None  # what it is said to equal, or a requirement's versions
    goal: str | None = None  # the value that the plan will give it

    action: ClaimedAction = ClaimedAction.MENTION
    firm: bool = False  # the plan says so in as many words, so absence alone is evidence
    implied: bool = False  # firm only by its grammar: it is called, or spoken of in the present tense
    afterwards: bool = False  # it describes the code once the work is done
    acceptance: bool = False
    sentence: str = ""
    before: str = ""  # its clause, in lower case, with each token reduced to its kind's sign
    after: str = ""
    neighbours: list[Mention] = field(default_factory=list, repr=False)  # the others in its sentence or table row
    home: Mention | None = field(default=None, repr=False)  # the file or class that it is said to be in
    new_name: Mention | None = field(default=None, repr=False)

    @property
    def line(self) -> int:
        return self.block.line_at(self.start)

    @property
    def name(self) -> str:
        """The last part of a dotted name."""
        return self.target.rpartition(".")[2]

    @property
    def is_distinctive(self) -> bool:
        """Whether the name could not be an ordinary word."""
        coined = re.search(r"[a-zA-Z\d]_[a-zA-Z\d]|^_[a-z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}", self.name)
        return bool(coined) and not self.name.endswith("__")

    @property
    def is_worked_on(self) -> bool:
        return self.action in (
            ClaimedAction.CREATE,
            ClaimedAction.MODIFY,
            ClaimedAction.TOUCH,
            ClaimedAction.DELETE,
            ClaimedAction.RENAME,
        )

    @property
    def is_nested(self) -> bool:
        """It is a part of another token, such as a test's name after `::`, and takes up no text of its own."""
        return self.start == self.end

    @property
    def asserts_creation(self) -> bool:
        return self.firm and self.action is ClaimedAction.CREATE

    @property
    def removes(self) -> bool:
        return self.action in (ClaimedAction.DELETE, ClaimedAction.RENAME)

    @property
    def asserts_existence(self) -> bool:
        return self.firm and self.action in (ClaimedAction.EXISTS, ClaimedAction.MODIFY)

    def takes(self, action: ClaimedAction, *, firm: bool) -> None:
        self.action, self.firm = action, firm
