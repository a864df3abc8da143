"""Which files that look like output are part of the cache's key, and how big ones are known."""

import os
import time

import pytest

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.mutation.store import blob_ids
from pytest_driftgate.mutation.store.cache import Cache
from pytest_driftgate.mutation.store.inputs import Inputs
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.project import Project


def key(repo, **observed):
    project = Project(repo.root, Settings())
    command = SuiteCommand(repo.root, (), (), True, (), 0.0, observed=Observed(**observed))
    return Inputs(project, command, Cache(project)).of_work_tree


@pytest.mark.parametrize(
    ("path", "code", "is_read", "is_written", "counts"),
    [
        ("data/orders.log", "", False, False, False),
        ("data/orders.log", "", True, False, True),
        ("data/orders.log", "run('data/orders.log')", False, False, True),
        ("data/orders.log", "glob('data/*.log')", False, False, True),
        ("data/orders.log", "run('other.log')", False, False, False),
        ("data/orders.log", "run('data/orders.log')", True, True, False),
        ("dist/app/index.js", "", True, False, True),
        ("dist/app/index.js", "HERE / 'dist'", False, False, True),
        (".hypothesis/examples", "", True, False, False),
    ],
)
def test_file_like_output_counts_if_tests_read_it(repo, path, code, is_read, is_written, counts):
    repo.commit({".gitignore": "*.log\ndist/\n.hypothesis/\n", "test_it.py": code})
    observed = {"read": {os.path.realpath(repo.root / path)} if is_read else set()}
    if is_written:
        observed["started"] = time.time() - 60
    keys = set()
    for text in ("1", "2"):
        repo.write({path: text})
        keys.add(key(repo, **observed))
    assert len(keys) == (2 if counts else 1)


def test_big_file_is_read_again_only_when_it_has_changed(repo, monkeypatch):
    repo.commit({".gitignore": "big.bin\n"})
    repo.write({"big.bin": bytes(2 << 20)})
    reads, read = [], blob_ids._read
    monkeypatch.setattr(blob_ids, "SECONDS_TO_SETTLE", -1)
    monkeypatch.setattr(blob_ids, "_read", lambda path, size: reads.append(path.name) or read(path, size))
    first = key(repo)
    assert (key(repo), reads) == (first, ["big.bin"])

    file = repo.root / "big.bin"
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:  # the same size, and the old time put back
        file.write_bytes(b"1" * before.st_size)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert key(repo) != first


def test_edit_of_an_ignored_log_that_tests_read_is_measured_anew(shop):
    test = """
        from shop.core import fee
        CASES = [line.split() for line in open("orders" + ".l" + "og")]
        def test_fee():
            assert all(fee(int(n)) == int(paid) for n, paid in CASES)
    """
    shop.start({".gitignore": "*.log\n", "tests/test_core.py": test, "orders.log": "10 11\n11 22\n"})
    shop.touch()
    assert set(shop.floor() and shop.statuses()) == {"killed"}
    shop.repo.write({"orders.log": "11 22\n"})
    assert "no_tests" in (shop.floor() and shop.statuses())
