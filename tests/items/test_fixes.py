"""`fix`, `via` and `behind`, from a project's files and upstream's answers to the report."""

from urllib.parse import quote

import pytest

from fetcher.sources.remedy import MOST_RELEASES
from fetcher.web import messages
from tests.support.ecosystems import crate, gem, go_module, registration
from tests.support.project import DAY, by_id, unknowns
from tests.support.upstream import DEPS_DEV, NPM, Answer, deps_dev, npm, osv, pypi, watch

RELEASES = ["2.0.0", "2.0.1", "2.0.2", "2.1.0", "3.0.0"]
ZELKOVA = "pkg:npm/zelkova@2.0.0"
AT_DEPS_DEV = f"{DEPS_DEV}/v3/systems/npm/packages/zelkova/versions"
BUSL = {"license": "BUSL-1.1"}


def zelkova(*spans, releases=RELEASES, **more):
    """Each span is the releases that one advisory affects, and its record's events."""
    listed = {v: [f"GHSA-{n}" for n, (on, _) in enumerate(spans) if v in on] for v in releases}
    answers = npm("zelkova", releases, **more)
    for number, (_, events) in enumerate(spans):
        answers |= osv(f"GHSA-{number}", "npm", "zelkova", events, summary="Bad input")
    return answers | deps_dev("npm", "zelkova", releases, advisories=listed)


FIXED_NEXT = (["2.0.0"], "introduced:0 fixed:2.0.1")


def lock(project, own=None, of_aspen=None, path="package-lock.json"):
    asks = {"aspen": "^1.0.0"} | ({"zelkova": own} if own else {})
    packages = {
        "": {"dependencies": asks},
        "node_modules/aspen": {
            "version": "1.0.0",
            "dependencies": {"zelkova": of_aspen} if of_aspen else {},
        },
        "node_modules/zelkova": {"version": "2.0.0"},
    }
    project.configure()
    project.write(path, {"lockfileVersion": 3, "packages": packages})


def checked(project, answers, day=DAY):
    report = project.replay("freshness check", npm("aspen", ["1.0.0"]) | answers, day)
    return by_id(report)[ZELKOVA]


@pytest.mark.parametrize(
    ("spans", "details", "to"),
    [
        ([FIXED_NEXT], {}, "2.0.1"),
        ([FIXED_NEXT, (["2.0.1", "2.0.2"], "introduced:2.0.1 fixed:2.1.0")], {}, "2.1.0"),
        ([(RELEASES[:2], "introduced:0 last_affected:2.0.1")], {}, "2.0.2"),
        ([FIXED_NEXT], {"2.0.1": {"deprecated": "Published by mistake"}}, "2.0.2"),
        ([], {"2.0.0": {"deprecated": "Published by mistake"}}, "2.0.1"),
        ([FIXED_NEXT], {"2.0.1": BUSL, "2.0.2": BUSL}, "2.1.0"),
        ([FIXED_NEXT], {"2.0.1": {"license": None}}, "2.0.2"),
        ([(RELEASES, "introduced:0")], {}, None),
        ([], {}, "3.0.0"),
        ([], {"3.0.0": BUSL}, None),
    ],
)
def test_the_fix(project, spans, details, to):
    lock(project, own="^2.0.0")
    item = checked(project, zelkova(*spans, details=details))
    assert (item["fix"] and item["fix"]["to"], item["behind"], item["check"]) == (to, "major", "ok")


def test_a_fix_under_another_licence_is_named_and_not_advised(project):
    lock(project, own="^2.0.0")
    item = checked(project, zelkova(FIXED_NEXT, details=dict.fromkeys(RELEASES[1:], BUSL)))
    assert item["fix"] is None
    assert "2.0.1 fixes it, but have its licence (BUSL-1.1) approved first" in item["note"]


