"""What was read of an advisory stands while its record is out of reach, and hides nothing new."""

import pytest

from fetcher.sources import kev
from tests.support.ecosystems import artifact, crate
from tests.support.project import unknowns
from tests.support.upstream import OSV, Answer, deps_dev, npm, osv, pypi, watch

RELEASES = ["1.0.0", "1.0.1", "1.0.2"]
FIXED = "introduced:0 fixed:1.0.1"
WITHDRAWN = {"withdrawn": "2026-01-01T00:00:00Z"}
NEXT_DAY = "2026-03-11"


def listed(*of_pin, of_fix=()):
    return deps_dev("npm", "oakpipe", RELEASES, advisories={"1.0.0": of_pin, "1.0.1": of_fix})


def record(name, events=FIXED, **more):
    return osv(name, "npm", "oakpipe", events, **more)


def down(*names, status=429):
    return {f"{OSV}/v1/vulns/{name}": Answer(status=status) for name in names}


def check(project, answers, day="2026-03-10", options=""):
    report = project.replay(f"freshness check {options}", answers, day)
    return report["items"][0] | {"exit": report["exit"]}


def ids(item):
    return [each["id"] for each in item["advisories"]]


@pytest.fixture
def oakpipe(project):
    project.configure(watch("pkg:npm/oakpipe@1.0.0"))
    answers = npm("oakpipe", RELEASES) | listed("A-1")
    answers |= record(
        "A-1", aliases=["CVE-1"], summary="Bad", database_specific={"severity": "CRITICAL"}
    )
    project.upstream_says(answers | {kev.URL: {"vulnerabilities": [{"cveID": "CVE-1"}]}})
    return project


@pytest.mark.parametrize(
    ("answers", "options"),
    [(down("A-1", "B-1"), ""), (down("A-1", "B-1", status=503), ""), ({}, "--max-fetches 2")],
)
def test_details_twins_and_the_fix_stand_run_after_run(oakpipe, answers, options):
    before = check(oakpipe, listed("A-1", "B-1") | record("B-1", aliases=["CVE-1"]))
    assert (before["fix"]["to"], before["advisories"][0]["exploited"]) == ("1.0.1", True)
    for day in (NEXT_DAY, "2026-03-12"):
        after = check(oakpipe, answers, day, options)
        assert (after["advisories"], after["fix"]) == (before["advisories"], before["fix"])
        assert "the details of A-1 and 1 more were not read" in unknowns(after)
    assert oakpipe.run("freshness ledger verify").exit_code == 0


def test_an_ignore_by_cve_still_matches_but_mutes_no_new_advisory(oakpipe):
    ignore = '[[ignore]]\nid = "CVE-1"\nreason = "Not reachable"\nuntil = 2099-01-01'
    oakpipe.configure(watch("pkg:npm/oakpipe@1.0.0"), ignore)
    assert check(oakpipe, {})["exit"] == check(oakpipe, down("A-1"), NEXT_DAY)["exit"] == 0
    item = check(oakpipe, listed("A-1", "N-1") | down("N-1"), "2026-03-12")
    assert (item["exit"], ids(item), item["fix"]) == (1, ["A-1", "N-1"], None)
    assert "a fix may exist, but was not looked up" in item["note"]


@pytest.mark.parametrize(
    "dismissal", [record("A-1", **WITHDRAWN), record("A-1", "introduced:2.0.0")]
)
def test_a_dismissed_advisory_stays_so_until_its_record_says_otherwise(oakpipe, dismissal):
    assert check(oakpipe, dismissal)["exit"] == 0
    assert check(oakpipe, dict.fromkeys(listed(), Answer(status=503)), NEXT_DAY)["advisories"] == []
    for day in ("2026-03-12", "2026-03-13"):
        assert check(oakpipe, listed("A-1") | down("A-1"), day)["exit"] == 0
    assert ids(check(oakpipe, record("A-1"), "2026-03-14")) == ["A-1"]
    assert ids(check(oakpipe, down("A-1"), "2026-03-15")) == ["A-1"]


@pytest.mark.parametrize("twin", [record("B-1", aliases=["A-1"]), down("B-1")])
def test_a_withdrawn_record_does_not_hide_its_new_twin(oakpipe, twin):
    check(oakpipe, record("A-1", aliases=["B-1"], **WITHDRAWN))
    item = check(oakpipe, listed("A-1", "B-1") | down("A-1") | twin, NEXT_DAY)
    assert (item["exit"], len(item["advisories"])) == (1, 1)


