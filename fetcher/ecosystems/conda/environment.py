"""A conda environment: its Python, its conda packages and its pip section."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fetcher.base.errors import FileError
from fetcher.ecosystems.conda.channels import CondaInstaller, that_may_hold, without_token
from fetcher.ecosystems.python import requirements
from fetcher.manifests import pins
from fetcher.manifests.base import Project
from fetcher.manifests.found import NO_VERSION, UNRESOLVED, Found, from_elsewhere, shown, skip
from fetcher.manifests.syntax.located_yaml import Table, Text, parse_documents
from policies.items.item import Item, Place

_LONGEST_SPEC = 2000  # the patterns below take time by its square
_SPEC = re.compile(
    r"(?:(?P<channel>\S+)::)?(?P<name>\w[\w.+-]*+) *+(?P<version>[^\[]*+)(?:\[(?P<options>.*)])?"
)
_OPTION = re.compile(r"""(\w+) *= *(?:'([^']*)'|"([^"]*)"|([^,]*))""")
_BUILD = re.compile(r"(?<=[\w*])[ =][\w.*+-]+$")
_ONE_VERSION = re.compile(r"(={0,2})(\w[\w.!+]*)")


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    file = parse_documents(text, name)[0]
    installer = CondaInstaller(project, project.indexes["conda"])
    listed = _texts(file, "channels", name)
    # Unless it is told not to, conda looks in `defaults` too. Miniforge's is conda-forge.
    implied = [] if "nodefaults" in listed else ["defaults", "conda-forge"]
    at = Place(name, file.key_lines.get("channels"))
    shared = installer.channels([*listed, *implied], path.parent, at)

    specs: list[Text] = []
    for entry in _list(file, "dependencies", name):
        if isinstance(entry, Text):
            specs.append(entry)
        elif isinstance(entry, Table) and "pip" in entry.key_lines:
            lines = [(each.line, str(each)) for each in _texts(entry, "pip", name)]
            yield from requirements.read(path, project, lines)
        elif isinstance(entry, Table) and all(_is_selected(*each) for each in entry.items()):
            specs += entry.values()
        else:
            problem = "`dependencies` may hold only packages and a `pip:` list"
            raise FileError(name, problem, file.key_lines["dependencies"])

    for spec in specs:
        if len(spec) > _LONGEST_SPEC:
            problem = f"a package's line is longer than the limit of {_LONGEST_SPEC:,} characters"
            raise FileError(name, problem, spec.line)
        place, match = Place(name, spec.line), _SPEC.fullmatch(" ".join(spec.split()))
        if "$" in spec or "{{" in spec:
            yield skip(without_token(spec), UNRESOLVED, place)
        elif spec.endswith((".conda", ".tar.bz2")):
            yield skip(spec.rpartition("/")[2], from_elsewhere(spec), place)
        elif not match:
            written = shown(without_token(spec))
            raise FileError(place, f"{written!r} is not a package; write it as name=version")
        elif not spec.startswith("__"):  # those describe the machine
            options = {key: "".join(rest) for key, *rest in _OPTION.findall(match["options"] or "")}
            version, is_exact = _version(options.get("version", match["version"]))
            if match["name"].lower() == "python":
                runtime = pins.runtime("python", version.lstrip("=").rstrip(".*"), place)
                yield runtime if version else skip("python", NO_VERSION, place)
                continue
            own = options.get("channel", match["channel"])
            channels, reason = (
                installer.channels([own], path.parent, place, is_extra=False) if own else shared
            )
            channels = that_may_hold(match["name"], channels)
            make = project.pin if is_exact else project.ranged
            found = make("conda", match["name"], version, place, reason)
            if isinstance(found, Item):
                yield replace(found, channels=channels)
            else:
                yield replace(found, item=found.item and replace(found.item, channels=channels))


def _version(written: str) -> tuple[str, bool]:
    """Without its build, and whether it is one version. `=1.2` is any 1.2, and `=1.2.3` a pin."""
    spaced = re.sub(r" *([,|]) *|(?<=[=<>]) +", r"\1", written.strip())
    version = _BUILD.sub("", spaced)
    one = _ONE_VERSION.fullmatch(version)
    if one and (one[1] != "=" or version != spaced or version.count(".") > 1):
        return one[2], True
    return ("" if version == "=*" else version), False


def _is_selected(key: str, value: object) -> bool:
    """micromamba's `sel(linux): name`."""
    return key.startswith("sel(") and isinstance(value, Text)


def _list(table: Table, key: str, name: str) -> list[Any]:
    if not isinstance(values := table.get(key, []), list):
        raise FileError(name, f"`{key}` is not a list", table.key_lines[key])
    return [each for each in values if each is not None]


def _texts(table: Table, key: str, name: str) -> list[Text]:
    values = _list(table, key, name)
    if not all(isinstance(each, Text) for each in values):
        raise FileError(name, f"`{key}` may hold only text", table.key_lines[key])
    return values
