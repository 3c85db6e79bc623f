"""The runtime of a project that is run. A library's target says what works, not what is used."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from fetcher.ecosystems.nuget.properties import Properties
from fetcher.ecosystems.nuget.references import References
from fetcher.manifests.found import UNRESOLVED, Found, skip
from fetcher.manifests.pins import runtime
from policies.items.coverage import Reason
from policies.items.item import Item, Place

_PROGRAMS = ("exe", "winexe")
# With these SDKs a project is a program, unless it says otherwise.
_SDKS_OF_PROGRAMS = frozenset(
    {"microsoft.net.sdk.web", "microsoft.net.sdk.worker", "microsoft.net.sdk.blazorwebassembly"}
    | {"microsoft.net.sdk.webassembly", "aspire.apphost.sdk", "azure.functions.sdk"}
)
# The first that is set decides. The last is of projects from before the SDKs.
_PROPERTIES = ("TargetFramework", "TargetFrameworks", "TargetFrameworkVersion")
# `net48` and `net4.8` are the .NET Framework, which is another product.
_DOTNET = re.compile(r"(?:netcoreapp|net(?=[5-9]|\d\d\.))(\d\d?)(?:\.(\d))?(?:-.*)?", re.ASCII)
_FRAMEWORK = re.compile(r"(?:net|v)[1-4][\d.]*(?:-.*)?")

_ROLLS_ON = Reason("unresolved", "`RollForward` allows any later runtime")
_BY_WINDOWS = Reason("unresolved", "it runs on whichever .NET Framework is installed")
_NO_CYCLE = Reason("unresolved", "names no release line of .NET")


def read(own: References, file: str) -> Iterator[Found]:
    if not (own.is_for_tests or _is_a_program(own, file) or _is_a_function(own)):
        return
    targets = _targets(own.properties)
    matches = ((_DOTNET.fullmatch(name or ""), place) for name, place in targets.items())
    cycles = {(int(each[1]), int(each[2] or 0)): place for each, place in matches if each}
    if not cycles:
        yield from _unwatched(targets)
        return
    newest = max(cycles)  # the others are there for those who cannot move yet
    version, place = f"{newest[0]}.{newest[1]}", cycles[newest]
    if _rolls_on(own.properties):
        yield skip(f"dotnet {version}", _ROLLS_ON, place)
    elif isinstance(item := runtime("dotnet", version, place), Item):
        yield replace(item, development=own.is_for_tests)


def _is_a_program(own: References, file: str) -> bool:
    # One under a condition, in a file that projects share, is likely for some other project.
    outputs = {
        text.lower()
        for text, places in own.properties["OutputType"]
        if text and (places[0].path == file or own.properties.is_only("OutputType", text))
    }
    if outputs:
        return not outputs.isdisjoint(_PROGRAMS)
    return any(name.lower() in _SDKS_OF_PROGRAMS for name, _, _ in own.build.sdks)


def _is_a_function(own: References) -> bool:
    """It is built as a library, which its host loads."""
    is_azures = "microsoft.net.sdk.functions" in own.names
    return is_azures or own.properties.is_only("AWSProjectType", "Lambda")


def _targets(properties: Properties) -> dict[str | None, Place]:
    """None stands for what only a build could tell."""
    given = ([each for each in properties[name] if each.text != ""] for name in _PROPERTIES)
    found: dict[str | None, Place] = {}
    for text, places in next(filter(None, given), []):
        for name in re.findall(r"[^\s;]+", text.lower()) if text else [None]:
            if places:  # the value that stands for too many others has none
                found.setdefault(name, places[0])
    return found


def _unwatched(targets: dict[str | None, Place]) -> Iterator[Found]:
    for name, place in targets.items():
        if name is None:
            yield skip("the target framework", UNRESOLVED, place)
        elif not name.startswith("netstandard"):
            reason = _BY_WINDOWS if _FRAMEWORK.fullmatch(name) else _NO_CYCLE
            yield skip(f"target framework {name}", reason, place)


def _rolls_on(properties: Properties) -> bool:
    has_its_own = any(properties.is_only(name, "true") for name in ("SelfContained", "PublishAot"))
    allowed = (properties.is_only("RollForward", each) for each in ("Major", "LatestMajor"))
    return any(allowed) and not has_its_own
