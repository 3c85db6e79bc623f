"""The `scores` command."""

from datetime import date
from typing import TYPE_CHECKING

import click

from fetcher import __version__
from fetcher.cli import evaluators, options, results
from fetcher.cli.app import INCOMPLETE, App
from fetcher.cli.schedule import schedule_command

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation


@click.group("scores", cls=App, context_settings={"help_option_names": ["-h", "--help"]})
@options.directory
@click.version_option(__version__)
def main(directory: object) -> None:
    """Keep the benchmark scores that you choose by current.

    The boards are the [[leaderboard]] tables of freshness.toml.

    \b
    Example:
      scores -C path/to/repository refresh

    \b
    Exit codes: 0 nothing that --fail-on names, 1 findings (by default, a
    contradicted score), 2 bad input, 3 incomplete (a source was not read).
    """


@main.command()
@click.argument("url")
@click.option(
    "--table",
    type=click.IntRange(0),
    metavar="N",
    help="Make the [[leaderboard]] for this table. [default: the likeliest board]",
)
@options.fetching
@options.show_all
@options.reporting
def inspect(run: "Invocation", url: str, table: int | None) -> int:
    """Show a source's tables, and a [[leaderboard]] to start from.

    The source is an address or a local file: JSON, JSON Lines, YAML, CSV, Parquet, a zip of those,
    JavaScript, HTML or Markdown. Nothing is recorded, and no script is run.

    \b
    Example:
      scores inspect https://board.example/README.md --table 2
    """
    from fetcher.scores.inspect_source import inspect_source, inspection_json, inspection_text

    result = inspect_source(run.context, run.fetching, url, table)
    run.report(result, inspection_text, inspection_json)
    return INCOMPLETE if result.problem else 0


@main.command()
@options.dry_run
@options.fetching
@options.score_reporting
def collect(run: "Invocation") -> int:
    """Record the watched scores that the ledger lacks.

    A changed number supersedes the old one; the other scores are left as they are. By default the
    run sends at most 20 requests and ends within 1200 s.

    \b
    Example:
      scores collect --all
    """
    return _read_boards(run, refreshes=False)


@main.command()
@options.dry_run
@options.window
@options.fetching
@options.score_reporting
def refresh(run: "Invocation") -> int:
    """Collect, confirm the unchanged, and supersede the changed.

    A row that has left its board is marked missing. By default the run sends at most 40 requests
    and ends within 1800 s.

    \b
    Example:
      scores refresh --format json --output scores.json
    """
    return _read_boards(run, refreshes=True)


def _read_boards(run: "Invocation", refreshes: bool) -> int:
    from fetcher.scores.refresh import COLLECT, REFRESH, preview, read_boards
    from fetcher.scores.report import incomplete_if_empty
    from fetcher.scores.views import as_json, as_table, view_for
    from fetcher.scores.views.as_receipts import collected, refreshed
    from fetcher.settings.fail_on import SCORES

    fail_on = run.fail_on(SCORES, run.context.settings.scores.fail_on)
    job = (REFRESH if refreshes else COLLECT, run.options.get("in_window", False))
    if run.options["dry_run"]:
        return run.report_dry_run(lambda fetching: preview(run.context, fetching, *job))
    result = incomplete_if_empty(read_boards(run.context, run.fetching, *job))
    tasks = refreshed if refreshes else collected
    run.report(result, as_table.render, as_json.render, view_for, tasks=tasks)
    return run.exit_code(result.findings & fail_on)


@main.command()
@click.option(
    "--facts",
    type=options.FILE,
    metavar="FILE",
    help="Judge the scores in this JSON file, not the ledger's.",
)
@options.since
@options.score_reporting
def flag(run: "Invocation", since: date | None) -> int:
    """Judge the recorded scores as of a date, offline.

    It ranks the scores that can be compared, opens no connection and writes nothing.

    \b
    Example:
      scores flag --as-of 2027-02-01 --fail-on stale,contradicted
    """
    from fetcher.scores.facts_file import flag_facts
    from fetcher.scores.flag import flag
    from fetcher.scores.report import incomplete_if_empty
    from fetcher.scores.since import flag_since
    from fetcher.scores.views import as_json, as_table, view_for
    from fetcher.scores.views.as_receipts import flagged_facts, flagged_ledger
    from fetcher.settings.fail_on import SCORES

    fail_on = run.fail_on(SCORES, run.context.settings.scores.fail_on)
    facts = run.path("facts")
    if facts and since:
        raise click.UsageError("--facts and --since do not go together: a file has no history")
    if facts:
        result = flag_facts(run.context, facts, run.options["as_of"])
    else:
        result = flag_since(run.context, since) if since else flag(run.context)
        result = incomplete_if_empty(result)
    tasks = flagged_facts if facts else flagged_ledger
    run.report(result, as_table.render, as_json.render, view_for, tasks=tasks)
    return run.exit_code(result.findings & fail_on)


@main.command()
@click.argument("part", metavar="ID")
@options.reporting
def show(run: "Invocation", part: str) -> None:
    """Show one score's history and evidence.

    An ID is a subject's name, or any unambiguous part of a score's id.

    \b
    Example:
      scores show 3fa9c2
    """
    from fetcher.scores.show import history_json, history_text, show_score

    run.report(show_score(run.context, part), history_text, history_json)


for command in (
    *results.COMMANDS,
    evaluators.evaluator,
    evaluators.submit,
    schedule_command("scores"),
):
    main.add_command(command)
