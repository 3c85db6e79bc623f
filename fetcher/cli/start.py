"""Where the two programs start: they listen for Ctrl-C before they import anything slow."""

import os
import sys
from collections.abc import Callable

from fetcher.base import interrupts

_CRASHED = 2  # Python's own 1 would pass for findings


def freshness() -> None:
    def main() -> None:
        from fetcher.cli.freshness import main

        main()

    _run("freshness", main)


def scores() -> None:
    def main() -> None:
        from fetcher.cli.scores import main

        main()

    _run("scores", main)


def crash_message(error: BaseException) -> str:
    place, trace = "", error.__traceback__
    while trace:
        module = trace.tb_frame.f_globals.get("__name__", "")
        if module.startswith(("fetcher.", "policies.")):
            place = f" in {module}, line {trace.tb_lineno}"
        trace = trace.tb_next
    return f"internal error{place}: {error!r:.300}; this run says nothing of your project"


def _run(program: str, main: Callable[[], None]) -> None:
    try:
        try:
            interrupts.listen()
            for name in ("stdout", "stderr"):
                if getattr(sys, name) is None:  # closed, as by `>&-`
                    setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))
            main()
        finally:
            interrupts.ignore()
    except BaseException as end:  # an import can turn the interrupt into any other error
        code = interrupts.exit_code()
        if isinstance(end, SystemExit) and not code:
            raise
        try:
            if not isinstance(end, SystemExit):
                message = interrupts.MESSAGE if code else crash_message(end)
                print(f"{program}: {message}", file=sys.stderr, flush=True)
        finally:
            os._exit(code or _CRASHED)  # or the requests that were dropped would complain
