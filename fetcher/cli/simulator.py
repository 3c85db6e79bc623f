"""`freshness plan simulate`, `gate` and `verify`."""

from collections.abc import Callable
from typing import Any

import click

from fetcher.cli import options
from fetcher.cli.app import FINDINGS


def _on_a_bundle(function: Callable[..., int]) -> click.Command:
    bundle = click.argument("bundle", type=options.FILE)
    regime = click.option(
        "--regime",
        type=click.Choice(["production", "read-only-planning"]),
        help="The horizon and thresholds. [default: the bundle's, else production]",
    )
    return click.command()(bundle(regime(options.printing_as("receipt")(function))))


@_on_a_bundle
def simulate(**given: Any) -> int:
    """Play a bundle's candidate plans out, and rank them.

    Nothing is run. It exits 1 if no plan is feasible.

    \b
    Example:
      freshness plan simulate fixtures/simulator/bundle.json
    """
    from fetcher.verbs.simulate import simulate

    return _run(given, simulate, lambda result: result.ranking.recommended_sequence_id)


@_on_a_bundle
def gate(**given: Any) -> int:
    """Compare what a step left behind with what was predicted.

    It exits 1 unless the decision on the clean observation is to continue.

    \b
    Example:
      freshness plan gate fixtures/simulator/bundle.json
    """
    from fetcher.verbs.simulate import gate

    return _run(given, gate, lambda result: result.observations[0].decision == "continue")


@_on_a_bundle
def verify(**given: Any) -> int:
    """Recompute a bundle's receipt, and audit the simulator's source.

    It exits 1 if the bundle's expected_receipt is not reproduced, or a check fails.

    \b
    Example:
      freshness plan verify fixtures/simulator/bundle.json
    """
    from fetcher.verbs.simulate import verify

    return _run(given, verify, lambda result: True)


def _run(given: dict[str, Any], verb: Callable[..., Any], may_go_on: Callable[..., object]) -> int:
    from fetcher.cli.invocation import Invocation
    from fetcher.reports import simulator
    from fetcher.reports.page import plain
    from fetcher.verbs.simulate import load

    run = Invocation(given)
    bundle, output = run.context.root / given["bundle"], run.path("output")
    if output and output.resolve() == bundle.resolve():
        raise click.UsageError(f"--output: {output} is the bundle itself; name another file")
    result = verb(load(bundle, given["regime"]))
    run.report(result, simulator.table, simulator.as_json, tasks=simulator.tasks)
    failed = [check for check in result.checks if check.result == "fail"]
    # The JSON has no place for the checks.
    for check in failed if given["output_format"] == "json" else ():
        click.echo(f"Failed: {check.id}: {plain(check.evidence)}", err=True)
    return 0 if may_go_on(result) and not failed else FINDINGS
