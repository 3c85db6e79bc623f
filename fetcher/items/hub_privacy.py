"""The Hugging Face ids that a project shows may be private, and how it shows that."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests import builds
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, skipped
from fetcher.manifests.outlines.base import BLOCKS, Entry, Group
from fetcher.manifests.outlines.languages import CONFIGURATION, DATA, MAX_SOURCE_BYTES, language_of
from fetcher.manifests.outlines.notebooks import code_cells
from fetcher.manifests.privacy import unproven
from fetcher.models.in_source import hub_uploads
from fetcher.models.in_source.built_names import ANY, BuiltName, Supplied, expressions, is_built
from fetcher.models.in_source.development import is_test
from fetcher.models.in_source.host_names import HostNames
from fetcher.models.in_source.hosts import Hosts
from fetcher.models.in_source.hub_ids import HubIds
from fetcher.models.in_source.hub_names import LEGACY_MODEL, ONLY_LOCAL
from fetcher.models.in_source.hub_uploads import MAKES_PRIVATE
from fetcher.models.in_source.inputs import (
    Input,
    Source,
    function_taking,
    input_of,
    is_of_the_hub,
    parameter_of,
    plain,
    suppliers,
)
from fetcher.models.in_source.reader import outline_of
from fetcher.models.in_source.spelling import is_getter
from fetcher.models.in_source.variables import Variables
from fetcher.models.providers import providers_of
from fetcher.settings.indexes import location_of
from policies.items.item import Item

_ENDPOINT = "HF_ENDPOINT"
_SETS_THE_ENDPOINT = re.compile(
    rf"""(?m)^[^#\n]{{0,200}}?{_ENDPOINT}[\\"'\]]* *[=:, ][ \\"']*(https?://[^\s\\"']+)"""
)
_OPEN_HUBS = ("huggingface.co", "hf.co", "hf-mirror.com")
_USES_THE_HUB = re.compile(r"\.(?:py|ipynb|[cm]?[jt]sx?|ya?ml|json|toml)$")
_OFFLINE_SWITCH = re.compile(r"(?:HF_HUB|TRANSFORMERS)_OFFLINE|allowRemoteModels")
_PATTERN = re.compile(r"(?:[\w.*-]+/)?[\w.*-]+")
_MOST_FILES_BETWEEN = 3  # from an id to its loader
_MOST_ENTRIES = 2000  # that are followed in one file


def unless_private(item: Item, project: Project) -> Found:
    if project.lists_as_public(item):
        return item
    if endpoint := project.once(_own_endpoint):
        return skipped(item, unproven(f"may come from another hub, {endpoint}", item.identity))
    for sign in () if LEGACY_MODEL.fullmatch(item.name) else _SIGNS:
        if project.once(sign.flow, sign).reaches(item.name):
            return skipped(item, unproven(sign.why, item.identity))
    return item


def _own_endpoint(project: Project) -> str | None:
    code = (name for name in project.files if re.search(r"\.(?:py|ipynb|env)$", name))
    texts = (text for _, text in (*project.once(builds.texts), *project.readable(code)))
    urls = [url for text in texts if _ENDPOINT in text for url in _SETS_THE_ENDPOINT.findall(text)]
    locations = map(location_of, filter(None, (os.environ.get(_ENDPOINT), *urls)))
    return next((each for each in locations if each not in _OPEN_HUBS), None)


class _Sign(NamedTuple):
    """Something in a file that shows ids to be private."""

    why: str
    word: re.Pattern[str]  # that such a file holds
    values: Callable[[Source, HubIds], Iterable[Entry | str]]  # the ids, or what gives them
    flow: "Callable[[_Sign, Project], _Flow]"


def _only_local(file: Source, hub: HubIds) -> Iterator[Entry | str]:
    yield from hub.only_local
    yield from hub.only_local_arguments
    if language_of(file.name) in DATA:
        groups = dict.fromkeys(each.group for each in file.outline.walk() if each.key == ONLY_LOCAL)
        yield from (e for group in groups if hub.is_on(ONLY_LOCAL, group) for e in group.entries)


