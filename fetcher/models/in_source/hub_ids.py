"""The Hugging Face models and data sets that one file names, with their revisions."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from fetcher.manifests.base import Project
from fetcher.manifests.found import UNRESOLVED
from fetcher.manifests.outlines.base import BLOCKS, Entry, Group, Text
from fetcher.manifests.outlines.languages import CONFIGURATION, language_of
from fetcher.models.in_source import hub_names
from fetcher.models.in_source.hosts import Hosts
from fetcher.models.in_source.hub_names import LOADERS, HubKind, Loader
from fetcher.models.in_source.loader_options import Options
from fetcher.models.in_source.spelling import (
    has_family_name,
    is_getter,
    passes_value_on,
    phrase,
    words,
)
from fetcher.models.in_source.uses import Use
from fetcher.models.in_source.variables import Variables
from policies.items.coverage import Reason
from policies.items.item import HUB

_PUBLISHED = Reason("own", "the project publishes it on the Hub")
_MOST = 200  # entries that are looked at for one value
_LOADER = re.compile("|".join(f"({each.name})" for each in LOADERS))
# Settings, as words. Only Hugging Face's libraries call one by the first kind of name.
_ONLY_OF_THE_HUB = re.compile(r"\b(?:name or path|hf|hugging ?face)\b")
_MAY_BE_OF_THE_HUB = re.compile(
    r"(?:^| )(?:models?|llm|tokenizer|checkpoint|ckpt|encoder|tower|backbone|vae|pretrained|repo id"
    r"|datasets?|embedder|embeddings?|reranker)"
    r"(?: (?:name|id|path|repo|base|list|card)s?)*(?: \d+)?$"
)
_NOT_AN_INPUT = re.compile(r"\b(?:output|out|save|push|dest|new|git ?hub|dir|wandb)\b")
_DOWNLOAD = re.compile(
    rf"{re.escape(HUB)}/(datasets/)?(?!spaces/)(\w[\w-]*/\w[\w.-]*)/resolve/(\w[\w.%-]*)/", re.ASCII
)
_OF_AN_API = re.compile(r"(?i)api_?key|base_?url|import openai|from openai")
_WRITES = re.compile(r"save\w*|makedirs|mkdir")
_REVISION = re.compile(r"\w[\w./-]{0,99}", re.ASCII)
_UNSET = ("None", "null", "undefined")


class OnHub(NamedTuple):
    kind: HubKind | Reason  # or why it is skipped
    name: str
    revision: str | None
    line: int
    entry: Entry


class _Value(NamedTuple):
    text: Text
    entry: Entry


class HubIds:
    def __init__(
        self,
        project: Project,
        name: str,
        text: str,
        file: Group,
        variables: Variables,
        hosts: Hosts,
    ) -> None:
        self._project, self._name, self._text = project, name, text
        self._variables, self._hosts = variables, hosts
        self._calls = [g for entry in file.walk() for g in entry.groups if g.kind == "call"]
        self._options = Options(self._calls, variables, _is_a_loader)
        self._loaded: set[_Value] = set()
        self._elsewhere: set[Group] = set()  # calls that only look like a loader's
        self.only_local: set[str] = set()  # names that a loader is told not to download
        self.only_local_arguments: list[Entry] = []  # of such loaders
        self.found = [each for call in self._calls for each in self._of_call(call)]

    def is_loaded(self, use: Use) -> bool:
        """Whether a loader is given it, so that it is no hosted model."""
        return (Text(use.text, use.line), use.entry) in self._loaded

    def takes(self, use: Use, is_free: bool) -> bool:
        """Adds an id that another file loads, by its setting. `is_free`: no provider has it."""
        if file := _DOWNLOAD.match(use.text):
            pin = None if file[3] == "main" else unquote(file[3])
            self.found.append(
                OnHub("dataset" if file[1] else "model", file[2], pin, use.line, use.entry)
            )
            return True
        group, settings = use.entry.group, [" ".join(words(each)) for each in use.settings]
        is_uploaded = "repo id" in settings and hub_names.UPLOADS.search(group.name)
        if "hub model id" in settings or is_uploaded:
            self.found.append(OnHub(_PUBLISHED, use.text, None, use.line, use.entry))
            return True
        # `MODELS = {"small": "…"}`
        table = phrase(group.owner.key) if group.kind == "table" and group.owner else ""
        if has_family_name(use.text) or {"models", "hf"} & set(table.split()):
            settings.append(table)
        kind: HubKind = "dataset" if any("dataset" in each for each in settings) else "model"
        is_sure = any(map(_ONLY_OF_THE_HUB.search, settings))
        named = next(filter(_MAY_BE_OF_THE_HUB.search, settings), "")
        if not (named or is_sure) or any(map(_NOT_AN_INPUT.search, settings)):
            return False
        if not hub_names.repository(use.text, LOADERS[0]) or self._is_local(use.text):
            return False
        wholes = (each.value for each in _alternatives(use.entry) if isinstance(each, Text))
        if group in self._elsewhere or not any(use.text in each for each in wholes):
            return False
        if not (is_sure or (is_free and self._is_likely(use, named))):
            return False
        is_main = re.match(r"(?:pretrained )?(?:model|repo|dataset)\b", settings[0])
        keys = (f"{kind}_revision", "revision")
        beside = (each for each in group.entries if is_main and each.key.lstrip("-") in keys)
        value = _Value(Text(use.text, use.line), use.entry)
        self.found += self._with_revision(kind, use.text, value, next(beside, None))
        return True

    def _is_likely(self, use: Use, setting: str) -> bool:
        """A reseller's ids and folders are spelt in the same way."""
        if self._is_for_another_service or self._hosts.of(use, lambda host: True):
            return False
        is_a_model = has_family_name(use.text) or ("model" in setting and "-" in use.text)
        if re.search(r"\b(?:path|ckpt)s?$", setting) and not is_a_model:
            return False
        return self._project.once(hub_names.uses_the_hub)

    @cached_property
    def _is_for_another_service(self) -> bool:
        is_code = language_of(self._name) not in CONFIGURATION
        calls_an_api = is_code and _OF_AN_API.search(self._text)
        if calls_an_api and not hub_names.LIBRARIES.search(self._text):
            return True
        return bool(re.search(f"(?:from|import) {hub_names.OTHER_STORES.pattern}", self._text))

    def _of_call(self, call: Group) -> Iterator[OnHub]:
        # A function of another file may pass its `**kwargs` on to a loader.
        switches = (each for each in call.entries if each.key == hub_names.ONLY_LOCAL)
        if any(map(self.is_true, switches)):
            self.only_local_arguments += (
                each
                for each in call.entries
                if not each.key or hub_names.ID_KEYWORDS.fullmatch(each.key)
            )
        if not (call.owner and _is_a_loader(call)):
            return
        if not (loader := self._loader(call)):
            self._elsewhere.add(call)
            return
        keyed = {each.key: each for each in call.entries if each.key}
        unnamed = [each for each in call.entries if each.parts and not each.key]
        for table in (g for each in unnamed[1:] for g in each.groups if g.kind == "table"):
            keyed |= {each.key: each for each in table.entries}  # JavaScript's options
        # `PeftModel.from_pretrained(model, "…")`
        position = 1 if call.name.startswith("PeftModel") else loader.position
        arguments = [] if position is None else unnamed[position : position + 1]
        arguments += (each for key, each in keyed.items() if hub_names.ID_KEYWORDS.fullmatch(key))
        types = {each.text.value for each in self._values(keyed.get("repo_type"))}
        if "endpoint" in keyed or "space" in types:
            self._elsewhere.add(call)
            return
        loader = loader._replace(kind="dataset") if "dataset" in types else loader
        values = [value for each in arguments for value in self._values(each)]
        options = self._options.of(call) if hub_names.ONLY_LOCAL in self._text else []
        is_only_local = options is None or any(
            self.is_true(each) for key, each in options if key == hub_names.ONLY_LOCAL
        )
        if is_only_local:
            self.only_local_arguments += arguments
            # The id may be among the options too.
            self.only_local_arguments += (
                each for key, each in options or () if hub_names.ID_KEYWORDS.fullmatch(key)
            )
        for value in values:
            name = hub_names.repository(value.text.value, loader)
            if name and not self._is_local(value.text.value):
                self._loaded.add(value)
                if is_only_local:
                    self.only_local.add(name)
                yield from self._with_revision(loader.kind, name, value, keyed.get("revision"))
        is_a_template = any("{" in value.text.value for value in values)
        if arguments and (is_a_template or not values):
            what = f"{call.name.rpartition('.')[2]}(…)"
            yield OnHub(UNRESOLVED, what, None, call.line, call.owner)

    def _loader(self, call: Group) -> Loader | None:
        whole = call.name.rpartition(".")[2]
        if call.owner and "def" in call.owner.parts[:2]:
            return None
        loader = next(each for each in LOADERS if re.fullmatch(each.name, whole))
        imported = self._variables.imported(call.name)
        if hub_names.OTHER_STORES.match(imported):
            return None
        if not loader.module or loader.module in re.split(r"[./]", imported)[:-1]:
            return loader
        # A notebook may get its imports from another file.
        is_unknown = imported == whole and not re.search(rf"(?:def|class) {whole}\b", self._text)
        is_likely = whole in ("pipeline", "load_dataset") and self._name.endswith(".ipynb")
        return loader if is_unknown and is_likely else None

    def _with_revision(
        self, kind: HubKind, name: str, value: _Value, argument: Entry | None
    ) -> Iterator[OnHub]:
        """Of several revisions, the one that is written beside the id."""
        given = self._values(argument)
        beside = [each for each in given if each.entry.group is value.entry.group]
        revisions = {each.text.value for each in beside or given}
        revision = revisions.pop() if len(revisions) == 1 else ""
        is_known = bool(_REVISION.fullmatch(revision))
        pin = revision if is_known and revision != "main" else None
        yield OnHub(kind, name, pin, value.text.line, value.entry)
        if argument and not is_known and (given or not self._is_unset(argument)):
            yield OnHub(UNRESOLVED, f"the revision of {name}", None, value.text.line, value.entry)

    def is_true(self, argument: Entry | None) -> bool:
        """A switch that may be off, or that the file does not set, shows nothing."""
        sources = self._sources(argument) if argument else ()
        words = {each for entry in sources for each in entry.parts if isinstance(each, str)}
        return bool(words & {"True", "true"}) and not words & {"False", "false", "not"}

    def is_on(self, switch: str, group: Group, or_passed_on: bool = False) -> bool:
        """Among its arguments or settings. `or_passed_on`: as through `**options`."""
        given = [each for each in group.entries if each.key == switch]
        if not given and or_passed_on and group.kind == "call":
            given = [each for key, each in self._options.of(group) or () if key == switch]
        # In YAML every value is text.
        return any(self.is_true(each) or {"true", "True"} & set(each.texts) for each in given)

    def _is_unset(self, argument: Entry) -> bool:
        ends = (each for each in self._sources(argument) if not each.groups)
        return any(not each.parts or each.parts[0] in _UNSET for each in ends)

    def _values(self, argument: Entry | None) -> list[_Value]:
        """The strings that an argument may be, but for those that are only a piece of it."""
        return [
            _Value(part, entry)
            for entry in (self._sources(argument) if argument else ())
            for part in _alternatives(entry)
            if isinstance(part, Text)
        ]

    def _sources(self, argument: Entry) -> list[Entry]:
        """Back through variables, defaults, lists and calls such as `getenv`."""
        entries = [argument]
        for entry in islice(entries, _MOST):
            for part in _alternatives(entry):
                if isinstance(part, str):
                    more = self._variables.values(part, entry)
                else:
                    more = _carried(part) if isinstance(part, Group) else []
                entries += (each for each in more[:_MOST] if each not in entries)
        return entries[:_MOST]

    def _is_local(self, text: str) -> bool:
        """The project has such a folder, or this file writes one."""
        folders, here = self._project.once(hub_names.folders), self._name.rpartition("/")[0]
        start = text if has_family_name(text) else text.partition("/")[0]
        return bool({start, f"{here}/{start}"} & folders) or text in self._written

    @cached_property
    def _written(self) -> set[str]:
        saves = (c for c in self._calls if _WRITES.fullmatch(c.name.rpartition(".")[2]))
        arguments = [each for call in saves for each in call.entries[:1]]
        arguments += (e for call in self._calls for e in call.entries if e.key == "output_dir")
        return {value.text.value for each in arguments for value in self._values(each)}


