"""Tell whether anything wrote to a set of folders, so that a clean run needs no scan of the copy."""

import ctypes
import os
import struct
import sys
import weakref
from collections.abc import Collection, Iterable

# inotify's MODIFY, ATTRIB, CLOSE_WRITE, MOVED_FROM, MOVED_TO, CREATE, DELETE, DELETE_SELF and MOVE_SELF.
_CHANGES = 0xFCE
_EVENT = struct.Struct("iIII")


class Writes:
    """Where inotify is missing or out of watches, the answer is always yes."""

    def __init__(self) -> None:
        self._folders: dict[int, str] = {}
        self._complete = False
        self._events = -1
        if sys.platform == "linux":
            self._library = ctypes.CDLL(None)
            self._events = self._library.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._events >= 0:
            self._release = weakref.finalize(self, os.close, self._events)

    def watch(self, folders: Iterable[str]) -> None:
        """Start afresh with these folders."""
        if self._events >= 0:
            add = self._library.inotify_add_watch
            self._folders = {add(self._events, os.fsencode(folder), _CHANGES): folder for folder in folders}
            self._complete = -1 not in self._folders
            self.happened(())
            if not self._complete:  # the tests may need watches of their own
                self._events = -1
                self._release()

    def happened(self, expected: Collection[str]) -> bool:
        """Since the last call, other than to the `expected` files."""
        found = not self._complete
        while self._events >= 0:
            try:
                data = os.read(self._events, 65536)
            except BlockingIOError:
                break
            at = 0
            while at < len(data) and not found:
                folder, _, _, size = _EVENT.unpack_from(data, at)
                at += _EVENT.size + size
                name = os.fsdecode(data[at - size : at].rstrip(b"\0"))
                found = f"{self._folders.get(folder)}/{name}" not in expected
        return found
