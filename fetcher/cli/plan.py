"""`freshness plan …`."""

import click


@click.group()
def plan() -> None:
    """Break follow-up work down, and try plans before they run. Nothing is enqueued.

    \b
    Example:
      freshness plan propose lark-2
    """
