"""Searches a project's files for model ids."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from string import ascii_lowercase, ascii_uppercase

from fetcher.base.errors import InputError
from fetcher.manifests.base import Found, Project, skip
from fetcher.manifests.outlines import code, lines, yaml_documents
from fetcher.manifests.outlines.base import Group
from fetcher.manifests.outlines.languages import Language, language_of, size_limit
from fetcher.manifests.outlines.notebooks import code_cells
from fetcher.models.in_source import hub_names
from fetcher.models.in_source.development import Development, is_result
from fetcher.models.in_source.host_names import HostNames
from fetcher.models.in_source.hosts import Hosts
from fetcher.models.in_source.hub_ids import HubIds
from fetcher.models.in_source.ids import OTHER_HOST, UNCLAIMED, Ids
from fetcher.models.in_source.spelling import has_family_name
from fetcher.models.in_source.uses import uses
from fetcher.models.in_source.variables import Variables
from fetcher.settings import FILE_NAME
from policies.items.coverage import Reason
from policies.items.item import Item, Place, purl
from policies.items.providers import Providers

TOO_LARGE = Reason(
    "unsupported",
    "too large to search for model ids",
    detail=f"(name it under `manifests` in {FILE_NAME})",
)
_LOADS_FROM_THE_HUB = re.compile(r"\.(?:py|ipynb|[cm]?[jt]sx?)$")
_KEYS_OF_OUR_REPORTS = ('"schema":', '"as_of":', '"unknowns":')
# The prefilter sees lower case, one kind of quote, and a dash for most separators.
_FOLDED = bytes.maketrans(f"./@'`{ascii_uppercase}".encode(), f'---""{ascii_lowercase}'.encode())
_SETTINGS = (b"model", b"llm", b"deployment", b"engine")
_OF_THE_HUB = (
    *(b"pretrained", b"huggingface", b"transformer", b"diffusers", b"vllm", b"dataset"),
    *(b"name_or_path", b"repo_id", b"model_path", b"model-path", b"checkpoint"),
)
# The rest of a setting's name; perhaps a type, a call or a variable's name; a string of one word.
_ITS_VALUE = (
    rb"(?:s?(?:[_-]?(?:name|id|identifier|slug|arn|list|choice|option)s?)?_?\d*+\b"
    rb'|\w{0,30}+(?= ?[:=] ?"))'
    rb'"?]?(?: \w++)? *+[:=(,{|?][^"\n]{0,80}+\s*+(?:"\w++"[^"]{1,20}+)?"[\w$][\w:{}-]*+"'
)
_GIVEN = [re.compile(setting + _ITS_VALUE) for setting in _SETTINGS]
_IN_A_STRING = re.compile(rb'model(?:(?<=--model)|(?:_?id)?\\")')
_WITH_DASH_OR_DIGIT = re.compile(rb'"[^\s"\d-]*+[\d-][^\s"]*+')
_VERSIONED = re.compile(rb'"[a-z][a-z:_-]*+\d[\w:-]*+"')
_TAKES_A_VARIABLE = re.compile(rb'model(?:_?(?:name|id))?"? ?[:=(,}]')


class ModelSearch:
    def __init__(self, project: Project, providers: Providers, at_any_size: bool = False) -> None:
        self._project, self._at_any_size = project, at_any_size
        self._root = f"{project.root}{os.sep}"
        self._prefilter = _Prefilter(providers)
        self._names = HostNames(providers)
        self._ids = Ids(providers, self._names)
        self._development = Development(project)

    def read(self, name: str) -> Iterator[Found]:
        if not (language := language_of(name)):
            return
        try:
            with open(self._root + name, "rb", buffering=0) as file:  # noqa: PTH123 (for speed)
                if os.fstat(file.fileno()).st_size > size_limit(language) and not self._at_any_size:
                    yield skip(name, TOO_LARGE, Place(name, 1))
                    return
                if language != "notebook" and not self._prefilter.passes(file.readall(), language):
                    return
        except OSError:
            pass  # reading it as text reports the error
        yield from self._search(name, language)

    def _search(self, name: str, language: Language) -> Iterator[Found]:
        _, text = self._project.read(self._project.root / name, errors="replace")
        # A saved baseline names models that the code may no longer use.
        if language == "json" and all(key in text for key in _KEYS_OF_OUR_REPORTS):
            return
        text, numbers = code_cells(text) if language == "notebook" else (text, [])
        file = outline_of(text, language)
        variables = Variables(file)
        hosts = Hosts(name, variables, self._names)
        hub = HubIds(self._project, name, text, file, variables, hosts)

        def place_of(line: int) -> Place:
            return Place(name, numbers[line - 1] if numbers else line)

        for use in uses(file, name, variables):
            if hub.is_loaded(use):
                continue
            place, results = place_of(use.line), list(self._ids.of(use, hosts))
            is_free = all(each in (UNCLAIMED, OTHER_HOST) for each in results)
            if hub.takes(use, is_free):
                continue
            for found in results:
                if not isinstance(found, Reason):
                    yield Item(
                        kind="model",
                        identity=found.model,
                        provider=found.provider.name,
                        used_in=(place,),
                        development=self._development.includes(name, use.entry),
                        from_manifest=True,
                    )
                elif not is_result(name):  # there is nothing in one to cover
                    yield skip(use.text, found, place)
        for each in hub.found:
            place, is_development = (
                place_of(each.line),
                self._development.includes(name, each.entry),
            )
            if not isinstance(each.kind, Reason):
                item = Item(
                    kind=each.kind,
                    identity=purl("huggingface", each.name),
                    pinned_version=each.revision,
                    used_in=(place,),
                    development=is_development,
                    from_manifest=True,
                )
                only_local = self._project.once(self._only_local)
                yield hub_names.unless_private(item, only_local, self._project)
            elif not is_development:
                yield skip(each.name, each.kind, place)

    def _only_local(self, project: Project) -> set[str]:
        """The Hub's names that any file, also an excluded one, loads without downloading."""
        found: set[str] = set()
        for name, text in project.readable(filter(_LOADS_FROM_THE_HUB.search, project.files)):
            if hub_names.ONLY_LOCAL in text and (language := language_of(name)):
                with suppress(InputError):  # it is reported when its own turn comes
                    source = code_cells(text)[0] if language == "notebook" else text
                    if len(source) <= size_limit(language) or self._at_any_size:
                        file = outline_of(source, language)
                        variables = Variables(file)
                        hosts = Hosts(name, variables, self._names)
                        found |= HubIds(project, name, source, file, variables, hosts).only_local
        return set(map(str.lower, found))


