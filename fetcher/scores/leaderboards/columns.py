"""What a column appears to hold, by its name and its cells. Guesses, for `scores inspect` only."""

import re
from collections import Counter
from typing import NamedTuple

from fetcher.documents import numbers
from fetcher.documents.base import Table, rows_by_column


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])(?:{pattern})s?(?![a-z])")


SUBJECT = _words(
    "model|name|system|method|agent|language|library|tool|framework|engine|key|implementation"
)
TASK = _words("benchmark|task|dataset|metric|eval(?:uation)?|test|category")
HEADLINE = _words("overall|average|avg|score|result|resolved|elo|rating")
MEASURE = _words(
    r"acc(?:uracy)?|pass|top.?1|f1|em|m?ap\w*|rate|time|latency|throughput|sec"
    "|ndcg|mrr|bleu|rouge|auc|m?iou|wer|cer|ppl|perplexity"
)
SETTING = _words(
    "param(?:eter)?|size|shot|year|date|version|id|batch|context|length|count|case|node|thread|seed"
    "|resolution"
)
PLACING = re.compile(r"(?i)(?:rank\w*|#|no\.?|pos(?:ition)?|place|_index)(?:\.0)?$")
LOWER_IS_BETTER = _words(
    "err(?:or)?|loss|latency|time|cost|price|memory|perplexity|ppl|wer|cer|fid|mae|r?mse"
    "|hallucination|energy|duration|ms|second|v?ram|rss"
)
HARDWARE = re.compile(r"(?i)(?:hardware|gpu|device|accelerator|machine)s?$")
_UNIT_IN_CELL = re.compile(r"\d ?(%|[a-zA-Zµ][a-zA-Z/]{0,9})$")
_UNIT_IN_NAME = re.compile(r"[(\[,] ?(%|\$|[mµn]?s|sec|hours|[KMG]i?B|J|W|FPS|\w+/s)[)\]]?$")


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
