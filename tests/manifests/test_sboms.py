import pytest

from tests.support.upstream import NPM


def cyclonedx(*components, **more):
    return {"bomFormat": "CycloneDX", "specVersion": "1.6", "components": components, **more}


def test_cyclonedx_is_known_by_its_content(discover):
    core = {
        "bom-ref": "core",
        "group": "org.kiln",
        "name": "core",
        "purl": "pkg:maven/org.kiln/core@2.0.1?type=jar",
        "components": [{"purl": "pkg:npm/@pell/Loom@5.4.1", "scope": "excluded"}],
    }
    bom = cyclonedx(
        core,
        {"name": "mystery"},
        {"purl": "pkg:deb/debian/zlib@1"},
        metadata={"component": {"bom-ref": "app", "name": "shop", "purl": "pkg:npm/shop@1.0.0"}},
        dependencies=[{"ref": "app", "dependsOn": ["core"]}],
    )
    found = discover({"inventory.json": bom})
    assert found.lines == {"maven/org.kiln/core@2.0.1": 9, "npm/@pell/Loom@5.4.1": 12}
    assert found.direct == {"maven/org.kiln/core@2.0.1"}
    assert found.development == {"npm/@pell/Loom@5.4.1"}
    assert set(found.skipped) == {"shop", "mystery", "debian/zlib"}


@pytest.mark.parametrize(
    ("purl", "pin"),
    [
        ("pypi/Heron_Sled@1.0", "pypi/heron-sled@1.0"),
        ("golang/example.org/Wren@v1.0.0", "golang/example.org/Wren@v1.0.0"),
        ("golang/stdlib@go1.24.2", "generic/golang@1.24.2"),
        ("githubactions/Acme/fetch/save@v4", "github/acme/fetch@v4"),
        ("docker/db@16", "docker/library/db@16"),
        (
            f"npm/a@1.0.0?vcs_url=git%2Bhttps://g.example&download_url={NPM}/a/-/a.tgz",
            "npm/a@1.0.0",
        ),
        ("npm/a@1.0.0?vcs_url=git%2Bhttps://g.example", None),
        ("maven/g/a@1?repository_url=https%3A%2F%2Fcorp.example", None),
        ("cargo/a@1.0.0?download_url=file://.", None),
        ("gem/a@1.0.0?download_url=https://corp.example/a.gem", None),
        ("npm/a@%5E1.0.0", None),
        ("npm/a", None),
        ("maven/g/a@1.0", "maven/g/a@1.0"),
        ("maven/g/a@1.0-SNAPSHOT", None),
        ("githubactions/acme/fetch@4.%2A.%2A", None),
        ("npm/%40corp/a@1.0.0", None),
        ("cargo/shop@1.0.0", None),
    ],
)
def test_which_purls_are_looked_up(discover, purl, pin):
    files = {
        "bom.json": cyclonedx({"purl": f"pkg:{purl}"}),
        ".npmrc": "@corp:registry=https://corp.example",
        "Cargo.lock": 'package = [{ name = "shop", version = "1.0.0" }]',
    }
    assert discover(files).pins == ({pin} if pin else set())


@pytest.mark.parametrize(
    ("kind", "url"),
    [("npm", "https://corp.example/download/a"), ("pypi", "https://corp.example/simple/a/")],
)
def test_a_private_download_address_keeps_a_component_private(discover, kind, url):
    references = [{"type": "distribution", "url": url}]
    bom = cyclonedx({"purl": f"pkg:{kind}/a@1.0.0", "externalReferences": references})
    assert list(discover({"bom.json": bom}).skipped) == ["a"]


def test_spdx(discover):
    def package(name):
        purl = {"referenceType": "purl", "referenceLocator": f"pkg:gem/{name}@1"}
        return {"SPDXID": name, "name": name, "externalRefs": [purl]}

    keys = ("spdxElementId", "relationshipType", "relatedSpdxElement")
    relations = ["doc DESCRIBES shop", "probe DEV_DEPENDENCY_OF shop", "probe DEPENDS_ON lens"]
    document = {
        "spdxVersion": "SPDX-2.3",
        "packages": [package("shop"), package("probe"), package("lens")],
        "relationships": [dict(zip(keys, each.split(), strict=True)) for each in relations],
    }
    found = discover({"export.json": {"sbom": document}})
    assert (found.pins, list(found.skipped)) == ({"gem/probe@1", "gem/lens@1"}, ["shop"])
    assert found.direct == found.development == {"gem/probe@1"}


