"""endoflife.date: the release cycles of a runtime, a database or an operating system."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import quote

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get, decode_json
from fetcher.sources.end_of_life_names import RUNNERS, path_of, product_by_name
from fetcher.web.messages import Request, Response
from policies.base.records import cut
from policies.items.facts import Facts, LaterCycle, Notice
from policies.items.item import Item
from policies.versions import cycles

T = TypeVar("T")

# A tag that names a day or a system's release (`stable-20200101`, `lts-buster`) stops moving.
_MOVING_TAG = re.compile(
    r"(?:latest|stable|lts|current|mainline|slim|alpine)(?:-(?:alpine|slim|perl|otel))*"
)
# The site does not say whose extended support is free, and what it labels "LTS" may be paid.
_FREE_EXTENDED_SUPPORT = ("debian", "apache-pulsar")
_API = "https://endoflife.date/api/v1"
_A_NUMBER = re.compile(r"\d[\d.]*")
# Their cycles are names that a file gives whole, and the site does not have every one.
_HOSTED = ("aws-lambda", RUNNERS)


class _Named(Struct):
    name: str


class _Cycle(Struct, rename="camel"):
    name: str
    codename: str | None = None
    is_eol: bool | None = None
    eol_from: date | None = None
    eoas_from: date | None = None
    is_eoes: bool | None = None
    eoes_from: date | None = None
    latest: _Named | None = None


class _Labels(Struct):
    eol: str | None = None


class _Product(Struct):
    releases: list[_Cycle]
    name: str = ""
    labels: _Labels = field(default_factory=_Labels)


class _End(NamedTuple):
    """The end of a cycle's last free security support."""

    phase: str  # as the site's keys abbreviate it
    day: date | None
    is_past: bool | None  # when the site was built, so it counts only where there is no day

    @property
    def last_day(self) -> date:
        return self.day or (date.min if self.is_past else date.max)


class _Calendar(NamedTuple):
    """One product's cycles, as the site orders them."""

    url: str
    releases: list[_Cycle]
    labels: _Labels
    ends: dict[str, _End]  # by the cycle's name

    @property
    def latest(self) -> str | None:
        """The site orders cycles by date, so a long-term line can come before a higher one."""
        newest = None
        for name in (cycle.latest.name for cycle in self.releases if cycle.latest):
            newest = name if newest is None or cycles.is_behind(newest, name) else newest
        return newest

    def notices(self, cycle: _Cycle) -> tuple[Notice, ...]:
        return tuple(_notices(cycle, self.ends[cycle.name], self.labels, self.url))

    def cycle_of(self, pin: str) -> _Cycle | None:
        """By number, or else by codename. Of several, the one that ends last."""
        ordered = sorted(self.releases, key=lambda c: self.ends[c.name].last_day, reverse=True)
        name = cycles.cycle_of(pin, [cycle.name for cycle in ordered])
        word = pin.lower().removeprefix("lts/").partition("-")[0]
        by_codename = (c for c in ordered if (c.codename or "").lower().split()[:1] == [word])
        return next((cycle for cycle in ordered if cycle.name == name), next(by_codename, None))

    def cycles_after(self, name: str, label: str | None = None) -> tuple[LaterCycle, ...]:
        """Those that have not ended. A runner's `label` keeps its size and its processor."""
        live = {each.name: each for each in self.releases if not self.ends[each.name].is_past}
        found = []
        for later in (live[each] for each in cycles.after(name, live)):
            ends_on = min(filter(None, (n.applies_from for n in self.notices(later))), default=None)
            version = later.latest.name if later.latest else later.name
            if label:
                version = _A_NUMBER.sub("".join(_A_NUMBER.findall(later.name)[:1]), label, count=1)
            found.append(LaterCycle(later.name, version, ends_on))
        return tuple(found)


class _Identifier(Struct):
    identifier: str
    product: _Named


class _Answer(Struct, Generic[T]):
    result: T


async def read(item: Item, get: Get) -> Facts:
    product, pin = product_by_name(item)
    missing = None
    if product:
        try:
            return await _facts(item, product, pin, get)
        except FetchFailed as failure:
            if failure.status != 404:
                raise
            missing = failure
    try:
        other_name = await product_by_purl(item, get)
    except FetchFailed as failure:
        raise missing or failure from None
    if other_name:
        return await _facts(item, other_name, pin, get)
    return _without_a_product(item)


def _without_a_product(item: Item) -> Facts:
    if item.name == "java":
        unknown = ("its end depends on the vendor; watch one, such as eclipse-temurin",)
        return Facts(remarks=unknown) if item.from_manifest else Facts(gaps=unknown)
    advice = "give it a release_feed or a deprecation_page in a [[watch]]"
    if item.purl_type == "docker":  # its registry tells whether it exists
        return Facts(remarks=("endoflife.date publishes no end of life for it",))
    if item.from_manifest:
        return Facts(remarks=(f"endoflife.date publishes no end of life for it; {advice}",))
    # A name that the user typed may be misspelt.
    return Facts(gaps=(f"endoflife.date has no product for it; {advice}",))


