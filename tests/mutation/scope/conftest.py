from textwrap import dedent

import pytest

from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.repo.change import ChangedFile


@pytest.fixture
def sides_of(tmp_path):
    """`edits` holds a file's new text, None to delete it, or a pair of old and new text in it."""

    def make(before, edits, patterns=("test_*.py",), collected=()):
        before = {path: dedent(text) for path, text in before.items()}
        after = dict(before)
        for path, edit in edits.items():
            if edit is None:
                del after[path]
            elif isinstance(edit, tuple):
                assert edit[0] in before[path]
                after[path] = before[path].replace(*edit)
            else:
                after[path] = dedent(edit)
        for side, files in (("pre", before), ("post", after)):
            for path, text in files.items():
                (tmp_path / side / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / side / path).write_text(text)
        changed = [ChangedFile(path if path in before else None, path if path in after else None) for path in edits]
        return Sides(tmp_path / "pre", tmp_path / "post", list(after), changed, patterns, collected)

    return make
