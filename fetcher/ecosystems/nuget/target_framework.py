"""The runtime of a project that is run. A library's target says what works, not what is used."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from fetcher.ecosystems.nuget.properties import Properties, Value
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
# `net48` and `net4.8` are the .NET Framework, which is another product. `net60` is 6.0.
_DOTNET = re.compile(
    r"(?:netcoreapp|net(?=[5-9]|\d\d\.))(\d\d(?=\.)|\d)(?:\.?(\d))?(?:-.*)?", re.ASCII
)
_FRAMEWORK = re.compile(r"(?:net|v)[1-4][\d.]*(?:-.*)?")

_ROLLS_ON = Reason("unresolved", "`RollForward` allows any later runtime")
_BY_WINDOWS = Reason("unresolved", "it runs on whichever .NET Framework is installed")
_NO_CYCLE = Reason("unresolved", "names no release line of .NET")


def read(own: References, file: str) -> Iterator[Found]:
    if not (own.is_for_tests or _is_a_program(own, file) or _is_a_function(own)):
        return
    found: dict[str, Found] = {}
    for text, places in _alternatives(own.properties):
        if places:  # the value that stands for too many others has none
            for name, each in _of_one_build(text, places[0], own):
                found.setdefault(name, each)
    yield from found.values()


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


def _alternatives(properties: Properties) -> list[Value]:
    """One for each condition that is left to the build. One target outranks a list of them."""
    one, several, before_sdks = (
        [each for each in properties[name] if each.text != ""]
        for name in ("TargetFramework", "TargetFrameworks", "TargetFrameworkVersion")
    )
    return one if properties.is_never_empty("TargetFramework") else one + several or before_sdks


def _of_one_build(text: str | None, place: Place, own: References) -> Iterator[tuple[str, Found]]:
    """Each with the name of its target."""
    if text is None:
        yield "", skip("the target framework", UNRESOLVED, place)
        return
    names = re.findall(r"[^\s;]+", text.lower())
    cycles = [(int(each[1]), int(each[2] or 0)) for each in map(_DOTNET.fullmatch, names) if each]
    if not cycles:
        for name in (name for name in names if not name.startswith("netstandard")):
            reason = _BY_WINDOWS if _FRAMEWORK.fullmatch(name) else _NO_CYCLE
            yield name, skip(f"target framework {name}", reason, place)
        return
    version = "{}.{}".format(*max(cycles))  # the others are there for those who cannot move yet
    if _rolls_on(own.properties):
        yield version, skip(f"dotnet {version}", _ROLLS_ON, place)
    elif isinstance(item := runtime("dotnet", version, place), Item):
        yield version, replace(item, development=own.is_for_tests)


def _rolls_on(properties: Properties) -> bool:
    has_its_own = any(properties.is_only(name, "true") for name in ("SelfContained", "PublishAot"))
    allowed = (properties.is_only("RollForward", each) for each in ("Major", "LatestMajor"))
    return any(allowed) and not has_its_own
