"""The values that Terraform's `helm_release` gives a chart, as far as they may name a registry."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.privacy import is_private_registry
from fetcher.manifests.syntax import located_hcl as hcl
from fetcher.manifests.syntax.located_hcl import Block, Expression, String
from fetcher.manifests.terraform_values import module_of, parsed, values_of

_SETTERS = ("set", "set_sensitive", "set_string")
_HEREDOC = re.compile(r"(?ms)<<-?(\w+)\n(.*?)(?:^[ \t]*\1$|\Z)")
_PLACEHOLDER = re.compile(r"\$\{ *([^{}\n]{1,200}?) *}")
_MOST_LOCALS = 200  # that are followed, since they may refer to each other
# It stands for what only a run knows, and leaves `${account}.dkr.ecr.…` a valid host.
_UNKNOWN = "0"
_ON_ECR = "0.dkr.ecr.0.amazonaws.com/0"


class Release(NamedTuple):
    file: str
    chart: str  # its name or its folder; empty if the files do not hold it
    documents: list[str]  # YAML
    by_path: dict[str, str]  # as `--set` takes them


def releases(file: str, project: Project) -> Iterator[Release]:
    with suppress(InputError):  # its own reader says what is wrong
        for block in project.once(parsed, file).blocks("resource"):
            if block.labels[:1] == ["helm_release"]:
                yield _Resource(block, project).release()


class _Resource:
    def __init__(self, block: Block, project: Project) -> None:
        self._block, self._project = block, project
        self._locals_left = _MOST_LOCALS

    def release(self) -> Release:
        block = self._block
        written = block.attributes.get("values")
        source = (written.text or b"").decode() if written else ""
        documents = [self._filled(text, {}) for _, text in _HEREDOC.findall(source)]
        by_path: dict[str, str] = {}
        for each in _table(self._resolved(block.get("values"))).values():
            match self._resolved(each):
                case hcl.Call("yamlencode" | "jsonencode", [table]):
                    by_path.update(self._leaves(table, ()))
                case hcl.Call("file" | "templatefile", [path, *given]):
                    documents += self._template(path, _table(given[0]) if given else {})
        by_path.update(self._set())
        chart = self._text(block.get("chart"))
        return Release(block.place.path, "" if _is_unknown(chart) else chart, documents, by_path)

    def _set(self) -> Iterator[tuple[str, str]]:
        """Blocks up to version 2 of the provider, and a list from version 3."""
        for setter in _SETTERS:
            for block in self._block.blocks(setter):
                yield self._text(block.get("name")), self._text(block.get("value"))
            for each in _table(self._resolved(self._block.get(setter))).values():
                yield self._text(_table(each).get("name")), self._text(_table(each).get("value"))
        for block in self._block.blocks("dynamic"):
            if set(block.labels) & set(_SETTERS):
                yield from self._leaves(block.get("for_each"), ())

    def _leaves(self, node: Expression, keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        if isinstance(table := self._resolved(node), dict) and len(keys) < 10:
            for key, value in table.items():
                yield from self._leaves(value, (*keys, key))
        else:
            yield ".".join(keys), self._text(node)

    def _resolved(self, node: Expression) -> Expression:
        """A local stands for its value."""
        match node:
            case hcl.Index(hcl.Name("local"), String(name)) if self._locals_left:
                self._locals_left -= 1
                blocks = module_of(self._block, self._project).blocks("locals")
                return next((each.get(name) for each in blocks if name in each.attributes), None)
        return node

    def _template(self, path: Expression, given: Mapping[str, Expression]) -> list[str]:
        name = posixpath.join(posixpath.dirname(self._block.place.path), self._text(path))
        inside = {posixpath.normpath(name)} & set(self._project.files)
        return [self._filled(text, given) for _, text in self._project.readable(inside)]

    def _filled(self, text: str, given: Mapping[str, Expression]) -> str:
        def value(found: re.Match[str]) -> str:
            first, *keys = found[1].split(".")
            node = given.get(first, hcl.Name(first))
            for key in keys:
                node = hcl.Index(node, String(key, self._block.place))
            return self._text(node)

        return re.sub(r"%\{[^{}\n]*}", "", _PLACEHOLDER.sub(value, text))

    def _text(self, node: Expression) -> str:
        """Of several values, one on a private registry."""
        if known := [each.text for each in values_of(node, self._block, self._project) if each]:
            return max(known, key=lambda text: is_private_registry(text.partition("/")[0]))
        match self._resolved(node):
            case hcl.Template(parts):
                return "".join(map(self._text, parts))
            case hcl.Index(hcl.Name("path"), _):
                return "."
            case hcl.Index(_, String("repository_url")):  # an attribute of ECR's repositories
                return _ON_ECR
        return _UNKNOWN


def _table(node: Expression) -> dict[str, Expression]:
    return node if isinstance(node, dict) else {}


def _is_unknown(chart: str) -> bool:
    return posixpath.basename(chart.rstrip("/")) in (_UNKNOWN, ".", "..")
