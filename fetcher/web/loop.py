"""An event loop that guards name look-ups, and that no thread can keep past the deadline."""

import asyncio
import socket
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextvars import ContextVar
from functools import partial
from typing import Any

from fetcher.base import interrupts
from fetcher.base.errors import FetchFailed
from fetcher.web.addresses import PRIVATE, is_public

_LOOK_UPS_AT_ONCE = 4
# The address being requested, while its host has to resolve to public addresses alone.
must_be_public: ContextVar[str | None] = ContextVar("must_be_public", default=None)


def run_to_end(
    work: Coroutine[None, None, None], close: Callable[[], Coroutine[None, None, None]]
) -> None:
    """After Ctrl-C the loop is left as it is: it may be halfway through a step of its own."""
    runner = asyncio.Runner(loop_factory=GuardedLoop)
    try:
        runner.run(work)
    finally:
        if not interrupts.exit_code():
            runner.run(close())
            runner.close()


class GuardedLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__()
        # Each thread takes address space, and parsers would only wait for one another.
        self._look_ups = asyncio.Semaphore(_LOOK_UPS_AT_ONCE)
        self._parsers = asyncio.Semaphore(1)

    async def getaddrinfo(self, *args: Any, **kwargs: Any) -> Any:
        """Checks the very answer that is connected to, so a second one cannot differ from it."""
        found = await super().getaddrinfo(*args, **kwargs)
        url = must_be_public.get()
        if url and not all(is_public(str(address[0])) for *_, address in found):
            raise FetchFailed(url, PRIVATE)
        return found

    def run_in_executor(  # type: ignore[override]
        self, executor: object, func: Callable[..., Any], *args: Any
    ) -> asyncio.Future[Any]:
        """The usual executor is waited for on exit, however slow a look-up or a parse is."""
        turns = self._look_ups if func is socket.getaddrinfo else self._parsers
        return self.create_task(_in_thread(turns, partial(func, *args)))


async def _in_thread(turns: asyncio.Semaphore, func: Callable[[], Any]) -> Any:
    future: Future[Any] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(func())
            except BaseException as error:
                future.set_exception(error)

    async with turns:
        threading.Thread(target=work, daemon=True).start()
        return await asyncio.wrap_future(future)
