"""A project's file as its bytes are, and a change to it as `git apply` takes one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from fetcher.base.validation import MAX_FILE_BYTES
from fetcher.manifests.walk import repository_of

_CONTEXT = 3
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f]")  # an escape code would steer a terminal


class Unsafe(Exception):
    """Why a place is left as it is."""


class Edit(NamedTuple):
    line: int  # from 1
    start: int
    end: int
    text: str


class TextFile(NamedTuple):
    path: str  # from the repository's top, which git takes in any folder above the file
    lines: list[str]  # with their ends, and the first with its byte order mark

    @classmethod
    def read(cls, root: Path, name: str) -> "TextFile":
        root = root.resolve()
        real = Path(os.path.realpath(root / name))  # git does not write through a link
        if not real.is_relative_to(root):
            raise Unsafe("the file is outside the project")
        try:
            if real.stat().st_size > MAX_FILE_BYTES:
                raise Unsafe(f"the file is larger than {MAX_FILE_BYTES >> 20} MiB")
            text = real.read_bytes().decode()
        except OSError as error:
            raise Unsafe(f"the file cannot be read: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise Unsafe("the file is not saved as UTF-8") from error
        if _NOT_TEXT.search(text):
            raise Unsafe("the file holds control characters, or is not saved as UTF-8")
        if re.search(r"\r(?!\n)", text):
            raise Unsafe("a line ends in a bare CR, which git does not take for a line's end")
        path = real.relative_to(repository_of(root) or root).as_posix()
        return cls(path, re.findall(r"[^\n]*\n|[^\n]+", text))

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def line(self, number: int) -> str:
        """Without its end. Empty if there is none."""
        return self.lines[number - 1].rstrip("\r\n") if 0 < number <= len(self.lines) else ""

    def diff(self, edits: Iterable[Edit]) -> str:
        changed: dict[int, str] = {}
        for line, start, end, text in sorted(set(edits), reverse=True):
            before = changed.get(line, self.lines[line - 1])
            changed[line] = before[:start] + text + before[end:]
        old, new = _quoted(f"a/{self.path}"), _quoted(f"b/{self.path}")
        return f"diff --git {old} {new}\n--- {old}\n+++ {new}\n" + "".join(self._hunks(changed))

    def _hunks(self, changed: Mapping[int, str]) -> Iterator[str]:
        """An edit adds and removes no line, so both sides have the same numbers."""
        spans: list[range] = []
        for number in sorted(changed):
            first, last = max(1, number - _CONTEXT), min(len(self.lines), number + _CONTEXT)
            if spans and first <= spans[-1].stop:
                first = spans.pop().start
            spans.append(range(first, last + 1))
        for span in spans:
            yield f"@@ -{span.start},{len(span)} +{span.start},{len(span)} @@\n"
            for number in span:
                old = self.lines[number - 1]
                rows = (f"-{old}", f"+{changed[number]}") if number in changed else (f" {old}",)
                for row in rows:
                    yield row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    """As git spells a path: in quotes, with octal bytes, unless it is plain."""
    if re.fullmatch(r"[\w./@+-]+", path, re.ASCII):
        return path
    is_plain = set(range(0x20, 0x7F)) - set(b'"\\')
    return '"' + "".join(chr(b) if b in is_plain else f"\\{b:03o}" for b in os.fsencode(path)) + '"'
