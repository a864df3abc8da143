"""`driftgate approve`: record a decision on a HIGH finding or a surviving mutant, with no prompt."""

import argparse

from pytest_driftgate.approvals import FILE_NAME, Choice
from pytest_driftgate.commands.blockers import add_source_option, read_blockers
from pytest_driftgate.commands.console import current_project, show
from pytest_driftgate.errors import InputError, did_you_mean
from pytest_driftgate.report.lines import Line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fingerprints", nargs="+", metavar="FINGERPRINT")
    parser.add_argument("--reason", required=True, metavar="TEXT", help="Why this is acceptable.")
    parser.add_argument("--keep-original", action="store_true", help="Follow the plan as written, not the adjustment.")
    add_source_option(parser)


def run(arguments: argparse.Namespace) -> int:
    project = current_project(arguments)
    reason = arguments.reason.strip()
    if not reason.strip("."):
        raise InputError("--reason must say why this is acceptable.")
    blockers = read_blockers(project, arguments.source)
    fingerprints = [fingerprint.lower() for fingerprint in arguments.fingerprints]
    for fingerprint in fingerprints:
        if fingerprint not in blockers:
            where = arguments.source or "the last run here (for a result from CI, add --from REPORT)"
            hint = did_you_mean(fingerprint, blockers)
            raise InputError(f"No HIGH finding or survivor has the fingerprint {fingerprint} in {where}.{hint}")
        if arguments.keep_original and blockers[fingerprint].kind == "mutant":
            raise InputError(f"{fingerprint} is a surviving mutant, and --keep-original is for a finding in a plan.")
    decision: Choice = "keep-original" if arguments.keep_original else "approved"
    for blocker in map(blockers.__getitem__, fingerprints):
        project.approvals.record(blocker.decided(decision, reason))
        show([Line(f"{decision}: {blocker.heading} {blocker.path}:{blocker.line} {blocker.subject}")])
    show([Line(f"Commit {FILE_NAME}, and run the gate again.")])
    return 0
