"""endoflife.date: the release cycles of a runtime, a database or an operating system."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct, field

from fetcher.base.errors import FetchFailed
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import product_names
from fetcher.sources.base import Get, decode_json
from fetcher.web.messages import Request, Response
from policies.base.records import cut
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.versions import cycles

# A tag that names a day or a system's release (`stable-20200101`, `lts-buster`) stops moving.
_MOVING_TAG = re.compile(
    r"(?:latest|stable|lts|current|mainline|slim|alpine)(?:-(?:alpine|slim|perl|otel))*"
)
# The site does not say whose extended support is free, and what it labels "LTS" may be paid.
_FREE_EXTENDED_SUPPORT = ("debian", "apache-pulsar")


class _Latest(Struct):
    name: str


class _Cycle(Struct, rename="camel"):
    name: str
    codename: str | None = None
    is_eol: bool | None = None
    eol_from: date | None = None
    eoas_from: date | None = None
    is_eoes: bool | None = None
    eoes_from: date | None = None
    latest: _Latest | None = None


class _Labels(Struct):
    eol: str | None = None


class _Product(Struct):
    releases: list[_Cycle]
    name: str = ""
    labels: _Labels = field(default_factory=_Labels)


class _End(NamedTuple):
    """That of a cycle's last free security support."""

    phase: str  # as the site's keys abbreviate it
    day: date | None
    is_past: bool | None  # when the site was built, so it counts only where there is no day

    @property
    def last_day(self) -> date:
        return self.day or (date.min if self.is_past else date.max)


class _Answer(Struct):
    result: _Product


async def read(item: Item, get: Get) -> Facts:
    product, pin = product_names.by_name(item)
    missing = None
    try:
        if product:
            return await _facts(item, product, pin, get)
    except FetchFailed as failure:
        if failure.status != 404:
            raise
        missing = failure
    try:
        other_name = await product_names.by_purl(item, get)
    except FetchFailed as failure:
        raise missing or failure from None
    if other_name:
        return await _facts(item, other_name, pin, get)
    if item.name == "java":
        return Facts(gaps=("its end depends on the vendor; watch one, such as eclipse-temurin",))
    advice = "give it a release_feed or a deprecation_page in a [[watch]]"
    if item.from_manifest:
        return Facts(remarks=(f"endoflife.date publishes no end of life for it; {advice}",))
    # A name that the user typed may be misspelt.
    return Facts(gaps=(f"endoflife.date has no product for it; {advice}",))


async def _facts(item: Item, product: str, pin: str, get: Get) -> Facts:
    url = f"{product_names.API}/products/{quote(product, safe='')}"
    listed = await get(Request(url, "application/json"), _parse)
    releases = listed.releases
    ends = {each.name: _end(each, listed.name or product) for each in releases}
    latest = _newest(releases)
    # A pin that floats over several cycles means the one that ends last.
    cycle = _cycle_of(pin, sorted(releases, key=lambda c: ends[c.name].last_day, reverse=True))
    if cycle is None and item.purl_type == "docker" and _MOVING_TAG.fullmatch(pin):
        if all(end.is_past for end in ends.values()):
            cycle = releases[0]  # it has nowhere left to move
        elif item.digest:
            return Facts(
                latest=latest, gaps=(f"a digest holds {pin} at a release that is unnamed",)
            )
        else:
            return Facts(latest=latest, remarks=(f"which release the moving tag {pin} gives you",))
    if cycle is None:
        return Facts(
            latest=latest, gaps=(f"no cycle of {product} that is listed covers {cut(pin, 20)}",)
        )
    in_cycle = cycle.latest.name if cycle.latest else None
    version = pin if cycles.numbers_of(pin) and cycles.numbers_of(cycle.name) else cycle.name
    end = ends[cycle.name]
    has_word = end.is_past is not None or end.day
    return Facts(
        latest=latest,
        latest_in_cycle=in_cycle,
        newer=any(cycles.is_behind(version, each) for each in filter(None, (latest, in_cycle))),
        listed=True,
        named_by=(url,),
        notices=tuple(_notices(cycle, end, listed.labels, url)),
        gaps=() if has_word else (f"the data does not say whether cycle {cycle.name} has ended",),
    )


def _parse(response: Response) -> _Product:
    product = decode_json(response, _Answer, "a product's release cycles").result
    if not product.releases:
        raise UnexpectedDocument("the product has no release cycles")
    return product


def _end(cycle: _Cycle, product: str) -> _End:
    usual = _End("eol", cycle.eol_from, cycle.is_eol)
    if product in _FREE_EXTENDED_SUPPORT and (cycle.eoes_from or cycle.is_eoes is False):
        return max(
            usual, _End("eoes", cycle.eoes_from, cycle.is_eoes), key=lambda end: end.last_day
        )
    return usual


def _newest(releases: list[_Cycle]) -> str | None:
    """Cycles run by the date of their first release, which a long-term line can upset."""
    newest = None
    for name in (cycle.latest.name for cycle in releases if cycle.latest):
        newest = name if newest is None or cycles.is_behind(newest, name) else newest
    return newest


def _cycle_of(pin: str, releases: list[_Cycle]) -> _Cycle | None:
    name = cycles.cycle_of(pin, [cycle.name for cycle in releases])
    word = pin.lower().removeprefix("lts/").partition("-")[0]
    by_codename = (c for c in releases if (c.codename or "").lower().split()[:1] == [word])
    return next((cycle for cycle in releases if cycle.name == name), next(by_codename, None))


def _notices(cycle: _Cycle, end: _End, labels: _Labels, url: str) -> Iterator[Notice]:
    if end.day or end.is_past:
        said = {f"{end.phase}From": str(end.day)} if end.day else {"isEol": True}
        yield Notice(
            what=_quoted(cycle, said),
            source_url=url,
            state="end-of-life",
            scope="release",
            removal_date=end.day,
            is_gone=end.day is None,
            is_routine=True,
            extended_until=cycle.eoes_from if end.phase == "eol" else None,
        )
    # Hosted runtimes such as AWS Lambda's get no patches in their last phase.
    if cycle.eoas_from and (labels.eol or "").lower().startswith("deprecated"):
        yield Notice(
            what=_quoted(cycle, {"eoasFrom": str(cycle.eoas_from)}),
            source_url=url,
            scope="release",
            since=cycle.eoas_from,
            is_routine=True,
        )


def _quoted(cycle: _Cycle, said: Mapping[str, object]) -> str:
    return " … ".join(f'"{k}":{json.dumps(v)}' for k, v in {"name": cycle.name, **said}.items())
