"""How `v1/` was made. Run from `tests/`, by the Python of a release: python -m released.record FOLDER

The files of a release are never written again. A new format gets a new folder.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from released.interface import interface
from released.sample import CHANGE, PHASE, PLAN, commit_base
from sample_repo import SampleRepo


def record(repo, folder):
    def keep(path, name):
        shutil.move(repo.root / path, folder / name)

    commit_base(repo)
    repo.pytest("--drift-qa=1")
    repo.driftgate("verify", "1", stdin="looks good\n")
    keep(f"{PHASE}/01-VERIFICATION.md", "qa-report.md")
    keep(f"{PHASE}/01-UAT.md", "uat.md")

    repo.write({"shop/draft.py": "NOTE = 'not committed'\n"})
    repo.pytest("--mutation-snapshot=snapshot.json")
    keep("snapshot.json", "snapshot.json")
    repo.write({"shop/draft.py": None} | CHANGE)

    for number in (1, 2):
        repo.pytest(f"--mutation-shard={number}/2", "--drift-report=shard.json")
        keep("shard.json", f"shard-{number}.json")
    gates = ("--mutation-floor", f"--drift-spec={PLAN}", "--drift-keep-going")
    report = repo.pytest(*gates, "--drift-report=report.json").report
    keep("report.json", "report.json")
    [spec] = report["specs"]
    keep(spec["log"], "drift-log.md")

    survivors = [mutant for mutant in report["mutation"]["mutants"] if mutant["new"]]
    fingerprints = [blocker["fingerprint"] for blocker in (*spec["findings"], *survivors)]
    repo.driftgate("approve", *fingerprints, "--reason=It is a sample.")
    keep("driftgate-approvals.yaml", "approvals.yaml")
    (folder / "interface.txt").write_text("\n".join(interface()) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        record(SampleRepo(Path(scratch, "project")), Path(sys.argv[1]).resolve())
