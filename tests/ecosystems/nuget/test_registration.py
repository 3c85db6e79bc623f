import pytest

from tests.support.ecosystems import HIVE, registration
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, Answer, deps_dev, osv

KILN = "pkg:nuget/Kiln.Core"
LEGACY = {"deprecation": {"reasons": ["Legacy"]}}
BUGS = {"deprecation": {"reasons": ["CriticalBugs"], "message": "Loses data."}}
PAGES = (["1.0.0", "1.1.0"], ["2.0.0", "2.1.0"], ["3.0.0", "3.1.0"], ["4.0.0-beta1"])


def alternate(name):
    return {"deprecation": {"reasons": ["Other"], "alternatePackage": {"id": name, "range": "*"}}}


@pytest.mark.parametrize(
    ("pin", "releases", "latest", "newer"),
    [
        ("1.0", "1.0.0 1.1.0-beta", "1.0.0", False),
        ("1.0.0", "1.0.0+abc 1.0.0.1", "1.0.0.1", True),
        ("2.0.0-RC.02", "2.0.0-rc.02 2.0.0-rc.10", "2.0.0-rc.10", True),
    ],
)
def test_latest(check_pin, pin, releases, latest, newer):
    item = check_pin(KILN, pin, registration("Kiln.Core", releases.split()))
    assert (item["check"], item["latest"]) == ("ok", latest)
    assert item["flags"] == ["newer_upstream_version"] * newer


@pytest.mark.parametrize(
    ("details", "said", "action"),
    [
        ({"1.0.0": BUGS}, ["Loses data."], "refresh"),
        ({"2.0.0": BUGS}, [], "none"),
        ({"2.0.0": {"listed": False}}, [], "none"),
        ({"1.0.0": LEGACY, "2.0.0": LEGACY}, ["Legacy"], "ask_owner"),
        ({"1.0.0": alternate("kiln.core")}, ["Other"], "refresh"),
        ({"2.0.0": alternate("Kiln.Kernel")}, ["Other"], "replace"),
        ({"1.0.0": {"listed": False}}, ["unlisted"], "refresh"),
        ({"1.0.0": {"published": "1900-01-01T00:00:00+00:00"}}, ["unlisted"], "refresh"),
    ],
)
def test_deprecation(check_pin, details, said, action):
    item = check_pin(KILN, "1.0.0", registration("Kiln.Core", ["1.0.0", "2.0.0"], details=details))
    assert ([notice["what"] for notice in item["notices"]], item["action"]) == (said, action)


def test_only_the_pins_page_and_those_that_settle_the_latest_are_read(check_pin):
    item = check_pin(KILN, "1.1.0", registration("Kiln.Core", *PAGES, details={"1.1.0": BUGS}))
    pages = sorted(each["url"][-6] for each in item["evidence"] if "/page/" in each["url"])
    assert (item["check"], item["latest"], pages) == ("ok", "3.1.0", ["0", "2", "3"])
    assert item["notices"][0]["source_url"] == f"{HIVE}/kiln.core/page/0.json"


@pytest.mark.parametrize(("page", "latest"), [(0, "3.1.0"), (2, None)])
def test_an_unread_page_is_a_gap(check_pin, page, latest):
    down = {f"{HIVE}/kiln.core/page/{page}.json": Answer(status=500)}
    item = check_pin(KILN, "1.1.0", registration("Kiln.Core", *PAGES) | down)
    assert (item["check"], item["latest"], item["notices"]) == ("partial", latest, [])


def test_a_licence_change_is_not_placed_across_an_unread_page(check_pin):
    details = {version: {"licenseExpression": "BUSL-1.1"} for version in PAGES[2]}
    item = check_pin(KILN, "1.1.0", registration("Kiln.Core", *PAGES, details=details))
    assert "it is after 1.1.0, and 3.0.0 at the latest" in unknowns(item)


def test_the_index_names_advisories_and_their_records_add_the_fix(project, check_pin):
    listed = [{"advisoryUrl": "https://github.com/advisories/GHSA-1", "severity": "2"}]
    answers = registration("Kiln.Core", ["1.0.0"], details={"1.0.0": {"vulnerabilities": listed}})
    item = check_pin(KILN, "1.0.0", answers)
    assert (item["check"], item["advisories"][0]["severity"]) == ("ok", "high")
    record = osv("GHSA-1", "NuGet", "kiln.core", "introduced:0 fixed:1.0.1")
    assert project.check(record, "2026-03-11")["advisories"][0]["fixed_in"] == ["1.0.1"]


def test_a_mirror_that_says_nothing_of_advisories_is_not_believed(check_pin):
    answers = registration("Kiln.Core", ["1.0.0"], hive="https://mirror.example/hive")
    answers |= deps_dev("nuget", "Kiln.Core", ["1.0.0"], advisories={"1.0.0": ["GHSA-1"]})
    assert check_pin(KILN, "1.0.0", answers)["action"] == "tombstone"


@pytest.mark.parametrize("body", [LOGIN_PAGE, {"items": []}, {"items": [{"items": []}]}])
def test_another_document_is_unreachable(check_pin, body):
    answers = registration("Kiln.Core", ["1.0.0"]) | {f"{HIVE}/kiln.core/index.json": body}
    assert check_pin(KILN, "1.0.0", answers)["check"] == "source_unreachable"


def refer_to(project, version):
    reference = f'<PackageReference Include="Kiln.Core" Version="{version}" />'
    project.write("Shop.csproj", f"<Project><ItemGroup>{reference}</ItemGroup></Project>")


@pytest.mark.parametrize(
    ("written", "resolved"),
    [("1.*", "1.1.0"), ("*", "3.1.0"), ("[1.0,3.0)", "1.0.0"), ("(1.1,)", "2.0.0")],
)
def test_a_range_is_judged_by_the_release_that_nuget_restores(project, written, resolved):
    refer_to(project, written)
    item = project.check(registration("Kiln.Core", *PAGES))
    assert (item["check"], item["resolved"], item["latest"]) == ("ok", resolved, "3.1.0")


def test_a_range_is_not_resolved_across_an_unread_page(project):
    refer_to(project, "[1.0,3.0)")
    down = {f"{HIVE}/kiln.core/page/0.json": Answer(status=500)}
    item = project.check(registration("Kiln.Core", *PAGES, details={"2.0.0": BUGS}) | down)
    assert (item["check"], item["notices"]) == ("source_unreachable", [])


def test_an_open_interval_is_not_said_to_stop(project):
    refer_to(project, "[1.0,)")
    project.check(registration("Kiln.Core", *PAGES))
    text = " ".join(project.run("freshness show kiln.core").stdout.split())
    assert "The newest release is 3.1.0; the range gives 1.0.0." in text
