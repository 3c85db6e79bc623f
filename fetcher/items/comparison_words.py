"""What every format for people, and a plan, says of a comparison of models."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fetcher.items.candidate_cards import Comparison
from policies.items.candidates import dollars
from policies.items.comparison import Board, BoardRow, Option
from policies.scores.observations import format_value

_UNITS = "Prices are US dollars for a million tokens, in / out"


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    sources: list[str]


def tables(comparison: Comparison) -> Iterator[Table]:
    """The models, then each board by itself: scores of different boards do not add up."""
    models = comparison.models
    yield Table(
        _UNITS,
        ("Model", "Role", "Price", "Context", "Ends"),
        [(each.name, each.role, _price(each), _context(each), _end(each)) for each in models],
        list(dict.fromkeys(each.specs.source_url for each in models if each.specs)),
    )
    for board in comparison.boards:
        rows = [(row.model, _value(row), _about(row)) for row in board.rows]
        rows += [(name, "-", _absence(board)) for name in board.without_row]
        order = [each.name for each in models]
        rows.sort(key=lambda row: order.index(row[0]))
        sources = dict.fromkeys(row.source_url for row in board.rows)
        yield Table(_title(board), ("Model", "Score", "Setting and date"), rows, list(sources))


def notes(comparison: Comparison) -> Iterator[str]:
    yield from comparison.remarks
    for each in comparison.in_role("alternative"):
        if unknown := [c.constraint for c in each.hard_constraints if c.result == "unknown"]:
            yield f"Unknown for {each.name}: {', '.join(unknown)}."
    if presets := comparison.suggested_presets:
        yield (
            f"No leaderboard is watched. These presets fit: {', '.join(presets)}. Add a "
            f'[[leaderboard]] with preset = "{presets[0]}", and run `scores refresh`.'
        )
    elif not comparison.boards:
        yield "No leaderboard is watched. `scores inspect` proposes the table for one."


def summary(comparison: Comparison, option: Option) -> str:
    """All that the comparison has of one model, in a line."""
    parts = [f"price {_price(option)}", f"context {_context(option)}", f"ends: {_end(option)}"]
    for board in comparison.boards:
        own = [row for row in board.rows if row.model == option.name and not row.doubt]
        scores = (_value(row) + f" ({row.setting})" * bool(row.setting) for row in own)
        lack = _absence(board) if option.name in board.without_row else "only doubtful scores"
        parts.append(f"{board.benchmark or board.name}: {', '.join(scores) or lack}")
    return f"{option.name} ({option.role}): {'; '.join(parts)}."


def _title(board: Board) -> str:
    title = f"{board.benchmark} ({board.name})" if board.benchmark else board.name
    title += f", {board.direction} is better" if board.direction else ""
    title += f"; read {max(row.read_on for row in board.rows)}" if board.rows else ""
    return f"{title}: {board.problem}" if board.problem else title


def _absence(board: Board) -> str:
    return "could not tell" if board.problem else "not on this board"


def _value(row: BoardRow) -> str:
    return format_value(row.value, row.unit) + "?" * bool(row.doubt)


def _about(row: BoardRow) -> str:
    doubt = row.doubt and f'doubtful, as "{row.label}": {row.doubt}'
    return "; ".join(filter(None, (row.setting, row.published_at[:10], doubt)))


def _price(option: Option) -> str:
    specs = option.specs
    if not specs or (specs.input_price is None and specs.output_price is None):
        return "unknown"
    return f"{dollars(specs.input_price)} / {dollars(specs.output_price)}"


def _context(option: Option) -> str:
    return f"{option.specs.context:,}" if option.specs and option.specs.context else "unknown"


def _end(option: Option) -> str:
    if option.ends_on:
        return str(option.ends_on)
    if option.promised_until:
        return f"not before {option.promised_until}"
    return "none announced" if option.is_live else "unknown"
