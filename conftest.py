"""The gate on our own manual, and fixtures for every test."""

import gc
import os
import shutil
from pathlib import Path

import pytest
from sample_repo import SampleRepo
from sample_shop import SHOP, SOUND_PLAN, STALE_PLAN

TOOLS = Path(__file__).parent / ".tools"
IN_CI = bool(os.environ.get("REQUIRE_TOOLS"))  # .ci/run sets it


@pytest.hookimpl(optionalhook=True)
def pytest_driftgate_configure(settings):
    """A stale page stops the run, so only CI waits for the whole manual."""
    settings.docs = ["README.md", "docs"] if IN_CI else ["docs/architecture.md"]


def pytest_collection_finish():
    """The tests make many objects and little garbage."""
    gc.set_threshold(20_000)


@pytest.fixture
def tool():
    """Finds a program, a schema or a plugin that `make tools` installs. Under CI, none may be missing."""

    def find(name):
        found = TOOLS / name if (TOOLS / name).exists() else shutil.which(name)
        if found is None:
            (pytest.fail if IN_CI else pytest.skip)(f"{name} is missing. See `make tools` in docs/development.md.")
        return Path(found)

    return find


@pytest.fixture
def repo(tmp_path):
    """An empty repository on `main`, with a pyproject.toml that makes its root importable."""
    return SampleRepo(tmp_path / "project")


@pytest.fixture
def shop(repo):
    """A committed project with one green test, a sound plan and a stale one."""
    repo.commit(SHOP | {"plans/sound.md": SOUND_PLAN, "plans/stale.md": STALE_PLAN})
    return repo


@pytest.fixture
def outside_ci(monkeypatch):
    """For gates that run in this process: the CI that runs our tests must not choose their base."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GIT_", "CI_")):
            monkeypatch.delenv(name)
