"""The repositories that Maven would ask before Central."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from fetcher.base.validation import read_text
from fetcher.ecosystems.maven import hosts
from fetcher.ecosystems.maven.pom_model import own_modules
from fetcher.ecosystems.maven.ranges import is_exact
from fetcher.manifests.base import Installer, Project
from fetcher.manifests.found import Found, first_reason, item_of, skipped
from fetcher.manifests.privacy import domain_of, own_heads, unproven
from fetcher.manifests.syntax.located_xml import parse_xml, text_of
from fetcher.settings.indexes import Configured
from policies.items.coverage import Reason
from policies.items.item import Item, Managed, Place

JITPACK_GROUPS = ("com.github.", "com.gitlab.", "org.bitbucket.")
_SETTINGS = re.compile(r"(?:\.?(?:ci|github)/)?[\w.-]*settings[\w.-]*\.xml")
_OPEN_NAMESPACES = ("org.", "io.", "dev.", "com.google.", "com.android.")
_OF_CENTRAL = frozenset({"*", "central", "external:*"})
_GRADLE_GROUP = re.compile(r"""(?m)^[ \t]*group[ =]+["']?(\w+\.[\w.-]+)""")


class MavenInstaller(Installer):
    def own_name_reason(self, item: Item) -> Reason | None:
        group = item.name.partition("/")[0]
        if f"{group}.".startswith(self._groups):
            return unproven("in the project's own Maven group", f"pkg:maven/{group}/*")
        return None

    @cached_property
    def _groups(self) -> tuple[str, ...]:
        modules = self.project.once(own_modules)
        groups = {module.partition("/")[0] for module in modules} | own_heads("maven", self.project)
        scripts = self.project.texts("build.gradle", "build.gradle.kts", "gradle.properties")
        groups.update(group for _, text in scripts for group in _GRADLE_GROUP.findall(text))
        return tuple(f"{_organisation(group)}." for group in groups)

    def default_skip_reason(self, name: str, folder: Path) -> Reason | None:
        return maven_skip_reason(name.partition("/")[0], (), self.project)


def _organisation(group: str) -> str:
    """com.acme.shop shares its secrets with all of com.acme. Open projects share their names."""
    if group.startswith(_OPEN_NAMESPACES):
        return group
    return ".".join(domain_of(".".join(group.split(".")[::-1])).split(".")[::-1])


def unknown_version(why: str) -> Reason:
    return Reason("unresolved", f"version unknown: it {why}")


def maven_pin(
    project: Project,
    name: str,
    version: str | Managed,
    place: Place,
    skip_reason: Reason | None,
    repositories: Sequence[Configured],
    *,
    direct: bool = True,
    development: bool = False,
    has_open_jitpack: bool = False,
) -> Found:
    """A release, a range or a managed library of a build that asks those repositories."""
    of_index = maven_skip_reason(name.partition("/")[0], repositories, project)
    reason = project.first_of("maven", name, skip_reason, of_index)
    if isinstance(version, str) and not (skip_reason or is_exact(version)):
        found = project.ranged("maven", name, version, place, reason, development=development)
    else:
        exact = version if isinstance(version, str) else None
        found = project.pin(
            "maven", name, exact, place, reason, direct=direct, development=development
        )
    if not (item := item_of(found)):
        return found
    others = [url for each in repositories if (url := hosts.to_ask(each.url))]
    others += [hosts.JITPACK] * has_open_jitpack
    managed = None if isinstance(version, str) else version
    item = replace(item, managed=managed, repositories=tuple(dict.fromkeys(others)))
    return skipped(item, reason) if reason else item


def maven_skip_reason(
    group: str, repositories: Iterable[Configured], project: Project
) -> Reason | None:
    """Maven stops at the first repository that has an artifact, so each may hold any name."""
    return first_reason(
        project.indexes["maven"].skip_reason(*each)
        for each in (*repositories, *project.once(_in_settings))
        if not hosts.is_open(each.url)
        and (group.startswith(JITPACK_GROUPS) or not hosts.is_jitpack(each.url))
    )


def _in_settings(project: Project) -> list[Configured]:
    found = []
    # A build names one of the project's own with `-s`.
    own = [project.root / name for name in project.files if _SETTINGS.fullmatch(name)]
    own = [path for path in own if "<mirrorOf>" in read_text(path, path.name, "replace")]
    for path in (Path.home() / ".m2/settings.xml", project.root / ".mvn/settings.xml", *own):
        if not path.is_file():
            continue
        settings = parse_xml(read_text(path, path.name, errors="replace"), path.name, "settings")
        active = {text_of(each, ".") for each in settings.iterfind("activeProfiles/*")}
        used = [
            mirror
            for mirror in settings.iterfind("mirrors/mirror")
            if _OF_CENTRAL.intersection(re.split(r"[,\s]+", text_of(mirror, "mirrorOf")))
        ]
        for profile in settings.iterfind("profiles/profile"):
            if text_of(profile, "id") in active or profile.find("activation") is not None:
                used += profile.iterfind("repositories/repository")
        found += [Configured(text_of(e, "url"), path.name, e.tag != "mirror") for e in used]
    return found
