"""`--mutation-shard` and `driftgate merge`."""

import json
import shutil

from sample_fix import BASE, FIX, OPTION


def run_shards(repo, *args, count=2):
    names = []
    for number in range(1, count + 1):
        shutil.rmtree(repo.root / ".driftgate", ignore_errors=True)  # each is on a machine of its own
        run = repo.pytest(*args, f"--mutation-shard={number}/{count}", f"--drift-report=../{number}.json")
        assert (run.code, run.report["mutation"]["verdict"]) == (0, "SHARD"), run.output
        names.append(f"../{number}.json")
    return names


def merge(repo, *names):
    run = repo.driftgate("merge", *names, "--drift-report=../merged.json")
    run.report = json.loads(repo.read("../merged.json"))
    return run


def test_the_shards_add_up_to_the_whole_and_anything_else_is_refused(shop):
    shop.start()
    shop.add_untested_branch()
    repo, whole = shop.repo, shop.floor()
    first, second = run_shards(repo)
    assert all(
        0 < len(json.loads(repo.read(name))["mutation"]["mutants"]) < len(whole["mutants"]) for name in (first, second)
    )
    run = merge(repo, second, first)
    merged = run.report["mutation"]
    assert (run.code, merged["verdict"]) == (1, "BLOCK")
    assert all(merged[key] == whole[key] for key in ("pre", "post", "reasons"))
    assert merged["untested"] == whole["untested"] == [{"path": "shop/core.py", "lines": [3]}]
    assert sorted(map(str, merged["mutants"])) == sorted(map(str, whole["mutants"]))

    repo.edit("tests/test_core.py", "== 22", "== 22 != 0")
    repo.pytest("--mutation-shard=2/2", "--drift-report=../other.json")
    repo.edit("tests/test_core.py", "!= 0", "!= 22")
    repo.pytest("--mutation-shard=2/2", "--drift-report=../red.json")
    for names, code, words in [
        ([first], 4, "Shard 2 of 2 is missing"),
        ([first, first], 4, "more than once"),
        ([first, "../other.json"], 4, "differ in their code"),
        ([first, "../red.json"], 1, "measured nothing (NOT_RUN)"),
    ]:
        run = merge(repo, *names)
        assert (run.code, words in run.output, run.report["passed"]) == (code, True, False), run.output


def test_the_merge_decides_rule_16(repo):
    repo.commit(BASE)
    repo.write(FIX)
    (name,) = run_shards(repo, OPTION, "--drift-strict", count=1)
    for report, status in ((json.loads(repo.read(name)), "UNCHECKED"), (merge(repo, name).report, "CLEAN")):
        assert next(result["status"] for result in report["rules"]["results"] if result["rule"] == 16) == status
