"""A test that only follows the program's renames is the test that it was."""

import io
import tokenize
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from keyword import iskeyword, issoftkeyword

from pytest_driftgate.mutation.scope.names import module_name
from pytest_driftgate.mutation.scope.renames import Renames
from pytest_driftgate.mutation.source import Function, SourceFile

FormerWords = frozenset[tuple[str, str]]
"""Each new name of the program, with the one that it replaces."""


def former_words(
    files: Sequence[tuple[SourceFile, SourceFile]], formers: Mapping[Function, Function], renames: Renames
) -> FormerWords:
    """Of modules, classes, functions, parameters and attributes. Only the pairing of the sides can show them."""
    pairs = [(module_name(before.path), module_name(after.path)) for before, after in files if before.path]
    for function, former in formers.items():
        pairs += _words_side_by_side(former, function, renames)
    candidates = defaultdict(set)
    for old, new in pairs:
        if old != new and _is_a_plain_name(old) and _is_a_plain_name(new) and renames.stands_for(old, new):
            candidates[new].add(old)
    return frozenset((new, old) for new, (old, *others) in candidates.items() if not others)


def _is_a_plain_name(word: str) -> bool:
    return word.isidentifier() and not iskeyword(word) and not issoftkeyword(word)


def _words_side_by_side(former: Function, function: Function, renames: Renames) -> Iterator[tuple[str, str]]:
    yield from _if_as_many(former.name.split("."), function.name.split("."))
    if former.lines != function.lines and renames.explain(former, function):
        yield from _if_as_many(renames.words(former), renames.words(function))


def _if_as_many(old: Sequence[str], new: Sequence[str]) -> Iterable[tuple[str, str]]:
    return zip(old, new, strict=True) if len(old) == len(new) else ()


@lru_cache(maxsize=64)
def in_former_words(old: SourceFile, new: SourceFile, words: FormerWords) -> SourceFile:
    """For comparing only: `new`, with the renames undone that it follows throughout. Texts stay as they are."""
    if not any(word in new.text for word, _ in words):
        return new
    tokens = _names(new)
    before, after = {token.string for token in _names(old)}, {token.string for token in tokens}
    former = {word: was for word, was in words if word not in before and was not in after}
    lines = list(new.lines)
    for token in reversed(tokens):
        if token.string in former:
            (line, start), (_, end) = token.start, token.end
            lines[line - 1] = lines[line - 1][:start] + former[token.string] + lines[line - 1][end:]
    return SourceFile(new.path, new.encode(lines))


def _names(file: SourceFile) -> list[tokenize.TokenInfo]:
    tokens = tokenize.generate_tokens(io.StringIO(file.text).readline)
    return [token for token in tokens if token.type == tokenize.NAME]
