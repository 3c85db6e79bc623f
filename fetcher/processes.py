"""Waits for a user's command, and leaves nothing of it running."""

import os
import signal
import subprocess
from contextlib import suppress


def finish(process: subprocess.Popen[bytes], seconds: float) -> int | None:
    """The exit code, or None at the time limit. The process must lead a session of its own."""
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
