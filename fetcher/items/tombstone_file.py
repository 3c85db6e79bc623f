"""freshness-tombstones.jsonl: the tombstones that a project commits, one on each line."""

from pathlib import Path

import msgspec

from fetcher.base.errors import InputError
from fetcher.base.saving import save
from fetcher.base.validation import convert, read_text
from policies.items.records import Tombstone

FILE_NAME = "freshness-tombstones.jsonl"


def read(root: Path) -> list[Tombstone]:
    tombstones = []
    for number, line in enumerate(_lines(root), 1):
        place = f"{FILE_NAME}:{number}"
        try:
            if line.strip():
                tombstones.append(convert(msgspec.json.decode(line), Tombstone, place))
        except (msgspec.DecodeError, RecursionError) as error:
            is_conflict = line.startswith(("<<<<<<<", "=======", ">>>>>>>"))
            fix = "resolve the merge conflict" if is_conflict else "give each tombstone one line"
            raise InputError(f"{place}: not a JSON object; {fix}") from error
    return tombstones


def add(root: Path, tombstone: Tombstone) -> None:
    lines = [*filter(str.strip, _lines(root)), msgspec.json.encode(tombstone).decode()]
    save(root / FILE_NAME, FILE_NAME, lambda file: file.write("\n".join(lines) + "\n"))


def _lines(root: Path) -> list[str]:
    path = root / FILE_NAME
    text = read_text(path, FILE_NAME) if path.exists() else ""
    # Not `splitlines`, which would also break at a U+2028 inside a quote.
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