def test_a_fix_costs_one_request(project):
    lock(project, own="^2.0.0")
    urls = [each["url"] for each in checked(project, zelkova(FIXED_NEXT))["evidence"]]
    assert [url.rpartition("/")[2] for url in urls] == ["zelkova", "2.0.0", "GHSA-0", "2.0.1"]


def test_an_unread_fix_is_no_fix_and_keeps_the_advisory(project):
    lock(project, own="^2.0.0")
    item = checked(project, zelkova(FIXED_NEXT) | {f"{AT_DEPS_DEV}/2.0.1": Answer("", status=404)})
    assert (item["fix"], item["check"], len(item["advisories"])) == (None, "ok", 1)
    assert "cannot tell the smallest fix: 2.0.1 was not read" in unknowns(item)


def test_the_search_ends_at_its_limit(project):
    lock(project, own="^2.0.0")
    releases = [f"2.0.{n}" for n in range(MOST_RELEASES + 3)]
    spans = [([v], f"introduced:{v} fixed:2.0.{n + 1}") for n, v in enumerate(releases[:-1])]
    item = checked(project, zelkova(*spans, releases=releases))
    assert item["fix"] is None
    assert "cannot tell the smallest fix: none of 2.0.1" in unknowns(item)
    assert sum(AT_DEPS_DEV in each["url"] for each in item["evidence"]) == 1 + MOST_RELEASES


def test_a_fix_that_gains_an_advisory_moves_on(project):
    project.configure(watch("pkg:pypi/quillfen@1.0"))
    first, later = {"id": "GHSA-1", "fixed_in": ["1.1"]}, {"id": "GHSA-2", "fixed_in": []}
    item = project.check(pypi("quillfen", ["1.0", "1.1"], advisories={"1.0": [first]}))
    assert item["fix"]["to"] == "1.1"
    answers = pypi("quillfen", ["1.0", "1.1"], advisories={"1.0": [first], "1.1": [later]})
    assert project.check(answers, "2026-12-20")["fix"] is None


def test_a_tombstoned_release_is_no_fix(project):
    lock(project, own="^2.0.0")
    checked(project, zelkova(FIXED_NEXT))
    record = project.json(f"freshness tombstone zelkova --as-of {DAY}")["tombstone"]
    assert record["replacement"] == "zelkova 2.0.1"
    (file,) = project.root.glob("*tombstones*")
    file.write_text(file.read_text().replace('"2.0.0"', '"2.0.1"'))
    assert by_id(project.json(f"freshness scan --as-of {DAY}"))[ZELKOVA]["fix"] is None


@pytest.mark.parametrize(
    ("own", "of_aspen", "in_range", "command", "advice"),
    [
        (None, "^2.0.0", True, "npm update zelkova", "upgrade to 2.0.1 with `npm update zelkova`"),
        (
            None,
            "2.0.0",
            False,
            None,
            "upgrade pkg:npm/aspen@1.0.0, whose dependencies do not allow 2.0.1",
        ),
        ("^2.0.0", "2.0.0", False, None, "upgrade pkg:npm/aspen@1.0.0"),
        ("<2.0.1", "^2", False, "npm install zelkova@2.0.1", "upgrade to 2.0.1 with"),
        ("2.0.0", None, False, "npm install zelkova@2.0.1 --save-exact", "upgrade to 2.0.1 with"),
        (
            None,
            "^1.0.0",
            None,
            None,
            "upgrade to 2.0.1; pkg:npm/aspen@1.0.0 brings it in.",
        ),  # an override
        (None, "npm:other@^2", None, None, "upgrade to 2.0.1; pkg:npm/aspen@1.0.0 brings it in."),
    ],
)
def test_what_it_takes(project, own, of_aspen, in_range, command, advice):
    lock(project, own, of_aspen)
    item = checked(project, zelkova(FIXED_NEXT))
    assert (item["fix"]["in_range"], item["fix"]["command"]) == (in_range, command)
    assert advice in item["note"]
    assert item["via"] == ([] if own else ["pkg:npm/aspen@1.0.0"])


