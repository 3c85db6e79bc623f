"""`--format receipt`, and what the receipts of all commands share."""

import json
import shlex
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from fetcher.ledger import Ledger
from fetcher.run.context import Context, Unknown
from fetcher.run.window import Window
from fetcher.web.options import Fetches
from policies.base.digests import digest
from policies.receipts import envelope
from policies.receipts.envelope import Acceptance, Artifact, ArtifactRef, Task, TaskUnknown


def render(tasks: Iterable[Task]) -> str:
    """JSON Lines: one result envelope for each task of the run."""
    return "".join(
        json.dumps(envelope.receipt(task), separators=(",", ":")) + "\n" for task in tasks
    )


def task_unknowns(*groups: Iterable[Unknown]) -> list[TaskUnknown]:
    return [TaskUnknown(each.item, each.reason) for group in groups for each in group]


def repeated_window(window: Window | None) -> list[TaskUnknown]:
    if not (window and window.is_duplicate):
        return []
    reason = "another run has claimed it, so this one read nothing"
    return [TaskUnknown(f"the window of {window.start:%Y-%m-%d}", reason, "Run without --window.")]


def watch_option(context: Context) -> tuple[str, ...]:
    """As it is typed in the project's folder."""
    if not (path := context.watch_file):
        return ()
    shown = path.relative_to(context.root) if path.is_relative_to(context.root) else path
    return "--watch", str(shown)


def command(context: Context, *words: str) -> str:
    """A command line for the user to run, with this run's `--watch`."""
    return shlex.join((*words, *watch_option(context)))


def report_artifact(role: str, value: dict[str, Any]) -> Artifact:
    """No ledger holds a report, so its content is its id."""
    return envelope.artifact(role, role, digest(value), value)


def refs_or_report(refs: Sequence[ArtifactRef | None], report: Artifact) -> tuple[ArtifactRef, ...]:
    """Where they are too many, or one has no record, the report that names them stands in."""
    known = tuple(each for each in refs if each)
    return known if len(refs) == len(known) <= envelope.MOST_INPUT_REFS else (report.ref,)


def allowance(fetches: Fetches | None) -> tuple[Acceptance, ...]:
    """The check that the run kept to its cap, if it fetched."""
    return (envelope.within_allowance(fetches.made, fetches.max),) if fetches else ()


def stored(
    context: Context, role: str, kind: str, name: str, number: int, value: object
) -> tuple[Artifact, Acceptance]:
    """A value that is printed as the ledger holds it, and the check that it is."""
    printed = envelope.artifact(role, kind, name, value, number)
    with Ledger.open(context.root) as ledger:
        versions = {v.number: v.value for v in ledger.versions(kind, name, date.max, object)}
    return printed, envelope.as_recorded(printed, versions.get(number))
