import pytest

from tests.support.ecosystems import artifact, crate, gem, go_module
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, NPM, Answer, deps_dev, npm, osv, pypi, watch

OAKPIPE = "pkg:npm/oakpipe"
LINES = "introduced:2.0.0 fixed:2.0.4 introduced:0 fixed:1.0.9"


def oakpipe(*ids):
    listed = deps_dev("npm", "oakpipe", ["1.0.0"], advisories={"1.0.0": ids})
    return npm("oakpipe", ["1.0.0"]) | listed


def lock(project, names):
    locked = {name: {"version": "1.0.0"} for name in names}
    project.write("package-lock.json", {"lockfileVersion": 1, "dependencies": locked})


@pytest.mark.parametrize(
    ("identity", "system", "ecosystem", "name", "listing"),
    [
        (OAKPIPE, "npm", "npm", "oakpipe", npm),
        ("pkg:npm/%40pell/loom", "npm", "npm", "@pell/loom", npm),
        ("pkg:cargo/tarnbit", "cargo", "crates.io", "tarnbit", crate),
        ("pkg:gem/burrow", "rubygems", "RubyGems", "burrow", gem),
        ("pkg:maven/org.kiln/core", "maven", "Maven", "org.kiln:core", artifact),
        ("pkg:golang/example.org/wren", "go", "Go", "example.org/wren", go_module),
    ],
)
def test_each_ecosystem_gets_the_fix_for_its_line(
    check_pin, identity, system, ecosystem, name, listing
):
    v = "v" if system == "go" else ""
    pin = f"{v}1.0.0"
    answers = listing(name, [pin]) | deps_dev(system, name, [pin], advisories={pin: ["GHSA-1"]})
    answers |= osv("GHSA-1", ecosystem, name, LINES, database_specific={"severity": "MODERATE"})
    item = check_pin(identity, pin, answers)
    (advisory,) = item["advisories"]
    assert (item["check"], item["action"]) == ("ok", "tombstone")
    assert (advisory["fixed_in"], advisory["severity"]) == ([f"{v}1.0.9"], "medium")


def test_pypi_gives_the_fix_for_the_pins_line(check_pin):
    listed = {"2.0": [{"id": "PYSEC-1", "fixed_in": ["1.9", "3.1", "2.4"]}]}
    item = check_pin("pkg:pypi/quillfen", "2.0", pypi("quillfen", ["2.0"], advisories=listed))
    assert item["advisories"][0]["fixed_in"] == ["2.4"]


