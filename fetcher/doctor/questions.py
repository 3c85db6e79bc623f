"""For each built-in source, a question whose answer is known and will not change."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

import msgspec

from fetcher.base.errors import MappingError
from fetcher.documents.base import UnexpectedDocument
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items import registry
from fetcher.models.catalogues import CATALOGUES
from fetcher.models.catalogues.base import Catalogue
from fetcher.models.providers import built_in
from fetcher.models.witnesses import require_own_ids
from fetcher.scores.leaderboards import board
from fetcher.settings import Leaderboard
from fetcher.settings.leaderboard import presets, with_preset
from fetcher.sources import deps_dev, end_of_life, git, kev, kubernetes_apis, oci, osv
from fetcher.sources.base import Get, Question
from fetcher.sources.listing import Package
from fetcher.sources.page_requests import request_for
from fetcher.web.messages import Response
from policies.items.facts import Advisory, Facts
from policies.items.item import Item, purl
from policies.items.kubernetes import api_item
from policies.items.providers import Page, Provider, Role


def questions() -> list[Question]:
    return [*_indexes(), *_databases(), *_vendor_pages(), *_catalogues(), *_presets()]


def _indexes() -> Iterator[Question]:
    for purl_type, ecosystem in ECOSYSTEMS.items():
        source, name, version, state, holds = ecosystem.known_release
        identity = purl(purl_type, name)
        item = Item(kind="package", identity=identity, pinned_version=version, direct=False)
        yield _of_item(source, f"{name} {version} {state}", item, holds)
    for ecosystem in ECOSYSTEMS.values():
        yield from ecosystem.more_questions


def _of_item(source: str, expected: str, item: Item, holds: Callable[[Facts], bool]) -> Question:
    async def ask(get: Get) -> bool:
        (reader,) = registry.parts_of(item)
        return holds(await reader.read(item, get))

    (cost,) = registry.usual_costs([item])
    return Question(source, expected, (ask,), cost, item.purl_type or "")


def _databases() -> Iterator[Question]:
    async def deps_dev_advisories(get: Get) -> object:
        gem = Package(ECOSYSTEMS["gem"], "nokogiri", "1.12.5", ())
        return (await deps_dev.read_release(gem, gem.pin, get)).advisory_keys

    async def osv_record(get: Get) -> bool:
        module = Package(ECOSYSTEMS["golang"], "golang.org/x/net", "v0.16.0", ())
        advisory = await osv.read_record(Advisory(id="GO-2023-2102"), module, get)
        return advisory is not None and advisory.fixed_in == ("v0.17.0",)

    async def lists_log4shell(get: Get) -> bool:
        return "CVE-2021-44228" in await kev.read(get)

    async def product_of_image(get: Get) -> bool:
        image = Item(kind="tool", identity="pkg:docker/apache/airflow")
        return await end_of_life.product_by_purl(image, get) == "apache-airflow"

    async def github_refs(get: Get) -> bool:
        action = Item(
            kind="repository", identity="pkg:github/actions/checkout", pinned_version="v3"
        )
        return (await git.read_refs(action, get)).newer

    async def github_licence(get: Get) -> bool:
        return (await git.read_repository("hub4j-test-org/github-api", get)).license is not None

    async def lists_tag(registry: str, name: str, tag: str, get: Get) -> bool:
        return tag in (await oci.list_tags(get, registry, name)).names

    async def hub_digest(get: Get) -> object:
        return await oci.digests_of(get, "docker.io", "library/alpine", "3.20")

    for source, host, name, tag in (
        ("Docker Hub tags", "docker.io", "library/alpine", "3.20"),
        ("GHCR tags", "ghcr.io", "fluxcd/flux-cli", "v2.0.0"),
    ):
        yield Question(
            source, f"{name} has the tag {tag}", (partial(lists_tag, host, name, tag),), 3
        )
    yield Question("Docker Hub digests", "library/alpine:3.20 has a digest", (hub_digest,))

    def ends_on(day: date, facts: Facts) -> bool:
        return day in (each.removal_date for each in facts.notices)

    yield Question("deps.dev", "nokogiri 1.12.5 has advisories", (deps_dev_advisories,))
    yield Question("OSV", "GO-2023-2102 is fixed in v0.17.0", (osv_record,))
    yield Question("CISA KEV", "CVE-2021-44228 is exploited", (lists_log4shell,))
    yield _of_item(
        "endoflife.date",
        "Python 3.8 ended on 2024-10-07",
        Item(kind="tool", identity="pkg:generic/python", pinned_version="3.8.10"),
        partial(ends_on, date(2024, 10, 7)),
    )
    for source, product, pin, day in (
        ("endoflife.date Lambda", "aws-lambda", "nodejs12.x", date(2023, 4, 30)),
        ("endoflife.date runners", "github-actions-runner-images", "macos-12", date(2024, 12, 3)),
    ):
        hosted = Item(kind="tool", identity=purl("generic", product), pinned_version=pin)
        yield _of_item(source, f"{pin} ended on {day}", hosted, partial(ends_on, day))
    yield Question("endoflife.date images", "apache/airflow has a product", (product_of_image,))
    yield _of_item(
        "Pluto",
        "Kubernetes 1.22 removes Ingress at extensions/v1beta1",
        api_item("Ingress", "extensions/v1beta1"),
        lambda facts: [each.removed_in for each in facts.notices] == ["1.22"],
    )
    for name, kind, version in (("core", "Service", "v1"), ("groups", "Deployment", "apps/v1")):
        ask = partial(kubernetes_apis.served_by, version, kind)
        yield Question(f"Kubernetes {name}", f"{kind} is served at {version}", (ask,))
    yield Question("GitHub refs", "actions/checkout v3 is old", (github_refs,))
    yield Question("GitHub API", "hub4j-test-org/github-api has a licence", (github_licence,))
    yield _of_item(
        "Hugging Face",
        "bert-base-uncased is under Apache 2.0",
        Item(kind="model", identity="pkg:huggingface/google-bert/bert-base-uncased"),
        lambda facts: facts.latest_license == "apache-2.0",
    )


def _vendor_pages() -> Iterator[Question]:
    """Vendors prune their pages, so no one id is sure to stay on them."""

    async def ask(provider: Provider, role: Role, page: Page, url: str, get: Get) -> object:
        parse = partial(require_own_ids, provider, role, page)
        return await get(request_for(url), parse, is_slow=True)

    for provider in built_in().all:
        for role, page in provider.pages():
            is_dated = role == "notices" and not page.is_changelog
            expected = "it gives dates or statuses" if is_dated else "it names models"
            asks = tuple(partial(ask, provider, role, page, url) for url in page.urls)
            source = f"{provider.name} {role}" + " at the maker" * page.is_the_makers
            yield Question(source, expected, asks, cost=1 + len(asks))


def _catalogues() -> Iterator[Question]:
    def holds(catalogue: Catalogue, response: Response) -> bool:
        rows = [row for row in catalogue.rows(response) if row.provider.lower() == "anthropic"]
        has_prices = any(row.specs and row.specs.input_price and row.specs.context for row in rows)
        has_ends = any(row.ends_on for row in rows)
        return has_prices if any(row.specs for row in rows) else has_ends

    async def ask(catalogue: Catalogue, get: Get) -> bool:
        return await get(catalogue.request, partial(holds, catalogue), is_slow=True)

    for each in CATALOGUES:
        yield Question(each.name, "it has ends or prices for Claude", (partial(ask, each),))


def _presets() -> Iterator[Question]:
    def scores_in(table: Leaderboard, response: Response) -> object:
        try:
            return board.read_one(table, response).scores
        except MappingError as error:
            raise UnexpectedDocument(str(error)) from error

    async def ask(table: Leaderboard, get: Get) -> object:
        return await get(board.request_of(table), partial(scores_in, table), is_slow=True)

    for name in presets():
        table = msgspec.convert(with_preset({"preset": name}), Leaderboard)
        yield Question(f"{name} preset", "its rows give scores", (partial(ask, table),))
