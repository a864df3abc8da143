"""The built-in rules."""

from pytest_driftgate.rules.fix_scope import check_fix_scope
from pytest_driftgate.rules.floor_half import FLOOR_RULE
from pytest_driftgate.rules.mutation_clause import check_mutation_clause
from pytest_driftgate.rules.rule import Rule
from pytest_driftgate.rules.state import Intensity

RULES = (
    Rule(14, "The fix stays within its cause", check_fix_scope, bug_fixes_only=True),
    Rule(FLOOR_RULE, "The tests are no weaker", check_mutation_clause, Intensity.STANDARD, bug_fixes_only=True),
)
