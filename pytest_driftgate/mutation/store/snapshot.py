"""The snapshot file: a work tree before a fix, as a commit and the files that differed, with its verdicts."""

import base64
import binascii
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pytest_driftgate.errors import InputError, MeasureError
from pytest_driftgate.files import read_text, write_text
from pytest_driftgate.mutation.store.outcomes import SideOutcomes
from pytest_driftgate.project import Project
from pytest_driftgate.repo.change import ChangedFile, changed_files
from pytest_driftgate.results.load import rebuild
from pytest_driftgate.sandbox.tree import TreeCopy
from pytest_driftgate.storage.own_folder import OutsideFolder, OwnFolder

_FORMAT, _VERSION = "driftgate-snapshot", 1
_MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class Snapshot:
    commit: str
    files: dict[str, str | None]
    """In base64, those that differed from the commit. None for one that had been deleted."""
    verdicts: SideOutcomes

    def lay_over(self, tree: TreeCopy) -> None:
        """Turn a copy of the commit into the tree that was recorded."""
        root = OwnFolder(tree.root)
        for name, content in self.files.items():
            try:
                if content is not None:
                    root.write(name, base64.b64decode(content))
                elif not (tree.root / name).is_dir():
                    root.remove(name)
            except OutsideFolder:
                raise InputError(f"The snapshot names {name}, which lies outside the project.") from None

    def changes(self, project: Project, recorded: Path) -> tuple[ChangedFile, ...]:
        """How the work tree differs from the recorded tree, which has been laid out at `recorded`."""
        since_commit = changed_files(project.git, self.commit, project.is_ours)
        names = sorted({*self.files, *(name for file in since_commit for name in file.names)})
        before, after = ({name: _content(root / name) for name in names} for root in (recorded, project.root))
        gone = {name for name in names if before[name] is not None and after[name] is None}
        new = {name for name in names if before[name] is None and after[name] is not None}
        moved = [file for file in since_commit if file.old_path in gone and file.path in new]
        rest = (name for name in names if before[name] != after[name] and not any(name in file.names for file in moved))
        return (*moved, *(ChangedFile(None if n in new else n, None if n in gone else n) for n in rest))


def check_snapshot_options(project: Project) -> None:
    """Done before the tests run, so that a long run does not end on a wrong path."""
    settings = project.settings.mutation
    if settings.baseline:
        read_snapshot(project, project.locate(settings.baseline))
    path = project.locate(settings.snapshot) if settings.snapshot else None
    if path and path.exists() and not _may_be_replaced(path):
        raise InputError(f"{settings.snapshot} exists and is not a snapshot, so it is left alone. Choose another path.")


def _may_be_replaced(path: Path) -> bool:
    """An empty file, or an earlier snapshot."""
    return path.is_file() and (not path.stat().st_size or _FORMAT.encode() in path.read_bytes()[:60])


def write_snapshot(
    path: Path, commit: str, root: Path, differing: Sequence[ChangedFile], verdicts: SideOutcomes
) -> None:
    contents = {name: _content(root / name) for file in differing for name in file.names}
    files = {name: None if data is None else base64.b64encode(data).decode() for name, data in contents.items()}
    document = {"format": _FORMAT, "version": _VERSION, **asdict(Snapshot(commit, files, verdicts))}
    write_text(path, json.dumps(document) + "\n")


def read_snapshot(project: Project, path: Path) -> Snapshot:
    try:
        data = json.loads(read_text(path, "snapshot", _MAX_BYTES))
        if not isinstance(data, dict) or data.get("format") != _FORMAT:
            raise ValueError("it was not made by --mutation-snapshot")
        if data.get("version") != _VERSION:
            raise ValueError(f"it has version {data.get('version')!r}, and this release reads version {_VERSION}")
        snapshot = rebuild(Snapshot, data)
        for content in filter(None, snapshot.files.values()):
            base64.b64decode(content, validate=True)
    except (ValueError, binascii.Error, RecursionError) as error:
        raise InputError(f"The snapshot {path} cannot be read: {error}.") from None
    if project.git.commit(snapshot.commit) != snapshot.commit:
        raise MeasureError(
            f"The snapshot {path} was taken on commit {snapshot.commit[:10]}, which this clone does not hold."
        )
    return snapshot


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
