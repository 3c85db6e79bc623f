"""The items that the user names: `[[watch]]` tables, and the records of `--watch`."""

import os
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import asdict

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, read_json
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.run.context import Context
from fetcher.settings import FILE_NAME, Watch
from policies.base.records import day_of
from policies.items.item import HUB, KIND_OF_PURL, Item, Place, purl
from policies.items.records import WatchItem

_NEEDS_NO_PIN = ("model", "api", "page", "dataset")
_ON_THE_HUB = re.compile(rf"{re.escape(HUB)}/(datasets/)?([\w.-]+/[\w.-]+)/?")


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
        purl_type, identity, in_purl, registry = _parse_purl(identity, place)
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


def _parse_purl(text: str, place: Place) -> tuple[str, str, str | None, str | None]:
    """Its type, the purl without a version, the version, and an image's registry."""
    from packageurl import PackageURL

    try:
        parsed = PackageURL.from_string(text)
    except ValueError as error:
        raise InputError(f"{place}: {text!r} is not a valid purl: {error}") from error
    qualifiers = parsed.qualifiers if isinstance(parsed.qualifiers, dict) else {}
    registry = qualifiers.get("repository_url")
    if registry and parsed.type != "docker":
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
