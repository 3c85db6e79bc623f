"""HTML as an outline."""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from fetcher.documents.base import UnexpectedDocument
from fetcher.documents.outline import Block, Grid, Heading, Outline, Paragraph, Text

_LABEL_LEVEL = 7  # of a title that has no rank of its own, such as a folded section's

_NEVER_SHOWN = "script, style, template, noscript, svg, iframe, select, textarea"
_AROUND_THE_CONTENT = "nav, footer, [role=navigation], [role=contentinfo]"
_HIDDEN = "[hidden], [style*='display:none'], [style*='display: none']"
_NOT_A_CELLS_FIGURE = f":is(td, th) :is({_HIDDEN}, .sr-only, .visually-hidden, del, s, strike)"
_STRUCK = "del, s, strike, [style*=line-through], .line-through, .strike, .strikethrough"
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)} | {"summary": _LABEL_LEVEL}
_MARKDOWN_HEADING = re.compile(r"(?m)^#{1,6} \S")
_PIPE_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_MAX_COLUMNS = 500
_BLOCK_TAGS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "div", "dl"}
    | {"dt", "fieldset", "figcaption", "figure", "form", "h1", "h2", "h3", "h4", "h5", "h6"}
    | {"header", "hr", "li", "main", "ol", "p", "pre", "section", "summary", "table", "td", "th"}
    | {"tr", "ul"}
)
_MARKS = frozenset({"a", "b", "code", "kbd", "samp", "strong", "tt"})
_SET_APART = frozenset({"em", "font", "i", "small", "span", "sub"})
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")
_BADGE = re.compile(r"(?i)badge|pill|chip|label|\btag\b|status")
_BREAK = "\0"  # the parser lets none through, so it cannot be mistaken for the page's own
_LONGEST_MARK = 200


def is_valid_selector(selector: str) -> bool:
    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        return False
    return True


def outline_of_html(
    source: str, selector: str = "", skip_hidden: bool = False, for_figures: bool = False
) -> Outline:
    """Hidden parts are kept unless `skip_hidden`, because a tab that is not open is one."""
    page = LexborHTMLParser(source)
    title = page.css_first("head > title")
    asks_for_password = page.css_first("input[type=password]") is not None
    left_out = [_NEVER_SHOWN] if selector else [_NEVER_SHOWN, _AROUND_THE_CONTENT]
    left_out += [_HIDDEN] if skip_hidden else []
    # Inner ones first, so that none is touched after the one around it is gone.
    for node in reversed(page.css(f"body :is({', '.join(left_out)})")):
        node.decompose(recursive=False)
    for node in reversed(page.css(_NOT_A_CELLS_FIGURE) if for_figures else []):
        node.decompose()
    roots = _outermost(page.css(selector or "body"))
    if selector and not roots:
        raise UnexpectedDocument(f"nothing on the page matches the selector {selector!r}")
    lined = () if for_figures else _outermost(page.css(_STRUCK))
    struck = {node.mem_id for each in lined for node in each.traverse(include_text=True)}
    blocks = [block for root in roots for block in _blocks(root, struck)]
    links = dict(link for root in roots for link in _named_links(root))
    return Outline(blocks, _text_of(title).plain if title else "", asks_for_password, links)


def noscript_content(source: str) -> tuple[str, bool] | None:
    """The document that a page holds in `noscript`, and whether that is in Markdown."""
    page = LexborHTMLParser(source)
    for holder in page.css("body noscript"):
        if holder.css_first("table"):
            return holder.inner_html or "", False
        if _MARKDOWN_HEADING.search(text := holder.text()):
            return text, True
    return None


def _named_links(root: LexborNode) -> Iterator[tuple[str, str]]:
    """Some pages give a thing's id only in the address behind its name."""
    for link in root.css("a[href]"):
        last_part = (link.attributes["href"] or "").rstrip("/").rpartition("/")[2].lower()
        text = " ".join(link.text().split())
        first_word = re.match("[a-z]{3,}", last_part)
        if first_word and first_word[0] in text.lower() and re.search(r"\d", text):
            yield last_part, text


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    chosen = {node.mem_id: node for node in nodes}

    def is_inside_another(node: LexborNode) -> bool:
        parent = node.parent
        while parent and parent.mem_id not in chosen:
            parent = parent.parent
        return parent is not None

    return [node for node in chosen.values() if not is_inside_another(node)]


