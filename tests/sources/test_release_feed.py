import pytest

from tests.support.upstream import LOGIN_PAGE, atom, feed_watch

URL = "https://sprocket.example/releases.atom"


def check(project, pin, body):
    project.configure(feed_watch("sprocket", pin, URL))
    return project.check({URL: body})


def titles(*texts):
    return [(None, text) for text in texts]


@pytest.mark.parametrize(
    ("pin", "entries", "newer"),
    [
        pytest.param("4.1.0", ["3.9.7", "4.2.0", "4.1.0"], "4.2.0", id="V4"),
        pytest.param(
            "v2.0.1",
            ["v1.1", "v2.0.1", "v2.1", "0.3.0", ("20150213.1", "x", 2015), "9.9.9-test"],
            "v2.1",
            id="F4",
        ),
        pytest.param("v2.0.1", ["v2.0.1", "20150213.1"], None, id="F4-tagged-late"),
        pytest.param(
            "sprocket-v1.3.0",
            ["sprocket-v1.4.0", "sprocket-cli-v3.0.0", "v7.2.0"],
            "sprocket-v1.4.0",
            id="F5",
        ),
        pytest.param("v4", ["v4", "v4.0.0", "v4.2.1"], None, id="F6-floats"),
        pytest.param("v4", ["v4", "v4.2.1", "v5", "v5.0.0", "v5.1.0"], "v5", id="F6-major"),
        pytest.param("v4.2.1", ["v4", "v4.2.1", "v5", "v5.0.0"], "v5.0.0", id="F6-exact"),
        pytest.param("1.3.0", ["sprocket-1.4.0", "docs-9.0"], "sprocket-1.4.0", id="bare-pin"),
        pytest.param("cli/v1.0", ["cli/v1.1", "api/v2.0"], "cli/v1.1", id="slash"),
        pytest.param("1.0", [("1.1", "Fixes the beta API of 9.0")], "1.1", id="prose-title"),
        pytest.param("1.0", [("2.0", "Beta 2.0"), "1.0"], None, id="marked-in-title"),
        pytest.param(
            "1.3",
            titles("Announcing Sprocket 1.4!", "Sprocket CLI 3.0 released", "Our 2026 plans"),
            "1.4",
            id="blog",
        ),
        pytest.param("1.3", titles("Sprocket 2.0 Beta 1", "Sprocket 1.3"), None, id="blog-beta"),
        (
            "5.1.3",
            titles("Sprocket security releases issued: 5.1.4 and 4.2.17", "Sprocket 5.1.3"),
            "5.1.4",
        ),
        ("1.3.4", titles("Hot off the press: Sprocket 1.4.0", "Sprocket 1.3.4"), "1.4.0"),
        ("16.4", titles("Sprocket 17 Released!", "Sprocket 16.4 Released!"), "17"),
        (
            "1.3",
            titles("2.5x faster builds", "Our 99.9% uptime", "Support for Python 3.13", "1.3"),
            None,
        ),
        (
            "1.3",
            titles("Sprocket 2.0 roadmap", "1.4.0 is now in beta", "v1.5 [YANKED]", "1.3"),
            None,
        ),
        ("R.2024-10-13T13-34-11Z", ["R.2024-12-18T13-15-44Z"], "R.2024-12-18T13-15-44Z"),
        ("1.0", titles("Spr.ocket 4.1 (Current)", "Spr v1.0 (LTS)"), "4.1"),
        ("6.5.0.Final", ["6.6.0", "6.5.0.Final"], "6.6.0"),
        ("v1.30.2+k3s1", ["v1.30.2+k3s2", "v1.30.2+k3s1"], "v1.30.2+k3s2"),
    ],
)
def test_newer(project, pin, entries, newer):
    item = check(project, pin, atom(*entries))
    assert item["check"] == "ok"
    assert (item["latest"] if item["flags"] else None) == newer


@pytest.mark.parametrize(
    ("pin", "entries"),
    [
        pytest.param(
            "v1.3.2",
            ["v1.5.9", ("v1.5.8", "Nightly v1.5.8"), ("v1.4.1", "Beta v1.4.1")],
            id="nightlies",
        ),
        pytest.param("4.1.0", ["3.9.7", "3.9.6"], id="only-backports"),
        pytest.param("1" * 39 + "a", ["v4.2.1"], id="F8-commit"),
        pytest.param("1.0", [], id="empty"),
        pytest.param("v4", ["v3.9.0"], id="major-not-shown"),
        pytest.param("1.3", titles("Sprocket Creator 15.0 released"), id="another-product"),
        pytest.param("1.3", titles("Sprocket celebrates 1.4", "Sprocket 1.3"), id="unclear-title"),
        pytest.param("v1.3.0", ["v2.0.0-1", "v1.3.0"], id="unclear-tag"),
    ],
)
def test_a_feed_that_settles_nothing_is_not_up_to_date(project, pin, entries):
    item = check(project, pin, atom(*entries))
    assert (item["check"], item["flags"]) == ("partial", [])


@pytest.mark.parametrize("body", [LOGIN_PAGE, "", atom("1.0", "0.9")[:-30]])
def test_an_error_page_or_a_cut_feed_is_unreachable(project, body):
    assert check(project, "1.0", body)["check"] == "source_unreachable"


def test_a_body_that_spells_a_path_is_not_opened(project):
    project.write("local.xml", atom("2.0"))
    assert check(project, "1.0", str(project.root / "local.xml"))["check"] == "source_unreachable"
