"""Java's `.properties` files."""

import re
from collections.abc import Iterator

_ENTRY = re.compile(
    r"(?m)^[ \t]*+([^\s#!=:]++)[ \t]*+[=:]?[ \t]*+((?:\\(?s:.)|[^\\\n])*+)|^[ \t]*+[#!].*"
)


def entries(text: str) -> Iterator[tuple[str, str, int]]:
    """Each key with its value and its line."""
    line, position = 1, 0
    for entry in _ENTRY.finditer(text):
        line, position = line + text.count("\n", position, entry.start()), entry.start()
        if entry[1]:
            yield entry[1], re.sub(r"\\(?:\n[ \t]*|(.))", r"\1", entry[2]).strip(), line
