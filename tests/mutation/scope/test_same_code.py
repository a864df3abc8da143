"""Code that a linter's fix only writes another way is no change. Code that does anything else is."""

import pytest

from pytest_driftgate.mutation.scope.same_code import is_same_code
from pytest_driftgate.mutation.scope.targets import find_scope
from pytest_driftgate.mutation.scope.values import value_changes
from pytest_driftgate.mutation.source import SourceFile


def function(body):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return SourceFile("a.py", f"def f(a, b):\n{lines}".encode()).functions[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("next = a()\nreturn next + 1", "item = a()\nreturn item + 1"),
        ("if a: return None\nb()", "if a: return\nb()"),
        ("for row in a:\n    b()", "for _ in a:\n    b()"),
        ("try: a()\nexcept E: raise F(b)", "try: a()\nexcept E as error: raise F(b) from error"),
        ("try: a()\nexcept E: raise F(b)", "try: a()\nexcept E: raise F(b) from None"),
        ("return '%s of %r, 5%%' % (a, b)", "return f'{a} of {b!r}, 5%'"),
        ("return 'no %s' % a.name", "return f'no {a.name!s}'"),
        ("return '{} {n!r:>4} {{}}'.format(a, n=b)", "return f'{a} {b!r:>4} {{}}'"),
        ("return '{1}{0}'.format(a, '%s' % b)", "return f'{f\"{b}\"}{a}'"),
    ],
)
def test_code_that_is_only_written_another_way(before, after):
    assert is_same_code(function(before), function(after))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return a", "return b"),
        ("x, y = a\nreturn x", "x, y = a\nreturn y"),
        ("x, y = a\nx += b", "x, y = a\ny += b"),
        ("x = 1\nreturn locals()", "y = 1\nreturn locals()"),
        ("class M:\n    size = 1\nreturn M", "class M:\n    width = 1\nreturn M"),
        ("global x, y\nx = 1", "global x, y\ny = 1"),
        ("raise F('one')", "raise F('two')"),
        ("return '%s %s' % (a, b)", "return f'{b} {a}'"),
        ("return '%r' % a", "return f'{a}'"),
        ("return '%d' % a", "return f'{a}'"),
        ("return '%5s' % a", "return f'{a}'"),
        ("return '%s %s' % a", "return f'{a} '"),
        ("return '%s' % (a, b)", "return f'{a}'"),
        ("return '%s' % (*a,)", "return f'{a}'"),
        ("return '{:.2f}'.format(a)", "return f'{a:.3f}'"),
        ("return '{0}{0}'.format(a())", "return f'{a()}{a()}'"),
        ("return '{}'.format(a, b())", "return f'{a}'"),
        ("return '{'.format(a)", "return f'{{'"),
    ],
)
def test_code_that_does_something_else(before, after):
    assert not is_same_code(function(before), function(after))


def test_a_linters_fix_leaves_nothing_to_measure(sides_of):
    before = "NAME = 'a'\nPATTERN = '[%s]+' % NAME\ndef find(text):\n    list = text.split(PATTERN)\n    return list\n"
    after = before.replace("'[%s]+' % NAME", "f'[{NAME}]+'").replace("list", "words")
    sides = sides_of({"a.py": before}, {"a.py": after})
    scope = find_scope(sides, "changed")
    assert (scope.targets, scope.unmeasured, value_changes(sides.changed_sources).written) == ({}, [], {})


@pytest.mark.parametrize(("arguments", "is_same"), [("Cart, self", True), ("Base, self", False), ("Cart, b", False)])
def test_super_may_lose_the_arguments_that_python_fills_in(arguments, is_same):
    code = "class Cart:\n    def f(self, b):\n        return super({}).f()\n"
    old, new = (SourceFile("a.py", code.format(text).encode()).functions[0] for text in (arguments, ""))
    assert is_same_code(old, new) == is_same
