"""What each address answered in this run, so that none is asked twice."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, WriteError
from fetcher.web.messages import Hop, Response

_BYTES_IN_MEMORY = 4 * 2**20


class _Answer(NamedTuple):
    hop: Hop
    outcome: Response | FetchFailed  # without its body
    offset: int = 0
    length: int = 0


class _Spool:
    """Bodies go to a temporary file: those of a few thousand packages would fill the memory."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._failure: WriteError | None = None

    def add(self, body: bytes) -> int:
        """Returns its offset."""
        self._refuse_after_failure()
        try:
            offset = self._file.seek(0, 2)
            self._file.write(body)
            self._file.flush()
        except OSError as error:
            name = f"a temporary file in {tempfile.tempdir or 'any folder'}"
            self._failure = WriteError(name, error, "set TMPDIR to a writable folder with room")
            raise self._failure from error
        return offset

    def read(self, offset: int, length: int) -> bytes:
        self._refuse_after_failure()
        self._file.seek(offset)
        return self._file.read(length)

    def close(self) -> None:
        with suppress(OSError):  # what failed to be written is tried once more
            self._file.close()

    def _refuse_after_failure(self) -> None:
        """Earlier bodies may be cut short too, and must not pass for what upstream said."""
        if self._failure:
            raise self._failure


class Answers:
    def __init__(self) -> None:
        self._answers: dict[str, _Answer] = {}
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._bodies = _Spool()

    async def once(self, hop: Hop, send: Callable[[], Awaitable[Response]]) -> Response:
        async with self._turns[hop.target]:
            if hop.target in self._answers:
                outcome = self._recall(self._answers[hop.target])
                if isinstance(outcome, FetchFailed):
                    raise _afresh(outcome)
                return outcome
            try:
                response = await send()
            except FetchFailed as failure:
                self._answers[hop.target] = _Answer(hop, _afresh(failure))
                raise
            offset = self._bodies.add(response.raw)
            bare = replace(response, raw=b"", known_sha256=response.sha256)
            self._answers[hop.target] = _Answer(hop, bare, offset, len(response.raw))
            return response

    def __iter__(self) -> Iterator[tuple[Hop, Response | FetchFailed]]:
        for _, answer in sorted(self._answers.items()):
            yield answer.hop, self._recall(answer)

    def close(self) -> None:
        self._bodies.close()

    def _recall(self, answer: _Answer) -> Response | FetchFailed:
        if isinstance(answer.outcome, FetchFailed):
            return answer.outcome
        return replace(answer.outcome, raw=self._bodies.read(answer.offset, answer.length))


def _afresh(failure: FetchFailed) -> FetchFailed:
    """A copy without the traceback, whose frames hold on to whatever was read of the body."""
    return type(failure)(failure.url, failure.reason, failure.status)
