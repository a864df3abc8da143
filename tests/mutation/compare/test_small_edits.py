"""A fix can be so small that the old tests kill every mutant of it. Undone, it shows whether any test needs it."""

import ast

import pytest

from pytest_driftgate.mutation.generate import own_edits
from pytest_driftgate.mutation.generate.mutants import identify
from pytest_driftgate.mutation.match.guards import new_guards, opens_a_new_path
from pytest_driftgate.mutation.match.reordering import is_only_reordered
from pytest_driftgate.mutation.match.small_edits import small_edits
from pytest_driftgate.mutation.match.trace import trace_origins
from pytest_driftgate.mutation.source import SourceFile


def source(body, imports=""):
    return SourceFile("shop.py", f"{imports}\ndef f(a, b):\n    {body}\n".encode())


def undone(old, new):
    """The function's body with each small edit undone."""
    former, function = old.functions[0], new.functions[0]
    origins = trace_origins([(old, new)], {former: function}.get, {function: former}, [])
    edits = [own_edits.without_guard(function, guard) for guard in new_guards(origins, former, function)]
    edits += [own_edits.as_before(function, one.new, former, one.old) for one in small_edits(origins, former, function)]
    return [ast.unparse(function.parse(mutant.function_lines).body) for mutant in identify(function, edits)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return re.sub(r'\\s', '', a)", "return re.sub(r'[\\s_]', '', a)"),
        ("return a.strip(b' ')", "return a.strip(b' \\t')"),
        ("return f'{a}/{b}'", "return f'{a}/{b}/'"),
        ("return f'{a:.1f}'", "return f'{a:.2f}'"),
        ("return f'é {a} {b}'", "return f'é {a} {abs(b)}'"),
        ("return f'''\n{a}\n{b}'''", "return f'''\n{a}\n{b.strip()}'''"),
        ("return ('x'\n        'y')", "return 'xz'"),
        ("return a * b", "return a * abs(b)"),
        ("return (a + 1) * b", "return abs(a + 1) * b"),
        ("return round(a)", "return round(round(a), 2)"),
        ("b.append(a.body)", "b.append(a.body or {})"),
        ("return b[a]", "return b[a.casefold()]"),
        ("for x in a.items(): b(x)", "for x in list(a.items()): b(x)"),
        ("return os.path.commonprefix(a)", "return os.path.commonpath(a)"),
        ("return a.match(b)", "return a.fullmatch(b)"),
        ("try: a()\n    except OSError: b()", "try: a()\n    except Exception: b()"),
        ("try: a()\n    except OSError: b()", "try: a()\n    except (OSError, KeyError): b()"),
        ("return int(a / b)", "return round(a / b)"),
        ("assert a.root", "assert a.root is not None"),
        ("if not a: return b", "if a is None: return b"),
        ("return a.own or b.shared", "return b.shared or a.own"),
        ("b(a.short_name)\n    return a.short_name", "b(a.short_name)\n    return a.name"),
    ],
)
def test_a_small_edit_is_undone_to_the_form_that_the_base_had(before, after):
    old = source(before)
    assert undone(old, source(after)) == [ast.unparse(old.functions[0].node.body)]


def test_a_new_guard_around_old_code_is_opened():
    assert undone(source("a.close()"), source("if a is not None: a.close()")) == ["if True:\n    a.close()"]


def test_a_function_whose_import_has_gone_is_still_found():
    old = source("return unquote_plus(a)", "from urllib.parse import unquote_plus")
    new = source("return unquote(a)", "from urllib.parse import unquote")
    (body,) = undone(old, new)
    assert eval(body.removeprefix("return "), {"a": "x+y"}) == "x y"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("exit(1)", "sys.exit(1)"),
        ("quit(1)", "sys.exit(1)"),
        ("return a.short_name", "return a.name"),
        ("return a > 1 or b > 1", "return b > 1 or a > 1"),
        ("return a == None", "return a is None"),
        ("return sorted(list(a))", "return sorted(a)"),
        ("return a.status == 200", "return a.status == HTTPStatus.OK"),
        ("return '%s!' % a", "return f'{a}!'"),
        ("return g(a.size)", "size = a.size; return g(size)"),
        ("return g(a)", "return g(h(b))"),
        ("return round(a)", "return whole(a)\ndef whole(n): return round(n)"),
        ("return os.path.exists(a)", "return a.exists()"),
        ("if not a: return\n    b.close()", "if a: b.close()"),
        ("b.close()", "if a: b.close()\n    else: b.flush()"),
        ("b.close()", "b.close()\n    if a: b.flush()"),
        ("return a", "if b: return b\n    return a"),
        ("try: a()\n    except (OSError, IOError): b()", "try: a()\n    except OSError: b()"),
        ("b('x')\n    b('y')", "b('y')\n    b('x')"),
    ],
)
def test_a_refactor_or_new_code_is_not_undone(before, after):
    assert undone(source(before, "import os, sys"), source(after, "import os, sys")) == []


