import pytest

from tests.support.ecosystems import MAVEN, artifact
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, Answer

CORE = "pkg:maven/org.kiln/core"
FOLDER = f"{MAVEN}/org/kiln/core"
FLAVOURS = "23.0 24.0-android 24.0-jre 25.0-android 25.0-jre 26.0-android 26.0-jre"


def core(releases, **more):
    return artifact("org.kiln:core", releases.split(), **more)


def moved(inside):
    return f"<distributionManagement><relocation>{inside}</relocation></distributionManagement>"


@pytest.mark.parametrize(
    ("pin", "releases", "latest"),
    [
        ("4.1.0", "4.1.0 4.2.0 3.9.7", "4.2.0"),
        ("1.9", "1.9 1.10 2.0-M1 2.0.0-RC2 2.0-b01 2.0-SNAPSHOT 2.0-ea+3 2.0-3fa9c1d", "1.10"),
        ("Hoxton.SR12", "Finchley.RELEASE Hoxton.SR12 2020.0.0 2021.0.1", "2021.0.1"),
        ("2.0-preview", "2.0-preview 2.0", "2.0"),
        ("2.0-M2", "1.0 2.0-M2 2.0-M10 2.0-RC1", "2.0-RC1"),
        ("5.2.9.RELEASE", "5.2.9.RELEASE 5.3.0", "5.3.0"),
        ("4.1.9.Final", "4.1.9.Final 4.1.10.Final 5.0.0.Alpha2", "4.1.10.Final"),
        ("9.4.1.v20170120", "9.4.1.v20170120 10.0.0", "10.0.0"),
        ("3.2.1", "3.2.1 3.2.2 20030418.083655 20040616", "3.2.2"),
        ("20240303", "20240303 20250107", "20250107"),
        ("24.0-android", FLAVOURS, "26.0-android"),
        ("23.0", FLAVOURS, "26.0-jre"),
        ("1.7", "1.7 1.7-jdk5", "1.7"),
        ("12.2.jre8", "12.2.jre8 12.4.jre8 12.4.jre11", "12.4.jre8"),
    ],
)
def test_latest(check_pin, pin, releases, latest):
    item = check_pin(CORE, pin, core(releases))
    assert (item["check"], item["latest"], item["unknowns"]) == ("ok", latest, [])
    assert item["flags"] == ["newer_upstream_version"] * (pin != latest)


@pytest.mark.parametrize(
    ("pin", "other"), [("1.0", "1.1-larkworks"), ("1.0", "20260101"), ("20040616", "3.2")]
)
def test_a_release_that_may_be_later_is_mentioned(check_pin, pin, other):
    item = check_pin(CORE, pin, core(f"{pin} {other}"))
    assert (item["flags"], unknowns(item).split()[0]) == ([], other)


@pytest.mark.parametrize(
    ("poms", "replacement", "action"),
    [
        ({"2.0": moved("<groupId>io.kiln</groupId>")}, "io.kiln:core", "replace"),
        ({"1.0": moved("<artifactId>kernel</artifactId>")}, "org.kiln:kernel", "replace"),
        (
            {"2.0": moved("<groupId>${to}</groupId>") + "<properties><to>io.k</to></properties>"},
            "io.k:core",
            "replace",
        ),
        ({"1.0": moved("<version>2.0</version>")}, "none", "refresh"),
        ({"2.0": moved("<version>1.0</version>")}, None, "refresh"),
        ({"1.0": "<build><relocation><groupId>x</groupId></relocation></build>"}, None, "refresh"),
        ({"1.0": "<name>S&oslash;ren's</name>"}, None, "refresh"),
    ],
)
def test_relocation(check_pin, poms, replacement, action):
    item = check_pin(CORE, "1.0", core("1.0 2.0", poms=poms))
    assert [notice["replacement"] for notice in item["notices"]] == [replacement] * bool(
        replacement
    )
    assert (item["check"], item["action"]) == ("ok", action)


@pytest.mark.parametrize(
    "answer",
    [Answer(status=404), LOGIN_PAGE, "<project>", '<!DOCTYPE p [<!ENTITY a "a">]><project/>'],
)
def test_an_unread_pom_is_a_gap_and_a_relocation_stands(project, check_pin, answer):
    check_pin(CORE, "1.0", core("1.0", poms={"1.0": moved("<groupId>io.kiln</groupId>")}))
    item = project.check({f"{FOLDER}/1.0/core-1.0.pom": answer}, "2026-03-11")
    assert (item["check"], item["action"]) == ("partial", "replace")


def test_the_poms_name_a_licence_that_is_not_in_the_spdx_list(check_pin):
    names = {"1.5": "Mozilla Public License 2.0", "1.6": "Larkworks Source License"}
    poms = {
        v: f"<licenses><license><name>{n}</name></license></licenses>" for v, n in names.items()
    }
    licences = {"1.5": ["MPL-2.0"], "1.6": ["non-standard"]}
    item = check_pin(CORE, "1.5", core("1.5 1.6", poms=poms, licences=licences))
    assert ("license_changed" in item["flags"], item["latest_license"]) == (True, names["1.6"])


@pytest.mark.parametrize("body", [LOGIN_PAGE, "<metadata/>", "<metadata><versioning><versions>"])
def test_another_document_is_unreachable(check_pin, body):
    item = check_pin(CORE, "1.0", {f"{FOLDER}/maven-metadata.xml": body})
    assert item["check"] == "source_unreachable"


def test_a_version_cannot_lead_out_of_the_artifacts_folder(check_pin):
    assert "is not a valid name" in unknowns(check_pin(CORE, "..", core("1.0")))
