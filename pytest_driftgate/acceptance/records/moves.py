"""Renames and removals among the records. None replaces a file, and a refusal is an error with a message."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_driftgate.errors import MeasureError


def is_taken(path: Path) -> bool:
    """A link counts even where it leads nowhere."""
    return os.path.lexists(path)


def move_file(source: Path, target: Path) -> None:
    if is_taken(target):
        raise MeasureError(f"{target} exists already, so {source.name} cannot be moved there.")
    make_folder(target.parent)
    with _explaining(f"move {source} to {target}"):
        if source.is_symlink() and not source.readlink().is_absolute():  # it would lead elsewhere from there
            target.symlink_to(os.path.relpath(source.parent.resolve() / source.readlink(), target.parent.resolve()))
            source.unlink()
        else:
            source.rename(target)


def remove_file(path: Path) -> None:
    if is_taken(path):  # a read-only disk refuses even to remove what is not there
        with _explaining(f"remove {path}"):
            path.unlink()


def remove_empty_folder(path: Path) -> None:
    if is_taken(path):
        with _explaining(f"remove the folder {path}"):
            path.rmdir()


def make_folder(path: Path) -> None:
    with _explaining(f"make the folder {path}"):
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def _explaining(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MeasureError(f"Cannot {action}: {error.strerror}.") from None
