import pytest

from tests.ecosystems.maven.test_gradle import needs
from tests.ecosystems.maven.test_pom import coordinates, dependencies, pom, repository
from tests.support.ecosystems import MAVEN, artifact
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, Answer, osv

RELEASES = ["1", "2", "3", "4", "5"]


def manages(*texts):
    return f"<dependencyManagement>{dependencies(*texts)}</dependencyManagement>"


def parent(text):
    return f"<parent>{coordinates(text)}</parent>"


def version(value):
    return f"<properties><core.version>{value}</core.version></properties>"


def upstream(advisories=None, **poms):
    answers = artifact("k:core", RELEASES, advisories=advisories)
    for name, inside in poms.items():
        answers |= artifact(f"k:{name}", ["1"], poms={"1": inside})
    return answers


BY_PROPERTY = version(1) + manages("k:core:${core.version}")
POMS = {
    "listing": BY_PROPERTY,
    "child": parent("k:listing:1") + version(2),
    "importing": manages("k:empty:1:import", "k:three:1:import", "k:four:1:import"),
    "empty": "",
    "three": manages("k:core:3"),
    "four": manages("k:core:4"),
    "loop": manages("k:loop:1:import", "k:four:1:import"),
}


def check(project, answers):
    report = project.replay("freshness check", answers)
    (core,) = (each for each in report["items"] if each["identity"] == "pkg:maven/k/core")
    return core | {"exit": report["exit"]}


def app(project, *parts):
    project.write("pom.xml", pom("org.shop:app:1", *parts, dependencies("k:core")))


@pytest.mark.parametrize(
    ("declared", "resolved"),
    [
        (parent("k:listing:1"), "1"),
        (parent("k:child:1"), "2"),
        (parent("k:importing:1"), "3"),
        (parent("k:importing:1") + manages("k:four:1:import"), "4"),
        (parent("k:listing:1") + manages("k:four:1:import"), "1"),
        (manages("k:three:1:import", "k:four:1:import"), "3"),
        (manages("k:listing:1:import") + version(4), "1"),
        (manages("k:loop:1:import"), "4"),
    ],
)
def test_mavens_order_of_precedence_and_no_alarm_for_being_behind(project, declared, resolved):
    app(project, declared)
    core = check(project, upstream(**POMS))
    assert (core["resolved"], core["pinned_version"], core["latest"]) == (resolved, None, "5")
    assert (core["check"], core["flags"], core["exit"]) == ("ok", [], 0)


def test_a_version_that_the_project_overrides_is_its_own_to_upgrade(project):
    app(project, parent("k:child:1"), version(4))
    core = check(project, upstream(**POMS))
    assert (core["resolved"], core["flags"]) == ("4", ["newer_upstream_version"])


def test_an_advisory_is_of_the_managed_version_and_points_at_the_parent(project):
    app(project, parent("k:child:1"))
    advisory = osv("GHSA-1", "Maven", "k:core", "introduced:0 fixed:3")
    core = check(project, upstream({"2": ["GHSA-1"]}, **POMS) | advisory)
    assert [each["id"] for each in core["advisories"]] == ["GHSA-1"]
    assert f"{MAVEN}/k/listing/1/listing-1.pom" in str(core["evidence"])
    assert core["named_by"] == [f"{MAVEN}/k/core/maven-metadata.xml"]
    said = " ".join(project.run("freshness scan --as-of 2026-03-10").stdout.split())
    assert "k:child 1 sets its version" in said


@pytest.mark.parametrize("answer", [Answer(status=404), Answer(status=500), LOGIN_PAGE])
def test_an_unread_bom_is_not_passed_over(project, answer):
    app(project, parent("k:importing:1"))
    core = check(project, upstream(**POMS) | {f"{MAVEN}/k/three/1/three-1.pom": answer})
    assert (core["resolved"], core["exit"]) == (None, 3)


