"""The text of a whole test file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pytest_driftgate.suggest.inside.found import Found
from pytest_driftgate.suggest.inside.nodes import PRINTED, Node, attribute, call, literal, source
from pytest_driftgate.suggest.writing.body import PYTEST, body_of, comparison_of, needs_of
from pytest_driftgate.suggest.writing.imports import helpers_of, import_block, without_clashes
from pytest_driftgate.suggest.writing.layout import INDENT, expression, fits
from pytest_driftgate.suggest.writing.tables import Table, alike, table_of
from pytest_driftgate.suggest.writing.tidy import tidied
from pytest_driftgate.suggest.writing.titles import titles_of

SIGNATURE = "Suggested by driftgate."
"""In each file. A name would not tell it from a project's tests of its own suggestions."""
_DOCSTRING = f'"""{SIGNATURE} Each test records what the code did: check each value."""'


@dataclass(frozen=True)
class Style:
    name_pattern: str = "test*"
    """What pytest's `python_functions` makes a test."""
    own_packages: Collection[str] = ()


@dataclass(frozen=True)
class Module:
    text: str
    tests: dict[str, list[Found]]
    """The cases of each test function, as they were given."""


def module_of(cases: Sequence[Found], style: Style, *, joins: bool = True) -> Module:
    """`joins` parametrizes the tests that are alike, where that is shorter."""
    given = dict(zip(map(tidied, without_clashes(cases)), cases, strict=True))
    groups: list[list[Found]] = []
    for group in alike(list(given)):
        apart = sum(len(_function("test", [case])) + 2 for case in group)
        is_shorter = joins and len(group) > 1 and len(_function("test", group)) + 2 <= apart
        groups += [group] if is_shorter else [[case] for case in group]
    tests: dict[str, list[Found]] = {}
    functions = []
    for group, title in zip(groups, titles_of(groups), strict=True):
        name = style.name_pattern.replace("*", title, 1).replace("*", "").replace("__", "_").lstrip("_")
        tests[name] = [given[case] for case in group]
        functions.append("\n".join(_function(name, group)))
    needs = [node for case in given for node in needs_of(case)]
    if unset := sorted({name for case in cases for name in case.unset_variables}):
        functions.insert(0, _fixture_that_unsets(unset))
    if any(text.startswith("@pytest") for text in functions):
        needs.append(PYTEST)
    top = "\n\n".join(filter(None, [_DOCSTRING, import_block(needs, style.own_packages)]))
    return Module("\n\n\n".join([top, *helpers_of(needs), *functions]) + "\n", tests)


def _fixture_that_unsets(names: Sequence[str]) -> str:
    lines = ["@pytest.fixture(autouse=True)", "def _default_environment(monkeypatch):"]
    delete = attribute(Node("variable", "monkeypatch"), "delenv")
    for name in names:
        lines += expression(INDENT, "", call(delete, literal(name), Node("keyword", "raising", (literal(False),))), "")
    return "\n".join(lines)


def _function(name: str, cases: Sequence[Found]) -> list[str]:
    table = table_of(cases)
    lines = ['@pytest.mark.filterwarnings("ignore")'] * cases[0].warns_on_the_way
    if table.columns:
        lines += _parametrize(table)
    parameters = [*table.columns, *["capsys"] * (cases[0].program[-1].parts[0] == PRINTED)]
    signature = call(Node("variable", name), *(Node("variable", parameter) for parameter in parameters))
    return [*lines, *expression("", "def ", signature, ":"), *body_of(table.template, comparison_of(cases[0].outcome))]


def _parametrize(table: Table) -> list[str]:
    is_single = len(table.columns) == 1
    names = literal(table.columns[0]) if is_single else Node("tuple", "", tuple(map(literal, table.columns)))
    rows = Node("list", "", tuple(row[0] if is_single else Node("tuple", "", row) for row in table.rows))
    line = f"@{source(call(attribute(attribute(PYTEST, 'mark'), 'parametrize'), names, rows))}"
    if fits(line):
        return [line]
    return ["@pytest.mark.parametrize(", *expression(INDENT, "", names, ","), *expression(INDENT, "", rows, ","), ")"]
