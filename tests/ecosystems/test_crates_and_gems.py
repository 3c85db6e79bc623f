import pytest

from tests.support.ecosystems import crate, gem
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE

CRATE, GEM = "pkg:cargo/tarnbit", "pkg:gem/burrow"


def test_a_yanked_crate_is_a_finding_with_nothing_newer(check_pin):
    item = check_pin(CRATE, "1.0.5", crate("tarnbit", ["1.0.4", "1.0.5"], yanked=["1.0.5"]))
    assert (item["check"], item["latest"], item["action"]) == ("ok", "1.0.4", "ask_owner")
    assert (item["flags"], item["notices"][0]["what"]) == (["deprecated_upstream"], "yanked")


@pytest.mark.parametrize(
    ("pin", "releases", "latest"),
    [
        pytest.param("4.1.0", "4.1.0 4.2.0 3.9.7", "4.2.0", id="V4"),
        pytest.param(
            "0.4.8+lib-8.1.0", "0.4.8+lib-8.1.0 0.4.9+lib-8.2.0", "0.4.9+lib-8.2.0", id="V9"
        ),
        pytest.param("1.0.0", "1.0.0 1.1.0-rc.1 2.0.0", "1.0.0", id="yanked-and-pre-release"),
    ],
)
def test_latest_crate(check_pin, pin, releases, latest):
    item = check_pin(CRATE, pin, crate("tarnbit", releases.split(), yanked=["2.0.0"]))
    assert (item["check"], item["latest"]) == ("ok", latest)
    assert item["flags"] == ["newer_upstream_version"] * (pin != latest)


@pytest.mark.parametrize(
    ("name", "folder"), [("q", "1"), ("qz", "2"), ("Qzx", "3/q"), ("Tarn_Bit", "ta/rn")]
)
def test_a_crate_is_filed_by_the_length_of_its_name(check_pin, name, folder):
    answers = crate(name, ["1.0.0"], folder=folder)
    assert check_pin(f"pkg:cargo/{name}", "1.0.0", answers)["check"] == "ok"


@pytest.mark.parametrize(
    ("pin", "releases", "latest"),
    [
        ("1.9.1", "1.10.0.rc1 1.9.1 1.9.1.1", "1.9.1.1"),
        ("1.9", "1.9.0 2.0.0.beta", "1.9.0"),
        ("2.0.0.beta2", "2.0.0.beta10 2.0.0.beta2 1.9.1", "2.0.0.beta10"),
    ],
)
def test_latest_gem(check_pin, pin, releases, latest):
    item = check_pin(GEM, pin, gem("burrow", releases.split()))
    assert (item["check"], item["latest"]) == ("ok", latest)
    assert item["flags"] == ["newer_upstream_version"] * (latest != "1.9.0")


def test_an_absent_gem_is_unknown_and_not_yanked(check_pin):
    item = check_pin(GEM, "1.5", gem("burrow", ["1.0"]))
    assert (item["check"], item["flags"]) == ("partial", [])
    assert "does not list version 1.5" in unknowns(item)


@pytest.mark.parametrize(
    "body", [LOGIN_PAGE, "", "[]", '{"name": "other", "vers": "1.0.0"}', '{"name": "tarnbit", "v']
)
@pytest.mark.parametrize(
    ("identity", "answers"), [(CRATE, crate("tarnbit", ["1.0.0"])), (GEM, gem("burrow", ["1.0.0"]))]
)
def test_another_document_is_unreachable_and_no_third_party_is_told(
    project, check_pin, identity, answers, body
):
    item = check_pin(identity, "1.0.0", answers | {next(iter(answers)): body})
    assert item["check"] == "source_unreachable"
    assert project.replay("freshness check", {})["fetches"]["made"] == 1
