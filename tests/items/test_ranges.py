"""A range is judged by the newest release that it allows."""

import pytest

from tests.ecosystems.composer.test_packagist import answers as packagist
from tests.items.test_changes import commit
from tests.support.ecosystems import crate, gem
from tests.support.project import DAY, by_id, unknowns
from tests.support.upstream import NPM, npm, pypi

LATER = "2026-03-11"
FLAW = {"id": "EXAMPLE-1", "summary": "A flaw.", "fixed_in": ["2.0"]}
FLAWED = pypi("wren", ["1.0", "1.1", "2.0"], advisories={"1.1": [FLAW]})
RELEASES = ["1.0.0", "1.1.0", "2.0.0"]
CHECK = "freshness check"


@pytest.fixture
def capped(project):
    project.write("requirements.txt", "wren<2")
    project.replay(CHECK, FLAWED)
    return project


@pytest.mark.parametrize(("sign", "resolved"), [("<", "1.1.0"), (">=", "2.0.0")])
@pytest.mark.parametrize(
    ("name", "text", "answers"),
    [
        ("requirements.txt", "wren%s", pypi("wren", RELEASES)),
        ("package.json", '{"dependencies": {"wren": "%s"}}', npm("wren", RELEASES)),
        ("Cargo.toml", 'dependencies.wren = "%s"', crate("wren", RELEASES)),
        ("Gemfile", "gem 'wren', '%s'", gem("wren", RELEASES)),
        ("composer.json", '{"require": {"fen/wren": "%s"}}', packagist(*RELEASES)),
    ],
)
def test_it_is_behind_only_if_it_shuts_out_the_latest(project, name, text, answers, sign, resolved):
    project.write(name, text % f"{sign}1.5")
    item = project.check(answers)
    assert (item["pinned_version"], item["range"]) == (None, f"{sign}1.5")
    assert (item["check"], item["resolved"], item["latest"]) == ("ok", resolved, "2.0.0")
    assert item["flags"] == ["newer_upstream_version"] * (sign == "<")


def test_two_ranges_of_one_package_stay_apart_and_one_warning_covers_all(project):
    project.write("requirements.txt", "wren<2")
    project.write("api/requirements.txt", "wren")
    report = project.replay(CHECK, FLAWED)
    advisories = {name: len(item["advisories"]) for name, item in by_id(report).items()}
    assert advisories == {"pkg:pypi/wren?range=<2": 1, "pkg:pypi/wren?range=*": 0}
    assert unknowns(report).count("indirect dependencies are not seen") == 1


def test_a_range_that_no_release_satisfies_is_not_fine(project):
    project.write("requirements.txt", "wren>=3")
    report = project.replay(CHECK, FLAWED)
    (item,) = report["items"]
    assert (report["exit"], item["check"], item["resolved"]) == (3, "partial", None)
    assert "no release in the range >=3" in unknowns(item)


def test_what_was_said_of_a_release_goes_when_the_range_moves_on(project):
    project.write("requirements.txt", "wren")
    first = project.check(pypi("wren", ["1.0"], yanked={"1.0": True}, advisories={"1.0": [FLAW]}))
    assert first["reasons"] == ["deprecated_upstream", "advisory"]
    info = {"2.0": {"license_expression": "GPL-3.0-only"}}
    then = project.check(pypi("wren", ["1.0", "2.0"], yanked={"1.0": True}, info=info), LATER)
    assert (then["resolved"], then["reasons"], then["license"]) == ("2.0", [], "GPL-3.0-only")
    (changed,) = project.json(f"freshness scan --since {DAY} --as-of {LATER}")["items"]
    assert "resolved: 1.0 -> 2.0" in changed["changes"]


