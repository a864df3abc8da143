"""Builds ten real fixes from PyPI's source distributions, each as a git repository with a venv beside it.

    python benchmarks/real_fixes.py WORK [--fixes cachetools tomlkit] [--install]

WORK/NAME/repo has two commits: the earlier release, tagged `base`, and then the later release's version of the fixed
functions and their tests, or the whole later release. No settings are added. A fix that is already built is kept.
"""

import argparse
import ast
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
SIDES = {"pre": "base", "post": "main"}


@dataclass(frozen=True)
class Fix:
    name: str
    versions: tuple[str, str]
    source: str
    functions: tuple[str, ...]
    tests: str
    test_class: str | None = None
    """Set where the rest of the later test file needs the rest of the later release."""
    needs: tuple[str, ...] = ()
    distribution: str | None = None
    """Set for a whole release, whose `name` also holds its version."""

    @property
    def editable(self):
        return self.source.startswith("src/")


FIXES = (
    Fix(
        "python-slugify",
        ("9.1.2", "9.1.3"),
        "slugify/slugify.py",
        ("_modern_truncate",),
        "tests/test_modern_word_boundary.py",
        needs=("text-unidecode",),
    ),
    Fix("cachetools", ("8.0.4", "8.0.5"), "src/cachetools/__init__.py", ("TTLCache.__setitem__",), "tests/test_ttl.py"),
    Fix("more-itertools", ("10.7.0", "10.8.0"), "more_itertools/more.py", ("last",), "tests/test_more.py", "LastTests"),
    Fix(
        "tomlkit",
        ("0.13.1", "0.13.2"),
        "tomlkit/container.py",
        tuple(f"OutOfOrderTableProxy.{name}" for name in ("__init__", "__setitem__", "__delitem__")),
        "tests/test_toml_document.py",
        needs=("PyYAML",),
    ),
    Fix(
        "humanize",
        ("4.12.0", "4.12.1"),
        "src/humanize/filesize.py",
        ("naturalsize",),
        "tests/test_filesize.py",
        needs=("freezegun",),
    ),
)
# Whole releases, each with something that can make the floor slow.
RELEASES = (
    # New survivors, in a function that most tests of its file reach.
    Fix(
        "marshmallow-4.2.1",
        ("4.2.0", "4.2.1"),
        "src/marshmallow/validate.py",
        ("URL.__call__",),
        "tests/test_validate.py",
        needs=("simplejson", "tzdata"),
        distribution="marshmallow",
    ),
    # A function that runs at import.
    Fix(
        "marshmallow-4.2.2",
        ("4.2.1", "4.2.2"),
        "src/marshmallow/fields.py",
        ("Constant.__init__",),
        "tests/test_deserialization.py",
        needs=("simplejson", "tzdata"),
        distribution="marshmallow",
    ),
    # An edited test, and slow survivors.
    Fix(
        "PyJWT-2.15.1",
        ("2.15.0", "2.15.1"),
        "jwt/api_jws.py",
        ("PyJWS._decode_base64url_segment",),
        "tests/test_api_jws.py",
        needs=("cryptography",),
        distribution="PyJWT",
    ),
    # An edited table of cases that many tests read.
    Fix(
        "w3lib-2.4.1",
        ("2.4.0", "2.4.1"),
        "w3lib/url.py",
        ("safe_url_string",),
        "tests/test_url.py",
        distribution="w3lib",
    ),
    # Edited data files, a changed constant, and a plugin with an idle thread.
    Fix(
        "humanize-4.12.3",
        ("4.12.2", "4.12.3"),
        "src/humanize/filesize.py",
        ("naturalsize",),
        "tests/test_filesize.py",
        needs=("freezegun", "pytest-rerunfailures"),
        distribution="humanize",
    ),
)


def environment(venv=None):
    """A user's shell: bytecode is cached, and nothing of a surrounding CI or test run shows."""
    outside = ("PYTHON", "PYTEST_", "GIT_", "GITHUB_", "CI", "COV_", "DRIFTGATE_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(outside)}
    if venv:
        env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv / 'bin'}{os.pathsep}{env['PATH']}"}
    return env | {"GIT_CONFIG_GLOBAL": os.devnull}


def git(repo, *args):
    command = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *args]
    return subprocess.run(command, cwd=repo, env=environment(), check=True, stdout=subprocess.PIPE).stdout.decode()


def pip(venv, *args, env=None):
    command = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "-q", *args]
    subprocess.run(command, env=environment() | (env or {}), check=True)


def new_venv(venv):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "--clear", venv], check=True)


