"""The files and names that a change touches, and whether a plan cites any."""

import posixpath
import re

from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.plan.claims.claim import Claim, Claims, LinesClaim, PathClaim, QuoteClaim, SketchedBlock
from pytest_driftgate.repo.change import Change, ChangedFile
from pytest_driftgate.repo.history import History
from pytest_driftgate.repo.paths import is_code_path
from pytest_driftgate.repo.tree import Tree

_SEPARATORS = bytes(byte if byte < 128 and (chr(byte).isalnum() or chr(byte) == "_") else 32 for byte in range(256))
_LOOKS_LIKE_CODE = re.compile(r"[^\W\d]\w*_|_|[a-z]+[A-Z]|[A-Z][a-z]+[A-Z]")
_CONFIG_SUFFIXES = (".toml", ".yaml", ".yml", ".cfg", ".ini")
_DECLARES_PACKAGES = re.compile(r"(?:^|/)(?:pyproject\.toml|setup\.(?:cfg|py)|[^/]*requirements[^/]*\.(?:txt|in))$")


class Touched:
    def __init__(self, history: History, change: Change) -> None:
        self._base = history.tree(change.base)
        self._work = history.work
        files = [file for file in change.files if file.old_path or not file.names[0].endswith(".md")]
        self._load(files)
        self._paths = {name for file in files for name in file.names}
        self._paths |= self._base.folders - self._work.folders
        self._names: set[str] = set()
        for file in files:
            self._names |= self._names_in(file)
        self._modules = {path.removesuffix(".py").removesuffix("/__init__") for path in self._paths}
        self._by_last_part: dict[str, list[str]] = {}
        for path in self._paths | self._modules:
            self._by_last_part.setdefault(posixpath.basename(path), []).append(path)
        self._clues = {name.encode() for name in self._names}
        for last_part in self._by_last_part:
            stem = posixpath.splitext(last_part)[0]
            self._clues.add(max(_words(stem.encode(errors="replace")), key=len, default=b""))

    def may_be_cited_in(self, prose: str) -> bool:
        """A look at the words alone, which spares most plans a parse. It errs only towards yes."""
        return not self._clues.isdisjoint(_words(prose.encode()))

    def cited_in(self, claims: Claims) -> list[Claim]:
        """The claims about what changed, with those that lean on them and the files that they are said to be in."""
        direct = set(filter(self._is_about_it, claims.all))
        cited = set(direct)
        for claim in claims.all:
            has_no_name = isinstance(claim, LinesClaim | QuoteClaim | SketchedBlock)
            if claim.home in direct or (has_no_name and not direct.isdisjoint(claims.around[claim].paths_meant)):
                cited.add(claim)
        homes = {claim.home for claim in cited}
        return [claim for claim in claims.all if claim in cited or claim in homes]

    def _is_about_it(self, claim: Claim) -> bool:
        if isinstance(claim, PathClaim):
            return self._holds(claim.target)
        if isinstance(claim, SketchedBlock):  # its names are claims of their own
            return False
        if not self._names.isdisjoint(re.findall(r"\w+", claim.name)):
            return True
        # In `shop.cart.total`, any of the leading parts may be the module.
        dotted = claim.target.replace(".", "/")
        return any(self._holds(module) for module in (dotted, *resolve.folders_of(dotted)[-2:]) if "/" in module)

    def _holds(self, spelling: str) -> bool:
        path = re.sub(r"^(?:\.\./)+", "", resolve.normal(spelling))
        namesakes = self._by_last_part.get(posixpath.basename(path), ())
        return any(resolve.same_tail(path, other) for other in namesakes)

    def _load(self, files: list[ChangedFile]) -> None:
        """In one call to git, and not one for each file."""
        old_paths = [file.old_path for file in files if file.old_path and _holds_names(file.old_path)]
        self._base.contents.load(self._base.ids[path] for path in old_paths if path in self._base.ids)

    def _names_in(self, file: ChangedFile) -> set[str]:
        """The definitions that were added, edited, moved or removed, and the words that came or went."""
        if not _holds_names(file.names[0]):
            return set()
        old_path, path = file.old_path or "", file.path or ""
        old_definitions = _definitions(self._base, old_path)
        new_definitions = _definitions(self._work, path)
        differing = old_definitions ^ new_definitions if old_path == path else old_definitions | new_definitions
        names = {name for name, _ in differing}
        came_or_went = _words_of(self._base, old_path) ^ _words_of(self._work, path)
        if _DECLARES_PACKAGES.search(file.names[0]):
            return names | {word for word in came_or_went if not word.isdigit()}
        return names | set(filter(_LOOKS_LIKE_CODE.match, came_or_went))


def _holds_names(path: str) -> bool:
    return is_code_path(path) or path.endswith(_CONFIG_SUFFIXES) or bool(_DECLARES_PACKAGES.search(path))


def _definitions(tree: Tree, path: str) -> set[tuple[str, tuple[str, ...]]]:
    """Each name with its lines of code."""
    module = tree.module(path)
    if module is None:
        return set()
    lines = tree.lines(path)
    return {(found.name, tuple(lines[found.span.start - 1 : found.span.stop - 1])) for found in module.definitions}


def _words_of(tree: Tree, path: str) -> set[str]:
    if path not in tree.ids:
        return set()
    return {word.decode(errors="replace") for word in set(_words(tree.contents.data(tree.ids[path])))}


def _words(content: bytes) -> list[bytes]:
    return content.translate(_SEPARATORS).split()
