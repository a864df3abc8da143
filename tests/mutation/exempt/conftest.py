import ast
import textwrap

import pytest

from pytest_driftgate.mutation.exempt.table import Exemptions
from pytest_driftgate.mutation.source import Function, SourceFile, header, statements


class Side:
    """A project on disk. In its source, `«old→new»` marks a mutant and `«»` the start of a statement."""

    def __init__(self, root):
        self.root = root

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def ask(self, source, path="shop/a.py"):
        above, _, rest = textwrap.dedent(source).partition("«")
        marked, _, below = rest.partition("»")
        old, _, new = marked.partition("→")
        self.write(path, above + old + below)
        file = SourceFile(path, (above + old + below).encode())
        if not marked:
            statement = next(node for node in statements(file.module) if node.lineno == above.count("\n") + 1)
            return Exemptions(self.root).of_unrun(_function(file, statement), statement)
        pairs = zip(statements(file.module), statements(ast.parse(above + new + below)), strict=False)
        was, now = next(pair for pair in pairs if ast.dump(header(pair[0])) != ast.dump(header(pair[1])))
        return Exemptions(self.root).of(_function(file, was), was, now)


def _function(file, statement):
    made_up = ast.parse("def made_up(): pass").body[0]
    made_up.body = [statement]
    holders = (function for function in file.functions if statement in statements(function.node))
    return next(holders, Function(file, "made_up", made_up))


@pytest.fixture
def side(tmp_path):
    return Side(tmp_path)
