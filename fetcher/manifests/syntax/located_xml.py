"""XML whose elements know their line."""

from itertools import count
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_size
from fetcher.documents.base import MAX_DEPTH

_MOST_ELEMENTS = 500_000
_MOST_MEBIBYTES = 16


class Located(Element):
    __slots__ = ("line",)

    line: int


def parse_xml(text: str, name: str, root_tag: str) -> Element:
    limit_size(text, name, _MOST_MEBIBYTES, "XML")
    parser = expat.ParserCreate()
    builder = TreeBuilder(element_factory=Located)
    open_tags, elements = [], count(1)

    def refuse(problem: str) -> None:
        raise FileError(name, problem, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(tag)
        if len(open_tags) > MAX_DEPTH:
            refuse(f"nested deeper than the limit of {MAX_DEPTH}")
        if next(elements) > _MOST_ELEMENTS:
            refuse(f"more than the limit of {_MOST_ELEMENTS:,} elements")
        element = builder.start(tag, attributes)
        assert isinstance(element, Located)
        element.line = parser.CurrentLineNumber

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = lambda *_: refuse("declares an XML entity; write its text out")
    # Passes over `&oslash;` and its kin, which Maven accepts undeclared. No DTD is loaded.
    parser.UseForeignDTD(True)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise FileError(name, f"not valid XML: {problem}", error.lineno) from error
    root = builder.close()
    if root.tag != root_tag:
        raise FileError(name, f"starts with <{root.tag}>, not <{root_tag}>")
    return root


def text_of(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def line_of(element: Element | None) -> int | None:
    return element.line if isinstance(element, Located) else None
