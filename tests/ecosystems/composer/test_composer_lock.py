import json

import pytest

from tests.manifests.test_sboms import cyclonedx

CORP = "https://satis.corp.example"
SBOM = {"bom.json": cyclonedx({"purl": "pkg:composer/corp/auth@1.0.0"})}


def package(name, version="1.0.0", index="https://packagist.org", **more):
    source = {"type": "git", "url": f"https://github.com/{name}.git"}
    counted = {"notification-url": f"{index}/downloads/"} if index else {}
    return {"name": name, "version": version, "source": source, **counted, **more}


def lock(*packages, dev=()):
    return json.dumps({"packages": packages, "packages-dev": dev}, indent=4)


def test_direct_and_development_packages(discover):
    own = package("shop/kit", "dev-main", None, dist={"type": "path"}, require={"fen/owl": "*"})
    packages = [package("Fen/Wren", "v2.1.0"), package("fen/lark"), package("fen/owl"), own]
    root = {"require": {"php": "^8", "fen/wren": "^2"}, "require-dev": {"fen/unit": "*"}}
    text = lock(*packages, dev=[package("fen/unit")])
    found = discover({"composer.lock": text, "composer.json": root})
    assert found.pins - found.direct == {"composer/fen/lark@1.0.0"}
    assert found.development == {"composer/fen/unit@1.0.0"}
    assert (len(found.pins), found.lines["composer/fen/wren@v2.1.0"]) == (4, 3)
    assert found.skipped == {"shop/kit": "comes from a path"}


def test_without_composer_json_every_package_is_direct(discover):
    assert discover({"composer.lock": lock(package("fen/a"))}).direct == {"composer/fen/a@1.0.0"}


@pytest.mark.parametrize(
    ("entry", "repositories", "reason"),
    [
        (package("corp/auth", index=CORP), [], "another index (satis.corp.example)"),
        (package("corp/auth", index=None), [{"type": "composer", "url": CORP}], "another index"),
        (package("corp/auth", index=None), [{"packagist.org": False}], "comes from git"),
        (
            package("corp/auth", index=None),
            {
                "a": {"type": "vcs", "url": "git@github.com:corp/auth"},
                "b": {"type": "composer", "url": CORP},
            },
            "comes from git",
        ),
        (
            package("corp/auth", index=None),
            [{"type": "composer", "url": "https://repo.packagist.org"}],
            "comes from git",
        ),
    ],
)
def test_what_is_not_from_packagist_is_looked_up_from_no_file(
    discover, entry, repositories, reason
):
    root = {"repositories": repositories}
    found = discover(
        {"composer.lock": lock(entry, package("fen/a")), "composer.json": root, **SBOM}
    )
    assert found.pins == {"composer/fen/a@1.0.0"}
    assert reason in discover({"bom.json": cyclonedx()}).skipped["corp/auth"]


@pytest.mark.parametrize("version", ["dev-main", "2.x-dev"])
def test_a_branch_is_no_pin(discover, version):
    assert "branch" in discover({"composer.lock": lock(package("a/b", version))}).skipped["a/b"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("composer.json", {"name": "corp/shop"}),
        ("api/composer.json", {"repositories": [{"type": "composer", "url": CORP}]}),
        ("composer.json", {"repositories": [{"type": "vcs", "url": "git@corp.example:a/b"}]}),
        ("composer.json", '{"repositories": [{"type": "composer",'),
        ("../home/.composer/config.json", {"repositories": [{"type": "composer", "url": CORP}]}),
        ("composer.lock", lock(package("fen/a"), package("corp/auth", index=CORP))[:-9]),
    ],
    ids=["own vendor", "index", "git", "broken settings", "user's settings", "broken lockfile"],
)
def test_an_sboms_name_that_may_be_private_needs_proof(discover, name, content):
    assert discover(SBOM).pins == {"composer/corp/auth@1.0.0"}
    assert discover({name: content}, broken=name == "composer.lock").pins == set()


def test_packagists_address_in_the_lockfile_is_proof(discover):
    files = {"composer.json": {"name": "corp/shop"}, "composer.lock": lock(package("corp/auth"))}
    assert discover(files).pins == {"composer/corp/auth@1.0.0"}


def test_a_broken_entry_is_placed(discover):
    (problem,) = discover({"composer.lock": lock({"name": "a/b"})}, broken=True).problems
    assert problem == "composer.lock:3: add the missing key `version`"
