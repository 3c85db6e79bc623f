"""A run passes only if what the project declares was checked, or was left out on purpose."""

import json

import pytest

from tests.support.project import DAY, by_id, unknowns
from tests.support.upstream import pypi

PRIVATE = "--index-url https://corp.example/simple\n"
QUILLFEN = pypi("quillfen", ["1.0"])


def kinds(entries):
    return {each.get("name") or each["item"]: each["kind"] for each in entries}


def test_a_run_that_watches_nothing_is_incomplete(project):
    report = project.replay("freshness check", {})
    assert (report["exit"], [e["kind"] for e in report["unknowns"]]) == (3, ["nothing_watched"])


def test_each_skip_has_a_kind_and_the_headline_counts_three(project):
    project.configure('exclude = ["pkg:pypi/reedly"]')
    lines = (
        "quillfen==1.0",
        "reedly==1",
        "wren==${V}",
        "kit @ git+https://git.example/kit",
        "-e .",
    )
    project.write("requirements.txt", "\n".join(lines))
    report = project.replay("freshness check", QUILLFEN)
    assert sorted(kinds(report["skipped"]).values()) == [
        "excluded",
        "own",
        "unresolved",
        "unsupported",
    ]
    assert report["coverage"] == {"watched": 1, "private": 0, "unresolved": 1, "unsupported": 1}
    table = " ".join(project.run(f"freshness scan --as-of {DAY}").stdout.split())
    assert (report["exit"], "not covered: 1 unresolved, 1 unsupported" in table) == (0, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("api/requirements.txt", f"{PRIVATE}corp-auth==1"),
        ("app/build.sbt", 'libraryDependencies += "g" % "a" % "1"'),
        ("web/package.json", '{"dependencies": {"wren": "github:fen/wren"}}'),
        ("ios/Podfile.lock", "PODS:\n  - Wren (1.0)"),
        ("infra/main.tf.json", '{"module": {}}'),
        ("api/packages.config", "<packages/>"),
        ("api/Pipfile", "[packages]"),
        ("odd [1]/mix.lock", "%{}"),
    ],
)
def test_a_file_of_which_nothing_is_checked_fails_until_the_advised_line_is_set(
    project, name, text
):
    project.write("requirements.txt", "quillfen==1.0")
    project.write(name, text)
    report = project.replay("freshness check", QUILLFEN)
    assert (report["exit"], kinds(report["unknowns"])) == (3, {name: "not_covered"})
    project.configure(unknowns(report).partition("To go without it, set ")[2])
    report = project.json(f"freshness scan --as-of {DAY}")
    assert (report["exit"], kinds(report["skipped"])) == (0, {name: "excluded"})


def test_init_writes_the_lines_that_settle_it(project):
    (project.root / "freshness.toml").unlink()
    project.write("requirements.txt", "quillfen==1.0")
    project.write("api/requirements.txt", f"{PRIVATE}corp-auth==1")
    project.write("mix.lock", "{}")
    project.run("freshness init")
    assert project.json("freshness list")["unknowns"] == []
    assert "# index_aliases.pypi = [" in (project.root / "freshness.toml").read_text()


def test_exclude_paths_are_gitignore_patterns_and_spare_a_broken_file(project):
    project.configure('exclude_paths = ["old/*", "!old/requirements.txt", "*.lock"]')
    project.write("old/requirements.txt", "quillfen==1.0")
    project.write("old/constraints.txt", "reedly==1.0")
    project.write("deep/er/uv.lock", "broken")
    report = project.json("freshness list")
    assert (list(by_id(report)), report["unknowns"]) == (["pkg:pypi/quillfen@1.0"], [])


@pytest.mark.parametrize("line", ['exclude = ["pkg:pypi/quilfen"]', 'exclude_paths = ["olde/"]'])
def test_a_pattern_that_matches_nothing_is_warned_of(project, line):
    project.configure(line)
    project.write("requirements.txt", "quillfen==1.0")
    report = project.replay("freshness check", QUILLFEN)
    assert (report["exit"], kinds(report["unknowns"])) == (0, {"freshness.toml": "remark"})
    assert "matches no" in unknowns(report)


@pytest.fixture
def forbidding(project):
    project.write("requirements.txt", "dashwick==1.0")
    project.replay("freshness check", pypi("dashwick", ["1.0", "1.1"], advisories={"1.0": [FLAW]}))
    assert project.run(f"freshness tombstone dashwick --as-of {DAY}").exit_code == 0
    project.ledger.unlink()
    project.write("requirements.txt", "dashwick==1.1")
    return project


FLAW = {"id": "EXAMPLE-1", "summary": "A flaw.", "fixed_in": ["1.1"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "dashwick==VERSION\n= broken"),
        ("requirements.txt", f"{PRIVATE}dashwick==VERSION"),
        ("requirements.txt", "-r missing.txt\nDashwick==VERSION"),
        ("uv.lock", '<<<<<<< ours\n[[package]]\nname = "dashwick"\nversion = "VERSION"'),
        ("uv.lock", 'version = 99\n[[package]]\nname = "dashwick"\nversion = "VERSION"'),
        ("requirements.txt", "-i https://download.pytorch.org/whl/cpu\ndashwick==VERSION"),
        ("environment.yml", "dependencies:\n  - pip: [dashwick==VERSION]"),
        ("pdm.lock", '[[package]]\nname = "dashwick"\nversion = "VERSION"'),
    ],
)
@pytest.mark.parametrize(("version", "code"), [("1.0", 1), ("1.1", 0)])
def test_the_hook_refuses_a_tombstoned_pin_whatever_else_is_wrong(
    forbidding, name, text, version, code
):
    forbidding.write(name, text.replace("VERSION", version))
    assert forbidding.run("freshness scan --fail-on tombstoned").exit_code == code


