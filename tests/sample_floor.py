"""Results of the mutation floor, built by hand."""

import hashlib

from pytest_driftgate.results.mutation import (
    Band,
    Finding,
    MutantResult,
    MutantStatus,
    MutationResult,
    MutationVerdict,
    ScopeEntry,
    Score,
    Side,
)
from pytest_driftgate.results.report import Report

PATH = "shop/fee.py"
TESTS = ("tests/test_fee.py::test_free", "tests/test_fee.py::test_paid", "tests/test_fee.py::test_odd")


def survivor(line, old, new, /, **fields):
    """A new survivor that blocks, unless the fields say otherwise."""
    diff = [f"-    {text}" for text in old.splitlines()] + [f"+    {text}" for text in new.splitlines()]
    usual = {
        "side": Side.POST,
        "path": PATH,
        "function": "fee",
        "fingerprint": hashlib.sha256(repr((line, new, fields.get("function"))).encode()).hexdigest()[:8],
        "status": MutantStatus.SURVIVED,
        "new": True,
        "cosmetic": False,
        "killed_by": None,
        "tests": TESTS,
        "test_count": 7,
        "finding": Finding.NEW_SURVIVOR,
        "blocks": True,
    }
    return MutantResult(line=line, diff="\n".join(diff), **usual | fields)


def unrun(line, old, new, /, **fields):
    usual = {"status": MutantStatus.NO_TESTS, "finding": Finding.NEVER_RUN, "tests": (), "test_count": 0}
    return survivor(line, old, new, **usual | fields)


def old_survivor(line, old, new, /, **fields):
    return survivor(line, old, new, **{"new": False, "finding": None, "blocks": False} | fields)


def killed(line, old, new, /, **fields):
    return old_survivor(line, old, new, status=MutantStatus.KILLED, killed_by=TESTS[0], tests=(), **fields)


def report_of(*mutants, **fields):
    blocked = any(mutant.blocks for mutant in mutants)
    names = dict.fromkeys((mutant.path, mutant.function) for mutant in mutants)
    usual = {
        "verdict": MutationVerdict.BLOCK if blocked else MutationVerdict.WARN,
        "blocked": blocked,
        "base": "0123456789",
        "reasons": ("The edited code is weakly tested.",),
        "pre": Score(3, 4),
        "post": Score(5, 12),
        "edited": Score(2, 8),
        "band": Band.BROKEN,
        "thresholds": (80, 60, 50),
        "fence": ("landlock", "audit hook"),
        "scope": tuple(ScopeEntry(*name, 1, "it was edited", True, 1) for name in names),
    }
    return Report(mutation=MutationResult(mutants=mutants, **usual | fields))
