"""The options that commands share."""

import math
import re
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

# Existence is checked on reading, because a relative path starts from -C.
FILE = click.Path(path_type=Path, readable=False)


def _day(text: str) -> date:
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return date.fromisoformat(text)
    except ValueError:
        pass
    raise ValueError(f"{text!r} is not a real date; write it as YYYY-MM-DD")


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(f"{text!r} is not a number of seconds above 0")
    return float(text)


def _at_least(least: int) -> Callable[[str], int]:
    """click's own range would put `[x>=1]` in the help."""

    def whole_number(text: str) -> int:
        if not re.fullmatch(r"\s*\+?\d[\d_]*\s*", text) or int(text) < least:
            raise ValueError(f"{text!r} is not a whole number of {least} or more")
        return int(text)

    return whole_number


def _all_of(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


directory = click.option(
    "-C",
    "directory",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Run as if started in DIR.",
)


_as_of = click.option(
    "--as-of", type=_day, metavar="YYYY-MM-DD", help="The date to judge by. [default: today, UTC]"
)
_watch = click.option("--watch", type=FILE, metavar="FILE", help="Also read this JSON watch list.")


def reporting_as(*formats: str) -> Callable[[F], F]:
    return _all_of(_as_of, _watch, printing_as(*formats))


def dated_as(*formats: str) -> Callable[[F], F]:
    return _all_of(_as_of, printing_as(*formats))


def printing_as(*formats: str) -> Callable[[F], F]:
    return _all_of(
        click.option(
            "--format",
            "output_format",
            type=click.Choice(["table", "json", *formats]),
            default="table",
            show_default=True,
            help="For people, or for programs.",
        ),
        click.option("--output", type=FILE, metavar="FILE", help="Write the report to FILE."),
        directory,
    )


dated = _all_of(_as_of, directory)
reporting = reporting_as()
verb_reporting = reporting_as("receipt")
scan_reporting = reporting_as("markdown", "sarif", "csv", "ics", "html", "receipt")
since = click.option(
    "--since", type=_day, metavar="YYYY-MM-DD", help="Report only what changed after that day."
)
dry_run = click.option(
    "--dry-run", is_flag=True, help="List the URLs and what would be deferred; send nothing."
)
window = click.option(
    "--window", "in_window", is_flag=True, help="Run as the daily schedule does, once a day."
)

direct = click.option("--direct", is_flag=True, help="Leave out pins that only other pins need.")
production = click.option(
    "--production", is_flag=True, help="Leave out what only development and tests need."
)
failing = click.option(
    "--failing", is_flag=True, help="With --format json: give only the items that fail the run."
)
show_all = click.option(
    "--all", "show_all", is_flag=True, help="List what the table would fold away."
)

_failing = _all_of(
    click.option("--fail-on", metavar="NAMES", help="What fails the run: a comma list, or none."),
    show_all,
)

score_reporting = _all_of(_failing, reporting_as("markdown", "csv", "html", "receipt"))

failing_on_items = _all_of(
    _failing,
    click.option(
        "--baseline",
        type=FILE,
        metavar="FILE",
        help="Fail only on what this earlier JSON report lacks.",
    ),
    click.option(
        "--fail-within",
        type=_at_least(0),
        metavar="DAYS",
        help="Also fail on what ends within DAYS.",
    ),
    click.option(
        "--min-release-age-days",
        type=_at_least(0),
        metavar="DAYS",
        help="Do not fail on a younger release.",
    ),
    click.option(
        "--min-severity",
        type=click.Choice(["low", "medium", "high", "critical"], case_sensitive=False),
        help="Do not fail on a milder advisory.",
    ),
    click.option(
        "--include-development",
        is_flag=True,
        default=None,
        help="Also fail on models that only tests and examples name.",
    ),
)

fetching = _all_of(
    click.option("--max-fetches", type=_at_least(1), metavar="N", help="Send at most N requests."),
    click.option(
        "--timeout",
        type=seconds,
        metavar="S",
        help="Seconds for one request, to its last byte. [default: 20]",
    ),
    click.option("--deadline", type=seconds, metavar="S", help="Seconds for the whole run."),
    click.option("--refresh", is_flag=True, help="Ask again for answers that are still fresh."),
    click.option("--record", type=FILE, metavar="FILE", help="Add every answer to a HAR cassette."),
    click.option(
        "--replay", type=FILE, metavar="FILE", help="Answer from a HAR cassette, offline."
    ),
)

sandboxing = _all_of(
    click.option("--gpu", is_flag=True, help="Open the GPUs."),
    click.option("--ro-bind", multiple=True, metavar="PATH", help="Also show PATH, read-only."),
    click.option(
        "--env", multiple=True, metavar="NAME[=VALUE]", help="Pass on, or set, a variable."
    ),
    click.option("--no-sandbox", is_flag=True, help="Run without bubblewrap; the record shows it."),
)
