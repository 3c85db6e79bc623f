"""What every `--format json` shares. The fields are a public contract (docs/schemas/)."""

import re
from datetime import date

import msgspec

_SCHEMA = 1
# JSON lets these stand raw, and a terminal would obey them.
_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def document(as_of: date, **fields: object) -> str:
    """The fields as one JSON document, under its schema number and date."""
    encoded = msgspec.json.encode({"schema": _SCHEMA, "as_of": as_of, **fields})
    text = msgspec.json.format(encoded).decode()
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"
