"""Code that takes the base's steps in the base's order is old, however it is written. Another path is not."""

import pytest

from pytest_driftgate.mutation.match.rearranged import rearranged
from pytest_driftgate.mutation.source import SourceFile


def function(body):
    """In a body, `;;` ends a line."""
    lines = "".join(f"    {line}\n" for line in body.split(";;"))
    return SourceFile("a.py", f"def f(a, b):\n{lines}".encode()).functions[0]


def written(before, after):
    now = function(after)
    old = rearranged(function(before), now)
    return [now.file.lines[node.lineno - 1].strip() for node in now.inner_statements if node not in old]


SAME = [
    ("if a:;; x();;else:;; y()", "if not a:;; y();;else:;; x()"),
    ("if a:;; return x();;else:;; y()", "if a:;; return x();;y()"),
    ("if a and b:;; x()", "if a:;; if b:;;  x()"),
    ("if a or b:;; x();; raise E;;y()", "if a:;; x();; raise E;;if b:;; x();; raise E;;y()"),
    ("if a is None or b != 1:;; x()", "if not (a is not None and b == 1):;; x()"),
    ("if a > 0:;; x();; y()", "if a <= 0:;; return;;x();;y()"),
    ("if 0 < a < b:;; x()", "if 0 < a and a < b:;; x()"),
    ("if a == 1 or a == 2:;; x()", "if a in {1, 2}:;; x()"),
    ("if isinstance(a, A) or isinstance(a, B):;; x()", "if isinstance(a, (A, B)):;; x()"),
    ("if a.endswith('c') or a.endswith('h'):;; x()", "if a.endswith(('c', 'h')):;; x()"),
    ("for n in a:;; if n:;;  x(n)", "for n in a:;; if not n:;;  continue;; x(n)"),
    ("while a():;; x();;y()", "while True:;; if not a():;;  break;; x();;y()"),
    ("if a:;; x();; z();;else:;; y();; z()", "if a:;; x();;else:;; y();;z()"),
    ("if a:;; b.n = 1;;else:;; b.n = 2", "b.n = 1 if a else 2"),
    ("if not a:;; a = x();;y(a)", "a = a or x();;y(a)"),
    ("if a > b:;; return True;;return False", "return a > b"),
    ("if a:;; n = x();;else:;; n = y();;return n", "if a:;; return x();;return y()"),
    ("return x(a.n + 1)", "n = a.n + 1;;total = x(n);;return total"),
    ("if a.n > b:;; x()", "is_full = a.n > b;;if is_full:;; x()"),
    ("raise E(f'no {a}')", "text = f'no {a}';;raise E(text)"),
    ("m = x(a);;if m is None:;; return;;y(m)", "if (m := x(a)) is not None:;; y(m)"),
    ("a.n += 1", "a.n = a.n + 1"),
    ("return [x(n) for n in a if n]", "out = [];;for n in a:;; if not n:;;  continue;; out.append(x(n));;return out"),
    ("b.d = {n: 1 for n in a}", "b.d = {};;for n in a:;; b.d[n] = 1"),
    ("b.s = {x(n) for n in a}", "b.s = set();;for item in a:;; b.s.add(x(item))"),
    ("b.s = [x(n) for n in b.s]", "out = [];;for n in b.s:;; out.append(x(n));;b.s = out"),
    ("b.extend(x(n) for n in a)", "for n in a:;; b.append(x(n))"),
    ("return any(n > b for n in a)", "for n in a:;; if n > b:;;  return True;;return False"),
    ("return all(n for n in a)", "for n in a:;; if not n:;;  return False;;return True"),
    ("try:;; x();;except (A, B):;; pass;;y()", "with contextlib.suppress(A, B):;; x();;y()"),
    ("with a:;; with b as c:;;  x(c)", "with a, b as c:;; x(c)"),
    (
        "if a == 1 or a == 2:;; x();;elif a is None:;; y();;else:;; z()",
        "match a:;; case 1 | 2:;;  x();; case None:;;  y();; case _:;;  z()",
    ),
    ("class C:;; def g(c):;;  return 1 if c else 2", "class C:;; def g(c):;;  if c:;;   return 1;;  return 2"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_the_same_steps_in_another_arrangement(one, other):
    assert (written(one, other), written(other, one)) == ([], [])


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        ("if a:;; x()", "if not a:;; x()", "if not a:"),
        ("if a:;; x()", "if b:;; x()", "if b:"),
        ("if a and b:;; x()", "if a or b:;; x()", "if a or b:"),
        ("if a and b():;; x()", "if b() and a:;; x()", "if b() and a:"),
        ("if a > b:;; x()", "if a < b:;; return;;x()", "if a < b:"),
        ("if a > b:;; x()", "if b < a:;; x()", "if b < a:"),
        ("if a in (1, 2):;; x()", "if a in (1, 2, 3):;; x()", "if a in (1, 2, 3):"),
        ("for n in a:;; if n:;;  x(n);;y()", "for n in a:;; if not n:;;  break;; x(n);;y()", "break"),
        ("x();;if a:;; y()", "if not a:;; return;;x();;y()", "return"),
        ("if a:;; return b;;x();;return b", "if a:;; return b;;if c:;; return b;;x();;return b", "if c:"),
        ("x();;return b", "if a:;; return b;;x();;return b", "return b"),
        ("if a:;; raise E;;x();;y()", "if a:;; raise E;;x();;if a:;; raise E;;y()", "raise E"),
        ("if a:;; x();; return 1;;y()", "if a:;; x();; return 1;;if b:;; x();; return 1;;y()", "return 1"),
        ("return 1 if a else 2", "if a:;; return 2;;return 1", "return 2"),
        ("n = x();;y(n, n)", "y(x(), x())", "y(x(), x())"),
        ("n = x();;while n:;; y()", "while x():;; y()", "while x():"),
        ("try:;; x();;except A:;; pass", "with suppress(B):;; x()", "with suppress(B):"),
        ("try:;; x();;except A:;; pass;;y()", "with suppress(A):;; x();; y()", "y()"),
        ("try:;; x();;finally:;; y()", "x();;y()", "y()"),
        ("with a:;; x();; y()", "with a:;; x();;y()", "y()"),
        ("return any(n for n in a)", "return all(n for n in a)", "return all(n for n in a)"),
        ("b.s = [x(n) for n in b.s]", "b.s = [];;for n in b.s:;; b.s.append(x(n))", "b.s = []"),
        ("return [n for n in a]", "return {n for n in a}", "return {n for n in a}"),
        ("if a == [b]:;; x()", "match a:;; case [b]:;;  x()", "match a:"),
    ],
)
def test_another_path_is_written(before, after, line):
    assert line in written(before, after)


@pytest.mark.parametrize("before_it", ["y()", "y();;x()"])
def test_a_pasted_guard_is_written(before_it):
    first = "if a:;; x();; if b:;;  raise E;; return;;"
    assert written(f"{first}y()", f"{first}{before_it};;if b:;; raise E")[-2:] == ["if b:", "raise E"]


def test_an_edit_nearby_leaves_the_rest_old():
    before = "for n in a:;; if n:;;  x(n);;return 1"
    assert written(before, "for n in a:;; if not n:;;  continue;; x(n);;return 2") == ["return 2"]
    assert written(before, "z();;for n in a:;; if not n:;;  continue;; x(n);;return 1") == ["z()", "for n in a:"]


def test_code_that_is_too_deep_to_read_counts_as_written():
    chain = "if a == 0:;; x();;" + "".join(f"elif a == {number}:;; x();;" for number in range(1, 600))
    assert rearranged(function(chain + "y()"), function(chain + "z()")) == frozenset()