@pytest.mark.parametrize(
    ("relicensed", "own", "of_aspen", "command"),
    [
        (RELEASES[4:], None, "^2.0.0", "npm update zelkova"),
        (RELEASES[3:], None, "^2.0.0", None),
        (RELEASES[3:], "^2.0.0", None, "npm install zelkova@2.0.1"),
    ],
)
def test_no_command_crosses_a_change_of_licence(project, relicensed, own, of_aspen, command):
    lock(project, own, of_aspen)
    fix = checked(project, zelkova(FIXED_NEXT, details=dict.fromkeys(relicensed, BUSL)))["fix"]
    assert (fix["to"], fix["command"]) == ("2.0.1", command)


def test_a_command_runs_beside_each_lockfile(project):
    lock(project, own="^2.0.0")
    lock(project, own="^2.0.0", path="my app/package-lock.json")
    commands = checked(project, zelkova(FIXED_NEXT))["fix"]["command"]
    assert commands.replace("(cd './my app' && npm update zelkova)", "").strip(" &") == (
        "npm update zelkova"
    )


@pytest.mark.parametrize("name", ["a;b", "$(b)", "-g", "a`b`", "a'b"])
def test_an_odd_name_gets_no_command(project, name):
    packages = {"": {"dependencies": {name: "^1"}}, f"node_modules/{name}": {"version": "1.0.0"}}
    project.configure()
    project.write("package-lock.json", {"lockfileVersion": 3, "packages": packages})
    answers = npm(name, ["1.0.0", "1.0.1"])
    answers[f"{NPM}/{quote(name, safe='')}"] = answers.pop(f"{NPM}/{name}")
    (item,) = project.replay("freshness check", answers)["items"]
    assert (item["fix"]["to"], item["fix"]["command"]) == ("1.0.1", None)


@pytest.mark.parametrize("format", ["table", "markdown", "sarif", "html", "csv"])
def test_every_format_names_the_fix(project, format):
    lock(project, of_aspen="^2.0.0")
    checked(project, zelkova(FIXED_NEXT))
    text = " ".join(project.run(f"freshness scan --as-of {DAY} --format {format}").stdout.split())
    assert "to 2.0.1" in text
    assert "to 3.0.0" not in text


def test_the_pins_age(project):
    lock(project, own="^2.0.0")
    assert checked(project, zelkova(), "2026-01-15")["age_days"] == 10


def test_other_indexes(project):
    pins = ["cargo/ember@1.0.0", "gem/ember@1.0.0", "nuget/Ember@1.0.0"]
    project.configure(*(watch(f"pkg:{each}") for each in pins))
    project.write("go.mod", "module shop\n\nrequire github.com/kiln/ember v1.0.0\n")
    releases, listed = ["1.0.0", "1.0.1", "1.0.2", "2.0.0"], {"1.0.0": ["G-1"], "1.0.1": ["G-2"]}
    tags, module = [f"v{each}" for each in releases[:3]], "github.com/kiln/ember"
    at_nuget = {
        version: {"vulnerabilities": [{"advisoryUrl": f"https://kiln.example/{name}"}]}
        for version, (name,) in listed.items()
    }
    answers = crate("ember", releases, advisories=listed) | gem("ember", releases)
    answers |= deps_dev("rubygems", "ember", releases, advisories=listed)
    answers |= go_module(module, tags, advisories={f"v{v}": ids for v, ids in listed.items()})
    answers |= registration("Ember", releases, details=at_nuget)
    names = {"crates.io": "ember", "RubyGems": "ember", "NuGet": "Ember", "Go": module}
    for name, events in (
        ("G-1", "introduced:0 fixed:1.0.1"),
        ("G-2", "introduced:1.0.1 fixed:1.0.2"),
    ):
        records = [osv(name, *package, events).popitem() for package in names.items()]
        answers[records[0][0]] = {"id": name, "affected": [r["affected"][0] for _, r in records]}
    fixes = [each["fix"] for each in project.replay("freshness check", answers)["items"]]
    assert [each["to"] for each in fixes] == ["1.0.2", "1.0.2", "v1.0.2", "1.0.2"]
    assert fixes[2]["command"] == f"go get {module}@v1.0.2"


