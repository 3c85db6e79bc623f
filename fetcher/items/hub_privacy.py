"""The Hugging Face ids that a project shows may be private, and how it shows that."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from keyword import iskeyword
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests import builds
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, skipped
from fetcher.manifests.outlines.base import BLOCKS, Entry, Group
from fetcher.manifests.outlines.languages import CONFIGURATION, MAX_SOURCE_BYTES, language_of
from fetcher.manifests.outlines.notebooks import code_cells
from fetcher.manifests.privacy import unproven
from fetcher.models.in_source.host_names import HostNames
from fetcher.models.in_source.hosts import Hosts
from fetcher.models.in_source.hub_ids import HubIds
from fetcher.models.in_source.hub_names import LEGACY_MODEL, ONLY_LOCAL, UPLOADS
from fetcher.models.in_source.reader import outline_of
from fetcher.models.in_source.spelling import is_getter
from fetcher.models.in_source.variables import Variables, function_name
from fetcher.models.providers import providers_of
from fetcher.settings.indexes import location_of
from policies.items.item import Item

_ENDPOINT = "HF_ENDPOINT"
_SETS_THE_ENDPOINT = re.compile(
    rf"""(?m)^[^#\n]{{0,200}}?{_ENDPOINT}[\\"'\]]* *[=:, ][ \\"']*(https?://[^\s\\"']+)"""
)
_OPEN_HUBS = ("huggingface.co", "hf.co", "hf-mirror.com")
_USES_THE_HUB = re.compile(r"\.(?:py|ipynb|[cm]?[jt]sx?|ya?ml|json|toml)$")
_TURNS_DOWNLOADS_OFF = re.compile(
    r"""(?:HF_HUB|TRANSFORMERS)_OFFLINE[\\"'\]]* *[=,][ \\"']*(?i:1|true|yes|on)\b"""
    r"|allowRemoteModels *= *false"
)
_ON = {"true", "True"}  # in YAML every value is text
_MAKES_PRIVATE = re.compile(r"private(?: *=|_repo)")
_MOST_FILES_BETWEEN = 3  # from an id to its loader
_MOST_ENTRIES = 2000  # that are followed in one file


def unless_private(item: Item, project: Project) -> Found:
    if project.lists_as_public(item):
        return item
    if endpoint := project.once(_own_endpoint):
        return skipped(item, unproven(f"may come from another hub, {endpoint}", item.identity))
    for sign in () if LEGACY_MODEL.fullmatch(item.name) else _SIGNS:
        if item.name.lower() in project.once(_Flow, sign).ids:
            return skipped(item, unproven(sign.why, item.identity))
    return item


def _own_endpoint(project: Project) -> str | None:
    code = (name for name in project.files if re.search(r"\.(?:py|ipynb|env)$", name))
    texts = (text for _, text in (*project.once(builds.texts), *project.readable(code)))
    urls = [url for text in texts if _ENDPOINT in text for url in _SETS_THE_ENDPOINT.findall(text)]
    locations = map(location_of, filter(None, (os.environ.get(_ENDPOINT), *urls)))
    return next((each for each in locations if each not in _OPEN_HUBS), None)


class _Input(NamedTuple):
    """A name through which another file may supply a value."""

    name: str
    is_function: bool = False  # its callers do, and not whatever assigns to the name


class _Source(NamedTuple):
    name: str
    text: str
    outline: Group
    variables: Variables


class _Sign(NamedTuple):
    """Something in a file that shows ids to be private."""

    why: str
    word: re.Pattern[str]  # that such a file holds
    values: Callable[[_Source, HubIds], Iterable[Entry | str]]  # the ids, or what gives them


def _only_local(file: _Source, hub: HubIds) -> Iterator[Entry | str]:
    yield from hub.only_local
    yield from hub.only_local_arguments
    if language_of(file.name) in CONFIGURATION:
        yield from _beside(ONLY_LOCAL, file, hub)


def _offline(file: _Source, hub: HubIds) -> Iterator[str]:
    """Elsewhere, as in a Dockerfile or a test, it mostly spares public models a second download."""
    return (each.name for each in hub.found if language_of(file.name) not in CONFIGURATION)


def _made_private(file: _Source, hub: HubIds) -> Iterator[Entry]:
    for each in _beside("private", file, hub):
        is_first = each is each.group.entries[0] and not each.key
        if UPLOADS.search(each.group.name) and (is_first or each.key in ("repo_id", "repo_name")):
            yield each
    yield from (e for e in _beside("hub_private_repo", file, hub) if e.key == "hub_model_id")


def _beside(switch: str, file: _Source, hub: HubIds) -> Iterator[Entry]:
    """The other arguments or settings, wherever that one is on."""
    switches = (each for each in file.outline.walk() if each.key == switch)
    on = (each for each in switches if hub.is_true(each) or _ON.intersection(each.texts))
    return (each for group in dict.fromkeys(e.group for e in on) for each in group.entries)


