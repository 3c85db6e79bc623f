"""pubspec.lock."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import convert
from fetcher.ecosystems.pub import pubspec
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_ADDRESS, FROM_GIT, FROM_PATH, Found
from fetcher.manifests.syntax.located_yaml import parse_documents
from policies.items.item import Place

_NOT_HOSTED = {"sdk": pubspec.FROM_SDK, "path": FROM_PATH, "git": FROM_GIT}


class _Description(Struct):
    url: str = ""


class _Package(Struct):
    source: str
    version: str
    dependency: str = "direct"  # the oldest files do not say
    description: _Description | str = ""


class _Lock(Struct):
    packages: dict[str, object] = field(default_factory=dict)


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_documents(text, name)[0]
    if not document.keys() & {"packages", "sdks"}:
        raise FileError(name, "has no `packages`; write it again with `dart pub get`")
    needed, for_development = _declared(path.parent, project)
    index, installer = project.indexes["pub"], project.installer("pub")
    for key, entry in convert(document, _Lock, name).packages.items():
        place = Place(name, document["packages"].key_lines[key])
        package = convert(entry, _Package, place, entry=key)
        url = "" if isinstance(package.description, str) else str(package.description.url)
        version = str(package.version)
        if package.source == "git":
            pubspec.note_from_git(key, name, project)
        if package.source != "hosted":
            reason = _NOT_HOSTED.get(package.source, FROM_ADDRESS)
            yield project.pin("pub", key, version, place, reason)
            continue
        is_a_tool = package.dependency == "direct dev" or key in for_development
        yield project.pin(
            "pub",
            key,
            version,
            place,
            index.skip_reason(url) if url else installer.default_skip_reason(key, path.parent),
            direct=package.dependency.startswith("direct") or key in needed or is_a_tool,
            development=is_a_tool and key not in needed,
            source_url=index.proof(url),
        )


def _declared(folder: Path, project: Project) -> tuple[set[str], set[str]]:
    """A workspace's lockfile calls what its members ask for transitive."""
    own = [
        each
        for at, each in project.once(pubspec.every).items()
        if at == folder or (each.is_a_member and at.is_relative_to(folder))
    ]
    return (
        {name for each in own for name in pubspec.lines(each.dependencies)},
        {name for each in own for name in pubspec.lines(each.dev_dependencies)},
    )
