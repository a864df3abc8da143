"""`driftgate merge`: join the reports of a sharded mutation floor into its one verdict."""

import argparse
from dataclasses import replace
from pathlib import Path

from pytest_driftgate.commands.console import add_verbose_option, current_project, finish
from pytest_driftgate.config.options import DRIFT_OPTIONS
from pytest_driftgate.errors import DriftgateError
from pytest_driftgate.mutation.shards import merge_shards
from pytest_driftgate.report.publish import check_report_paths, publish
from pytest_driftgate.report.saved import read_report
from pytest_driftgate.results.report import Report
from pytest_driftgate.rules.floor_half import with_merged_floor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", metavar="REPORT", help="The JSON report of each shard.")
    next(option for option in DRIFT_OPTIONS if option.setting == "reports").register(parser.add_argument)
    add_verbose_option(parser)


def run(arguments: argparse.Namespace) -> int:
    project = current_project(arguments)
    check_report_paths(project)
    paths = arguments.shards
    names = [f"{path} (again)" if path in paths[:n] else path for n, path in enumerate(paths)]
    try:
        reports = [read_report(Path(path)) for path in paths]
        if stopped := [report for report in reports if report.mutation is None and not report.passed]:
            return finish(project, stopped[0], verbose=arguments.verbose)  # by a start gate, whose block is the verdict
        floor = merge_shards({name: report.mutation for name, report in zip(names, reports, strict=True)})
    except DriftgateError as error:
        publish(project, Report(errors=(str(error),)))
        raise
    # Every shard ran the start gates. One that they blocked speaks for all.
    report = min(reports, key=lambda report: report.passed)
    rules = with_merged_floor(report.rules, floor) if report.rules else None
    return finish(project, replace(report, mutation=floor, rules=rules), verbose=arguments.verbose)
