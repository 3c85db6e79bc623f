import pytest

from fetcher.ecosystems import ECOSYSTEMS, index_urls
from fetcher.settings import load_settings
from fetcher.web import messages
from tests.support.upstream import LOGIN_PAGE, NPM, Answer, deps_dev, npm, watch

OLD = {"deprecated": "Old versions are not supported."}


def check(project, pin, answers, name="oakpipe"):
    project.configure(watch(f"pkg:npm/{name}", pin))
    return project.check(answers)


@pytest.mark.parametrize(
    ("pin", "releases", "tagged", "latest", "newer"),
    [
        pytest.param("4.1.0", "4.1.0 4.2.0 3.9.7", "4.2.0", "4.2.0", True, id="V4"),
        pytest.param("5.0.2", "4.7.0 5.0.2", "4.7.0", "5.0.2", False, id="V5"),
        pytest.param("4.7.0", "4.7.0 5.0.2", "4.7.0", "4.7.0", False, id="next-is-not-offered"),
        pytest.param("0.10.0", "0.10.0 1.0.0-rc.1", "1.0.0-rc.1", "0.10.0", False, id="V6"),
        pytest.param(
            "4.0.0-beta.4",
            "0.0.0-development.1 4.0.0-beta.4 4.0.0-beta.6 4.0.0-beta.10",
            "0.0.0-development.1",
            "4.0.0-beta.10",
            True,
            id="V7",
        ),
    ],
)
def test_latest(project, pin, releases, tagged, latest, newer):
    item = check(project, pin, npm("@pell/loom", releases.split(), latest=tagged), "@pell/loom")
    assert (item["check"], item["latest"]) == ("ok", latest)
    assert item["flags"] == ["newer_upstream_version"] * newer


@pytest.mark.parametrize(
    ("pin", "details", "deprecated", "action"),
    [
        pytest.param("2.1.0", {"2.1.0": OLD}, True, "refresh", id="V12-one-release"),
        pytest.param("2.2.0", {"2.1.0": OLD}, False, "none", id="V12-another-release"),
        pytest.param("2.2.0", {"2.1.0": OLD, "2.2.0": OLD}, True, "ask_owner", id="V12-all"),
        pytest.param("2.1.0", {"2.1.0": OLD, "2.2.0": OLD}, True, "ask_owner", id="newer-is-too"),
        pytest.param(
            "2.1.0", {"2.2.0": {"deprecated": "Use ashpipe."}}, True, "replace", id="latest-only"
        ),
        pytest.param(
            "2.1.0",
            {"2.2.0": {"deprecated": "Published by mistake"}},
            False,
            "none",
            id="a-bad-latest",
        ),
        pytest.param(
            "2.1.0", {"2.2.0": {"deprecated": "No dist files"}}, False, "none", id="unclear"
        ),
        pytest.param("2.2.0", {"2.2.0": {"deprecated": ""}}, False, "none", id="empty"),
        pytest.param("2.2.0", {"2.2.0": {"deprecated": False}}, False, "none", id="false"),
        pytest.param("2.2.0", {"2.2.0": {"deprecated": True}}, True, "ask_owner", id="true"),
    ],
)
def test_deprecation(project, pin, details, deprecated, action):
    item = check(project, pin, npm("oakpipe", ["2.1.0", "2.2.0"], details=details))
    assert ("deprecated_upstream" in item["flags"], item["action"]) == (deprecated, action)


def without_the_pin(status=None):
    """The index has only the date of 2.1.0. deps.dev lists it, or answers with that status."""
    failing = dict.fromkeys(deps_dev("npm", "oakpipe", ["2.1.0"]), Answer(status=status))
    return npm("oakpipe", ["2.2.0"], unpublished=["2.1.0"]) | (failing if status else {})


def test_an_unpublished_pin_is_withdrawn_but_an_absent_one_is_unknown(project):
    answers = without_the_pin(404)
    assert check(project, "2.1.0", answers)["notices"][0]["what"] == "unpublished"
    absent = check(project, "2.1.1", answers)
    assert (absent["check"], absent["notices"]) == ("partial", [])


