"""A document of any format as headings, paragraphs and tables, in reading order."""

from collections.abc import Iterator

from msgspec import Struct, field


class Text(Struct, frozen=True, array_like=True):
    """Visible text. A line break stands for `<br>`, or for a block's edge inside a cell."""

    plain: str
    marked: tuple[str, ...] = ()  # the parts set as code, in bold or as a link: names, mostly
    struck: str = ""  # the parts with a line through them, each on a line of its own

    def cut(self, length: int) -> "Text":
        return Text(self.plain[:length], self.marked)


class Heading(Struct, frozen=True, tag=True, array_like=True):
    level: int
    text: Text


class Paragraph(Struct, frozen=True, tag=True, array_like=True):
    text: Text
    depth: int = 0  # of the list that it is in
    opens_item: bool = False
    is_code: bool = False


class Grid(Struct, frozen=True, tag=True, array_like=True):
    """A table with its spans filled in. A row that spans the whole width keeps one cell."""

    header: list[str]  # stacked headers are joined with " / "
    rows: list[list[Text]]
    caption: str = ""
    is_unrendered: bool = False  # a Markdown table that stands in the page as text


Block = Heading | Paragraph | Grid


class Operation(Struct, frozen=True, array_like=True):
    method: str
    path: str
    id: str
    is_deprecated: bool
    description: str
    sunset: str
    deprecated_parameters: list[str]

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


class Api(Struct, frozen=True):
    version: str
    base_paths: list[str]
    operations: list[Operation]


class Outline(Struct, frozen=True, eq=False):  # hashed by identity, so it can be a cache key
    blocks: list[Block]
    title: str = ""
    asks_for_password: bool = False
    links: dict[str, str] = field(default_factory=dict)  # an address's last part -> its text
    api: Api | None = None  # an OpenAPI document has this in place of blocks

    def lines(self) -> Iterator[str]:
        for block in self.blocks:
            if isinstance(block, Grid):
                yield from filter(None, [row_text(list(map(Text, block.header)))])
                yield from filter(None, map(row_text, block.rows))
            else:
                yield from filter(None, block.text.plain.split("\n"))


def row_text(row: list[Text]) -> str:
    return " | ".join(" ".join(cell.plain.split()) for cell in row if cell.plain)
