"""`--changed-since` fails on what a change brings, and on nothing else."""

import pytest

from tests.items.test_changes import commit, git
from tests.support.pages import PAGE, table
from tests.support.project import DAY, by_id, unknowns
from tests.support.upstream import Answer, deps_dev, npm, osv, pypi

CHECK = "freshness check --changed-since HEAD"
OLD, NEW = ({"id": f"EXAMPLE-{n}", "summary": "A flaw.", "fixed_in": []} for n in (1, 2))
CRATES_IO = 'source = "registry+https://github.com/rust-lang/crates.io-index"'
YANKED = pypi("reedly", ["1.0"], yanked={"1.0": True})


@pytest.fixture
def based(project):
    project.write(".gitignore", "cassette.har\n.freshness\n")
    project.write("requirements.txt", "quillfen==1.0")
    commit(project.root)
    return project


@pytest.mark.parametrize(
    "setting",
    [
        'exclude = ["pkg:pypi/reedly"]',
        'exclude_paths = ["requirements.txt"]',
        "manifests = []",
        '[check]\nfail_on = ["tombstone"]',
        '[[ignore]]\nid = "pkg:pypi/reedly"\nreason = "later"\nuntil = 2099-01-01',
    ],
)
def test_a_change_cannot_switch_off_its_own_check(based, setting):
    based.configure(setting)
    based.write("requirements.txt", "quillfen==1.0\nreedly==1.0")
    report = based.replay(CHECK, YANKED)
    assert (report["exit"], "this change edits it" in unknowns(report)) == (1, True)
    assert based.replay(f"{CHECK} --trust-new-settings", YANKED)["exit"] == 0


def test_nor_with_a_baseline_or_a_gitignore_of_its_own(based):
    based.write("known.json", based.replay("freshness check", pypi("quillfen", ["1.0"])))
    commit(based.root)
    based.write("new/requirements.txt", "reedly==1.0")
    git(based.root, "add", "new")
    based.write("known.json", based.replay("freshness check", YANKED))
    based.write("new/.gitignore", "*")
    assert based.replay(f"{CHECK} --baseline known.json", YANKED)["exit"] == 1


def test_nor_by_deleting_a_tombstone(based):
    based.replay("freshness check", pypi("quillfen", ["1.0", "1.1"], advisories={"1.0": [OLD]}))
    based.run(f"freshness tombstone quillfen --as-of {DAY}")
    based.write("requirements.txt", "quillfen==1.1")
    commit(based.root)
    (based.root / "freshness-tombstones.jsonl").unlink()
    based.write("requirements.txt", "quillfen==1.0")
    assert based.replay(f"{CHECK} --fail-on tombstoned", {})["exit"] == 1


@pytest.mark.parametrize(("advisories", "code"), [([OLD], 0), ([OLD, NEW], 1)])
def test_an_upgrade_fails_only_on_what_the_earlier_version_lacked(based, advisories, code):
    based.write("requirements.txt", "quillfen==1.1")
    answers = pypi("quillfen", ["1.0", "1.1"], advisories={"1.0": [OLD], "1.1": advisories})
    report = based.replay(CHECK, answers)
    (item,) = report["items"]
    assert (report["exit"], item["muted"][0]["by"]) == (code, "earlier_version")


@pytest.mark.parametrize(
    ("after", "code"),
    [
        pytest.param({"api": "1.0", "old": "1.0"}, 1, id="to what another file has"),
        pytest.param({"moved": "1.0", "old": "1.0"}, 1, id="and to another folder"),
        pytest.param({"api": "1.1", "old": "2.0"}, 1, id="while the other is mended"),
        pytest.param({"api": "1.1", "old": "1.1"}, 1, id="both"),
        pytest.param({"api": "2.0", "old": "1.1"}, 0, id="only the flawed one"),
        pytest.param({"api": "2.0", "moved": "1.1"}, 0, id="only that, to another folder"),
        pytest.param({"a": "2.0", "b": "1.0"}, 0, id="only the folders"),
        pytest.param({"api": "2.0", "old": "1.0", "new": "1.0"}, 0, id="a second use"),
    ],
)
def test_each_file_is_compared_with_its_own_earlier_version(project, after, code):
    for folder, version in {"api": "2.0", "old": "1.0"}.items():
        project.write(f"{folder}/requirements.txt", f"quillfen=={version}")
    commit(project.root)
    git(project.root, "rm", "-r", "api", "old")
    for folder, version in after.items():
        project.write(f"{folder}/requirements.txt", f"quillfen=={version}")
    answers = pypi("quillfen", ["1.0", "1.1", "2.0"], advisories={"1.0": [OLD], "1.1": [OLD]})
    assert project.replay(CHECK, answers)["exit"] == code


