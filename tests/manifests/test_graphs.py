"""One project in every lockfile with a graph: it asks for aspen, that for birch, that for cedar."""

import json

import pytest

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.manifests.base import Project
from fetcher.manifests.discovery import read_manifests
from fetcher.settings import Settings
from policies.items import commands
from policies.items.item import Item, Need

PACKAGE_JSON = {"package.json": {"dependencies": {"aspen": "^1.0.0"}}}
PYPROJECT = {"pyproject.toml": '[project]\nname = "shop"\ndependencies = ["aspen>=1"]\n'}
CHAIN = [("aspen", "birch"), ("birch", "cedar"), ("cedar", "birch")]  # with a cycle


def each(template):
    return "".join(template.replace("NAME", name).replace("NEXT", child) for name, child in CHAIN)


def table(template):
    return json.loads("{" + each(template + ",")[:-1] + "}")


CRATES = 'source = "registry+https://github.com/rust-lang/crates.io-index"'
# The files; the range that birch gives cedar; and the command that moves cedar.
FILES = {
    "npm 3": (
        {
            "package-lock.json": {
                "lockfileVersion": 3,
                "packages": {"": PACKAGE_JSON["package.json"]}
                | table(
                    '"node_modules/NAME": {"version": "1.0.0", "dependencies": {"NEXT": "~1.0"}}'
                ),
            }
        },
        "~1.0",
        "npm update cedar",
    ),
    "npm 1": (
        PACKAGE_JSON
        | {
            "package-lock.json": {
                "lockfileVersion": 1,
                "dependencies": table('"NAME": {"version": "1.0.0", "requires": {"NEXT": "~1.0"}}'),
            }
        },
        "~1.0",
        "npm update cedar",
    ),
    "pnpm": (
        {
            "pnpm-lock.yaml": "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n"
            "      aspen: {specifier: ^1.0.0, version: 1.0.0}\npackages:\n"
            + each("  NAME@1.0.0:\n    resolution: {integrity: x}\n")
            + "snapshots:\n"
            + each("  NAME@1.0.0:\n    dependencies:\n      NEXT: 1.0.0\n")
        },
        None,
        "pnpm update -r cedar",
    ),
    "yarn 1": (
        PACKAGE_JSON
        | {
            "yarn.lock": "# yarn lockfile v1\n"
            + each('NAME@^1.0.0:\n  version "1.0.0"\n  dependencies:\n    NEXT "^1.0.0"\n')
        },
        "^1.0.0",
        None,
    ),
    "yarn 4": (
        PACKAGE_JSON
        | {
            "yarn.lock": "__metadata:\n  version: 8\n"
            + each(
                '"NAME@npm:^1.0.0":\n  resolution: "NAME@npm:1.0.0"\n'
                '  dependencies:\n    NEXT: "npm:^1.0.0"\n'
            )
        },
        "^1.0.0",
        "yarn up -R cedar",
    ),
    "bun": (
        {
            "bun.lock": {
                "lockfileVersion": 1,
                "workspaces": {"": PACKAGE_JSON["package.json"]},
                "packages": table('"NAME": ["NAME@1.0.0", "", {"dependencies": {"NEXT": "~1.0"}}]'),
            }
        },
        "~1.0",
        None,
    ),
    "uv": (
        {
            "uv.lock": 'version = 1\n[[package]]\nname = "shop"\nsource = {virtual = "."}\n'
            'dependencies = [{name = "aspen"}]\n'
            + each(
                '[[package]]\nname = "NAME"\nversion = "1.0.0"\ndependencies = [{name = "NEXT"}]\n'
                'source = {registry = "https://pypi.example/simple"}\n'
            )
        },
        None,
        "uv lock --upgrade-package cedar==1.0.1",
    ),
    "poetry": (
        PYPROJECT
        | {
            "poetry.lock": each(
                '[[package]]\nname = "NAME"\nversion = "1.0.0"\n'
                '[package.dependencies]\nNEXT = {version = ">=1,<2", optional = true}\n'
            )
            + '[metadata]\nlock-version = "2.1"\n'
        },
        ">=1,<2",
        "poetry update cedar",
    ),
    "pdm": (
        PYPROJECT
        | {
            "pdm.lock": '[metadata]\nlock_version = "4.5.0"\n'
            + each(
                '[[package]]\nname = "NAME"\nversion = "1.0.0"\n'
                "dependencies = ['NEXT[fast]<2,>=1; os_name == \"posix\"']\n"
            )
        },
        "<2,>=1",
        "pdm update cedar",
    ),
    "pip-compile": (
        {
            "requirements.txt": "aspen==1.0.0\n    # via -r requirements.in\n"
            "birch==1.0.0\n    # via\n    #   aspen\n    #   cedar\ncedar==1.0.0  # via birch\n"
        },
        None,
        None,
    ),
    "cargo": (
        {
            "Cargo.lock": 'version = 4\n[[package]]\nname = "shop"\nversion = "0.1.0"\n'
            'dependencies = ["aspen 1.0.0"]\n'
            + each(
                f'[[package]]\nname = "NAME"\nversion = "1.0.0"\n{CRATES}\n'
                'dependencies = ["NEXT"]\n'
            )
        },
        None,
        "cargo update -p cedar@1.0.0 --precise 1.0.1",
    ),
    "bundler": (
        {
            "Gemfile.lock": "GEM\n  remote: https://rubygems.org/\n  specs:\n"
            + each("    NAME (1.0.0)\n      NEXT (~> 1.0, >= 0.9)\n")
            + "\nDEPENDENCIES\n  aspen (~> 1.0)\n"
        },
        "~> 1.0, >= 0.9",
        "bundle update --conservative cedar",
    ),
    "composer": (
        {
            "composer.json": {"require": {"kiln/aspen": "^1.0"}},
            "composer.lock": {
                "packages": [
                    {"name": f"kiln/{name}", "version": "1.0.0", "require": {f"kiln/{child}": "^1"}}
                    | {"notification-url": "https://packagist.org/downloads/"}
                    for name, child in CHAIN
                ]
            },
        },
        "^1",
        "composer update kiln/cedar --with kiln/cedar:1.0.1",
    ),
    "nuget": (
        {
            "packages.lock.json": json.dumps(
                {
                    "version": 1,
                    "dependencies": {
                        "net8.0": table(
                            '"NAME": {"type": "Transitive", "resolved": "1.0.0",'
                            ' "dependencies": {"NEXT": "1.0.0"}}'
                        )
                    },
                }
            ).replace("Transitive", "Direct", 1)
        },
        "1.0.0",
        None,
    ),
    "cyclonedx": (
        {
            "bom.cdx.json": {
                "bomFormat": "CycloneDX",
                "specVersion": "1.6",
                "metadata": {"component": {"bom-ref": "shop", "name": "shop"}},
                "components": [
                    {"bom-ref": name, "name": name, "purl": f"pkg:npm/{name}@1.0.0"}
                    for name, _ in CHAIN
                ],
                "dependencies": [
                    {"ref": name, "dependsOn": [child]}
                    for name, child in [("shop", "aspen"), *CHAIN]
                ],
            }
        },
        None,
        None,
    ),
}