def _blocks(root: LexborNode, struck: Set[int]) -> Iterator[Block]:
    builder = _TextBuilder(struck)
    labels = [" ".join(tab.text().split()) for tab in root.css("[role=tab]")]
    tabs = iter(labels if len(labels) == len(root.css("div[role=tabpanel]")) else ())
    depth, opens_item, in_code, level = 0, False, False, 0
    for node, opens in _walk(root):
        tag = node.tag or ""
        if not _is_block(node) and not (node.mem_id == root.mem_id and not opens):
            builder.feed(node, opens)
            continue
        lines, text = builder.source_lines, builder.take()
        if grid := _pipe_table(lines):
            yield grid
        elif text.plain:
            yield Heading(level, text) if level else Paragraph(text, depth, opens_item, in_code)
            opens_item = False
        is_panel = tag == "div" and node.attributes.get("role") == "tabpanel"
        if is_panel or (tag == "details" and not opens):
            # A label holds only for what is inside its tab or fold.
            yield Heading(_LABEL_LEVEL, Text(next(tabs, "") if opens else ""))
        if tag == "li":
            depth, opens_item = depth + (1 if opens else -1), opens
        elif tag == "pre":
            in_code = opens
        elif tag in _HEADING_LEVELS:
            level = _HEADING_LEVELS[tag] if opens else 0
        elif tag == "table" and opens and _holds_data(node):
            if caption := node.css_first("caption"):
                yield Paragraph(_text_of(caption))
            yield _grid_of(node, _text_of(caption).plain if caption else "", struck)


def _pipe_table(lines: list[str]) -> Grid | None:
    """A Markdown table that its publisher left unrendered inside the HTML."""
    if len(lines) < 3 or not (_PIPE_RULE.fullmatch(lines[1]) and "|" in lines[1]):
        return None
    header, _, *rows = [
        [" ".join(cell.split()) for cell in line.strip().strip("|").split("|")] for line in lines
    ]
    return Grid(header, [list(map(Text, row)) for row in rows], is_unrendered=True)


class _Cell(NamedTuple):
    text: Text
    is_header: bool
    last_row: int


def _grid_of(table: LexborNode, caption: str, struck: Set[int]) -> Grid:
    rows: list[list[_Cell]] = []
    group = None
    for number, row in enumerate(table.css("tr")):
        # As in a browser, a span ends with its `thead` or `tbody`.
        group, before = row.parent and row.parent.mem_id, group
        rows.append(_filled(row, number, rows[-1] if rows and group == before else [], struck))
    rows = [row for row in rows if any(cell.text.plain for cell in row)]
    stacked = next((n for n, row in enumerate(rows) if not _is_header(row)), len(rows))
    # A title across the whole table is no column's name.
    header_rows = [row for row in rows[:stacked] if not _is_divider(row)]
    titles = [row for row in rows[:stacked] if _is_divider(row)]
    body = rows[stacked:]
    if not header_rows and (first := next((r for r in body if not _is_divider(r)), None)):
        header_rows = [first]
        body.remove(first)
    header = [
        " / ".join(dict.fromkeys(filter(None, (_name_in(row, column) for row in header_rows))))
        for column in range(max(map(len, header_rows), default=0))
    ]
    cells = [row[:1] if _is_divider(row) else row for row in (*titles, *body)]
    return Grid(header, [[cell.text for cell in row] for row in cells], caption)


def _filled(row: LexborNode, number: int, above: list[_Cell], struck: Set[int]) -> list[_Cell]:
    in_head = bool(row.parent and row.parent.tag == "thead")
    cells: list[_Cell] = []

    def take_from_above() -> None:
        while len(cells) < len(above) and above[len(cells)].last_row >= number:
            cells.append(above[len(cells)])

    for element in row.iter():
        if element.tag in ("td", "th"):
            take_from_above()
            last_row = number + _span(element, "rowspan") - 1
            cell = _Cell(_text_of(element, struck), in_head or element.tag == "th", last_row)
            if len(cells) >= _MAX_COLUMNS:
                raise UnexpectedDocument(
                    f"a table is wider than the limit of {_MAX_COLUMNS} columns"
                )
            # People write a huge colspan to mean "the whole row".
            cells += [cell] * min(_span(element, "colspan"), _MAX_COLUMNS - len(cells))
    take_from_above()
    return cells


def _span(element: LexborNode, name: str) -> int:
    given = (element.attributes.get(name) or "").strip()
    return max(1, int(given[:6])) if given.isdecimal() else 1


