"""Markdown, MDX and Markdoc as HTML, so that one reader serves them all."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(?=[\w-]+:)(.*?)\n---[ \t]*\r?\n", re.DOTALL)
_TITLE = re.compile(r"(?m)^title:[ \t]*[\"']?(.*?)[\"']?\s*$")
# MDX components, Hugo and Liquid tags, and `:::note` fences: Markdown goes on inside them.
_WRAPPER = re.compile(r"(?m)^[ \t]*(?:</?[A-Z]\w*(?:\s[^<>]*)?>|\{\{[<%].*?[>%]}}|\{%.*?%}|:::\w*)")
_LABEL = re.compile(r"\b(?:title|label)=[\"']([^\"'\n]+)")
_ANCHOR = re.compile(r"(?m) \{:? ?#[^{}\n]*}[ \t]*$")
# Markdown would run a table on into the list item above it.
_LINE_ABOVE_A_TABLE = re.compile(r"(?m)^[^|\n]+\n(?=\|[^\n]*\n\|(?: *:?-+:? *\|)+[ \r]*$)")
_BAR = re.compile(r"(?<!\\)\|")
_FIGURE = re.compile(r"(?<![\w@-])\d")
_TOKENS_PER_CELL = 3  # it opens, holds its text, and closes
# Markdoc writes a table as one list for each row.
_MARKDOC_OPENS = re.compile(r"\s*\{% *table\b[^{}]*%}\s*")
_MARKDOC_CLOSES = re.compile(r"\s*\{% */table *%}\s*")
_MARKDOC_RULE = re.compile(r"\s*-{3,}\s*")
_MARKDOC_ITEM = re.compile(r"( *)[*+-](?: +(.*))?")
_MARKDOC_ANNOTATION = re.compile(r"\{% *(?:[#.][\w-]|[\w-]+=)[^{}\n]*%}")


def html_of_markdown(text: str, keep_line_ends: bool = False, for_figures: bool = False) -> str:
    if front := _FRONT_MATTER.match(text):
        title = _TITLE.search(front[1])
        text = (f"# {title[1]}\n\n" if title else "") + text[front.end() :]
    text = _ANCHOR.sub("", _WRAPPER.sub(_unwrapped, _without_markdoc(text)))
    text = _LINE_ABOVE_A_TABLE.sub(r"\g<0>\n", text)
    # MDX indents what a component holds, so indentation does not mark code.
    parser = MarkdownIt("commonmark", {"breaks": keep_line_ends}).disable("code")
    if for_figures:
        parser.block.ruler.at("table", _ragged_table, {"alt": ["paragraph", "reference"]})
    return str(parser.enable(["table", "strikethrough"]).render(text))


def _ragged_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Markdown pads or cuts each row to the header's width, which hides that cells have slipped."""
    first = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    tokens: list[Token] = []
    opened, line = 0, ""
    for token in state.tokens[first:]:
        if token.type == "tr_open" and token.map:
            number = token.map[0]
            line = state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]
            opened = len(tokens) + 1
        elif token.type == "tr_close":
            tokens[opened:] = _as_written(tokens[opened:], line)
        tokens.append(token)
    state.tokens[first:] = tokens
    return True


def _as_written(tokens: list[Token], line: str) -> list[Token]:
    cells = _BAR.split(line.strip().removeprefix("|"))
    cells = cells if cells[-1] else cells[:-1]
    if not any(_FIGURE.search(cell) for cell in cells[1:]):
        return tokens  # a title, or more of the header
    if surplus := "".join(cells[len(tokens) // _TOKENS_PER_CELL :]).strip():
        text = Token("inline", "", 0, content=surplus, children=[])
        return [*tokens, Token("td_open", "td", 1), text, Token("td_close", "td", -1)]
    return tokens[: _TOKENS_PER_CELL * len(cells)]


def _unwrapped(wrapper: re.Match[str]) -> str:
    if re.search("</(?:Accordion|Tab|Update|Expandable)", wrapper[0]):
        return "\n\n<details></details>\n\n"  # where its label stops holding
    label = _LABEL.search(wrapper[0])
    return f"\n\n<summary>{label[1]}</summary>\n\n" if label else "\n\n"


def _without_markdoc(text: str) -> str:
    return "\n".join(_markdoc_lines(_MARKDOC_ANNOTATION.sub("", text))) if "{%" in text else text


def _markdoc_lines(text: str) -> Iterator[str]:
    table: list[str] | None = None
    for line in text.split("\n"):
        if table is None and _MARKDOC_OPENS.fullmatch(line):
            table = []
        elif table is None:
            yield line
        elif _MARKDOC_CLOSES.fullmatch(line):
            yield from ("", *_pipe_table(table), "")
            table = None
        else:
            table.append(line.expandtabs(4).rstrip())
    yield from ("", *_pipe_table(table)) if table else ()


def _pipe_table(lines: list[str]) -> list[str]:
    """The tag may also wrap a table that is in Markdown already."""
    indents = [len(item[1]) for item in map(_MARKDOC_ITEM.fullmatch, lines) if item]
    if not indents:
        return lines
    header, *rows = _markdoc_rows(lines, indents[0])
    width = max(map(len, (header, *rows)))
    header += [""] * (width - len(header))
    return [f"| {' | '.join(row)} |" for row in (header, ["---"] * width, *filter(None, rows))]


def _markdoc_rows(lines: list[str], indent: int) -> list[list[str]]:
    rows: list[list[list[str]]] = [[]]
    for line in lines:
        item = _MARKDOC_ITEM.fullmatch(line)
        if _MARKDOC_RULE.fullmatch(line):
            rows.append([])
        elif item and len(item[1]) <= indent:
            rows[-1].append([item[2] or ""])
        elif rows[-1] and line:
            rows[-1][-1].append(f"<br>{item[2] or ''}" if item else line.strip())
    return [[_BAR.sub(r"\\|", " ".join(cell)) for cell in row] for row in rows]