PRIVATE = "--index-url https://corp.example/simple"


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": f"{PRIVATE}\nwren==1.0"},
        {"requirements.txt": f"{PRIVATE}\nwren>=1.0"},
        {"requirements.txt": "--no-index\nwren==1.0"},
        {"requirements.txt": f"{PRIVATE}\n-r requirements/a.txt", "requirements/a.txt": "wren==1"},
        {"pip.conf": "[global]\nindex-url = https://corp.example/simple"},
    ],
)
def test_a_python_name_that_is_private_elsewhere_is_private_in_an_sbom(discover, files):
    found = discover(files | {"bom.json": cyclonedx({"purl": "pkg:pypi/wren@1.0"})})
    assert not found.pins
    assert set(found.skipped) == {"wren"}


def test_a_mirror_in_mavens_settings_keeps_a_component_private(discover):
    mirror = "<mirror><mirrorOf>*</mirrorOf><url>https://corp.example/m2</url></mirror>"
    found = discover(
        {
            ".mvn/settings.xml": f"<settings><mirrors>{mirror}</mirrors></settings>",
            "bom.json": cyclonedx({"purl": "pkg:maven/org.kiln/core@2.0.1"}),
        }
    )
    assert not found.pins
    assert "corp.example/m2" in found.skipped["org.kiln/core"]


def test_what_a_private_package_bundles_is_private_in_an_sbom(discover):
    tarball = "https://corp.example/a/-/a-1.0.0.tgz"
    packages = {
        "node_modules/a": {"version": "1.0.0", "resolved": tarball},
        "node_modules/a/node_modules/b": {"version": "1.0.0", "inBundle": True},
    }
    lock = {"lockfileVersion": 3, "packages": packages}
    found = discover(
        {"package-lock.json": lock, "bom.json": cyclonedx({"purl": "pkg:npm/b@1.0.0"})}
    )
    assert not found.pins
    assert set(found.skipped) == {"a", "b"}


def spdx(component):
    package = {
        "name": component["name"],
        "versionInfo": component["version"],
        "externalRefs": [{"referenceLocator": component["purl"]}],
    }
    return {"spdxVersion": "SPDX-2.3", "packages": [package]}


WREN = "example.org/acme/wren"


@pytest.mark.parametrize("form", [cyclonedx, spdx])
@pytest.mark.parametrize(
    ("purl", "name", "version", "pin"),
    [
        ("gem/a", "a", "1.2", "gem/a@1.2"),
        ("gem/a@1.2", "a", "9", "gem/a@1.2"),
        ("gem/a", "a", ">= 1.2", None),
        ("npm/oak@1.0.0#packages/oak", "Oak", "1.0.0", "npm/oak@1.0.0"),
        ("github/acme/fetch", "fetch", "v4", "github/acme/fetch@v4"),
        ("github/acme/fetch", "fetch", "NOASSERTION", None),
        ("docker/db", "db", "16.1", "docker/library/db@16.1"),
        ("docker/db", "db", "", None),
        ("docker/db@sha256:ab", "db", "16.1", "docker/library/db@16.1"),
        ("docker/db@sha256:ab", "db", "sha256:ab", "docker/library/db@sha256:ab"),
        ("oci/db@sha256:ab?repository_url=docker.io/acme/db&tag=16", "db", "", "docker/acme/db@16"),
        ("generic/node@20.1.0", "node", "20.1.0", "generic/node@20.1.0"),
        ("generic/our-tool@1.0", "our-tool", "1.0", None),
        ("golang/std", "std", "go1.24.2 X:boringcrypto", "generic/golang@1.24.2"),
        ("golang/stdlib@1.24.2", "stdlib", "go1.24.2", "generic/golang@1.24.2"),
        (f"golang/{WREN}@1.0.0", "wren", "1.0.0", f"golang/{WREN}@v1.0.0"),
        (f"golang/{WREN}@v5.0.0#v5", "wren", "", f"golang/{WREN}/v5@v5.0.0"),
        (f"golang/{WREN}@v5.0.0", f"{WREN}/v5", "", f"golang/{WREN}/v5@v5.0.0"),
        (
            f"golang/{WREN}@v1.0.0#api/auth",
            f"{WREN}/api/auth",
            "",
            f"golang/{WREN}/api/auth@v1.0.0",
        ),
        (f"golang/{WREN}@v1.0.0#api", WREN, "", f"golang/{WREN}@v1.0.0"),
        (f"golang/{WREN}@v1.0.0?type=package#api", f"{WREN}/api", "", f"golang/{WREN}@v1.0.0"),
        (
            f"golang/{WREN}/v2@v2.0.0?type=package#a/v2",
            f"{WREN}/v2/a/v2",
            "",
            f"golang/{WREN}/v2@v2.0.0",
        ),
        (
            "golang/example.org/wren@v2.0.0#v2",
            "example.org/Wren/v2",
            "",
            "golang/example.org/Wren/v2@v2.0.0",
        ),
    ],
)
def test_a_components_own_fields_complete_its_purl(discover, form, purl, name, version, pin):
    component = {"purl": f"pkg:{purl}", "name": name, "version": version}
    assert discover({"bom.json": form(component)}).pins == ({pin} if pin else set())