@pytest.mark.parametrize(
    ("written", "said", "resolved", "flags"),
    [
        ("^1", {"latest": "1.0.0"}, "1.0.0", []),
        ("latest", {"latest": "1.1.0"}, "1.1.0", []),
        ("*", {"details": {"2.0.0": {"deprecated": "A broken build."}}}, "1.1.0", []),
        (
            "*",
            {"details": {"2.0.0": {"deprecated": "This package is no longer maintained."}}},
            "1.1.0",
            ["deprecated_upstream"],
        ),
    ],
)
def test_npm_prefers_its_tag_and_what_is_not_deprecated(project, written, said, resolved, flags):
    project.write("package.json", {"dependencies": {"wren": written}})
    item = project.check(npm("wren", RELEASES, **said))
    assert (item["resolved"], item["flags"]) == (resolved, flags)


@pytest.mark.parametrize("output_format", ["table", "markdown", "csv", "html", "sarif"])
def test_every_format_names_the_release(capped, output_format):
    text = capped.run(f"freshness scan --as-of {DAY} --format {output_format}").stdout
    text = " ".join(text.replace("\\", "").split())
    assert "the range gives 1.1" in text
    assert "change the range to allow 2.0" in text


def test_a_tombstone_is_for_the_release(capped):
    record = capped.json(f"freshness tombstone wren --as-of {DAY}")["tombstone"]
    assert (record["subject"], record["version"]) == ("pkg:pypi/wren", "1.1")
    hook = f"freshness scan --fail-on tombstoned --as-of {LATER}"
    assert capped.json(hook)["exit"] == 1
    capped.replay(CHECK, pypi("wren", ["1.0", "1.1", "1.2", "2.0"]), LATER)
    assert capped.json(hook)["exit"] == 0


@pytest.mark.parametrize("name", ["wren", "wren@*", "wren@1.1", "Wren?range=<2"])
def test_an_ignore_names_the_package_the_range_or_the_release(capped, name):
    assert capped.json(f"freshness scan --as-of {DAY}")["exit"] == 1
    capped.configure(f'[[ignore]]\nid = "pkg:pypi/{name}"\nreason = "later"\nuntil = 2099-01-01')
    report = capped.json(f"freshness scan --as-of {DAY}")
    assert (report["exit"], "matches no item" in unknowns(report)) == (0, False)


def test_a_baseline_does_not_hide_the_yank_of_another_release(project):
    project.write("requirements.txt", "wren")
    line = f"{CHECK} --fail-on deprecated_upstream"
    yanked = dict.fromkeys(["1.0", "1.1"], True)
    project.write("known.json", project.replay(line, pypi("wren", ["1.0"], yanked=yanked)))
    line += " --baseline known.json"
    assert project.replay(line, {})["exit"] == 0
    assert project.replay(line, pypi("wren", ["1.0", "1.1"], yanked=yanked), LATER)["exit"] == 1


@pytest.mark.parametrize(("before", "exit_code"), [("wren>=1,<2", 0), ("wren", 1)])
def test_a_changed_range_fails_on_what_it_brings(project, before, exit_code):
    project.write(".gitignore", "cassette.har\n.freshness\n")
    project.write("requirements.txt", before)
    commit(project.root)
    project.write("requirements.txt", "wren<2")
    assert project.replay(f"{CHECK} --changed-since HEAD", FLAWED)["exit"] == exit_code


def test_a_quarantined_project_is_a_finding_though_it_lists_no_release(project):
    project.write("requirements.txt", "wren")
    item = project.check(pypi("wren", [], status={"status": "quarantined"}))
    assert (item["check"], item["flags"]) == ("partial", ["deprecated_upstream"])


@pytest.mark.parametrize(("written", "check"), [("^2", "ok"), ("^1", "source_unreachable")])
def test_a_package_whose_document_is_too_large(project, monkeypatch, written, check):
    monkeypatch.setattr("fetcher.web.messages.MAX_BODY_BYTES", 2000)
    project.write("package.json", {"dependencies": {"wren": written}})
    answers = npm("wren", RELEASES, details={"1.0.0": {"readme": "x" * 2000}})
    latest = answers[f"{NPM}/wren"]["versions"]["2.0.0"]
    answers |= {f"{NPM}/wren/latest": latest, f"{NPM}/wren/2.0.0": latest}
    (item,) = project.replay(CHECK, answers)["items"]
    assert (item["check"], item["resolved"]) == (check, "2.0.0" if check == "ok" else None)