def _is_header(row: list[_Cell]) -> bool:
    return all(cell.is_header or not cell.text.plain for cell in row)


def _is_divider(row: list[_Cell]) -> bool:
    return len(row) > 1 and all(cell is row[0] for cell in row)


def _name_in(row: list[_Cell], column: int) -> str:
    return " ".join(row[column].text.plain.split()) if column < len(row) else ""


def _walk(root: LexborNode) -> Iterator[tuple[LexborNode, bool]]:
    """Each node as it opens (True) and as it closes. A table inside is not entered."""
    waiting = [(root, True)]
    while waiting:
        node, opens = waiting.pop()
        yield node, opens
        if opens and not node.is_text_node:
            waiting.append((node, False))
            if node.tag != "table" or not _holds_data(node):
                children = reversed(list(node.iter(include_text=True)))
                waiting += [(child, True) for child in children]


def _is_block(node: LexborNode) -> bool:
    """Some site builders write a paragraph as `<span data-as="p">`."""
    return node.tag in _BLOCK_TAGS or (node.tag == "span" and "data-as" in node.attributes)


def _holds_data(table: LexborNode) -> bool:
    """A table around other tables or around headings only lays the page out."""
    return table.css_first("td table, td h1, td h2") is None


class _TextBuilder:
    """Collects inline content until it is taken."""

    def __init__(self, struck: Set[int]) -> None:
        self._struck_nodes = struck
        self._struck_pieces: set[int] = set()
        self._pieces: list[str] = []
        self._marks_from: list[int] = []
        self._marked: list[str] = []

    def feed(self, node: LexborNode, opens: bool) -> None:
        if node.is_text_node:
            if self._struck_nodes and node.mem_id in self._struck_nodes:
                self._struck_pieces.add(len(self._pieces))
            self._pieces.append(node.text_content or "")
        elif node.tag == "br" or _is_block(node):
            self._pieces.append(_BREAK)
        elif node.tag == "img" and opens and len(alt := node.attributes.get("alt") or "") < 30:
            self._pieces.append(f" {alt} ")  # a badge, as often as not
        elif node.tag == "sup" and opens and node.text() not in ("st", "nd", "rd", "th"):
            self._pieces.append("^")  # a footnote's number is no part of the name before it
        elif opens and self._joins_digits(node):
            self._pieces.append("_")  # 71.2 with a small 3 behind it is not 71.23
        elif node.tag in _MARKS and opens:
            self._keep_apart(node.prev, _MARKS)
            self._marks_from.append(len(self._pieces))
        elif node.tag in _MARKS and self._marks_from:
            start = self._marks_from.pop()
            self._marked.append(_tidy("".join(self._pieces[start : start + _LONGEST_MARK])))
        elif node.tag == "span" and opens and _BADGE.search(node.attributes.get("class") or ""):
            self._pieces.append(" ")
        elif node.tag == "span" and opens:
            self._keep_apart(node.prev, {"code"})

    def _joins_digits(self, node: LexborNode) -> bool:
        is_after_digit = bool(self._pieces) and self._pieces[-1][-1:].isdigit()
        return node.tag in _SET_APART and is_after_digit and node.text()[:1].isdigit()

    def _keep_apart(self, before: LexborNode | None, tags: Set[str]) -> None:
        """Names and badges that follow one another are spaced by the style sheet alone."""
        if before and before.tag in tags:
            self._pieces.append(" ")

    @property
    def source_lines(self) -> list[str]:
        """With the line ends that the source has, which a browser would not show."""
        return "".join(self._pieces).replace(_BREAK, "\n").strip().splitlines()

    def take(self) -> Text:
        marked = (name for name in self._marked if 0 < len(name) <= _LONGEST_MARK)
        text = Text(_tidy("".join(self._pieces)), tuple(dict.fromkeys(marked)), self._struck())
        self._struck_pieces.clear()
        self._pieces, self._marks_from, self._marked = [], [], []
        return text

    def _struck(self) -> str:
        if not (struck := self._struck_pieces):
            return ""
        return _tidy("".join(p if at in struck else _BREAK for at, p in enumerate(self._pieces)))


def _text_of(element: LexborNode, struck: Set[int] = frozenset()) -> Text:
    builder = _TextBuilder(struck)
    for node, opens in _walk(element):
        builder.feed(node, opens)
    return builder.take()


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).split(_BREAK))
    return "\n".join(filter(None, lines))
