"""endoflife.date: the release cycles of a runtime, a database or an operating system."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial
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
    """That of a cycle's last free security support."""

    phase: str  # as the site's keys abbreviate it
    day: date | None
    is_past: bool | None  # when the site was built, so it counts only where there is no day

    @property
    def last_day(self) -> date:
        return self.day or (date.min if self.is_past else date.max)


class _Identifier(Struct):
    identifier: str
    product: _Named


class _Answer(Struct, Generic[T]):
    result: T


async def read(item: Item, get: Get) -> Facts:
    product, pin = product_by_name(item)
    missing = None
    try:
        if product:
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
    url = f"{_API}/products/{quote(product, safe='')}"
    listed = await get(Request(url, "application/json"), _parse)
    releases = listed.releases
    ends = {each.name: _end(each, listed.name or product) for each in releases}
    latest = _newest(releases)
    # A pin that floats over several cycles means the one that ends last.
    cycle = _cycle_of(pin, sorted(releases, key=lambda c: ends[c.name].last_day, reverse=True))
    gap = f"no cycle of {product} that is listed covers {cut(pin, 20)}"
    notices = {
        each.name: tuple(_notices(each, ends[each.name], listed.labels, url)) for each in releases
    }
    successors = partial(_later_cycles, [e for e in releases if not ends[e.name].is_past], notices)
    if product == RUNNERS and pin not in ends and (first := _oldest_image_after(pin, releases)):
        facts = _before_the_first(first, latest, url)
        return replace(facts, later_cycles=successors(pin, item.pinned_version))
    if product in _HOSTED and item.from_manifest and pin not in ends:
        return Facts(remarks=(f"endoflife.date does not list {pin}: it is new, rare or long gone",))
    # The site starts Terraform at 1.0, and HashiCorp supports only its newest lines.
    is_early_terraform = product == "terraform" and pin.lstrip("v").startswith("0.")
    if cycle is None and is_early_terraform and releases[-1].is_eol:
        facts = _before_the_first(releases[-1], latest, url)
        return replace(facts, later_cycles=successors(".".join(cycles.numbers_of(pin))))
    if cycle is None and item.purl_type == "docker" and _MOVING_TAG.fullmatch(pin):
        if all(end.is_past for end in ends.values()):
            cycle = releases[0]  # it has nowhere left to move
        elif item.digest:
            gap = f"a digest holds {pin} at a release that is unnamed"
        else:
            return Facts(latest=latest, remarks=(f"which release the moving tag {pin} gives you",))
    if cycle is None:
        return Facts(latest=latest, gaps=(gap,))
    in_cycle = cycle.latest.name if cycle.latest else None
    version = pin if cycles.numbers_of(pin) and cycles.numbers_of(cycle.name) else cycle.name
    end = ends[cycle.name]
    label = item.pinned_version if product == RUNNERS else None
    has_word = end.is_past is not None or end.day
    return Facts(
        latest=latest,
        latest_in_cycle=in_cycle,
        newer=any(cycles.is_behind(version, each) for each in filter(None, (latest, in_cycle))),
        listed=True,
        named_by=(url,),
        notices=notices[cycle.name],
        later_cycles=successors(cycle.name, label) if notices[cycle.name] else (),
        gaps=() if has_word else (f"the data does not say whether cycle {cycle.name} has ended",),
    )


async def ends_of(product: str, get: Get) -> dict[str, date | None]:
    """The last day of each cycle, where it has one."""
    listed = await get(Request(f"{_API}/products/{product}", "application/json"), _parse)
    return {each.name: _end(each, product).day for each in listed.releases}


def _later_cycles(
    releases: list[_Cycle],
    notices: Mapping[str, tuple[Notice, ...]],
    name: str,
    label: str | None = None,
) -> tuple[LaterCycle, ...]:
    """Those after the cycle of that name. A runner's `label` keeps its size and its processor."""
    listed = {each.name: each for each in releases}
    found = []
    for later in (listed[each] for each in cycles.after(name, listed)):
        ends_on = min(filter(None, (n.applies_from for n in notices[later.name])), default=None)
        version = later.latest.name if later.latest else later.name
        if label:
            version = _A_NUMBER.sub("".join(_A_NUMBER.findall(later.name)[:1]), label, count=1)
        found.append(LaterCycle(later.name, version, ends_on))
    return tuple(found)


def _oldest_image_after(label: str, releases: list[_Cycle]) -> _Cycle | None:
    """That of the label's system, if all are later: the site lists each one that GitHub runs.

    Windows 11 is not older than Windows Server 2022, so the numbers have to be as long.
    """
    shape = re.sub(r"\d", "0", label.partition(".")[0])
    alike = {e.name: e for e in releases if re.sub(r"\d", "0", e.name.partition(".")[0]) == shape}
    later = cycles.after(label, alike)
    is_older = later and all(
        e in later for e in alike if cycles.line_of(e) == cycles.line_of(label)
    )
    return alike[later[0]] if is_older else None


def _before_the_first(first: _Cycle, latest: str | None, url: str) -> Facts:
    ended = Notice(
        what=_quoted(first, {"isEol": True} if first.is_eol else {}),
        source_url=url,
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


async def product_by_purl(item: Item, get: Get) -> str | None:
    request = Request(f"{_API}/identifiers/purl", "application/json")
    listed = (await get.json(request, _Answer[list[_Identifier]], "a list of identifiers")).result
    purl_type = item.purl_type or "generic"
    path = path_of(item)
    wanted = {f"pkg:{purl_type}/{path}".lower()}
    if item.repository_url:
        wanted.add(f"pkg:oci/{item.name.rpartition('/')[2]}?repository_url={path}".lower())
    return next((each.product.name for each in listed if each.identifier.lower() in wanted), None)
