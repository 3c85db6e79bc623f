"""Reads the model ids of one file that may hold some."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, skip
from fetcher.manifests.outlines import code, lines, yaml_documents
from fetcher.manifests.outlines.base import Group
from fetcher.manifests.outlines.languages import Language
from fetcher.manifests.outlines.notebooks import code_cells
from fetcher.models.in_source.development import Development
from fetcher.models.in_source.host_names import HostNames
from fetcher.models.in_source.hosts import Hosts
from fetcher.models.in_source.hub_ids import HubIds
from fetcher.models.in_source.ids import OTHER_HOST, UNCLAIMED, Ids, Served
from fetcher.models.in_source.literal_types import LiteralTypes
from fetcher.models.in_source.lookup_tables import is_in_a_lookup_table
from fetcher.models.in_source.model_lists import among_models
from fetcher.models.in_source.uses import Use, uses
from fetcher.models.in_source.variables import Variables
from policies.items.coverage import Reason
from policies.items.item import Item, Place, purl
from policies.items.providers import Providers

_KEYS_OF_OUR_REPORTS = ('"schema":', '"as_of":', '"unknowns":')


class SourceReader:
    def __init__(self, project: Project, providers: Providers) -> None:
        self._project = project
        self._names = HostNames(providers)
        self._ids = Ids(providers, self._names)
        self._development = Development(project)

    def read(self, name: str, language: Language) -> Iterator[Found]:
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

        types = LiteralTypes(text, language, variables)
        values: list[Use] = []
        for use in uses(file, name, variables):
            if not types.includes(use.text, use.line, use.entry):
                values.append(use)
                continue
            served = (each for each in self._ids.of(use, hosts) if not isinstance(each, Reason))
            yield from (_item(each, place_of(use.line), is_development=True) for each in served)
        for use, results in self._resolved(values, hosts, hub):
            place = place_of(use.line)
            for found in results:
                if not isinstance(found, Reason):
                    is_development = self._development.includes(name, use.entry)
                    is_data = is_development or is_in_a_lookup_table(name, use.entry, variables)
                    yield _item(found, place, is_development=is_data)
                elif not self._development.is_result(name):  # it has nothing to cover
                    yield skip(use.text, found, place)
        for each in hub.found:
            place, is_development = (
                place_of(each.line),
                self._development.includes(name, each.entry),
            )
            if not isinstance(each.kind, Reason):
                yield Item(
                    kind=each.kind,
                    identity=purl("huggingface", each.name),
                    pinned_version=each.revision,
                    used_in=(place,),
                    development=is_development,
                    from_manifest=True,
                )
            elif not is_development:
                yield skip(each.name, each.kind, place)

    def _resolved(
        self, strings: Iterable[Use], hosts: Hosts, hub: HubIds
    ) -> Iterator[tuple[Use, list[Served | Reason]]]:
        """Those that are not the Hub's."""
        models: list[Use] = []
        others: list[Use] = []
        for use in filterfalse(hub.is_loaded, strings):
            results = list(self._ids.of(use, hosts))
            is_free = all(each in (UNCLAIMED, OTHER_HOST) for each in results)
            if not hub.takes(use, is_free):
                (models if results else others).append(use)
                yield use, results
        for use in among_models(others, models):
            yield use, list(self._ids.of(use, hosts))


def _item(served: Served, place: Place, is_development: bool) -> Item:
    return Item(
        kind="model",
        identity=served.model,
        provider=served.provider.name,
        used_in=(place,),
        development=is_development,
        from_manifest=True,
    )


def outline_of(text: str, language: Language) -> Group:
    if language == "yaml":
        return yaml_documents.outline(text)
    return lines.outline(text) if language == "lines" else code.outline(text, language)
