"""What the mutation floor found. Field names are the keys of the JSON report."""

from dataclasses import dataclass, replace
from enum import StrEnum

from pytest_driftgate.results.spec import approve_command


class MutationVerdict(StrEnum):
    PASS = "PASS"
    WARN = "WARN"
    BLOCK = "BLOCK"
    ERROR = "ERROR"
    NOTHING_TO_MEASURE = "NOTHING_TO_MEASURE"
    NOT_RUN = "NOT_RUN"
    SHARD = "SHARD"  # `driftgate merge` gives the verdict
    RECORDED = "RECORDED"  # a snapshot was written
    LISTED = "LISTED"  # `--mutation-list` showed the scope

    @property
    def is_no_verdict(self) -> bool:
        """The change was not judged, so nothing may call it sound."""
        return self in (
            MutationVerdict.NOT_RUN,
            MutationVerdict.SHARD,
            MutationVerdict.RECORDED,
            MutationVerdict.LISTED,
        )


class Side(StrEnum):
    PRE = "pre"
    POST = "post"


class MutantStatus(StrEnum):
    KILLED = "killed"
    TIMEOUT = "timeout"
    SURVIVED = "survived"
    NO_TESTS = "no_tests"
    APPROVED = "approved"
    INCONCLUSIVE = "inconclusive"

    @property
    def is_kill(self) -> bool:
        return self in (MutantStatus.KILLED, MutantStatus.TIMEOUT)

    @property
    def is_survivor(self) -> bool:
        return self in (MutantStatus.SURVIVED, MutantStatus.NO_TESTS)


class Origin(StrEnum):
    """Who made a mutant."""

    MUTMUT = "mutmut"
    DRIFTGATE = "driftgate"


class Finding(StrEnum):
    """What a survivor that counts says of the change. The gravest comes first, and an old survivor has none."""

    LOST_KILL = "lost_kill"  # the base's tests killed it
    NO_LONGER_RUN = "no_longer_run"  # a test ran its statement at the base, and none does now
    NEVER_RUN = "never_run"  # it lies in a new branch, guard, handler or function that no test runs
    NEW_SURVIVOR = "new_survivor"  # the change wrote the expression that it alters
    UNPINNED_VALUE = "unpinned_value"  # the same, in a module's or a class's value
    UNPINNED_EDIT = "unpinned_edit"  # no test needs a small edit to old code, which may be a refactor or a rewording


class Band(StrEnum):
    """Where a score stands: at or over high, at or over low, at or over break, or under break."""

    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    BROKEN = "broken"


@dataclass(frozen=True)
class Score:
    killed: int
    total: int

    def show(self) -> str:
        """Rounded down, so that a score never reads as a threshold that it misses."""
        percent = f" ({self.killed * 1000 // self.total / 10:g}%)" if self.total else ""
        return f"{self.killed}/{self.total}{percent}"


@dataclass(frozen=True)
class Witness:
    """An input on which a survivor and the real code differ, as `driftgate suggest` found it."""

    text: str
    """Such as: `shipping(100)` returns 0, and 5 with this fault."""
    test: str
    """A whole test file, with one test."""


@dataclass(frozen=True)
class MutantResult:
    side: Side
    path: str
    function: str
    line: int
    fingerprint: str
    status: MutantStatus
    new: bool
    """A survivor in the work tree that counts, and has a finding."""
    cosmetic: bool
    diff: str
    killed_by: str | None
    killed_at_base: bool = False
    counted: bool = True
    """False for an approved or exempt survivor and its counterpart, which leave both scores."""
    tests: tuple[str, ...] = ()
    """For a mutant that was not killed, the first few of the `test_count` tests that reach it."""
    test_count: int = 0
    stopped_by: str | None = None
    """The limit, or the fence with the path that it refused, at which a killed mutant's test ended."""
    origin: Origin = Origin.MUTMUT
    finding: Finding | None = None
    blocks: bool = False
    """It is one of the survivors for which the verdict is BLOCK."""
    exempt: str | None = None
    """Why a survivor that is not approved leaves both scores."""
    witness: Witness | None = None

    @property
    def approve_command(self) -> str:
        return approve_command(self.fingerprint)


@dataclass(frozen=True)
class ScopeEntry:
    """A function in scope, or a value of a module or a class."""

    path: str
    function: str
    line: int
    reason: str
    """Why it is in scope, as a clause: "it reads LIMIT, which changed"."""
    edited: bool
    """The diff touches its own code."""
    mutants: int
    """In the work tree."""


class Cause(StrEnum):
    """Why a place was not measured. Only the first is sure to hold in the next run too."""

    CODE = "code"
    BUDGET = "budget"
    TESTS_CANNOT_RUN = "tests_cannot_run"


@dataclass(frozen=True)
class Unmeasured:
    path: str
    line: int
    reason: str
    cause: Cause = Cause.CODE


@dataclass(frozen=True)
class UntestedLines:
    """Changed lines that no test runs."""

    path: str
    lines: tuple[int, ...]


@dataclass(frozen=True)
class LeftOutTest:
    """A test that judged no mutant on one side."""

    side: Side
    test: str
    reason: str
    refused: str | None = None
    """A write of the test's that the fence refused."""
    flaky: bool = False


