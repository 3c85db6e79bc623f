"""A candidate's card. Cards are part of the ledger's format: fields are only ever added."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items.scanned import ScannedItem
from fetcher.run.context import Context, Evidence
from fetcher.web.addresses import origin
from policies.base.records import cut
from policies.items import kubernetes
from policies.items.candidates import Constraint, constraints
from policies.items.comparison import Board, Option, Role
from policies.items.facts import Facts, Notice
from policies.items.item import HUB, Item, Place, purl

_LONGEST_QUOTE = 200
_NOT_READ = "it could not be read"  # never reword: stored cards have no other mark of it


class Step(Struct, frozen=True):
    """One replacement in a chain, as it was read."""

    name: str
    item: Item | None = None
    facts: Facts | None = None
    evidence: tuple[Evidence, ...] = ()
    problem: str = ""


class PassedOver(Struct, frozen=True):
    """A replacement in the chain that has a notice of its own."""

    name: str
    ends_on: date | None
    what: str


class Trial(Struct, frozen=True, kw_only=True):
    baseline: str
    candidate: str
    used_in: tuple[Place, ...]
    finish_by: date | None
    settle_first: tuple[str, ...]  # the constraints that are unknown
    verb: str = "tool-discovery.run-trial"
    enqueued: bool = False


class Card(Struct, frozen=True, kw_only=True):
    """What is known of the replacement for one item, and whether to try it."""

    replaces: str
    name: str
    url: str | None
    revision: str | None
    license: str | None
    license_verified: bool
    passed_over: tuple[PassedOver, ...]
    sources: tuple[Evidence, ...]
    known_limits: tuple[str, ...]
    hard_constraints: tuple[Constraint, ...]
    trial: Trial | None
    no_trial_because: str | None
    needs: str | None = None  # what upstream says must go with it

    @property
    def was_read(self) -> bool:
        return self.no_trial_because != _NOT_READ


class Comparison(Struct, frozen=True, kw_only=True):
    """A retiring model, its successor and live alternatives, with their scores."""

    replaces: str
    kind: str | None
    models: tuple[Option, ...]
    boards: tuple[Board, ...]
    suggested_presets: tuple[str, ...]
    remarks: tuple[str, ...]
    sources: tuple[Evidence, ...]  # of what it says of the models

    def in_role(self, role: Role) -> list[Option]:
        return [each for each in self.models if each.role == role]


def card_of(context: Context, scanned: ScannedItem, chain: list[Step]) -> Card:
    *passed, step = chain
    facts = step.facts or Facts()
    profile = context.settings.profile
    checked = tuple(constraints(profile, step.facts, context.as_of, is_hosted_model(scanned.item)))
    notices = [notice for notice in facts.notices if notice.applies(context.as_of)]
    obstacle = _obstacle(step, notices, checked)
    licence = facts.license or facts.latest_license
    trial = Trial(
        baseline=scanned.item.id,
        candidate=step.item.id if step.item else step.name,
        used_in=scanned.item.used_in,
        finish_by=scanned.verdict.ends_on,
        settle_first=tuple(each.constraint for each in checked if each.result == "unknown"),
    )
    cited = {notice.content_sha256 for notice in scanned.verdict.notices}
    sources = [each for each in scanned.evidence if each.content_sha256 in cited]
    sources += (each for link in chain for each in link.evidence)
    # Those of the link before the last, one of which names the last.
    naming = (passed[-1].facts or Facts()).notices if passed else scanned.verdict.notices
    return Card(
        replaces=scanned.item.id,
        name=step.name,
        url=_url(step),
        revision=facts.latest,
        license=licence,
        license_verified=bool(licence and facts.latest),
        passed_over=tuple(map(_passed_over, passed)),
        sources=distinct_sources(sources),
        known_limits=tuple(_limits(step, facts, context.as_of)),
        hard_constraints=checked,
        trial=None if obstacle else trial,
        no_trial_because=obstacle,
        needs=next((n.replacement_needs for n in naming if n.replacement == step.name), None),
    )


def distinct_sources(sources: Iterable[Evidence]) -> tuple[Evidence, ...]:
    return tuple({(each.url, each.content_sha256): each for each in sources}.values())


def is_hosted_model(item: Item) -> bool:
    return item.kind == "model" and not item.purl_type and bool(item.pages)


def _url(step: Step) -> str | None:
    item = step.item
    if item and item.is_on_hub:
        return f"{HUB}/datasets/{item.name}" if item.kind == "dataset" else f"{HUB}/{item.name}"
    if step.evidence:
        return step.evidence[0].url
    return step.name if step.name.startswith(("https://", "http://")) else None


def _passed_over(step: Step) -> PassedOver:
    notice = next(each for each in (step.facts or Facts()).notices if each.replacement)
    return PassedOver(step.name, notice.removal_date, cut(notice.what, _LONGEST_QUOTE))


def _obstacle(step: Step, notices: list[Notice], checked: tuple[Constraint, ...]) -> str | None:
    if notices:
        return "it is deprecated or withdrawn itself"
    if failed := [each.constraint for each in checked if each.result == "fail"]:
        return f"it fails {', '.join(failed)}"
    return None if step.facts else _NOT_READ


def _limits(step: Step, facts: Facts, as_of: date) -> Iterator[str]:
    for notice in facts.notices:
        if notice.applies(as_of):
            yield f'it has a notice of its own: "{cut(notice.what, _LONGEST_QUOTE)}"'
        if notice.removal_date:
            yield f"its own end is on {notice.removal_date}"
    yield from (f"advisory {advisory.id} covers it" for advisory in facts.advisories or ())
    if facts.gated:
        yield "it is gated: access has to be asked for"
    if facts.silent and not (step.problem or facts.is_offered or facts.notices):
        yield "the page has no notice for it, and does not list it as live either"
    yield from filter(None, (step.problem, *facts.gaps[1:], *facts.remarks))


def candidate_for(item: Item, name: str) -> Item | None:
    """It is of the item's own kind and provider. None if the name is not one to look up."""
    if kubernetes.is_an_api(item):
        return kubernetes.api_item(item.identity, name)
    bare = Item(kind=item.kind, identity=name)
    ecosystem = ECOSYSTEMS.get(item.purl_type or "")
    if ecosystem or item.is_on_hub:
        if not re.fullmatch(r"@?\w[\w.-]*(?:[/:]\w[\w.~-]*)*", name):
            return None
        path = (ecosystem.normal_name(name) if ecosystem else name).replace(":", "/")
        return replace(bare, identity=purl(item.purl_type or "huggingface", path))
    if bare.url:
        # A response must not send us to another host.
        return bare if item.url and _is_same_host(item.url, bare.url) else None
    if not item.pages:
        return None
    inherited = ("provider", "served_by", "has_own_pages", "deprecation_page", "selector")
    return replace(bare, **{field: getattr(item, field) for field in inherited})


def _is_same_host(url: str, other: str) -> bool:
    try:
        return origin(url) == origin(other)
    except ValueError:
        return False
