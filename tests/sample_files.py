"""The exact state of a folder, to show that a run left it alone."""

import os
import stat
from pathlib import Path


def state_of(folder, but=()):
    """Each entry's mode with its content and time, or its target. Folders named in `but` are left out."""
    state = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in but]
        for path in (Path(parent, name) for name in (*folders, *files)):
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):
                state[str(path)] = status.st_mode, status.st_mtime_ns, hash(path.read_bytes())
            else:
                state[str(path)] = status.st_mode, path.is_symlink() and path.readlink()
    return state
