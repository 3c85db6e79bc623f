"""A subfolder with no settings sends no name that the project around it keeps at home."""

import pytest

from tests.items.test_changes import commit
from tests.support.project import Project, by_id
from tests.support.upstream import pypi

SECRET = 'exclude = ["pkg:pypi/secret"]'


@pytest.fixture
def inner(project):
    project.configure(SECRET, '[[watch]]\nidentity = "pkg:pypi/other"\nkind = "package"')
    project.write(".gitignore", "cassette.har\n.freshness\n")
    project.write("app/requirements.txt", "quillfen==1.0\nsecret==1.0")
    return Project(project.root / "app")


def test_it_takes_what_is_excluded_and_the_indexes_but_nothing_that_is_watched(project, inner):
    commit(project.root)
    report = inner.replay("freshness check", pypi("quillfen", ["1.0"]))
    assert (list(by_id(report)), report["exit"]) == (["pkg:pypi/quillfen@1.0"], 0)


def test_settings_of_its_own_replace_those(project, inner):
    commit(project.root)
    inner.write("freshness.toml", "")
    assert "pkg:pypi/secret@1.0" in by_id(inner.json("freshness list"))


def test_a_file_outside_any_repository_is_not_its_own(inner):
    assert "pkg:pypi/secret@1.0" in by_id(inner.json("freshness list"))


def test_a_change_cannot_switch_off_its_check_from_above(project, inner):
    commit(project.root)
    project.configure('exclude = ["pkg:pypi/secret", "pkg:pypi/reedly"]')
    inner.write("requirements.txt", "quillfen==1.0\nsecret==2.0\nreedly==1.0")
    line, yanked = (
        "freshness check --changed-since HEAD",
        pypi("reedly", ["1.0"], yanked={"1.0": True}),
    )
    report = inner.replay(line, yanked)
    assert (list(by_id(report)), report["exit"]) == (["pkg:pypi/reedly@1.0"], 1)
    assert inner.replay(f"{line} --trust-new-settings", yanked)["exit"] == 0
