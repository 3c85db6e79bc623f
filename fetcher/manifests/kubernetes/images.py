"""The images in a Kubernetes object or in Helm values, written as one text or as a mapping."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from fetcher.manifests.found import Found, skip
from fetcher.manifests.pins import image
from fetcher.manifests.syntax.located_yaml import Table, Text
from policies.items.coverage import Reason
from policies.items.item import Place

Keys = tuple[str, ...]

NO_TAG = Reason("unresolved", "the file gives only a part of the image's name and tag")
PLACEHOLDER = re.compile(r"\{\{|\{%|[$<%]|#\{|__\w+__|\b[A-Z]{3,}(?:_[A-Z]+)+\b")
_IMAGE_KEY = re.compile(r"(?:.*[-_])?image|.*Image|imageName")
_TAG_KEYS = ("tag", "imageTag", "image_tag", "imageVersion")
_CONTAINERS = re.compile(r"(?i).*containers?|sidecars|steps")
_NO_IMAGES_IN = frozenset(
    {"annotations", "labels", "matchLabels", "env", "rbd", "status", "validate"}
)
_NO_IMAGE = re.compile(r"(?i)^(?:true|false|/.*)$|://|\*|\.(?:png|jpe?g|svg|gif|ico|webp)$")


class Defaults(NamedTuple):
    """What a chart supplies where its values are silent."""

    registry: str = ""
    global_registry: str = ""  # which outranks an image's own
    tag: Callable[[Keys], str] = lambda keys: ""
    prefix: Callable[[Keys], str] = lambda keys: ""  # the registry that a template puts in front


def text_at(node: Any, *keys: str) -> Text | None:
    """The first of these keys that holds some text."""
    found = (node.get(key) for key in keys) if isinstance(node, Table) else ()
    return next((each for each in found if isinstance(each, Text) and each.strip()), None)


def node_at(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, Table) else None
    return node


def tables_in(node: Any) -> list[Table]:
    return [each for each in node if isinstance(each, Table)] if isinstance(node, list) else []


def has_version(reference: str) -> bool:
    return ":" in reference.rpartition("/")[2]


def pinned(reference: str, place: Place) -> Found:
    return image(reference, None if PLACEHOLDER.search(reference) else reference, place)


def images_in(
    node: Any, file: str, defaults: Defaults, base: Any = None, keys: Keys = ()
) -> Iterator[Found]:
    """`base` is what the node overrides, in a chart's own values."""
    for each in tables_in(node):
        yield from images_in(each, file, defaults, None, keys)
    if not isinstance(node, Table):
        return
    whole = Table({**base, **node}) if isinstance(base, Table) else node
    own_key, name_key = _name_key(node, keys), _name_key(whole, keys)
    if own_key and own_key != name_key:  # it names the image in another way than the chart does
        yield from _of_parts(node, node, own_key, file, defaults._replace(registry=""), keys)
    elif name_key:
        yield from _of_parts(node, whole, name_key, file, defaults, keys)
    for key, value in node.items():
        if isinstance(value, Text) and key not in (own_key, name_key):
            is_named = keys[-1:] == ("images",) or _IMAGE_KEY.fullmatch(key)
            if is_named and has_version(value) and not _NO_IMAGE.search(value):
                yield pinned(value, Place(file, value.line))
        elif key not in _NO_IMAGES_IN:
            yield from images_in(value, file, defaults, node_at(base, key), (*keys, key))


def _name_key(table: Table, keys: Keys) -> str | None:
    """The key that holds an image's name, if the mapping describes one."""
    is_an_image = bool(keys and _IMAGE_KEY.fullmatch(keys[-1])) or keys[-2:-1] == ("images",)
    if is_an_image:
        names: Keys = ("repository", "repo", "image", "name")
    elif text_at(table, "tag") and not re.search(r"(?i)git|chart|^images$", "".join(keys[-1:])):
        names = ("image", "repository")
    else:
        names = ("image",)
    if text_at(table, "image") and text_at(table, "repository"):
        names = ("image",)
    key = next((each for each in names if text_at(table, each)), None)
    return key if key and not _NO_IMAGE.search(table[key]) else None


def _of_parts(
    own: Table, whole: Table, name_key: str, file: str, defaults: Defaults, keys: Keys
) -> Iterator[Found]:
    name = whole[name_key].strip()
    is_a_container = name_key == "image" and keys and _CONTAINERS.fullmatch(keys[-1])
    given = (
        text_at(own, name_key)
        if has_version(name)
        else text_at(own, *_TAG_KEYS, "version", name_key)
    )
    if not given:
        return
    place = Place(file, given.line)
    prefix = text_at(whole, "repository") if name_key == "image" else None
    registry: str | None = text_at(whole, "registry", "imageRegistry", "defaultRegistry")
    if not is_a_container:
        registry = defaults.global_registry or registry or defaults.registry
    if not (registry or prefix):
        registry = defaults.prefix(keys)
    for part in (prefix, registry):
        if part and not re.match(r"[^/]*[.:][^/]*/", name):
            name = f"{part.rstrip('/')}/{name}"
    digest = text_at(whole, "digest", "sha")
    at = f"@{digest if ':' in digest else f'sha256:{digest}'}" if digest else ""
    has_a_default = name_key != "image" or {*whole, *own.key_lines} & {*_TAG_KEYS}
    tag = text_at(whole, *_TAG_KEYS, "version") or (defaults.tag(keys) if has_a_default else "")
    if has_version(name):
        yield pinned(name, place)
    elif tag:
        mark = "@" if tag.startswith("sha256:") else ":"
        yield pinned(name + mark + tag + ("" if ":" in tag else at), place)
    elif at or is_a_container:
        yield pinned(name + at, place)
    else:
        yield skip(name, NO_TAG, place)
