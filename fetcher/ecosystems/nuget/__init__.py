""".NET: packages.lock.json; NuGet."""

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import Kind
from fetcher.manifests.unsupported import needs_lockfile, not_read
from fetcher.settings.indexes import Index
from policies.versions import schemes

with lazy_imports():
    from fetcher.ecosystems.nuget import installer, nuget_lock, registration


class _NuGet(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://api.nuget.org/v3/index.json",
            "www.nuget.org/api/v2",
            "nuget.org/api/v2",
            "www.nuget.org",
        )


ECOSYSTEM = Ecosystem(
    purl_type="nuget",
    kinds=(
        Kind("packages.lock.json packages.*.lock.json", lambda: nuget_lock.read, role="lockfile"),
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
    read=lambda: registration.read,
    installer=lambda: installer.NugetInstaller,
)
