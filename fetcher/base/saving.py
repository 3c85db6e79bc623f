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
    """`write` is called once."""
    try:
        if _is_ordinary(path) and (draft := _draft_beside(path.resolve())):
            _replace(path.resolve(), draft, write)
        else:
            with path.open("w", encoding="utf-8", newline="") as file:
                write(file)
    except OSError as error:
        raise WriteError(name, error) from error


def _is_ordinary(path: Path) -> bool:
    if path.parent in _STREAMS:
        return False
    return not path.exists() or (path.is_file() and os.access(path, os.W_OK))


def _draft_beside(path: Path) -> Path | None:
    draft = path.with_name(f"{path.name}.partial")
    try:
        draft.touch()
    except OSError as error:
        if error.errno not in _CANNOT_BE_REPLACED:
            raise
        return None
    return draft


def _replace(path: Path, draft: Path, write: Writer) -> None:
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            with suppress(OSError):
                shutil.copymode(path, draft)
            write(file)
            file.flush()
            os.fsync(file.fileno())
        try:
            draft.replace(path)
        except OSError as error:
            if error.errno not in _CANNOT_BE_REPLACED:
                raise
            shutil.copyfile(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()
