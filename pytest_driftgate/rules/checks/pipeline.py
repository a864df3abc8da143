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
        labels = {node: label for node, label in _NODE.findall(diagram) if steps_in(label)}
        diagram = re.sub(r"\w+", lambda word: labels.get(word[0], word[0]), _NODE.sub(r"\1", diagram))
    lines = [line for line in diagram.split("\n") if line.strip()]
    chains = [[group for part in _ARROW.split(line) if (group := steps_in(part))] for line in lines]
    pairs = {frozenset(pair) for chain in chains for group in chain for pair in combinations(group, 2)}

    def is_a_chain(line: str) -> bool:
        return bool(_ARROW.search(line) and not _FORKED_LINE.search(line) and steps_in(_ARROW.split(line)[0]))

    if is_mermaid or all(map(is_a_chain, lines)):
        return pairs | set(_unordered(chains))
    branches = (line[fork.start() :] for line in lines if (fork := _FORKED_LINE.search(line)))
    forks = [steps[0] for steps in map(steps_in, branches) if steps]
    return pairs | {frozenset(pair) for pair in combinations(dict.fromkeys(forks), 2)}


def _unordered(chains: list[list[list[int]]]) -> Iterator[frozenset[int]]:
    later: dict[int, set[int]] = {step: set() for chain in chains for group in chain for step in group}
    for before, after in (pair for chain in chains for pair in pairwise(chain)):
        for step in before:
            later[step].update(after)
    for middle, beyond in later.items():
        for reached in later.values():
            if middle in reached:
                reached.update(beyond)
    yield from (frozenset((a, b)) for a, b in combinations(later, 2) if a not in later[b] and b not in later[a])