def outline_of(text: str, language: Language) -> Group:
    if language == "yaml":
        return yaml_documents.outline(text)
    return lines.outline(text) if language == "lines" else code.outline(text, language)


class _Prefilter:
    """A quick test of whether a file may name a model, which spares parsing most files."""

    def __init__(self, providers: Providers) -> None:
        patterns = [pattern for each in providers.all for pattern in each.id_patterns]
        # The others, such as `o3` and `command`, count only as the value of a "model".
        self._stem = _any_literal(each for each in patterns if not each.isalnum())
        hosts = (name for p in providers.all if p.resells for name in (p.name, *p.base_urls))
        self._host = _any_literal(hosts)

    def passes(self, content: bytes, language: Language) -> bool:
        text = content.translate(_FOLDED, b"\0")
        if any(word in text for word in _OF_THE_HUB):
            return True
        if language in ("yaml", "lines"):  # their values need no quotes
            is_set = any(setting in text for setting in _SETTINGS)
            return is_set or bool(self._stem.search(text) or self._host.search(text))
        if any(given.search(text) for given in (*_GIVEN, _IN_A_STRING)):
            return True
        strings = b'" '.join(set(_WITH_DASH_OR_DIGIT.findall(text))) + b'"'
        if self._stem.search(strings):
            return True
        if not (versioned := b"".join(_VERSIONED.findall(strings))):
            return False
        if has_family_name(versioned.decode()):
            return True
        return b"-" in versioned and bool(_TAKES_A_VARIABLE.search(text) or self._host.search(text))


def _any_literal(globs: Iterable[str]) -> re.Pattern[bytes]:
    """Finds the longest plain piece of any of them."""
    pieces = (max(re.split(r"\[.*?]|[*?]", glob), key=len) for glob in globs)
    return re.compile(b"|".join({re.escape(each.encode().translate(_FOLDED)) for each in pieces}))
