import pytest

from tests.support.project import by_id, unknowns
from tests.support.upstream import NPM, PYPI, watch

UV_LOCK = f"""version = 1

[[package]]
name = "shop"
source = {{ editable = "." }}
dependencies = [{{ name = "quillfen" }}]

[[package]]
name = "quillfen"
version = "1.9.0"
source = {{ registry = "{PYPI}/simple" }}

[[package]]
name = "inner"
version = "1.0"
source = {{ registry = "{PYPI}/private/simple" }}

[[package]]
name = "fork"
version = "1.0"
source = {{ git = "https://git.example/fork" }}
"""
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def test_uv_lock(project):
    project.write("uv.lock", UV_LOCK)
    report = project.json("freshness list")
    (item,) = report["items"]
    assert (item["id"], item["used_in"]) == (
        "pkg:pypi/quillfen@1.9.0",
        [{"path": "uv.lock", "line": 9}],
    )
    assert [each["name"] for each in report["skipped"]] == ["fork", "inner", "shop"]


@pytest.mark.parametrize(
    "lock",
    [
        {
            "lockfileVersion": 3,
            "packages": {"node_modules/width-cjs": {"name": "glyph-width", "version": "4.2.3"}},
        },
        {"lockfileVersion": 1, "dependencies": {"width-cjs": {"version": "npm:glyph-width@4.2.3"}}},
    ],
)
def test_an_alias_is_its_real_package(project, lock):
    project.write("package-lock.json", lock)
    (item,) = project.json("freshness list")["items"]
    assert (item["id"], item["used_in"][0]["line"]) == ("pkg:npm/glyph-width@4.2.3", 4)


