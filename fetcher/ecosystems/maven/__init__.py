"""The JVM: pom.xml; Maven Central."""

import re

from fetcher.ecosystems.base import Ecosystem, KnownRelease, ReadPackage
from fetcher.manifests.base import WORD, Installer, Kind, Reader
from fetcher.settings.indexes import Index
from policies.versions.maven import maven, on_any_platform


class _Central(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://repo1.maven.org/maven2",
            "repo.maven.apache.org/maven2",
            "central.maven.org/maven2",
        )


def _pom() -> Reader:
    from fetcher.ecosystems.maven.pom import read

    return read


def _installer() -> type[Installer]:
    from fetcher.ecosystems.maven.installer import MavenInstaller

    return MavenInstaller


def _repository() -> ReadPackage:
    from fetcher.ecosystems.maven.repository import read

    return read


ECOSYSTEM = Ecosystem(
    purl_type="maven",
    valid_name=re.compile(f"{WORD}/{WORD}"),
    has_groups=True,
    kinds=(Kind("pom.xml", _pom),),
    index=_Central,
    scheme=maven,
    advisory_scheme=on_any_platform,
    osv_name="Maven",
    deps_dev_system="maven",
    known_release=KnownRelease(
        "Maven",
        "commons-collections/commons-collections",
        "3.2.1",
        "is old",
        lambda facts: facts.newer,
    ),
    usual_cost=6,
    read=_repository,
    installer=_installer,
)
