""".NET: project files, their central versions and lockfiles, SDKs and tools; NuGet."""

import re
from pathlib import Path

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import Kind, Project
from fetcher.manifests.unsupported import not_read
from fetcher.settings.indexes import Index
from policies.versions import schemes

with lazy_imports():
    from fetcher.ecosystems.nuget import (
        installer,
        nuget_lock,
        project_file,
        registration,
        tools,
        version_range,
    )

# Microsoft's feeds of daily builds, which anyone can read.
_OPEN = re.compile(r"pkgs\.dev\.azure\.com/(?:dnceng/public|azure-public|azure-sdk/public)/")


class _NuGet(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://api.nuget.org/v3/index.json",
            "www.nuget.org/api/v2",
            "nuget.org/api/v2",
            "www.nuget.org",
            "pkgs.dev.azure.com/dnceng/public/_packaging/dotnet-public/nuget/v3/index.json",
        )

    def is_open(self, location: str) -> bool:
        return bool(_OPEN.match(location))


def _names_an_sdk(path: Path, project: Project) -> bool:
    """Translations and other tools' settings have that name too."""
    return bool(re.search(r'"(?:sdk|msbuild-sdks)"\s*:\s*[{/]', project.read(path, "replace")[1]))


ECOSYSTEM = Ecosystem(
    purl_type="nuget",
    kinds=(
        Kind("packages.lock.json packages.*.lock.json", lambda: nuget_lock.read, role="lockfile"),
        Kind("*.csproj *.fsproj *.vbproj", lambda: project_file.read),
        Kind("directory.packages.props", lambda: project_file.read_central),
        Kind("global.json", lambda: tools.read_global, _names_an_sdk),
        Kind("dotnet-tools.json", lambda: tools.read_tools),
        not_read("paket.lock packages.config"),
        not_read("paket.dependencies", "paket.lock"),
        not_read("libman.json", "", r'"library"'),
    ),
    index=_NuGet,
    scheme=schemes.nuget,
    range_syntax=lambda text: version_range.parse(text),
    osv_name="NuGet",
    deps_dev_system="nuget",
    known_release=KnownRelease("NuGet", "NuGet.Protocol.Core.v3", "4.0.0", "is deprecated"),
    usual_cost=4,
    read=lambda: registration.read,
    installer=lambda: installer.NugetInstaller,
)
