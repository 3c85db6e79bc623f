"""Where the two programs start: they listen for Ctrl-C before they import anything slow."""

import os
import sys
from importlib import import_module

from fetcher import interrupts


def freshness() -> None:
    _run("freshness")


def scores() -> None:
    _run("scores")


def _run(program: str) -> None:
    try:
        try:
            interrupts.listen()
            for name in ("stdout", "stderr"):
                if getattr(sys, name) is None:  # closed, as by `>&-`
                    setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))
            import_module(f"fetcher.cli.{program}").main()
        finally:
            interrupts.ignore()
    except BaseException as end:  # an import can turn the interrupt into any other error
        if not interrupts.exit_code():
            raise
        try:
            if not isinstance(end, SystemExit):
                print(f"{program}: {interrupts.MESSAGE}", file=sys.stderr, flush=True)
        finally:
            os._exit(interrupts.exit_code())  # or the requests that were dropped would complain
