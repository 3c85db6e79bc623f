"""`freshness plan …`."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fetcher.base.errors import InputError
from fetcher.cli import options
from fetcher.cli.app import FINDINGS, INCOMPLETE, Group

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation
    from policies.receipts.envelope import Task


@click.group(cls=Group)
def plan() -> None:
    """Break follow-up work down, and try plans before they run. Nothing is enqueued.

    \b
    Example:
      freshness plan propose lark-2
    """


@plan.command()
@options.dated_as()
def patterns(run: "Invocation") -> None:
    """List the nine patterns, each with its success record.

    \b
    Example:
      freshness plan patterns --format json
    """
    from fetcher.plans.patterns import as_json, as_table, patterns

    run.report(patterns(run.context), as_table, as_json)


@plan.command()
@click.argument("part", required=False, metavar="[ID|GOAL_FILE]")
@click.option(
    "--alternative",
    default="a",
    show_default=True,
    metavar="LETTER",
    help="The attempt's label. Each letter tries another shape.",
)
@click.option(
    "--pattern", default="any", metavar="NAME", help="Use this pattern, whether or not it applies."
)
@click.option(
    "--max-children",
    type=click.IntRange(1, 12),
    default=6,
    show_default=True,
    metavar="N",
    help="Fold the plan into at most N children.",
)
@options.show_all
@options.reporting_as("receipt")
def propose(
    run: "Invocation", part: str | None, alternative: str, pattern: str, max_children: int
) -> int:
    """Choose a pattern for a finding, a score or a goal, and break the work down.

    An ID is an item's or a score's, or any unambiguous part of one. A goal file ends in .toml or
    .json. With neither, it plans all that is due. It works offline, from the recorded checks.
    With --all it also gives the pattern, the budget and the stop rules.

    \b
    Examples:
      freshness plan propose lark-2 --format json --output a.json
      freshness plan propose goal.toml --alternative b
      freshness plan propose --max-children 11
    """
    from fetcher.plans.propose import as_json, as_table, propose

    _guard_output(run, [Path(part)] if part else [])
    result = propose(run.with_rules, part, alternative, pattern, max_children)
    run.report(result, as_table, as_json, tasks=lambda _, it: [it.task])
    return _exit_code([result.task])


@plan.command()
@click.argument("file", type=options.FILE, metavar="PLAN")
@options.show_all
@options.dated_as("markdown", "outcomes", "receipt")
def preview(run: "Invocation", file: Path) -> None:
    """Check a plan, and list its tasks in order. It enqueues none.

    PLAN is the JSON that `propose` prints, or a breakdown that you wrote.

    \b
    Examples:
      freshness plan preview a.json --format markdown
      freshness plan preview a.json --format outcomes --output a.toml
    """
    from fetcher.plans.preview import as_json, as_markdown, as_outcomes, as_table, preview

    _guard_output(run, [file])
    result = preview(run.context, file)
    views = {"markdown": as_markdown, "outcomes": as_outcomes}
    run.report(result, as_table, as_json, lambda name, _: views[name], tasks=lambda _, it: it.tasks)


@plan.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="OUTCOMES...")
@options.dated_as("receipt")
def compare(run: "Invocation", files: tuple[Path, ...]) -> int:
    """Rank two or three attempts at one goal by what their children achieved.

    Each file is one attempt's outcomes, as `preview --format outcomes` starts it. It exits 3 if
    an attempt has not ended.

    \b
    Example:
      freshness plan compare a.toml b.toml
    """
    from fetcher.plans.compare import as_json, as_table, compare

    _guard_output(run, files)
    result = compare(run.context, files)
    run.report(result, as_table, as_json, tasks=lambda _, it: [it.task])
    return _exit_code([result.task])


@plan.command()
@click.argument("file", type=options.FILE, metavar="FILE")
@click.option(
    "--expect-version",
    type=click.IntRange(0),
    metavar="N",
    help="Record only if the pattern's record is still at version N.",
)
@options.dated_as("receipt")
def record(run: "Invocation", file: Path, expect_version: int | None) -> int:
    """Add a use to its pattern's success record, once.

    FILE is an attempt's outcomes, the JSON that `compare` prints, or a success entry. It exits 3
    if only some attempts of a comparison could be recorded.

    \b
    Example:
      freshness plan record a.toml
    """
    from fetcher.plans.record import as_json, as_table, record

    _guard_output(run, [file])
    result = record(run.context, file, expect_version, run.progress.warn)
    run.report(result, as_table, as_json, tasks=lambda _, it: it.tasks)
    return _exit_code(result.tasks)


def _on_a_bundle(function: Callable[..., int]) -> click.Command:
    bundle = click.argument("bundle", type=options.FILE)
    regime = click.option(
        "--regime",
        type=click.Choice(["production", "read-only-planning"]),
        help="The horizon and thresholds. [default: the bundle's, else production]",
    )
    return plan.command()(bundle(regime(options.dated_as("receipt")(function))))


@_on_a_bundle
def simulate(run: "Invocation") -> int:
    """Play candidate plans out, and rank them.

    BUNDLE is the JSON that `propose` prints, whose alternatives are ranked, or a bundle that you
    wrote. Nothing is run. It exits 1 if no plan is feasible.

    \b
    Examples:
      freshness plan simulate a.json
      freshness plan simulate fixtures/simulator/bundle.json
    """
    from fetcher.plans.simulate import simulate

    return _run(run, simulate)


@_on_a_bundle
def gate(run: "Invocation") -> int:
    """Compare what a step left behind with what was predicted.

    It exits 1 unless the decision on the clean observation is to continue.

    \b
    Example:
      freshness plan gate fixtures/simulator/bundle.json
    """
    from fetcher.plans.simulate import gate

    return _run(run, gate)


@_on_a_bundle
def verify(run: "Invocation") -> int:
    """Recompute a bundle's receipt, and audit the simulator's source.

    It exits 1 if the bundle's expected_receipt is not reproduced or a check fails, and 3 if
    the bundle has none.

    \b
    Example:
      freshness plan verify fixtures/simulator/bundle.json
    """
    from fetcher.plans.simulate import verify

    return _run(run, verify)


def _run(run: "Invocation", command: Callable[..., Any]) -> int:
    from fetcher.output.terminal import plain
    from fetcher.plans.simulate import as_json, as_table, load

    _guard_output(run, [run.options["bundle"]])
    result = command(load(run.context.root, run.options["bundle"], run.options["regime"]))
    task = result.task
    run.report(result, as_table, partial(as_json, run.context.as_of), tasks=lambda *_: [task])
    if run.options["output_format"] == "json":  # which has no place for the reasons
        reasons = [f"{each.id} failed: {each.evidence}" for each in task.failed]
        for reason in (*reasons, *(f"{each.item}: {each.reason}" for each in task.unknowns)):
            click.echo(plain(reason), err=True)
    return FINDINGS if task.failed or not result.may_continue else _exit_code([task])


def _guard_output(run: "Invocation", inputs: Iterable[Path]) -> None:
    if (output := run.path("output")) and output.exists():
        if run.options["output_format"] == "outcomes":
            raise InputError(f"--output: {output} exists, and may be filled in; name a new file")
        if any(output.resolve() == (run.context.root / each).resolve() for each in inputs):
            raise InputError(f"--output: {output} is also read; name another file")


def _exit_code(tasks: Iterable["Task"]) -> int:
    return INCOMPLETE if any(each.unknowns or each.failed for each in tasks) else 0
