"""What each address answered in this run, so that none is asked twice."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from fetcher.base.errors import FetchFailed, WriteError
from fetcher.web.messages import Hop, Response, variant

_BYTES_IN_MEMORY = 4 * 2**20

_Key = tuple[str, str, bool]  # a hop's target, its variant, and whether it follows a cached answer


class _Answer(msgspec.Struct, array_like=True):
    hop: Hop
    status: int
    headers: dict[str, str]
    raw: bytes
    retrieved_at: int
    encoding: str
    sha256: str


class _Place(NamedTuple):
    offset: int
    length: int


class _Spool:
    """Answers go to a temporary file: those of a few thousand packages would fill the memory."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._failure: WriteError | None = None

    def add(self, hop: Hop, response: Response) -> _Place:
        self._refuse_after_failure()
        head = (hop, response.status, dict(response.headers))
        answer = _Answer(
            *head, response.raw, response.retrieved_at, response.encoding, response.sha256
        )
        try:
            offset = self._file.seek(0, 2)
            length = self._file.write(msgspec.msgpack.encode(answer))
            self._file.flush()
        except OSError as error:
            name = f"a temporary file in {tempfile.tempdir or 'any folder'}"
            self._failure = WriteError(name, error, "set TMPDIR to a writable folder with room")
            raise self._failure from error
        return _Place(offset, length)

    def read(self, place: _Place) -> tuple[Hop, Response]:
        self._refuse_after_failure()
        self._file.seek(place.offset)
        answer = msgspec.msgpack.decode(self._file.read(place.length), type=_Answer)
        hop, *fields = msgspec.structs.astuple(answer)
        return hop, Response(hop.url, *fields)

    def close(self) -> None:
        with suppress(OSError):  # what failed to be written is tried once more
            self._file.close()

    def _refuse_after_failure(self) -> None:
        """Earlier answers may be cut short too, and must not pass for what upstream said."""
        if self._failure:
            raise self._failure


class Answers:
    def __init__(self) -> None:
        self._spool = _Spool()
        self._places: dict[_Key, _Place] = {}
        self._failures: dict[_Key, tuple[Hop, FetchFailed]] = {}
        self._in_flight: dict[_Key, asyncio.Event] = {}
        self._cached: set[_Key] = set()

    async def once(self, hop: Hop, send: Callable[[], Awaitable[Response]]) -> Response:
        """The earlier answer or failure for this address, or else what `send` gives.

        A hop that asks anew takes no cached answer. That stays for the other hops, as an item that
        reads an address twice must get the same body.
        """
        key = hop.target, variant(hop.request.accept), False
        while key in self._in_flight or (hop.request.asks_anew and key in self._cached):
            if key in self._in_flight:
                await self._in_flight[key].wait()
            else:
                key = key[0], key[1], True
        if key in self._places:
            return self._spool.read(self._places[key])[1]
        if key in self._failures:
            raise _without_traceback(self._failures[key][1])
        self._in_flight[key] = asyncio.Event()
        try:
            response = await send()
            self._places[key] = self._spool.add(hop, response)
            if response.is_cached and not hop.request.asks_anew:
                self._cached.add(key)
        except FetchFailed as failure:
            self._failures[key] = hop, _without_traceback(failure)
            raise
        finally:
            self._in_flight.pop(key).set()
        return response

    def __iter__(self) -> Iterator[tuple[Hop, Response | FetchFailed]]:
        for key in sorted([*self._places, *self._failures]):
            yield self._failures.get(key) or self._spool.read(self._places[key])

    def close(self) -> None:
        self._spool.close()


def _without_traceback(failure: FetchFailed) -> FetchFailed:
    """A traceback's frames hold on to whatever was read of the body."""
    return type(failure)(failure.url, failure.reason, failure.status)
