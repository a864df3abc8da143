"""Fixtures for every test: a real git project in which the real commands run."""

import os

import pytest
from sample_repo import SampleRepo
from sample_shop import SHOP, SOUND_PLAN, STALE_PLAN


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
