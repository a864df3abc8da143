"""A mutant that is printed in part must read as if all of it had been printed."""

import libcst
import pytest
from libcst import matchers

from pytest_driftgate.mutation.generate.mutmut_adapter import _Printer

SOURCE = '''\
class _:
  def fee(self, a=1, *, b: int = 2):
    # a remark
    total = g(
        a + 1,  # é
    "x", f"{a + 1:>{b}}",
    )
    if (a >
1): a += 1; b += 1
    match a:
      case 1 | 2 if a + b:

        a += len("""
 text
""") + 1
    return lambda n=1: n + \\
      1
'''
REPLACEMENTS = {
    "a value": (matchers.Integer(), lambda old: libcst.Integer("99")),
    "an operator": (matchers.Add(), lambda old: libcst.Subtract()),
    "an argument": (matchers.Call(), lambda old: old.with_changes(args=old.args[1:])),
    "a statement": (matchers.AugAssign(), lambda old: libcst.Assign([libcst.AssignTarget(old.target)], old.value)),
    "a clause": (matchers.Match(), lambda old: old.with_changes(cases=[*old.cases, *old.cases])),
}


@pytest.mark.parametrize(("matcher", "replacement"), REPLACEMENTS.values(), ids=REPLACEMENTS)
def test_each_replacement_gives_the_text_of_the_rebuilt_tree(matcher, replacement):
    module = libcst.parse_module(SOURCE)
    printer, found = _Printer(module), matchers.findall(module, matcher)
    assert found
    for old in found:
        new = replacement(old)
        assert printer.with_replaced(old, new) == module.deep_replace(old, new).code
    assert module.code == SOURCE