@pytest.mark.parametrize("status", [None, 403])
def test_a_release_that_a_mirror_may_hide_is_unknown(project, status):
    item = check(project, "2.1.0", without_the_pin(status))
    assert (item["check"], item["notices"]) == ("partial", [])


def test_another_witness_lifts_unpublished_and_its_silence_does_not(project):
    check(project, "2.1.0", without_the_pin(404))
    assert project.check(without_the_pin(403), "2026-03-11")["notices"] != []
    assert project.check(without_the_pin(), "2026-03-12")["notices"] == []


def test_the_public_registrys_word_on_unpublishing_needs_no_other(project):
    project.configure(watch("pkg:npm/oakpipe", "2.1.0"), indexes="")
    public = index_urls(load_settings(project.root, ECOSYSTEMS))["npm"]
    item = project.check(npm("oakpipe", ["2.2.0"], unpublished=["2.1.0"], index=public))
    assert item["notices"][0]["what"] == "unpublished"


def test_an_unpublished_package(project):
    document = {"name": "oakpipe", "time": {"unpublished": {"time": "2026-01-01T00:00:00Z"}}}
    assert check(project, "1.0.0", {f"{NPM}/oakpipe": document})["flags"] == ["deprecated_upstream"]


@pytest.mark.parametrize("body", [LOGIN_PAGE, '{"error": "Not found"}', '{"versions": {"1.0.0": {'])
def test_another_document_is_unreachable(project, body):
    assert check(project, "1.0.0", {f"{NPM}/oakpipe": body})["check"] == "source_unreachable"


def test_the_release_that_changed_the_licence_is_named(project):
    details = {"1.5.0": {"license": {"type": "MPL-2.0"}}, "1.5.1": {"license": "MPL-2.0"}}
    item = check(
        project, "1.5.0", npm("oakpipe", ["1.5.0", "1.5.1", "1.6.0", "1.7.0"], details=details)
    )
    assert "The licence changed from MPL-2.0 to MIT as of 1.6.0." in item["note"]


def test_capitals_in_an_old_name_are_kept(project):
    assert check(project, "1.0.0", npm("OakPipe", ["1.0.0"]), "OakPipe")["check"] == "ok"


def test_a_document_over_the_size_limit_is_read_as_two_manifests(project, monkeypatch):
    monkeypatch.setattr(messages, "MAX_BODY_BYTES", 200)
    answers = npm("oakpipe", ["1.0.0", "2.0.0"]) | {
        f"{NPM}/oakpipe/1.0.0": {"version": "1.0.0", **OLD},
        f"{NPM}/oakpipe/latest": {"version": "2.0.0"},
    }
    item = check(project, "1.0.0", answers)
    assert (item["check"], item["latest"], item["action"]) == ("ok", "2.0.0", "refresh")
    assert item["notices"][0]["source_url"] == f"{NPM}/oakpipe/1.0.0"


def test_a_package_that_calls_itself_broken_is_deprecated(project):
    details = {"2.0.0": {"deprecated": "This package is broken and no longer maintained."}}
    item = check(project, "1.0.0", npm("oakpipe", ["1.0.0", "2.0.0"], details=details))
    assert item["action"] == "ask_owner"


def test_a_stray_release_above_the_latest_tag_speaks_for_itself_alone(project):
    details = {"3.0.0": {"deprecated": "do not use"}}
    answers = npm("oakpipe", ["1.0.0", "2.0.0", "3.0.0"], latest="1.0.0", details=details)
    assert check(project, "2.0.0", answers)["flags"] == []
    note = check(project, "3.0.0", answers)["note"]
    assert note.startswith("This release is deprecated")
    assert "go back to 2.0.0" in note


def test_an_empty_document_is_not_an_unpublished_package(project):
    document = {"name": "oakpipe", "versions": {}, "time": {"unpublished": None}}
    item = check(project, "1.0.0", {f"{NPM}/oakpipe": document})
    assert (item["check"], item["notices"]) == ("source_unreachable", [])


def test_a_listed_pin_that_compares_with_nothing_is_not_up_to_date(project):
    assert check(project, "0.1", npm("oakpipe", ["0.1", "2.0.0"]))["check"] == "partial"
