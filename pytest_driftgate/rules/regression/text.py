"""Rule 15, as far as reading can tell: the test is there, uses the bug's values and asserts something specific."""

import ast
import re
from collections.abc import Iterator, Sequence

from pytest_driftgate.errors import InputError
from pytest_driftgate.plan.parts import sections_titled
from pytest_driftgate.plan.tasks import find_field
from pytest_driftgate.plan.text import fold
from pytest_driftgate.repo.python import FunctionNode, Module, parse_python
from pytest_driftgate.rules.regression.literals import is_among, literals_in, stated_literals
from pytest_driftgate.rules.rule import Case
from pytest_driftgate.rules.state import SIGNATURE_KEYS

_VAGUE_CALLS = ("assertTrue", "assertFalse", "assertIsNotNone", "assert_")
_A_BOOLEAN = re.compile(r"\b(?:assert (?:not True|False)|True is not false|False is not true)\b|^\W*(?:True|False)\W*$")
_CHECKS_A_VALUE = re.compile(r"assert|raises|warns|verify|expect|check_|deprecated_call")
_COMPARES = re.compile(
    r"isinstance|issubclass|startswith|endswith|is(?:sub|super)set|isdisjoint|all|any"
    r"|\w*close|\w*equals?|match|fullmatch|search|isnan|exists|is_file"
)


def check_signature_agrees(case: Case) -> Iterator[str]:
    sections = sections_titled(case.plan, "bug signature")
    if not sections:
        yield case.at(1, "the plan has no '## Bug signature' section.")
        return
    section = sections[0]
    for key, value in case.state.signature.items():
        field = find_field(section.blocks, key, key.replace("_", " "))
        if field is not None and not _agree(field.value, value):
            yield case.at(field.line, f"the plan gives {key} as {field.value}, but the state as {value}")
        elif field is None and key not in ("precondition", "env") and not _agree(section.text, value, within=True):
            yield case.at(section.line, f"the plan's signature lacks the state's {key}: {value}")


def check_test_text(case: Case, tests: Sequence[tuple[str, str]]) -> Iterator[str]:
    """`tests` holds each one's file and its name within the file, which is empty for a whole file."""
    bodies: list[ast.AST] = []  # where the assertion must be
    support: list[ast.AST] = []  # where the bug's values may be too
    for path, name in tests:
        module = _module(case, path)
        chosen = _selected(module, name) if module else []
        if module is None or not chosen:
            return  # a doctest, an inherited test or a generated one: the run decides
        used = _names_used(chosen)
        bodies += chosen
        for definition in module.definitions:
            if isinstance(definition.node, ast.ClassDef):
                support += definition.node.decorator_list
            elif not definition.name.startswith("test"):
                support.append(definition.node)
                if not definition.is_assignment and definition.name in used:
                    bodies.append(definition.node)
        support += _conftests(case, path)

    where = ", ".join(dict.fromkeys(path for path, _ in tests))
    used_literals = literals_in([*bodies, *support])
    for key in SIGNATURE_KEYS[:3]:
        stated = stated_literals(case.state.signature.get(key, ""))
        missing = sorted(repr(literal) for literal in stated if not is_among(literal, used_literals))
        if missing:
            yield f"{where} does not use {', '.join(missing)} from the signature's {key}. Test the bug's own values."
    # The truth of a predicate is its whole value.
    is_of_a_predicate = _A_BOOLEAN.search(case.state.signature.get("actual_output", "")) is not None
    nodes = [node for body in bodies for node in ast.walk(body)]
    if not any(map(_is_specific, nodes)) and not (is_of_a_predicate and any(map(_asserts_truth, nodes))):
        yield f"{where} asserts nothing specific. Compare with the right value, as in '== 0' or 'is True'."


def _names_used(tests: Sequence[ast.AST]) -> set[str]:
    names = set()
    for test in tests:
        for node in ast.walk(test):
            if isinstance(node, ast.Name):
                names.add(node.id)
            elif isinstance(node, ast.Attribute):
                names.add(node.attr)
    return names


def _agree(planned: str, stated: str, *, within: bool = False) -> bool:
    """With `within`, `planned` is a whole section, which may hold other values too."""
    of_plan, of_state = _without_spacing(planned), _without_spacing(stated)
    if re.search(rf"(?<!\d){re.escape(of_state)}(?!\d)", of_plan):
        return True
    literals = stated_literals(stated)
    if within:
        return bool(literals) and all(str(literal) in planned for literal in literals)
    if literals:
        return literals == stated_literals(planned)
    return bool(of_plan) and of_plan in of_state  # prose, which the plan may shorten


def _without_spacing(text: str) -> str:
    """Quotes go too, since JSON and Markdown spell them differently."""
    return re.sub(r"[\s\"'\\]", "", fold(text))


def _conftests(case: Case, path: str) -> Iterator[ast.Module]:
    folders = path.split("/")[:-1]
    for depth in range(len(folders) + 1):
        if conftest := _module(case, "/".join([*folders[:depth], "conftest.py"])):
            yield conftest.tree


def _module(case: Case, path: str) -> Module | None:
    file = case.project.locate(path)
    try:
        if file.suffix != ".py" or not file.is_file():
            return None
        tree = parse_python(file.read_text("utf-8-sig", "replace"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return Module(tree) if tree else None


def _selected(module: Module, name: str) -> list[ast.AST]:
    """The functions that a node id picks: one test, the tests of a class, or those of the file."""
    functions = [found for found in module.definitions if isinstance(found.node, FunctionNode)]
    tests = [function for function in functions if function.name.startswith("test")]
    if not name:
        return [test.node for test in tests]
    *classes, last = name.partition("[")[0].split("::")
    owner = classes[-1] if classes else ""
    named = [function for function in functions if (function.owner, function.name) == (owner, last)]
    of_class = [test for test in tests if test.owner == last]
    return [function.node for function in named or of_class]


def _is_specific(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        return _compares(node.test)
    if not isinstance(node, ast.Call):
        return False
    callee = ast.unparse(node.func).rpartition(".")[2]
    if callee in _VAGUE_CALLS:
        return callee != "assertIsNotNone" and any(map(_compares, node.args[:1]))
    return _CHECKS_A_VALUE.match(callee) is not None and bool(node.args or callee.startswith("assert_"))


def _asserts_truth(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).endswith(("assertTrue", "assertFalse"))
    return isinstance(node, ast.Assert) and not isinstance(node.test, ast.Constant | ast.Compare)


def _compares(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        return any(map(_compares, test.values))
    if isinstance(test, ast.UnaryOp):
        return _compares(test.operand)
    if isinstance(test, ast.Call):
        return _COMPARES.fullmatch(ast.unparse(test.func).rpartition(".")[2]) is not None
    if not isinstance(test, ast.Compare):
        return False
    only_denies_none = isinstance(test.ops[0], ast.IsNot | ast.NotEq) and ast.unparse(test.comparators[0]) == "None"
    return not only_denies_none
