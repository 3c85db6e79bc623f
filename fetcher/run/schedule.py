"""The proposal of a daily run. It activates nothing."""

import sysconfig
from datetime import date
from pathlib import Path

from msgspec import Struct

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