async def _facts(item: Item, product: str, pin: str, get: Get) -> Facts:
    calendar = await _calendar(product, get)
    releases, latest = calendar.releases, calendar.latest
    is_named = pin in calendar.ends
    if product == RUNNERS and not is_named and (first := _oldest_image_after(pin, releases)):
        later = calendar.cycles_after(pin, item.pinned_version)
        return replace(_before_the_first(first, calendar), later_cycles=later)
    if product in _HOSTED and item.from_manifest and not is_named:
        return Facts(remarks=(f"endoflife.date does not list {pin}: it is new, rare or long gone",))
    if cycle := calendar.cycle_of(pin):
        return _of_cycle(cycle, pin, calendar, item.pinned_version if product == RUNNERS else None)
    # The site starts Terraform at 1.0, and HashiCorp supports only its newest lines.
    if product == "terraform" and pin.lstrip("v").startswith("0.") and releases[-1].is_eol:
        later = calendar.cycles_after(".".join(cycles.numbers_of(pin)))
        return replace(_before_the_first(releases[-1], calendar), later_cycles=later)
    if item.purl_type == "docker" and _MOVING_TAG.fullmatch(pin):
        return _of_moving_tag(item, pin, calendar)
    gap = f"no cycle of {product} that is listed covers {cut(pin, 20)}"
    return Facts(latest=latest, gaps=(gap,))


def _of_cycle(cycle: _Cycle, pin: str, calendar: _Calendar, label: str | None = None) -> Facts:
    latest, in_cycle = calendar.latest, cycle.latest.name if cycle.latest else None
    version = pin if cycles.numbers_of(pin) and cycles.numbers_of(cycle.name) else cycle.name
    end, notices = calendar.ends[cycle.name], calendar.notices(cycle)
    is_known = end.is_past is not None or end.day
    return Facts(
        latest=latest,
        latest_in_cycle=in_cycle,
        newer=any(cycles.is_behind(version, each) for each in filter(None, (latest, in_cycle))),
        listed=True,
        named_by=(calendar.url,),
        notices=notices,
        later_cycles=calendar.cycles_after(cycle.name, label) if notices else (),
        gaps=() if is_known else (f"the data does not say whether cycle {cycle.name} has ended",),
    )


def _of_moving_tag(item: Item, tag: str, calendar: _Calendar) -> Facts:
    if all(end.is_past for end in calendar.ends.values()):  # it has nowhere left to move
        return _of_cycle(calendar.releases[0], tag, calendar)
    if item.digest:
        gap = f"a digest holds {tag} at a release that is unnamed"
        return Facts(latest=calendar.latest, gaps=(gap,))
    remark = f"which release the moving tag {tag} gives you"
    return Facts(latest=calendar.latest, remarks=(remark,))


async def _calendar(product: str, get: Get) -> _Calendar:
    url = f"{_API}/products/{quote(product, safe='')}"
    listed = await get(Request(url, "application/json"), _parse)
    ends = {each.name: _end(each, listed.name or product) for each in listed.releases}
    return _Calendar(url, listed.releases, listed.labels, ends)


async def ends_of(product: str, get: Get) -> dict[str, date | None]:
    """The last day of each cycle, where it has one."""
    return {name: end.day for name, end in (await _calendar(product, get)).ends.items()}


def _oldest_image_after(label: str, releases: list[_Cycle]) -> _Cycle | None:
    """The oldest listed image of the label's system, if the label is older than all of them.

    The site lists each image that GitHub runs, so such a label has been retired.
    Windows 11 is not older than Windows Server 2022, so the numbers have to be as long.
    """
    shape = re.sub(r"\d", "0", label.partition(".")[0])
    alike = {e.name: e for e in releases if re.sub(r"\d", "0", e.name.partition(".")[0]) == shape}
    later = cycles.after(label, alike)
    is_older = later and all(
        e in later for e in alike if cycles.line_of(e) == cycles.line_of(label)
    )
    return alike[later[0]] if is_older else None


def _before_the_first(first: _Cycle, calendar: _Calendar) -> Facts:
    latest = calendar.latest
    ended = Notice(
        what=_quoted(first, {"isEol": True} if first.is_eol else {}),
        source_url=calendar.url,
        state="end-of-life",
        scope="release",
        is_gone=True,
    )
    remark = f"the day that it ended; it is older than {first.name}, the first cycle that is listed"
    return Facts(latest=latest, newer=bool(latest), notices=(ended,), remarks=(remark,))


def _parse(response: Response) -> _Product:
    product = decode_json(response, _Answer[_Product], "a product's release cycles").result
    if not product.releases:
        raise UnexpectedDocument("the product has no release cycles")
    return product


def _end(cycle: _Cycle, product: str) -> _End:
    usual = _End("eol", cycle.eol_from, cycle.is_eol)
    if product in _FREE_EXTENDED_SUPPORT and (cycle.eoes_from or cycle.is_eoes is False):
        extended = _End("eoes", cycle.eoes_from, cycle.is_eoes)
        return max(usual, extended, key=lambda end: end.last_day)
    return usual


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


async def product_by_purl(item: Item, get: Get) -> str | None:
    request = Request(f"{_API}/identifiers/purl", "application/json")
    listed = (await get.json(request, _Answer[list[_Identifier]], "a list of identifiers")).result
    purl_type = item.purl_type or "generic"
    path = path_of(item)
    wanted = {f"pkg:{purl_type}/{path}".lower()}
    if item.repository_url:
        wanted.add(f"pkg:oci/{item.name.rpartition('/')[2]}?repository_url={path}".lower())
    return next((each.product.name for each in listed if each.identifier.lower() in wanted), None)
