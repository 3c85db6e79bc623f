"""Guesses a first `[[leaderboard]]` for a table: which column is the subject, value or key."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from fetcher.base.errors import MappingError
from fetcher.documents import numbers
from fetcher.documents.base import Table
from fetcher.documents.page_tables import SECTION
from fetcher.scores.leaderboards.columns import (
    LOWER_IS_BETTER,
    OVERALL,
    PLACING,
    SETTING,
    SUBJECT,
    Column,
    as_subject,
    as_value,
    columns_of,
    order_of,
    rank_column,
    words,
)
from fetcher.scores.leaderboards.survey import FoundTable
from fetcher.settings.leaderboard import Leaderboard, columns_in, presets, with_preset

_HARDWARE = re.compile(r"(?i)(?:hardware|gpu|device|accelerator|machine)s?$")
_MODEL_SIZE = re.compile(r"\d[Bb]\b")
_TASK = words("benchmark|task|dataset|metric|eval(?:uation)?|test|category")
_QUESTION = words("question|problem|instance|example|sample|item|prompt|qid|(?:task|doc).?id")
_ERROR = words("error|wer|cer|loss|perplexity|ppl|mae|r?mse")
_OUTDATED = words("old(?:er)?|archived?|deprecated|legacy|previous|historical|history|ablation")
_WHOLE = words("overall|main|full")
_BOARD = words("leader.?board|ranking")
_OPAQUE = re.compile(r"(?i)id|uuid|hash|url|link|source(?: link)?|logs?")
# A name that is written as a link, in HTML or in Markdown. A plain name matches whole.
_LINK_TEXTS = {"<a ": r"^(?:<[^>]*>)*([^<]+)", "](": r"^\[?(.+?)(?:\]\(|$)"}
_MOST_KEYS = 4
_COLUMNS_THAT_IDENTIFY = 5
_FEWEST_QUESTIONS = 10


def likeliest_first(found: Sequence[FoundTable]) -> list[int]:
    """The tables' positions. Of equals, a page shows its headline table first."""
    counts = [_number_count(each.table) for each in found]
    most = max(counts)

    def likelihood(number: int) -> tuple[object, ...]:
        heading, table = found[number].heading, found[number].table
        return (
            not _OUTDATED.search(heading),
            10 * counts[number] >= most and len(table.rows) > 2,
            bool(_WHOLE.search(heading) or OVERALL.fullmatch(heading)),
            bool(_BOARD.search(heading) or rank_column(table)),
            3 * counts[number] >= most,
        )

    return sorted(range(len(found)), key=likelihood, reverse=True)


def _number_count(table: Table) -> int:
    figures = (c for c in columns_of(table) if c.holds_numbers and c.name not in table.parts)
    return sum(len(column.cells) for column in figures if column.name != "_index")


def mapping_for(table: Table, title: str) -> dict[str, Any]:
    """The keys that say how rows become scores."""
    # A template cannot name a column that has a brace in it.
    columns = [c for c in columns_of(table) if c.cells and not re.search("[{}]", c.name)]
    figures = [c for c in columns if c.holds_numbers and not PLACING.match(c.name)]
    texts = [c for c in columns if not (c.holds_numbers or PLACING.match(c.name))]
    if not figures:
        raise MappingError("no column holds numbers")
    if not texts:
        raise MappingError("no column holds names")
    own = [column for column in figures if column.name not in table.parts]
    if _subjects_are_columns(texts, own):
        return _by_column(table, texts, own)
    known = set(_headlines_of_presets(table))
    value = max(figures, key=lambda column: (column.name in known, as_value(column, table)))
    return _by_row(table, columns, texts, value, title)


def _headlines_of_presets(table: Table) -> Iterator[str]:
    """Of those whose columns it has: it is a copy of their board, or a sister of it."""
    for name in presets():
        preset = msgspec.convert(with_preset({"preset": name}), Leaderboard)
        needed = set(preset.source_columns)
        if len(needed) >= _COLUMNS_THAT_IDENTIFY and needed.issubset(table.columns):
            yield from columns_in(preset.value)


def _subjects_are_columns(texts: Sequence[Column], figures: Sequence[Column]) -> bool:
    if len(figures) < 2 or any(SUBJECT.search(column.name) for column in texts):
        return False
    sized = sum(bool(_MODEL_SIZE.search(column.name)) for column in figures)
    return 2 * sized > len(figures) or any(_TASK.search(column.name) for column in texts)


def _by_column(table: Table, texts: Sequence[Column], figures: Sequence[Column]) -> dict[str, Any]:
    """One row only, as each has its own unit and direction."""
    last = table.columns.index(figures[0].name)
    settings = [c for c in figures if SETTING.search(c.name) and not c.has_fractions]
    labels = [c for c in (*texts, *settings) if not (c.name in table.parts or c.name[0] == "_")]
    labels = [c for c in labels if c in settings or table.columns.index(c.name) < last] or labels
    subjects = [column.name for column in figures if column not in labels]
    row = max(table.rows, key=lambda r: sum(numbers.is_number(r.get(n, "")) for n in subjects))
    task = max(labels or texts, key=lambda column: len(set(column.cells)))
    where = {task.name: row.get(task.name, "")}
    for name in (*(column.name for column in labels), SECTION, "_index"):
        alike = [r for r in table.rows if all(r.get(k, "") == v for k, v in where.items())]
        if len({each.get(name, "") for each in alike}) > 1:
            where[name] = row.get(name, "")
    metric = next((c for c in labels if c is not task and c.name.lower() == "metric"), None)
    said = " ".join(row.get(column.name, "") for column in labels)
    is_percent = any(row.get(name, "").endswith("%") for name in subjects)
    return {
        "transpose": [column.name for column in labels or [task]],
        "where": where,
        "benchmark": {
            "name": f"{{{task.name}}}",
            "metric": f"{{{metric.name}}}" if metric else "score",
            "direction": _direction(said),
        },
        "unit": "%" if is_percent else "unknown",
        "subject": "{_column}",
        "value": "{_value}",
    }


