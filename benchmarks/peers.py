"""Runs stock mutmut and fermut on a real fix, each in a fresh copy with one worker."""

import json
import tempfile
from pathlib import Path, PurePosixPath

from process_cost import cost_of
from real_fixes import FIXES, RELEASES, SIDES, copy_side, environment, git, new_venv, pip

MUTMUT_KILLS, MUTMUT_SURVIVALS = {1, 3, 36, -24, 24, 152}, {0, 5, 33}
ISOLATED = {"process_isolation": "forkserver", "forkserver_warmup": "none"}


class Failed(Exception):
    """A tool gave no score."""


def package_of(fix):
    return str(PurePosixPath(fix.source).parent)


def mutmut_patterns(fix):
    module = fix.source.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    names = ("xǁ" + name.replace(".", "ǁ") if "." in name else f"x_{name}" for name in fix.functions)
    return [f"{module}.{name}__mutmut_*" for name in names]


def configure_mutmut(fix, root, extra):
    """The narrowest setting is one file. The command line narrows the run to the functions."""
    top = fix.source.partition("/")[0]
    settings = {
        "source_paths": [top],
        "only_mutate": [fix.source],
        "also_copy": [name for name in git(root, "ls-tree", "--name-only", "HEAD").splitlines() if name != top],
        "pytest_add_cli_args": ["-p", "no:driftgate"],
    }
    with (root / "pyproject.toml").open("a", encoding="utf-8") as file:
        file.write("\n[tool.mutmut]\n")
        file.writelines(f"{name} = {json.dumps(value)}\n" for name, value in (settings | extra).items())


def run_mutmut(fix, home, extra):
    cpu, scores, patterns = 0, [], mutmut_patterns(fix)
    for ref in SIDES.values():
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "repo")
            copy_side(home, ref, root)
            configure_mutmut(fix, root, extra)
            command = [home / "venv/bin/mutmut", "run", "--max-children", "1", *patterns]
            cost = cost_of(command, root, environment(home / "venv"))
            if cost.code:
                raise Failed(cost.output)
            meta = json.loads((root / f"mutants/{fix.source}.meta").read_text(encoding="utf-8"))
        prefixes = tuple(pattern.removesuffix("*") for pattern in patterns)
        codes = [code for name, code in meta["exit_code_by_key"].items() if name.startswith(prefixes)]
        if not codes or not set(codes) <= MUTMUT_KILLS | MUTMUT_SURVIVALS:
            raise Failed(f"Its mutants ended with {codes}.")
        cpu += cost.cpu
        scores.append((sum(code in MUTMUT_KILLS for code in codes), len(codes)))
    return {"cpu": cpu, "scores": scores}


def mutmut_isolated(fix, home):
    return run_mutmut(fix, home, ISOLATED)


def mutmut(fix, home):
    """Its default mode, which is its fastest. Where that gives no score, the failed attempt is not charged."""
    try:
        return run_mutmut(fix, home, {})
    except Failed:
        return mutmut_isolated(fix, home) | {"remark": "isolated, as its default mode gave no score"}


def fermut(fix, home):
    """Changed lines of the later side only. Its optional coverage pass is left out, as one change cannot repay it."""
    venv = home.parent / "fermut"
    if not (venv / "bin/fermut").exists():
        new_venv(venv)
        needs = {name for each in (*FIXES, *RELEASES) for name in each.needs}
        pip(venv, "fermut==0.6.1", "ty", "pytest", "coverage", *sorted(needs))
    with tempfile.TemporaryDirectory() as folder:
        root, report = Path(folder, "repo"), Path(folder, "report.json")
        copy_side(home, SIDES["post"], root)
        (root / ".gitignore").unlink(missing_ok=True)  # or it leaves humanize's `_version.py` out of its mirror
        options = ["--tests", "tests", "--diff-only", SIDES["pre"], "--jobs", "1", "--timeout", "120", "--no-fail"]
        command = [venv / "bin/fermut", "run", package_of(fix), *options, "--json", report]
        cost = cost_of(command, root, environment(venv) | ({"PYTHONPATH": "src"} if fix.editable else {}))
        if cost.code or not report.exists():
            raise Failed(cost.output)
        summary = json.loads(report.read_text(encoding="utf-8"))["summary"]
    killed = summary["killed"] + summary["timed_out"]
    return {"cpu": cost.cpu, "scores": [(killed, killed + summary["survived"])]}
