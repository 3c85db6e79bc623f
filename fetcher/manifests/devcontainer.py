"""devcontainer.json: the image that developers work in, and the features that it adds."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from fetcher.base.errors import FileError
from fetcher.manifests.base import Found, Project, skip
from fetcher.manifests.pins import image
from policies.items.coverage import Reason
from policies.items.item import Item, Place

# The format allows comments and trailing commas, so it is read by its strings.
_TOKEN = re.compile(r'//.*|/\*(?s:.*?)(?:\*/|\Z)|[{}]|"((?:[^"\\\n]|\\.)*+)"(\s*:)?')
_FEATURE = Reason("unsupported", "a dev container's feature, which is not looked up")


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    keys = [""]  # the last one of each object that is open
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        line, counted = line + text.count("\n", counted, token.start()), token.start()
        string, is_key, place = token[1], token[2], Place(name, line)
        if token[0] == "{":
            keys.append("")
        elif token[0] == "}":
            del keys[max(len(keys) - 1, 1) :]
        elif is_key:
            keys[-1] = string
            if len(keys) == 3 and keys[1] == "features":
                yield skip(string, _FEATURE, place)
        elif string and keys == ["", "image"]:
            found = image(string, None if "${" in string else string, place)
            yield replace(found, development=True) if isinstance(found, Item) else found
    if keys != [""] or "{" not in text:
        raise FileError(name, "is not a whole JSON object; it may have been cut off")
