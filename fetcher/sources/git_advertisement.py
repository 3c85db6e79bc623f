"""The list of refs that a git server sends first, in the smart protocol or the dumb one."""

import re
from collections.abc import Iterator

from fetcher.documents.base import UnexpectedDocument
from fetcher.web.messages import Response
from policies.items.git_refs import Refs

_UNEXPECTED = "the answer is not a repository's whole list of refs"
_LENGTH = re.compile(rb"[0-9a-fA-F]{4}")
_REF = re.compile(rb"([0-9a-f]{40}|[0-9a-f]{64})[ \t]([^\0\s]+)")
_ERROR = re.compile(rb"(?:[0-9a-f]{4}# service=\S+\n0000)?[0-9a-f]{4}ERR (.{1,200})")
_NO_REF = (b"# service=", b"version 1", b"shallow ")


def parse(response: Response) -> Refs:
    body = response.body
    if error := _ERROR.match(body):
        raise UnexpectedDocument(f"the server refuses: {error[1].decode(errors='replace')}")
    if body[4:].startswith(_NO_REF):
        lines = [line for line in _packets(body) if not line.startswith(_NO_REF)]
    else:
        lines = body.splitlines() if body.endswith(b"\n") else []
    tags: dict[str, tuple[str, ...]] = {}
    branches, head = {}, ""
    for line in lines:
        if not (match := _REF.match(line)):
            raise UnexpectedDocument(_UNEXPECTED)
        target, ref = match[1].decode(), match[2].decode(errors="replace")
        if ref.startswith("refs/tags/"):
            # An annotated tag comes twice: its own object, then with `^{}` the commit.
            name = ref.removeprefix("refs/tags/").removesuffix("^{}")
            tags[name] = (*tags.get(name, ())[:1], target)
        elif ref.startswith("refs/heads/"):
            branches[ref.removeprefix("refs/heads/")] = target
        elif ref == "HEAD":
            head = target
    if not (tags or branches):
        raise UnexpectedDocument(_UNEXPECTED)
    return Refs(tags, branches, head)


def _packets(body: bytes) -> Iterator[bytes]:
    """Each starts with its length. A length of 0 closes a section, and so the whole list."""
    start, length = 0, 0
    while start < len(body):
        digits = _LENGTH.match(body, start)
        length = int(digits[0], 16) if digits else -1
        if length and length <= 4:
            raise UnexpectedDocument(_UNEXPECTED)
        if length:
            yield body[start + 4 : start + length]
        start += length or 4
    if length:
        raise UnexpectedDocument(_UNEXPECTED)