@pytest.mark.parametrize(
    "inside", ["", manages("k:core:${nowhere}"), manages("k:b:${v}:import"), parent("k:odd:1")]
)
def test_a_version_that_no_pom_gives_is_not_fine(project, inside):
    app(project, parent("k:odd:1"))
    core = check(project, upstream(odd=inside))
    assert (core["resolved"], core["named_by"], core["exit"]) == (None, [], 3)


@pytest.mark.parametrize(
    ("declared", "settings"),
    [
        (parent("org.shop:company:1"), ""),
        (
            manages("k:bom:1:import") + repository("https://corp.example"),
            'public = ["pkg:maven/k/core"]',
        ),
        (manages("k:bom:1:import"), 'exclude = ["pkg:maven/k/bom"]'),
        (manages("k:bom:${unset}:import", "k:four:1:import"), ""),
    ],
)
def test_a_bom_that_may_not_be_asked_for_leaves_the_version_unknown(
    project, discover, declared, settings
):
    project.configure(settings)
    app(project, declared)
    assert "version unknown" in discover({}).skipped["k/core"]


SPRING = """plugins {
    id 'org.springframework.boot' version '1'
    id 'io.spring.dependency-management'
}
"""


@pytest.mark.parametrize(
    ("script", "resolved"),
    [
        (
            needs(
                "api platform('k:four:1')", "api platform('k:three:1')", "api platform('k:child:1')"
            ),
            "4",
        ),
        (SPRING, "1"),
        (SPRING + "ext['core.version'] = '2'", "2"),
        (
            SPRING
            + "dependencyManagement { imports {\nmavenBom 'k:four:1'\nmavenBom 'k:three:1' } }",
            "3",
        ),
    ],
)
def test_gradles_platforms_and_springs_plugin(project, script, resolved):
    project.write("build.gradle", script + "\n" + needs("api 'k:core'"))
    boot = artifact(
        "org.springframework.boot:spring-boot-dependencies", ["1"], poms={"1": BY_PROPERTY}
    )
    assert check(project, upstream(**POMS) | boot)["resolved"] == resolved


def test_what_no_platform_manages_is_neither_up_to_date_nor_a_failure(project):
    project.write("build.gradle", needs("api platform('k:empty:1')", "api 'k:core'"))
    core = check(project, upstream(**POMS))
    assert (core["resolved"], core["named_by"], core["exit"]) == (None, [], 0)
    assert "version unknown" in unknowns(core)


@pytest.mark.parametrize(
    "own",
    [
        "dependencyManagement { dependencies { dependency 'k:core:2' } }",
        "dependencyManagement { dependencies { dependencySet('k:2') { entry 'core' } } }",
        "configurations.all { resolutionStrategy.force 'k:core:2' }",
        needs("api platform(project(':shop-bom'))"),
        needs("api(platform(projects.shopBom))"),
    ],
)
def test_a_version_that_the_build_manages_itself_goes_before_a_boms(discover, own):
    files = {
        "app/build.gradle": SPRING + needs("api 'k:core'") + own,
        "shop-bom/build.gradle": needs("constraints { api 'k:core:2' }"),
    }
    assert {pin for pin in discover(files).pins if "/k/" in pin} == {"maven/k/core@2"}


@pytest.mark.parametrize(
    ("in_own_bom", "resolved", "pinned"),
    [
        (manages("k:three:1:import", "k:core:2"), None, "2"),
        (manages("org.shop:bom:1:import", "k:three:1:import"), "3", None),
    ],
)
def test_a_bom_of_the_projects_own(project, in_own_bom, resolved, pinned):
    project.write("bom/pom.xml", pom("org.shop:bom:1", in_own_bom))
    app(project, manages("org.shop:bom:1:import", "k:four:1:import"))
    core = check(project, upstream(**POMS))
    assert (core["resolved"], core["pinned_version"]) == (resolved, pinned)
    assert "pom.xml" in [place["path"] for place in core["used_in"]]


def test_a_pattern_with_a_version_covers_a_managed_library(project):
    project.configure('exclude = ["pkg:maven/k/core@*"]')
    app(project, parent("k:listing:1"))
    assert [each["id"] for each in project.json("freshness list")["items"]] == [
        "pkg:maven/k/listing@1"
    ]
