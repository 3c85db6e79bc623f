"""The `schedule` of either command."""

from typing import Any

import click

from fetcher.cli import options

_HELP = """Print the proposal of a daily run, or a file that carries it out. It activates nothing.

\b
Examples:
  {program} schedule
  {program} schedule --format github > .github/workflows/{program}-daily.yml
"""


def schedule_command(program: str) -> click.Command:
    @click.command(help=_HELP.format(program=program))
    @options.schedule_reporting
    def schedule(**given: Any) -> None:
        from fetcher.cli.invocation import Invocation
        from fetcher.output import schedules
        from policies.base.schedules import DAILY_CHECK, DAILY_REFRESH

        run = Invocation(given)
        proposal = schedules.propose(
            run.context, DAILY_CHECK if program == "freshness" else DAILY_REFRESH
        )
        files = {"github": schedules.github, "cron": schedules.cron, "systemd": schedules.systemd}
        run.report(proposal, schedules.table, schedules.as_json, lambda name, _: files[name])

    return schedule
