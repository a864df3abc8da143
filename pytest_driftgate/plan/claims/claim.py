"""What a plan claims of the code. The checks see these types, and never the English that they were read from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from pytest_driftgate.plan.claims.spellings import Spellings
from pytest_driftgate.plan.model import Block, Plan, Section

Span = tuple[int, int]  # a first and a last line


class ClaimedAction(Enum):
    """What the plan says of a thing."""

    MENTION = auto()  # nothing: it only names it
    EXISTS = auto()
    MODIFY = auto()
    TOUCH = auto()  # create or extend
    CREATE = auto()
    DELETE = auto()
    RENAME = auto()
    DISOWNED = auto()  # out of scope, or said not to exist

    @property
    def removes(self) -> bool:
        return self in (ClaimedAction.DELETE, ClaimedAction.RENAME)

    @property
    def may_create(self) -> bool:
        return self in (ClaimedAction.CREATE, ClaimedAction.TOUCH)

    @property
    def is_work(self) -> bool:
        return self not in (ClaimedAction.MENTION, ClaimedAction.EXISTS, ClaimedAction.DISOWNED)


class Role(Enum):
    """The part that a thing plays in its sentence. In the last three, the writer takes it for granted."""

    NEW = auto()  # brought in: "a `Coupon`", "a module with `parse()`"
    LISTED = auto()  # an entry, which may be old or new: "- `parse()`: reads a code"
    ASIDE = auto()  # hedged, denied, or of another time
    PLACE = auto()  # "the bug is in `parse()`"
    SUBJECT = auto()  # "`parse()` ignores spaces"
    OBJECT = auto()  # "see `parse()`"

    @property
    def is_granted(self) -> bool:
        return self not in (Role.NEW, Role.LISTED, Role.ASIDE)


# Claims compare by identity, since a plan may say the same thing twice.
@dataclass(frozen=True, eq=False, kw_only=True)
class Claim:
    subject: str  # as written
    target: str  # the path, the dotted name, the package or the code, with nothing around it
    line: int  # of the plan
    sentence: str  # for the report to quote, and for no check to read
    task: Section = field(repr=False)
    action: ClaimedAction = ClaimedAction.MENTION
    is_firm: bool = False  # the plan says so in as many words, so absence alone is evidence
    is_implied: bool = False  # firm only by its grammar: it is called, or spoken of in the present tense
    role: Role = Role.ASIDE
    is_unread: bool = False  # its sentence is not in English
    is_hedged: bool = False  # it follows "e.g." or "maybe"
    is_said_absent: bool = False  # "does not exist yet"
    is_afterwards: bool = False  # it describes the code once the work is done
    is_placeholder: bool = False  # `test_*.py`, `path/to/x.py`
    in_backticks: bool = False
    heads_list_item: bool = False  # or a paragraph that describes it, after a colon
    keeps_users_working: bool = False  # "keep an alias"
    is_left_for_old_users: bool = False  # its sentence makes it an alias, a shim or a wrapper
    is_where_work_lands: bool = False  # "register x in a.py", "call f() from g()"
    is_edited_by_its_step: bool = False  # "[x] cap `f()` at 10", whose work may land in a caller or a callee
    has_an_unknown_verb: bool = False  # so that step may also ask for no edit
    is_about_comments: bool = False  # its task's work is comments or layout
    allows_stub: bool = False  # its task asks for something hollow, such as a skeleton
    ranges: tuple[Span, ...] = ()  # the lines of code that it cites
    is_approximate: bool = False  # "around line 40", "uses httpx 0.27"
    home: Claim | None = field(default=None, repr=False)  # the file, lines or class that it is said to be in

    @property
    def name(self) -> str:
        """The last part of a dotted name."""
        return self.target.rpartition(".")[2]

    @property
    def is_cited(self) -> bool:
        """Whether the plan gives it a line number."""
        return self.home is not None and bool(self.home.ranges)

    @property
    def asserts_creation(self) -> bool:
        return self.is_firm and self.action is ClaimedAction.CREATE

    @property
    def asserts_removal(self) -> bool:
        return self.is_firm and self.action.removes


@dataclass(frozen=True, eq=False, kw_only=True)
class PathClaim(Claim):
    """A file or a folder, perhaps with lines."""

    is_listed: bool = False  # it stands alone, after a label, or in a list of paths
    is_link: bool = False
    may_stand_for_any: bool = False  # `test_toolname.py`
    drawn_in: Block | None = field(default=None, repr=False)  # the drawn tree that it is an entry of
    is_run: bool = False  # by a command in a block of shell
    is_destination: bool = False  # "add x to a.py"
    may_go: bool = False  # "split a.py into ..."
    has_a_remark: bool = False  # in brackets, right after it
    is_ticked: bool = False  # its check box says that the work is done
    is_taken_as_made: bool = False  # by a ticked task that is not in English


@dataclass(frozen=True, eq=False, kw_only=True)
class LinesClaim(Claim):
    """Line numbers apart from their file, as in "the guard (lines 40-52)"."""


@dataclass(frozen=True)
class ValueClaim:
    today: str | None  # what the name is said to equal
    goal: str | None  # the value that the plan will give it
    is_stated: bool = False  # said of today's code in as many words, where a plain mention may describe the goal
    is_ordered: bool = False  # "set `X` to 5", and not an aside that says so


@dataclass(frozen=True)
class SignatureClaim:
    arguments: str  # what stands in the brackets
    is_stated: bool = False  # given as today's signature, and not as an example of a call


@dataclass(frozen=True)
class SignatureChange:
    new_arguments: str | None  # where the plan shows them
    is_said_compatible: bool


@dataclass(frozen=True)
class CallOrderClaim:
    early: str
    late: str


@dataclass(frozen=True, eq=False, kw_only=True)
class NameClaim(Claim):
    """A function, a class, a constant, a module or a key."""

    is_distinctive: bool = False  # it could not be an ordinary word
    is_acceptance: bool = False  # it stands in an acceptance criterion
    is_called_existing: bool = False  # "the existing `x`"
    says_today: bool = False  # its clause has "currently" or the like
    is_left_alone: bool = False  # "`x` stays as it is"
    is_to_be_called: bool = False  # "call `x()`"
    is_put_to_use: bool = False  # "via `x`", "a subclass of `x`"
    is_only_used: bool = False  # its home is where it is used, and need not define it
    is_taken_from_home: bool = False  # "use `x` from `a.py`"
    is_bracketed: bool = False  # "`a.py` (`x`)"
    is_variable: bool = False  # a parameter, an option or a key, which has no definition of its own
    is_parameter: bool = False  # "a `rate` parameter to `fee()`"
    is_attribute: bool = False
    is_called_a_definition: bool = False  # "the x_y function"
    possible_packages: frozenset[str] = field(default=frozenset(), repr=False)  # what it may be said to come from
    new_name: str | None = None
    value: ValueClaim | None = None
    signature: SignatureClaim | None = None  # None unless it is written with brackets
    signature_change: SignatureChange | None = None
    call_orders: tuple[CallOrderClaim, ...] = ()  # of the calls that it makes

    @property
    def is_written_as_code(self) -> bool:
        return self.in_backticks or self.signature is not None


@dataclass(frozen=True, eq=False, kw_only=True)
class QuoteClaim(Claim):
    """Code that may be today's."""

    is_block: bool = False  # a fenced block, and not a span in a sentence
    is_stated: bool = False  # said to be today's in as many words
    replacement: str = ""  # the code that the plan proposes instead


