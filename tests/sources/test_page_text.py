import pytest

from tests.support.pages import html
from tests.support.upstream import LOGIN_PAGE, watch

URL = "https://vendor.example/terms"


def terms(price="$1", clock="9:00", nonce="a"):
    unseen = f"<script>n='{nonce}'</script><!-- {nonce} --><p hidden>{nonce}</p>"
    return html(
        f"{unseen}<p class={nonce}>It is {clock}.<main><h1>Terms</h1>It costs {price}.</main>",
        "Terms",
    )


def test_only_visible_text_counts(project):
    project.configure(watch(URL, kind="page"))
    first = project.check({URL: terms()})
    second = project.check({URL: terms(nonce="b")}, "2026-03-11")
    assert (second["flags"], second["latest"]) == ([], first["latest"])


def test_a_change_is_flagged_and_shown_until_it_is_accepted(project):
    project.configure(watch(URL, kind="page", selector="main"))
    project.check({URL: terms()})
    assert project.check({URL: terms(clock="10:00")}, "2026-03-11")["flags"] == []
    project.check({URL: terms("$2")}, "2026-03-12")
    item = project.check({URL: terms("$2")}, "2026-03-13")
    assert (item["flags"], item["action"]) == (["newer_upstream_version"], "refresh")
    assert project.json("freshness show terms")["diff"][-2:] == ["-It costs $1.", "+It costs $2."]
    assert "+It costs $2." in project.run("freshness show terms").stdout
    project.configure(watch(URL, item["latest"], kind="page", selector="main"))
    assert project.check({URL: terms("$2")}, "2026-03-14")["flags"] == []
    project.ledger.unlink()
    assert project.check({URL: terms("$3")}, "2026-03-15")["flags"] == ["newer_upstream_version"]


def test_a_new_selector_is_no_change_of_the_page(project):
    project.configure(watch(URL, kind="page"))
    project.check({URL: terms()})
    project.configure(watch(URL, kind="page", selector="main"))
    assert project.check({URL: terms()}, "2026-03-11")["flags"] == []


@pytest.mark.parametrize(
    "answer", [LOGIN_PAGE, html("<p>We have moved things around.</p>"), html("<main></main>")]
)
def test_a_sign_in_page_or_a_lost_selector_is_neither_a_change_nor_fine(project, answer):
    project.configure(watch(URL, kind="page", selector="main"))
    project.check({URL: terms()})
    item = project.check({URL: answer}, "2026-03-11")
    assert (item["check"], item["flags"]) == ("source_unreachable", [])


def test_a_bad_selector_is_refused_with_its_line(project):
    project.configure(watch(URL, kind="page", selector="main >> ["))
    assert "freshness.toml:1: the selector" in project.refuses("freshness list")
