"""Which steps of a drawn pipeline run side by side."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

_ARROW = re.compile(r"[-=.─━]+(?:>|►|▶)(?:\|[^|]*\|)?|[→⇒⟶]")
_FORKED_LINE = re.compile(r"[┬├└┌]\W*\w")
_NODE = re.compile(r"\b(\w+)[\[({]+([^\])}]*)[\])}]+")


def parallel_pairs(diagram: str, steps_in: Callable[[str], list[int]]) -> set[frozenset[int]]:
    """`steps_in` gives the steps that a piece of the diagram names. Mermaid, arrows and box drawing are read."""
    is_mermaid = re.match(r"\s*(?:graph|flowchart)\b", diagram) is not None
    if is_mermaid:
        diagram = _with_labels_for_nodes(diagram, steps_in)
    lines = [line for line in diagram.split("\n") if line.strip()]

    # A chain is a line of arrows. The steps between two arrows run side by side.
    chains = []
    pairs: set[frozenset[int]] = set()
    for line in lines:
        groups = [steps_in(part) for part in _ARROW.split(line)]
        chains.append([group for group in groups if group])
        for group in groups:
            pairs |= _pairs_of(group)
    if is_mermaid or all(_is_a_chain(line, steps_in) for line in lines):
        return pairs | set(_unordered(chains))

    # In a drawing, only the first steps of a fork's branches are known to run together.
    first_steps = []
    for line in lines:
        if fork := _FORKED_LINE.search(line):
            first_steps += steps_in(line[fork.start() :])[:1]
    return pairs | _pairs_of(list(dict.fromkeys(first_steps)))


def _with_labels_for_nodes(diagram: str, steps_in: Callable[[str], list[int]]) -> str:
    """Mermaid labels a node once, as in `A[T1]`, and then calls it `A`."""
    labels = {node: label for node, label in _NODE.findall(diagram) if steps_in(label)}
    bare = _NODE.sub(r"\1", diagram)
    return re.sub(r"\w+", lambda word: labels.get(word[0], word[0]), bare)


def _is_a_chain(line: str, steps_in: Callable[[str], list[int]]) -> bool:
    if not _ARROW.search(line) or _FORKED_LINE.search(line):
        return False
    return bool(steps_in(_ARROW.split(line)[0]))


def _pairs_of(steps: list[int]) -> set[frozenset[int]]:
    return {frozenset(pair) for pair in combinations(steps, 2)}


def _unordered(chains: list[list[list[int]]]) -> Iterator[frozenset[int]]:
    """The pairs of steps with no path of arrows from either to the other."""
    later: dict[int, set[int]] = {}
    for chain in chains:
        for group, following in pairwise([*chain, []]):
            for step in group:
                later.setdefault(step, set()).update(following)
    # What reaches a step also reaches all that lies beyond it.
    for middle, beyond in later.items():
        for reached in later.values():
            if middle in reached:
                reached.update(beyond)
    for one, other in combinations(later, 2):
        if one not in later[other] and other not in later[one]:
            yield frozenset((one, other))