_SIGNS = (
    _Sign(f"the project loads it with `{ONLY_LOCAL}`", re.compile(ONLY_LOCAL), _only_local),
    _Sign("the file that loads it turns downloads off", _TURNS_DOWNLOADS_OFF, _offline),
    _Sign("the project uploads it as private", _MAKES_PRIVATE, _made_private),
)


def _with_a_sign(project: Project) -> list[str]:
    texts = project.readable(filter(_USES_THE_HUB.search, project.files))
    return [name for name, text in texts if any(each.word.search(text) for each in _SIGNS)]


class _Flow:
    """Follows a sign back to its ids, through excluded files too.

    Between files it goes by names alone, so it may take in more ids than reach the sign.
    """

    def __init__(self, sign: _Sign, project: Project) -> None:
        self._sign, self._project = sign, project
        self._source = cache(self._parse)
        self._texts: set[str] = set()
        self._inputs: set[_Input] = set()

    @cached_property
    def ids(self) -> set[str]:
        """In lower case."""
        project = self._project
        hosts = HostNames(providers_of(project.settings))
        for name, text in project.readable(project.once(_with_a_sign)):
            if self._sign.word.search(text) and (file := self._source(name, text)):
                hub = HubIds(project, *file, Hosts(file.name, file.variables, hosts))
                values = list(self._sign.values(file, hub))
                self._texts.update(each for each in values if isinstance(each, str))
                self._follow((each for each in values if isinstance(each, Entry)), file.variables)
        followed: set[_Input] = set()
        for _ in range(_MOST_FILES_BETWEEN):
            if new := self._inputs - followed:
                followed |= new
                for file in self._holding(
                    [e.name for e in new], filter(language_of, project.files)
                ):
                    given = (each for each in file.outline.walk() if new & _supplied_by(each))
                    self._follow(given, file.variables)
        return set(map(str.lower, self._texts))

    def _holding(self, words: list[str], files: Iterable[str]) -> Iterator[_Source]:
        for name, text in self._project.readable(files):
            plain = _plain(text)
            if any(word in plain for word in words) and (source := self._source(name, text)):
                yield source

    def _parse(self, name: str, text: str) -> _Source | None:
        with suppress(InputError):  # it is reported when its own turn comes
            language = language_of(name)
            text = code_cells(text)[0] if language == "notebook" else text
            is_named = self._project.settings.manifests is not None
            if language and (len(text) <= MAX_SOURCE_BYTES or is_named):
                outline = outline_of(text, language)
                return _Source(name, text, outline, Variables(outline))
        return None

    def _follow(self, start: Iterable[Entry], variables: Variables) -> None:
        entries = list(start)
        seen = set(entries)
        for entry in islice(entries, len(entries) + _MOST_ENTRIES):
            self._texts.update(entry.texts)
            more = [each for each in self._before(entry, variables) if each not in seen]
            seen.update(more)
            entries += more

    def _before(self, entry: Entry, variables: Variables) -> Iterator[Entry]:
        """Where its value comes from in the same file. The other ways in are noted."""
        if function := _function_taking(entry):
            self._inputs.add(_Input(_plain(function), is_function=True))
            return
        for name in entry.names:
            yield from (values := variables.values(name, entry))
            last = variables.imported(name).rpartition(".")[2]
            if ("." in name or not values) and last.isidentifier() and not iskeyword(last):
                self._inputs.add(_Input(_plain(last)))
        for group in (each for each in entry.groups if each.kind not in BLOCKS):
            yield from group.entries
            # `settings["model"]` and `getenv("MODEL")`
            if group.entries and (is_getter(group) or group.kind == "list"):
                keys = (_plain(text) for text in group.entries[0].texts)
                self._inputs.update(_Input(key) for key in keys if key.isidentifier())


def _supplied_by(entry: Entry) -> set[_Input]:
    inputs = {_Input(_plain(entry.key.rpartition(".")[2]))}
    if entry.group.kind == "call":
        inputs.add(_Input(_plain(entry.group.name.rpartition(".")[2]), is_function=True))
        if entry.key == "default":  # of a command's option
            inputs.update(_Input(_plain(text)) for text in entry.group.entries[0].texts)
    elif "return" in entry.parts[:1]:
        inputs.update(_Input(_plain(function_name(each.group))) for each in entry.outward())
    return inputs


def _function_taking(entry: Entry) -> str:
    """The name by which others call the function that has this entry as a parameter."""
    header = entry.group.owner
    if not (header and any(function_name(e) == entry.group.name != "" for e in header.groups)):
        return ""
    if entry.group.name in ("__init__", "constructor") and (holder := header.group.owner):
        names = (*holder.names, *(each.name for each in holder.groups))
        return next((each for each in names if each not in ("class", "export", "default")), "")
    return entry.group.name


def _plain(name: str) -> str:
    """`--model-id` and `MODEL_ID` may both set `model_id`."""
    return name.lower().replace("-", "_").lstrip("_")
