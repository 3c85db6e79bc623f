"""Guesses a first `[[leaderboard]]` for a table: which column is the subject, value or key."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from fetcher.base.errors import MappingError
from fetcher.documents import numbers
from fetcher.documents.base import Table, rows_by_column
from fetcher.documents.page_tables import SECTION

_PLACING = re.compile(r"(?i)(?:rank\w*|#|no\.?|pos(?:ition)?|place|_index)(?:\.0)?$")
_HARDWARE = re.compile(r"(?i)(?:hardware|gpu|device|accelerator|machine)s?$")
_UNIT_IN_CELL = re.compile(r"\d ?(%|[a-zA-Zµ][a-zA-Z/]{0,9})$")
_UNIT_IN_NAME = re.compile(r"[(\[,] ?(%|\$|[mµn]?s|sec|hours|[KMG]i?B|J|W|FPS|\w+/s)[)\]]?$")
_MOST_KEYS = 4
_MODEL_SIZE = re.compile(r"\d[Bb]\b")


class Column(NamedTuple):
    name: str
    cells: list[str]  # those that say anything
    unit: str
    unreadable: list[str]  # those of them that are no number

    @property
    def holds_numbers(self) -> bool:
        return bool(self.cells) and 2 * len(self.unreadable) <= len(self.cells)

    @property
    def has_fractions(self) -> bool:
        return self.holds_numbers and any(re.search(r"[.,]\d", cell) for cell in self.cells)


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])(?:{pattern})s?(?![a-z])")


_SUBJECT = _words(
    "model|name|system|method|agent|language|library|tool|framework|engine|key|implementation"
)
_TASK = _words("benchmark|task|dataset|metric|eval(?:uation)?|test|category")
_HEADLINE = _words("overall|average|avg|score|result|resolved|elo|rating")
_MEASURE = _words(
    r"acc(?:uracy)?|pass|top.?1|f1|em|m?ap\w*|rate|time|latency|throughput|sec"
    "|ndcg|mrr|bleu|rouge|auc|m?iou|wer|cer|ppl|perplexity"
)
_SETTING = _words(
    "param(?:eter)?|size|shot|year|date|version|id|batch|context|length|count|case|node|thread|seed"
    "|resolution"
)
_LOWER_IS_BETTER = _words(
    "err(?:or)?|loss|latency|time|cost|price|memory|perplexity|ppl|wer|cer|fid|mae|r?mse"
    "|hallucination|energy|duration|ms|second|v?ram|rss"
)


def columns_of(table: Table) -> list[Column]:
    rows_with = rows_by_column(table.rows)
    return [_column(name, rows_with[name]) for name in table.columns]


def _column(name: str, rows: list[dict[str, str]]) -> Column:
    cells = [row[name] for row in rows if not numbers.says_no_value(row[name])]
    endings = Counter(found[1] for cell in cells if (found := _UNIT_IN_CELL.search(cell)))
    unit = next((ending for ending, uses in endings.items() if 2 * uses > len(cells)), "")
    if not unit and (named := _UNIT_IN_NAME.search(name)):
        unit = named[1]
    pattern = re.escape(unit)
    odd = {
        cell for cell in set(cells) if not numbers.is_number(numbers.without_unit(cell, pattern))
    }
    return Column(name, cells, unit, [cell for cell in cells if cell in odd])


def mapping_for(table: Table, title: str) -> dict[str, Any]:
    """The keys that say how rows become scores."""
    # A template cannot name a column that has a brace in it.
    columns = [c for c in columns_of(table) if c.cells and not re.search("[{}]", c.name)]
    figures = [c for c in columns if c.holds_numbers and not _PLACING.match(c.name)]
    texts = [c for c in columns if not (c.holds_numbers or _PLACING.match(c.name))]
    if not figures:
        raise MappingError("no column holds numbers")
    if not texts:
        raise MappingError("no column holds names")
    own = [column for column in figures if column.name not in table.parts]
    if _subjects_are_columns(texts, own):
        return _by_column(table, texts, own)
    value = max(figures, key=lambda column: _as_value(column, table))
    return _by_row(table, columns, texts, value, title)


def _subjects_are_columns(texts: Sequence[Column], figures: Sequence[Column]) -> bool:
    if len(figures) < 2 or any(_SUBJECT.search(column.name) for column in texts):
        return False
    sized = sum(bool(_MODEL_SIZE.search(column.name)) for column in figures)
    return 2 * sized > len(figures) or any(_TASK.search(column.name) for column in texts)


def _by_column(table: Table, texts: Sequence[Column], figures: Sequence[Column]) -> dict[str, Any]:
    """One row only, as each has its own unit and direction."""
    last = table.columns.index(figures[0].name)
    settings = [c for c in figures if _SETTING.search(c.name) and not c.has_fractions]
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
    subject = max(texts, key=lambda column: _as_subject(column, table))
    # Where a cell has several lines, the first is the name and its number; the rest are remarks.
    if (first_line := f"{subject.name}.0") in table.parts:
        subject = next((column for column in texts if column.name == first_line), subject)
    metric = value.name.removesuffix(".0") if value.name in table.parts else value.name
    settings = [
        column.name
        for column in columns
        if column not in (subject, value)
        and not (column.has_fractions or _PLACING.match(column.name))
        and not any(part.startswith(f"{column.name}.") for part in table.parts)
        and (not column.holds_numbers or _SETTING.search(column.name))
    ]
    hardware = next((c.name for c in texts if _HARDWARE.match(c.name)), None)
    units = next((c for c in texts if re.search(r"(?i)(?<![a-z])units?$", c.name)), None)
    unit = units.cells[0] if units else value.unit
    words = sorted({cell for cell in value.unreadable if not re.search(r"\d", cell)})
    return {
        # The direction goes with the unit, so a mapping with one direction keeps one unit.
        "where": {units.name: unit} if units else {},
        "benchmark": {
            "name": title.replace("{", "{{").replace("}", "}}"),
            "metric": "score" if metric == "_value" else metric,
            "direction": _direction(f"{metric} {unit}"),
        },
        "unit": f"{{{units.name}}}" if units else unit or "unknown",
        "subject": f"{{{subject.name}}}",
        "value": f"{{{value.name}}}",
        "key": _key(table, subject.name, value.name, settings),
        "setup": {"hardware": f"{{{hardware}}}"} if hardware else {},
        "null_values": words,
    }


def _as_subject(column: Column, table: Table) -> tuple[object, ...]:
    is_link = any("://" in cell for cell in column.cells[:1])
    is_named = bool(_SUBJECT.fullmatch(column.name.strip("_")))
    is_whole = column.name not in table.parts
    has_word = bool(_SUBJECT.search(column.name))
    # Unlike a duration or a size, which is text too and may differ in every row.
    opens_with_word = 2 * sum(cell[0].isdigit() for cell in column.cells) <= len(column.cells)
    return not is_link, is_whole, is_named, has_word, opens_with_word, len(set(column.cells))


def _as_value(column: Column, table: Table) -> tuple[object, ...]:
    return (
        # `5-shot accuracy` names a setting, and is none.
        not _SETTING.search(column.name)
        or (column.has_fractions and bool(_MEASURE.search(column.name))),
        2 * len(column.cells) > len(table.rows),
        not any(re.search(r"\d", cell) for cell in column.unreadable),
        bool(_HEADLINE.search(column.name)),
        bool(_MEASURE.search(column.name)),
        column.has_fractions,
    )


def _direction(name: str) -> str:
    is_lower = "↓" in name or _LOWER_IS_BETTER.search(name)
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
