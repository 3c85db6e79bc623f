"""What a table's columns hold, and which of them looks like the subject or the headline."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from fetcher.documents import numbers
from fetcher.documents.base import Table, rows_by_column


def words(pattern: str) -> re.Pattern[str]:
    """Finds them in `snake_case` and `camelCase` too."""
    edge = "(?<=[a-z])(?=[A-Z])"
    return re.compile(rf"(?:(?<![A-Za-z])|{edge})(?i:(?:{pattern})s?)(?:(?![A-Za-z])|{edge})")


PLACING = re.compile(
    r"(?i)(?:(?:.*[._ ])?rank(?:ing)?(?:[ *].*)?|rank\w*"
    r"|#|no\.?|pos(?:ition)?|place|_?index)(?:\.0)?$"
)
SUBJECT = words(
    "model|name|system|method|agent|language|library|tool|framework|engine|key|implementation"
    "|llm|algorithm|submission|team"
)
SETTING = words(
    "param(?:eter)?|size|shot|year|date|version|id|batch|context|length|count|case|node|thread|seed"
    "|resolution|time_?stamp|frame|temperature|step|epoch|dim(?:ension)?"
)
OVERALL = words("overall|average|avg|mean|total|all|global|final")
LOWER_IS_BETTER = words(
    "err(?:or)?|loss|latency|time|cost|price|memory|perplexity|ppl|wer|cer|fid|mae|r?mse"
    "|hallucination|energy|duration|ms|second|v?ram|rss"
)
_MODEL = re.compile(r"(?i)models?|model[ _]?(?:name|id|version)")
_MAKER = words("org(?:ani[sz]ation)?|provider|creator|vendor|family|type|licen[sc]e|base|author")
_SCORE = words("score|result|resolved|elo|rating")
_MEASURE = words(
    r"acc(?:uracy)?|pass|top.?1|f1|em|m?ap(?:val|test|box|mask)?|rate|time|latency|throughput|sec"
    "|ndcg|mrr|bleu|rouge|auc|m?iou|wer|cer|ppl|perplexity|winrate|success|correct|solved"
)
# These go with a score, and are none.
_BESIDE_SCORE = words(
    r"std\w*|sd|sem|se|standard.(?:error|dev\w*)|ci|interval|lower|upper|q\d+|variance|vote|battle"
    r"|token|len|cost|price|usd|num|n(?=_)|sample(?!s?.per)|question|delta|diff|flop"
)
_UNIT_IN_CELL = re.compile(r"\d ?(%|[a-zA-Zµ][a-zA-Z/]{0,9})$")
_UNIT_IN_NAME = re.compile(r"[(\[,] ?(%|\$|[mµn]?s|sec|hours|[KMG]i?B|J|W|FPS|\w+/s)[)\]]?$")
_ROWS_TO_JUDGE_BY = 200
_FEWEST_STEPS = 4  # fewer are often in order by chance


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
    odd = {cell for cell in set(cells) if not numbers.is_number(_figure(cell, unit))}
    return Column(name, cells, unit, [cell for cell in cells if cell in odd])


def _figure(cell: str, unit: str) -> str:
    return numbers.without_unit(numbers.split_note(cell, unit)[0], re.escape(unit))


def as_subject(column: Column, table: Table) -> tuple[object, ...]:
    """Of a table's columns of text, the subject has the greatest."""
    name, distinct = column.name, len(set(column.cells))
    is_link = any(re.match(r"\w+://", cell) for cell in column.cells[:1])
    is_index = bool(re.fullmatch(r"#\d+", name))
    return (
        not is_link,
        distinct > 1,
        2 * len(column.cells) > len(table.rows),
        is_index or name not in table.parts,
        not _MAKER.search(name),
        bool(_MODEL.fullmatch(name)),
        bool(SUBJECT.fullmatch(name.strip("_"))),
        is_index or bool(SUBJECT.search(name)),
        # Unlike a duration or a size, which is text too and may differ in every row.
        2 * sum(cell[0].isdigit() for cell in column.cells) <= len(column.cells),
        distinct,
    )


def as_value(column: Column, table: Table) -> tuple[object, ...]:
    """Of a table's columns of numbers, the headline has the greatest."""
    name, order = column.name, abs(order_of(column, table))
    is_measure = bool(_MEASURE.search(name))
    is_overall = bool(OVERALL.search(name)) and (
        column.has_fractions or "total" not in name.lower()
    )
    return (
        # `5-shot accuracy` names a setting, and is none.
        not SETTING.search(name) or (column.has_fractions and is_measure),
        not _BESIDE_SCORE.search(name) and "$" not in name,
        len(set(column.cells)) > 1,
        2 * len(column.cells) > len(table.rows),
        5 * sum(bool(re.search(r"\d", cell)) for cell in column.unreadable)
        <= len(column.cells) + 4,
        # A board is sorted by its headline, but for a few rows or a new section.
        order >= 0.5 and (is_overall or bool(_SCORE.search(name))),
        order >= 0.9 and order,
        is_overall and not LOWER_IS_BETTER.search(name),
        bool(_SCORE.search(name)),
        is_overall and bool(OVERALL.fullmatch(name.rpartition(".")[2] or name[:-1])),
        order >= 0.7 and order,
        is_measure and (order >= 0.9 or not LOWER_IS_BETTER.search(name)),
        is_measure,
        column.has_fractions,
    )


def order_of(column: Column, table: Table) -> float:
    """1 if its numbers only fall from the first place to the last, -1 if they only rise."""
    rows = table.rows[:_ROWS_TO_JUDGE_BY]
    figures = [_number(row.get(column.name, ""), column.unit) for row in rows]
    orders = [_order([figure for figure in figures if figure is not None])]
    if rank := rank_column(table):
        places = (_number(row.get(rank, ""), "") for row in rows)
        placed = [(p, f) for p, f in zip(places, figures, strict=True) if p and f is not None]
        orders.insert(0, _order([figure for _, figure in sorted(placed, key=lambda it: it[0])]))
    return max(orders, key=abs)


def rank_column(table: Table) -> str | None:
    return next((n for n in table.columns if PLACING.match(n) and "index" not in n.lower()), None)


def _number(cell: str, unit: str) -> Decimal | None:
    figure = _figure(cell, unit)
    plain = numbers.number(figure, ".")
    return numbers.number(figure, ",") if plain is None else plain


def _order(figures: Sequence[Decimal]) -> float:
    steps = [1 if above > below else -1 for above, below in pairwise(figures) if above != below]
    is_counter = all(below - above == 1 for above, below in pairwise(figures))
    return sum(steps) / len(steps) if len(steps) >= _FEWEST_STEPS and not is_counter else 0
