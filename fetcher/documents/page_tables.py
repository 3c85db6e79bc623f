"""The tables of an HTML or Markdown page as rows of named cells."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fetcher.documents import numbers
from fetcher.documents.base import MISALIGNED, Table, rows_by_column, usual_width
from fetcher.documents.outline import Grid, Heading, Outline, Text

SECTION = "_section"
# Footnote marks. In a cell's text, `^` opens a superscript.
_REFERENCE = r"\[\^[\w-]+]|\^\[\w{1,3}]"
_SIGNS = r"\^[*\u2217†‡§¶]+"
# A medal moves from name to name as the ranks do. In a cell of its own it is a rank, and stays.
_MEDAL = r"^[🥇🥈🥉🏆🏅👑]\ufe0f? ?(?=\S)|(?<=\S) ?[🥇🥈🥉🏆🏅👑]\ufe0f?$"
# Only one digit after a name, for `AP^50` is no footnote; and no `+`, for `MBPP^+` is none either.
_BESIDE_NAME = re.compile(rf"(?m){_MEDAL}| ?(?:{_REFERENCE}|{_SIGNS}|(?<=.)\^\d(?:, ?\d)*$)")
_AFTER_FIGURE = re.compile(
    rf"(.+?) ?(?:{_REFERENCE}|{_SIGNS}|\^(?:\d\d?|[a-z+#])(?:, ?\w)*|[¹²³⁴-⁹]|\[\d\d?])+"
)
_LONGEST_FIGURE = 60
_BASES_OF_POWERS = ("2", "10")
_CARET = re.compile(r"(?<!\d)\^|\^(?![\d+\u2212-])")


class PageTable(NamedTuple):
    headings: tuple[str, ...]  # its caption, then the headings above it, nearest first
    table: Table

    @property
    def heading(self) -> str:
        return self.headings[0] if self.headings else ""


def tables_in(outline: Outline, only_elements: bool) -> list[PageTable]:
    """With `only_elements`, Markdown tables left as text in the page do not count."""
    above: list[Heading] = []
    tables = []
    for block in outline.blocks:
        if isinstance(block, Heading):
            above = [*(each for each in above if each.level < block.level), block]
        elif isinstance(block, Grid) and not (only_elements and block.is_unrendered):
            titles = (block.caption, *(each.text.plain for each in reversed(above)))
            # Site generators put a link to each heading behind its words.
            headings = (
                " ".join(title.rstrip("¶§🔗").split()).removesuffix(" #") for title in titles
            )
            tables.append(PageTable(tuple(filter(None, headings)), _table_of(block)))
    return tables


def _table_of(grid: Grid) -> Table:
    header, section, follows_header = grid.header, "", True
    names = _names(header)
    width = usual_width(map(len, grid.rows))
    rows: list[dict[str, str]] = []
    for row in grid.rows:
        texts = [" ".join(cell.plain.split()) for cell in row]
        if follows_header and _continues(header, texts):
            header = _stacked(header, texts)
            names = _names(header)
        elif _is_section(row, len(header)):
            section, follows_header = next(filter(None, texts)), False
        elif _starts_over(header, texts):
            header, names, follows_header = texts, _names(texts), True
        elif _heads_section(header, texts):
            section, header, follows_header = texts[0], [header[0], *texts[1:]], False
            names = _names(header)
        else:
            cells = {name: cell.plain for name, cell in zip(names, row, strict=False)}
            if any(texts[len(header) :]) or len(row) < min(width, len(header)):
                cells[MISALIGNED] = f"has {len(row)} cells under {len(header)} columns"
            rows.append(cells | {SECTION: section, "_index": str(len(rows))})
            follows_header = False
    return _tidied(rows, names)


def _tidied(rows: list[dict[str, str]], names: list[str]) -> Table:
    """Footnote marks go, and each line of a cell that has several becomes a column too."""
    found = dict.fromkeys([*(name for row in rows for name in row), *names])
    columns = [name for name in found if name not in (SECTION, MISALIGNED, "_index")]
    parts: dict[str, None] = {}
    rows_with = rows_by_column(rows)
    for name in columns:
        clean = _without_footnotes([row[name] for row in rows_with[name]])
        has_lines = any("\n" in text for text in clean)
        for row, text in zip(rows_with[name], clean, strict=True):
            lines = text.split("\n")
            row[name] = _one_line(lines)
            for number, line in enumerate(lines if has_lines else ()):
                if (part := f"{name}.{number}") not in found:
                    row[part], parts[part] = line, None
    sections = [SECTION] if any(row[SECTION] for row in rows) else []
    return Table([*columns, *parts, *sections, "_index"], rows, parts=frozenset(parts))


def _one_line(lines: list[str]) -> str:
    # With a space between them, 55 above 800 would read as one number.
    are_figures = all(re.fullmatch(r"[\d.,\s]+", line) for line in lines[:1]) and any(
        line[:1].isdigit() for line in lines[1:2]
    )
    return (" / " if are_figures else " ").join(lines)


def _names(header: Sequence[str]) -> list[str]:
    """A column whose name is blank, or is not its own, is named by its position as well."""
    names = _without_footnotes(header)
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} #{position}".strip()
        for position, name in enumerate(names, 1)
    ]


def _are_names(texts: Sequence[str]) -> bool:
    return not any(numbers.is_number(text) or numbers.says_no_value(text) for text in texts if text)


def _continues(header: Sequence[str], texts: Sequence[str]) -> bool:
    """A second row of the header that is not marked as one, which Markdown cannot do."""
    needs_more = "" in header[1:] or len(set(header)) < len(header)
    return (
        needs_more
        and len(texts) == len(header)
        and (texts[0] in ("", header[0]) or not header[0] or all(t[:1] == "(" for t in texts))
        and sum(map(bool, texts[1:])) > 1
        and _are_names(texts)
    )


def _stacked(header: Sequence[str], texts: Sequence[str]) -> list[str]:
    stacked, group = [], ""
    for position, (upper, lower) in enumerate(zip(header, texts, strict=True)):
        # A group's name stands above its first column only.
        group = upper or (group if lower else "")
        stacked.append(" / ".join(dict.fromkeys(filter(None, (group, lower)))))
        group = group if position and lower else ""
    return stacked


def _is_section(row: Sequence[Text], width: int) -> bool:
    filled = [cell for cell in row if cell.plain]
    if len({cell.plain for cell in filled}) != 1 or numbers.is_number(filled[0].plain):
        return False
    # Of two columns, a name beside a blank cell is as likely a subject with no number.
    return width > 2 or len(row) < width or filled[0].plain in filled[0].marked


def _starts_over(header: Sequence[str], texts: Sequence[str]) -> bool:
    """The header again, or that of a second table which was set inside the same frame."""
    return (
        len(texts) > 1
        and texts[0] == next(iter(header), None)
        and (bool(texts[0]) or (all(texts[1:]) and bool(set(texts[1:]) & set(header))))
        and _are_names(texts)
    )


def _heads_section(header: Sequence[str], texts: Sequence[str]) -> bool:
    """A title in the first cell, then the columns' names again, in any order."""
    return any(texts[1:]) and sorted(texts[1:]) == sorted(header[1:]) and _are_names(texts)


def _without_footnotes(texts: Sequence[str]) -> list[str]:
    """The texts of one column or header. A mark stays where it alone tells two names apart."""
    bare = {text: _BESIDE_NAME.sub("", text) for text in texts}
    spellings = Counter(bare.values())
    clean = {
        text: _figure(text) or _CARET.sub("", name if spellings[name] == 1 else text).strip()
        for text, name in bare.items()
    }
    return [clean[text] for text in texts]


def _figure(text: str) -> str | None:
    found = _AFTER_FIGURE.fullmatch(text) if len(text) <= _LONGEST_FIGURE else None
    if not found or not (numbers.is_number(found[1]) or numbers.says_no_value(found[1])):
        return None
    may_be_power = found[1] in _BASES_OF_POWERS and text[-1].isdigit()
    return text if may_be_power else found[1]
