"""Times a whole request, but for the share of a slow line that other downloads take."""

import asyncio
from dataclasses import dataclass
from types import TracebackType
from typing import Self

from fetcher.base.errors import FetchFailed, TooLarge

_TICKS = 4  # in one timeout
_BUSY_BYTES_A_SECOND = 2**14  # below this it is the server that is slow, and not the line


@dataclass
class Line:
    """What all the downloads of a run share."""

    timeout: float
    received: int = 0


class Download:
    """A block that raises `FetchFailed` once its time is up."""

    def __init__(self, line: Line, url: str) -> None:
        self._line, self._url = line, url
        self._limit = asyncio.timeout(None)
        self._received = 0
        self.has_begun = False

    def add(self, size: int) -> None:
        self._received += size
        self._line.received += size

    async def __aenter__(self) -> Self:
        await self._limit.__aenter__()
        self._wait(_TICKS)
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._timer.cancel()
        try:
            await self._limit.__aexit__(kind, error, trace)
        except TimeoutError:
            raise self._timed_out() from None
        if isinstance(error, TimeoutError):  # the system's own
            raise self._timed_out() from None

    def _wait(self, ticks_left: float) -> None:
        so_far = (ticks_left, self._received, self._line.received)
        tick = self._line.timeout / _TICKS
        self._timer = asyncio.get_running_loop().call_later(tick, self._charge, *so_far)

    def _charge(self, ticks_left: float, own_before: int, all_before: int) -> None:
        own, of_all = self._received - own_before, self._line.received - all_before
        is_shared = self.has_begun and of_all >= _BUSY_BYTES_A_SECOND * self._line.timeout / _TICKS
        ticks_left -= own / of_all if is_shared else 1
        if ticks_left > 0:
            self._wait(ticks_left)
        else:
            self._limit.reschedule(asyncio.get_running_loop().time())

    def _timed_out(self) -> FetchFailed:
        reason = f"timed out after {self._line.timeout:g} s"
        if self._received < _BUSY_BYTES_A_SECOND * self._line.timeout:
            return FetchFailed(self._url, reason)
        return TooLarge(self._url, f"{reason}, with the body still coming; raise --timeout")
