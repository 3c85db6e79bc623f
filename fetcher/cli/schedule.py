"""The `schedule` of either command."""

from typing import TYPE_CHECKING

import click

from fetcher.cli import options
from fetcher.cli.app import Command

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation

_HELP = """Print the proposal of a daily run, or a file that carries it out. It activates nothing.

\b
Examples:
  {program} schedule
  {program} schedule --format github > .github/workflows/{program}-daily.yml
"""


def schedule_command(program: str) -> click.Command:
    @click.command(cls=Command, help=_HELP.format(program=program))
    @options.reporting_as("github", "cron", "systemd")
    def schedule(run: "Invocation") -> None:
        from fetcher.output import schedules
        from policies.base.schedules import DAILY_CHECK, DAILY_REFRESH

        proposal = schedules.propose(
            run.context, DAILY_CHECK if program == "freshness" else DAILY_REFRESH
        )
        files = {"github": schedules.github, "cron": schedules.cron, "systemd": schedules.systemd}
        run.report(proposal, schedules.table, schedules.as_json, lambda name, _: files[name])

    return schedule