@pytest.mark.parametrize("name", ["constraints.txt", "limits.txt"])
@pytest.mark.parametrize(("wanted", "joint"), [("wren>=1", ">=1,<2"), ("wren", "<2")])
def test_a_constraint_narrows_the_range(project, name, wanted, joint):
    project.write("requirements.txt", f"{wanted}\n-c {name}\n")
    project.write(name, "wren<2\n")
    (item,) = project.replay(CHECK, FLAWED)["items"]
    assert (item["range"], item["resolved"], len(item["used_in"])) == (joint, "1.1", 2)


def test_a_constraint_of_uv_narrows_the_range(project):
    tables = 'project.dependencies = ["wren>=1"]\ntool.uv.constraint-dependencies = ["wren<2"]'
    project.write("pyproject.toml", tables)
    assert project.check(FLAWED)["resolved"] == "1.1"


@pytest.mark.parametrize(
    ("workspace", "constraint", "watched"),
    [
        ('members = ["apps/*"]', "<1.1", {"<1.1", "<1.1,<2"}),
        ('members = ["apps/*"]', "==1.0", {"1.0"}),
        ('members = ["apps/*"], exclude = ["apps/web"]', "==1.0", {"1.0", "<2"}),
        ("", "==1.0", {"1.0", "<2"}),
        ('members = ["*"]', "==1.0", {"1.0", "<2"}),
        ('members = ["apps"]', "==1.0", {"1.0", "<2"}),
        ('members = ["web"]', "==1.0", {"1.0", "<2"}),
        ('members = ["./apps/web/"]', "==1.0", {"1.0"}),
        ('members = ["apps/**"]', "==1.0", {"1.0"}),
        ('members = ["**/w?b"]', "==1.0", {"1.0"}),
    ],
)
def test_a_workspaces_constraint_holds_for_its_members(project, workspace, constraint, watched):
    root = f'constraint-dependencies = ["wren{constraint}"]\nworkspace = {{{workspace}}}'
    project.write("pyproject.toml", f"[tool.uv]\n{root}")
    project.write("apps/web/pyproject.toml", 'project.dependencies = ["wren<2"]')
    assert pins_and_ranges(project) == watched


ON_A_MAC = '; sys_platform == "darwin"'


@pytest.mark.parametrize(
    ("files", "is_covered"),
    [
        ({"requirements.txt": "wren<2\nwren==1.0"}, True),
        ({"requirements.txt": f"wren<2{ON_A_MAC}\nwren==1.0{ON_A_MAC}"}, True),
        ({"requirements.txt": f'wren<2; os_name == "nt"\nwren==1.0{ON_A_MAC}'}, False),
        ({"requirements.txt": "wren==1.0", "requirements-dev.txt": "wren<2"}, True),
        ({"requirements.txt": "wren<2", "requirements-lock.txt": f"wren==1.0{ON_A_MAC}"}, True),
        ({"requirements.txt": "wren<2\n-c more.txt", "more.txt": "wren==1.0"}, True),
        ({"requirements.txt": "wren<2", "requirements-dev.txt": "wren==1.0"}, False),
        ({"requirements.txt": "wren<2", "constraints-min.txt": "wren==1.0"}, False),
        ({"requirements.in": "wren<2", "requirements-oldest.txt": "wren==1.0"}, False),
    ],
)
def test_a_pin_stands_for_a_range_only_where_both_are_installed(project, files, is_covered):
    for name, content in files.items():
        project.write(name, content)
    assert pins_and_ranges(project) == ({"1.0"} if is_covered else {"1.0", "<2"})


OLD, NEW = '; python_version < "3.10"', '; python_version >= "3.10"'
POETRYS = ' ; python_version >= "3.9" and python_version < "3.12"'