def _offline(file: Source, hub: HubIds) -> Iterator[str]:
    """Elsewhere, as in a Dockerfile, it mostly spares public models a second download."""
    is_code = language_of(file.name) not in CONFIGURATION
    if is_code and any(_turns_downloads_off(each, file.variables) for each in file.outline.walk()):
        yield from (each.name for each in hub.found)


def _turns_downloads_off(entry: Entry, variables: Variables) -> bool:
    """As an assignment, a key of a table, or the name and value of a call."""
    first, *rest = entry.group.entries[:2]
    is_second = entry.group.kind == "call" and entry in rest
    name = entry.key.rpartition(".")[2] or "".join(first.texts if is_second else ())
    if not _OFFLINE_SWITCH.fullmatch(name):
        return False
    sources = (entry, *(e for each in entry.names for e in variables.values(each, entry)))
    values = {word.lower() for each in sources for word in (*each.texts, *each.names)}
    return bool(values & ({"false"} if name == "allowRemoteModels" else {"1", "true", "yes", "on"}))


def _made_private(file: Source, hub: HubIds) -> Iterator[Entry]:
    yield from hub_uploads.made_private(file.outline, hub)
    yield from hub_uploads.in_commands(file.text, file.outline)


def _with_a_sign(project: Project) -> list[str]:
    names = (e for e in project.files if _USES_THE_HUB.search(e) or language_of(e) == "lines")
    texts = project.readable(names)
    return [name for name, text in texts if any(each.word.search(text) for each in _SIGNS)]


class _Flow:
    """Follows a sign back to its ids, through excluded files too.

    Between files it goes by names alone, so it may take in more ids than reach the sign.
    """

    def __init__(self, sign: _Sign, project: Project) -> None:
        self._sign, self._project = sign, project
        self._source = cache(self._parse)
        self._texts: set[str] = set()
        self._inputs: set[Input] = set()

    def reaches(self, name: str) -> bool:
        return name.lower() in self._ids

    @cached_property
    def _ids(self) -> set[str]:
        """In lower case."""
        project = self._project
        hosts = HostNames(providers_of(project.settings))
        for name, text in project.readable(project.once(_with_a_sign)):
            if self._sign.word.search(text) and (file := self._source(name, text)):
                hub = HubIds(project, *file, Hosts(file.name, file.variables, hosts))
                self._start(list(self._sign.values(file, hub)), file)
        followed: set[Input] = set()
        for _ in range(_MOST_FILES_BETWEEN):
            if new := self._inputs - followed:
                followed |= new
                for file in self._holding([each.name for each in new]):
                    self._follow(suppliers(new, file, project), file.variables)
        return set(map(str.lower, self._texts))

    def _start(self, values: list[Entry | str], file: Source) -> None:
        self._texts.update(each for each in values if isinstance(each, str))
        self._follow((each for each in values if isinstance(each, Entry)), file.variables)

    def _holding(self, words: list[str]) -> Iterator[Source]:
        for name, text in self._project.readable(filter(language_of, self._project.files)):
            whole = plain(text)
            if any(word in whole for word in words) and (source := self._source(name, text)):
                yield source

    def _parse(self, name: str, text: str) -> Source | None:
        with suppress(InputError):  # it is reported when its own turn comes
            language = language_of(name)
            text = code_cells(text)[0] if language == "notebook" else text
            is_named = self._project.settings.manifests is not None
            if language and (len(text) <= MAX_SOURCE_BYTES or is_named):
                outline = outline_of(text, language)
                return Source(name, text, outline, Variables(outline))
        return None

    def _follow(self, start: Iterable[Entry], variables: Variables) -> None:
        entries = list(start)
        seen = set(entries)
        for entry in islice(entries, len(entries) + _MOST_ENTRIES):
            more = [each for each in self._before(entry, variables) if each not in seen]
            seen.update(more)
            entries += more

    def _before(self, entry: Entry, variables: Variables) -> Iterator[Entry]:
        """Where its value comes from in the same file. The other ways in are noted."""
        if function := function_taking(entry):
            self._texts.update(entry.texts)
            self._inputs.add(Input(plain(function), is_function=True))
        else:
            yield from self._behind(entry, entry, variables)

    def _behind(self, expression: Entry, at: Entry, variables: Variables) -> Iterator[Entry]:
        self._texts.update(expression.texts)
        for name in expression.names:
            yield from (values := variables.values(name, at))
            if ("." in name or not values) and (wanted := input_of(name, variables)):
                self._inputs.add(wanted)
        for group in (each for each in expression.groups if each.kind not in BLOCKS):
            yield from self._inside(group)
            # `settings["model"]` and `getenv("MODEL")`
            if group.entries and (is_getter(group) or group.kind == "list"):
                keys = (plain(text) for text in group.entries[0].texts)
                self._inputs.update(Input(key) for key in keys if key.isidentifier())

    def _inside(self, group: Group) -> list[Entry]:
        return group.entries


