"""Writes a commented `freshness.toml` for what the project pins."""

import json
from importlib.resources import files

from fetcher.errors import InputError
from fetcher.settings import FILE_NAME
from fetcher.verbs.common import Context
from fetcher.verbs.items.watched_items import Watched, watched_items


def init(context: Context) -> Watched:
    watched = watched_items(context)
    paths = list(dict.fromkeys(each.path for each in watched.manifests if not each.problem))
    text = files("fetcher.settings").joinpath("starter.toml").read_text(encoding="utf-8")
    try:
        with (context.root / FILE_NAME).open("x", encoding="utf-8") as file:
            file.write(text.replace("$manifests", json.dumps(paths or ["requirements.txt"])))
    except FileExistsError:
        raise InputError(f"{FILE_NAME} exists already; edit it, or remove it first") from None
    except OSError as error:
        raise InputError(f"{FILE_NAME}: cannot be written: {error.strerror}") from error
    return watched
