"""A project's Gradle files together: what each script sees of the others."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from fetcher.base.errors import InputError
from fetcher.base.validation import read_text
from fetcher.ecosystems.maven import gradle_catalogue, gradle_script
from fetcher.ecosystems.maven.gradle_catalogue import Catalogue, marker
from fetcher.ecosystems.maven.gradle_declarations import Use, uses_in
from fetcher.ecosystems.maven.gradle_repositories import Repository, repositories_of
from fetcher.ecosystems.maven.gradle_values import (
    Values,
    Variables,
    variables_in_properties,
    variables_of,
)
from fetcher.manifests.base import Project
from policies.items.item import Place

_SCRIPTS = (".gradle", ".gradle.kts")
SETTINGS = ("settings.gradle", "settings.gradle.kts")
OF_A_MODULE = ("build.gradle", "build.gradle.kts")
_BUILD_LOGIC = re.compile(r"(?i)(?:^|/)(?:buildSrc|build-?logic|build-?plugins?|gradle/[\w-]+)/")
_PRECOMPILED = re.compile(r"/src/main/(?:kotlin|groovy)/(?:.*/)?([^/]+?)(?:\.settings)?\.gradle")
_PLUGIN_ID = re.compile(r"(?s)id(?:\s*=\s*|\.set\()(.+?)(?<!\()\)?")
_FUNCTION = re.compile(r"\b(?:fun|def|void) (?:\w++\.)*+(\w++)\(")
_CATALOGUE = ".versions.toml"


def is_build_logic(name: str) -> bool:
    return bool(_BUILD_LOGIC.search(name))


def is_logic_source(name: str) -> bool:
    return name.endswith((".kt", ".groovy")) and "/src/main/" in name and is_build_logic(name)


def _folder(name: str) -> PurePosixPath:
    return PurePosixPath(name).parent


class Builds:
    """A build is a folder with a settings script. Its build logic counts as a part of it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        names = (e for e in project.files if e.lower().endswith(_SCRIPTS) or is_logic_source(e))
        self.scripts = {n: gradle_script.parse(n, text) for n, text in project.readable(names)}
        self._roots = {_folder(n) for n in self.scripts if PurePosixPath(n).name in SETTINGS}
        self._properties = {
            _folder(name): variables_in_properties(name, text)
            for name, text in project.texts("gradle.properties")
        }
        self._variables = {name: variables_of(each) for name, each in self.scripts.items()}
        self.root_of = cache(self._root_of)
        self.around = cache(self._around)
        self.values = cache(self._values)
        self.uses = cache(self._uses)
        self.repositories = cache(self._repositories)
        self._shared_variables = cache(self._merged_variables)
        self._declared_by = cache(self._own_repositories)
        self._of_modules: dict[PurePosixPath, list[str]] = defaultdict(list)
        self._shared: dict[PurePosixPath, list[str]] = defaultdict(list)
        for name in self.scripts:
            path = PurePosixPath(name)
            is_named_after_it = path.name.partition(".gradle")[0] == path.parent.name
            if path.name in (*OF_A_MODULE, *SETTINGS) or is_named_after_it:
                self._of_modules[path.parent].append(name)
            else:  # any module may apply it
                self._shared[self.root_of(name)].append(name)

    def _root_of(self, name: str) -> PurePosixPath:
        logic = _BUILD_LOGIC.search(name)
        folders = PurePosixPath(f"{name[: logic.start()] or '.'}/_" if logic else name).parents
        return next((each for each in folders if each in self._roots), PurePosixPath())

    def _above(self, name: str) -> list[PurePosixPath]:
        root = self.root_of(name)
        return [each for each in PurePosixPath(name).parents if each.is_relative_to(root)]

    def _around(self, name: str) -> list[str]:
        """The scripts that may configure the module of that file, the nearest first."""
        above = (each for folder in self._above(name) for each in self._of_modules[folder])
        own = [name] * (name in self.scripts)
        return [*dict.fromkeys((*own, *above, *self._shared[self.root_of(name)]))]

    def in_build_of(self, name: str) -> list[str]:
        return [each for each in self.scripts if self.root_of(each) == self.root_of(name)]

    def _values(self, name: str) -> Values:
        scopes = [self._variables.get(name, {})]
        for folder in self._above(name):
            scopes += (self._variables[each] for each in self._of_modules[folder] if each != name)
            scopes.append(self._properties.get(folder, {}))
        scopes.append(self._shared_variables(self.root_of(name)))
        catalogues = {
            called: catalogue
            for file, catalogue in self._catalogues.items()
            if self.root_of(file) in PurePosixPath(name).parents
            for called in self._names_of(PurePosixPath(file).name)
        }
        return Values(scopes, catalogues)

    def _names_of(self, file: str) -> list[str]:
        """A catalogue goes by the name of its file, and by any that settings give it."""
        given = (name for name, text in self._catalogues_in_settings if file in text)
        return [file.removesuffix(_CATALOGUE), *given]

    @cached_property
    def _catalogues_in_settings(self) -> list[tuple[str, str]]:
        return [
            (re.findall(r"\w+", statement.text)[-1], statement.whole_text)
            for script in self.scripts.values()
            for statement in script.statements
            if statement.within[-1:] == ("versionCatalogs",) and statement.text[0].isalpha()
        ]

    def _merged_variables(self, root: PurePosixPath) -> Variables:
        merged: Variables = {}
        for script in self._shared[root]:
            for name, assigned in self._variables[script].items():
                merged.setdefault(name, []).extend(assigned)
        return merged

    @cached_property
    def _catalogues(self) -> dict[str, Catalogue]:
        """The deepest last, so that it hides one of its name above."""
        found = {}
        names = (name for name in self._project.files if name.endswith(_CATALOGUE))
        for name in sorted(names, key=lambda name: name.count("/")):
            with suppress(InputError):  # it is reported when its own turn comes
                found[name] = self._project.once(gradle_catalogue.load, self._project.root / name)
        return found

    def _uses(self, name: str) -> list[Use]:
        return [*uses_in(self.scripts[name], self.values(name))]

    @cached_property
    def uses_by_place(self) -> dict[Place, list[Use]]:
        """By where what they use is declared."""
        found = defaultdict(list)
        for name in self.scripts:
            for use in self.uses(name):
                found[use.declared.place].append(use)
        return found

    @cached_property
    def own_plugins(self) -> set[str]:
        """Their markers."""
        found = set()
        for name, script in self.scripts.items():
            if precompiled := _PRECOMPILED.search(name):
                packages = (e.text[8:] for e in script.statements if e.text.startswith("package "))
                found.add(".".join((*packages, precompiled[1])))
            for each in script.statements:
                if "gradlePlugin" in each.within and (named := _PLUGIN_ID.fullmatch(each.text)):
                    found.add(self.values(name).text(named[1]))
        return set(map(marker, found))

    def seen_by(self, name: str) -> list[str]:
        """As `around`, but a catalogue may be used anywhere in its build."""
        return self.in_build_of(name) if name.endswith(_CATALOGUE) else self.around(name)

    def _repositories(self, name: str) -> list[Repository]:
        declared = (each for script in self.seen_by(name) for each in self._declared_by(script))
        return [*declared, *self._of_this_user]

    def _own_repositories(self, name: str) -> list[Repository]:
        return [*repositories_of(self.scripts[name], self.values(name), self._own_functions)]

    @cached_property
    def _own_functions(self) -> set[str]:
        statements = (each for script in self.scripts.values() for each in script.statements)
        defined = {found[1] for each in statements if (found := _FUNCTION.search(each.text))}
        return defined.union(*self._variables.values())  # Groovy's closures

    @cached_property
    def _of_this_user(self) -> list[Repository]:
        """Gradle runs these scripts before every build."""
        home = Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle")
        found: list[Repository] = []
        for path in sorted((*home.glob("init.gradle*"), *home.glob("init.d/*.gradle*"))):
            script = gradle_script.parse(path.name, read_text(path, path.name, "replace"))
            found += repositories_of(script, Values([variables_of(script)], {}))
        return found
