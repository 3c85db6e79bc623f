import subprocess

import pytest

from tests.support.project import DAY, Project, by_id, values
from tests.support.upstream import pypi


def git(folder, *arguments):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    subprocess.run(["git", "-C", folder, *author, *arguments], check=True, capture_output=True)


def commit(folder):
    git(folder, "init")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Pins")


@pytest.mark.parametrize("is_below_the_top", [False, True])
def test_only_changed_pins_are_read_and_judged(project, is_below_the_top):
    project.write("requirements.txt", "-r more.in\nquillfen==1.0\nreedly==1.0")
    project.write("more.in", "dashwick==1.0")
    project.write("app.py", "model = 'gpt-4'")
    commit(project.root.parent if is_below_the_top else project.root)
    project.write("requirements.txt", "-r more.in\nquillfen==1.1")
    project.write("web/requirements.txt", "reedly==1.0")
    answers = pypi("quillfen", ["1.1"], yanked={"1.1": True})
    report = project.replay("freshness check --changed-since HEAD", answers)
    assert (list(by_id(report)), report["unchanged"]) == (["pkg:pypi/quillfen@1.1"], 3)
    assert (report["exit"], report["fetches"]["made"]) == (1, 2)


def test_no_change_passes_and_an_old_manifest_that_is_broken_vouches_for_nothing(project):
    project.write("requirements.txt", "quillfen==1.0\n= broken")
    commit(project.root)
    project.write("requirements.txt", "quillfen==1.0")
    assert project.replay("freshness check --changed-since HEAD", {})["exit"] == 3
    commit(project.root)
    result = project.run("freshness check --changed-since HEAD")
    assert (result.exit_code, "Unchanged, and left out: 1 item." in result.stdout) == (0, True)


@pytest.mark.parametrize("revision", ["nowhere", "--output=x", ""])
def test_a_revision_that_is_not_there(project, revision):
    commit(project.root)
    assert "cannot be read" in project.refuses("freshness check", f"--changed-since={revision}")


@pytest.fixture
def twice(example: Project):
    for day in ("2026-11-02", "2026-12-01"):
        example.run(f"freshness check --replay cassette.har --as-of {day}")
        example.run(f"scores refresh --replay cassette.har --as-of {day}")
    return example


def test_items_since_a_date(twice):
    report = twice.json("freshness scan --since 2026-11-02 --as-of 2026-12-01")
    assert by_id(report)["model:larkworks/lark-2"]["changes"] == [
        "action: none -> replace",
        "end: none -> 2027-02-23",
        "new: deprecated_upstream",
        "new: replacement lark-3",
    ]
    assert "pkg:npm/fernlatch@5.0.2" not in by_id(report)
    quiet_day = twice.json("freshness scan --since 2026-12-01 --as-of 2026-12-02")
    changes = {each["id"]: each["changes"] for each in quiet_day["items"]}
    assert (changes, quiet_day["exit"]) == ({"pkg:pypi/tarnwell@3.2.0": ["not read"]}, 3)
    table = twice.run("freshness scan --since 2026-12-01 --as-of 2026-12-02").stdout
    assert "0 changed items, 1 not read" in table
    assert "give an earlier date" in twice.refuses(
        f"freshness scan --since 2026-12-01 --as-of {DAY}"
    )


def test_what_was_never_read_is_not_unchanged(example):
    report = example.json("freshness scan --since 2026-11-02 --as-of 2026-12-01")
    assert (report["exit"], report["unchanged"]) == (3, 0)


def test_scores_since_a_date_keep_their_rank_among_all(twice):
    everything = twice.json("scores flag --as-of 2026-12-01")
    report = twice.json("scores flag --since 2026-11-02 --as-of 2026-12-01")
    assert 0 < len(values(report)) < len(values(everything))
    ranks = {each["id"]: each["rank"] for each in everything["scores"]}
    assert all(each["rank"] == ranks[each["id"]] for each in report["scores"])
    changes = {change for each in report["scores"] for change in each["changes"]}
    assert {"new", "left the board"} < changes
    assert "CHANGED SINCE" in twice.run("scores flag --since 2026-11-02").stdout
