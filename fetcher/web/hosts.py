"""Manners towards one host: how many requests at once, how fast, and when to stop asking."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import NamedTuple
from weakref import WeakSet

from fetcher.base.errors import Deferred, MaybeRateLimited, RateLimited
from fetcher.web.messages import Hop, Response
from fetcher.web.rate_limits import is_rate_limit, may_be_rate_limit, quota_reset, retry_after

IN_FLIGHT_AT_INDEX = 50
IN_FLIGHT_ELSEWHERE = 4
FAILURES_TO_GIVE_UP = 10
MOST_REFUSALS = 60
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60
_PAUSES_TO_GIVE_UP = 3  # with no answer between them
_LONG_REFUSALS_TO_GIVE_UP = 3
_CHALLENGES_TO_PAUSE = 8  # repositories in a row that gave 401
_ANSWERS_TO_SPEED_UP = 10


class _Pace(NamedTuple):
    in_flight: int
    seconds_apart: float = 0


# Each pause takes one step down. The first is steep, as all that was in flight may be refused.
_PACES = (
    _Pace(IN_FLIGHT_AT_INDEX),
    _Pace(IN_FLIGHT_ELSEWHERE),
    *(_Pace(1, seconds) for seconds in (0.02, 0.05, 0.1, 0.2, 0.5, 1)),
)
_KNOWN_PACES = {
    "crates.io": _Pace(IN_FLIGHT_AT_INDEX, 1),
    "rubygems.org": _Pace(IN_FLIGHT_AT_INDEX, 0.1),
    # It limits by address, so a flood would block the user's own builds too.
    "repo.maven.apache.org": _Pace(16),
    "repo1.maven.org": _Pace(16),
}


class _Lane:
    def __init__(self, width: int) -> None:
        self.width = width
        self.in_flight = 0
        self.queue = asyncio.Lock()
        self.newcomers = asyncio.Lock()  # they join the queue one at a time
        self.has_room = asyncio.Event()


class Host:
    def __init__(self, name: str, ends_at: float) -> None:
        self._name = name
        self._ends_at = ends_at
        self._known_pace = _KNOWN_PACES.get(name, _PACES[0])
        self._lanes = {True: _Lane(IN_FLIGHT_AT_INDEX), False: _Lane(IN_FLIGHT_ELSEWHERE)}
        self._not_before = 0.0
        self._step = 0  # in _PACES
        # Turns are numbered, so that an answer from before a pause says nothing of the time after.
        self._last_sent = self._last_answered = self._last_before_pause = 0
        self._answers_since_pause = self._pauses_in_a_row = 0
        self._refusals = self._long_refusals = 0
        self._served: WeakSet[object] = WeakSet()  # the tasks that have had an answer
        self._failed: set[str] = set()
        self._challenged: dict[str, int] = {}  # an address -> the turn of its first 401
        self._sent_us_away = False

    @asynccontextmanager
    async def turn(self, hop: Hop) -> AsyncIterator[int]:
        lane = self._lanes[hop.request.at_index]
        # A job that has begun goes first, so that a quota gives whole answers.
        has_begun = asyncio.current_task() in self._served
        if not (has_begun and self._has_room(lane) and self._not_before <= time.monotonic()):
            async with nullcontext() if has_begun else lane.newcomers, lane.queue:
                await self._wait(lane)
        self._stop_if_unwelcome()
        paces = (self._known_pace, _PACES[self._step])
        apart = max(hop.crawl_delay, *(pace.seconds_apart for pace in paces))
        self._not_before = time.monotonic() + apart
        self._last_sent += 1
        lane.in_flight += 1
        try:
            yield self._last_sent
        finally:
            lane.in_flight -= 1
            lane.has_room.set()

    def failed(self, hop: Hop) -> None:
        self._failed.add(hop.url)

    def answered(self, turn: int) -> None:
        self._served.add(asyncio.current_task())
        self._last_answered = max(self._last_answered, turn)
        if turn > self._last_before_pause:
            self._pauses_in_a_row = 0
            self._answers_since_pause += 1
            # To try a faster pace may cost refusals, so half of them are kept for settling down.
            may_try = self._step > 1 and self._refusals < MOST_REFUSALS / 2
            if may_try and self._answers_since_pause % _ANSWERS_TO_SPEED_UP == 0:
                self._step -= 1

    def heed(self, turn: int, response: Response) -> bool:
        """Pause as the response asks. False if the wait is too long to try again in this run."""
        is_refusal = is_rate_limit(response)
        self._refusals += is_refusal or may_be_rate_limit(response)
        if may_be_rate_limit(response) and response.url not in self._challenged:
            self._challenged[response.url] = turn
            in_a_row = self._challenges_in_a_row()
            is_refusal = in_a_row > 0 and in_a_row % _CHALLENGES_TO_PAUSE == 0
        reset = quota_reset(response.headers)
        asked = retry_after(response.headers) if response.status in (403, 429, 503) else None
        wait = (reset if asked is None else asked) or 0
        if wait > min(LONGEST_PAUSE_SECONDS, max(0, self._ends_at - time.monotonic()) / 2):
            # One long Retry-After may concern that address alone. Several, or a spent quota, don't.
            self._long_refusals += 1
            self._sent_us_away |= (
                reset is not None or self._long_refusals >= _LONG_REFUSALS_TO_GIVE_UP
            )
            return False
        if is_refusal and turn > self._last_before_pause:
            wait = max(wait, FIRST_PAUSE_SECONDS * 2**self._pauses_in_a_row)
            self._slow_down()
        self._not_before = max(self._not_before, time.monotonic() + wait)
        return True

    def throttle_behind(self, challenge: Response) -> RateLimited | None:
        """None if the host went on to serve others, so that the 401 is about this address."""
        if self._challenges_in_a_row() >= _CHALLENGES_TO_PAUSE:
            return RateLimited(self._name, challenge.status)
        if self._challenged[challenge.url] > self._last_answered:
            return MaybeRateLimited(self._name, challenge.status)
        return None

    def _challenges_in_a_row(self) -> int:
        return sum(turn > self._last_answered for turn in self._challenged.values())

    def _slow_down(self) -> None:
        self._sent_us_away |= self._pauses_in_a_row >= _PAUSES_TO_GIVE_UP
        self._pauses_in_a_row += 1
        self._answers_since_pause = 0
        self._last_before_pause = self._last_sent
        self._step = min(self._step + 1, len(_PACES) - 1)

    def _has_room(self, lane: _Lane) -> bool:
        most = min(lane.width, self._known_pace.in_flight, _PACES[self._step].in_flight)
        return lane.in_flight < most

    async def _wait(self, lane: _Lane) -> None:
        while not self._sent_us_away:
            if (pause := self._not_before - time.monotonic()) > 0:
                if self._not_before >= self._ends_at:
                    raise RateLimited(self._name)
                await asyncio.sleep(pause)
            elif self._has_room(lane):
                return
            else:
                lane.has_room.clear()
                await lane.has_room.wait()

    def _stop_if_unwelcome(self) -> None:
        in_flight = sum(lane.in_flight for lane in self._lanes.values())
        if self._sent_us_away or self._refusals + in_flight >= MOST_REFUSALS:
            raise RateLimited(self._name)
        if not self._last_answered and len(self._failed) >= FAILURES_TO_GIVE_UP:
            raise Deferred(f"{self._name} failed on every address that was tried")
