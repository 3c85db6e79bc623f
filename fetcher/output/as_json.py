"""What every `--format json` shares. The fields are a public contract (docs/schemas/)."""

import re
from collections.abc import Iterator
from datetime import date

import msgspec

_SCHEMA = 1
# JSON lets these stand raw, and a terminal would obey them.
_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_encode = msgspec.json.Encoder(enc_hook=list).encode  # for an iterator further in


def document(as_of: date, **fields: object) -> str:
    """The fields as one JSON document, under its schema number and date."""
    return "".join(in_pieces(as_of, **fields))


def in_pieces(as_of: date, **fields: object) -> Iterator[str]:
    """The same text. A field that is an iterator is a list, and is never in memory whole."""
    yield f'{{\n  "schema": {_SCHEMA}'
    for name, value in {"as_of": as_of, **fields}.items():
        yield f',\n  "{name}": '
        if not isinstance(value, Iterator):
            yield _indented(value, "  ")
            continue
        before = "["
        for element in value:
            yield f"{before}\n    {_indented(element, '    ')}"
            before = ","
        yield "[]" if before == "[" else "\n  ]"
    yield "\n}\n"


def _indented(value: object, margin: str) -> str:
    text = msgspec.json.format(_encode(value)).decode().replace("\n", f"\n{margin}")
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
