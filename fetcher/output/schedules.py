"""A schedule's proposal, and the files that would carry it out."""

import json
import shlex
import sysconfig
from datetime import date
from importlib.resources import files
from pathlib import Path
from string import Template

from msgspec import Struct, to_builtins

from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, plain
from fetcher.run.context import Context
from fetcher.run.window import Window, window_of
from policies.base.schedules import Schedule


class Proposal(Struct, frozen=True):
    as_of: date
    schedule: Schedule
    window: Window
    command_here: tuple[str, ...]  # in full, since cron and systemd have no PATH or folder of ours


def propose(context: Context, schedule: Schedule) -> Proposal:
    program, *arguments = schedule.command
    path = Path(sysconfig.get_path("scripts"), program)
    here = (str(path) if path.exists() else program, "-C", str(context.root.resolve()), *arguments)
    return Proposal(context.as_of, schedule, window_of(context, schedule), here)


def table(proposal: Proposal, layout: Layout) -> str:
    page, schedule = Page(layout), proposal.schedule
    program = schedule.command[0]
    limits = to_builtins(schedule.per_window)
    page.heading(f"Proposed, and not activated: {schedule.key}")
    page.fields(
        [
            ("When", f"every day at {schedule.hour:02}:00 UTC"),
            ("Runs", " ".join(schedule.command)),
            ("Limits", ", ".join(f"{name} {limit}" for name, limit in limits.items())),
            ("A second tick", "does nothing, unless the first was cut short"),
            ("A missed window", "is not caught up"),
        ]
    )
    page.gap()
    page.text("To carry it out, install what one of these prints:")
    for output_format in ("github", "cron", "systemd"):
        page.command(f"{program} schedule --format {output_format}")
    return str(page)


def as_json(proposal: Proposal) -> str:
    schedule = proposal.schedule
    return document(
        proposal.as_of,
        key=schedule.key,
        version=schedule.version,
        activation="not_activated",
        cadence={"every": "P1D", "at_utc": f"{schedule.hour:02}:00", "start": None, "stop": None},
        enqueues=schedule.enqueues,
        per_window=schedule.per_window,
        missed_windows="skip",
        window={"id": proposal.window.id, "start": proposal.window.start},
        command=schedule.command,
    )


def github(proposal: Proposal, layout: Layout) -> str:
    return _filled("github.yml", proposal, " ".join(proposal.schedule.command))


def cron(proposal: Proposal, layout: Layout) -> str:
    return _filled(
        "cron.txt", proposal, plain(shlex.join(proposal.command_here)).replace("%", r"\%")
    )


def systemd(proposal: Proposal, layout: Layout) -> str:
    words = " ".join(json.dumps(word, ensure_ascii=False) for word in proposal.command_here)
    return _filled("systemd.txt", proposal, words.replace("%", "%%").replace("$", "$$"))


def _filled(name: str, proposal: Proposal, command: str) -> str:
    schedule = proposal.schedule
    template = Template(files(__package__).joinpath("templates", name).read_text("utf-8"))
    return template.safe_substitute(
        program=schedule.command[0],
        command=command,
        hour=schedule.hour,
        minutes=schedule.per_window.max_runtime_seconds // 60 + 5,
    )