def _is_a_loader(call: Group) -> bool:
    return bool(_LOADER.fullmatch(call.name.rpartition(".")[2]))


def _alternatives(entry: Entry) -> list[Text | Group | str]:
    """The operands of `a or b` and `a if x else b`. A sum, such as `"a/" + b`, has none."""
    runs: list[list[Text | Group | str]] = [[]]
    is_condition = False
    for part in entry.parts:
        if part in ("or", "||", "??", "else", "if"):
            is_condition = part == "if" or (is_condition and part != "else")
            runs.append([])
        elif isinstance(part, Group) and part.kind in BLOCKS:
            break
        elif not is_condition and part not in ("for", "return", "await"):
            runs[-1].append(part)
    found: list[Text | Group | str] = []
    for run in runs:
        match run:
            case [one] | [str(), Group(kind="call") as one]:
                found.append(one)
    return found


def _carried(group: Group) -> list[Entry]:
    """The entries whose value a list, or a call that only passes one on, may give."""
    if group.kind in BLOCKS or group.kind == "table" or not passes_value_on(group):
        return []
    if group.kind == "list" or not group.name:
        return group.entries
    unnamed = [each for each in group.entries if not each.key]
    defaults = [each for each in group.entries if each.key in ("default", "value")]
    return defaults or (unnamed[1:] if is_getter(group) else [])
