"""The JVM: pom.xml; Maven Central."""

import re

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import WORD, Kind
from fetcher.settings.indexes import Index
from policies.versions.maven import maven, on_any_platform

with lazy_imports():
    from fetcher.ecosystems.maven import installer, pom, repository


class _Central(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://repo1.maven.org/maven2",
            "repo.maven.apache.org/maven2",
            "central.maven.org/maven2",
        )


ECOSYSTEM = Ecosystem(
    purl_type="maven",
    valid_name=re.compile(f"{WORD}/{WORD}"),
    has_groups=True,
    kinds=(Kind("pom.xml", lambda: pom.read),),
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
    read=lambda: repository.read,
    installer=lambda: installer.MavenInstaller,
)
