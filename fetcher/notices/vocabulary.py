"""Patterns built from vocabulary.toml."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import Any

import tomli

from fetcher.documents.base import UnexpectedDocument

MAX_CPU_SECONDS = 5
_ENTRY = re.compile(r"(?<!\?P)<(\w+)>")
_MINDS_CASE = re.compile(r"(?<![\\?])[A-Z]|\(\?-i")
_OUTSIDE_A_WORD = r"(?!\B\w)"
_gives_up_at = ContextVar("gives_up_at", default=(math.inf, math.inf))


@cache
def _entries() -> dict[str, Any]:
    return tomli.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


def _phrases(phrases: list[str]) -> Iterator[str]:
    """With those of each entry that stands alone among them, which makes a shorter pattern."""
    for phrase in phrases:
        entry = _ENTRY.fullmatch(phrase)
        yield from _phrases(_entries()[entry[1]]) if entry else [phrase]


def _any_of(phrases: list[str]) -> str:
    alternatives = "|".join(dict.fromkeys(_phrases(phrases)))
    return f"(?:{_OUTSIDE_A_WORD}(?:{_expanded(alternatives)}){_OUTSIDE_A_WORD})"


def _expanded(template: str) -> str:
    return _ENTRY.sub(lambda name: _any_of(_entries()[name[1]]), template)


@cache
def _compiled(template: str) -> re.Pattern[str]:
    return re.compile(_expanded(template), re.IGNORECASE)


@cache
def _compiled_for_lower_case(template: str) -> re.Pattern[str] | None:
    """To ignore case makes a pattern over twice as slow, both to compile and to run."""
    expanded = _expanded(template)
    return None if _MINDS_CASE.search(expanded) else re.compile(expanded)


@contextmanager
def limited_time() -> Iterator[None]:
    """Every rule asks for a pattern, so that is where a page that takes too long is stopped."""
    token = _gives_up_at.set(
        (time.monotonic() + MAX_CPU_SECONDS, time.thread_time() + MAX_CPU_SECONDS)
    )
    try:
        yield
    finally:
        _gives_up_at.reset(token)


def _check_time() -> None:
    by_clock, by_cpu = _gives_up_at.get()
    # CPU time costs a system call, and cannot run out before the clock does.
    if time.monotonic() > by_clock and time.thread_time() > by_cpu:
        raise UnexpectedDocument(f"the page cannot be read within the limit of {MAX_CPU_SECONDS} s")


def pattern(template: str) -> re.Pattern[str]:
    """A regular expression in which `<name>` stands for any phrase of that entry."""
    _check_time()
    return _compiled(template)


def says(template: str, text: str) -> bool:
    """Whether `pattern(template)` occurs in the text."""
    _check_time()
    if for_lower_case := _compiled_for_lower_case(template):
        return for_lower_case.search(text.lower()) is not None
    return _compiled(template).search(text) is not None


@cache
def column_templates() -> dict[str, str]:
    return {kind: _any_of(phrases) for kind, phrases in _entries()["columns"].items()}


def other_names_of(product: str) -> list[str]:
    groups = (group.split() for group in _entries()["same_product"])
    return next((names for names in groups if product.lower() in names), [])
