"""The top of both commands, where every error becomes one message and an exit code."""

import atexit
import gc
import sys
from collections.abc import Sequence
from contextlib import closing
from inspect import signature
from typing import Any, NoReturn

import click

from fetcher.base import interrupts
from fetcher.base.errors import Blocked, FreshnessError
from fetcher.cli.start import crash_message
from fetcher.cli.streams import say

FINDINGS, BAD_INPUT, INCOMPLETE, INTERRUPTED = 1, 2, 3, 130
ARGUMENTS = "fetcher.arguments"
_OBJECTS_A_COLLECTION = 100_000  # most of ours live to the end, so the usual 700 finds little


class _Listed(click.Command):
    def get_short_help_str(self, limit: int = 45) -> str:
        """The whole first sentence, which click would cut to the line."""
        return super().get_short_help_str(sys.maxsize)


class Command(_Listed):
    """Its function gets the `Invocation`, and then those of its parameters that it names."""

    def invoke(self, ctx: click.Context) -> int:
        from fetcher.cli.invocation import Invocation  # slow to import, and `--help` needs none

        assert self.callback
        run = Invocation(ctx)
        _, *named = signature(self.callback).parameters
        try:
            with closing(run.progress):
                code = self.callback(run, **{name: ctx.params[name] for name in named})
        except Blocked as error:
            run.report_blocked(error)
            raise
        return code or (INCOMPLETE if run.has_failed_check else 0)


class Group(_Listed, click.Group):
    command_class = Command


class App(Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = [self.name, *args]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, args: Sequence[str] | None = None, *rest: Any, **extra: Any) -> NoReturn:
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        atexit.register(gc.freeze)  # or Python would look through every object once more
        try:
            code = super().main(args, self.name, standalone_mode=False)
        except SystemExit as end:
            # click's own 1, when the reader of its output has gone, must not pass for findings.
            sys.exit(BAD_INPUT if end.code == FINDINGS else end.code)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(BAD_INPUT)
        except click.ClickException as error:
            self._refuse(error.format_message())
        except (FreshnessError, OSError) as error:
            self._refuse(str(error))
        except MemoryError as error:
            error.__traceback__ = error.__context__ = None  # or their frames keep the memory
            self._refuse("an input is too large for the memory that this process may use")
        except click.Abort:
            # Import nothing here: an extension that was cut short cannot be loaded again.
            say(f"{self.name}: {interrupts.MESSAGE}")
            sys.exit(INTERRUPTED)
        except Exception as error:
            if interrupts.exit_code():
                raise  # an import can turn the interrupt into any other error
            self._refuse(crash_message(error))
        sys.exit(code or 0)

    def _refuse(self, message: str) -> NoReturn:
        from fetcher.output.terminal import plain

        say(f"{self.name}: {plain(message)}")
        sys.exit(BAD_INPUT)