@pytest.mark.parametrize(
    ("first", "second", "is_undone"),
    [
        ("a.flush()", "a.close()", True),
        ("if a.late: return 1", "if a.big: return 2", True),
        ("if a == 1: return 1", "if a == 2: return 2", False),
        ("a.x = 1", "b.y = 2", False),
        ("import os", "import re", False),
    ],
)
def test_statements_that_change_places_are_put_back_if_that_could_matter(first, second, is_undone):
    former, function = (source("\n    ".join(steps)).functions[0] for steps in ((first, second), (second, first)))
    [mutant] = identify(function, [own_edits.with_the_former_body(function, former)])
    assert (is_only_reordered(former, function), mutant.function_lines) == (is_undone, former.lines)


def test_a_fix_with_no_test_warns_until_a_test_needs_it(shop):
    shop.simplify()
    shop.start()
    shop.repo.edit("shop/core.py", "n + 1", "int(n) + 1")
    result = shop.floor("--drift-strict")
    (found,) = [mutant for mutant in result["mutants"] if mutant["finding"]]
    assert (result["verdict"], found["finding"], found["blocks"]) == ("WARN", "unpinned_edit", False)
    assert found["diff"] == "-    return int(n) + 1\n+    return n + 1"
    assert result["post"]["killed"] == result["post"]["total"]
    assert "1 unpinned edit" in shop.outcome.output

    shop.repo.edit("tests/test_core.py", "== 11\n", "== 11\n    assert fee('2') == 3\n")
    result = shop.floor()
    assert result["verdict"] == "PASS"
    assert found["fingerprint"] not in [mutant["fingerprint"] for mutant in result["mutants"]]


SORT = "def tidy(rows):\n  try:\n{}\n  finally:\n    return rows\n"  # no error could show the other path
TEST_SORT = "from shop.core import tidy\n\ndef test_tidy():\n    assert tidy([2, 1]) == [1, 2]\n"


def test_a_new_guard_blocks_until_a_test_makes_it_false(shop):
    shop.start({"shop/core.py": SORT.format("    rows.sort()"), "tests/test_core.py": TEST_SORT})
    shop.repo.write({"shop/core.py": SORT.format("    if rows:\n        rows.sort()")})
    assert shop.floor()["verdict"] == "BLOCK"
    assert "^ No test makes this condition false.\n" in shop.outcome.output
    shop.repo.write({"tests/test_core.py": f"{TEST_SORT}    assert tidy([]) == []\n"})
    assert shop.floor()["verdict"] == "WARN"  # it may only save time


@pytest.mark.parametrize(
    ("before", "guard", "opens"),
    [
        ("del a[b]", "if b in a:", True),
        ("del a[b]", "if b is not None:", True),
        ("del a[b]", "if HAS_FEATURE:", False),
        ("del a[b]", "if settings.b:", False),
        ("del a[b]", "if a.ENABLED:", False),
        ("del a[b]", "if hasattr(a, 'pop'):", False),
        ("del a[b]", "if b in a:  # pragma: no branch", False),
        ("with suppress(KeyError): del a[b]", "if b in a:", False),
    ],
)
def test_which_new_guards_need_a_test_of_their_other_side(before, guard, opens):
    former, function = source(before).functions[0], source(f"{guard}\n        del a[b]").functions[0]
    assert opens_a_new_path(former, function, function.node.body[0]) == opens
