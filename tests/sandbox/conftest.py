import pytest

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.project import Project
from pytest_driftgate.sandbox.workspace import open_workspace


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A stand-in for the user's home, so that a fence which fails harms nothing."""
    folder = tmp_path / "home"
    (folder / ".cache/shop").mkdir(parents=True)
    (folder / ".cache/shop/last").write_text("old")
    (folder / "notes").mkdir()
    (folder / "notes/todo").write_text("precious")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    return folder


@pytest.fixture
def settings():
    return Settings()


@pytest.fixture
def workspace(repo, home, settings):
    if not (repo.root / ".git/index").exists():
        repo.commit()
    with open_workspace(Project(repo.root, settings)) as workspace:
        yield workspace
