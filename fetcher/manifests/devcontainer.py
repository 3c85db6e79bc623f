"""devcontainer.json: the image that developers work in, and the features that it adds."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fetcher.base.errors import FileError
from fetcher.manifests.base import Project
from fetcher.manifests.dockerfile import built_with
from fetcher.manifests.found import FROM_PATH, Found, skip
from fetcher.manifests.pins import image
from fetcher.manifests.syntax.located_json import Located, parse_commented
from policies.items.coverage import Reason
from policies.items.item import Item, Place

# A feature is published to a container registry, and tagged as an image is.
_IN_A_REGISTRY = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?/")
_NO_REGISTRY = Reason("unresolved", "a feature that comes from no container registry")
_LOCAL_VARIABLE = re.compile(r"\$\{localEnv:\w+:([^${}]*)}")  # one that has a default


def read(path: Path, project: Project) -> Iterator[Found]:
    for found in _pins(path, project):
        yield replace(found, development=True) if isinstance(found, Item) else found


def _pins(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    file = parse_commented(text, name)
    if written := file.get("image"):
        place = Place(name, file.key_lines.get("image"))
        if not isinstance(written, str):
            raise FileError(place, "`image` must be text")
        yield image(written, _filled(written), place)
    build = file.get("build")
    if isinstance(build, Located) and isinstance(given := build.get("args"), dict):
        arguments = {key: _filled(value) for key, value in given.items()}
        dockerfile = path.parent / str(build.get("dockerfile", "Dockerfile"))
        for chosen, reference in built_with(arguments, dockerfile, project):
            yield image(chosen, reference, Place(name, build.key_lines.get("args")))
    features = file.get("features")
    if isinstance(features, Located):
        for feature in (key for key, options in features.items() if options is not False):
            place = Place(name, features.key_lines.get(feature))
            if _IN_A_REGISTRY.match(feature):
                yield image(feature, _filled(feature.lower()), place)
            else:
                yield skip(feature, FROM_PATH if feature.startswith(".") else _NO_REGISTRY, place)


def _filled(value: Any) -> str | None:
    text = _LOCAL_VARIABLE.sub(r"\1", str(value))
    return None if "${" in text else text