@pytest.mark.parametrize(
    ("marker", "pins", "is_covered"),
    [
        ("", f"wren==1.0{ON_A_MAC}", False),
        ("", f"wren==1.0{OLD}", False),
        ("", f"wren==1.0{OLD}\nreedly==1.0{OLD}", False),
        ("", f"wren==1.0{OLD}\nwren==2.0{NEW}", False),
        (OLD, f"wren==1.0{NEW}", False),
        ("", 'wren==1.0; os_name ~= "nt"', False),
        ("", f"wren==1.0{NEW}", True),
        ("", f"wren==1.0{OLD}\nwren==1.1{NEW}", True),
        ("", f"wren==1.0{POETRYS}\nreedly==1.0{POETRYS}", True),
        (ON_A_MAC, "wren==1.0", True),
        (ON_A_MAC, 'wren==1.0; platform_system != "Windows"', True),
    ],
)
@pytest.mark.parametrize("name", ["pyproject.toml", "requirements-dev.txt"])
def test_pins_stand_for_a_range_if_they_hold_wherever_it_does(
    project, name, marker, pins, is_covered
):
    wanted = f"wren<2{marker}"
    project.write(name, f"project.dependencies = ['{wanted}']" if "toml" in name else wanted)
    project.write("requirements.txt", pins)
    assert ("<2" not in pins_and_ranges(project)) == is_covered


def test_a_pin_hides_no_other_range_on_the_same_line(project):
    project.write("pyproject.toml", f"project.dependencies = ['wren<2{OLD}', 'wren>=2{NEW}']")
    project.write("requirements.txt", f"wren==1.0{OLD}")
    assert pins_and_ranges(project) == {"1.0", ">=2"}


def pins_and_ranges(project):
    return {e["pinned_version"] or e["range"] for e in project.json("freshness list")["items"]}


def test_ranges_for_different_platforms_do_not_narrow_each_other(project):
    project.write("requirements.txt", 'wren<2; os_name=="nt"\nwren>=2; os_name!="nt"\nwren!=1.1')
    report = project.replay(CHECK, FLAWED)
    resolved = {item["range"]: item["resolved"] for item in report["items"]}
    assert resolved == {"!=1.1,<2": "1.0", "!=1.1,>=2": "2.0", "!=1.1": "2.0"}


WORKSPACE = '[tool.uv]\nworkspace.members = ["apps/*"]\nconstraint-dependencies = ["wren{}"]'
CORP = "https://corp.example/simple"


@pytest.mark.parametrize("constraint", ["==1.0", "<2"])
@pytest.mark.parametrize(
    ("origin", "kind"),
    [
        (
            f'sources.wren.index = "c"\nindex = [{{name="c", url="{CORP}", explicit=true}}]',
            "private",
        ),
        (f'index = [{{url = "{CORP}"}}]', "private"),
        ('sources.wren.git = "ssh://git@git.example/wren"', "unsupported"),
        ('sources.wren.path = "../../wren"', "own"),
    ],
)
def test_a_constraint_keeps_the_origin_that_a_member_gives(project, constraint, origin, kind):
    project.write("pyproject.toml", WORKSPACE.format(constraint))
    member = f'project.dependencies = ["wren>=1"]\n[tool.uv]\n{origin}'
    project.write("apps/web/pyproject.toml", member)
    report = project.json("freshness list")
    assert (report["items"], {each["kind"] for each in report["skipped"]}) == ([], {kind})


def test_a_broken_member_leaves_the_constraint_watched(project):
    project.write("pyproject.toml", WORKSPACE.format("==1.0"))
    project.write("apps/web/pyproject.toml", "[project")
    assert pins_and_ranges(project) == {"1.0"}


def test_a_range_beside_a_pin_still_shows_its_name_to_be_private(project):
    project.write("requirements.txt", f"wren>=1\n    # from {CORP}\nwren==1.0")
    assert pins_and_ranges(project) == set()


def test_a_pin_from_the_index_hides_no_range_from_git(project):
    source = 'tool.uv.sources.wren.git = "https://git.example/wren"'
    project.write("pyproject.toml", f'project.dependencies = ["wren>=1"]\n{source}')
    project.write("requirements.txt", "wren==1.0")
    assert [e["reason"] for e in project.json("freshness list")["skipped"]] == ["comes from git"]
