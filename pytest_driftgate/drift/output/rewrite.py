"""Rewrites a path or line numbers within one line of a plan, in the spelling that the line uses."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_driftgate.drift.lookup.resolve import same_tail
from pytest_driftgate.plan.claims.claim import Span
from pytest_driftgate.repo.tree import Tree

_RANGE = r"L?\d+(?: ?[-–—] ?L?\d+)?"
_PATH = r"(?:[\w.+~/-]|\\(?=[\w.]))*[\w/]"
_CITATION = re.compile(
    rf"(?P<url>\w+://\S+)|(?P<path>{_PATH})(?P<lines>(?::|#(?=L)){_RANGE}(?:, ?{_RANGE}(?![\w.]\w))*)?"
)
_SHELL_WORD = re.compile(r"""(?<![^\s"'=])(?:\./)?(?P<path>[\w.+/-]+)(?=$|[\s"';)]|::)""")
_NUMBERS = re.compile(r"(\d+)(?:( ?(?:[-–—]|to|through|\.\.) ?L?)(\d+))?")

Edit = tuple[int, int, str]  # a start, an end, and what to put between them


@dataclass(frozen=True)
class Correction:
    """Where something that a line cites stands today."""

    old_path: str
    path: str
    spans: Mapping[Span, Span] = field(default_factory=dict)


def path_edits(text: str, correction: Correction, plan_folder: str, tree: Tree) -> list[Edit]:
    """For each mention of the file that cites just these lines. A link's text and its target are two mentions."""
    edits = []
    for citation in _CITATION.finditer(text):
        if citation["url"]:
            continue  # it may lead to another repository, or to a fixed commit
        written, lines = citation["path"], citation["lines"] or ""
        path = _respelled(written, correction, plan_folder, tree)
        if path is None:
            continue
        is_links_text = text[citation.end() :].lstrip("`").startswith("](")
        if not lines and correction.spans and not is_links_text:
            continue  # a claim of its own
        new_lines = renumbered(lines, correction.spans) if lines else ""
        if new_lines is not None:
            edits.append((citation.start(), citation.end(), path + new_lines))
    return edits


def command_edits(command: str, moves: Mapping[str, str]) -> list[Edit]:
    """For the files that a line of shell names from the root. `moves` gives each new path by the old one."""
    words = list(_SHELL_WORD.finditer(command))
    named = {word["path"] for word in words}
    moved = [word for word in words if word["path"] in moves and moves[word["path"]] not in named]
    return [(*word.span("path"), moves[word["path"]]) for word in moved]


def module_edits(text: str, correction: Correction) -> list[Edit]:
    """For a module's dotted name, which may start below the project root."""
    old_parts, new_parts = _module_parts(correction.old_path), _module_parts(correction.path)
    for start in range(len(old_parts) - 1):
        if old_parts[:start] != new_parts[:start]:
            break
        if not all(map(str.isidentifier, new_parts[start:])):
            continue  # no import can spell it
        old_name = re.escape(".".join(old_parts[start:]))
        matches = re.finditer(rf"(?<![\w./]){old_name}(?![\w/]|\.py\b)", text)
        if edits := [(match.start(), match.end(), ".".join(new_parts[start:])) for match in matches]:
            return edits
    return []


def number_edits(text: str, phrase: str, spans: Mapping[Span, Span]) -> list[Edit]:
    """For numbers that stand apart from their file. Nothing where the line holds the phrase twice."""
    matches = list(re.finditer(rf"(?<![\w:#.-]){re.escape(phrase)}(?![\w–-]|\.\d)", text))
    new_phrase = renumbered(phrase, spans)
    if len(matches) != 1 or new_phrase is None:
        return []
    return [(matches[0].start(), matches[0].end(), new_phrase)]


def renumbered(text: str, spans: Mapping[Span, Span]) -> str | None:
    """None where the text cites other lines."""
    edits = []
    for match in _NUMBERS.finditer(text):
        first, dash, last = match.groups()
        span = spans.get((int(first), int(last or first)))
        if span is None:
            return None
        edits.append((match.start(), match.end(), f"{span[0]}{dash}{span[1]}" if last else str(span[0])))
    return edited(text, edits)


def bare_numbers(text: str) -> set[int]:
    """Those that could be lines, though no word says so. A small one mostly counts something."""
    return set(map(int, re.findall(r"(?<![\w.#/-])(\d{2,7})(?:-\d{2,7})?(?![\w%/-]|\.\d)", text)))


def edited(text: str, edits: list[Edit]) -> str | None:
    """None where two edits disagree about one place."""
    parts = []
    done = 0
    for start, end, replacement in sorted(set(edits)):
        if start < done:
            return None
        parts += [text[done:start], replacement]
        done = end
    return "".join([*parts, text[done:]])


def _respelled(written: str, correction: Correction, plan_folder: str, tree: Tree) -> str | None:
    """None for a word that is not this file."""
    spelling = written.replace("\\", "/")
    slash = "/" if spelling.endswith("/") else ""
    if "/" not in spelling and "." not in spelling:
        return None  # an ordinary word, though a folder may bear it as its name
    path = _in_the_same_style(spelling.rstrip("/"), correction, plan_folder, tree)
    if path is None:
        return None
    return (path + slash).replace("/", "\\") if "\\" in written else path + slash


def _in_the_same_style(spelling: str, correction: Correction, plan_folder: str, tree: Tree) -> str | None:
    old, new = correction.old_path, correction.path
    if spelling == old:
        return new
    if posixpath.normpath(posixpath.join(plan_folder, spelling)) == old:
        relative = posixpath.relpath(f"/{new}", f"/{plan_folder}")
        return f"./{relative}" if spelling.startswith("./") and not relative.startswith("..") else relative
    if spelling in tree or not same_tail(spelling, old):
        return None
    if len(spelling) > len(old):
        return spelling.removesuffix(old) + new
    if old == new:
        return spelling
    short = "/".join(new.split("/")[-spelling.count("/") - 1 :])
    return short if tree.ending_in(short) == [new] else new


def _module_parts(path: str) -> list[str]:
    return path.removesuffix(".py").removesuffix("/__init__").split("/")
