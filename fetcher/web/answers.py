"""What each address answered in this run, so that none is asked twice."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.errors import FetchFailed
from fetcher.web.messages import Hop, Response

_BYTES_IN_MEMORY = 4 * 2**20


class _Answer(NamedTuple):
    hop: Hop
    outcome: Response | FetchFailed  # without its body
    offset: int = 0
    length: int = 0


class Answers:
    """Bodies go to a temporary file: those of a few thousand packages would fill the memory."""

    def __init__(self) -> None:
        self._answers: dict[str, _Answer] = {}
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._bodies = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115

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
            offset = self._bodies.seek(0, 2)
            length = self._bodies.write(response.raw)
            bare = replace(response, raw=b"", known_sha256=response.sha256)
            self._answers[hop.target] = _Answer(hop, bare, offset, length)
            return response

    def __iter__(self) -> Iterator[tuple[Hop, Response | FetchFailed]]:
        for _, answer in sorted(self._answers.items()):
            yield answer.hop, self._recall(answer)

    def close(self) -> None:
        self._bodies.close()

    def _recall(self, answer: _Answer) -> Response | FetchFailed:
        if isinstance(answer.outcome, FetchFailed):
            return answer.outcome
        self._bodies.seek(answer.offset)
        return replace(answer.outcome, raw=self._bodies.read(answer.length))


def _afresh(failure: FetchFailed) -> FetchFailed:
    """A copy without the traceback, whose frames hold on to whatever was read of the body."""
    return type(failure)(failure.url, failure.reason, failure.status)
