import pytest

from policies.versions import schemes
from tests.ecosystems.composer.test_composer_lock import CORP, lock, package
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, Answer

WREN = "pkg:composer/fen/wren"
METADATA = "https://repo.packagist.org/p2/fen/wren.json"
ADVISORIES = "https://packagist.org/api/security-advisories/?packages%5B%5D=fen/wren"
RELEASES = ["2.0.0", "2.0.0-RC1", "1.2.1", "1.2.0", "1.1.0", "1.0.0"]


def answers(*entries, advisories=()):
    entries = [each if isinstance(each, dict) else {"version": each} for each in entries]
    return {
        METADATA: {"minified": "composer/2.0", "packages": {"fen/wren": entries}},
        ADVISORIES: {"advisories": {"fen/wren": advisories} if advisories else []},
    }


def advisory(ranges):
    sources = [{"name": "GitHub", "remoteId": "GHSA-aaaa"}, {"remoteId": "fen/wren/1.yaml"}]
    about = {"title": "Leak", "cve": "CVE-2026-1", "severity": "high", "sources": sources}
    return {"advisoryId": "PKSA-1", "affectedVersions": ranges, **about}


def test_versions_are_in_composers_order():
    ordered = [
        "1.0-dev",
        "1.0a2",
        "1.0-beta9",
        "1.0-beta.10",
        "1.0-RC1",
        "v1.0.0",
        "1.0-p1",
        "1.0.0.1",
    ]
    assert schemes.ascending(schemes.composer, reversed(ordered)) == ordered
    assert [text for text in ordered if not schemes.composer(text).channel] == ordered[-3:]
    assert schemes.composer("dev-main") is None


def test_a_stable_pin_is_offered_the_newest_stable_release(check_pin):
    item = check_pin(WREN, "1.0.0", answers("v3.0.0-beta1", "v2.0.0", "v1.0.0"))
    assert (item["check"], item["latest"], item["notices"]) == ("ok", "v2.0.0", [])


@pytest.mark.parametrize(
    ("said", "successor"), [(True, "none"), ("fen/lark", "fen/lark"), ("see the README", "none")]
)
def test_an_abandoned_package_names_its_successor(check_pin, said, successor):
    item = check_pin(WREN, "1.0.0", answers({"version": "1.1.0", "abandoned": said}, "1.0.0"))
    assert "deprecated_upstream" in item["flags"]
    assert [notice["replacement"] for notice in item["notices"]] == [successor]


def test_a_package_that_a_later_release_revived_is_not_abandoned(check_pin):
    old, new = {"version": "1.0.0", "abandoned": True}, {"version": "1.1.0", "abandoned": "__unset"}
    assert check_pin(WREN, "1.0.0", answers(old, new))["notices"] == []


@pytest.mark.parametrize(
    ("change", "licence"), [({}, "MIT"), ({"license": ["ISC", "Zlib"]}, "ISC OR Zlib")]
)
def test_a_minified_entry_inherits_from_the_one_before(check_pin, change, licence):
    newest = {"version": "2.0.0", "license": ["MIT"]}
    item = check_pin(WREN, "1.0.0", answers(newest, {"version": "1.1.0", **change}, "1.0.0"))
    assert (item["license"], item["latest_license"]) == (licence, "MIT")


@pytest.mark.parametrize(
    ("pin", "ranges", "fixes"),
    [
        ("1.1.0", ">=1.1.0,<1.2.0|>=1.2.0,<1.2.1", [["1.2.1"]]),
        ("1.1.0", "<= 1.2.1", [["2.0.0"]]),
        ("1.1.0", "=1.1.0", [["1.2.0"]]),
        ("1.1.0", ">=1", [[]]),
        ("1.0.0", ">=1.1.0,<1.2.0", []),
        ("2.0.0-RC1", "<2.0.0", []),
        ("2.0.0-RC1", ">=2.0.0,<2.0.1", [[]]),
    ],
)
def test_an_advisory_covers_the_versions_in_its_ranges(check_pin, pin, ranges, fixes):
    item = check_pin(WREN, pin, answers(*RELEASES, advisories=[advisory(ranges)]))
    assert (item["check"], [each["fixed_in"] for each in item["advisories"]]) == ("ok", fixes)
    for each in item["advisories"]:
        assert (each["aliases"], each["severity"]) == (["CVE-2026-1", "GHSA-aaaa"], "high")


@pytest.mark.parametrize(
    "answer", [{"advisories": {"fen/wren": [advisory("~1.x")]}}, {}, Answer(status=404)]
)
def test_advisories_that_cannot_be_read_leave_the_check_partial(check_pin, answer):
    assert check_pin(WREN, "1.0.0", answers("1.0.0") | {ADVISORIES: answer})["check"] == "partial"


@pytest.mark.parametrize("answer", [LOGIN_PAGE, {"packages": {"fen/lark": []}}])
def test_another_document_is_unreachable(check_pin, answer):
    assert check_pin(WREN, "1.0.0", {METADATA: answer})["check"] == "source_unreachable"


@pytest.mark.parametrize(("public", "check"), [("[]", "partial"), (f'["{WREN}"]', "ok")])
def test_a_name_from_a_declared_index_stays_there_unless_it_is_public(project, public, check):
    project.configure(f"public = {public}", indexes=f'[indexes]\ncomposer = "{CORP}"')
    project.write("composer.lock", lock(package("fen/wren", index=CORP)))
    served = {
        f"{CORP}/p2/fen/wren.json": answers("1.0.0")[METADATA],
        ADVISORIES: {"advisories": {"fen/wren": []}},
    }
    report = project.replay("freshness check", served)
    assert (report["items"][0]["check"], report["fetches"]["made"]) == (check, 1 + (check == "ok"))
    assert ("may be private" in unknowns(report["items"][0])) == (check == "partial")


def test_the_doctor_asks_packagist(project):
    name, entry = "swiftmailer/swiftmailer", {"version": "v6.3.0", "abandoned": "symfony/mailer"}
    served = {
        METADATA.replace("fen/wren", name): {"packages": {name: [entry]}},
        ADVISORIES.replace("fen/wren", "guzzlehttp/guzzle"): {"advisories": []},
    }
    report = project.replay("freshness doctor packagist", served)
    assert [each["status"] for each in report["sources"]] == ["ok", "changed"]


def test_the_fix_passes_over_a_release_with_an_advisory_of_its_own(check_pin):
    both = [advisory("<1.2.0"), advisory("=1.2.0") | {"advisoryId": "PKSA-2"}]
    assert check_pin(WREN, "1.0.0", answers(*RELEASES, advisories=both))["fix"]["to"] == "1.2.1"
