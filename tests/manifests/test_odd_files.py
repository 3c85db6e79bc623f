"""Files that are damaged, or shaped to be slow. A slow one would not end if its fault came back."""

import json
from pathlib import Path

import pytest

from tests.manifests.test_sboms import cyclonedx
from tests.support.project import unknowns

BOM = cyclonedx({"purl": "pkg:pypi/lark@1"})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package-lock.json", r'{"lockfileVersion": 3, "packages": {"a\ud800": {}}}'),
        ("package-lock.json", r'{"lockfileVersion": 3, "packages": {"a\ud800": 3}}'),
        ("Pipfile.lock", r'{"default": {"lark": {"version": "==1\ud800"}}}'),
    ],
)
def test_half_a_surrogate_pair_makes_only_its_file_unread(project, name, text):
    project.write(name, text)
    project.write("requirements.txt", "wren==1")
    report = project.json("freshness list")
    assert (report["exit"], [item["id"] for item in report["items"]]) == (3, ["pkg:pypi/wren@1"])
    assert name in unknowns(report)


def test_json_that_cannot_be_opened_may_be_an_sbom(project, discover, monkeypatch):
    def refuse(path, *arguments, real=Path.open, **keys):
        if path.suffix == ".json":
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments, **keys)

    project.write("inventory.json", BOM)
    monkeypatch.setattr(Path, "open", refuse)
    found = discover({}, broken=True)
    assert found.problems == ["inventory.json: cannot be read: Permission denied"]


def test_an_sbom_that_is_cut_short_or_gone_is_reported(project, discover):
    (project.root / "sbom.json").symlink_to("gone")
    cut, gone = discover({"inventory.json": json.dumps(BOM)[:-5]}, broken=True).problems
    assert cut.startswith("inventory.json:1:")
    assert gone.startswith("sbom.json: cannot be read")


def test_an_sbom_in_a_wrapping_is_listed_as_skipped(discover):
    found = discover({"attestation.json": {"predicate": BOM}})
    assert "a form that is not read" in found.skipped["attestation.json"]


def test_a_named_sbom_is_searched_whole_for_its_keys(project, discover):
    project.configure('manifests = ["inventory.json"]')
    padded = {"$schema": "x" * 5000, **BOM, "z": "x" * 5000}
    assert discover({"inventory.json": padded}).pins == {"pypi/lark@1"}


def test_a_last_instruction_that_ends_in_the_escape_counts(discover):
    found = discover({"Dockerfile": "FROM acme/a:1\nFROM acme/b:2 \\\n"})
    assert found.pins == {"docker/acme/a@1", "docker/acme/b@2"}


def test_gems_of_an_unknown_source_are_listed_as_skipped(discover):
    found = discover({"Gemfile.lock": "VAULT\n  specs:\n    lark (1.0)\n\nDEPENDENCIES\n  lark\n"})
    assert list(found.skipped) == ["lark"]


def test_a_file_at_a_malformed_address_is_from_another_index(discover):
    package = '{ name = "lark", version = "1", sdist = { url = "https://[x]/lark.zip" } }'
    found = discover({"pylock.toml": f'lock-version = "1.0"\npackages = [{package}]'})
    assert "another index" in found.skipped["lark"]


def test_an_ignore_rule_with_many_stars(discover):
    name = "a" * 60
    files = {f"{name}{end}/requirements.txt": f"lark{end}==1" for end in "bc"}
    assert discover(files | {".gitignore": "*a" * 25 + "*b"}).pins == {"pypi/larkc@1"}


@pytest.mark.parametrize(
    ("name", "text", "pin"),
    [
        (
            "build.gradle",
            "dependencies {\napi 'g:oak:1'\nnote " + "a" * 10**5 + "\n}",
            "maven/g/oak@1",
        ),
        (
            "build.gradle",
            "plugins { id 'oak' version '1'" + " " * 10**5 + "apply false }",
            "maven/oak/oak.gradle.plugin@1",
        ),
        (
            "main.tf",
            'module "a" {\nsource = "a/b/c"\nversion' + " " * 10**5 + '= "1.0.0"\n}',
            "terraform/a/b/c@1.0.0",
        ),
    ],
    ids=["word", "plugin", "hcl"],
)
def test_a_very_long_word_or_gap_is_read_like_a_short_one(discover, name, text, pin):
    assert discover({name: text}).pins == {pin}
