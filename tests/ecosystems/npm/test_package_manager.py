"""package.json's `packageManager`."""

import json

import pytest


@pytest.mark.parametrize(
    "beside", [{}, {"package-lock.json": '{"lockfileVersion": 3, "packages": {}}'}]
)
@pytest.mark.parametrize(
    ("written", "pin"),
    [
        ("pnpm@9.1.0+sha512.0a1b", "generic/pnpm@9.1.0"),
        ("yarn@4.0.0-rc.1", "generic/yarn@4.0.0-rc.1"),
        ("npm@10.8.2", "npm/npm@10.8.2"),
    ],
)
def test_it_is_read_with_or_without_a_lockfile(discover, beside, written, pin):
    text = json.dumps({"name": "shop", "packageManager": written}, indent=2)
    assert discover({"package.json": text, **beside}).lines == {pin: 3}


def test_an_address_is_not_looked_up(discover):
    found = discover({"package.json": '{"packageManager": "yarn@https://me:pw@a.example/y.js"}'})
    assert (found.pins, list(found.skipped)) == (set(), ["yarn@https://a.example/y.js"])


@pytest.mark.parametrize("manager", ["pnpm@9.1.0", "npm@10.2.0"])
@pytest.mark.parametrize(("needs", "uncovered"), [({"wren": "^1"}, 0), ({}, 1)])
def test_it_does_not_stand_in_for_private_dependencies(project, manager, needs, uncovered):
    package = {"packageManager": manager, "dependencies": {"@corp/a": "^1", **needs}}
    project.write("package.json", json.dumps(package))
    project.write(".npmrc", "@corp:registry=https://npm.corp.example")
    kinds = [each["kind"] for each in project.json("freshness list")["unknowns"]]
    assert kinds.count("not_covered") == uncovered