def items(project, files):
    for name, content in files.items():
        project.write(name, content)
    settings = Settings(indexes={"pypi": "https://pypi.example"})
    manifests = read_manifests(
        Project(project.root, settings, ECOSYSTEMS), lambda name: ()
    ).manifests
    return [each for m in manifests for each in m.found if isinstance(each, Item)]


@pytest.mark.parametrize("kind", FILES)
def test_the_path_the_range_and_the_command(project, kind):
    files, wanted, command = FILES[kind]
    aspen, birch, cedar = sorted(items(project, files), key=lambda item: item.id)
    assert (aspen.via, birch.via, cedar.via) == ((), (aspen.id,), (aspen.id, birch.id))
    (lock,) = cedar.locks
    assert lock.needs == (Need(wanted, aspen.id),)
    assert commands.update(cedar, lock, "1.0.1", must_be_exact=False) == command
    assert commands.update(cedar, lock, "1.0.1; true", must_be_exact=False) is None
    assert commands.install(cedar, lock, "1.0.1") is None


def test_each_copy_has_its_own_dependents(project):
    packages = {
        "": {"dependencies": {"aspen": "^1"}},
        "apps/web": {"dependencies": {"cedar": "^2"}},
        "node_modules/aspen": {"version": "1.0.0", "dependencies": {"cedar": "^1"}},
        "node_modules/aspen/node_modules/cedar": {"version": "1.0.0"},
        "node_modules/cedar": {"version": "2.0.0"},
    }
    found = items(project, {"package-lock.json": {"lockfileVersion": 3, "packages": packages}})
    aspen, old, new = sorted(found, key=lambda item: item.id)
    assert old.locks[0].needs == (Need("^1", aspen.id),)
    assert new.locks[0].needs == (Need("^2", is_of_member=True),)
    assert commands.install(new, new.locks[0], "3.0.0") is None  # it would go to the root


CRATE = f'[[package]]\nname = "cedar"\nversion = "{{}}"\n{CRATES}\n'
MEMBER = '[[package]]\nname = "{}"\nversion = "0.1.0"\ndependencies = ["cedar {}"]\n'
TWO_MEMBERS = {
    "npm": {
        "a/package.json": {"dependencies": {"cedar": "1.0.0"}},
        "b/package.json": {"dependencies": {"cedar": "^1.0.0"}},
        "package.json": {"workspaces": ["a", "b"]},
        "package-lock.json": {
            "lockfileVersion": 3,
            "packages": {
                "a": {"dependencies": {"cedar": "1.0.0"}},
                "b": {"dependencies": {"cedar": "^1.0.0"}},
                "node_modules/cedar": {"version": "1.0.0"},
                "b/node_modules/cedar": {"version": "1.5.0"},
            },
        },
    },
    "cargo": {
        "a/Cargo.toml": '[package]\nname = "a"\n[dependencies]\ncedar = "1"\n',
        "b/Cargo.toml": '[package]\nname = "b"\n[dependencies]\ncedar = { version = "2.1" }\n',
        "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\n',
        "Cargo.lock": MEMBER.format("a", "1.0.0")
        + MEMBER.format("b", "2.1.0")
        + CRATE.format("1.0.0")
        + CRATE.format("2.1.0"),
    },
}


@pytest.mark.parametrize("kind", TWO_MEMBERS)
def test_each_version_is_declared_only_by_the_member_that_asks_for_it(project, kind):
    found = sorted(items(project, TWO_MEMBERS[kind]), key=lambda item: item.id)
    members = [[place.path[0] for place in item.locks[0].declared_in] for item in found]
    assert members == [["a"], ["b"]]


def test_a_very_long_path_is_unknown(project):
    packages = {
        f"node_modules/p{n}": {"version": "1.0.0", "dependencies": {f"p{n + 1}": "*"}}
        for n in range(60)
    } | {"": {"dependencies": {"p0": "*"}}}
    found = items(project, {"package-lock.json": {"lockfileVersion": 3, "packages": packages}})
    lengths = {item.name: len(item.via) for item in found}
    assert (lengths["p50"], lengths["p51"]) == (50, 0)
