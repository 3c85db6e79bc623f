"""One self-contained HTML file, in which upstream's text stays text."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from fetcher.output.terminal import count, plain


class Tag(NamedTuple):
    """A badge on a row, and the filter that finds it."""

    name: str
    title: str
    colour: str
    needs_action: bool = True
    meaning: str = ""


UNKNOWN = Tag("unknown", "Could not tell", "magenta")


def html_page(
    template: Traversable, tags: Iterable[Tag], tagged: Sequence[Sequence[Tag]], **values: object
) -> str:
    """`tagged` holds the tags of each row, worst first."""
    environment = Environment(
        loader=FunctionLoader(_source),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"counted": count, "thousands": "{:,}".format}
    environment.tests["web_address"] = _is_web_address
    style, script = _source("report.css"), _source("report.js")
    rows_with = Counter(tag for each in tagged for tag in each)
    counts: Mapping[Tag, int] = {tag: rows_with[tag] for tag in tags}
    return environment.from_string(template.read_text("utf-8")).render(
        values,
        style=Markup(style),
        script=Markup(script),
        style_hash=_hash(style),
        script_hash=_hash(script),
        counts=counts,
        total=len(tagged),
        to_act_on=sum(any(tag.needs_action for tag in each) for each in tagged),
    )


def _source(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def _printable(value: object) -> object:
    return value if isinstance(value, Markup) else plain(str(value))


def _is_web_address(text: str) -> bool:
    return text == plain(text) and bool(re.fullmatch(r"https?://[^\s/]\S*", text))


def _hash(inline: str) -> Markup:
    """How a content security policy names the one style or script that it allows."""
    return Markup(f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'")
