"""The `freshness` command."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetcher import __version__
from fetcher.cli import options
from fetcher.cli.app import FINDINGS, INCOMPLETE, App
from fetcher.cli.ledger import ledger
from fetcher.cli.plan import plan
from fetcher.cli.schedule import schedule_command

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation


@click.group("freshness", cls=App, context_settings={"help_option_names": ["-h", "--help"]})
@options.directory
@click.version_option(__version__)
def main(directory: object) -> None:
    """Tell what a project relies on that has gone stale, and prove it.

    \b
    Start here, in your repository:
      freshness list     what it found, and what it skipped and why
      freshness check    read upstream, record the answers, and report

    Exit codes: 0 passed, 1 findings that --fail-on names, 2 bad input, 3 incomplete (something
    could not be told).
    """


@main.command()
@options.directory
def init(run: "Invocation") -> None:
    """Discover pins, and write a commented freshness.toml.

    \b
    Example:
      freshness init
    """
    from fetcher.items.init import init
    from fetcher.items.views.listing import render_init

    run.write(render_init(init(run.context), run.layout))


@main.command("list")
@options.direct
@options.production
@options.scan_reporting
def list_items(run: "Invocation") -> int:
    """List what is watched and what is skipped, with file and line.

    \b
    Example:
      freshness list --format json
    """
    from fetcher.items.scan import scan
    from fetcher.items.views import as_json, listing, receipts_of, view_for

    result = scan(run.with_rules)
    run.report(result, listing.render, as_json.scan, view_for, tasks=receipts_of)
    return INCOMPLETE if result.unreadable else 0


@main.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--due", is_flag=True, help="Read only what is due or flagged.")
@click.option(
    "--changed-since", metavar="REF", help="Only what the project adds to a git revision."
)
@click.option(
    "--trust-new-settings",
    is_flag=True,
    help="With --changed-since: judge by this freshness.toml, and not by the revision's.",
)
@options.dry_run
@options.window
@options.direct
@options.production
@options.fetching
@options.failing_on_items
@options.failing
@options.scan_reporting
def check(
    run: "Invocation", ids: tuple[str, ...], due: bool, changed_since: str | None, in_window: bool
) -> int:
    """Read upstream, record what it says, and report.

    An ID is a name, or any unambiguous part of an item's id. The run announces its cap on
    requests, which grows with the project, and ends within 1200 s. The answers are kept in
    .freshness/, for `scan`, `show` and `fix`.

    By default it fails on tombstone (vulnerable, ended or ruled out), replace (deprecated, with a
    successor), ask_owner (someone has to decide), deprecated_upstream and incomplete. A newer
    release alone is `refresh`, and does not fail it.

    \b
    Examples:
      freshness check
      freshness check httpx --max-fetches 5
      freshness check --changed-since origin/main --format markdown
      freshness check --due --fail-on advisory,license_changed
    """
    from fetcher.items.check import Selection, check, preview
    from fetcher.items.views import as_json, as_table, receipts_of, view_for

    if run.options["trust_new_settings"] and changed_since is None:
        raise click.UsageError("--trust-new-settings goes with --changed-since")
    is_own = changed_since is None or run.options["trust_new_settings"]
    context = run.with_rules if is_own else run.with_rules_of_base(changed_since or "")
    selection = Selection(ids, due, changed_since, in_window)
    if run.options["dry_run"]:
        return run.report_dry_run(lambda fetching: preview(context, fetching, selection))
    result = check(context, run.fetching, selection)
    to_json = partial(as_json.scan, only_failing=run.options["failing"])
    run.report(result, as_table.render, to_json, view_for, tasks=receipts_of)
    return run.exit_code(result.failures)


@main.command()
@click.argument("things", nargs=-1, required=True, metavar="THING...")
@options.fetching
@options.failing_on_items
@options.dated_as("markdown", "sarif", "csv", "ics", "html")
def ask(run: "Invocation", things: tuple[str, ...]) -> int:
    """Tell whether packages, images or models are safe to use.

    A THING is name==1.2.3 (PyPI), name@1.2.3 (npm), a purl, image:tag or a model's id. With no
    version, the newest release is judged. It needs no project and records nothing. In a project,
    freshness.toml applies, and private names are not sent.

    \b
    Examples:
      freshness ask httpx==0.27.0 left-pad@1.3.0 gpt-4o python:3.9-slim
      freshness ask pkg:cargo/serde --format json
    """
    from fetcher.items.ask import ask
    from fetcher.items.views import as_json, as_table, view_for
    from fetcher.settings.file import project_of

    run.options["show_all"] = True  # each thing is named, and there is no record to show later
    context = run.context_in(project_of(run.root) or run.root, run.path("baseline"))
    result = ask(context, run.fetching, things, run.root)
    run.report(result, as_table.render, as_json.scan, view_for)
    return run.exit_code(result.failures)


@main.command()
@click.argument("folders", nargs=-1, required=True, metavar="DIR...", type=options.FILE)
@options.direct
@options.production
@options.fetching
@options.failing_on_items
@options.failing
@options.dated_as("markdown", "html")
def fleet(run: "Invocation", folders: tuple[Path, ...]) -> int:
    """Check many repositories in one run, and tell who uses what.

    Each has its own settings, ledger and private names, and no address is read twice. The cap is
    by default the sum of theirs. One that cannot be checked makes the run incomplete. A baseline
    is looked for in each repository.

    \b
    Example:
      freshness fleet repos/*/ --format html --output fleet.html
    """
    from fetcher.items.fleet import views
    from fetcher.items.fleet.run import fleet
    from fetcher.settings.fail_on import FRESHNESS

    run.fail_on(FRESHNESS, None)  # a mistake in it is no repository's fault
    run.guard_output(folders)
    result = fleet(run.root, folders, run.context_in, run.fetching, run.as_of)
    if (chosen := run.options["output_format"]) == "json":
        run.write(views.as_json(result, run.options["failing"]))
    else:
        run.write(views.view_for(chosen)(result, run.layout))
    return run.exit_code(result.failures)


@main.command()
@options.since
@options.direct
@options.production
@options.failing_on_items
@options.failing
@options.scan_reporting
def scan(run: "Invocation", since: date | None) -> int:
    """Judge the recorded checks as of a date, offline.

    It opens no connection and writes nothing.

    \b
    Example:
      freshness scan --as-of 2026-11-01 --format json
    """
    from fetcher.items.scan import scan
    from fetcher.items.since import scan_since
    from fetcher.items.views import as_json, as_table, receipts_of, view_for

    result = scan_since(run.with_rules, since) if since else scan(run.with_rules)
    to_json = partial(as_json.scan, only_failing=run.options["failing"])
    run.report(result, as_table.render, to_json, view_for, tasks=receipts_of)
    return run.exit_code(result.failures)


@main.command()
@click.argument("part", metavar="ID")
@options.reporting
def show(run: "Invocation", part: str) -> None:
    """Show one item's history and evidence.

    An ID is a name, or any unambiguous part of an item's id.

    \b
    Example:
      freshness show httpx
    """
    from fetcher.items.show_item import as_json, as_table, show_item

    run.report(show_item(run.with_rules, part), as_table, as_json)


@main.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@options.direct
@options.failing_on_items
@options.reporting
def fix(run: "Invocation", ids: tuple[str, ...]) -> None:
    """Print a patch for what fails the run, or for the given items.

    It works offline, from the recorded checks, and edits nothing. The patch goes to stdout. The
    package managers' commands, and what was left and why, go to stderr.

    \b
    Examples:
      freshness fix | git apply
      freshness fix actions/checkout --output checkout.patch
    """
    from fetcher.cli.streams import say
    from fetcher.items.fix import views
    from fetcher.items.fix.run import fix

    result = fix(run.with_rules, ids)
    run.report(result, views.as_diff, views.as_json)
    if run.options["output_format"] == "table":
        say(click.unstyle(views.summary(result, run.layout)).rstrip("\n"))


@main.command()
@options.fetching
@options.reporting_as("markdown", "html", "receipt")
def replacements(run: "Invocation") -> int:
    """Read the replacements that notices name, and propose a trial of each.

    It works from the recorded checks, and follows the chain where a replacement is itself on its
    way out. A model is compared with its successor and with live alternatives: price, context, end
    and recorded scores. By default it sends at most 30 requests, plus what the providers need.

    \b
    Example:
      freshness replacements --format json
    """
    from fetcher.items.replacements import replacements
    from fetcher.items.replacements_views import as_json, as_receipt, as_table, view_for
    from fetcher.scores.model_boards import recorded_boards

    result = replacements(run.context, run.fetching, recorded_boards)
    run.report(result, as_table, as_json, view_for, tasks=as_receipt)
    return INCOMPLETE if result.unknowns else 0


@main.command()
@click.argument("part", metavar="ID")
@options.verb_reporting
def tombstone(run: "Invocation", part: str) -> None:
    """Record that a version must not be used again, if the evidence covers it.

    The record goes into freshness-tombstones.jsonl. Commit that file, and the version fails every
    scan, even offline and with no ledger.

    \b
    Example:
      freshness tombstone dashwick@2.7.1
    """
    from fetcher.items import tombstone

    result = tombstone.tombstone(run.context, part)
    run.report(result, tombstone.as_table, tombstone.as_json, tasks=tombstone.as_receipt)


@main.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.fetching
@options.dated_as("markdown")
def doctor(run: "Invocation", names: tuple[str, ...]) -> int:
    """Find out which built-in sources have moved or changed shape.

    Each index, database, vendor page, catalogue and preset is asked one question whose answer is
    known. A NAME is any part of a source's name. It records nothing, and exits with 1 if a source
    has moved or changed, and with 3 if one could not be reached.

    \b
    Examples:
      freshness doctor
      freshness doctor openai litellm
    """
    from fetcher.doctor import views
    from fetcher.doctor.run import doctor

    result = doctor(run.context, run.fetching, names)
    run.report(result, views.as_table, views.as_json, lambda *_: views.as_markdown)
    return FINDINGS if result.has_findings else INCOMPLETE if result.is_incomplete else 0


@main.command()
@options.fetching
@options.dated
def mcp(run: "Invocation") -> None:
    """Serve ask, check and fix to a coding agent, on stdio.

    The limits hold for each call, and no call can raise them or leave this folder. It needs the
    extra `mcp`.

    \b
    Example:
      freshness mcp -C path/to/repository --max-fetches 500
    """
    from importlib.util import find_spec

    if not find_spec("mcp"):
        raise click.UsageError("this needs the extra `mcp`; run `pip install 'mcp>=2.4,<3'`")
    from fetcher.items.mcp.server import server

    server(run.root, run.context_in, run.fetching).run("stdio")


main.add_command(ledger)
main.add_command(plan)
main.add_command(schedule_command("freshness"))
