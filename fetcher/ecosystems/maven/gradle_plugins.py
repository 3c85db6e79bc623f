"""The signs that code from outside a Gradle build gives it repositories, which no file names."""

import re
from pathlib import PurePosixPath

from fetcher.ecosystems.maven.gradle_build import SETTINGS, Builds
from fetcher.ecosystems.maven.gradle_catalogue import marker
from fetcher.ecosystems.maven.gradle_repositories import Repository
from fetcher.ecosystems.maven.installer import maven_skip_reason
from fetcher.manifests.base import Project
from fetcher.settings.indexes import NOT_IN_THE_FILE, Configured
from policies.items.item import Item, purl

# Makers whose plugins add no repository, or only open ones.
_WELL_KNOWN = re.compile(
    r"(?:org\.(?:gradle|jetbrains|springframework|apache|eclipse|graalvm|jenkins-ci|grails|openjfx"
    r"|sonarqube|sonarsource|owasp|flywaydb|liquibase|openapi\w*|jlleitschuh|jmailen|asciidoctor)"
    r"|com\.(?:gradle\w*|android|google|facebook|diffplug|vanniktech|squareup|jfrog|github)"
    r"|io\.(?:spring|micronaut|quarkus|ktor|papermc|freefair|github|gitlab|sentry)"
    r"|net\.(?:fabricmc|minecraftforge|neoforged|ltgt)|dev\.(?:flutter|architectury)|androidx)[./]"
)
_APPLIED = re.compile(r"""apply\W+plugin\W+([\w.-]+)["']""")
_NOT_APPLIED = re.compile(r"\bapply\W+false")
_INCLUDED = re.compile(r"""(?:includeBuild|apply\W+from)[ (:=]+["'](?:\$\{?rootDir}?/)?([^"'$]+)""")
_ONLY_SETTINGS = re.compile(r"FAIL_ON_PROJECT_REPOS|PREFER_SETTINGS")
_DISTRIBUTION = re.compile(r"(?m)^distributionUrl\W++(?!.*/gradle-\d[\w.-]*-(?:bin|all)\.zip).")


def unseen_repositories(script: str, project: Project) -> list[Configured]:
    """Those that may serve the libraries of that file."""
    builds = project.once(Builds)
    scripts = builds.seen_by(script)
    declared = [each for each in builds.repositories(script) if each.is_for_tools]
    # Gradle has no repository by default, so a build that names none is given one.
    names_none = not any(project.once(_names_a_repository, each) for each in scripts)
    if any(project.once(_keeps_them_in_settings, each) for each in scripts):
        scripts = [each for each in scripts if each.endswith(SETTINGS)]
    outside = [each for name in scripts for each in project.once(_outside_code, name)]
    plugins = {each for name in scripts for each in project.once(_unknown_plugins, name)}
    causes = [
        f"the plugin {group}"
        for group in sorted(plugins)
        if names_none or outside or _may_be_private(group, declared, project)
    ]
    if names_none:
        causes += (*outside, *project.once(_own_distribution, builds.root_of(script)))
    return [Configured(NOT_IN_THE_FILE, cause, True) for cause in causes[:1]]


def _may_be_private(group: str, declared: list[Repository], project: Project) -> bool:
    remote = (each for each in declared if each.paths is None and not each.is_open_jitpack)
    asked = (each.configured for each in remote if each.may_serve(group))
    return bool(maven_skip_reason(group, asked, project))


def _unknown_plugins(script: str, project: Project) -> set[str]:
    """Their groups. One with no dot is Gradle's own, or a short name for another."""
    builds = project.once(Builds)
    statements = builds.scripts[script].statements
    unapplied = {each.line for each in statements if _NOT_APPLIED.search(each.text)}
    tools = (use for use in builds.uses(script) if use.is_tool)
    names = {use.declared.name for use in tools if use.place.line not in unapplied}
    applied = (_APPLIED.match(each.text) for each in statements)
    names.update(marker(each[1]) for each in applied if each)
    return {
        group
        for name in names - builds.own_plugins
        if "." in (group := name.partition("/")[0])
        and name.count("/") == 1
        and not ("$" in name or _WELL_KNOWN.match(name) or _is_listed(name, project))
    }


def _is_listed(name: str, project: Project) -> bool:
    return project.lists_as_public(Item(kind="package", identity=purl("maven", name)))


def _names_a_repository(script: str, project: Project) -> bool:
    """For libraries, be it only Maven Central."""
    return any(
        ("repositories" in each.within or re.search(r"\brepositories\.\w", each.text))
        and {"pluginManagement", "buildscript", "publishing"}.isdisjoint(each.within)
        for each in project.once(Builds).scripts[script].statements
    )


def _keeps_them_in_settings(script: str, project: Project) -> bool:
    """Gradle then ignores or refuses a repository that a module's plugin adds."""
    statements = project.once(Builds).scripts[script].statements
    return any(_ONLY_SETTINGS.search(each.text) for each in statements)


def _outside_code(script: str, project: Project) -> list[str]:
    """The builds and scripts that it takes from beyond the project's folder."""
    found = (_INCLUDED.match(e.text) for e in project.once(Builds).scripts[script].statements)
    folder = (project.root / script).parent
    return [
        each[1]
        for each in found
        if each and "node_modules" not in each[1] and not project.holds(folder / each[1])
    ]


def _own_distribution(root: PurePosixPath, project: Project) -> list[str]:
    """A company's own Gradle carries init scripts."""
    wrapper = str(root / "gradle/wrapper/gradle-wrapper.properties")
    return [name for name, text in project.readable([wrapper]) if _DISTRIBUTION.search(text)]
