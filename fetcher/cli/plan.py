"""`freshness plan …`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fetcher.cli import options, simulator
from fetcher.cli.app import INCOMPLETE
from fetcher.errors import InputError

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation


@click.group()
def plan() -> None:
    """Break follow-up work down, and try plans before they run. Nothing is enqueued.

    \b
    Example:
      freshness plan propose lark-2
    """


def _invocation(given: dict[str, Any], inputs: Iterable[Path] = ()) -> "Invocation":
    from fetcher.cli.invocation import Invocation

    run = Invocation(given)
    if (output := run.path("output")) and output.exists():
        if given["output_format"] == "outcomes":
            raise InputError(f"--output: {output} exists, and may be filled in; name a new file")
        if any(output.resolve() == (run.context.root / each).resolve() for each in inputs):
            raise InputError(f"--output: {output} is also read; name another file")
    return run


@plan.command()
@options.reporting_as("receipt")
def patterns(**given: Any) -> None:
    """List the nine patterns, each with its success record.

    \b
    Example:
      freshness plan patterns --format json
    """
    from fetcher.reports import plan_results, plans_json
    from fetcher.verbs.plans import uses

    run = _invocation(given)
    run.report(
        uses.patterns(run.context), plan_results.patterns, plans_json.patterns, tasks=uses.tasks
    )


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
    part: str | None, alternative: str, pattern: str, max_children: int, **given: Any
) -> None:
    """Choose a pattern for a finding, a score or a goal, and break the work down.

    An ID is an item's or a score's, or any unambiguous part of one. A goal file ends in .toml or
    .json. With neither, it plans all that is due. It works offline, from the recorded checks.

    \b
    Examples:
      freshness plan propose lark-2 --format json --output a.json
      freshness plan propose goal.toml --alternative b
      freshness plan propose --max-children 11
    """
    from fetcher.reports import plans_json, plans_table
    from fetcher.verbs.plans.propose import propose

    run = _invocation(given, [Path(part)] if part else [])
    result = propose(run.gated, part, alternative, pattern, max_children)
    run.report(result, plans_table.proposal, plans_json.proposal, tasks=lambda it: [it.task])


@plan.command()
@click.argument("file", type=options.FILE, metavar="PLAN")
@options.show_all
@options.reporting_as("markdown", "outcomes", "receipt")
def preview(file: Path, **given: Any) -> None:
    """Check a plan, and list its tasks in order. It enqueues none.

    PLAN is the JSON that `propose` prints, or a breakdown that you wrote.

    \b
    Examples:
      freshness plan preview a.json --format markdown
      freshness plan preview a.json --format outcomes --output a.toml
    """
    from fetcher.reports import plans_json, plans_table
    from fetcher.verbs.plans.preview import preview

    run = _invocation(given, [file])
    result = preview(run.context, file)
    run.report(result, plans_table.preview, plans_json.preview, "plans", tasks=lambda it: it.tasks)


@plan.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="OUTCOMES...")
@options.reporting_as("receipt")
def compare(files: tuple[Path, ...], **given: Any) -> None:
    """Rank two or three attempts at one goal by what their children achieved.

    Each file is one attempt's outcomes, as `preview --format outcomes` starts it.

    \b
    Example:
      freshness plan compare a.toml b.toml
    """
    from fetcher.reports import plan_results, plans_json
    from fetcher.verbs.plans.compare import compare

    run = _invocation(given, files)
    result = compare(run.context, files)
    run.report(result, plan_results.ranking, plans_json.ranking, tasks=lambda it: [it.task])


@plan.command()
@click.argument("file", type=options.FILE, metavar="FILE")
@click.option(
    "--expect-version",
    type=click.IntRange(0),
    metavar="N",
    help="Record only if the pattern's record is still at version N.",
)
@options.reporting_as("receipt")
def record(file: Path, expect_version: int | None, **given: Any) -> int:
    """Add a use to its pattern's success record, once.

    FILE is an attempt's outcomes, the JSON that `compare` prints, or a success entry. It exits 3
    if only some attempts of a comparison could be recorded.

    \b
    Example:
      freshness plan record a.toml
    """
    from fetcher.cli.progress import TerminalProgress
    from fetcher.reports import plan_results, plans_json
    from fetcher.verbs.plans.record import record

    run = _invocation(given, [file])
    result = record(run.context, file, expect_version, TerminalProgress().warn)
    run.report(result, plan_results.recording, plans_json.recording, tasks=lambda it: it.tasks)
    return INCOMPLETE if result.unknowns else 0


plan.add_command(simulator.simulate)
plan.add_command(simulator.gate)
plan.add_command(simulator.verify)
