"""Rate limits for one host: how many requests at once, how fast, and when to stop asking."""

import asyncio
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple
from urllib.parse import urlsplit
from weakref import WeakSet

from fetcher.base.errors import Deferred, MaybeRateLimited, RateLimited
from fetcher.web.messages import Hop, Response

IN_FLIGHT_AT_INDEX = 50
IN_FLIGHT_ELSEWHERE = 4
FAILURES_TO_GIVE_UP = 10
MAX_REFUSALS = 60
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60
_PAUSES_TO_GIVE_UP = 3  # with no answer between them
_LONG_REFUSALS_TO_GIVE_UP = 3
_CHALLENGES_TO_PAUSE = 8  # repositories in a row that gave 401
_ANSWERS_TO_SPEED_UP = 10
# Made for programs, with no stated limit: they answer 429 when it is too much.
_OPEN_APIS = ("https://api.deps.dev/", "https://api.osv.dev/")
_GIT_REFS = "/info/refs?service=git-upload-pack"
_GIT_THROTTLE = re.compile(
    rb"[0-9a-f]{4}ERR (?i:.*?(?:limit|throttl|too many|(?:try again|retry) later))"
)


class _Pace(NamedTuple):
    in_flight: int
    seconds_apart: float = 0


# Each pause takes one step down, and narrows every lane.
_PACES = (
    _Pace(IN_FLIGHT_AT_INDEX),
    _Pace(IN_FLIGHT_AT_INDEX // 2),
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
    def __init__(self, width: int, widest: int) -> None:
        self.width, self.widest = width, widest
        self.in_flight = 0
        # A job that has begun goes first, so that a quota gives whole answers.
        self.begun: deque[tuple[Hop, asyncio.Future[int]]] = deque()
        self.new: deque[tuple[Hop, asyncio.Future[int]]] = deque()

    def widen(self) -> None:
        self.width = min(self.width + 1, self.widest)

    def narrow(self) -> None:
        """Steeply, as all that is in flight may be refused. It regains half at most."""
        before, self.width = self.width, min(self.width, IN_FLIGHT_ELSEWHERE)
        self.widest = max(self.width, before // 2)


class Host:
    """Gives requests their turns, and slows down when the host refuses them."""

    def __init__(self, name: str, ends_at: float) -> None:
        self._name = name
        self._ends_at = ends_at
        self._known_pace = _KNOWN_PACES.get(name, _PACES[0])
        # One mirror may stand for hosts of all three kinds.
        self._index = _Lane(IN_FLIGHT_AT_INDEX, IN_FLIGHT_AT_INDEX)
        self._open_api = _Lane(IN_FLIGHT_ELSEWHERE, IN_FLIGHT_AT_INDEX)
        self._other = _Lane(IN_FLIGHT_ELSEWHERE, IN_FLIGHT_ELSEWHERE)
        self._lanes = (self._other, self._open_api, self._index)
        self._in_flight = 0
        self._not_before = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._step = 0  # in _PACES
        # Turns are numbered, so that an answer from before a pause says nothing of the time after.
        self._last_sent = self._last_answered = self._last_before_pause = 0
        self._answers_since_pause = self._pauses_in_a_row = 0
        self._refusals = self._long_refusals = 0
        self._served: WeakSet[object] = WeakSet()  # the jobs that have had an answer
        self._failed: set[str] = set()
        self._challenged: dict[str, int] = {}  # an address -> the turn of its first 401
        self._gave_up = False

    @asynccontextmanager
    async def turn(self, hop: Hop, job: object) -> AsyncIterator[int]:
        """Waits until the request may be sent. Raises `Deferred` if that is not in this run."""
        lane, loop = self._lane(hop), asyncio.get_running_loop()
        queue = lane.begun if job in self._served else lane.new
        queue.append((hop, granted := loop.create_future()))
        self._admit()
        turn = await granted
        try:
            yield turn
        finally:
            lane.in_flight -= 1
            self._in_flight -= 1
            loop.call_soon(self._admit)  # after this job has queued its next request
        if lane.width > IN_FLIGHT_ELSEWHERE and (lane.begun or lane.new):
            # The next request goes out before this answer is parsed. Or a wide lane's answers
            # would come in waves, and the line would be idle while each wave is worked through.
            self._admit()
            await asyncio.sleep(0)

    def failed(self, hop: Hop) -> None:
        """Notes a dropped connection or a server error."""
        self._failed.add(hop.url)

    def answered(self, hop: Hop, job: object, turn: int) -> None:
        """Notes a usable answer, which may restore a faster pace."""
        self._served.add(job)
        self._last_answered = max(self._last_answered, turn)
        if turn > self._last_before_pause:
            self._pauses_in_a_row = 0
            self._answers_since_pause += 1
            # To try a faster pace may cost refusals, so half of them are kept for settling down.
            is_due = not self._step or self._answers_since_pause % _ANSWERS_TO_SPEED_UP == 0
            if is_due and self._refusals < MAX_REFUSALS / 2:
                if self._step > 1:
                    self._step -= 1
                else:
                    self._lane(hop).widen()

    def back_off(self, turn: int, response: Response) -> bool:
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
            self._gave_up |= reset is not None or self._long_refusals >= _LONG_REFUSALS_TO_GIVE_UP
            return False
        if is_refusal and turn > self._last_before_pause:
            wait = max(wait, FIRST_PAUSE_SECONDS * 2**self._pauses_in_a_row)
            self._slow_down()
        self._not_before = max(self._not_before, time.monotonic() + wait)
        return True

    def rate_limit_behind(self, challenge: Response) -> RateLimited | None:
        """None if the host went on to serve others, so that the 401 is about this address."""
        if self._challenges_in_a_row() >= _CHALLENGES_TO_PAUSE:
            return RateLimited(self._name, challenge.status)
        if self._challenged[challenge.url] > self._last_answered:
            return MaybeRateLimited(self._name, challenge.status)
        return None

    def _lane(self, hop: Hop) -> _Lane:
        if hop.request.at_index:
            return self._index
        return self._open_api if hop.url.startswith(_OPEN_APIS) else self._other

    def _challenges_in_a_row(self) -> int:
        return sum(turn > self._last_answered for turn in self._challenged.values())

    def _slow_down(self) -> None:
        self._gave_up |= self._pauses_in_a_row >= _PAUSES_TO_GIVE_UP
        self._pauses_in_a_row += 1
        self._answers_since_pause = 0
        self._last_before_pause = self._last_sent
        self._step = min(self._step + 1, len(_PACES) - 1)
        for lane in self._lanes:
            lane.narrow()

    def _admit(self) -> None:
        """Fills every free place at once: one for each pass of the loop would leave many idle."""
        for lane in self._lanes:
            while (queue := lane.begun or lane.new) and not self._must_wait(lane):
                hop, granted = queue.popleft()
                if granted.cancelled():
                    continue
                if reason := self._reason_to_stop():
                    granted.set_exception(reason)
                    continue
                paces = (self._known_pace, _PACES[self._step])
                apart = max(hop.crawl_delay, *(pace.seconds_apart for pace in paces))
                self._not_before = time.monotonic() + apart if apart else 0
                self._last_sent += 1
                lane.in_flight += 1
                self._in_flight += 1
                granted.set_result(self._last_sent)

    def _must_wait(self, lane: _Lane) -> bool:
        if self._gave_up or self._not_before >= self._ends_at:
            return False
        if (pause := self._not_before - time.monotonic()) > 0:
            if self._timer:
                self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(pause, self._admit)
            return True
        if self._in_flight and self._refusals + self._in_flight >= MAX_REFUSALS:
            return True  # all of them may yet be refused
        most = min(lane.width, self._known_pace.in_flight, _PACES[self._step].in_flight)
        return lane.in_flight >= most

    def _reason_to_stop(self) -> Deferred | None:
        is_paused_for_good = self._gave_up or self._not_before >= self._ends_at
        if is_paused_for_good or self._refusals >= MAX_REFUSALS:
            return RateLimited(self._name)
        if not self._last_answered and len(self._failed) >= FAILURES_TO_GIVE_UP:
            return Deferred(f"{self._name} failed on every address that was tried")
        return None


def is_rate_limit(response: Response) -> bool:
    if response.status == 200 and response.url.endswith(_GIT_REFS):
        return _GIT_THROTTLE.search(response.body, 0, 1000) is not None
    headers = response.headers
    if response.status == 403:
        return retry_after(headers) is not None or quota_reset(headers) is not None
    return response.status == 429


def may_be_rate_limit(response: Response) -> bool:
    """GitHub throttles git with the very 401 that it gives for a missing or private repository."""
    return (
        response.status == 401
        and response.url.endswith(_GIT_REFS)
        and urlsplit(response.url).hostname in ("github.com", "www.github.com")
    )


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from digits or an HTTP date."""
    text = headers.get("retry-after", "").strip()
    if re.fullmatch("[0-9]+", text):
        return float(text)
    try:
        moment = parsedate_tz(text)
        return max(0, mktime_tz(moment) - time.time()) if moment else None
    except (ValueError, OverflowError):
        return None


def quota_reset(headers: Mapping[str, str]) -> float | None:
    """Seconds until there is quota again, if the headers say that none is left."""
    if draft := re.search(r"\br=0\s*;\s*t=([0-9]+)", headers.get("ratelimit", "")):
        return float(draft[1])
    for prefix in ("x-ratelimit", "ratelimit"):
        reset = headers.get(f"{prefix}-reset", "")
        if headers.get(f"{prefix}-remaining") == "0" and re.fullmatch("[0-9]+", reset):
            is_a_moment = float(reset) > 1e9  # some hosts give a moment, others a wait
            return max(0, float(reset) - time.time()) if is_a_moment else float(reset)
    return None