def test_a_tombstoned_pin_under_a_private_index_is_refused_and_sent_nowhere(
    forbidding, monkeypatch
):
    monkeypatch.setenv("PIP_INDEX_URL", "https://corp.example/simple")
    forbidding.write("requirements.txt", "dashwick==1.0")
    assert forbidding.run("freshness scan --fail-on tombstoned").exit_code == 1
    assert (
        json.loads(forbidding.run("freshness check --dry-run --format json").stdout)["hosts"] == []
    )


@pytest.mark.parametrize("lines", ["dashwick\n  - wren=1.0", "dashwick>1.0", "acme/dashwick=1.0"])
def test_the_hook_takes_no_other_version_for_the_pins(forbidding, lines):
    forbidding.write("conda-lock.yml", f"dependencies:\n  - {lines}")
    assert forbidding.run("freshness scan --fail-on tombstoned").exit_code == 0


def test_the_hook_looks_into_what_a_broken_file_includes(forbidding):
    forbidding.write("requirements.txt", "-r base.txt\n-r missing.txt")
    forbidding.write("base.txt", "dashwick==1.0")
    assert forbidding.run("freshness scan --fail-on tombstoned").exit_code == 1


def test_init_does_not_switch_the_hook_off(forbidding):
    (forbidding.root / "freshness.toml").unlink()
    forbidding.write("requirements.txt", f"{PRIVATE}dashwick==1.0")
    forbidding.run("freshness init")
    assert forbidding.run("freshness scan --fail-on tombstoned").exit_code == 1


def test_init_excludes_nothing_for_one_machines_index(project, monkeypatch):
    (project.root / "freshness.toml").unlink()
    project.write("requirements.txt", "quillfen==1.0")
    monkeypatch.setenv("PIP_INDEX_URL", "https://corp.example/simple")
    project.run("freshness init")
    monkeypatch.delenv("PIP_INDEX_URL")
    assert list(by_id(project.json("freshness list"))) == ["pkg:pypi/quillfen@1.0"]


@pytest.mark.parametrize(("members", "unlocked"), [({}, ["web/package.json:1"]), ({"web": {}}, [])])
def test_a_lockfile_above_speaks_only_for_its_members(project, members, unlocked):
    project.write("requirements.txt", "quillfen==1.0")
    project.write("package-lock.json", {"lockfileVersion": 3, "packages": {"": {}, **members}})
    project.write("web/package.json", {"dependencies": {"wren": "1.0.0"}})
    assert list(kinds(project.json("freshness list")["unknowns"])) == unlocked


def test_a_line_pasted_under_a_table_is_told_where_it_belongs(project):
    project.write("freshness.toml", '[check]\nexclude_paths = ["old/"]')
    assert "above the first [table]" in project.refuses("freshness list")


def listed(project, files, options=""):
    for name, text in {"requirements.txt": "quillfen==1.0", **files}.items():
        project.write(name, text)
    return project.json(f"freshness list {options}")


def ids(report):
    return {each["id"] for each in report["items"]} - {"pkg:pypi/quillfen@1.0"}


def test_one_line_leaves_out_test_data_whatever_it_holds(project):
    files = {
        "broken/main.tf": "resource {",
        "future/package-lock.json": '{"lockfileVersion": 99}',
        "old/requirements.txt": "reedly==0.1\nwren>=1",
        "unread/build.sbt": 'libraryDependencies += "g" % "a" % "1"',
    }
    project.configure('exclude_paths = ["testdata/"]')
    listed(project, {f"a/testdata/{name}": text for name, text in files.items()})
    report = project.replay("freshness check", QUILLFEN)
    assert (report["exit"], ids(report), report["unknowns"]) == (0, set(), [])


def workflow(inputs):
    steps = f"[{{uses: ./set-up, with: {{{inputs}}}}}]"
    return {".github/workflows/a.yml": f"jobs: {{a: {{runs-on: ubuntu-latest, steps: {steps}}}}}"}


GO_MOD = {"go.mod": "module shop.example/a\ngo 1.22\n"}


def test_the_go_line_is_watched_where_ci_installs_it(project):
    files = GO_MOD | workflow("go-version-file: './go.mod'")
    files["b/go.mod"] = "module shop.example/b\ngo 1.16\n"
    assert ids(listed(project, files)) == {"pkg:generic/golang@1.22"}


def test_with_nothing_watched_the_list_does_not_point_to_itself(project):
    for expected in ("no pin or model id was found", "all that was found is skipped"):
        said = " ".join(project.run("freshness list").stdout.split())
        assert (expected in said, "freshness list" in said) == (True, False)
        project.write("requirements.txt", "-e .")


NODE = {".tool-versions": "node 22.1.0", ".node-version": "22.1.0"}


@pytest.mark.parametrize("name", ["node", "nodejs", "node@22.*", "nodejs@22.1.0"])
def test_one_exclude_covers_both_spellings_of_a_runtime(project, name):
    assert len(ids(listed(project, NODE))) == 2
    project.configure(f'exclude = ["pkg:generic/{name}"]')
    assert not ids(listed(project, NODE))


def test_a_file_that_is_left_out_is_named_once(project):
    project.configure('exclude_paths = ["old/"]')
    listed(project, {"old/requirements.txt": "reedly==0.1"})
    assert project.run("freshness list").stdout.count("old/requirements.txt") == 1
