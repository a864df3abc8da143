"""What the first release wrote, and all that its users could name, keeps working."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from released.interface import interface
from released.sample import CHANGE, PHASE, PLAN, commit_base
from report_schema import SHIPPED

V1 = Path(__file__).with_name("v1")
APPROVALS = "driftgate-approvals.yaml"


def saved(name):
    text = (V1 / name).read_text(encoding="utf-8")
    return json.loads(text) if name.endswith(".json") else yaml.safe_load(text)


def install(repo, name, path):
    repo.write({path: (V1 / name).read_bytes()})


def keys_of(data):
    if isinstance(data, list):
        return {key for item in data for key in keys_of(item)}
    if isinstance(data, dict):
        return {(key, *inner) for key, value in data.items() for inner in {(), *keys_of(value)}}
    return set()


@pytest.fixture
def sample(repo):
    assert commit_base(repo) == saved("snapshot.json")["commit"]
    return repo


def test_every_public_name_is_still_there():
    released = (V1 / "interface.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(set(released) - set(interface())) == []


def test_approvals_still_match_their_finding_and_mutants(sample):
    sample.write(CHANGE)
    install(sample, "approvals.yaml", APPROVALS)
    run = sample.pytest("--mutation-floor", f"--drift-spec={PLAN}")
    [spec] = run.report["specs"]
    approved = {finding["fingerprint"] for finding in spec["findings"] if finding["decision"] == "approved"}
    approved |= {
        mutant["fingerprint"] for mutant in run.report["mutation"]["mutants"] if mutant["status"] == "approved"
    }
    assert approved == {entry["fingerprint"] for entry in saved("approvals.yaml")["approvals"]}
    assert run.code == 0, run.output


def test_the_snapshot_is_a_baseline(sample):
    install(sample, "snapshot.json", "before.json")
    sample.edit("tests/test_fees.py", "(fees.fee(100), fees.fee(101)) == (5, 0)", "fees.fee(101) == 0")
    floor = sample.pytest("--mutation-baseline=before.json").report["mutation"]
    assert (floor["verdict"], floor["pre"], floor["reused"]) == ("BLOCK", {"killed": 3, "total": 3}, 3)


def test_the_shards_merge_into_the_whole(repo):
    shards = [str(V1 / f"shard-{number}.json") for number in (1, 2)]
    assert repo.driftgate("merge", *shards, "--drift-report=merged.json").code == 1
    merged, whole = json.loads(repo.read("merged.json"))["mutation"], saved("report.json")["mutation"]
    for key in ("verdict", "pre", "post"):
        assert merged[key] == whole[key]


@pytest.mark.parametrize("name", ["report.json", "shard-1.json"])
def test_a_report_fits_the_shipped_schema(name):
    jsonschema.validate(saved(name), json.loads(SHIPPED.read_text()))


def test_the_report_serves_approve(repo):
    expected = saved("approvals.yaml")["approvals"]
    fingerprints = [entry["fingerprint"] for entry in expected]
    assert repo.driftgate("approve", *fingerprints, "--reason=It is a sample.", f"--from={V1}/report.json").code == 0
    for old, new in zip(expected, yaml.safe_load(repo.read(APPROVALS))["approvals"], strict=True):
        assert (old | {"date": new["date"]}).items() <= new.items()


def test_the_log_is_replaced_by_one_with_all_its_keys(sample):
    path = saved("report.json")["specs"][0]["log"]
    install(sample, "drift-log.md", path)
    assert sample.check(PLAN).report["specs"][0]["log"] == path
    old, new = saved("drift-log.md"), yaml.safe_load(sample.read(path))
    assert new["metadata"]["timestamp"] != old["metadata"]["timestamp"]
    assert keys_of(old) <= keys_of(new)


def test_the_qa_report_counts_and_the_uat_resumes(sample):
    install(sample, "qa-report.md", f"{PHASE}/01-VERIFICATION.md")
    install(sample, "uat.md", f"{PHASE}/01-UAT.md")
    resumed = sample.driftgate("verify", "1", stdin="looks good\n")
    assert (resumed.code, "CHECKPOINT 1/2" in resumed.output, "CHECKPOINT 2/2" in resumed.output) == (0, False, True)

    # After a squash, only the digest of the product speaks for the report.
    sample.git("commit", "-q", "--amend", "-m", "squashed")
    sample.git("reflog", "expire", "--expire=now", "--all")
    sample.git("prune")
    assert sample.check("--drift-acceptance=1").report["acceptance"]["state"] == "accepted"
