""".NET: packages.lock.json; NuGet."""

from fetcher.ecosystems.base import Ecosystem, KnownRelease, ReadPackage
from fetcher.manifests.base import Installer, Kind, Reader
from fetcher.manifests.unsupported import needs_lockfile, not_read
from fetcher.settings.indexes import Index
from policies.versions import schemes


class _NuGet(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://api.nuget.org/v3/index.json",
            "www.nuget.org/api/v2",
            "nuget.org/api/v2",
            "www.nuget.org",
        )


def _nuget_lock() -> Reader:
    from fetcher.ecosystems.nuget.nuget_lock import read

    return read


def _installer() -> type[Installer]:
    from fetcher.ecosystems.nuget.installer import NugetInstaller

    return NugetInstaller


def _registration() -> ReadPackage:
    from fetcher.ecosystems.nuget.registration import read

    return read


ECOSYSTEM = Ecosystem(
    purl_type="nuget",
    kinds=(
        Kind("packages.lock.json packages.*.lock.json", _nuget_lock, role="lockfile"),
        needs_lockfile("*.csproj *.fsproj *.vbproj", "packages.lock.json", r"<PackageReference\b"),
        needs_lockfile("directory.packages.props", "packages.lock.json"),
        not_read("paket.lock packages.config dotnet-tools.json"),
        not_read("paket.dependencies", "paket.lock"),
    ),
    index=_NuGet,
    scheme=schemes.nuget,
    osv_name="NuGet",
    deps_dev_system="nuget",
    known_release=KnownRelease("NuGet", "NuGet.Protocol.Core.v3", "4.0.0", "is deprecated"),
    usual_cost=4,
    read=_registration,
    installer=_installer,
)
