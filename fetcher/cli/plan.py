"""`freshness plan …`."""

from pathlib import Path
from typing import Any

import click

from fetcher.cli import options, simulator
from fetcher.cli.plan_runs import exit_code, invocation


@click.group()
def plan() -> None:
    """Break follow-up work down, and try plans before they run. Nothing is enqueued.

    \b
    Example:
      freshness plan propose lark-2
    """


@plan.command()
@options.dated_as()
def patterns(**given: Any) -> None:
    """List the nine patterns, each with its success record.

    \b
    Example:
      freshness plan patterns --format json
    """
    from fetcher.plans import as_json, outcomes_view, uses

    run = invocation(given)
    run.report(uses.patterns(run.context), outcomes_view.patterns, as_json.patterns)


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
) -> int:
    """Choose a pattern for a finding, a score or a goal, and break the work down.

    An ID is an item's or a score's, or any unambiguous part of one. A goal file ends in .toml or
    .json. With neither, it plans all that is due. It works offline, from the recorded checks.

    \b
    Examples:
      freshness plan propose lark-2 --format json --output a.json
      freshness plan propose goal.toml --alternative b
      freshness plan propose --max-children 11
    """
    from fetcher.plans import as_json, as_table
    from fetcher.plans.propose import propose

    run = invocation(given, Path(part)) if part else invocation(given)
    result = propose(run.with_rules, part, alternative, pattern, max_children)
    run.report(result, as_table.proposal, as_json.proposal, tasks=lambda _, it: [it.task])
    return exit_code([result.task])


@plan.command()
@click.argument("file", type=options.FILE, metavar="PLAN")
@options.show_all
@options.dated_as("markdown", "outcomes", "receipt")
def preview(file: Path, **given: Any) -> None:
    """Check a plan, and list its tasks in order. It enqueues none.

    PLAN is the JSON that `propose` prints, or a breakdown that you wrote.

    \b
    Examples:
      freshness plan preview a.json --format markdown
      freshness plan preview a.json --format outcomes --output a.toml
    """
    from fetcher.plans import as_json, as_markdown, as_outcomes, as_table
    from fetcher.plans.preview import preview

    run = invocation(given, file)
    result = preview(run.context, file)
    views = {"markdown": as_markdown.render, "outcomes": as_outcomes.render}
    run.report(
        result,
        as_table.preview,
        as_json.preview,
        lambda name, _: views[name],
        tasks=lambda _, it: it.tasks,
    )


@plan.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="OUTCOMES...")
@options.dated_as("receipt")
def compare(files: tuple[Path, ...], **given: Any) -> int:
    """Rank two or three attempts at one goal by what their children achieved.

    Each file is one attempt's outcomes, as `preview --format outcomes` starts it. It exits 3 if
    an attempt has not ended.

    \b
    Example:
      freshness plan compare a.toml b.toml
    """
    from fetcher.plans import as_json, outcomes_view
    from fetcher.plans.compare import compare

    run = invocation(given, *files)
    result = compare(run.context, files)
    run.report(result, outcomes_view.ranking, as_json.ranking, tasks=lambda _, it: [it.task])
    return exit_code([result.task])


@plan.command()
@click.argument("file", type=options.FILE, metavar="FILE")
@click.option(
    "--expect-version",
    type=click.IntRange(0),
    metavar="N",
    help="Record only if the pattern's record is still at version N.",
)
@options.dated_as("receipt")
def record(file: Path, expect_version: int | None, **given: Any) -> int:
    """Add a use to its pattern's success record, once.

    FILE is an attempt's outcomes, the JSON that `compare` prints, or a success entry. It exits 3
    if only some attempts of a comparison could be recorded.

    \b
    Example:
      freshness plan record a.toml
    """
    from fetcher.cli.progress import TerminalProgress
    from fetcher.plans import as_json, outcomes_view
    from fetcher.plans.record import record

    run = invocation(given, file)
    result = record(run.context, file, expect_version, TerminalProgress().warn)
    run.report(result, outcomes_view.recording, as_json.recording, tasks=lambda _, it: it.tasks)
    return exit_code(result.tasks)


plan.add_command(simulator.simulate)
plan.add_command(simulator.gate)
plan.add_command(simulator.verify)
