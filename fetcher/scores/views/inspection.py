"""`scores inspect`, as text and as JSON."""

import json
import re
from collections.abc import Iterator

from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count
from fetcher.run.context import Unknown
from fetcher.scores.inspect_source import Inspection, SeenTable, Starter
from fetcher.scores.views.score_words import in_words
from policies.base.records import cut
from policies.scores.observations import spelt

_MOST_COLUMNS = 12
_EXAMPLES = 3
_LONGEST_EXAMPLE = 24
_REMARKS = {
    "name": "Part of each score's id: choose it now, and keep it.",
    "where": "Narrowed, as rows differ in unit and direction. A list keeps more.",
    "benchmark": "Guessed: check the direction and the unit, and add the version.",
    "null_values": "Taken to mean that there is no number.",
}
_BY_POSITION = "Nothing but their position tells some rows apart. Prefer `subjects` or `where`."


def render(result: Inspection, layout: Layout) -> str:
    page = Page(layout)
    held = f": {result.format}, {count(len(result.tables), 'table')}" if result.format else ""
    page.heading(result.url + held)
    for number, table in enumerate(result.tables):
        _table(page, number, table)
    if result.unknowns:
        page.heading("COULD NOT TELL", "magenta")
    for unknown in in_words(result.unknowns):
        page.text(unknown.reason, indent=2, hang=2)
    if result.preset:
        page.heading(f'preset = "{result.preset}" is a ready mapping for this address.', "green")
    if not (starter := result.starter):
        return str(page)
    page.heading(f"From table {starter.table}, this gives {count(len(starter.scores), 'score')}:")
    claims = (score.claim for score in starter.scores[:_EXAMPLES])
    page.columns((c.subject.name, spelt(c.value, c.unit)) for c in claims)
    if starter.unreadable:
        unread = f"{count(len(starter.unreadable), 'row')} cannot be read: {starter.unreadable[0]}"
        page.text(unread, indent=2, hang=2)
    other = " --table N makes one for another table." if result.tables[1:] else ""
    page.heading(f"Add it to freshness.toml, then run `scores refresh`.{other}")
    return f"{page}\n{toml_of(starter)}"


def _table(page: Page, number: int, table: SeenTable) -> None:
    title = f": {table.heading}" if table.heading else ""
    page.heading(f"Table {number}{title} ({count(table.rows, 'row')})")
    columns = [column for column in table.columns if table.rows and column.name != "_index"]
    shown = columns if page.layout.show_all else columns[:_MOST_COLUMNS]
    page.columns(
        (
            column.name,
            "number" if column.holds_numbers else "text" if column.cells else "blank",
            cut(next(iter(column.cells), ""), _LONGEST_EXAMPLE),
        )
        for column in shown
    )
    if rest := [column.name for column in columns[len(shown) :]]:
        page.text(cut("Also: " + " | ".join(rest), 1500), indent=2, hang=2)


def toml_of(starter: Starter) -> str:
    return "".join(f"{line}\n" for line in _lines(starter))


def _lines(starter: Starter) -> Iterator[str]:
    yield "[[leaderboard]]"
    for key, value in starter.keys.items():
        if remark := _BY_POSITION if value == ["_index"] else _REMARKS.get(key):
            yield f"# {remark}"
        yield f"{key} = {_literal(value)}"


def _literal(value: object) -> str:
    if isinstance(value, dict):
        pairs = (
            f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _literal(key)} = {_literal(inner)}"
            for key, inner in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    # TOML reads JSON's lists and texts. What a terminal would obey is escaped too.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)


def as_json(result: Inspection) -> str:
    tables = [
        {
            "index": number,
            "heading": table.heading,
            "rows": table.rows,
            "columns": [column.name for column in table.columns],
        }
        for number, table in enumerate(result.tables)
    ]
    starter = result.starter
    unreadable = starter.unreadable if starter else ()
    return document(
        result.as_of,
        fetches=result.fetches,
        url=result.url,
        format=result.format,
        tables=tables,
        preset=result.preset,
        leaderboard=toml_of(starter) if starter else None,
        unknowns=[*result.unknowns, *(Unknown(result.url, r) for r in unreadable)],
    )
