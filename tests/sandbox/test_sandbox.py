import os
import sys
from pathlib import Path

import pytest

from pytest_driftgate.repo.git import Git
from pytest_driftgate.sandbox.box import shadowed_roots
from pytest_driftgate.sandbox.tree import copy_tree

EDITABLE_FINDER = """
import sys
from importlib.util import spec_from_file_location

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, {file!r}) if name == "shop" else None

sys.meta_path.append(Finder)
"""
CHAINING_SITECUSTOMIZE = """
import os, sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

os.environ["RUNS"] = os.environ.get("RUNS", "") + "x"
others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if len(os.environ["RUNS"]) < 3 and (spec := PathFinder.find_spec("sitecustomize", others)):
    spec.loader.exec_module(module_from_spec(spec))
"""


@pytest.fixture
def base(repo):
    files = {"src/shop/__init__.py": "AGE = 'old'", "gone.txt": "was here", ".gitignore": "_version.py\n"}
    commit = repo.commit(files | {"src/shop/_version.py": "VERSION = 1"})
    repo.git("tag", "v1")
    repo.write({"src/shop/__init__.py": "AGE = 'new'", "gone.txt": None, "src/extra/added.py": ""})
    return commit


def python(box, repo, code):
    with box.start([sys.executable, "-c", code], repo.root) as process:
        line = process.receive(60)
        assert line, process.last_words()
        return line.decode().strip()


def files_in(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def test_both_copies_hold_ignored_files_and_leave_the_repository_alone(repo, base, workspace):
    before = files_in(repo.root)
    old, new = workspace.copy_tree("old", base), workspace.copy_tree("new")
    assert files_in(old.root / "src") == {"shop/__init__.py": b"AGE = 'old'", "shop/_version.py": b"VERSION = 1"}
    assert not (old.root / "src/extra").exists()
    assert files_in(new.root / "src") == files_in(repo.root / "src")
    assert [(tree.root / "gone.txt").exists() for tree in (old, new)] == [True, False]
    assert Git(old.root).text("describe", "--tags", "--dirty") == "v1"
    assert files_in(repo.root) == before


def test_project_in_a_subfolder_is_copied_with_its_repository(repo, base, workspace):
    tree = copy_tree(Git(repo.root / "src"), workspace.folder.folder("old"), base)
    assert (tree.root / "shop/__init__.py").read_text() == "AGE = 'old'"
    assert (tree.root / "../gone.txt").exists()


@pytest.mark.parametrize("way", ["PYTHONPATH", "sys.path", "editable finder"])
def test_no_way_of_importing_reaches_the_work_tree(repo, base, workspace, monkeypatch, way):
    source = repo.root / "src"
    prelude = {
        "PYTHONPATH": "",
        "sys.path": f"import sys; sys.path.insert(0, {str(source)!r})",
        "editable finder": EDITABLE_FINDER.format(file=str(source / "shop/__init__.py")),
    }[way]
    if not prelude:
        monkeypatch.setenv("PYTHONPATH", str(source))
    box = workspace.sandbox(workspace.copy_tree("old", base))
    assert python(box, repo, f"{prelude}\nimport shop._version; print(shop.AGE)") == "old"


def test_a_hidden_sitecustomize_runs_once_even_if_it_looks_for_others_too(repo, base, workspace, monkeypatch):
    repo.write({"startup/sitecustomize.py": CHAINING_SITECUSTOMIZE})
    monkeypatch.setenv("PYTHONPATH", str(repo.root / "startup"))
    box = workspace.sandbox(workspace.copy_tree("new"))
    assert python(box, repo, "import os, sys; print(os.environ['RUNS'], os.path.basename(sys.path[1]))") == "x modules"


def test_installed_copy_of_the_project_is_noticed(repo, base, tmp_path, monkeypatch):
    assert shadowed_roots(repo.root, ["src/shop/_version.py"]) == []
    (tmp_path / "site-packages/shop").mkdir(parents=True)
    (tmp_path / "site-packages/shop/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    assert shadowed_roots(repo.root, ["src/shop/_version.py"]) == ["src"]


def test_reset_undoes_what_a_run_wrote(repo, base, workspace):
    box = workspace.sandbox(workspace.copy_tree("old", base))
    before = files_in(box.root)
    box.remember()
    mess = "import shutil, tempfile; shutil.move('src', 'moved'); open('gone.txt', 'w'); print(tempfile.mkdtemp())"
    temp = Path(python(box, repo, mess))
    assert temp.parent == box.temp
    box.reset()
    assert files_in(box.root) == before
    assert not temp.exists()


def test_closing_ends_what_the_process_started(repo, base, workspace):
    box = workspace.sandbox(workspace.copy_tree("new"))
    code = "import os, time\nif os.fork() == 0: print('started', flush=True)\ntime.sleep(600)"
    with box.start([sys.executable, "-c", code], repo.root) as process:
        assert process.receive(60) == b"started\n"
        with pytest.raises(TimeoutError):
            process.receive(0.01)
    assert process._lines.get(timeout=60) is None  # the pipe closes only when both have ended


def test_new_source_in_a_folder_too_big_to_copy_is_never_edited_through_a_link(repo, base, workspace):
    repo.write({"ml/deep/model.py": "NEW = 1", "ml/weights.bin": ""})
    os.truncate(repo.root / "ml/weights.bin", 60_000_000)
    old, new = workspace.copy_tree("old", base), workspace.copy_tree("new")
    with workspace.sandbox(new).replaced("ml/deep/model.py", b"MUTATED = 1"):
        assert repo.read("ml/deep/model.py") == "NEW = 1"
    assert repo.read("ml/deep/model.py") == "NEW = 1"
    assert not (old.root / "ml/deep").exists()
    assert (new.root / "ml/weights.bin").is_symlink()
