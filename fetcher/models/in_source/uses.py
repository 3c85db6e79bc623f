"""Which strings of a file may be the id of a model that is used, and not a mention of one."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice, pairwise
from typing import NamedTuple

from fetcher.manifests.outlines.base import BLOCKS, Entry, Group, Text
from fetcher.manifests.outlines.languages import DATA, language_of
from fetcher.models.in_source import spelling
from fetcher.models.in_source.spelling import names_a_model, passes_value_on, phrase
from fetcher.models.in_source.variables import Variables, function_name

_MAX_ENTRIES = 50  # readers of a variable, and arguments of a command, that are looked at
_VALUE_KEYS = ("", "default", "default value", "value", "choices", "options", "enum")
_NAME_KEYS = ("id", "name", "key", "slug")
_GIVES_A_MODEL = re.compile(r"chat|client|completion|embedding|image|responses|speech|transcri")
_LOOKUP_CALLS = ("get", "pop", "getenv", "env", "property", "variable")
_BEFORE_A_LIST = ("return", "else", "or", "in")
_ONE_WORD = re.compile(r"(?![{\[]\W)[\w@${]\S{1,400}")
_WITH_DEFAULT = re.compile(r"\$\{([\w.-]++):[-=]?([^{}]++)\}")
_IN_A_BODY = re.compile(r'\\?"(model(?:_?[iI]d)?)\\?": *+\\?"([\w./:@-]++)')
_IN_A_COMMAND = re.compile(r"(?<!\S)(--model)[ =]([\w./:@-]++)")
_COMPARES = frozenset({"==", "===", "!=", "!==", "case", "when"})
_DOES_NOT_CALL = re.compile(
    r"(?:^| )(?:import|require|starts ?with|ends ?with|has prefix|includes|contains|equals"
    r"|replace|encoding for model)$"
)
# The last two are fields of our own reports and watch files.
_DESCRIBES = re.compile(
    r"(?:^| )(?:keywords|tags|topics|labels?|title|display name|placeholder|description|uses"
    r"|identity|pinned version)$|^image$"
)
_PACKAGE_FILES = ("package.json", "pyproject.toml", "Cargo.toml", "Chart.yaml")
_MODEL_ID_KEYS = frozenset({"model", "model id", "model name"})


class UsedAs(IntEnum):
    NONE = 0
    POSSIBLE = 1  # as the `id` of something, as a first argument, or near a "model"
    DEPLOYMENT = 2
    MODEL = 3


def _settings_of(entry: Entry, position: int = 0) -> tuple[str, ...]:
    """Nearest first. `model = getenv("CHAT_MODEL", "…")` gives a value under two names."""
    names = []
    match entry.parts[max(0, position - 2) : position]:
        case [str(name), "||" | "??" | "or"]:
            names.append(name)
        case [Group(entries=[first]), "||" | "??" | "or"]:
            names += first.texts[:1]
    for each in entry.outward():
        group, key = each.group, phrase(each.key)
        names.append(each.key)
        if key not in _VALUE_KEYS and key not in _NAME_KEYS:
            break
        if group.kind in BLOCKS:
            names += [function_name(group)] if "return" in each.parts[:1] else []
            break
        names += _labels(each)
        if not passes_value_on(group) and key not in _NAME_KEYS:
            break
    return tuple(filter(None, names))


def _used_as(text: str, entry: Entry, settings: tuple[str, ...], variables: Variables) -> UsedAs:
    """The clearest use of the string, here or wherever its variable is read."""
    if _is_a_key(entry):
        return UsedAs.NONE
    used_as = _used_as_here(entry, settings)
    is_constant = len(entry.parts) == 1 and entry.key.isupper()
    may_be_an_id = is_constant or spelling.has_family_name(text) or spelling.is_versioned(text)
    if used_as < UsedAs.MODEL and may_be_an_id:
        for at in islice(_readers(entry, variables, depth=3), _MAX_ENTRIES):
            used_as = max(used_as, _used_as_here(at, _settings_of(at)))
    return used_as


def is_near_a_model(entry: Entry, settings: tuple[str, ...]) -> bool:
    """As in `MODEL_FAST = "…"`, `MODELS = {"fast": "…"}` and `model=Wrapper("…")`."""
    owner, is_member = entry.group.owner, entry.group.kind in ("table", "list")
    if owner and names_a_model(owner.key) and (is_member or _may_make_a_model(entry)):
        return True
    return any({"model", "models"}.intersection(spelling.words(name)) for name in settings)


def is_main_argument(entry: Entry) -> bool:
    """Whether it is what its call or table is about, with no "model" beside it to be that."""
    if _may_make_a_model(entry):
        return True
    others = (each.key for each in entry.group.entries[:_MAX_ENTRIES] if each.texts)
    return phrase(entry.key) in _NAME_KEYS and not any(map(names_a_model, others))


def _labels(entry: Entry) -> list[str]:
    """What names a value that has no key of its own to do so."""
    group, first = entry.group, entry.group.entries[0]
    if group.kind == "call":
        if entry is first or not group.name:
            return [] if entry.key else [group.name.rpartition(".")[2]]
        return first.texts[:1] if passes_value_on(group) and not first.key else []
    if group.kind == "list":  # `["--model", "…"]`
        before = (a.texts for a, b in pairwise(group.entries[:_MAX_ENTRIES]) if b is entry)
        return [text for text in next(before, []) if text.startswith("--")]
    if entry.key == "value" and first.key in ("name", "key"):
        return first.texts[:1]
    # Terraform's `model { … }` and `variable "model" { … }`.
    header = group.owner.parts[:3] if group.owner else []
    return [group.name, *(group.owner.texts[:1] if group.owner and "variable" in header else ())]


def _used_as_here(entry: Entry, settings: tuple[str, ...]) -> UsedAs:
    key = phrase(entry.key)
    if any(map(names_a_model, settings)):
        return UsedAs.POSSIBLE if key in _NAME_KEYS and key != "id" else UsedAs.MODEL
    if any(map(spelling.names_a_deployment, settings)):
        return UsedAs.DEPLOYMENT
    if key in _NAME_KEYS or _may_make_a_model(entry) or is_near_a_model(entry, settings):
        return UsedAs.POSSIBLE
    return UsedAs.NONE


def _readers(entry: Entry, variables: Variables, depth: int) -> Iterator[Entry]:
    """Where the variable that holds a value is given on."""
    for each in entry.outward():
        for at, _ in variables.uses(each) if depth else ():
            yield at
            yield from _readers(at, variables, depth - 1)
        is_passed_on = each.group.kind not in BLOCKS and passes_value_on(each.group)
        if not (is_passed_on and phrase(each.key) in _VALUE_KEYS):
            return


def _is_first_argument(entry: Entry) -> bool:
    return entry is entry.group.entries[0] and not entry.key


def _may_make_a_model(entry: Entry) -> bool:
    """As in `groq("…")`, `groq.chat("…")` and `client.GetChatClient("…")`."""
    call = entry.group
    if call.kind != "call" or not _is_first_argument(entry) or passes_value_on(call):
        return False
    return "." not in call.name or bool(_GIVES_A_MODEL.search(phrase(call.name)))


def _is_a_key(entry: Entry) -> bool:
    """As in `table.get("…")`, `table["…"]` and `load()["…"]`."""
    group = entry.group
    if not (group.owner and _is_first_argument(entry)):
        return False
    if group.kind == "call":
        return phrase(group.name).rpartition(" ")[2] in _LOOKUP_CALLS
    neighbours = pairwise(group.owner.parts[:_MAX_ENTRIES])
    follows = group.name or any(isinstance(a, Group) and b is group for a, b in neighbours)
    is_index = group.kind == "list" and len(group.entries) == 1
    return is_index and bool(follows) and group.name not in _BEFORE_A_LIST


class Use(NamedTuple):
    """A string that may be a model id, and where it is."""

    text: str
    line: int
    entry: Entry
    settings: tuple[str, ...]  # the names that it is given under, nearest first
    used_as: UsedAs
    is_among_models: bool = False  # by the collection that it is in


def uses(file: Group, name: str, variables: Variables) -> Iterator[Use]:
    is_data = language_of(name) in DATA
    for entry in file.walk():
        for position, part in enumerate(entry.parts):
            if not isinstance(part, Text):
                continue
            if not _ONE_WORD.fullmatch(part.value):
                if "model" in part.value and (not is_data or name.endswith(_PACKAGE_FILES)):
                    yield from _uses_inside_a_string(part, entry)
                continue
            text, settings = part.value, _settings_of(entry, position)
            if default := _WITH_DEFAULT.fullmatch(text):
                text, settings = default[2].strip("\"'"), (default[1], *settings)
            is_package = name.endswith(_PACKAGE_FILES) and entry.key == "name"
            if not (is_package or _is_mention(entry, position, settings)):
                used_as = _used_as(text, entry, settings, variables)
                yield Use(text, part.line, entry, settings, used_as)


def _uses_inside_a_string(text: Text, entry: Entry) -> Iterator[Use]:
    """In a request's body or a command line. A string that stands alone is documentation."""
    is_body = text.value.lstrip().startswith(("{", "["))
    is_alone = len(entry.parts) == 1 and not entry.key and entry.group.kind in BLOCKS
    if is_alone or not (is_body or "\n" not in text.value):
        return
    line, counted_to = text.line, 0
    for found in (_IN_A_BODY if is_body else _IN_A_COMMAND).finditer(text.value):
        line += text.value.count("\n", counted_to, found.start())
        counted_to = found.start()
        yield Use(found[2], line, entry, (found[1],), UsedAs.MODEL if is_body else UsedAs.NONE)