def _by_row(
    table: Table, columns: Sequence[Column], texts: Sequence[Column], value: Column, title: str
) -> dict[str, Any]:
    subject = max(texts, key=lambda column: as_subject(column, table))
    # Where a cell has several lines, the first is the name and its number; the rest are remarks.
    if (first_line := f"{subject.name}.0") in table.parts:
        subject = next((column for column in texts if column.name == first_line), subject)
    metric = value.name.removesuffix(".0") if value.name in table.parts else value.name
    settings = [
        column.name
        for column in columns
        if column not in (subject, value)
        and not (column.has_fractions or PLACING.match(column.name))
        and not any(part.startswith(f"{column.name}.") for part in table.parts)
        and (
            not column.holds_numbers or SETTING.search(column.name) or _QUESTION.search(column.name)
        )
    ]
    hardware = next((c.name for c in texts if _HARDWARE.match(c.name)), None)
    units = next((c for c in texts if re.search(r"(?i)(?<![a-z])units?$", c.name)), None)
    unit = units.cells[0] if units else value.unit
    nulls = sorted({cell for cell in value.unreadable if not re.search(r"\d", cell)})
    # An id tells any rows apart, but says nothing of them, and leaves each in a rank of its own.
    key = _key(table, subject.name, value.name, [n for n in settings if not _OPAQUE.fullmatch(n)])
    key = _key(table, subject.name, value.name, settings) if key == ["_index"] else key
    kept = _one_for_each_subject(table, subject.name, key)
    link = next((regex for sign, regex in _LINK_TEXTS.items() if sign in subject.cells[0]), None)
    return {
        # The direction goes with the unit, so a mapping with one direction keeps one unit.
        "where": kept["where"] | ({units.name: unit} if units else {}),
        "benchmark": {
            "name": title.replace("{", "{{").replace("}", "}}"),
            "metric": "score" if metric == "_value" else metric,
            "direction": _direction_of(value, table, f"{metric} {unit}", title),
        },
        "unit": f"{{{units.name}}}" if units else unit or "unknown",
        "columns": {"link_text": {"from": subject.name, "regex": link}} if link else {},
        "subject": "{link_text}" if link else f"{{{subject.name}}}",
        "value": f"{{{value.name}}}",
        "key": kept["key"],
        "mean_over": kept["mean_over"],
        "setup": {"hardware": f"{{{hardware}}}"} if hardware else {},
        "null_values": nulls,
    }


def _one_for_each_subject(table: Table, subject: str, key: list[str]) -> dict[str, Any]:
    """`where`, `key` and `mean_over`, for a board with a row for each category or question."""
    kept: dict[str, Any] = {"where": {}, "key": [], "mean_over": []}
    subjects = len({row.get(subject) for row in table.rows})
    for name in key:
        cells = dict.fromkeys(row.get(name, "") for row in table.rows)
        if _QUESTION.search(name) and len(table.rows) >= _FEWEST_QUESTIONS * subjects:
            kept["mean_over"].append(name)
        elif whole := next(filter(OVERALL.fullmatch, cells), None):
            kept["where"][name] = whole
        else:
            kept["key"].append(name)
    return kept


def _direction_of(value: Column, table: Table, said: str, title: str) -> str:
    """An average says nothing of its direction, but the board's title or order may."""
    if OVERALL.fullmatch(value.name.rstrip(".")) and _ERROR.search(title):
        return "lower"
    is_error = OVERALL.search(value.name) and sum(map(bool, map(_ERROR.search, table.columns))) > 1
    rises = (is_error or rank_column(table)) and order_of(value, table) <= -0.9
    return _direction(f"{said} ↓" if rises else said)


def _direction(name: str) -> str:
    is_lower = "↓" in name or LOWER_IS_BETTER.search(name)
    return "lower" if is_lower and "↑" not in name else "higher"


def _key(table: Table, subject: str, value: str, candidates: Sequence[str]) -> list[str]:
    """Few columns that tell rows apart; of equals, the one that splits the ranks least."""
    rows = [row for row in table.rows if row.get(subject)]

    def duplicates(key: Sequence[str]) -> int:
        seen = {tuple(row.get(name, "") for name in (subject, *key, value)) for row in rows}
        return len(seen) - len({each[:-1] for each in seen})

    key: list[str] = []
    while left := duplicates(key):
        best = min(
            candidates,
            key=lambda name: (duplicates([*key, name]), len({row.get(name) for row in rows})),
            default=None,
        )
        if best is None or duplicates([*key, best]) >= left or len(key) == _MOST_KEYS:
            return ["_index"]
        key.append(best)
    return key