def test_twins_are_merged_and_the_withdrawn_and_the_mistaken_dropped(check_pin):
    vector = [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H"}]
    answers = oakpipe("A-1", "B-1", "C-1", "D-1")
    answers |= osv("A-1", "npm", "oakpipe", aliases=["CVE-1"])
    answers |= osv("B-1", "npm", "oakpipe", aliases=["CVE-1"], severity=vector)
    answers |= osv("C-1", "npm", "oakpipe", withdrawn="2026-01-01T00:00:00Z")
    answers |= osv("D-1", "npm", "oakpipe", "introduced:1.5.0")
    item = check_pin(OAKPIPE, "1.0.0", answers)
    (advisory,) = item["advisories"]
    assert [advisory[key] for key in ("id", "aliases", "severity")] == [
        "A-1",
        ["B-1", "CVE-1"],
        "high",
    ]
    assert unknowns(item).startswith("D-1 is listed for the pin")


@pytest.mark.parametrize(
    ("name", "events"), [("other", "introduced:5.0.0"), ("oakpipe", "fixed:x")]
)
def test_a_record_that_does_not_settle_it_leaves_the_advisory(check_pin, name, events):
    item = check_pin(OAKPIPE, "1.0.0", oakpipe("A-1") | osv("A-1", "npm", name, events))
    assert [each["id"] for each in item["advisories"]] == ["A-1"]


@pytest.mark.parametrize("answer", [Answer(status=404), LOGIN_PAGE, {}, {"licenses": ["MIT"]}])
def test_no_answer_from_deps_dev_is_a_gap_and_earlier_advisories_stand(project, check_pin, answer):
    assert check_pin(OAKPIPE, "1.0.0", oakpipe("A-1"))["check"] == "partial"
    item = project.check(dict.fromkeys(deps_dev("npm", "oakpipe", ["1.0.0"]), answer), "2026-03-11")
    assert (item["check"], item["action"]) == ("partial", "tombstone")
    assert "advisories could not be read" in unknowns(item)


def test_a_cassette_with_only_the_index_is_partial_and_keeps_its_findings(check_pin):
    url = f"{NPM}/oakpipe"
    item = check_pin(OAKPIPE, "1.0.0", {url: npm("oakpipe", ["1.0.0", "1.1.0"])[url]})
    assert (item["check"], item["latest"]) == ("partial", "1.1.0")


def test_many_advisories_take_no_other_items_fetches(project):
    names, ids = ["oakpipe", "pinepipe", "yewpipe"], [f"A-{n:02}" for n in range(60)]
    lock(project, names)
    answers = npm("pinepipe", ["1.0.0"]) | npm("yewpipe", ["1.0.0"]) | oakpipe(*ids)
    for each in ids:
        answers |= osv(each, "npm", "oakpipe", LINES)
    report = project.replay("freshness check --max-fetches 40", answers)
    assert [item["check"] for item in report["items"]] == ["ok"] * 3
    fixes = [each["fixed_in"] for each in report["items"][0]["advisories"]]
    assert fixes == [["1.0.9"]] * 33 + [[]] * 27
    assert "A-33 and 26 more were not read: the fetch cap" in unknowns(report["items"][0])
    again = project.replay("freshness check --max-fetches 99", {}, "2026-03-11")
    assert again["items"][0]["unknowns"] == []
    tight = project.replay("freshness check --max-fetches 40", {}, "2026-03-12")
    assert [item["check"] for item in tight["items"]] == ["ok"] * 3


def test_a_cap_that_stops_a_second_request_keeps_the_first_answer(project):
    lock(project, ["oakpipe"])
    answers = npm("oakpipe", ["1.0.0"], details={"1.0.0": {"deprecated": "Gone."}})
    (item,) = project.replay("freshness check --max-fetches 1", answers)["items"]
    assert (item["check"], item["flags"]) == ("partial", ["deprecated_upstream"])


def test_the_worse_of_two_vectors_is_the_severity(check_pin):
    low = "CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N"
    high = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:N/VI:N/VA:H/SC:N/SI:N/SA:N"
    record = osv("A-1", "npm", "oakpipe", severity=[{"score": low}, {"score": high}])
    item = check_pin(OAKPIPE, "1.0.0", oakpipe("A-1") | record)
    assert item["advisories"][0]["severity"] == "high"


TARNBIT = "pkg:cargo/tarnbit"


def informational(kind, events="introduced:0", twin=None):
    ids = ["RUSTSEC-1", *["GHSA-1"] * bool(twin)]
    answers = crate("tarnbit", ["1.0.0", "1.1.0"], advisories={"1.0.0": ids})
    record = osv(ids[0], "crates.io", "tarnbit", events, summary="Take care", aliases=ids[1:])
    for body in record.values():
        body["affected"][0]["database_specific"] = {"informational": kind}
    return answers | record | (osv("GHSA-1", "crates.io", "tarnbit", **twin) if twin else {})


@pytest.mark.parametrize(
    ("kind", "events", "action", "words"),
    [
        ("unmaintained", "introduced:0", "ask_owner", "The project is unmaintained"),
        ("unsound", "introduced:0 fixed:1.1.0", "refresh", "This release is unsound"),
        ("notice", "introduced:0", "ask_owner", "The project is deprecated"),
    ],
)
def test_an_informational_advisory_is_a_deprecation(
    project, check_pin, kind, events, action, words
):
    item = check_pin(TARNBIT, "1.0.0", informational(kind, events))
    assert (item["advisories"], item["action"]) == ([], action)
    assert item["note"].startswith(f'{words}: "RUSTSEC-1 … Take care"')
    assert project.run("freshness ledger verify").exit_code == 0


def test_a_record_with_an_empty_mark_is_a_vulnerability(check_pin):
    assert check_pin(TARNBIT, "1.0.0", informational(None))["action"] == "tombstone"


@pytest.mark.parametrize(
    ("kind", "twin", "advisories", "notices"),
    [
        ("unmaintained", {"summary": "tarnbit is Unmaintained"}, [], 1),
        ("unmaintained", {"summary": "Unmaintained", "aliases": ["CVE-1"]}, ["GHSA-1"], 1),
        ("unmaintained", {"summary": "Double free"}, ["GHSA-1"], 1),
        ("unsound", {"summary": "Double free"}, ["GHSA-1"], 0),
    ],
)
def test_an_unmarked_twin_counts_unless_it_repeats_the_notice(
    check_pin, kind, twin, advisories, notices
):
    item = check_pin(TARNBIT, "1.0.0", informational(kind, twin=twin))
    assert ([a["id"] for a in item["advisories"]], len(item["notices"])) == (advisories, notices)


@pytest.mark.parametrize("service", ["api.osv.dev", "api.deps.dev"])
def test_an_informational_advisory_stands_as_such_until_it_is_lifted(project, check_pin, service):
    answers = informational("unmaintained")
    check_pin(TARNBIT, "1.0.0", answers)
    down = {url: Answer(status=404) for url in answers if service in url}
    item = project.check(down, "2026-03-11")
    assert (item["advisories"], len(item["notices"])) == ([], 1)
    assert project.check(crate("tarnbit", ["1.0.0"]), "2026-03-12")["flags"] == []


@pytest.mark.parametrize(("yanked", "fails"), [([], False), (["1.0.0"], True)])
def test_ignoring_an_informational_advisorys_id_mutes_that_notice_alone(project, yanked, fails):
    ignore = '[[ignore]]\nid = "rustsec-1"\nreason = "Reviewed"\nuntil = 2099-01-01'
    project.configure(watch(TARNBIT, "1.0.0"), ignore)
    listed = crate("tarnbit", ["1.0.0"], yanked=yanked, advisories={"1.0.0": ["RUSTSEC-1"]})
    command = "freshness check --fail-on deprecated_upstream"
    report = project.replay(command, informational("unmaintained") | listed)
    assert (bool(report["items"][0]["fails"]), report["unknowns"]) == (fails, [])


@pytest.mark.parametrize(
    ("pin", "events", "listed_for", "fixed_in"),
    [
        ("2.1.jre8", "introduced:2.0.jre11 fixed:2.1.jre11", "2.1.jre8", None),
        ("2.1", "introduced:0 fixed:2.1.jre11", "2.1", None),
        ("2.1-android", "introduced:0 fixed:2.1-jre", "2.1-android", None),
        ("2.0-jre", "introduced:0 fixed:2.1-android", "2.0-jre", ["2.1-jre"]),
        ("2.0.jre8", "introduced:2.0.jre11 fixed:2.1.jre11", "2.0.jre11", ["2.1.jre8"]),
        ("2.0-jre", "introduced:0 last_affected:2.0-android", "2.0-android", []),
        ("2.1", "introduced:0 fixed:2.1-kiln-1", "2.1", ["2.1-kiln-1"]),
    ],
)
def test_an_advisory_means_every_platforms_build_of_a_release(
    check_pin, pin, events, listed_for, fixed_in
):
    flavours = ("", ".jre8", ".jre11", "-jre", "-android")
    releases = [number + flavour for number in ("2.0", "2.1") for flavour in flavours]
    answers = artifact("org.kiln:core", releases, advisories={listed_for: ["A-1"]})
    record = osv("A-1", "Maven", "org.kiln:core", events)
    for body in record.values():
        body["affected"][0]["versions"] = [listed_for]
    item = check_pin("pkg:maven/org.kiln/core", pin, answers | record)
    found = [each["fixed_in"] for each in item["advisories"]]
    assert (found, item["unknowns"]) == ([] if fixed_in is None else [fixed_in], [])