def unpack(name, version, downloads, target):
    pattern = f"{name.lower().replace('-', '?')}-{version}.tar.gz"
    if not any(downloads.glob(pattern)):
        command = ["download", "-q", "--no-deps", "--no-binary", name, "-d", downloads, f"{name}=={version}"]
        subprocess.run([sys.executable, "-m", "pip", *command], check=True)
    with tarfile.open(next(downloads.glob(pattern))) as archive:
        archive.extractall(target, filter="data")
    return next(target.iterdir())


def span(text, dotted):
    """The lines of a function or class, as a slice."""
    node = ast.parse(text)
    for name in dotted.split("."):
        node = [child for child in node.body if getattr(child, "name", None) == name][-1]
    return slice(min(part.lineno for part in [node, *node.decorator_list]) - 1, node.end_lineno)


def transplant(dotted, source, target):
    new, old = (path.read_text(encoding="utf-8") for path in (source, target))
    lines = old.split("\n")
    lines[span(old, dotted)] = new.split("\n")[span(new, dotted)]
    target.write_text("\n".join(lines), encoding="utf-8")


def apply_change(fix, later, repo):
    if fix.distribution:
        shutil.copytree(later, repo, dirs_exist_ok=True, copy_function=shutil.copy)
        return
    for function in fix.functions:
        transplant(function, later / fix.source, repo / fix.source)
    if fix.test_class:
        transplant(fix.test_class, later / fix.tests, repo / fix.tests)
    else:
        shutil.copyfile(later / fix.tests, repo / fix.tests)


def build_repo(fix, work):
    repo = work / fix.name / "repo"
    with tempfile.TemporaryDirectory() as folder:
        earlier, later = (
            unpack(fix.distribution or fix.name, v, work / "sdists", Path(folder, v)) for v in fix.versions
        )
        shutil.copytree(earlier, repo)
        git(repo, "init", "-qb", "main")
        # Source distributions often leave out the project's .gitignore.
        (repo / ".git/info").mkdir(exist_ok=True)
        (repo / ".git/info/exclude").write_text("__pycache__/\n*.egg-info/\n")
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", f"{fix.name} {fix.versions[0]}")
        git(repo, "tag", "base")
        apply_change(fix, later, repo)
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", f"The fix from {fix.versions[1]}")


def build(fix, work, wheel):
    home = work / fix.name
    shutil.rmtree(home, ignore_errors=True)
    build_repo(fix, work)
    new_venv(home / "venv")
    editable = ["-e", home / "repo"] if fix.editable else []
    # The tag `base` is no version, and humanize takes its version from git.
    pip(home / "venv", wheel, *fix.needs, *editable, env={"SETUPTOOLS_SCM_PRETEND_VERSION": fix.versions[0]})
    (home / "built").touch()


def build_wheel(folder, source=CHECKOUT):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, source], check=True)
    return next(Path(folder).glob("*.whl"))


def copy_side(home, ref, target):
    """With the ignored files, since humanize needs its generated `_version.py`."""
    shutil.copytree(home / "repo", target, ignore=shutil.ignore_patterns(".driftgate", ".pytest_cache", "__pycache__"))
    git(target, "checkout", "-q", ref)


def floor_command(venv, report, *options):
    gate = ["--mutation-floor", "--drift-base=base", "--mutation-jobs=1", f"--drift-report={report}"]
    return [venv / "bin/python", "-m", "pytest", "-q", *gate, *options]


def parser(description, usual=(*FIXES, *RELEASES)):
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("work", type=lambda text: Path(text).resolve(), help="a folder outside the checkout")
    names = [fix.name for fix in (*FIXES, *RELEASES)]
    options.add_argument("--fixes", nargs="+", choices=names, default=[fix.name for fix in usual])
    options.add_argument(
        "--install",
        nargs="?",
        const=CHECKOUT,
        metavar="SOURCE",
        help="install driftgate afresh in each venv, from this checkout or from a source that pip knows",
    )
    return options


def prepare(args):
    """The chosen fixes, built."""
    fixes = [fix for fix in (*FIXES, *RELEASES) if fix.name in args.fixes]
    missing = [fix for fix in fixes if not (args.work / fix.name / "built").exists()]
    if missing or args.install:
        with tempfile.TemporaryDirectory() as folder:
            wheel = build_wheel(folder, args.install or CHECKOUT)
            for fix in fixes:
                if fix in missing:
                    print(f"building {fix.name}", file=sys.stderr, flush=True)
                    build(fix, args.work, wheel)
                elif args.install:
                    pip(args.work / fix.name / "venv", "--force-reinstall", "--no-deps", wheel)
                    pip(args.work / fix.name / "venv", wheel)  # for a dependency that is new
    return fixes


if __name__ == "__main__":
    prepare(parser(__doc__).parse_args())
