import pytest

LOCK = """
{
  "lockfileVersion": 1, // Bun allows comments
  "workspaces": {
    "": {"name": "shop", "devDependencies": {"lint": "^1", "wren": "^1",},},
    "web": {"name": "web", "dependencies": {"wren": "^2", "old": "npm:lark@^3", "fork": "a/b"}},
  },
  "packages": {
    "web": ["web@workspace:web"],
    "wren": ["wren@1.0.0", "", {}, "sha512-a"],
    "web/wren": ["wren@2.0.0", "", {"dependencies": {"@oak/leaf": "^1"},
      "peerDependencies": {"lint": "*"}, "optionalPeers": ["lint"]}, "sha512-a"],
    "lint": ["lint@1.0.0", "", {"dependencies": {"@oak/leaf": "^2"}}, "sha512-a"],
    "@oak/leaf": ["@oak/leaf@1.0.0", "", {}, "sha512-a"],
    "lint/@oak/leaf": ["@oak/leaf@2.0.0", "", {}, "sha512-a"],
    "old": ["lark@3.0.0", "", {}, "sha512-a"],
    "fork": ["fork@github:a/b#abc1234", {}, "a-b-abc1234"],
    "fork/inner": ["inner@1.0.0", "", {"bundled": true}, "sha512-a"],
    "near": ["near@file:../near", {}],
    "far": ["far@https://files.example/far.tgz", {}],
    "secret": ["secret@1.0.0", "https://corp.example/secret/-/secret-1.0.0.tgz", {}, "sha512-a"],
    "hidden": ["hidden@1.0.0", "https://corp.example/", {}, "sha512-a"],
  }
}
"""


@pytest.mark.parametrize("saved", [LOCK.lstrip(), "\ufeff" + LOCK.lstrip().replace("\n", "\r\n")])
def test_each_copy_is_found_as_node_finds_it(discover, saved):
    found = discover({"bun.lock": saved.encode(), "bun.lockb": b"\0"})
    assert found.lines == {
        "npm/wren@1.0.0": 9,
        "npm/wren@2.0.0": 10,
        "npm/lint@1.0.0": 12,
        "npm/@oak/leaf@1.0.0": 13,
        "npm/@oak/leaf@2.0.0": 14,
        "npm/lark@3.0.0": 15,
    }
    assert found.pins - found.direct == {"npm/@oak/leaf@1.0.0", "npm/@oak/leaf@2.0.0"}
    assert found.development == {"npm/wren@1.0.0", "npm/lint@1.0.0", "npm/@oak/leaf@2.0.0"}
    assert {name: why.partition(" (")[0] for name, why in found.skipped.items()} == {
        "web": "workspace member",
        "fork": "comes from git",
        "inner": "bundled in a package that is skipped",
        "near": "comes from a path",
        "far": "comes from an address that is no index",
        "secret": "comes from another index",
        "hidden": "comes from another index",
    }


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("bunfig.toml", '[install.scopes]\noak = "https://me:pass@corp.example"'),
        ("web/bunfig.toml", '[install.scopes]\n"@oak" = {url = "https://corp.example"}'),
        (".npmrc", "@oak:registry=https://corp.example"),
    ],
)
def test_a_private_scope_is_not_looked_up(discover, file, text):
    found = discover({"bun.lock": LOCK, file: text})
    assert "(corp.example, named by" in found.skipped["@oak/leaf"]
    assert "npm/lark@3.0.0" in found.pins


def test_a_private_default_registry_hides_every_name(discover):
    settings = '[install]\nregistry = "https://corp.example"'
    assert not discover({"bun.lock": LOCK, "bunfig.toml": settings}).pins


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"bun.lock": LOCK[:-9]}, "not valid JSON"),
        ({"bun.lock": LOCK.replace('"web@workspace:web"', "")}, "bun.lock:8: web: gives no"),
        ({"bun.lock": LOCK, "bunfig.toml": "[install.scopes"}, "bunfig.toml: not valid TOML"),
    ],
)
def test_a_broken_file_gives_no_pin(discover, files, problem):
    found = discover(files, broken=True)
    assert (found.pins, problem in found.problems[0]) == (set(), True)


def test_a_private_scope_holds_without_a_lockfile(discover):
    package = '{"dependencies": {"@oak/leaf": "1.0.0", "wren": "1.0.0"}}'
    settings = '[install.scopes]\noak = "https://corp.example"'
    found = discover({"package.json": package, "bunfig.toml": settings})
    assert (found.pins, list(found.skipped)) == ({"npm/wren@1.0.0"}, ["@oak/leaf"])
