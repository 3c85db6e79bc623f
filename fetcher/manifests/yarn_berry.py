"""The entries of a lockfile of yarn 2 or later."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qs, unquote

from msgspec import Struct, field

from fetcher.base.validation import convert
from fetcher.manifests.base import OWN, Project, check_version, from_elsewhere
from fetcher.manifests.installers.npm import berry_registries, npm_skip_reason
from fetcher.manifests.syntax.located_yaml import parse_documents
from fetcher.manifests.yarn_entry import Entry, split_name
from policies.items.coverage import Reason
from policies.items.item import Place


class _Metadata(Struct):
    version: str | None = None


class _Package(Struct):
    resolution: str
    dependencies: dict[str, str] = field(default_factory=dict)


def entries(text: str, file: str, folder: Path, project: Project) -> Iterator[Entry]:
    registries = berry_registries(folder, project)
    for lock in parse_documents(text, file):
        metadata = convert(lock.pop("__metadata", {}), _Metadata, file)
        check_version(file, metadata.version, range(1, 11), "yarn install")
        for key, value in lock.items():
            place = Place(file, lock.key_lines[key])
            package = convert(value, _Package, str(place))
            name, reference = split_name(package.resolution)
            if reference.startswith("patch:"):  # wraps the resolution of what it patches
                patched = reference.removeprefix("patch:").partition("#")[0]
                name, reference = split_name(unquote(patched))
            version, _, parameters = reference.removeprefix("npm:").partition("::")
            address = parse_qs(parameters).get("__archiveUrl", [""])[0]
            if reference.startswith("workspace:"):
                skip_reason: Reason | None = OWN
            else:
                skip_reason = npm_skip_reason(name, version, address, registries, project)
            if not reference.startswith("npm:"):
                skip_reason = skip_reason or from_elsewhere(reference)
            descriptors = [each.strip() for each in key.split(",")]
            yield Entry(
                descriptors, name, version, place, skip_reason, package.dependencies, address
            )
