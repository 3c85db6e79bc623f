"""Runs a user's command, and leaves nothing of it running."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fetcher.base.errors import InputError


def run(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    streams: tuple[Path, Path, Path],
    seconds: float,
) -> int | None:
    """The exit code, or None at the time limit. `streams` are stdin, stdout and stderr."""
    with (
        streams[0].open("rb") as stdin,
        streams[1].open("wb") as stdout,
        streams[2].open("wb") as stderr,
    ):
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"{command[0]}: cannot be run: {error.strerror}") from error
        return _finish(process, seconds)


def _finish(process: subprocess.Popen[bytes], seconds: float) -> int | None:
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):  # all of them have ended already
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