def test_what_is_not_from_the_public_registry_is_not_looked_up(project):
    def tarball(registry, name):
        return {"version": "1.0.0", "resolved": f"{registry}/{name}/-/x-1.0.0.tgz"}

    packages = {
        "node_modules/@shop/auth": {"link": True, "resolved": "packages/auth"},
        "packages/auth": {"name": "@shop/auth", "version": "1.0.0"},
        "node_modules/private": tarball("https://corp.example", "private"),
        "node_modules/private/node_modules/inner": {"version": "1.0.0", "inBundle": True},
        "node_modules/lookalike": tarball(f"{NPM}.corp.example", "lookalike"),
        "node_modules/forked": {"version": "1.0.0", "resolved": "git+ssh://git.example/f.git#ab"},
        "node_modules/@corp/unresolved": {"version": "1.0.0"},
        "node_modules/@pell/loom": tarball(NPM, "@pell/loom"),
    }
    project.write("package-lock.json", {"lockfileVersion": 3, "packages": packages})
    project.write(".npmrc", "@corp:registry=https://corp.example/")
    report = project.json("freshness list")
    assert (list(by_id(report)), len(report["skipped"])) == (["pkg:npm/%40pell/loom@1.0.0"], 6)


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("uv.lock", "version = 1\n<<<<<<< HEAD", "line 2"),
        ("uv.lock", "", "uv.lock"),
        ("package-lock.json", '{\n"lockfileVersion": 3,', "package-lock.json:2"),
        ("package-lock.json", '{"lockfileVersion": 3}', "package-lock.json"),
        ("requirements-dev.txt", "\nwren=1.0", "requirements-dev.txt:2"),
        ("pyproject.toml", '[project]\ndependencies = [\n"wren=1"]', "pyproject.toml:3"),
        ("poetry.lock", '[[package]]\nname = "wren"\nversion = "1"', "metadata"),
        ("pylock.toml", 'lock-version = "1.0"', "packages"),
        ("Pipfile.lock", "[]", "Pipfile.lock"),
        ("pnpm-lock.yaml", "lockfileVersion: '9.0'\npackages: [\n", "pnpm-lock.yaml:3"),
        ("pnpm-lock.yaml", "lockfileVersion: 5.4\ndependencies:\n  a: 1.0.0", "pnpm-lock.yaml:3"),
        ("yarn.lock", "", "yarn.lock"),
        ("yarn.lock", 'a@^1:\n<<<<<<< HEAD\n  version "1.0.0"', "yarn.lock:2"),
        ("Cargo.lock", "version = 4", "package"),
        ("go.mod", "module a.example/m\nrequire (\n\tb.example/n v1.0.0", "go.mod:2"),
        ("go.mod", "module a.example/m\nrequire b.example/n", "go.mod:2"),
        ("Gemfile.lock", "GEM\n  specs:\n    burrow (1.0)\n      lens", "DEPENDENCIES"),
        ("Gemfile.lock", "GEM\n  specs:\n\tburrow (1.0)\nDEPENDENCIES", "Gemfile.lock:3"),
        ("pom.xml", "<project>\n<dependencies>\n</project>", "pom.xml:3"),
        ("pom.xml", '<!DOCTYPE p [\n<!ENTITY a "b">]><project/>', "pom.xml:2: declares"),
        ("pom.xml", "<project>" + "<a>" * 200, "nested deeper"),
        ("packages.lock.json", '{"version": 1}', "dependencies"),
        ("inventory.json", '{"bomFormat": "CycloneDX",\n"components": [', "inventory.json:2"),
        ("app.spdx.json", "{}", "spdxVersion"),
        ("Dockerfile", "RUN true", "no FROM"),
        ("Dockerfile.prod", "FROM a\nFORM b", "Dockerfile.prod:2"),
        ("bom.json", '{"specVersion": "1.6", "components": []}', "bomFormat"),
        ("Dockerfile", "FROM a\nRUN <<END\nFROM b", "Dockerfile:2"),
        ("compose.yml", "services:\n\tdb: {}", "compose.yml:2"),
        ("compose.yml", "services: " + "[" * 500, "nested deeper"),
        ("compose.yml", "services:\n  db: {image: a}\n  db: {image: b}", "'db' appears twice"),
        ("compose.yml", ALIAS_BOMB, "aliases expand"),
        (".github/workflows/ci.yml", "name: CI", "no `jobs`"),
        (".pre-commit-config.yaml", "repos:\n- repo: https://git.example/a", "config.yaml:2"),
        (".tool-versions", "\npython", ".tool-versions:2"),
        (".nvmrc", "", "names no version"),
    ],
)
def test_a_broken_manifest_makes_the_run_incomplete_and_the_others_count(
    project, name, text, place
):
    project.write(name, text)
    project.write("requirements.txt", "quillfen==1.9.0")
    report = project.json("freshness list")
    assert (report["exit"], len(report["items"])) == (3, 1)
    assert place in unknowns(report)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("uv.lock", "version = 2"),
        ("poetry.lock", '[metadata]\nlock-version = "3.0"'),
        ("pylock.toml", 'lock-version = "2.0"'),
        ("Pipfile.lock", '{"_meta": {"pipfile-spec": 7}}'),
        ("package-lock.json", '{"lockfileVersion": 4}'),
        ("pnpm-lock.yaml", "lockfileVersion: '99.0'"),
        ("yarn.lock", "__metadata:\n  version: 99"),
        ("Cargo.lock", "version = 99"),
        ("packages.lock.json", '{"version": 99}'),
    ],
)
def test_an_unknown_lockfile_version_stops_the_command(project, name, text):
    project.write(name, text)
    assert f"{name}: lockfile version" in project.refuses("freshness list")


def test_discovery_leaves_out_what_is_installed_and_names_what_it_cannot_read(project):
    for folder in ("api", "node_modules/x", "env", ".tox/py"):
        project.write(f"{folder}/requirements.txt", f"in-{folder.strip('.')[:3]}==1")
    for name in ("env/pyvenv.cfg", "env/bin/activate", "api/pyvenv.cfg"):
        project.write(name, "")
    project.write("mix.lock", "")
    report = project.json("freshness list")
    assert list(by_id(report)) == ["pkg:pypi/in-api@1"]
    assert [(e["item"], e["kind"]) for e in report["unknowns"]] == [("mix.lock", "not_covered")]


def test_manifests_exclude_and_watch(project):
    project.write("pins/prod.txt", "quillfen==1.9.0\ncorp-auth==2.0")
    project.write("requirements.txt", "unlisted==1.0")
    project.configure(
        'manifests = ["pins/*.txt"]\nexclude = ["pkg:pypi/corp-*"]',
        watch("pkg:pypi/Quillfen@1.9.0"),
    )
    report = project.json("freshness list")
    (item,) = report["items"]
    assert [place["path"] for place in item["used_in"]] == ["freshness.toml", "pins/prod.txt"]
    assert [each["name"] for each in report["skipped"]] == ["pkg:pypi/corp-auth@2.0"]