@dataclass(frozen=True)
class Fate:
    """One mutant on both sides; None where a side does not have it."""

    pre: MutantStatus | None
    post: MutantStatus | None
    in_changed_code: bool = True
    in_edited_statement: bool = True
    written: bool = True
    """The change wrote the expression that it alters. It matters only where there is no counterpart."""
    unrun: Finding | None = None
    """Where no test runs its statement, and that is the change's doing."""
    in_value: bool = False
    """It alters a value of a module or a class."""
    expression: str | None = None
    """For a new survivor, a key for the expression that it alters."""
    undoes_an_edit: bool = False
    replaces_a_survivor: bool = False
    """The base said the same in other words, or had another expression in its place that no test checked either."""

    @property
    def survives(self) -> bool:
        return bool(self.post and self.post.is_survivor)

    @property
    def survives_on_both_sides(self) -> bool:
        return self.survives and bool(self.pre and self.pre.is_survivor)

    @property
    def finding(self) -> Finding | None:
        if not self.survives:
            return None
        if self.undoes_an_edit:
            return (self.unrun or Finding.UNPINNED_EDIT) if self.post is MutantStatus.SURVIVED else None
        if self.pre is MutantStatus.TIMEOUT and self.in_changed_code:
            # No test noticed a wrong result. The mutant hung, and an edit to its loop may have ended that.
            return self.unrun or Finding.NEW_SURVIVOR
        if self.pre and self.pre.is_kill:
            return Finding.LOST_KILL
        if self.unrun:
            return self.unrun
        if self.pre or not self.written:
            return None
        if self.replaces_a_survivor:
            return Finding.UNPINNED_EDIT
        return Finding.UNPINNED_VALUE if self.in_value else Finding.NEW_SURVIVOR


@dataclass(frozen=True)
class Shard:
    number: int
    count: int
    subject: str
    """A digest of the code, base, scope, settings and approvals, which all the shards of one run share."""
    unmeasured_blocks: bool
    fates: tuple[Fate, ...]


@dataclass(frozen=True)
class MutationResult:
    verdict: MutationVerdict
    blocked: bool
    base: str | None = None
    reasons: tuple[str, ...] = ()
    pre: Score | None = None
    post: Score | None = None
    band: Band | None = None
    thresholds: tuple[float, float, float] | None = None
    """High, low and break, in percent."""
    strict_ratchet: bool = False
    mutants: tuple[MutantResult, ...] = ()
    unmeasured: tuple[Unmeasured, ...] = ()
    untested: tuple[UntestedLines, ...] = ()
    left_out: tuple[LeftOutTest, ...] = ()
    reused: int = 0
    """How many of the verdicts came from the cache or a snapshot."""
    shard: Shard | None = None
    fence: tuple[str, ...] = ()
    """The layers of the fence that were up."""
    scope: tuple[ScopeEntry, ...] = ()
    targets: tuple[str, ...] = ()
    """What `--mutation-target` put in place of the scope."""
    edited: Score | None = None
    """The score of the statements that the change wrote or edited, less their old survivors."""
    passed_over: int = 0
    """How many of the work tree's mutants got no verdict, as they cannot change the floor's. They are in no score."""
    alive_at_base: int = 0
    """How many of those are left because they survive all the tests of the base."""

    @property
    def survivors(self) -> list[MutantResult]:
        """Those of the work tree that count: first what blocks, then the gravest finding."""
        alive = [m for m in self.mutants if m.side is Side.POST and m.counted and m.status.is_survivor]
        if not self.scope and not any(mutant.finding for mutant in alive):
            alive = self._with_findings(alive)
        gravest_first = [*Finding, None]
        return sorted(alive, key=lambda mutant: (not mutant.blocks, gravest_first.index(mutant.finding)))

    @property
    def survivors_to_mend(self) -> list[MutantResult]:
        return [mutant for mutant in self.survivors if mutant.finding or mutant.blocks]

    @property
    def blocking_survivors(self) -> list[MutantResult]:
        return [mutant for mutant in self.survivors if mutant.blocks]

    @property
    def old_survivors(self) -> list[MutantResult]:
        """Less those that block, as they can under the strict ratchet."""
        return [mutant for mutant in self.survivors if not mutant.finding and not mutant.blocks]

    @property
    def exempt_survivors(self) -> list[MutantResult]:
        """Those of the work tree that leave both scores, the approved ones too."""
        return [m for m in self.mutants if m.side is Side.POST and not m.counted and not m.status.is_kill]

    def _with_findings(self, alive: list[MutantResult]) -> list[MutantResult]:
        """The first release said only which survivors are new. A merge of its shards also says which block."""
        all_block = self.verdict is MutationVerdict.BLOCK and not any(mutant.blocks for mutant in alive)
        completed = []
        for mutant in alive:
            finding = Finding.LOST_KILL if mutant.killed_at_base else Finding.NEW_SURVIVOR if mutant.new else None
            blocks = mutant.blocks or (all_block and (finding is not None or self.strict_ratchet))
            completed.append(replace(mutant, finding=finding, blocks=blocks))
        return completed


def refusal_advice(refused: str) -> str:
    return f"the fence refused a write ({refused}); the setting mutation.writable opens the path"