def test_a_pin_that_is_merely_behind_is_not_sent_to_an_advisory(project):
    project.configure(watch("pkg:pypi/quillfen@1.0"), watch("pkg:cargo/ember@1.0.0"))
    answers = pypi("quillfen", ["1.0", "1.1"], advisories={"1.1": [{"id": "G-1"}]})
    answers |= crate("ember", ["1.0.0", "1.1.0"], advisories={"1.1.0": ["G-2"]})
    answers |= osv("G-2", "crates.io", "ember", "introduced:1.1.0")
    items = project.replay("freshness check", answers)["items"]
    assert [(each["fix"], "has an advisory" in each["note"]) for each in items] == [
        (None, True)
    ] * 2


BROKE_LAST = (["3.0.0"], "introduced:3.0.0")


def test_an_indirect_pin_that_is_merely_behind_is_not_sent_to_an_advisory(project):
    lock(project, of_aspen=">=2")
    item = checked(project, zelkova(BROKE_LAST))
    assert (item["direct"], item["fix"]) == (False, None)
    assert "3.0.0 has an advisory" in item["note"]


def test_nor_is_an_indirect_gem_or_a_nuget_package_from_a_mirror(project):
    project.configure(watch("pkg:nuget/Ember@1.0.0"))
    specs = "GEM\n  remote: https://rubygems.org/\n  specs:\n    ember (1.0.0)\n"
    project.write("Gemfile.lock", f"{specs}\nDEPENDENCIES\n  rake\n")
    releases = ["1.0.0", "1.1.0"]
    answers = gem("ember", releases) | registration("Ember", releases, hive="https://hive.example")
    for system, at_osv, name in (("rubygems", "RubyGems", "ember"), ("nuget", "NuGet", "Ember")):
        answers |= deps_dev(system, name, releases, advisories={"1.1.0": [system]})
        answers |= osv(system, at_osv, name, "introduced:1.1.0")
    items = project.replay("freshness check", answers)["items"]
    assert [(e["fix"], "1.1.0 has an advisory" in e["note"]) for e in items] == [(None, True)] * 2


def test_a_latest_release_that_went_unread_is_not_advised_and_is_asked_for_again(project):
    lock(project, own=">=2")
    item = checked(project, zelkova() | {f"{AT_DEPS_DEV}/3.0.0": Answer(status=404)})
    assert (item["fix"], item["check"]) == (None, "ok")
    assert "check again before you upgrade" in item["note"].lower()
    assert checked(project, zelkova(), "2026-03-11")["fix"]["to"] == "3.0.0"


@pytest.mark.parametrize("unread", ["2.0.0", "3.0.0"])
def test_an_outage_does_not_clear_the_latest_release(project, unread):
    lock(project, own=">=2")
    checked(project, zelkova(BROKE_LAST))
    item = checked(project, {f"{AT_DEPS_DEV}/{unread}": Answer(status=404)}, "2026-03-11")
    assert (item["fix"], "3.0.0 has an advisory" in item["note"]) == (None, True)


def test_a_go_modules_later_major_is_no_fix(project):
    project.configure(watch("pkg:golang/kiln.example/ember@v1.0.0"))
    answers = go_module("kiln.example/ember", ["v1.0.0"], advisories={"v1.0.0": ["G-1"]})
    answers |= go_module("kiln.example/ember/v2", ["v2.0.0"])
    item = project.check(
        answers | osv("G-1", "Go", "kiln.example/ember", "introduced:0 fixed:1.5.0")
    )
    assert (item["latest"], item["fix"]) == ("v2.0.0", None)


