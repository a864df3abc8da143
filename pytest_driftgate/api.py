"""The names that a conftest.py or another plugin may import. Every other module is private."""

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.results.report import Report
from pytest_driftgate.rules.rule import Advice, Case, Rule, Unchecked

__all__ = ["Advice", "Case", "Report", "Rule", "Settings", "Unchecked"]
