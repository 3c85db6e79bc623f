"""What builds a .NET project: the SDKs in global.json, and the tools in dotnet-tools.json."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.validation import convert
from fetcher.ecosystems.nuget import project_file
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, skip
from fetcher.manifests.pins import runtime
from fetcher.manifests.syntax.located_json import parse_commented
from policies.items.coverage import Reason
from policies.items.item import Place

_ROLLS_ON = Reason("unresolved", "`rollForward` allows any later SDK")


class _Sdk(Struct, rename="camel"):
    version: str | None = None
    roll_forward: str | None = None


class _Global(Struct, rename="kebab"):
    sdk: _Sdk = field(default_factory=_Sdk)
    msbuild_sdks: dict[str, str] = field(default_factory=dict)


class _Tool(Struct):
    version: str


class _Tools(Struct):
    tools: dict[str, _Tool] = field(default_factory=dict)


def read_global(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_commented(text, name)
    file = convert(document, _Global, name)
    if version := file.sdk.version:
        place = Place(name, document["sdk"].key_lines["version"])
        if (file.sdk.roll_forward or "").lower() in ("major", "latestmajor"):
            yield skip(f"dotnet {version}", _ROLLS_ON, place)
        else:  # an SDK's third number is a feature band, which no release of .NET has
            yield runtime("dotnet", re.sub(r"^(\d+\.\d+)\..*", r"\1", version), place)
    for package, version in file.msbuild_sdks.items():
        place = Place(name, document["msbuild-sdks"].key_lines[package])
        yield project_file.tool(package, version, place, path.parent, project)


def read_tools(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_commented(text, name)
    for package, tool in convert(document, _Tools, name).tools.items():
        place = Place(name, document["tools"].key_lines[package])
        yield project_file.tool(package, tool.version, place, path.parent, project)
