"""`scores evaluator …` and `scores submit`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetcher.cli import options
from fetcher.cli.app import FINDINGS, Command, Group

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation


class _WithCommand(Command):
    """Takes all that follows `--` as `command`, so that an ID before it can be left out."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.allow_extra_args = True
        is_wrong = super().parse_args(ctx, args[:split]) or not args[split + 1 :]
        if is_wrong and not ctx.resilient_parsing:  # shell completion parses half a line
            raise click.UsageError("give the implementation after `--`: conform [ID] -- COMMAND…")
        ctx.params["command"] = args[split + 1 :]
        return []


@click.group(cls=Group)
def evaluator() -> None:
    """Freeze, publish, watch and withdraw evaluator releases.

    An ID is a release's id@version, or any unambiguous part of it.

    \b
    Example:
      scores evaluator add release.json
    """


@evaluator.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--bundle", type=options.FILE, metavar="PATH", help="Read the source bundle from here."
)
@options.verb_reporting
def add(run: "Invocation", file: Path) -> None:
    """Freeze a release and its source bundle, as a draft.

    \b
    Example:
      scores evaluator add release.json
    """
    from fetcher.evaluators import receipts, releases, views

    result = releases.add(run.context, run.context.root / file, run.path("bundle"))
    run.report(result, views.addition, views.as_json, tasks=receipts.added)


@evaluator.command("list")
@click.argument("part", metavar="[ID]", required=False)
@options.reporting
def list_releases(run: "Invocation", part: str | None) -> None:
    """List releases, and rank their comparable results.

    \b
    Example:
      scores evaluator list --format json
    """
    from fetcher.evaluators import releases, views

    run.report(releases.list_releases(run.context, part), views.releases, views.as_json)


@evaluator.command(cls=_WithCommand)
@click.argument("part", metavar="[ID] -- COMMAND...", required=False)
@click.option(
    "--time-limit",
    type=options.seconds,
    default="60",
    show_default=True,
    metavar="S",
    help="Seconds for one fixture.",
)
@options.sandboxing
@options.verb_reporting
def conform(run: "Invocation", part: str | None, command: list[str], time_limit: float) -> int:
    """Run an implementation on the fixtures; a pass publishes.

    COMMAND runs once for each fixture, in a sandbox with no network, environment or home folder,
    and the project read-only. It gets the input on stdin, and its path in place of {input}, and
    prints a summary. A failed fixture gives exit code 1.

    \b
    Example:
      scores evaluator conform shot-scores@0.1 -- python3 bundle/evaluate.py
    """
    from fetcher.evaluators import receipts, views
    from fetcher.evaluators.conform import Implementation, conform

    result = conform(run.context, part, Implementation(command, run.access, time_limit))
    run.report(result, views.conformance, views.as_json, tasks=receipts.conformed)
    return FINDINGS if result.outcome == "failed" else 0


@evaluator.command()
@click.argument("part", metavar="[ID]", required=False)
@options.fetching
@options.verb_reporting
def check(run: "Invocation", part: str | None) -> int:
    """Report a contract or definition that was edited in place.

    A document is compared with the bundle's copy, or else with its first reading. An edit gives
    exit code 1, and a document that was not read gives 3.

    \b
    Example:
      scores evaluator check
    """
    from fetcher.evaluators import receipts, views
    from fetcher.evaluators.check import check, findings

    result = check(run.context, run.fetching, part)
    run.report(result, views.documents, views.as_json, tasks=receipts.checked)
    return run.exit_code(findings(result) & {"edited", "incomplete"})


@evaluator.command()
@click.argument("part", metavar="ID")
@click.option("--reason", metavar="TEXT", help="Why; it is kept with the release.")
@options.verb_reporting
def withdraw(run: "Invocation", part: str, reason: str | None) -> None:
    """Close a release for good, and keep all its results.

    \b
    Example:
      scores evaluator withdraw shot-scores@0.1 --reason "replaced by 0.2"
    """
    from fetcher.evaluators import receipts, releases, views

    result = releases.withdraw(run.context, part, reason)
    run.report(result, views.withdrawal, views.as_json, tasks=receipts.withdrawn)


@click.command(cls=Command)
@click.argument("summary", type=options.FILE)
@options.verb_reporting
def submit(run: "Invocation", summary: Path) -> None:
    """Record the counts and values of an evaluator's summary.

    The release that it names must be published. The file itself is not kept.

    \b
    Example:
      scores submit summary.json
    """
    from fetcher.evaluators import receipts, views
    from fetcher.evaluators.submit import submit

    result = submit(run.context, run.context.root / summary)
    run.report(result, views.submission, views.as_json, tasks=receipts.submitted)
