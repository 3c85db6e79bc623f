"""Writes a commented `freshness.toml` for what the project pins."""

import json
import os
from importlib.resources import files

from fetcher.base.errors import InputError
from fetcher.base.saving import save
from fetcher.items.watched_items import Watched, excluding_line, watched_items
from fetcher.manifests.walk import walk
from fetcher.run.context import Context
from fetcher.settings import FILE_NAME

_MOST_MANIFESTS = 10


def init(context: Context) -> Watched:
    watched = watched_items(context)
    paths = list(dict.fromkeys(each.path for each in watched.manifests if not each.problem))
    text = files("fetcher.settings").joinpath("starter.toml").read_text(encoding="utf-8")
    # A part of a long list would look like the whole, and switching it on would drop the rest.
    example = paths if 0 < len(paths) <= _MOST_MANIFESTS else ["requirements.txt"]
    text = text.replace("$manifests", json.dumps(example))
    text = text.replace("$coverage", _coverage_lines(watched, context))
    if os.path.lexists(path := context.root / FILE_NAME):
        raise InputError(f"{FILE_NAME} exists already; edit it, or remove it first")
    save(path, FILE_NAME, lambda file: file.write(text))
    return watched


def _coverage_lines(watched: Watched, context: Context) -> str:
    """A line that would send names somewhere is the user's to switch on."""
    names = {part for name in walk(context.root).files for part in (name, name.rpartition("/")[2])}
    # An index that only this machine names is no reason for the whole team to go without a file.
    paths = [
        path for path, reason in watched.uncovered.items() if (reason.named_by or path) in names
    ]
    if not paths:
        return '# exclude_paths = ["archive/"]'
    settings = sorted({reason.setting for reason in watched.uncovered.values()} - {""})
    advice = ["# To have a file with private pins checked, take it out above, and set:"]
    lines = [*advice * bool(settings), *(f"# {setting}" for setting in settings)]
    return "\n".join([excluding_line(paths, context.settings), *lines])
