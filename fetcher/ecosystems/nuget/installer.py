"""The feeds that NuGet would restore a package from."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetcher.base.validation import read_text
from fetcher.manifests import builds
from fetcher.manifests.base import Installer, Project
from fetcher.manifests.found import first_reason
from fetcher.manifests.syntax.located_xml import parse_xml
from fetcher.settings.indexes import Configured
from policies.items.coverage import Reason

_SECTIONS = ("packageSources", "disabledPackageSources", "packageSourceMapping")
_IN_A_BUILD = (
    r"(?i)(nuget(?:\.exe)? (?:add source|sources? add|restore)|dotnet restore|source-url:"
    r"|<Restore(?:AdditionalProject)?Sources>)"
    r"""[^\n<]{0,300}?(?=["']?https?://(?!api\.nuget\.org/))"""
)
_NAMED_SETTINGS = re.compile(
    r"""(?i)(?:RestoreConfigFile>|-configfile[ =]|nugetConfigPath:)\s*["']?([^\s<"']+)"""
)
_LONGEST_ID = 128  # NuGet allows no more


class _Feeds(NamedTuple):
    sources: dict[str, Configured]
    patterns: dict[str, list[str]]  # a pattern of package ids -> the keys of its sources


class NugetInstaller(Installer):
    def default_skip_reason(self, name: str, folder: Path) -> Reason | None:
        """The lockfile names no package's feed, so each that may serve it has to be public."""
        sources, patterns = self.project.once(_feeds_in, folder)
        package, skip_reason = name.lower(), self.index.skip_reason
        # The id itself wins, then the longest prefix.
        ends = range(min(len(package), _LONGEST_ID), -1, -1)
        candidates = [package, *(f"{package[:end]}*" for end in ends)]
        mapped = next((patterns[each] for each in candidates if each in patterns), None)
        feeds = [feed for key, feed in sources.items() if mapped is None or key in mapped]
        has_public = not feeds or any(skip_reason(feed.url) is None for feed in feeds)
        if mapped is None:
            built = self.project.once(builds.addresses, _IN_A_BUILD)
            feeds += (Configured(each.value, each.file) for each in built)
            feeds += self.project.once(_in_named_settings)
        reason = first_reason(skip_reason(feed.url, feed.named_by, has_public) for feed in feeds)
        if reason and feeds[1:]:
            advice = "or map the package to one feed with <packageSourceMapping>"
            return reason._replace(detail=f"{reason.detail}; {advice}")
        return reason


def _in_named_settings(project: Project) -> list[Configured]:
    """The feeds in the files that a build names, whose folder may be a variable's."""
    named = (e for _, text in project.once(builds.texts) for e in _NAMED_SETTINGS.findall(text))
    ends = (re.split(r"[)}]|\./", each.replace("\\", "/").lower())[-1] for each in named)
    endings = tuple(f"/{end.lstrip('/')}" for end in ends if end.endswith(".config"))
    files = (project.root / e for e in project.files if f"/{e.lower()}".endswith(endings))
    return [feed for file in files for feed in _feeds([file], project).sources.values()]


def _feeds_in(folder: Path, project: Project) -> _Feeds:
    return _feeds(_files(folder, project), project)


def _feeds(files: Iterable[Path], project: Project) -> _Feeds:
    sections: dict[str, dict[str, tuple[Element, str]]] = {name: {} for name in _SECTIONS}
    for path in files:
        name = project.name_of(path) if path.is_relative_to(project.root) else path.name
        root = parse_xml(read_text(path, name, errors="replace"), name, "configuration")
        for section, entries in sections.items():
            for entry in root.iterfind(f"{section}/*"):
                key = entry.get("key", "").lower()
                if entry.tag == "clear":
                    entries.clear()
                elif entry.tag == "remove":
                    entries.pop(key, None)
                else:
                    entries[key] = entry, name
    sources, disabled, mapping = sections.values()
    off = {key for key, (each, _) in disabled.items() if each.get("value", "").lower() == "true"}
    feeds = _Feeds({}, {})
    for key, (entry, name) in sources.items():
        # Visual Studio adds a folder with copies of public packages to every user's settings.
        if key not in off and key != "microsoft visual studio offline packages":
            feeds.sources[key] = Configured(entry.get("value", ""), name)
    for key, (entry, name) in mapping.items():
        if key != "nuget.org" and key not in sources:  # declared where we do not look
            feeds.sources[key] = Configured(key, name)
        for package in entry.iterfind("package"):
            feeds.patterns.setdefault(package.get("pattern", "").lower(), []).append(key)
    return feeds


def _files(folder: Path, project: Project) -> Iterator[Path]:
    """The nearest last."""
    of_user = [Path.home() / ".nuget/NuGet", Path.home() / ".config/NuGet"]
    if roaming := os.environ.get("APPDATA"):
        of_user.append(Path(roaming, "NuGet"))
    own = (at for each in project.down_to(folder) for at in (each / ".nuget", each))
    for each in (*of_user, *own):
        yield from filter(Path.is_file, sorted(each.glob("[Nn][Uu][Gg][Ee][Tt].[Cc]onfig")))
