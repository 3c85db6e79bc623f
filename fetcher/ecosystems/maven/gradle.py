"""The pins of Gradle's scripts, version catalogues and lockfiles."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.ecosystems.maven import folders, gradle_catalogue, gradle_plugins
from fetcher.ecosystems.maven.gradle_build import OF_A_MODULE, Builds, is_build_logic
from fetcher.ecosystems.maven.gradle_catalogue import Declared, marker
from fetcher.ecosystems.maven.gradle_declarations import Use, is_for_development
from fetcher.ecosystems.maven.gradle_repositories import Repository
from fetcher.ecosystems.maven.hosts import MARKER
from fetcher.ecosystems.maven.installer import JITPACK_GROUPS, maven_pin, unknown_version
from fetcher.ecosystems.maven.ranges import is_exact
from fetcher.manifests.base import Project
from fetcher.manifests.found import SNAPSHOT, UNRESOLVED, Found
from policies.items.coverage import Reason
from policies.items.item import Managed, Place

_OWN_PLUGIN = Reason("own", "a plugin that the project builds")
_LOCKED = re.compile(r"([^\s:=]+):([^\s:=]+):([^\s:=]+)(?:=(\S*))?")
# Flutter's SDK holds the first; React Native's npm packages hold the others.
_FROM_AN_SDK = re.compile(
    r"(?:dev|io)\.flutter[./]|(?:com\.facebook\.react/[\w-]+|org\.webkit/android-jsc[\w-]*)@\+?$"
)
_SPRING_BOOT = marker("org.springframework.boot")
_SPRING_BOM = "org.springframework.boot/spring-boot-dependencies"
_SPRING_CONSTANT = "SpringBootPlugin.BOM_COORDINATES"
_OWN_PLATFORM = re.compile(r"""[pP]latform[ (]+(?:project[ (]+["']|projects\.)([\w:.-]+)""")
_SPRING_MANAGEMENT = "io.spring.dependency-management"


def read_script(path: Path, project: Project) -> Iterator[Found]:
    name, _ = project.read(path, errors="replace")
    builds = project.once(Builds)
    if name not in builds.scripts:  # named in the settings, though git ignores it
        raise FileError(name, "is ignored or vendored, and so is no part of a build that is read")
    if fault := builds.scripts[name].fault:
        raise fault
    for use in builds.uses(name):
        # A plugin with no version is Gradle's own, or has its version in another script.
        is_applied_only = use.role == "plugin" and not use.declared.version
        is_springs = use.declared.name.endswith(_SPRING_CONSTANT)  # it goes with the plugin
        if not (is_applied_only or is_springs or use.declared.place.path.endswith(".toml")):
            yield _pin(use, project)


def read_catalogue(path: Path, project: Project) -> Iterator[Found]:
    project.opened.add(project.name_of(path))
    builds = project.once(Builds)
    for entry in project.once(gradle_catalogue.load, path).entries.values():
        is_plugin = entry.name.endswith(MARKER)
        unused = Use(entry, "library", is_plugin, is_plugin, entry.place)
        uses = builds.uses_by_place.get(entry.place) or [unused]
        yield from dict.fromkeys(_pin(use, project) for use in uses)


def read_lockfile(path: Path, project: Project) -> Iterator[Found]:
    """Those that a script declares are found there too, as direct ones."""
    is_tool = "buildscript" in path.name or "settings" in path.name
    for declared, configurations in project.once(_locked, path):
        is_development = is_tool or all(map(is_for_development, configurations))
        use = Use(declared, "library", is_development, is_tool, declared.place)
        yield _pin(use, project, direct=False)


def _locked(path: Path, project: Project) -> list[tuple[Declared, list[str]]]:
    name, text = project.read(path)
    limit_lines(text, name)
    found = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith(("#", "empty=")):
            continue
        if not (match := _LOCKED.fullmatch(line)):
            problem = "not `group:name:version=configurations`; run Gradle with --write-locks"
            raise FileError(name, problem, number)
        # Before Gradle 7, each configuration had a file of its own.
        configurations = (match[4] or path.stem).split(",")
        declared = Declared(f"{match[1]}/{match[2]}", match[3], Place(name, number))
        found.append((declared, configurations))
    return found


def _locked_versions(folder: PurePosixPath, project: Project) -> dict[str, list[str]]:
    versions: dict[str, list[str]] = {}
    path = project.root / folder / "gradle.lockfile"
    try:
        locked = project.once(_locked, path) if path.is_file() else []
    except FileError:  # it is reported when its own turn comes
        return {}
    # What the product runs with comes first.
    for declared, _ in sorted(locked, key=lambda each: "runtimeClasspath" not in each[1]):
        versions.setdefault(declared.name, []).append(declared.version)
    return versions


def _pin(use: Use, project: Project, direct: bool = True) -> Found:
    builds, script = project.once(Builds), use.place.path
    name, version, place = use.declared
    locked = project.once(_locked_versions, PurePosixPath(script).parent).get(name)
    if direct and locked and not use.is_tool and version not in locked:
        version = locked[0]
    if not (version or use.is_tool):
        version = project.once(_constraints, script).get(name, "")
    # The Kotlin plugin gives its own libraries their version.
    is_managed = not (version or use.is_tool or name.startswith("org.jetbrains.kotlin/"))
    managed = project.once(_platforms, script) if is_managed else None
    # Nothing shows whether an entry that no script uses is for the build or for the product.
    is_unused = script.endswith(".toml") and name not in project.once(_used_names, script)
    asked = [
        each
        for each in builds.repositories(script)
        if (is_unused or _serves(each, use)) and _may_hold(each, name, script, project)
    ]
    configured = [each.configured for each in asked if not each.is_open_jitpack]
    if not use.is_tool:
        configured += project.once(gradle_plugins.unseen_repositories, script)
    is_module = script.endswith(OF_A_MODULE)
    skip_reason = None if managed else _why_not(name, version)
    return maven_pin(
        project,
        name,
        managed or version,
        place,
        _OWN_PLUGIN if name in builds.own_plugins else skip_reason,
        configured,
        has_open_jitpack=any(each.is_open_jitpack for each in asked),
        direct=direct,
        development=use.is_development or (is_module and is_build_logic(script)),
    )


def _used_names(catalogue: str, project: Project) -> set[str]:
    builds = project.once(Builds)
    return {use.declared.name for e in builds.in_build_of(catalogue) for use in builds.uses(e)}


def _may_hold(repository: Repository, name: str, script: str, project: Project) -> bool:
    if not repository.may_serve(name.partition("/")[0]):
        return False
    if repository.paths is None:
        return True
    files = (script, str(repository.configured.named_by))
    bases = (project.once(Builds).root_of(script), *(PurePosixPath(e).parent for e in files))
    return folders.may_hold(repository.paths, name, bases, project)


def _serves(repository: Repository, use: Use) -> bool:
    if repository.is_for_tools:
        return use.is_tool or is_build_logic(use.place.path)
    # A script that is no module's own may be applied to `buildscript` too.
    return not (use.is_tool and str(repository.configured.named_by).endswith(OF_A_MODULE))


def _why_not(name: str, version: str) -> Reason | None:
    if _FROM_AN_SDK.match(f"{name}@{version}"):
        return Reason("own", "comes with the framework's own tools, and from no repository")
    if name.startswith(JITPACK_GROUPS) and re.fullmatch(r"(?=.*[a-f])[0-9a-f]{7,40}", version):
        return Reason("unresolved", "a commit, and no release")
    if "${" in name + version:
        return unknown_version(UNRESOLVED.text)
    if version in ("", "unspecified"):
        return unknown_version("is left to a platform, a plugin or Gradle itself")
    return SNAPSHOT if version.endswith("SNAPSHOT") else None


def _is_one_release(bom: Declared) -> bool:
    return is_exact(bom.version) and not _why_not(bom.name, bom.version)


def _managing(script: str, project: Project) -> list[str]:
    """The scripts that may give that one's libraries their versions, the nearest first."""
    builds = project.once(Builds)
    if script.endswith(".toml"):
        return builds.in_build_of(script)
    around = builds.around(script)
    texts = (each.text for name in around for each in builds.scripts[name].statements)
    paths = (re.sub(r"[:.]+", "/", path) for text in texts for path in _OWN_PLATFORM.findall(text))
    named = {_plain_path(builds.root_of(script) / path.strip("/")) for path in paths}
    own = (e for e in builds.scripts if named and _plain_path(PurePosixPath(e).parent) in named)
    return [*around, *own]


def _plain_path(folder: PurePosixPath) -> str:
    """`projects.shopBom` is the folder `shop-bom`."""
    return re.sub(r"[-_]", "", str(folder)).lower()


def _constraints(script: str, project: Project) -> dict[str, str]:
    builds = project.once(Builds)
    return {
        use.declared.name: use.declared.version
        for each in reversed(project.once(_managing, script))
        for use in builds.uses(each)
        if use.role == "constraint" and use.declared.version
    }


def _platforms(script: str, project: Project) -> Managed | None:
    """The BOMs that give that script's libraries their versions."""
    builds = project.once(Builds)
    around = project.once(_managing, script)
    uses = [use for each in around for use in builds.uses(each)]
    boot = next(
        (u.declared for u in uses if u.declared.name == _SPRING_BOOT and u.declared.version), None
    )
    # Of Spring's imports the last wins, and its plugin's own is the first.
    imports = [
        use.declared
        for each in around
        for use in reversed(builds.uses(each))
        if use.role == "mavenBom"
    ]
    platforms = [use.declared for use in uses if use.role == "platform"]
    if boot and project.once(_has_spring_management, tuple(around)):
        imports.append(boot._replace(name=_SPRING_BOM))
    boms = [
        boot._replace(name=_SPRING_BOM) if boot and each.name.endswith(_SPRING_CONSTANT) else each
        for each in imports or platforms
    ]
    if not boms or not all(map(_is_one_release, boms)):
        return None
    coordinates = tuple(dict.fromkeys(f"{each.name}@{each.version}" for each in boms))
    if not imports:
        return Managed(tool="gradle", boms=tuple(sorted(coordinates)))
    values = builds.values(script)
    overrides = {name: values.text(name) for name in values.names() if name.endswith(".version")}
    others = tuple(f"{e.name}@{e.version}" for e in platforms if _is_one_release(e))
    boms_in_order = tuple(dict.fromkeys((*coordinates, *others)))
    return Managed(tool="spring", boms=boms_in_order, overrides=tuple(sorted(overrides.items())))


def _has_spring_management(scripts: tuple[str, ...], project: Project) -> bool:
    builds = project.once(Builds)
    plugins = {use.declared.name for each in scripts for use in builds.uses(each)}
    statements = (each for name in scripts for each in builds.scripts[name].statements)
    return marker(_SPRING_MANAGEMENT) in plugins or any(
        each.text.startswith("apply") and _SPRING_MANAGEMENT in each.text for each in statements
    )
