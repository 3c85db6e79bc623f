"""A request's timeout, which leaves out the time that other downloads take of a slow line."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fetcher.base.errors import FetchFailed, TooLarge

_TICKS = 4  # in one timeout
_BUSY_BYTES_A_SECOND = 2**14  # below this it is the server that is slow, and not the line


class Download:
    def __init__(self, line: "Line") -> None:
        self._line = line
        self.has_begun = False
        self.received = 0

    def add(self, size: int) -> None:
        self.received += size
        self._line.received += size


class Line:
    """What all the requests of a run share."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self.received = 0

    @asynccontextmanager
    async def timed(self, url: str) -> AsyncIterator[Download]:
        download, loop = Download(self), asyncio.get_running_loop()
        tick = self._timeout / _TICKS
        timer: asyncio.TimerHandle

        def charge(ticks_left: float, own_before: int, all_before: int) -> None:
            nonlocal timer
            own, of_all = download.received - own_before, self.received - all_before
            is_shared = download.has_begun and of_all >= _BUSY_BYTES_A_SECOND * tick
            ticks_left -= own / of_all if is_shared else 1
            if ticks_left > 0:
                timer = loop.call_later(tick, charge, ticks_left, download.received, self.received)
            else:
                limit.reschedule(loop.time())

        timer = loop.call_later(tick, charge, _TICKS, 0, self.received)
        try:
            async with asyncio.timeout(None) as limit:
                yield download
        except TimeoutError:
            reason = f"timed out after {self._timeout:g} s"
            if download.received < _BUSY_BYTES_A_SECOND * self._timeout:
                raise FetchFailed(url, reason) from None
            raise TooLarge(url, f"{reason}, with the body still coming; raise --timeout") from None
        finally:
            timer.cancel()
