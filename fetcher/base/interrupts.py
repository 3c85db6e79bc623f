"""Ctrl-C and SIGTERM, as one `KeyboardInterrupt` that waits for what must not be cut short."""

import os
import signal
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

MESSAGE = "interrupted; what was recorded is kept"
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PATIENCE_SECONDS = 1  # wrappers pass a signal on, so one key press may well arrive twice

_received = 0
_received_at = 0.0
_is_postponed = False


def listen() -> None:
    sys.unraisablehook = _send_again_if_swallowed
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)


def ignore() -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def exit_code() -> int:
    """As a shell gives it for the signal; 0 if none came."""
    return _received and 128 + _received


@contextmanager
def postponed() -> Iterator[None]:
    """The block runs to its end, and only then does a signal stop the command."""
    global _is_postponed
    before, _is_postponed = _is_postponed, True
    try:
        yield
    finally:
        _is_postponed = before
    if _received and not before:
        raise KeyboardInterrupt


def _stop(number: int, _: object) -> None:
    global _received, _received_at
    if not _received:
        _received, _received_at = number, time.monotonic()
        warnings.simplefilter("ignore")  # about what is left half done, such as a coroutine
        if not _is_postponed:
            raise KeyboardInterrupt
    elif time.monotonic() - _received_at > _PATIENCE_SECONDS:
        os._exit(exit_code())


def _send_again_if_swallowed(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a finalizer, and would go on."""
    global _received
    if unraisable.exc_type is KeyboardInterrupt:
        from threading import Timer

        number, _received = _received, 0
        Timer(0.01, os.kill, (os.getpid(), number)).start()
    elif not _received:
        sys.__unraisablehook__(unraisable)
