"""Manifests that are templates, and so no YAML: what their lines say literally."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.manifests.found import UNRESOLVED, Found, skip
from fetcher.manifests.kubernetes import apis
from fetcher.manifests.kubernetes.images import PLACEHOLDER, has_version, pinned
from fetcher.manifests.syntax.located_yaml import Table, parse_mappings
from policies.items.coverage import Reason
from policies.items.item import Place

_MARK = re.compile(r"(?m)\{\{|\{%|<%|%\{|\$\{|^[ \t]*\$[(\w]")
_COMMENT = re.compile(r"(?s)\{\{-?\s*/\*.*?(?:\*/|\Z)|(?<!\$)\{#.*?(?:#}|\Z)")
_BRANCH = re.compile(
    r"\{[{%]-?\s*(if|with|range|define|block|for|else|elif|end(?:if|for)?)\b([^}]*)"
)
_FIELD = re.compile(r"([ \t-]*)(apiVersion|kind|image):[ \t]+(\S.*)")
_ASKS_THE_CLUSTER = re.compile(r"(?i)capabilities|version|semver|\b(?:include|template)\b")
_BY_THE_CLUSTER = Reason("unresolved", "the template chooses it by the cluster's version")


class _Field(NamedTuple):
    key: str
    value: str
    place: Place
    is_guarded: bool


def parse_unless_template(text: str, file: str) -> list[Table] | None:
    """The file's documents, or None if it is no YAML because it is a template."""
    try:
        return parse_mappings(text, file)
    except FileError:
        if _MARK.search(text):
            return None
        raise


def read(text: str, file: str, has_values: bool) -> Iterator[Found]:
    """With `has_values`, an image that the template computes is read from those."""
    limit_lines(text, file)
    for fields in _documents(text, file):
        kinds = [each for each in fields if each.key == "kind"]
        versions = [each for each in fields if each.key == "apiVersion"]
        for number, each in enumerate(versions):
            # Either each branch has a kind of its own, or they all share it.
            own = [kinds[number]] if len(kinds) == len(versions) else kinds
            if len(own) == 1:
                yield from _api(each, own[0].value, is_one_of_several=len(versions) > len(kinds))
        is_data = any(each.value in ("ConfigMap", "Secret") for each in kinds)
        for key, value, place, _ in () if is_data else fields:
            is_computed = PLACEHOLDER.search(value)
            is_whole = not has_values or not value.startswith("{{")
            if key == "image" and is_whole and (is_computed or has_version(value)):
                yield pinned(value, place)


def _api(field: _Field, kind: str, is_one_of_several: bool) -> Iterator[Found]:
    if PLACEHOLDER.search(field.value):
        if kind.isalnum():
            yield skip(f"apiVersion of {kind}", UNRESOLVED, field.place)
        return
    # No release has removed a stable version, so only the others can be a fallback.
    is_fallback = (field.is_guarded or is_one_of_several) and re.search("alpha|beta", field.value)
    for item in apis.built_in(field.value, kind, field.place):
        yield skip(f"{kind} {field.value}", _BY_THE_CLUSTER, field.place) if is_fallback else item


def _documents(text: str, file: str) -> Iterator[list[_Field]]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    has_asked = "Capabilities" in text  # so a variable may hold the answer
    guards: list[bool] = []  # for each open block, whether it depends on the cluster
    fields: list[_Field] = []
    branches = list(_BRANCH.finditer(text))[::-1]
    start = 0
    for number, line in enumerate(text.split("\n"), 1):
        while branches and branches[-1].start() < start:
            word, condition = branches.pop().groups()
            asks = bool(
                _ASKS_THE_CLUSTER.search(condition) or (has_asked and re.search(r"\$\w", condition))
            )
            if word.startswith("end"):
                del guards[-1:]
            elif word.startswith("el"):
                guards[-1:] = [asks or any(guards[-1:])]
            else:
                guards.append(asks and word in ("if", "with"))
        start += len(line) + 1
        if line.startswith("---"):
            yield fields
            fields = []
        elif (found := _FIELD.match(line)) and (found[2] == "image" or not found[1]):
            value = found[3].partition(" #")[0].strip().strip("\"'")
            fields.append(_Field(found[2], value, Place(file, number), any(guards)))
    yield fields
