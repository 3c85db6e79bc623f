"""`freshness replacements`: read each named replacement, and propose its trial on a card."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed
from fetcher.ecosystems import ECOSYSTEMS, index_urls
from fetcher.items import registry
from fetcher.items.candidate_cards import (
    Card,
    Comparison,
    Step,
    candidate_for,
    card_of,
    is_hosted_model,
)
from fetcher.items.checker import get_for
from fetcher.items.item_state import as_evidence
from fetcher.items.scan import scan_items
from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.watched_items import excluding, watched_items
from fetcher.ledger import Ledger
from fetcher.run.context import Context, Unknown, addresses_for, guard_date
from fetcher.web.messages import Fetch
from fetcher.web.options import Fetches, FetchOptions
from fetcher.web.run import Job, Limits, fetch_all
from policies.items.comparison import Board
from policies.items.item import Item

KIND = "candidate"
COMPARISON = "model comparison"
_BASE_MAX_FETCHES = 30
_DEADLINE_SECONDS = 1200
_LONGEST_CHAIN = 8
_BELOW_EVERY_RELEASE = "0.0.0"


class Proposals(Struct, frozen=True, kw_only=True):
    as_of: date
    fetches: Fetches
    cards: tuple[Card, ...]
    comparisons: dict[str, Comparison]  # by the id of the retiring model
    unnamed: tuple[str, ...]  # the ids of deprecated items whose notice names no replacement
    unknowns: tuple[Unknown, ...]


def replacements(
    context: Context,
    options: FetchOptions,
    recorded_boards: Callable[[Context, Ledger], Iterable[Board]],
) -> Proposals:
    from fetcher.items.model_comparison import Comparer  # loads the page reader

    watched = watched_items(context)
    with Ledger.open(context.root) as ledger:
        guard_date(context, ledger, KIND, options.progress)
        scan = scan_items(context, watched, watched.items, ledger, deferred={})
        leaving = [each for each in scan.items if _named_replacement(each)]
        models = [
            each for each in scan.items if each.verdict.notices and is_hosted_model(each.item)
        ]
        boards = list(recorded_boards(context, ledger)) if models else []
        comparer = Comparer(context, boards, list(filter(is_hosted_model, watched.items.values())))
        chains: dict[str, list[Step]] = {}
        compared: dict[str, Comparison] = {}

        async def read(scanned: ScannedItem, fetch: Fetch) -> None:
            item = scanned.item
            if chain := await _chain(context, scanned, fetch):
                chains[item.id] = chain
            if is_hosted_model(item):
                get = get_for(item, fetch, context.settings, {})
                look_up = partial(_step, context, item, fetch=fetch)
                compared[item.id] = await comparer.compare(scanned, chain, get, look_up)

        to_read = leaving + [each for each in models if not _named_replacement(each)]
        items = [each.item for each in to_read]
        costs = zip(to_read, registry.usual_costs(items), strict=True)
        jobs = [Job(each.item.id, cost, partial(read, each)) for each, cost in costs]
        limits = Limits(_BASE_MAX_FETCHES + registry.room_for_providers(items), _DEADLINE_SECONDS)
        addresses = addresses_for(context.settings, items)
        tally = fetch_all(jobs, addresses, options, limits, context.as_of)
        cards = [card_of(context, e, chains[e.item.id]) for e in leaving if e.item.id in chains]
        comparisons = {item.id: compared[item.id] for item in items if item.id in compared}
        _record(ledger, [*cards, *comparisons.values()], context.as_of)
    return Proposals(
        as_of=context.as_of,
        fetches=tally.fetches,
        cards=tuple(cards),
        comparisons=comparisons,
        unnamed=tuple(
            e.item.id for e in scan.items if e.verdict.notices and not _named_replacement(e)
        ),
        unknowns=_unknowns(scan, tally.deferred, chains),
    )


def _unknowns(
    scan: Scan, deferred: Mapping[str, str], chains: Mapping[str, list[Step]]
) -> tuple[Unknown, ...]:
    unknowns = [
        *scan.unreadable,
        *(Unknown(name, f"deferred: {why}") for name, why in deferred.items()),
        *(Unknown(name, chain[-1].problem) for name, chain in chains.items() if chain[-1].problem),
        *(
            Unknown(each.item.id, "it has never been read; run `freshness check`")
            for each in scan.items
            if each.has_source and not each.evidence
        ),
    ]
    return tuple(sorted(unknowns, key=lambda unknown: unknown.item))


def _named_replacement(scanned: ScannedItem) -> str | None:
    return next((each.replacement for each in scanned.verdict.notices if each.replacement), None)


async def _chain(context: Context, scanned: ScannedItem, fetch: Fetch) -> list[Step]:
    """The named replacement, then its own for as long as each is on its way out."""
    steps: list[Step] = []
    name = _named_replacement(scanned)
    seen = {scanned.item.name.lower()}
    while name:
        if name.lower() in seen or len(steps) == _LONGEST_CHAIN:
            why = "runs in a circle" if name.lower() in seen else "is too long to follow"
            last = steps.pop() if steps else Step(name)
            return [*steps, replace(last, problem=f"the chain of replacements {why}")]
        seen.add(name.lower())
        steps.append(step := await _step(context, scanned.item, name, fetch))
        notices = step.facts.notices if step.facts else ()
        name = next(
            (n.replacement for n in notices if n.replacement and n.applies(context.as_of)), None
        )
    return steps


async def _step(context: Context, replaced: Item, name: str, fetch: Fetch) -> Step:
    item = candidate_for(replaced, name)
    source = item and registry.source_for(item)
    if not (item and source):
        return Step(name, problem=f"{name} is not a name that Freshness can look up")
    if excluding(item, context.settings.exclude):
        return Step(name, problem=f"{name} matches `exclude`, so it is not looked up")
    new_get = partial(get_for, item, fetch, context.settings, index_urls(context.settings))
    try:
        if item.purl_type in ECOSYSTEMS:
            # A source answers about a pin, so the first reading only finds the one to ask about.
            lowest = replace(item, pinned_version=_BELOW_EVERY_RELEASE)
            latest = (await registry.read(source, lowest, new_get())).latest
            if latest is None:
                return Step(name, problem=f"{name} has no stable release")
            item = replace(item, pinned_version=latest)
        facts = await registry.read(source, item, get := new_get())
    except FetchFailed as failure:
        return Step(name, problem=f"{name} could not be read: {failure}")
    missing = facts.gaps or facts.doubts_as_of(context.as_of)
    problem = f"{name}: {missing[0]}" if missing else ""
    return Step(name, item, facts, as_evidence(get.evidence.items()), problem)


def _record(ledger: Ledger, records: list[Card | Comparison], as_of: date) -> None:
    if not records:
        return
    with ledger.transaction():
        for each in records:
            if isinstance(each, Card):
                card = ledger.last_check(KIND, each.replaces, as_of, Card)
                ledger.add_check(KIND, each.replaces, as_of, each, after=card, answered=True)
            else:
                last = ledger.last_check(COMPARISON, each.replaces, as_of, Comparison)
                ledger.add_check(COMPARISON, each.replaces, as_of, each, after=last, answered=True)
