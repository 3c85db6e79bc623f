"""What a run would ask for, found by starting each source and answering none of its requests."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec import Struct

from fetcher.base.errors import FetchFailed
from fetcher.run.loop import Queue
from fetcher.run.window import Window
from fetcher.sources.base import Reading
from fetcher.web.addresses import Addresses
from fetcher.web.budget import OUT_OF_FETCHES
from fetcher.web.messages import Fetch, Request, Response

Reader = Callable[[Fetch], Awaitable[object]]


class Probe(NamedTuple):
    """A job as a dry run sees it."""

    name: str
    usual_cost: int
    readers: Sequence[Reader]  # none waits for another's answer
    earlier: Sequence[Reading]  # the evidence of its last check, if that was whole
    may_also_ask: Sequence[str] = ()


class Planned(Struct, frozen=True):
    """What one job would request, or why it would be deferred."""

    id: str
    urls: tuple[str, ...] = ()  # asked whatever the answers are
    likely_urls: tuple[str, ...] = ()  # what the answers led to last time
    fetches: int = 0  # expected, less what an earlier item has paid for
    deferred: str | None = None
    refused: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()  # every one that may be asked, short of a redirect


class DryRun(Struct, frozen=True):
    as_of: date
    cap: int
    items: tuple[Planned, ...]
    window: Window | None

    @property
    def admitted(self) -> list[Planned]:
        return [each for each in self.items if not each.deferred]

    @property
    def hosts(self) -> list[str]:
        return sorted({host for each in self.items for host in each.hosts})

    @property
    def certain(self) -> int:
        return len({url for each in self.admitted for url in each.urls})

    @property
    def expected(self) -> int:
        return sum(each.fetches for each in self.admitted)


class _Unanswered(Exception):
    """No source catches it, so none goes on to what it would ask after a failure."""


def dry_run(queue: Queue, probes: Sequence[Probe], as_of: date, window: Window | None) -> DryRun:
    """What `run_queue` would ask for, in the order of admission."""
    addresses, cap = queue.addresses, queue.limits.under(queue.options).max_fetches
    items, free = [], cap
    paid: set[str] = set()
    to_come = sum(probe.usual_cost for probe in probes)
    favoured, _ = _targets({job.favoured for job in queue.jobs if job.favoured}, addresses)
    for probe, first in zip(probes, asyncio.run(_first_requests(probes)), strict=True):
        to_come -= probe.usual_cost
        requests = [*first, *(each.request for each in probe.earlier)]
        urls, refused = _targets(first, addresses)
        known, _ = _targets(requests, addresses)
        needed, _ = _targets((each for each in requests if not each.is_extra), addresses)
        unknown = 0 if probe.earlier or not urls else max(0, probe.usual_cost - len(needed))
        cost = len(set(needed) - paid) + unknown
        deferred = OUT_OF_FETCHES if cost > free else None
        # A run gives up what is best effort, rather than take a fetch that a later item counts on.
        spare = max(0, max(min(probe.usual_cost, free), free - to_come) - cost)
        extras = [url for url in known if url not in needed and url not in paid]
        extras.sort(key=lambda url: url not in favoured)
        given_up = set(extras[spare:])
        cost += len(extras[:spare])
        # As in a real run, an item that cannot finish still spends what is left.
        free = max(0, free - cost)
        paid.update(() if deferred else set(known) - given_up)
        others, _ = _targets(map(Request, probe.may_also_ask), addresses)
        hosts = tuple(sorted({urlsplit(url).netloc for url in (*known, *others)}))
        likely = tuple(url for url in known[len(urls) :] if url not in given_up)
        urls = tuple(url for url in urls if url not in given_up)
        items.append(Planned(probe.name, urls, likely, cost, deferred, refused, hosts))
    items += (Planned(name, deferred=why) for name, why in queue.left_out.items())
    return DryRun(as_of, cap, tuple(items), window)


async def _first_requests(probes: Sequence[Probe]) -> list[list[Request]]:
    asked: list[list[Request]] = []

    async def fetch(request: Request) -> Response:
        asked[-1].append(request)
        await asyncio.sleep(0)  # so that requests which go out together are all seen
        raise _Unanswered

    for probe in probes:
        asked.append([])
        for read in probe.readers:
            with suppress(_Unanswered, FetchFailed):
                await read(fetch)
    return asked


def _targets(
    requests: Iterable[Request], addresses: Addresses
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Where the requests really go, with each page's robots.txt; and those that may not go."""
    urls, refused = [], []
    for request in requests:
        try:
            hop = addresses.first(request)
        except FetchFailed as refusal:
            refused.append(str(refusal))
        else:
            urls += [addresses.robots(hop).target, hop.target] if request.is_page else [hop.target]
    return tuple(dict.fromkeys(urls)), tuple(refused)
