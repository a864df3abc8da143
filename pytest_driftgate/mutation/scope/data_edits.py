"""The tests that depend on an edited file that is not Python."""

import ast
import re
from pathlib import PurePosixPath

from pytest_driftgate.mutation.scope.dependent_tests import PICKS_FILES, DependentTests
from pytest_driftgate.mutation.scope.edits import examples
from pytest_driftgate.mutation.scope.names import Name, bound, mentions, name_of, strings
from pytest_driftgate.mutation.scope.suite_subset import EVERY, EVERYWHERE
from pytest_driftgate.mutation.source import SourceFile, Sources, code_of, header

_PROSE = (".md", ".rst")
_MAKE_A_PATH = frozenset({"Path", "joinpath", "resolve", "absolute", "join", "dirname", "abspath", "realpath"})
_FINDS_OTHER_FILES = re.compile(r"\b(?:r?glob|iterdir|listdir|scandir|walk|with_name|with_suffix)\b")


def examine_data(dependents: DependentTests, path: str, new_path: str | None) -> None:
    sides, texts, found = dependents.sides, dependents.texts, dependents.found
    _examine_examples(dependents, path, new_path)
    file = PurePosixPath(path)

    # A test may list the folder, though another names the file.
    words = _data_folders(file, [each for each in sides.pre.paths if each.endswith(".py")])
    if sides.is_test(path):
        words.append(file.stem)
    elif file.suffix in _PROSE and _is_in_the_manual(dependents, file):
        words = []
    users = {user for user in texts.mentioning(file.name) if _names_in_code(sides.pre.get(user), file.name)}
    # If no test names the file, its name may be made from a neighbour's.
    neighbours = sides.pre if users else None
    for word in words:
        users.update(texts.quoting(word))

    if sides.is_test(path):
        found.tests.add((path, "", EVERY))  # a plugin may collect it
        is_for_people = file.suffix in _PROSE or file.name.startswith((".", "requirements"))
        if not users and not is_for_people:  # its name is computed, so any test near it may read it
            found.folders.add(_nearest_folder(file, list(texts.by_path)))
    for user in sorted(users):
        if source := sides.pre.get(user):
            holders = _holders(source, file, words, neighbours)
            if neighbours and set(texts.importers(user)) <= {user}:
                holders -= _shorthands_that_lead_elsewhere(source, file, neighbours)
            dependents.follow(source, holders)


def _is_in_the_manual(dependents: DependentTests, file: PurePosixPath) -> bool:
    """Its folders may have the names of the tests' own. A test outside that reads there names the top one too."""
    top, texts = file.parts[0], dependents.texts
    return top in ("docs", "doc") and not texts.quoting(top) and not _holds_any(PurePosixPath(top), list(texts.by_path))


def _examine_examples(dependents: DependentTests, path: str, new_path: str | None) -> None:
    old = dependents.sides.pre.content(path)
    if b">>> " not in old:
        return
    new = dependents.sides.post.content(new_path) if new_path else b""
    if examples(old) - examples(new):
        dependents.found.doctests.add((path, ""))
    dependents.found.selection_may_differ |= new_path != path


def _data_folders(file: PurePosixPath, python_paths: list[str]) -> list[str]:
    """The names of the folders around a file that hold no Python. A package's name is quoted for other ends."""
    return [folder.name for folder in file.parents[:-1] if not _holds_any(folder, python_paths)]


def _nearest_folder(file: PurePosixPath, test_paths: list[str]) -> PurePosixPath:
    return next((folder for folder in file.parents if _holds_any(folder, test_paths)), EVERYWHERE)


def _holds_any(folder: PurePosixPath, paths: list[str]) -> bool:
    return any(path.startswith(f"{folder}/") for path in paths)


def _holders(file: SourceFile, data: PurePosixPath, folders: list[str], neighbours: Sources | None) -> set[Name]:
    """What has the name or a folder in a string. If the name stands only elsewhere, the whole file."""
    name = data.name

    def holds(node: ast.AST) -> bool:
        # `parametrize` quotes the names of arguments, which are no paths.
        texts = strings(node) - {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        if any(name in text for text in texts):
            return True
        named = {folder for folder in folders for text in texts if _has_part(text, folder)}
        if neighbours and named == {data.parent.name}:
            return not _only_leads_elsewhere(ast.unparse(node), data, neighbours)
        return bool(named)

    whole_file = {("", EVERY)}
    names = {name_of(function) for function in file.functions if holds(function.node)}
    for loose in file.loose:
        if holds(header(loose.node)):
            acts_through = bound(loose) or PICKS_FILES & mentions(header(loose.node))
            names |= {(loose.owner, each) for each in acts_through} or whole_file
    return names or (whole_file if _names_in_code(file, name) else set())


def _shorthands_that_lead_elsewhere(file: SourceFile, data: PurePosixPath, side: Sources) -> set[Name]:
    """The constants for its folder, such as `CASES = HERE / "cases"`, that are used only as in `CASES / "a.md"`."""
    folder = data.parent.name
    found = set()
    for statement in file.module.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if _is_a_path_to(folder, value):
                rest = "\n".join(ast.unparse(other) for other in file.module.body if other is not statement)
                spelled_out = repr(folder).join(re.split(rf"\b{name}\b", rest))
                if spelled_out != rest and _only_leads_elsewhere(spelled_out, data, side):
                    found.add(("", name))
    return found


def _is_a_path_to(folder: str, value: ast.expr) -> bool:
    called = {ast.unparse(part.func).rpartition(".")[2] for part in ast.walk(value) if isinstance(part, ast.Call)}
    ends_there = re.search(rf"['/]{re.escape(folder)}/?'\)*$", ast.unparse(value)) is not None
    return ends_there and called <= _MAKE_A_PATH


def _only_leads_elsewhere(code: str, data: PurePosixPath, side: Sources) -> bool:
    """Each mention of its folder goes on to another file there, as in `HERE / "cases" / "a.md"`."""
    folder = re.escape(data.parent.name)
    names = re.findall(rf"['/]{folder}(?=['/])(?:(?:/|'(?:, | / |\.joinpath\()')([^'/]+)')?", code)
    paths = [f"{data.parent}/{name}" for name in names]
    if not paths or not all(path in side.paths for path in paths) or _FINDS_OTHER_FILES.search(code):
        return False
    return not any(data.stem.encode(errors="replace") in side.content(path) for path in paths)  # it may include this


def _names_in_code(file: SourceFile | None, name: str) -> bool:
    """A comment reads no file. Nor does a docstring, unless it holds an example."""
    if file is None:
        return False
    without_docstrings = code_of(file.module)
    return ascii(name)[1:-1] in without_docstrings or (">>> " in file.text and name in ast.unparse(file.module))


def _has_part(path: str, part: str) -> bool:
    return re.search(rf"(?<![^/\\.]){re.escape(part)}(?![^/\\.])", path) is not None
