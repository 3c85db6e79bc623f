import pytest

from fetcher.ecosystems.maven.hosts import GOOGLE, PLUGIN_PORTAL
from tests.support.ecosystems import MAVEN, artifact
from tests.support.project import unknowns
from tests.support.upstream import Answer

SPRING = "https://repo.spring.io/milestone"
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


def test_a_plugins_advisories_are_unknown(project):
    item = check(project, f"{PLUGIN}:1", {PLUGIN_PORTAL: "1", MAVEN: 404})
    assert "no advisories are published" in unknowns(item)