@pytest.mark.parametrize(("details", "to"), [({}, "2.0.1"), ({"deprecated": "Broken"}, None)])
def test_the_fix_of_a_package_whose_list_is_too_large(project, monkeypatch, details, to):
    monkeypatch.setattr(messages, "MAX_BODY_BYTES", 400)
    project.configure(watch(ZELKOVA))
    manifests = {v: {"version": v, "license": "MIT"} for v in RELEASES}
    manifests |= {"latest": manifests["3.0.0"], "2.0.1": manifests["2.0.1"] | details}
    answers = zelkova(FIXED_NEXT) | {f"{NPM}/zelkova/{v}": each for v, each in manifests.items()}
    item = project.check(answers)
    assert f"{NPM}/zelkova/2.0.1" in [each["url"] for each in item["evidence"]]
    assert (item["check"], item["fix"] and item["fix"]["to"]) == ("ok", to)


def test_show_gives_the_path_and_the_distance(project):
    lock(project, of_aspen="^2.0.0")
    checked(project, zelkova(FIXED_NEXT))
    text = " ".join(project.run(f"freshness show zelkova --as-of {DAY}").stdout.split())
    assert "Brought in by pkg:npm/aspen@1.0.0" in text
    assert "Behind by a major release Pin released 2026-01-05" in text


def test_a_range_to_change_is_shown_where_it_is_written(project):
    project.write("package.json", '{"workspaces": ["a", "b"], "scripts": {"wren": "wren 1"}}')
    project.write("a/package.json", '{"name": "a",\n"dependencies": {"wren": "~1.0.0"}}')
    project.write("b/package.json", '{"name": "b",\n"dependencies": {"wren": "^2.0.0"}}')
    entries = 'wren@~1.0.0:\n  version "1.0.0"\n\nwren@^2.0.0:\n  version "2.0.0"\n'
    project.write("yarn.lock", f"# yarn lockfile v1\n\n{entries}")
    project.replay("freshness check", npm("wren", ["1.0.0", "2.0.0"]))
    for command in ("show wren@1.0.0", "fix wren@1.0.0"):
        said = project.run(f"freshness {command} --as-of {DAY}").output
        assert "change the range in a/package.json:2" in " ".join(said.lower().split())
        assert "b/package.json" not in said


@pytest.mark.parametrize("catalog", ["", "web"])
@pytest.mark.parametrize(
    ("wanted", "fixed", "command"),
    [
        ("^2.0.0", "2.0.1", "pnpm update -r zelkova"),
        (">=2.0.0", "3.0.0", "pnpm update -r zelkova"),
        ("^2.0.0", "3.0.0", None),
        ("2.0.0", "2.0.1", None),
    ],
)
def test_a_range_in_a_catalog_is_moved_there(project, catalog, wanted, fixed, command):
    name = catalog or "default"
    project.configure()
    project.write("pnpm-workspace.yaml", f"catalogs:\n  {name}:\n    zelkova: '{wanted}'\n")
    asks = {"zelkova": {"specifier": f"catalog:{catalog}", "version": "2.0.0"}}
    locked = {
        "lockfileVersion": "9.0",
        "catalogs": {name: {"zelkova": {"specifier": wanted}}},
        "importers": {".": {"dependencies": asks}},
        "packages": {"zelkova@2.0.0": {}},
    }
    project.write("pnpm-lock.yaml", locked)
    flaw = (RELEASES[: RELEASES.index(fixed)], f"introduced:0 fixed:{fixed}")
    fix = checked(project, zelkova(flaw))["fix"]
    assert (fix["command"], fix["in_range"]) == (command, bool(command))
    (left,) = project.json(f"freshness fix --as-of {DAY}")["left"]
    assert ("change the range in pnpm-workspace.yaml:3" in left["reason"]) == (not command)
