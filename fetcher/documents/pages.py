"""A page as an outline, parsed in a process of its own.

A few kilobytes of HTML can take minutes or gigabytes, and only a process can be stopped.
"""

import re
import sys
import threading
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Struct

from fetcher.documents import worker
from fetcher.documents.base import UnexpectedDocument, undecodable
from fetcher.documents.outline import Block, Grid, Heading, Outline, Text

MAX_PAGE_BYTES = 16 * 2**20
MAX_MEMORY_BYTES = 200 * 2**20
MAX_CPU_SECONDS = 3
_LONGEST_PLACEHOLDER = 1500
_BLOCKED = re.compile(
    r"(?i)\b(?:(?:sign|log)[ -]?(?:in|on)|single sign-on|access denied|forbidden|unauthori[sz]ed"
    r"|authentication required|just a moment|attention required|checking your browser|captcha"
    r"|verify (?:that )?you are|not found|under maintenance|(?:service|temporarily) unavailable"
    r"|(?:enable|requires?|needs?|turn on) javascript|javascript is (?:required|disabled)"
    r"|(?:loading|redirecting)\W*$)"
)
_PLACEHOLDER_LINE = re.compile(
    r"(?i)loading\W*$|(?:please|you (?:must|need to)) (?:sign|log) ?in|this page has moved"
)
_MAX_CELLS = 200_000
_MAX_CHARACTERS = 4_000_000
_LONGEST_EMPTY_PAGE = 200  # characters of text, on a page that a script fills in
_FEED_START = re.compile(r"(?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF)\b")
_HTML_START = re.compile(r"(?i)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(?:!doctype|html|head|body)\b")
_HTML_BLOCK = re.compile(r"(?i)<(?:p|ul|ol|table|div|h[1-6])[\s>]")
_one_at_a_time = threading.Lock()


class Task(Struct, frozen=True):
    """A page to parse, and how."""

    text: str
    media_type: str
    selector: str = ""
    skip_hidden: bool = False
    for_figures: bool = False  # drop what a cell hides or strikes out; keep uneven rows uneven


def read_outline(task: Task) -> Outline:
    """Blocks for a while, so call it in a thread."""
    if len(task.text.encode()) > MAX_PAGE_BYTES:
        raise UnexpectedDocument(f"the page is larger than the limit of {MAX_PAGE_BYTES >> 20} MiB")
    with _one_at_a_time:
        result = _in_worker(task)
    if isinstance(result, str):
        raise UnexpectedDocument(result)
    if not result.api:
        _refuse_placeholder(result)
    return result


@lru_cache(maxsize=32)  # many items share a page, and a provider has several
def _in_worker(task: Task) -> Outline | str:
    output = worker.run(__name__, msgspec.msgpack.encode(task))
    if output is None:
        limits = f"{MAX_CPU_SECONDS} s and {MAX_MEMORY_BYTES >> 20} MiB"
        return f"the page cannot be parsed within the limits of {limits}"
    result: Outline | str = msgspec.msgpack.decode(output, type=Outline | str)
    return result


def _refuse_placeholder(outline: Outline) -> None:
    lines = [line for line in outline.lines() if not line.lower().startswith("skip to ")]
    if not lines:
        raise UnexpectedDocument("the page has no text; it may need JavaScript")
    if sum(map(len, lines)) > _LONGEST_PLACEHOLDER:
        return
    headings = [block.text.plain for block in outline.blocks if isinstance(block, Heading)]
    prominent = [outline.title, *(headings[:1] or lines[:3])]
    said = next((text for text in prominent if _BLOCKED.search(text)), None)
    said = said or next((line for line in lines if _PLACEHOLDER_LINE.match(line)), None)
    if said or outline.asks_for_password:
        shown = (said or lines[0])[:80]
        raise UnexpectedDocument(f"a sign-in, error or loading page came back: {shown!r}")


def outline_of(task: Task) -> Outline:
    """Parses in this process, without limits. Only the worker loads the parsers."""
    from fetcher.documents.html import noscript_content, outline_of_html

    start = task.text[:4096].lstrip()
    if _FEED_START.match(start):
        return Outline(list(_feed_blocks(task.text)))
    is_yaml = "yaml" in task.media_type or re.search(r"(?m)^(?:openapi|swagger): ", start[:200])
    if is_yaml or "json" in task.media_type or re.match(r'\{\s*"|\[\s*[{"]', start):
        return _of_data(task, bool(is_yaml))
    is_html = _HTML_START.match(start) or ("html" in task.media_type and "<" in start)
    source = task.text if is_html else _rendered(task.text, task)
    outline = outline_of_html(source, task.selector, task.skip_hidden, task.for_figures)
    is_empty = not task.selector and sum(map(len, outline.lines())) <= _LONGEST_EMPTY_PAGE
    if is_empty and (held := noscript_content(source)):
        text, is_markdown = held
        source = _rendered(text, task) if is_markdown else text
        return outline_of_html(source, "", task.skip_hidden, task.for_figures)
    return outline


def _rendered(markdown: str, task: Task) -> str:
    from fetcher.documents.markdown import html_of_markdown

    return html_of_markdown(markdown, for_figures=task.for_figures)


def _of_data(task: Task, is_yaml: bool) -> Outline:
    from fetcher.documents.openapi import api_of
    from fetcher.documents.trees import blocks_of_json, parse_json, parse_yaml

    document = (parse_yaml if is_yaml else parse_json)(task.text)
    # A page that is watched for changes needs all its text, and not only what is deprecated.
    api = None if task.skip_hidden else api_of(document)
    return Outline([], api=api) if api else Outline(list(blocks_of_json(document)))


def _feed_blocks(text: str) -> Iterator[Block]:
    from fetcher.documents.feeds import parse_feed
    from fetcher.documents.html import outline_of_html
    from fetcher.documents.markdown import html_of_markdown

    for entry in parse_feed(text).entries:
        # As in a changelog, where the date above an entry supplies the year that it leaves out.
        yield Heading(-1, Text(entry.day or "-"))
        yield Heading(0, Text(entry.title))
        is_html = _HTML_BLOCK.search(entry.content)
        html = entry.content if is_html else html_of_markdown(entry.content, keep_line_ends=True)
        yield from outline_of_html(html).blocks


def _within_limits(outline: Outline) -> Outline:
    cells = characters = 0
    for block in outline.blocks:
        for row in block.rows if isinstance(block, Grid) else [[block.text]]:
            cells += len(row)
            characters += sum(len(cell.plain) for cell in row)
    if cells > _MAX_CELLS or characters > _MAX_CHARACTERS:
        raise UnexpectedDocument(
            f"the page passes the limit of {_MAX_CELLS:,} cells and paragraphs, "
            f"or of {_MAX_CHARACTERS:,} characters"
        )
    return outline


def _work() -> None:
    """The worker process: a task on stdin, an outline or the reason for none on stdout."""
    worker.limit_self(MAX_CPU_SECONDS, MAX_MEMORY_BYTES)
    task = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Task)
    result: Outline | str
    try:
        result = _within_limits(outline_of(task))
    except UnexpectedDocument as error:
        result = str(error)
    except UnicodeError as error:
        result = undecodable(error)
    sys.stdout.buffer.write(msgspec.msgpack.encode(result))


if __name__ == "__main__":
    _work()