def test_a_dismissed_advisory_does_not_clear_the_latest_release(oakpipe):
    answers = deps_dev("npm", "oakpipe", ["1.0.2"], advisories={"1.0.2": ["N-1"]})
    answers |= record("A-1", **WITHDRAWN) | record("N-1", "introduced:1.0.2")
    assert check(oakpipe, answers)["fix"] is None
    assert check(oakpipe, down("A-1"), NEXT_DAY)["fix"] is None


def test_an_advisory_that_is_no_longer_listed_is_not_kept(oakpipe):
    check(oakpipe, listed("A-1", "B-1") | record("B-1"))
    assert ids(check(oakpipe, listed("B-1") | down("B-1"), NEXT_DAY)) == ["B-1"]


@pytest.mark.parametrize(
    "news",
    [
        listed("A-1", of_fix=["N-1"]) | down("N-1"),
        listed("A-1", of_fix=["N-1"]) | down("A-1", "N-1"),
        listed("A-1", of_fix=["N-1"]) | down("A-1") | record("N-1", "introduced:1.0.1"),
        npm("oakpipe", RELEASES, details={"1.0.1": {"deprecated": "Broken."}})
        | listed("A-1")
        | down("A-1"),
    ],
)
def test_an_earlier_fix_lapses_once_it_has_a_fault_of_its_own(oakpipe, news):
    assert check(oakpipe, {})["fix"]["to"] == "1.0.1"
    assert check(oakpipe, news, NEXT_DAY)["fix"] is None


MANY = [f"1.{minor}.0" for minor in range(10)]


def at_pypi(advisories):
    named = {v: [{"id": name, "fixed_in": []} for name in ids] for v, ids in advisories.items()}
    return pypi("tarnbit", MANY, advisories=named)


def at_maven(advisories):
    return artifact("org.kiln:core", MANY, advisories=advisories)


@pytest.mark.parametrize(("of_fix", "fix"), [(["N-1"], None), ([], MANY[-1])])
@pytest.mark.parametrize(
    ("purl", "package", "index"),
    [
        ("pkg:pypi/tarnbit", ("PyPI", "tarnbit"), at_pypi),
        ("pkg:maven/org.kiln/core", ("Maven", "org.kiln:core"), at_maven),
    ],
)
def test_a_distant_fix_lapses_if_an_advisory_on_it_was_read(
    project, purl, package, index, of_fix, fix
):
    project.configure(watch(f"{purl}@1.0.0"))
    old = dict.fromkeys(MANY[:-1], ("A-1",))
    answers = index(old) | osv("A-1", *package, "introduced:0 last_affected:1.8.0")
    assert check(project, answers)["fix"]["to"] == MANY[-1]
    item = check(project, index(old | {MANY[-1]: of_fix}) | down("A-1", "N-1"), NEXT_DAY)
    assert (item["fix"] and item["fix"]["to"]) == fix


@pytest.mark.parametrize(("events", "fix"), [("introduced:1.2.0", None), ("", "1.2.0")])
def test_an_earlier_fix_lapses_if_a_record_that_was_read_covers_it(project, events, fix):
    def lists(advisories):
        return npm("oakpipe", MANY[:3]) | deps_dev(
            "npm", "oakpipe", MANY[:3], advisories=advisories
        )

    project.configure(watch("pkg:npm/oakpipe@1.0.0"))
    answers = lists({"1.0.0": ["A-1"], "1.1.0": ["B-1"]})
    answers |= record("A-1", "introduced:0 fixed:1.1.0")
    answers |= record("B-1", "introduced:1.1.0 fixed:1.2.0")
    assert check(project, answers)["fix"]["to"] == "1.2.0"
    answers = dict.fromkeys(deps_dev("npm", "oakpipe", ["1.1.0"]), Answer(status=503))
    item = check(project, answers | record("A-1", f"introduced:0 fixed:1.1.0 {events}"), NEXT_DAY)
    assert (item["fix"] and item["fix"]["to"]) == fix


def test_with_no_list_of_advisories_the_fix_is_said_to_be_unread(oakpipe):
    check(oakpipe, {})
    item = check(oakpipe, dict.fromkeys(listed(), Answer(status=503)), NEXT_DAY)
    assert "a fix may exist, but was not looked up" in item["note"]


