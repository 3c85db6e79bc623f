"""`freshness plan simulate`, `gate` and `verify`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from fetcher.cli import options
from fetcher.cli.app import FINDINGS
from fetcher.cli.plan_runs import exit_code, invocation


def _on_a_bundle(function: Callable[..., int]) -> click.Command:
    bundle = click.argument("bundle", type=options.FILE)
    regime = click.option(
        "--regime",
        type=click.Choice(["production", "read-only-planning"]),
        help="The horizon and thresholds. [default: the bundle's, else production]",
    )
    return click.command()(bundle(regime(options.dated_as("receipt")(function))))


@_on_a_bundle
def simulate(**given: Any) -> int:
    """Play a bundle's candidate plans out, and rank them.

    Nothing is run. It exits 1 if no plan is feasible.

    \b
    Example:
      freshness plan simulate fixtures/simulator/bundle.json
    """
    from fetcher.plans.simulate import simulate

    return _run(given, simulate)


@_on_a_bundle
def gate(**given: Any) -> int:
    """Compare what a step left behind with what was predicted.

    It exits 1 unless the decision on the clean observation is to continue.

    \b
    Example:
      freshness plan gate fixtures/simulator/bundle.json
    """
    from fetcher.plans.simulate import gate

    return _run(given, gate)


@_on_a_bundle
def verify(**given: Any) -> int:
    """Recompute a bundle's receipt, and audit the simulator's source.

    It exits 1 if the bundle's expected_receipt is not reproduced or a check fails, and 3 if
    the bundle has none.

    \b
    Example:
      freshness plan verify fixtures/simulator/bundle.json
    """
    from fetcher.plans.simulate import verify

    return _run(given, verify)


def _run(given: dict[str, Any], verb: Callable[..., Any]) -> int:
    from fetcher.output.terminal import plain
    from fetcher.plans import simulate_view
    from fetcher.plans.bundles import load

    run = invocation(given, given["bundle"])
    result = verb(load(run.context.root, given["bundle"], given["regime"]))
    task, as_json = result.task, partial(simulate_view.as_json, run.context.as_of)
    run.report(result, simulate_view.table, as_json, tasks=lambda *_: [task])
    if given["output_format"] == "json":  # which has no place for the reasons
        reasons = [f"{each.id} failed: {each.evidence}" for each in task.failed]
        for reason in (*reasons, *(f"{each.item}: {each.reason}" for each in task.unknowns)):
            click.echo(plain(reason), err=True)
    return FINDINGS if task.failed or not result.may_go_on else exit_code([task])
