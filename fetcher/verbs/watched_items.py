"""Everything that `freshness` watches: pins in manifests, `[[watch]]` tables and `--watch`."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import reduce
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import asdict, replace
from packaging.utils import canonicalize_name

from fetcher.errors import InputError
from fetcher.manifests.base import Project, Skipped
from fetcher.manifests.discovery import Manifest, read_manifests
from fetcher.settings import FILE_NAME, Watch
from fetcher.validation import convert, read_json
from fetcher.verbs import tombstone_file
from fetcher.verbs.common import Context, Unknown, resolve
from policies.gate import covers
from policies.items import HUB, Item, Place, purl
from policies.providers import Catalogue
from policies.records.base import day_of
from policies.records.freshness import Kind, WatchItem
from policies.tombstones import Graveyard

_KIND_OF_PURL: dict[str, Kind] = {
    "github": "repository",
    "gitlab": "repository",
    "bitbucket": "repository",
    "generic": "tool",
    "docker": "tool",
    "huggingface": "model",
}
_NEEDS_NO_PIN = ("model", "api", "page", "dataset")
_ON_THE_HUB = re.compile(rf"{re.escape(HUB)}/(datasets/)?([\w.-]+/[\w.-]+)/?")


class Watched(NamedTuple):
    items: dict[str, Item]
    skipped: tuple[Skipped, ...]
    manifests: tuple[Manifest, ...]
    graveyard: Graveyard
    remarks: tuple[Unknown, ...]

    def select(self, parts: Iterable[str]) -> list[str]:
        names = {
            name: (item.name, item.identity, unquote(name), f"{item.name}@{item.pinned_version}")
            for name, item in self.items.items()
        }
        return [name for part in parts for name in resolve(part, names, "watched item")]


def watched_items(context: Context) -> Watched:
    settings = context.settings
    declared = [*_from_settings(context), *_from_watch_file(context)]
    project = Project(context.root, settings)
    manifests = read_manifests(project, settings.manifests)
    alike: dict[str, list[Item]] = {}
    skipped: dict[tuple[str, str], set[Place]] = {}
    for found in (*declared, *(found for manifest in manifests for found in manifest.found)):
        found = _with_provider(found, project.catalogue) if isinstance(found, Item) else found
        if isinstance(found, Item) and is_excluded(found, settings.exclude):
            found = Skipped(found.id, f"matches `exclude` in {FILE_NAME}", found.used_in)
        if isinstance(found, Skipped):
            skipped.setdefault((found.name, found.reason), set()).update(found.used_in)
        else:
            alike.setdefault(found.id, []).append(found)
    items = {name: _as_one(each) for name, each in alike.items()}
    return Watched(
        {
            name: items[name]
            for name in sorted(items)
            if items[name].direct or not context.only_direct
        },
        tuple(Skipped(*key, _in_order(places)) for key, places in sorted(skipped.items())),
        tuple(manifests),
        Graveyard(tombstone_file.read(context.root)),
        tuple(Unknown(*remark) for remark in sorted(project.remarks.items())),
    )


def _with_provider(item: Item, catalogue: Catalogue) -> Item:
    """A model with its provider's own name, and with that provider's page unless it has one."""
    if item.kind != "model" or item.purl_type:
        return item
    if item.provider:
        provider, model = catalogue.named(item.provider), item.identity
        if (found := catalogue.resolve(model)) and found[0] == provider and not provider.resells:
            model = found[1]
    elif item.deprecation_page or item.release_feed:
        return item
    else:
        provider, model = catalogue.resolve(item.identity) or (None, "")
    if provider is None:
        return item
    return replace(
        item,
        identity=model,
        pinned_version=model if item.pinned_version == item.identity else item.pinned_version,
        provider=provider.name,
        deprecation_page=item.deprecation_page or provider.page_for(provider.as_listed(model)),
    )


def is_excluded(item: Item, patterns: Iterable[str]) -> bool:
    return any(covers(pattern, item) for pattern in patterns)


def _as_one(alike: list[Item]) -> Item:
    """One item for each identity and version. What was declared first wins."""
    places = {place for each in alike for place in each.used_in}
    return replace(reduce(_merged, alike), used_in=_in_order(places))


def _merged(first: Item, second: Item) -> Item:
    unset = {name: getattr(second, name) for name, value in asdict(first).items() if value is None}
    return replace(
        first,
        **unset,
        direct=first.direct or second.direct,
        development=first.development and second.development,
        from_manifest=first.from_manifest or second.from_manifest,
    )


def _in_order(places: set[Place]) -> tuple[Place, ...]:
    return tuple(sorted(places, key=lambda place: (place.path, place.line or 0)))


def _from_settings(context: Context) -> Iterator[Item]:
    lines = iter(context.settings.lines_of("watch"))
    for watch in context.settings.watch:
        yield _item(watch, Place(FILE_NAME, next(lines, None)))


def _from_watch_file(context: Context) -> Iterator[Item]:
    if not (path := context.watch_file):
        return
    data = read_json(path)
    if isinstance(data, dict) and "items" in data:
        raise InputError(f"{path}: this is a watch list of benchmarks; give it to `scores`")
    # A path that is relative to the project keeps the report the same on every machine.
    name = Project(context.root, context.settings).name_of(path.resolve())
    for number, record in enumerate(convert(data, list[WatchItem], str(path))):
        upstream = record.upstream
        fields = {
            "kind": upstream.kind,
            "identity": upstream.identity,
            "pinned_version": record.pinned_version,
            "release_feed": upstream.release_feed or None,
            "deprecation_page": upstream.deprecation_page or None,
            "max_age_days": record.max_age_days,
            "noun_ref": record.noun_ref,
        }
        watch = convert(fields, Watch, f"{path}: [{number}]")
        yield _item(watch, Place(name, None), day_of(record.last_checked))


def _item(watch: Watch, place: Place, last_checked: date | None = None) -> Item:
    kind, identity, version = watch.kind, watch.identity.strip(), watch.pinned_version
    registry = None
    if kind in ("model", "dataset") and (on_hub := _ON_THE_HUB.fullmatch(identity)):
        kind, identity = "dataset" if on_hub[1] else kind, purl("huggingface", on_hub[2])
    if watch.selector:
        _check_selector(watch.selector, place)
    if identity.lower().startswith("pkg:"):
        purl_type, identity, in_purl, registry = _parse_purl(identity, place)
        if version and in_purl and version != in_purl:
            raise InputError(f"{place}: {watch.identity} is also pinned at {version}; keep one")
        kind, version = kind or _KIND_OF_PURL.get(purl_type, "package"), version or in_purl
    if kind is None:
        raise InputError(f"{place}: {identity!r} is not a purl (pkg:pypi/name), so it needs a kind")
    if not version and (kind not in _NEEDS_NO_PIN or identity.startswith(("pkg:pypi", "pkg:npm"))):
        raise InputError(f"{place}: {identity} needs a pinned_version")
    fields = asdict(watch)
    fields.update(kind=kind, identity=identity)
    fields["pinned_version"] = version and version.strip()
    return Item(**fields, repository_url=registry, last_checked=last_checked, used_in=(place,))


def _check_selector(selector: str, place: Place) -> None:
    from fetcher.documents.html import is_valid_selector

    if not is_valid_selector(selector):
        raise InputError(f"{place}: the selector {selector!r} is not valid CSS")


def _parse_purl(text: str, place: Place) -> tuple[str, str, str | None, str | None]:
    from packageurl import PackageURL

    try:
        parsed = PackageURL.from_string(text)
    except ValueError as error:
        raise InputError(f"{place}: {text!r} is not a valid purl: {error}") from error
    registry = (
        parsed.qualifiers.get("repository_url") if isinstance(parsed.qualifiers, dict) else None
    )
    if registry and parsed.type != "docker":
        raise InputError(f"{place}: a purl cannot name its index; set it under [indexes]")
    name = "/".join(filter(None, (parsed.namespace, parsed.name)))
    if parsed.type == "pypi":
        name = canonicalize_name(name)
    elif parsed.type == "docker" and not (parsed.namespace or registry):
        name = f"library/{name}"
    elif parsed.type == "npm":
        # The library lowers the case, but old npm names have capitals that count.
        start = unquote(text).lower().find(name.lower(), len("pkg:npm"))
        name = unquote(text)[start : start + len(name)] if start > 0 else name
    return parsed.type, purl(parsed.type, name), parsed.version, registry
