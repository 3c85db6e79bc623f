"""Everything that `freshness` watches: pins in manifests, `[[watch]]` tables and `--watch`."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import reduce
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import asdict, replace

from fetcher.base.errors import InputError
from fetcher.base.lazy import lazy_imports
from fetcher.base.validation import convert, read_json
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items import tombstone_file
from fetcher.items.forbidden_pins import forbidden_pins
from fetcher.manifests.base import Project
from fetcher.manifests.discovery import Manifest, Search, read_manifests
from fetcher.manifests.found import Found, item_of
from fetcher.manifests.walk import IgnoreFile
from fetcher.models.in_source.search import ModelSearch
from fetcher.models.providers import providers_of, with_provider
from fetcher.run.context import Context, Unchecked, Unknown, resolve
from fetcher.settings import FILE_NAME, Settings, Watch
from policies.base.records import day_of
from policies.items.coverage import Reason, Skipped, uncovered_files
from policies.items.id_patterns import covers
from policies.items.item import HUB, KIND_OF_PURL, Item, Place, purl
from policies.items.providers import Providers
from policies.items.records import WatchItem
from policies.items.tombstones import TombstoneIndex

with lazy_imports():
    from fetcher.items import hub_privacy

EXCLUDED = Reason("excluded", f"matches `exclude` in {FILE_NAME}")
_NEEDS_NO_PIN = ("model", "api", "page", "dataset")
_ON_THE_HUB = re.compile(rf"{re.escape(HUB)}/(datasets/)?([\w.-]+/[\w.-]+)/?")


class Watched(NamedTuple):
    items: dict[str, Item]
    skipped: tuple[Skipped, ...]
    manifests: tuple[Manifest, ...]
    tombstone_index: TombstoneIndex
    warnings: tuple[Unknown, ...]
    unchecked: tuple[Unchecked, ...]  # what makes every run incomplete, whatever upstream says
    uncovered: Mapping[str, Reason]  # by path

    @property
    def names(self) -> dict[str, tuple[str, ...]]:
        """By id, the other names under which a user may ask for an item."""
        return {
            name: (
                item.name,
                item.identity,
                unquote(name),
                f"{item.name}@{item.pinned_version or item.range}",
            )
            for name, item in self.items.items()
        }

    def select(self, parts: Iterable[str]) -> list[str]:
        names = self.names
        return [name for part in parts for name in resolve(part, names, "watched item")]


def watched_items(context: Context, is_of_a_change: bool = False) -> Watched:
    settings = context.settings
    declared = declared_items(context)
    providers = providers_of(settings)
    project = Project(context.root, settings, ECOSYSTEMS)
    # Neither the hook nor a pull request is stopped by a file that is not its concern.
    is_strict = not (is_of_a_change or set(context.rules.fail_on) == {"tombstoned"})
    manifests = read_manifests(project, model_search(project, providers), is_strict).manifests
    tombstones = list(
        tombstone_file.read(context.root) if context.tombstones is None else context.tombstones
    )
    forbidden = forbidden_pins(project, manifests, tombstones, context.as_of)
    idle = set(settings.exclude)

    def settled(found: Found) -> Found:
        found = with_provider(found, providers) if isinstance(found, Item) else found
        if patterns := excluding(found, settings.exclude):
            idle.difference_update(patterns)
            if isinstance(found, Item) or found.kind not in ("own", "excluded"):
                name = found.id if isinstance(found, Item) else found.name
                return Skipped(name, EXCLUDED, found.used_in)
        return found

    declaring = [settled(each) for m in manifests if not m.is_source for each in m.found]
    in_source = (each for m in manifests if m.is_source for each in m.found)
    every = [*map(settled, declared), *declaring, *map(settled, (*in_source, *forbidden))]
    alike: dict[str, list[Item]] = {}
    places: dict[tuple[str, Reason], set[Place]] = {}
    for found in every:
        if isinstance(found, Skipped):
            places.setdefault((found.name, found.why), set()).update(found.used_in)
        else:
            alike.setdefault(found.id, []).append(found)
    items = {name: _as_one(alike[name]) for name in sorted(alike)}
    uncovered = uncovered_files(declaring)
    unchecked = [
        Unchecked(m.place, m.problem, "unreadable") for m in manifests if m.place and m.problem
    ]
    unchecked += (_not_covered(path, reason, settings) for path, reason in uncovered.items())
    warnings = [*sorted(project.remarks.items()), *_idle_patterns(idle, project)]
    return Watched(
        {
            name: item
            for name, item in items.items()
            if (item.direct or not context.only_direct)
            and not (item.development and context.only_production)
        },
        tuple(Skipped(*key, _in_order(places[key])) for key in sorted(places)),
        tuple(manifests),
        TombstoneIndex(tombstones),
        tuple(Unknown(*remark, "remark") for remark in warnings),
        tuple(unchecked if unchecked or items else [_nothing_watched(bool(places))]),
        uncovered,
    )


def _nothing_watched(has_skips: bool) -> Unchecked:
    why = "all that was found is skipped" if has_skips else "no pin or model id was found"
    said = f"Nothing is watched: {why}. A [[watch]] in {FILE_NAME} adds what no file pins."
    return Unchecked(Place(FILE_NAME, None), said, "nothing_watched")


def model_search(project: Project, providers: Providers) -> Search:
    search = ModelSearch(project, providers, at_any_size=project.settings.manifests is not None)
    return lambda name: (unless_private_on_hub(each, project) for each in search.read(name))


def unless_private_on_hub(found: Found, project: Project) -> Found:
    if isinstance(found, Item) and found.purl_type == "huggingface":
        return hub_privacy.unless_private(found, project)
    return found


def excluding_line(paths: Iterable[str], settings: Settings) -> str:
    """The line of settings that leaves out these files too, and only them."""
    patterns = ("/" + re.sub(r"[\\*?\[]| $", r"\\\g<0>", path) for path in paths)
    return f"exclude_paths = {json.dumps([*settings.exclude_paths, *patterns], ensure_ascii=False)}"


def _not_covered(path: str, reason: Reason, settings: Settings) -> Unchecked:
    line = excluding_line([path], settings)
    check_it = f"To check it, set {reason.setting}. " if reason.setting else ""
    advice = f"{check_it}To go without it, set {line}"
    said = f"{path}: its dependencies are not checked: {reason}. {advice}"
    return Unchecked(Place(path, None), said, "not_covered")


def excluding(found: Found, patterns: Sequence[str]) -> list[str]:
    """The patterns of `exclude` that match."""
    if not patterns:
        return []
    # What is skipped with no ecosystem, such as a model that nobody claims, goes by its name.
    item = item_of(found) or Item(kind="model", identity=found.name)
    return [pattern for pattern in patterns if covers(pattern, item)]


def _idle_patterns(idle: set[str], project: Project) -> Iterator[tuple[str, str]]:
    settings = project.settings
    for pattern in (each for each in settings.exclude if each in idle):
        yield FILE_NAME, f"`exclude` has {pattern!r}, which matches nothing"
    for pattern in (each for each in settings.exclude_paths if not each.startswith(("!", "#"))):
        if not any(map(IgnoreFile("", pattern).covers, project.files)):
            yield FILE_NAME, f"`exclude_paths` has {pattern!r}, which matches no file"


def _as_one(alike: list[Item]) -> Item:
    """One item for each identity and version. What was declared first wins."""
    places = {place for each in alike for place in each.used_in}
    # A report shows the first place, which should not be a test while the product uses it too.
    in_product = {place for each in alike if not each.development for place in each.used_in}
    used_in = (*_in_order(in_product), *_in_order(places - in_product))
    return replace(reduce(_merged, alike), used_in=used_in)


def _merged(first: Item, second: Item) -> Item:
    unset = {name: getattr(second, name) for name, value in asdict(first).items() if value is None}
    return replace(
        first,
        **unset,
        uses=tuple(sorted({*first.uses, *second.uses})),
        channels=tuple(dict.fromkeys((*first.channels, *second.channels))),
        via=min(first, second, key=lambda e: (not e.via, e.development, len(e.via))).via,
        locks=first.locks + second.locks,
        direct=first.direct or second.direct,
        development=first.development and second.development,
        from_manifest=first.from_manifest or second.from_manifest,
    )


def _in_order(places: set[Place]) -> tuple[Place, ...]:
    return tuple(sorted(places, key=lambda place: (place.path, place.line or 0)))


def declared_items(context: Context) -> list[Item]:
    return [*_from_settings(context), *_from_watch_file(context)]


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
    name = Path(os.path.relpath(path.resolve(), context.root.resolve())).as_posix()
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
        purl_type, identity, in_purl, registry = parse_purl(identity, place)
        if version and in_purl and version != in_purl:
            raise InputError(f"{place}: {watch.identity} is also pinned at {version}; keep one")
        kind, version = kind or KIND_OF_PURL.get(purl_type, "package"), version or in_purl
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


def parse_purl(text: str, place: Place) -> tuple[str, str, str | None, str | None]:
    """Its type, the purl without a version, the version, and an image's registry."""
    from packageurl import PackageURL

    try:
        parsed = PackageURL.from_string(text)
    except ValueError as error:
        raise InputError(f"{place}: {text!r} is not a valid purl: {error}") from error
    qualifiers = parsed.qualifiers if isinstance(parsed.qualifiers, dict) else {}
    registry = qualifiers.get("repository_url")
    if registry and parsed.type not in ("docker", "helm"):
        raise InputError(f"{place}: a purl cannot name its index; set it under [indexes]")
    name = "/".join(filter(None, (parsed.namespace, parsed.name)))
    if parsed.type == "docker" and not (parsed.namespace or registry):
        name = f"library/{name}"
    elif ecosystem := ECOSYSTEMS.get(parsed.type):
        # The library lowers the case, but old npm names have capitals that count.
        start = unquote(text).lower().find(name.lower(), len(f"pkg:{parsed.type}"))
        name = ecosystem.normal_name(
            unquote(text)[start : start + len(name)] if start > 0 else name
        )
    return parsed.type, purl(parsed.type, name), parsed.version, registry
