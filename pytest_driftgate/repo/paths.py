"""What kind of file a path names."""

import re
from fnmatch import fnmatchcase

_TEST_FOLDER = re.compile(r"tests?|__tests__|test_?data|(?:unit|integration|functional|e2e|typing)[-_]tests")
_AUXILIARY_FOLDERS = frozenset(
    {"examples", "example", "samples", "demo", "demos", "scripts", "tools", "benchmarks", "benchmark", "bench"}
    | {"docs", "doc", "ci", "fuzz", "fuzzing", "fuzzers"}
)
TOOLING_FILES = ("setup.py", "noxfile.py", "hatch_build.py", "pdm_build.py", "dodo.py")
"""At the top of a project, these build it or run its tasks."""
AGENT_SETTINGS = ".claude/settings.json"
"""At the top of a repository, this holds Claude Code's hooks."""
_MIGRATION_FOLDER = re.compile(r"migrat|alembic|versions/")
_MIGRATION = re.compile(
    r"^(class Migration\(migrations\.Migration\)|down_revision\b|from alembic import context\b)", re.MULTILINE
)
_SETTINGS = re.compile(r"\.(?:toml|ya?ml|cfg|ini)$|(?:^|/)(?:\.env[^/]*|requirements[^/]*\.txt|package\.json)$")
_CODE_SUFFIXES = frozenset(
    """
    .py .pyi .pyx .pxd .c .h .cc .cpp .hpp .cu .rs .go .java .kt .scala .cs .swift .rb .php .js .jsx .mjs .cjs .ts
    .tsx .vue .svelte .sh .bash .ps1 .sql .proto .lua .r .jl .html .jinja .j2 .css .scss .tcss .tf
    """.split()  # noqa: SIM905
)


def is_test_path(path: str) -> bool:
    """A test, or a helper or data file of the tests, by its name alone. `Project.is_test` knows better."""
    if lives_with_tests(path):
        return True
    name = path.lower().rpartition("/")[2]
    stem = name.rpartition(".")[0]
    return (name.startswith("test_") and name.endswith(".py")) or stem.endswith(("_test", ".test", ".spec"))


def lives_with_tests(path: str) -> bool:
    *folders, name = path.lower().split("/")
    is_in_a_test_folder = any(map(_TEST_FOLDER.fullmatch, folders)) or folders[:1] == ["testing"]
    return is_in_a_test_folder or name in ("conftest.py", "tests.py")


def is_auxiliary_folder(name: str) -> bool:
    """At the top of a project, it mostly holds code that is not shipped. A hidden one belongs to some tool."""
    return name.startswith(".") or name.lower() in _AUXILIARY_FOLDERS


def may_be_a_migration(path: str) -> bool:
    return path.endswith(".py") and _MIGRATION_FOLDER.search(path) is not None


def is_migration(path: str, text: str) -> bool:
    """Django's or Alembic's."""
    return may_be_a_migration(path) and _MIGRATION.search(text) is not None


def is_code_path(path: str) -> bool:
    return path[path.rfind(".") :].lower() in _CODE_SUFFIXES


def is_settings_path(path: str) -> bool:
    """By its name. Other JSON and text is mostly data."""
    return _SETTINGS.search(path) is not None


def is_source_path(path: str) -> bool:
    """Program text that is not a test."""
    return is_code_path(path) and not is_test_path(path)


def covers(entry: str, path: str) -> bool:
    """Whether a listed file, folder or glob takes in a path. An absolute entry may be from another machine."""
    from_elsewhere = (entry.startswith("/") or entry[1:3] == ":/") and entry.endswith(f"/{path}")
    return path == entry or path.startswith(f"{entry}/") or fnmatchcase(path, entry) or from_elsewhere
