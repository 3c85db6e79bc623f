import pytest

from fetcher.ecosystems.maven.hosts import GOOGLE, JITPACK, PLUGIN_PORTAL
from tests.ecosystems.maven.test_pom import dependencies
from tests.support.ecosystems import MAVEN, artifact
from tests.support.project import unknowns
from tests.support.upstream import Answer, deps_dev, osv

SPRING = "https://repo.spring.io/milestone"
JITPACK_AND = "repositories { maven { url 'https://jitpack.io';"
PLUGIN = "org.kiln.glaze:org.kiln.glaze.gradle.plugin"


def at(repository, name, releases):
    """No release is a 404, and a number is that status."""
    answers = artifact(name, releases.split() if isinstance(releases, str) else [])
    answers = {url.replace(MAVEN, repository): answer for url, answer in answers.items()}
    if isinstance(releases, str):
        return answers
    return dict.fromkeys(answers, Answer(status=releases))


def check(project, pin, listed):
    script = f"repositories {{ maven {{ url '{SPRING}' }} }}\ndependencies {{ api '{pin}' }}"
    project.write("build.gradle", script)
    answers = {}
    for repository, releases in listed.items():
        answers |= at(repository, pin.rpartition(":")[0], releases)
    report = project.replay("freshness check", answers)
    return report["items"][0]


@pytest.mark.parametrize(
    ("pin", "listed"),
    [
        ("androidx.kiln:core:1", {GOOGLE: "1 2"}),
        ("com.android.tools:kiln:1", {GOOGLE: "2", MAVEN: "1"}),
        ("com.google.android.kiln:core:1", {GOOGLE: 404, MAVEN: "1 2"}),
        ("org.kiln:core:1", {MAVEN: "1 2"}),
        ("org.kiln:core:2-M1", {MAVEN: "1 2", SPRING: "2-M1"}),
        (f"{PLUGIN}:1", {PLUGIN_PORTAL: "1 2", MAVEN: 404}),
        (f"{PLUGIN}:1", {PLUGIN_PORTAL: "1", MAVEN: "2"}),
        ("org.kiln:core:1.+", {MAVEN: "1.1 1.2 2"}),
        ("org.kiln:core:[1,2[", {MAVEN: "1.1 1.2 2"}),
    ],
)
def test_only_the_repositories_that_are_needed_are_asked(project, pin, listed):
    item = check(project, pin, listed)
    assert (item["check"], item["latest"]) == ("ok", "2")
    assert item["flags"] == ["newer_upstream_version"]
    assert "unread" not in unknowns(item)


def test_centrals_old_copy_does_not_stand_in_for_google(project):
    item = check(project, "com.android.tools:kiln:1", {GOOGLE: 500, MAVEN: "1"})
    assert item["check"] == "source_unreachable"


def test_what_no_repository_has_is_not_fine(project):
    assert check(project, "org.kiln:core:1", {MAVEN: 404, SPRING: 404})["check"] != "ok"


@pytest.mark.parametrize(
    ("status", "state", "advisories"), [(200, "ok", 1), (404, "ok", 0), (500, "partial", 0)]
)
def test_a_plugin_has_the_advisories_of_its_code(project, status, state, advisories):
    project.write("build.gradle", "plugins { id 'org.kiln.glaze' version '1' }")
    marker = artifact(PLUGIN, ["1"], poms={"1": dependencies("org.kiln:code:1")})
    record = deps_dev("maven", "org.kiln:code", ["1"], advisories={"1": ["GHSA-1"]})
    answers = record if status == 200 else dict.fromkeys(record, Answer(status=status))
    answers |= marker | at(PLUGIN_PORTAL, PLUGIN, 404) | osv("GHSA-1", "Maven", "org.kiln:code")
    (item,) = project.replay("freshness check", answers)["items"]
    assert (item["check"], len(item["advisories"] or ())) == (state, advisories)
    assert ("advisories" in unknowns(item)) == (not advisories)


def test_jitpack_without_credentials_is_asked_for_its_list_alone(project):
    name = "com.github.fen:wren"
    project.write("build.gradle", f"{JITPACK_AND} }} }}\ndependencies {{ api '{name}:1' }}")
    listed = {u: a for u, a in at(JITPACK, name, "1 2").items() if u.endswith("metadata.xml")}
    (item,) = project.replay("freshness check", at(MAVEN, name, 404) | listed)["items"]
    assert (item["check"], item["latest"]) == ("ok", "2")


@pytest.mark.parametrize(
    ("more", "pin", "reason"),
    [
        ("credentials { username token }", "com.github.fen:wren:1", "another index"),
        ("", "com.github.fen:wren:3fa9c1d", "a commit"),
        ("", "com.facebook.react:react-native:+", "from no repository"),
    ],
)
def test_what_no_open_repository_lists_is_skipped(discover, more, pin, reason):
    found = discover(
        {"build.gradle": f"{JITPACK_AND} {more} }} }}\ndependencies {{ api '{pin}' }}"}
    )
    assert [reason in each for each in found.skipped.values()] == [True]
