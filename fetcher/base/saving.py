"""Writes a user's file whole or not at all."""

import errno
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from fetcher.base.errors import WriteError

Writer = Callable[[TextIO], object]

# The file may be ours to write though its folder is not, as when it alone is mounted.
_CANNOT_BE_REPLACED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)
_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def save(path: Path, name: str, write: Writer) -> None:
    try:
        if not (_is_ordinary(path) and _replaced(path.resolve(), write)):
            with path.open("w", encoding="utf-8", newline="") as file:
                write(file)
    except OSError as error:
        raise WriteError(name, error) from error


def _is_ordinary(path: Path) -> bool:
    if path.parent in _STREAMS:
        return False
    return not path.exists() or (path.is_file() and os.access(path, os.W_OK))


def _replaced(path: Path, write: Writer) -> bool:
    draft = path.with_name(f"{path.name}.partial")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            with suppress(OSError):
                shutil.copymode(path, draft)
            write(file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if error.errno in _CANNOT_BE_REPLACED:
            return False
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
    return True