def test_a_second_use_is_no_move_if_the_file_that_dropped_another_version_remains(project):
    project.write("api/requirements.txt", "quillfen==2.0")
    project.write("old/requirements.txt", "quillfen==1.0")
    commit(project.root)
    project.write("api/requirements.txt", "")
    project.write("new/requirements.txt", "quillfen==1.0")
    answers = pypi("quillfen", ["1.0", "2.0"], advisories={"1.0": [OLD]})
    assert project.replay(CHECK, answers)["exit"] == 0


def oakpipe():
    """Only 2.0.0 is free of the advisory."""
    releases = ["0.9.0", "1.0.0", "1.1.0", "2.0.0"]
    flawed = {each: ["EXAMPLE-1"] for each in releases[:-1]}
    return (
        npm("oakpipe", releases)
        | deps_dev("npm", "oakpipe", releases, advisories=flawed)
        | osv("EXAMPLE-1", "npm", "oakpipe", "introduced:0 fixed:2.0.0")
    )


def write_workspace(project, members):
    root = {"name": "root", "workspaces": list(members)}
    packages = {"": root}
    for name, version in members.items():
        packages[name] = {"name": name, "dependencies": {"oakpipe": version}}
        packages[f"{name}/node_modules/oakpipe"] = {"version": version}
        project.write(f"{name}/package.json", packages[name])
    project.write("package.json", root)
    project.write("package-lock.json", {"lockfileVersion": 3, "packages": packages})


@pytest.mark.parametrize(
    ("after", "code"),
    [
        pytest.param({"api": "1.0.0", "old": "1.0.0"}, 1, id="to what another member has"),
        pytest.param({"api": "1.1.0", "old": "2.0.0"}, 1, id="while the other is mended"),
        pytest.param({"api": "1.1.0", "old": "1.1.0"}, 1, id="both"),
        pytest.param({"api": "2.0.0", "old": "1.1.0"}, 0, id="only the flawed one"),
        pytest.param({"api": "2.0.0", "old": "1.0.0", "new": "1.0.0"}, 0, id="a second use"),
    ],
)
def test_so_is_each_member_of_a_workspace(project, after, code):
    write_workspace(project, {"api": "2.0.0", "old": "1.0.0"})
    commit(project.root)
    write_workspace(project, after)
    assert project.replay(CHECK, oakpipe())["exit"] == code


@pytest.mark.parametrize(
    ("api", "tools", "code"),
    [
        pytest.param(("1.1.0", "1.1.0"), ("1.0.0", "1.1.0"), 0, id="aligned with production"),
        pytest.param(("1.0.0", "1.1.0"), ("0.9.0", "1.1.0"), 0, id="both"),
        pytest.param(("2.0.0", "1.1.0"), ("1.1.0", "1.1.0"), 1, id="into production"),
        pytest.param(("2.0.0", "1.1.0"), ("1.0.0", "1.1.0"), 1, id="both, into production"),
        pytest.param(("1.1.0", "1.1.0"), ("2.0.0", "1.1.0"), 1, id="into development"),
    ],
)
def test_a_use_for_development_is_compared_with_its_own_earlier_version(project, api, tools, code):
    def write(side):
        project.write("api/package.json", {"dependencies": {"oakpipe": api[side]}})
        project.write("tools/package.json", {"devDependencies": {"oakpipe": tools[side]}})

    write(0)
    commit(project.root)
    write(1)
    assert project.replay(CHECK, oakpipe())["exit"] == code


