"""Manners towards one host: how many requests at once, how fast, and when to stop asking."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz

from fetcher.errors import Deferred
from fetcher.web.messages import Hop

IN_FLIGHT_AT_INDEX = 50
IN_FLIGHT_ELSEWHERE = 4
FAILURES_TO_GIVE_UP = 10
LONGEST_PAUSE_SECONDS = 60
_REFUSALS_TO_GIVE_UP = 3
_PUBLISHED_SECONDS_APART = {"crates.io": 1.0, "rubygems.org": 0.1}


def retry_after(headers: Mapping[str, str]) -> float | None:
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


class Host:
    def __init__(self, name: str, at_index: bool, ends_at: float) -> None:
        self._name = name
        self._ends_at = ends_at
        self._slots = asyncio.Semaphore(IN_FLIGHT_AT_INDEX if at_index else IN_FLIGHT_ELSEWHERE)
        self._not_before = 0.0
        self._has_answered = False
        self._failed: set[str] = set()
        self._long_refusals = 0
        self._sent_us_away = False

    @asynccontextmanager
    async def turn(self, hop: Hop) -> AsyncIterator[None]:
        async with self._slots:
            while (pause := self._not_before - time.monotonic()) > 0:
                if self._not_before >= self._ends_at:
                    raise Deferred(f"{self._name} asks for a pause that would pass the deadline")
                await asyncio.sleep(pause)
            if self._sent_us_away:
                raise Deferred(f"the rate limit of {self._name} was reached")
            if not self._has_answered and len(self._failed) >= FAILURES_TO_GIVE_UP:
                raise Deferred(f"{self._name} failed on every address that was tried")
            apart = max(hop.crawl_delay, _PUBLISHED_SECONDS_APART.get(self._name, 0))
            self._not_before = time.monotonic() + apart
            yield

    def failed(self, hop: Hop) -> None:
        self._failed.add(hop.url)

    def answered(self) -> None:
        self._has_answered = True

    def heed(self, status: int, headers: Mapping[str, str]) -> bool:
        """Pause as the response asks. False if the wait is too long to try again in this run."""
        reset = quota_reset(headers)
        asked = retry_after(headers) if status in (403, 429, 503) else None
        wait = reset if asked is None else asked
        if wait is None:
            return True
        now = time.monotonic()
        if wait <= min(LONGEST_PAUSE_SECONDS, (self._ends_at - now) / 2):
            self._not_before = max(self._not_before, now + wait)
            return True
        # One long Retry-After may concern that address alone. Several, or a spent quota, do not.
        self._long_refusals += 1
        self._sent_us_away |= reset is not None or self._long_refusals >= _REFUSALS_TO_GIVE_UP
        return False