@dataclass(frozen=True, eq=False, kw_only=True)
class SketchClaim(Claim):
    """Of proposed code. Only history can tell against it, so it is never confirmed or listed as unverified."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SketchedBlock(SketchClaim):
    """The target is all of its code."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SketchedDefinition(SketchClaim):
    block_line: int


@dataclass(frozen=True, eq=False, kw_only=True)
class SketchedUse(SketchClaim):
    """A name that the block spells, and does not define."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DependencyClaim(Claim):
    """A package, or `python`."""

    versions: str = ""
    is_planned: bool = False  # the plan adds it, or changes its version
    is_stated: bool = False  # said to be declared today
    is_aside: bool = False  # a Python version that is not given as the project's own


@dataclass(frozen=True, eq=False, kw_only=True)
class CommitClaim(Claim):
    """A commit or a tag."""

    is_needed: bool = False  # the plan builds on it
    is_to_be_made: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportClaim(Claim):
    """A module that a code block imports, or a name that it takes from one. The target is the whole dotted name."""

    module: str

    @property
    def imported(self) -> str | None:
        """None where the claim is of the module itself."""
        return None if self.target == self.module else self.name


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicClaim(Claim):
    """A plain word for what a criterion has changed: "update the schema"."""


@dataclass(frozen=True)
class Surroundings:
    """The other claims that help to settle what a claim means."""

    neighbours: tuple[Claim, ...]  # those of its sentence or table row
    fellows: tuple[Claim, ...]  # the others of its series: "`a`, `b` and `c`"
    paths_near: tuple[PathClaim, ...]  # of its sentence, or else its block, or the line that introduces its list
    task_files: tuple[PathClaim, ...]  # what the nearest task with any files is said to work on

    @property
    def names(self) -> list[NameClaim]:
        return [other for other in self.neighbours if isinstance(other, NameClaim)]

    @property
    def paths_meant(self) -> tuple[PathClaim, ...]:
        return self.paths_near or self.task_files


@dataclass(frozen=True, kw_only=True)
class Claims:
    """All that one plan claims."""

    plan: Plan
    all: tuple[Claim, ...]
    paths: tuple[PathClaim, ...]
    by_block: Mapping[Block, tuple[Claim, ...]]
    around: Mapping[Claim, Surroundings]
    sketched: Mapping[str, int]  # names that the plan's own code blocks define, with the line of the first block
    definitions: Mapping[Section, frozenset[str]]  # the functions and classes that each task's Python proposes
    modules_shown: frozenset[str]  # those whose code a block gives, under a comment with the file's path
    tasks_with_code: frozenset[Section]  # those whose code blocks define a name
    command_lines: tuple[int, ...]  # of shell that would do the same to a file under a new path
    spellings: Spellings
    planned_at: str | None  # the commit that the plan says it describes
    covers_all_users: bool  # "update all callers"
    covers_tests: bool  # "update the tests"
