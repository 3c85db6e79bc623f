"""The `scores` commands for result files and our own runs."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetcher.cli import options
from fetcher.cli.app import Command

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation

_REPORTERS = ["vendor", "paper", "leaderboard", "community", "our_run"]


def _pair(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise ValueError(f"{text!r} is not FIELD=VALUE")
    return name, value


def _amount(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(f"{text!r} is not a number of 0 or more")
    return float(text)


def _factor(text: str) -> float:
    if not _amount(text):
        raise ValueError("give a number above 0")
    return float(text)


def _share(text: str) -> float:
    share = float(f"{text[:-1].strip()}e-2") if text.endswith("%") else float(text)
    if not 0 <= share < 1:
        raise ValueError(f"{text!r} is not a share below 100%; write 5% or 0.05")
    return share


def _setup(help: str) -> Callable[[options.F], options.F]:
    return click.option("--setup", type=_pair, multiple=True, metavar="FIELD=VALUE", help=help)


_scale = click.option(
    "--scale", type=_factor, metavar="N", help="A factor: 100 turns 0.798 into 79.8."
)


@click.command("import", cls=Command)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.FILE)
@click.option("--subject", metavar="NAME", help="What was scored, if not what the file says.")
@click.option(
    "--reported-by",
    type=click.Choice(_REPORTERS),
    help="Whose numbers they are. Give our_run for your own.",
)
@click.option(
    "--benchmark",
    metavar="NAME",
    help="A board's name for the benchmark. --benchmark-version, --split and --metric then "
    "replace the file's.",
)
@click.option("--split", metavar="TEXT", help="With --benchmark: the board's split.")
@click.option("--pick", metavar="TEXT", help="Only the scores whose label holds TEXT.")
@_scale
@click.option("--benchmark-version", metavar="TEXT", help="For scores that state none.")
@click.option("--metric", metavar="TEXT", help="For scores that state none.")
@click.option(
    "--direction",
    type=click.Choice(["higher", "lower"]),
    help="Which is better, where neither the file nor the metric's name tells.",
)
@click.option("--unit", metavar="TEXT", help="For scores that state none, or after --scale.")
@_setup("A setup field that the file leaves unknown.")
@options.score_reporting
def import_(run: "Invocation", files: tuple[Path, ...], setup: tuple[tuple[str, str], ...]) -> int:
    """Record the scores in result files.

    It reads score records in JSON or CSV, lm-evaluation-harness, Inspect, MTEB, hyperfine,
    pytest-benchmark, Google Benchmark, JMH, criterion, go test -bench, Every Eval Ever, and
    Hugging Face's model-index and .eval_results. Importing a file twice adds nothing.

    \b
    Examples:
      scores import results.json --reported-by our_run --setup hardware="RTX 4090"
      scores import run.eval --reported-by our_run --benchmark GPQA --scale 100
    """
    from fetcher.scores.import_scores import import_scores
    from fetcher.scores.importers.additions import Additions, setup_of
    from fetcher.scores.views import as_json, as_table, view_for
    from fetcher.scores.views.as_receipts import imported
    from fetcher.settings.fail_on import SCORES

    # The table names each score, as its id is what the next command takes.
    run.options["show_all"] = True
    fail_on = run.fail_on(SCORES, run.context.settings.scores.fail_on)
    given = {name: run.options[name] for name in Additions.__struct_fields__ if name != "setup"}
    added = Additions(**given, setup=setup_of(setup))
    if added.split and not added.benchmark:
        raise click.UsageError("--split goes with --benchmark")
    result = import_scores(run.context, files, added, run.progress)
    run.report(result, as_table.render, as_json.render, view_for, tasks=imported)
    return run.exit_code(result.findings & fail_on)


@click.command(cls=Command)
@click.argument("part", metavar="ID")
@options.verb_reporting
def situate(run: "Invocation", part: str) -> None:
    """Record which scores this one corroborates or contradicts.

    Only scores of the same benchmark version, split, metric and unit, with a known and matching
    setup, are compared. For the others it names the fields that stop the comparison.

    \b
    Example:
      scores situate 3fa9c2
    """
    from fetcher.scores.situate import situate, situation_json, situation_receipt, situation_text

    result = situate(run.context, part, run.progress)
    run.report(result, situation_text, situation_json, tasks=situation_receipt)


@click.command(cls=Command)
@click.argument("part", metavar="ID")
@click.option("--relative", type=_share, metavar="SHARE", help="The tolerance: 5%, or 0.05.")
@click.option("--absolute", type=_amount, metavar="N", help="The tolerance, in the claim's unit.")
@click.option("--runs", type=click.IntRange(2, 5), metavar="N", help="From 2 to 5. [default: 2]")
@click.option(
    "--match",
    metavar="FIELDS",
    help="The setup fields that must match: a comma list, or none. [default: hardware where the "
    "benchmark needs it, and precision, batch_size and settings where the claim states them]",
)
@click.option(
    "--same",
    type=_pair,
    multiple=True,
    metavar="FIELD=NAME",
    help="Declare that NAME, here, is what the claim calls by another name. FIELD is a setup "
    "field, or subject, subject_version, benchmark, version or split.",
)
@options.verb_reporting
def marks(run: "Invocation", part: str, relative: float | None, absolute: float | None) -> None:
    """Commit the pass marks for checking a claim, or show them.

    Marks never change. Other marks become a new revision, which governs only later runs.

    \b
    Examples:
      scores marks 3fa9c2 --absolute 0.5 --match none
      scores marks 3fa9c2 --relative 5% --runs 3 --same hardware="Xeon 8358"
    """
    from fetcher.scores import marks

    runs, match, same = run.options["runs"], run.options["match"], run.options["same"]
    tolerances = [each for each in (relative, absolute) if each is not None]
    wanted = None
    if len(tolerances) == 1:
        wanted = marks.RequestedMarks(
            tolerance=tolerances[0],
            is_relative=absolute is None,
            runs=runs or 2,
            match=match,
            same=same,
        )
    elif tolerances or runs or same or match is not None:
        raise click.UsageError("give one tolerance: --relative or --absolute")
    result = marks.commit_marks(run.context, part, wanted, run.progress)
    run.report(result, marks.marks_text, marks.marks_json, tasks=marks.marks_receipt)


@click.command(cls=Command)
@click.argument("part", metavar="ID")
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option("--result", metavar="GLOB", help="Read this result file in {out}, not the last line.")
@click.option("--pick", metavar="TEXT", help="The file's score whose label holds TEXT.")
@_scale
@_setup("Your precision, batch_size, harness or settings.")
@options.sandboxing
@click.option(
    "--allow-network",
    is_flag=True,
    help="Open the network, and keep the rest of the sandbox; the record shows it.",
)
@click.option(
    "--time-limit",
    type=options.seconds,
    metavar="S",
    help="Seconds for one run. [default: 7200 / runs]",
)
@click.option("--dry-run", is_flag=True, help="Try the command once, and record nothing.")
@click.option(
    "--fail-on",
    metavar="NAMES",
    help="What fails the run: a comma list, or none. [default: not_reproduced,incomplete]",
)
@options.verb_reporting
def compare(run: "Invocation", part: str) -> int:
    """Rerun a claim on this machine, and judge it by its pass marks.

    COMMAND runs in a sandbox with no network, environment or home folder, and the project
    read-only. It prints the number on its last line, or writes a result file into {out}, which
    is also $SCORES_OUT. With --gpu, the GPUs are recorded as the hardware.

    \b
    Examples:
      scores compare 3fa9c2 --scale 100 -- python bench.py
      scores compare 3fa9c2 --result t.json --pick mean -- \\
        hyperfine --export-json {out}/t.json ./app
    """
    from msgspec.structs import replace

    from fetcher.scores.compare import compare, comparison_json, comparison_receipt, comparison_text
    from fetcher.scores.importers.additions import setup_of
    from fetcher.scores.state import Procedure
    from fetcher.settings.fail_on import COMPARE

    fail_on = run.fail_on(COMPARE, None)
    how = {name: run.options[name] for name in ("command", "time_limit", "result", "pick", "scale")}
    access = replace(run.access, network=True) if run.options["allow_network"] else run.access
    procedure = Procedure(access=access, **how)
    declared = setup_of(run.options["setup"])
    result = compare(run.context, part, procedure, declared, run.options["dry_run"], run.progress)
    run.report(result, comparison_text, comparison_json, tasks=comparison_receipt)
    return run.exit_code(result.findings & fail_on)


@click.command(cls=Command)
@click.argument("part", metavar="ID")
@click.option("--reason", metavar="TEXT", required=True, help="What was wrong with the run.")
@options.reporting
def withdraw(run: "Invocation", part: str, reason: str) -> None:
    """Take back a mistaken run of yours; its history stays.

    ID is the score that `scores compare` gave, or one that was imported as our_run. It no longer
    counts towards our value for any claim.

    \b
    Example:
      scores withdraw 0305d4 --reason "ran the wrong checkpoint"
    """
    from fetcher.scores.compare import withdraw
    from fetcher.scores.show import history_json, history_text, show_score

    withdrawn = withdraw(run.context, part, reason, run.progress)
    run.report(show_score(run.context, withdrawn), history_text, history_json)


COMMANDS = (import_, situate, marks, compare, withdraw)