def test_an_outage_that_hides_both_versions_does_not_pass_an_upgrade(based):
    based.write("requirements.txt", "quillfen==1.1")
    answers = pypi("quillfen", ["1.0", "1.1"])
    answers |= {url: Answer("", status=403) for url in answers if url.endswith("/json")}
    report = based.replay(CHECK, answers)
    assert (report["exit"], report["items"][0]["check"]) == (3, "partial")


@pytest.mark.parametrize("name", ["uv.lock", "mix.lock"])
def test_a_file_that_cannot_be_checked_blocks_only_the_change_that_touches_it(based, name):
    based.write(name, "broken")
    assert based.replay(CHECK, {})["exit"] == 3
    commit(based.root)
    based.write("README.md", "More words.")
    assert based.replay(CHECK, {})["exit"] == 0
    based.write(name, "broken otherwise")
    assert based.replay(CHECK, {})["exit"] == 3


def test_a_first_use_outside_development_is_a_change(project):
    provider = f'name = "larkworks"\nid_patterns = ["lark-*"]\ndeprecation_page = "{PAGE}"'
    project.configure(f"[[provider]]\n{provider}")
    project.write("tests/test_app.py", 'ask(model="lark-2")')
    project.write("app.py", "")
    commit(project.root)
    answers = {PAGE: table("Model | Status | Retirement date", "lark-2 | Retired | 2020-01-05")}
    project.write("tests/test_more.py", 'ask(model="lark-2")')
    assert project.replay(CHECK, answers)["exit"] == 0
    project.write("app.py", 'ask(model="lark-2")')
    assert project.replay(CHECK, answers)["exit"] == 1


def test_a_branch_that_is_behind_is_judged_from_where_it_forked(based):
    git(based.root, "branch", "behind")
    git(based.root, "switch", "-c", "ahead")
    based.write("requirements.txt", "quillfen==1.1")
    commit(based.root)
    git(based.root, "switch", "behind")
    report = based.replay("freshness check --changed-since ahead", {})
    assert (by_id(report), report["exit"]) == ({}, 0)


def test_trust_goes_with_a_base(project):
    assert "goes with --changed-since" in project.refuses("freshness check --trust-new-settings")


def test_moving_a_named_manifest_does_not_hide_it(based):
    based.configure('manifests = ["requirements.txt"]')
    commit(based.root)
    (based.root / "requirements.txt").unlink()
    based.write("pins/all.txt", "quillfen==1.0\nreedly==1.0")
    based.configure('manifests = ["pins/all.txt"]')
    report = based.replay(CHECK, YANKED)
    assert (list(by_id(report)), report["exit"]) == (["pkg:pypi/reedly@1.0"], 1)


def test_an_edit_to_what_a_broken_file_includes_is_a_change(based):
    based.write("requirements.txt", "-r base.txt\n= broken")
    based.write("base.txt", "quillfen==1.0")
    commit(based.root)
    based.write("base.txt", "reedly==1.0")
    assert based.replay(CHECK, {})["exit"] == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mix.lock", "{}"),
        ("uv.lock", "version = 99"),
        ("Cargo.lock", 'version = 3\n[[package]]\nname = "wren"\nversion = "1.0.0"\n' + CRATES_IO),
    ],
    ids=["unsupported", "of an unknown version", "large"],
)
def test_moving_a_file_brings_nothing(based, name, text):
    based.write(f"old/{name}", text + "\n" * 300_000)
    commit(based.root)
    git(based.root, "mv", "old", "new")
    assert based.replay(CHECK, {})["exit"] == 0


def test_a_submodule_is_compared_with_its_commit_in_the_base(based):
    based.write("kit/requirements.txt", "reedly==1.0")
    commit(based.root / "kit")
    commit(based.root)
    assert based.replay(CHECK, YANKED)["exit"] == 0