def _is_mention(entry: Entry, position: int, settings: tuple[str, ...]) -> bool:
    before, after = entry.parts[position - 1 : position], entry.parts[position + 1 : position + 3]
    if _COMPARES.intersection(before + after[:1]) or "in" in after or "from" in before:
        return True
    group, name = entry.group, phrase(settings[0]) if settings else ""
    if group.name == "in" and group.owner:
        return "for" not in group.owner.parts
    # `MODELS = {"title": "…"}` names the model that writes titles.
    if _DESCRIBES.search(name):
        return not is_near_a_model(entry, settings)
    return bool(_DOES_NOT_CALL.search(name)) or _is_alias(entry)


def _is_alias(entry: Entry) -> bool:
    """A name of the user's own, beside the setting that holds the id."""
    key = phrase(entry.key)
    if key == "model":
        return False
    if key in ("name", "model name") or spelling.names_a_deployment(entry.key):
        siblings = entry.group.entries[:20] if entry.group.kind not in BLOCKS else []
        valued = (each for each in siblings if each is not entry and (each.texts or each.groups))
        others = {phrase(each.key or "".join(each.names)) for each in valued}
        is_plain = key == "model name" and entry.texts[0].islower()
        return "litellm params" in others or (not is_plain and bool(others & _MODEL_ID_KEYS))
    # LiteLLM's fallbacks and routes refer to those names.
    return any(each.key in ("litellm_settings", "router_settings") for each in entry.outward())
