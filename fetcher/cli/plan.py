"""`freshness plan …`."""

import click

from fetcher.cli import simulator


@click.group()
def plan() -> None:
    """Break follow-up work down, and try plans before they run. Nothing is enqueued.

    \b
    Example:
      freshness plan propose lark-2
    """


plan.add_command(simulator.simulate)
plan.add_command(simulator.gate)
plan.add_command(simulator.verify)
