"""What Linux can do to confine this process and all that it starts. Each function raises `OSError` if it cannot.

The numbers are those of landlock(7) and mount_setattr(2), which are the same on all common architectures.
"""

# Every sandboxed process waits for this import, so it does without pathlib.
import ctypes
import os

_MOUNT_SETATTR, _CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 442, 444, 445, 446
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 36, 38

_WRITE_FILE, _REFER, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
_REMOVE_AND_MAKE = 0b111111111 << 4
_CHANGES = _WRITE_FILE | _REMOVE_AND_MAKE | _REFER | _TRUNCATE
_SCOPE_SIGNAL = 1 << 1
_PATH_BENEATH = 1

# Version 1 of Landlock forbids every rename between folders, which ordinary tests need.
_RENAMES_VERSION, _TRUNCATE_VERSION, _SIGNALS_VERSION = 2, 3, 6

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_AT_CWD, _AT_RECURSIVE, _READ_ONLY = -100, 0x8000, 1

_libc = ctypes.CDLL(None, use_errno=True)


def restrict_writes(writable: list[str]) -> None:
    """Landlock: no file outside these paths can be written, truncated, made, renamed or removed."""
    version = _landlock_version(at_least=_RENAMES_VERSION)
    _restrict(_CHANGES if version >= _TRUNCATE_VERSION else _CHANGES & ~_TRUNCATE, writable, scopes=0)


def restrict_signals() -> None:
    """Landlock: only this process, and those that it starts from now on, can be sent a signal."""
    _landlock_version(at_least=_SIGNALS_VERSION)
    # Every layer forbids renames between folders, unless it allows them in so many words.
    _restrict(_REFER, ["/"], scopes=_SCOPE_SIGNAL)


def mount_read_only(writable: list[str], replaced: dict[str, str]) -> None:
    """Make all else read-only in a mount namespace of our own. Unlike Landlock, it guards modes, owners and times.

    `replaced` maps a folder to the one that takes its place. Call this before Landlock, which forbids mounting.
    """
    _leave_the_shared_mounts()
    sources = {path: path for path in writable} | replaced
    for path, source in sources.items():
        _checked(_libc.mount(os.fsencode(source), os.fsencode(path), None, ctypes.c_ulong(_BIND | _RECURSIVE), None))
    _syscall(_MOUNT_SETATTR, _AT_CWD, b"/", _AT_RECURSIVE, _words(_READ_ONLY, 0, 0, 0), 32)
    for path in sources:
        _syscall(_MOUNT_SETATTR, _AT_CWD, os.fsencode(path), 0, _words(0, _READ_ONLY, 0, 0), 32)


def adopt_orphans() -> None:
    """A daemon that left its process group becomes our child when its parent ends."""
    _prctl(_SET_CHILD_SUBREAPER)


def children(pid: int) -> set[int]:
    """Those of its main thread. Empty where the system has no /proc."""
    try:
        with open(f"/proc/{pid}/task/{pid}/children", "rb") as file:
            return set(map(int, file.read().split()))
    except OSError:
        return set()


def _leave_the_shared_mounts() -> None:
    user, group = os.geteuid(), os.getegid()
    if user == 0:  # in a user namespace, root would lose its right to read the files of others
        _checked(_libc.unshare(_NEW_MOUNTS))
    else:
        _checked(_libc.unshare(_NEW_MOUNTS | _NEW_USER))
        same_ids = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in same_ids.items():
            with open(f"/proc/self/{name}", "w", encoding="ascii") as file:
                file.write(text)
    # Without this, the mounts that follow would show up in the rest of the system.
    _checked(_libc.mount(None, b"/", None, ctypes.c_ulong(_RECURSIVE | _PRIVATE), None))


def _landlock_version(at_least: int) -> int:
    version = _syscall(_CREATE_RULESET, None, 0, 1)
    if version < at_least:
        raise OSError(f"this kernel has version {version} of Landlock, and {at_least} is needed")
    return version


def _restrict(rights: int, allowed: list[str], scopes: int) -> None:
    ruleset = _syscall(_CREATE_RULESET, _words(rights, 0, scopes), 24, 0)
    try:
        for path in allowed:
            descriptor = os.open(path, os.O_PATH)
            granted = rights if os.path.isdir(path) else rights & (_WRITE_FILE | _TRUNCATE)
            _syscall(_ADD_RULE, ruleset, _PATH_BENEATH, bytes(_words(granted)) + bytes(ctypes.c_int(descriptor)), 0)
            os.close(descriptor)
        _prctl(_SET_NO_NEW_PRIVS)
        _syscall(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _prctl(option: int) -> None:
    _checked(_libc.prctl(option, *map(ctypes.c_ulong, (1, 0, 0, 0))))


def _words(*values: int) -> "ctypes.Array[ctypes.c_uint64]":
    return (ctypes.c_uint64 * len(values))(*values)


def _syscall(*arguments: object) -> int:
    return _checked(_libc.syscall(*(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
