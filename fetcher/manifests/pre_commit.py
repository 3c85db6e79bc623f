""".pre-commit-config.yaml."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import convert
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, skip
from fetcher.manifests.pins import repository
from fetcher.manifests.syntax.located_yaml import Text, line_at, parse_documents
from policies.items.coverage import Reason
from policies.items.item import Place

_NO_REPOSITORY = ("local", "meta", "builtin")


class _Hook(Struct):
    additional_dependencies: list[Text] = field(default_factory=list)


class _Repository(Struct):
    repo: Text
    rev: Text | None = None
    hooks: list[_Hook] = field(default_factory=list)


class _Config(Struct):
    repos: list[_Repository]


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    documents, lines = parse_documents(text, name), text.split("\n")
    for document in documents:
        for each in convert(document, _Config, name).repos:
            place = Place(name, (each.rev or each.repo).line)
            if each.repo in _NO_REPOSITORY:
                yield skip(each.repo, Reason("own", "hooks that come from no repository"), place)
            elif not each.rev:
                raise FileError(place, "the repository has no `rev`")
            else:
                yield repository(each.repo, each.rev, place, line=line_at(lines, each.rev))
            for extra in (extra for hook in each.hooks for extra in hook.additional_dependencies):
                reason = "a hook's additional dependency, whose ecosystem the file does not give"
                yield skip(extra, Reason("unresolved", reason), Place(name, extra.line))
