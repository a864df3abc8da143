"""Fixtures for every test: a real git project in which the real commands run."""

import pytest
from sample_repo import SampleRepo


@pytest.fixture
def repo(tmp_path):
    """An empty repository on `main`, with a pyproject.toml that makes its root importable."""
    return SampleRepo(tmp_path / "project")