class _OfflineFlow(_Flow):
    """A test that stays offline shows nothing about a model that the product names too."""

    def _start(self, values: list[Entry | str], file: Source) -> None:
        if is_test(file.name):
            values = [each for each in values if not self._is_outside_tests(str(each))]
        super()._start(values, file)

    def _is_outside_tests(self, name: str) -> bool:
        spellings = {name, name.rpartition("/")[2]}
        files = (each for each in self._holding([*map(plain, spellings)]) if not is_test(each.name))
        return any(spellings.intersection(e.texts) for file in files for e in file.outline.walk())


class _UploadFlow(_Flow):
    """Keeps to the name itself, since a public base model is never far from it."""

    def __init__(self, sign: _Sign, project: Project) -> None:
        super().__init__(sign, project)
        self._suppliers = cache(self._find_suppliers)

    def reaches(self, name: str) -> bool:
        return super().reaches(name) or any(fnmatchcase(name.lower(), e) for e in self._patterns)

    @cached_property
    def _patterns(self) -> list[str]:
        """A name with no owner goes to whoever is logged in. One of the two must be known."""
        halves = (each.rpartition("/") for each in self._ids if _PATTERN.fullmatch(each))
        pairs = ((owner.strip(".") or ANY, name) for owner, _, name in halves)
        return [f"{owner}/{name}" for owner, name in pairs if (ANY in owner) != (ANY in name)]

    def _before(self, entry: Entry, variables: Variables) -> Iterator[Entry]:
        if function := function_taking(entry):
            self._inputs.add(Input(plain(function), True, parameter_of(entry)))
        for each in expressions(entry):
            if is_built(each):
                self._texts.update(BuiltName(self._suppliers).of(each, entry, variables))
            elif function:
                self._texts.update(each.texts)
            else:
                yield from self._behind(each, entry, variables)

    def _inside(self, group: Group) -> list[Entry]:
        """Of an object's fields, those that are read. A loaded model is not its id."""
        read = {each.name for each in self._inputs}
        fields = [each for each in group.entries if each.key and plain(each.key) in read]
        return [] if is_of_the_hub(group) else fields or group.entries

    def _find_suppliers(self, wanted: Input) -> list[Supplied]:
        files = self._holding([wanted.name])
        return [(e, f.variables) for f in files for e in suppliers({wanted}, f, self._project)]


_SIGNS = (
    _Sign(f"the project loads it with `{ONLY_LOCAL}`", re.compile(ONLY_LOCAL), _only_local, _Flow),
    _Sign("the file that loads it turns downloads off", _OFFLINE_SWITCH, _offline, _OfflineFlow),
    _Sign("the project uploads it as private", MAKES_PRIVATE, _made_private, _UploadFlow),
)
