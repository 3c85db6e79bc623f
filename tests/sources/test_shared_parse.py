"""Pins of one package share the parse of its document."""

import asyncio

from fetcher.base.errors import FetchFailed
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get
from fetcher.web.messages import Request, Response

URL = "https://npm.example/lark"


def read_side_by_side(bodies, parse, on_rejection=()):
    def get_of(body):
        async def fetch(request):
            return Response(URL, 200, {}, body, 7, on_rejection=list(on_rejection))

        return Get(fetch)

    async def read():
        asked = (get.shared(Request(URL), parse, "lark") for get in gets)
        return await asyncio.gather(*asked, return_exceptions=True)

    gets = list(map(get_of, bodies))
    return asyncio.run(read()), gets


def test_each_body_is_parsed_once_and_is_evidence_for_every_pin():
    parsed = []

    def parse(name, response):
        parsed.append(name)
        return len(response.body)

    large = b"x" * 2**20  # which is parsed in a thread, while the others wait
    results, gets = read_side_by_side([large, b"other", large, large], parse)
    assert results == [2**20, 5, 2**20, 2**20]
    assert parsed == ["lark", "lark"]
    assert [[*get.evidence.values()] for get in gets] == [[7]] * 4


def test_a_wrong_document_fails_every_pin_and_is_rejected():
    def parse(name, response):
        raise UnexpectedDocument("a login page")

    rejected = []
    results, gets = read_side_by_side([b"<html>"] * 2, parse, [lambda: rejected.append(URL)])
    assert [type(each) for each in results] == [FetchFailed] * 2
    assert set(rejected) == {URL}
    assert [get.evidence for get in gets] == [{}, {}]
