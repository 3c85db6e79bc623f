import pytest

from tests.support.upstream import NPM

PACKAGE_JSON = {"dependencies": {"width-cjs": "npm:glyph-width@^4.2.0"}, "workspaces": ["apps/*"]}
MEMBER = {"devDependencies": {"probe": "^1.0.0"}}
CLASSIC = f"""
# yarn lockfile v1

"width-cjs@npm:glyph-width@^4.2.0", glyph-width@^4.0.0:
  version "4.2.3"
  resolved "{NPM}/glyph-width/-/glyph-width-4.2.3.tgz#ab"

probe@^1.0.0:
  version "1.0.0"
  dependencies:
    "@pell/loom" "^5.0.0"
    version "^1.0.0"

"@pell/loom@^5.0.0":
  version "5.4.1"

"shop-docs@file:../docs":
  version "1.0.0"

inner@^1.0.0:
  version "1.0.0"
  resolved "https://corp.example/inner/-/inner-1.0.0.tgz"
"""
BERRY = """
__metadata:
  version: 8
"width-cjs@npm:glyph-width@^4.2.0, glyph-width@npm:^4.0.0":
  resolution: "glyph-width@npm:4.2.3"
"probe@npm:^1.0.0":
  resolution: "probe@npm:1.0.0"
  dependencies:
    "@pell/loom": "npm:^5.0.0"
"@pell/loom@patch:@pell/loom@npm%3A^5.0.0#./fix.patch":
  resolution: "@pell/loom@patch:@pell/loom@npm%3A5.4.1#./fix.patch::version=5.4.1&hash=ab"
"shop-docs@workspace:.":
  version: 0.0.0-use.local
  resolution: "shop-docs@workspace:."
"inner@npm:^1.0.0":
  resolution: "inner@npm:1.0.0::__archiveUrl=https%3A%2F%2Fcorp.example%2Fdownload%2Finner"
"""
PNPM_9 = """
---
lockfileVersion: '9.0'
importers:
  .:
    configDependencies: {}
---
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      width-cjs: {specifier: 'npm:glyph-width@^4', version: glyph-width@4.2.3}
      shop-docs: {specifier: 'workspace:*', version: 'link:docs'}
    devDependencies:
      probe: {specifier: ^1, version: 1.0.0}
packages:
  glyph-width@4.2.3: {resolution: {integrity: a}}
  probe@1.0.0: {resolution: {integrity: a}}
  '@pell/loom@5.4.1': {resolution: {integrity: a}}
  inner@1.0.0: {resolution: {tarball: 'https://corp.example/inner/-/inner-1.0.0.tgz'}}
snapshots:
  probe@1.0.0:
    dependencies: {'@pell/loom': 5.4.1(@types/kiln@25.0.7)}
  '@pell/loom@5.4.1(@types/kiln@25.0.7)': {}
"""
PNPM_6 = """
lockfileVersion: '6.0'
dependencies:
  width-cjs: {specifier: 'npm:glyph-width@^4', version: /glyph-width@4.2.3}
  shop-docs: {specifier: 'workspace:*', version: 'link:docs'}
devDependencies:
  probe: {specifier: ^1, version: 1.0.0}
packages:
  /glyph-width@4.2.3: {resolution: {integrity: a}}
  /probe@1.0.0:
    resolution: {integrity: a}
    dependencies: {'@pell/loom': 5.4.1(@types/kiln@25.0.7)}
  /@pell/loom@5.4.1(@types/kiln@25.0.7): {resolution: {integrity: a}}
  corp.example/inner@1.0.0: {resolution: {integrity: a}, name: inner, version: 1.0.0}
"""
PNPM_5 = """
lockfileVersion: 5.4
dependencies: {width-cjs: /glyph-width/4.2.3, shop-docs: 'link:docs'}
devDependencies: {probe: 1.0.0}
packages:
  /glyph-width/4.2.3: {resolution: {integrity: a}}
  /probe/1.0.0:
    resolution: {integrity: a}
    dependencies: {'@pell/loom': 5.4.1_@types+kiln@25.0.7}
  /@pell/loom/5.4.1_@types+kiln@25.0.7: {resolution: {integrity: a}}
  git.example/inner/ab: {resolution: {type: git}, name: inner, version: 1.0.0}
"""
WIDTH, PROBE, LOOM = "npm/glyph-width@4.2.3", "npm/probe@1.0.0", "npm/@pell/loom@5.4.1"
LOCKS = {
    "classic": ("yarn.lock", CLASSIC, 13),
    "berry": ("yarn.lock", BERRY, 9),
    "pnpm 9": ("pnpm-lock.yaml", PNPM_9, 18),
    "pnpm 6": ("pnpm-lock.yaml", PNPM_6, 12),
    "pnpm 5": ("pnpm-lock.yaml", PNPM_5, 9),
}


@pytest.mark.parametrize("dialect", LOCKS)
def test_aliases_workspaces_and_peers(discover, dialect):
    name, text, line = LOCKS[dialect]
    found = discover({name: text, "package.json": PACKAGE_JSON, "apps/a/package.json": MEMBER})
    assert (found.pins, set(found.skipped)) == ({WIDTH, PROBE, LOOM}, {"shop-docs", "inner"})
    assert (found.direct, found.development) == ({WIDTH, PROBE}, {PROBE, LOOM})
    assert found.lines[LOOM] == line


@pytest.mark.parametrize(
    ("dialect", "file", "text"),
    [
        ("classic", ".yarnrc", '"@pell:registry" "https://corp.example"'),
        ("berry", ".yarnrc.yml", "npmScopes: {pell: {npmRegistryServer: 'https://corp.example'}}"),
        ("berry", "../home/.npmrc", "@pell:registry=https://corp.example"),
        ("pnpm 9", ".npmrc", "@pell:registry = https://corp.example"),
        ("pnpm 9", "web/pnpm-workspace.yaml", "registries: {'@pell': 'https://corp.example'}"),
        ("pnpm 9", "web/pnpm-workspace.yaml", "registries: {'https://c': {scopes: ['@pell']}}"),
    ],
)
def test_a_scope_with_its_own_registry_is_not_looked_up(discover, dialect, file, text):
    name, lock, _ = LOCKS[dialect]
    found = discover({f"web/{name}": lock, file: text})
    assert found.pins == {WIDTH, PROBE}
    assert file.rpartition("/")[2] in found.skipped["@pell/loom"]


def test_yarns_variable_covers_every_name(discover, monkeypatch):
    monkeypatch.setenv("YARN_NPM_REGISTRY_SERVER", "https://corp.example")
    assert discover({"yarn.lock": BERRY}).pins == set()


def test_package_lock_says_what_is_direct_and_for_development(discover):
    packages = {
        "app": {"devDependencies": {"probe": "^2"}},
        "app/node_modules/probe": {"version": "2.0.0", "dev": True},
        "node_modules/probe": {"version": "1.0.0"},
    }
    found = discover({"package-lock.json": {"lockfileVersion": 3, "packages": packages}})
    assert found.direct == found.development == {"npm/probe@2.0.0"}
