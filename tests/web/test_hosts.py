"""How many requests a host gets at once."""

import asyncio
import math

import pytest

from fetcher.web import hosts
from fetcher.web.messages import Hop, Request, Response

DEPS_DEV = Request("https://api.deps.dev/v3/it")
INDEX = Request("https://npm.example/it", at_index=True)


def in_flight(requests, refused=()):
    """How many were in flight as each was sent, all to one mirror. `refused` are turns."""
    seen, now = [], set()

    async def send(host, request):
        hop = Hop(request.url, "https://mirror.example/", True, request)
        async with host.turn(hop, asyncio.current_task()) as turn:
            now.add(turn)
            seen.append(len(now))
            for _ in range(50):
                await asyncio.sleep(0)
            now.remove(turn)
            host.back_off(turn, Response(hop.url, 429 if turn in refused else 200, {}, b"", 0))
        if turn not in refused:
            host.answered(hop, asyncio.current_task(), turn)

    async def send_all():
        host = hosts.Host("mirror.example", math.inf)
        await asyncio.gather(*(send(host, each) for each in requests))

    asyncio.run(send_all())
    return seen


@pytest.mark.parametrize(
    ("url", "most"),
    [(DEPS_DEV.url, 50), ("https://api.osv.dev/v1/it", 50), ("https://api.github.com/it", 4)],
)
def test_only_an_api_with_no_limit_gets_more_as_it_answers(url, most):
    seen = in_flight([Request(url)] * 300)
    assert (max(seen[:4]), max(seen[:12]) <= 8, max(seen)) == (4, True, most)


@pytest.mark.parametrize("request_", [DEPS_DEV, INDEX])
def test_a_refusal_narrows_at_once_and_half_is_regained_slowly(request_):
    seen = in_flight([request_] * 800, refused={200})
    assert (max(seen[:200]), max(seen[250:265]) <= 11, max(seen[255:])) == (50, True, 25)


def test_a_mirror_of_two_busy_hosts_is_not_taken_to_refuse():
    seen = in_flight([DEPS_DEV, INDEX] * 300)
    assert (len(seen), max(seen)) == (600, hosts.MAX_REFUSALS)


def test_a_wide_lane_sends_the_next_request_before_an_answer_is_parsed():
    events = []

    async def send(host):
        async with host.turn(Hop(INDEX.url, INDEX.url, True, INDEX), asyncio.current_task()):
            events.append("sent")
            await asyncio.sleep(0)
        events.append("parsed")

    async def send_all():
        host = hosts.Host("npm.example", math.inf)
        await asyncio.gather(*(send(host) for _ in range(100)))

    asyncio.run(send_all())
    assert events[50:54] == ["sent", "parsed"] * 2