@pytest.mark.parametrize("unread", [["R-1"], ["G-1"], ["R-1", "G-1"]])
def test_a_copy_of_a_notice_does_not_become_a_vulnerability(project, unread):
    project.configure(watch("pkg:cargo/tarnbit@1.0.0"))
    answers = crate("tarnbit", ["1.0.0"], advisories={"1.0.0": ["R-1", "G-1"]})
    mark = {"informational": "unmaintained"}
    answers |= osv("R-1", "crates.io", "tarnbit", aliases=["G-1"], database_specific=mark)
    check(project, answers | osv("G-1", "crates.io", "tarnbit", summary="Unmaintained"))
    item = check(project, down(*unread), NEXT_DAY)
    assert (item["advisories"], len(item["notices"])) == ([], 1)


def test_an_advisory_stands_while_the_build_that_lists_it_is_unread(project):
    project.configure(watch("pkg:maven/org.kiln/core@2.0-jre"))
    answers = artifact(
        "org.kiln:core", ["2.0-jre", "2.0-android"], advisories={"2.0-android": ["A"]}
    )
    before = check(project, answers | osv("A", "Maven", "org.kiln:core"))
    build = dict.fromkeys(deps_dev("maven", "org.kiln:core", ["2.0-android"]), Answer(status=429))
    assert ids(check(project, build, NEXT_DAY)) == ids(before) == ["A"]


@pytest.mark.parametrize(
    ("dismissal", "notices"),
    [(WITHDRAWN, 0), ({"database_specific": {"informational": "unmaintained"}}, 1)],
)
def test_a_dismissal_stands_while_the_build_that_lists_it_is_unread(project, dismissal, notices):
    project.configure(watch("pkg:maven/org.kiln/core@2.0-jre"))
    builds = ["2.0-jre", "2.0-android"]
    lists = artifact("org.kiln:core", builds, advisories={"2.0-android": ["A"]})
    build = dict.fromkeys(deps_dev("maven", "org.kiln:core", builds[1:]), Answer(status=429))
    days = [lists | osv("A", "Maven", "org.kiln:core", **dismissal), build, lists | down("A")]
    for day, answers in enumerate(days, 10):
        item = check(project, answers, f"2026-03-{day}")
        assert (ids(item), len(item["notices"])) == ([], notices)
    # Once the pin's own list names it and its record is read, that decides.
    answers = artifact("org.kiln:core", builds, advisories={"2.0-jre": ["A"]}) | build
    item = check(project, answers | osv("A", "Maven", "org.kiln:core"), "2026-03-13")
    assert (ids(item), item["notices"]) == (["A"], [])
    assert ids(check(project, down("A"), "2026-03-14")) == ["A"]


def in_range(project, releases, *of_newest):
    project.write("package.json", {"dependencies": {"oakpipe": "^1.0.0"}})
    advisories = {releases[-1]: of_newest}
    return npm("oakpipe", releases) | deps_dev("npm", "oakpipe", releases, advisories=advisories)


def test_an_ignore_by_cve_still_matches_when_a_range_takes_a_new_release(project):
    project.configure('[[ignore]]\nid = "CVE-1"\nreason = "Not reachable"\nuntil = 2099-01-01')
    answers = record("A-1", aliases=["CVE-1"], database_specific={"severity": "LOW"})
    check(project, answers | record("B-1") | in_range(project, RELEASES[:1], "A-1", "B-1"))
    item = check(project, in_range(project, RELEASES, "A-1") | down("A-1", "B-1"), NEXT_DAY)
    (advisory,) = item["advisories"]
    assert (item["exit"], advisory["severity"], advisory["fixed_in"]) == (0, "low", [])
    assert project.run("freshness ledger verify").exit_code == 0


def test_a_record_that_spared_one_release_does_not_clear_the_next(project):
    project.configure()
    answers = in_range(project, RELEASES[:1], "A-1") | record("A-1", "introduced:1.0.1")
    assert ids(check(project, answers)) == []
    assert ids(check(project, in_range(project, RELEASES, "A-1") | down("A-1"), NEXT_DAY)) == [
        "A-1"
    ]


@pytest.mark.parametrize(("of_newest", "notices"), [(["R-1"], 1), ([], 0)])
def test_a_notice_stays_one_for_a_new_release_that_lists_it(project, of_newest, notices):
    project.configure()
    answers = record("R-1", "introduced:0", database_specific={"informational": "unmaintained"})
    check(project, answers | in_range(project, RELEASES[:1], "R-1"))
    item = check(project, in_range(project, RELEASES, *of_newest) | down("R-1"), NEXT_DAY)
    assert (item["advisories"], len(item["notices"])) == ([], notices)
