"""A token of a plan that may refer to the code, while it is being read. It ends as a frozen claim."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum

from pytest_driftgate.plan.claims.claim import ClaimedAction, Role, Span
from pytest_driftgate.plan.model import Block

_COINED = re.compile(r"[a-zA-Z\d]_[a-zA-Z\d]|^_[a-z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


class Kind(Enum):
    """The value's first character stands in for the token when the words around it are read."""

    PATH = "§"
    NAME = "¤"
    LINES = "¶"
    CODE = "¢"
    QUOTE = "¢¢"  # a fenced block that is said to show today's code
    REQUIREMENT = "¢r"
    COMMIT = "¢c"
    SKETCH = "¢s"  # any other block of Python
    DEFINITION = "¢d"  # a name that a sketch defines
    USE = "¢u"  # and one that it uses
    IMPORT = "¢i"
    TOPIC = "¢t"


@dataclass(eq=False)
class Mention:
    """A field that `Claim` has too means the same there."""

    # By its shape alone.
    kind: Kind
    subject: str
    target: str
    block: Block = field(repr=False)
    start: int
    end: int
    in_backticks: bool = False
    is_link: bool = False
    is_run: bool = False
    ranges: tuple[Span, ...] = ()
    is_approximate: bool = False
    arguments: str | None = None  # what stands in the brackets of a call or a signature
    value: str | None = None  # what it is said to equal, a requirement's versions, or an import's module

    # By its place in a sentence.
    sentence: str = ""
    before: str = ""  # its clause, in lower case, with each token reduced to its kind's sign
    after: str = ""
    neighbours: list[Mention] = field(default_factory=list, repr=False)  # the others in its sentence or table row
    is_unread: bool = False

    # By what is said of it.
    action: ClaimedAction = ClaimedAction.MENTION
    role: Role = Role.ASIDE
    is_firm: bool = False
    is_implied: bool = False
    is_afterwards: bool = False
    is_acceptance: bool = False
    is_optional_work: bool = False  # it stands under "Option B"
    goal: str | None = None  # the value that the plan will give it
    home: Mention | None = field(default=None, repr=False)  # a path, or a token further on in its block
    new_name: Mention | None = field(default=None, repr=False)

    @property
    def line(self) -> int:
        return self.block.line_at(self.start)

    @property
    def name(self) -> str:
        return self.target.rpartition(".")[2]

    @property
    def is_path(self) -> bool:
        return self.kind is Kind.PATH

    @property
    def is_distinctive(self) -> bool:
        return _COINED.search(self.name) is not None and not self.name.endswith("__")

    @property
    def is_ticked(self) -> bool:
        return self.block.text.startswith(("[x]", "[X]"))

    @property
    def is_nested(self) -> bool:
        """It is a part of another token, such as a test's name after `::`, and takes up no text of its own."""
        return self.start == self.end

    def set_action(self, action: ClaimedAction, *, firm: bool) -> None:
        self.action = action
        self.is_firm = firm
