"""Which conda channels are public, and what the public API calls them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from fetcher.base.validation import convert, read_text
from fetcher.manifests import builds
from fetcher.manifests.base import Installer, Project, Purl
from fetcher.manifests.found import first_reason
from fetcher.manifests.syntax.located_yaml import parse_documents
from fetcher.settings.indexes import location_of
from policies.items.coverage import Reason
from policies.items.item import Place

# `defaults` is several channels. `anaconda` also has what was in the former `free`.
_STANDS_FOR = {
    "defaults": ("main", "anaconda", "r", "msys2"),
    "free": ("anaconda",),
    "pro": (),
    "nodefaults": (),
}
# These hold only packages with such names.
_ONLY = {"r": ("r", "_r", "mro"), "msys2": ("m2", "msys2", "posix")}
_PLATFORM = re.compile(r"/(?:noarch|(?:linux|osx|win)-\w+)$")
_NAMED = re.compile(r"(?:pkgs/)?(\w[\w.-]*)(/label/\w[\w.-]*)?")
_AT_AN_ADDRESS = re.compile(r"(.+?)(?:/cloud|/pkgs)?/(\w[\w.-]*(?:/label/\w[\w.-]*)?)")
# Its other channels may be private.
_COPY = re.compile(r"(?:\w+\.)?prefix\.dev/(conda-forge|bioconda)")
_OF_THE_USER = (".config/conda/.condarc", ".conda/.condarc", ".condarc", ".mambarc")
_IN_A_BUILD = r"(conda|mamba) config (?:--\w+ +)*(?:add|append|prepend|--\w+) +channels +"
_TOKEN = re.compile(r"/t/[^/]+")
_FOLDER = re.compile(r"local$|file:|[./~]|[A-Za-z]:[/\\]")


class _Condarc(Struct):
    channels: list[str] = []
    channel_alias: str = ""
    custom_channels: dict[str, str] = {}
    default_channels: list[str] = []
    custom_multichannels: dict[str, list[str]] = {}


class CondaInstaller(Installer):
    def channels(
        self, written: Iterable[str], folder: Path, named_by: Place, is_extra: bool = True
    ) -> tuple[tuple[str, ...], Reason | None]:
        """The public ones, and why a name that may come from the others is not looked up."""
        names: list[str] = []
        reasons = []
        # conda adds those of its settings to an environment's own.
        configured = self.project.once(_condarc, folder).channels if is_extra else []
        for channel in (*written, *configured):
            name, addresses = self._located(_PLATFORM.sub("", channel.rstrip("/")), folder)
            if reason := first_reason(
                self.index.skip_reason(each, named_by, is_extra) for each in addresses
            ):
                reasons.append(reason)
            elif match := _NAMED.fullmatch(name):
                names += (each + (match[2] or "") for each in _STANDS_FOR.get(match[1], [match[1]]))
        return tuple(dict.fromkeys(names)), first_reason(reasons)

    def component_skip_reason(self, purl: Purl, address: str, folder: Path) -> Reason | None:
        channel = purl.qualifiers.get("channel", "defaults")
        return self.channels([channel], folder, Place("a purl", None), is_extra=False)[1]

    def _located(self, channel: str, folder: Path) -> tuple[str, list[str]]:
        """Its name, and the servers that it is on unless that is the public one."""
        if _FOLDER.match(channel):
            return "", ["a folder"]
        if "://" in channel or not _NAMED.fullmatch(channel):
            location = without_token(location_of(channel))
            if copy := _COPY.fullmatch(location):
                return copy[1], []
            match = _AT_AN_ADDRESS.fullmatch(location)
            return (match[2], [match[1]]) if match else ("", [location])
        settings, name = self.project.once(_condarc, folder), channel.partition("/")[0]
        if name in settings.custom_multichannels:
            urls = settings.custom_multichannels[name]
        elif name in _STANDS_FOR:
            urls = settings.default_channels
        else:
            server = settings.custom_channels.get(name, settings.channel_alias)
            urls = [f"{server.rstrip('/')}/{name}"] if server else []
        servers = (self._located(url, folder)[1] for url in urls if "://" in url)
        return channel, [server for each in servers for server in each]


def without_token(text: str) -> str:
    return _TOKEN.sub("/t/TOKEN", text)


def that_may_hold(name: str, channels: Iterable[str]) -> tuple[str, ...]:
    return tuple(each for each in channels if name.lower().startswith(_ONLY.get(each, "")))


def _condarc(folder: Path, project: Project) -> _Condarc:
    """What the user's settings, the repository's and its builds say of where channels are."""
    of_user = [Path.home() / each for each in _OF_THE_USER]
    of_user += map(Path, filter(None, [os.environ.get("CONDARC")]))
    texts = [(e.name, read_text(e, e.name, "replace")) for e in of_user if e.is_file()]
    files = (each / ".condarc" for each in project.down_to(folder))
    texts += project.readable(project.name_of(file) for file in files if file.is_file())
    settings: dict[str, object] = {}
    channels = [each.value for each in project.once(builds.addresses, _IN_A_BUILD)]
    for name, text in texts:
        if re.search(r"(?m)^\w", text):
            settings |= (own := parse_documents(text, name)[0])
            channels += convert(own, _Condarc, name).channels  # conda joins these lists
    return convert(settings | {"channels": channels}, _Condarc, ".condarc")
