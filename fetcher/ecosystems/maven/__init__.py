"""The JVM: Maven and Gradle builds; Maven Central and the other public repositories."""

import re
from pathlib import Path

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import ADVISORY_HOSTS, Ecosystem, KnownRelease
from fetcher.ecosystems.maven import hosts
from fetcher.manifests.base import WORD, Kind, Project
from fetcher.settings.indexes import Index
from fetcher.sources.base import Get, Question
from policies.versions.maven import maven, on_any_platform

with lazy_imports():
    from fetcher.ecosystems.maven import (
        gradle,
        gradle_build,
        installer,
        pom,
        ranges,
        repository,
        wrappers,
    )


_PLUGIN = "com.github.ben-manes.versions"
_BEHIND_THE_PORTAL = ("https://plugins-artifacts.gradle.org", "https://repo.maven.apache.org")


class _Central(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            hosts.CENTRAL,
            "repo.maven.apache.org/maven2",
            "central.maven.org/maven2",
        )


def _is_build_logic(path: Path, project: Project) -> bool:
    return gradle_build.is_logic_source(project.name_of(path))


def _lists(source: str, url: str, name: str, version: str) -> Question:
    async def ask(get: Get) -> bool:
        return version in (await repository.read_metadata(url, name, get)).versions

    return Question(source, f"it lists {name.partition('/')[0]} {version}", (ask,))


ECOSYSTEM = Ecosystem(
    purl_type="maven",
    valid_name=re.compile(f"{WORD}/{WORD}"),
    has_groups=True,
    kinds=(
        Kind("pom.xml", lambda: pom.read),
        Kind("*.gradle *.gradle.kts", lambda: gradle.read_script),
        Kind("*.kt *.groovy", lambda: gradle.read_script, _is_build_logic),
        Kind("*.versions.toml", lambda: gradle.read_catalogue),
        Kind("*gradle.lockfile dependency-locks/*.lockfile", lambda: gradle.read_lockfile),
        Kind("gradle-wrapper.properties maven-wrapper.properties", lambda: wrappers.read),
    ),
    range_syntax=lambda text: ranges.syntax(text),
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
    more_questions=(
        _lists("Google's Maven repository", hosts.GOOGLE, "androidx.core/core", "1.0.0"),
        _lists(
            "Gradle Plugin Portal",
            hosts.PLUGIN_PORTAL,
            f"{_PLUGIN}/{_PLUGIN}{hosts.MARKER}",
            "0.39.0",
        ),
    ),
    other_hosts=(*ADVISORY_HOSTS, hosts.GOOGLE, hosts.PLUGIN_PORTAL, *_BEHIND_THE_PORTAL),
    can_reuse=False,  # a repository that lacked the artifact may have it now
    usual_cost=6,
    read=lambda: repository.read,
    installer=lambda: installer.MavenInstaller,
)
