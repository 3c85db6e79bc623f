import pytest

from fetcher.sources import kev
from fetcher.sources.base import Get
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, OSV, PYPI, Answer, atom, osv, pypi, watch

SIMPLE = f"{PYPI}/simple/quillfen/"
ADVISORY = {"id": "GHSA-1", "aliases": ["CVE-1"], "fixed_in": ["1.10"]}


def check(project, pin, answers, **when):
    project.write("requirements.txt", f"quillfen=={pin}")
    return project.check(answers, **when)


@pytest.mark.parametrize(
    ("pin", "releases", "latest", "newer"),
    [
        pytest.param("1.9.0", "1.9.0 1.10.0 2.0.0rc1 2.0.0.dev3", "1.10.0", True, id="V1"),
        pytest.param("4.1.0", "4.1.0 4.2.0 3.9.7", "4.2.0", True, id="V4"),
        pytest.param("3.9.6", "3.9.6 4.2.0 3.9.7", "4.2.0", True, id="V4-old-line"),
        pytest.param("2.3.1+cpu", "2.3.1 2.4.0", "2.4.0", True, id="V8"),
        pytest.param("2.3.1+cpu", "2.3.1", "2.3.1", False, id="V8-current"),
        pytest.param("0.45b0", "0.45b0 0.50b0", "0.50b0", True, id="only-pre-releases"),
    ],
)
def test_latest(project, pin, releases, latest, newer):
    item = check(project, pin, pypi("quillfen", releases.split()))
    assert (item["check"], item["latest"]) == ("ok", latest)
    assert item["flags"] == ["newer_upstream_version"] * newer


def test_a_yanked_release_is_not_offered(project):
    item = check(project, "0.17.0", pypi("quillfen", ["0.17.0", "0.18.0"], yanked={"0.18.0": True}))
    assert (item["latest"], item["flags"]) == ("0.17.0", [])


def test_a_yanked_pin_is_a_finding_with_nothing_newer(project):
    item = check(project, "1.0.5", pypi("quillfen", ["1.0.4", "1.0.5"], yanked={"1.0.5": "Leaks."}))
    assert (item["flags"], item["action"]) == (["deprecated_upstream"], "ask_owner")
    assert (item["notices"][0]["what"], item["notices"][0]["source_url"]) == ("Leaks.", SIMPLE)


def test_other_spellings_of_name_and_version(project):
    project.write("requirements.txt", "Heron_Sled.Core==1.0")
    item = project.check(pypi("heron-sled-core", ["1.0.0"]))
    assert (item["id"], item["check"], item["flags"]) == ("pkg:pypi/heron-sled-core@1.0", "ok", [])


def test_one_yanked_file_does_not_yank_a_release(project):
    answers = pypi("quillfen", ["1.0"])
    answers[SIMPLE]["files"][0]["yanked"] = "bad sdist"
    assert check(project, "1.0", answers)["flags"] == []


@pytest.mark.parametrize("status", ["archived", "deprecated"])
def test_an_ended_project_is_deprecated_in_every_release(project, status):
    item = check(project, "1.0", pypi("quillfen", ["1.0", "1.1"], status={"status": status}))
    assert (item["check"], item["action"], item["notices"][0]["what"]) == (
        "ok",
        "ask_owner",
        status,
    )


def test_an_html_page_gives_yanks_and_status(project):
    page = (
        '<meta name="pypi:project-status" content="archived">'
        '<a href="x" data-requires-python=">=3.8" data-yanked>Quillfen-1.0.tar.gz</a>'
        '<a href="x">quillfen-1.1-py3-none-any.whl</a><a data-yanked="">quillfen-1.2.zip</a>'
    )
    item = check(project, "1.0", pypi("quillfen", ["1.0", "1.1"]) | {SIMPLE: page})
    assert item["latest"] == "1.1"
    assert [notice["what"] for notice in item["notices"]] == ["archived", "yanked"]


def test_a_pin_that_is_merely_absent_is_an_unknown(project):
    item = check(project, "1.5", pypi("quillfen", ["1.0"]))
    assert (item["check"], item["flags"]) == ("partial", [])
    assert "does not list version 1.5" in unknowns(item)


@pytest.mark.parametrize(
    "body",
    [LOGIN_PAGE, "", "{}", '{"files": []}', "[1]", pypi("other", ["1"])[f"{PYPI}/simple/other/"]],
)
def test_another_document_is_unreachable(project, body):
    item = check(project, "1.0", pypi("quillfen", ["1.0"]) | {SIMPLE: body})
    assert (item["check"], item["latest"], item["evidence"]) == ("source_unreachable", None, [])


def test_advisories_are_merged_by_alias_and_withdrawn_ones_dropped(project):
    records = [
        ADVISORY,
        {"id": "PYSEC-1", "aliases": ["CVE-1"], "fixed_in": ["1.9"]},
        {"id": "PYSEC-2", "withdrawn": "2026-01-01T00:00:00Z"},
    ]
    item = check(project, "1.0", pypi("quillfen", ["1.0"], advisories={"1.0": records}))
    (advisory,) = item["advisories"]
    assert (advisory["aliases"], advisory["fixed_in"]) == (["CVE-1", "PYSEC-1"], ["1.9", "1.10"])
    assert (item["flags"], item["reasons"], item["action"]) == ([], ["advisory"], "tombstone")


def test_a_failed_second_look_up_is_partial_and_the_earlier_advisory_stands(project):
    first = check(project, "1.0", pypi("quillfen", ["1.0"], advisories={"1.0": [ADVISORY]}))
    item = project.check({f"{PYPI}/pypi/quillfen/1.0/json": Answer(status=500)}, "2026-03-11")
    assert (item["check"], item["action"]) == ("partial", "tombstone")
    assert item["evidence"] == first["evidence"]
    assert "advisories and licence could not be read: HTTP 500" in unknowns(item)


def test_an_index_without_advisories_does_not_pass_for_having_none(project):
    answers = pypi("quillfen", ["1.0"])
    del answers[f"{PYPI}/pypi/quillfen/1.0/json"]["vulnerabilities"]
    assert check(project, "1.0", answers)["check"] == "partial"


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        pytest.param(
            {"classifiers": ["License :: OSI Approved :: MIT License"]},
            {"license_expression": "MIT"},
            False,
            id="L1",
        ),
        pytest.param({"license": "BSD-3-Clause"}, {"license": "UNKNOWN"}, False, id="L4"),
        pytest.param(
            {"license": "MPL-2.0"}, {"license": "Larkworks Source License"}, True, id="L6"
        ),
    ],
)
def test_licence_change(project, old, new, changed):
    item = check(project, "1.5", pypi("quillfen", ["1.5", "1.6"], info={"1.5": old, "1.6": new}))
    assert ("license_changed" in item["flags"]) == changed
    assert ("Larkworks Source License" in item["note"]) == changed


def test_a_feed_stands_in_for_a_failed_index_but_is_not_the_whole_answer(project):
    project.configure(watch("pkg:pypi/quillfen@1.0", release_feed="https://feed.example/a"))
    item = project.check({"https://feed.example/a": atom("1.1", "1.0")})
    assert (item["check"], item["latest"]) == ("partial", "1.1")


def test_a_project_that_is_active_again_keeps_only_the_yank(project):
    check(
        project,
        "1.0",
        pypi("quillfen", ["1.0"], yanked={"1.0": True}, status={"status": "archived"}),
    )
    item = project.check(pypi("quillfen", ["1.0", "3.0"], yanked={"1.0": True}), "2026-03-11")
    assert ([notice["what"] for notice in item["notices"]], item["action"]) == (
        ["yanked"],
        "refresh",
    )


def test_a_licence_is_not_put_down_to_a_release_that_was_not_read(project):
    check(project, "1.0", pypi("quillfen", ["1.0", "2.0"], info={"2.0": {"license": "BUSL-1.1"}}))
    page = {SIMPLE: pypi("quillfen", ["1.0", "2.0", "3.0"])[SIMPLE]}
    assert "to BUSL-1.1 as of 2.0." in project.check(page, "2026-03-11")["note"]


def test_an_upgrade_that_does_not_fix_an_advisory_is_not_advised(project):
    advisories = {"1.0": [{"id": "GHSA-1", "fixed_in": ["3.0rc1"]}]}
    item = check(project, "1.0", pypi("quillfen", ["1.0", "2.0"], advisories=advisories))
    assert item["fix"] is None
    assert "no release is known to be free of its findings" in item["note"]


MANY = [f"1.{minor}" for minor in range(12)]


def with_no_fix_named(affected, events):
    listed = {version: [{"id": "GHSA-1", "fixed_in": []}] for version in MANY[:affected]}
    return pypi("quillfen", MANY, advisories=listed) | osv("GHSA-1", "PyPI", "quillfen", events)


@pytest.mark.parametrize(
    ("affected", "events", "fix"),
    [
        pytest.param(1, "introduced:0 last_affected:1.0", "1.1", id="next"),
        pytest.param(9, "introduced:0 last_affected:1.8", "1.9", id="distant"),
        pytest.param(2, "introduced:0 last_affected:1.0", "1.2", id="the-index-lists-more"),
        pytest.param(11, "introduced:0", None, id="the-index-lags"),
        pytest.param(12, "introduced:0", None, id="unfixed"),
    ],
)
def test_an_advisory_with_no_fix_ends_with_its_last_affected_release(
    project, affected, events, fix
):
    item = check(project, "1.0", with_no_fix_named(affected, events))
    assert (item["fix"] and item["fix"]["to"], item["unknowns"]) == (fix, [])


ENDED = {"ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "1.2"}]}]}
BY_COMMIT = {"ranges": [{"type": "GIT", "events": [{"introduced": "0"}]}]}


@pytest.mark.parametrize(
    ("name", "entries", "fix"),
    [
        ("Quill.Fen", [{"ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}]}]}], None),
        ("Quill_Fen", [ENDED], "1.2"),
        ("quillfen", [ENDED], None),
        ("quill-fen", [], None),
        ("quill-fen", [BY_COMMIT], None),
        ("quill-fen", [BY_COMMIT, ENDED], "1.2"),
        ("quill-fen", [{"versions": ["1.0", "1.1"]}], "1.2"),
    ],
)
def test_only_a_record_of_the_package_in_any_spelling_ends_it(project, name, entries, fix):
    listed = {version: [{"id": "GHSA-1", "fixed_in": []}] for version in MANY[:2]}
    affected = [{"package": {"ecosystem": "PyPI", "name": name}, **each} for each in entries]
    record = osv("GHSA-1", "PyPI", name, affected=affected)
    project.write("requirements.txt", "quill-fen==1.0")
    item = project.check(pypi("quill-fen", MANY[:3], advisories=listed) | record)
    assert (item["fix"] and item["fix"]["to"]) == fix


def test_without_that_advisorys_record_only_an_earlier_fix_is_given(project):
    answers = with_no_fix_named(1, "introduced:0 last_affected:1.0")
    down = {f"{OSV}/v1/vulns/GHSA-1": Answer(status=404)}
    assert "a fix may exist, but was not looked up" in check(project, "1.0", answers | down)["note"]
    project.check(answers, "2026-03-11")
    assert project.check(down, "2026-03-12")["fix"]["to"] == "1.1"


def test_for_a_private_name_the_index_alone_tells_where_it_ends(project, monkeypatch):
    monkeypatch.setattr("fetcher.items.checker.stays_on_its_index", lambda *_: True)
    item = check(project, "1.0", with_no_fix_named(2, "introduced:0"))
    assert item["fix"]["to"] == "1.2"
    assert all(each["url"].startswith(PYPI) for each in item["evidence"])


def test_a_cut_html_page_is_unreachable(project):
    page = '<html><body><a href="x">quillfen-1.0.tar.gz</a>'
    assert (
        check(project, "1.0", pypi("quillfen", ["1.0"]) | {SIMPLE: page})["check"]
        == "source_unreachable"
    )


def test_a_quarantined_project_is_deprecated_and_keeps_its_advisories(project):
    check(project, "1.0", pypi("quillfen", ["1.0"], advisories={"1.0": [ADVISORY]}))
    page = {"files": [], "project-status": {"status": "quarantined"}}
    item = project.check({SIMPLE: page}, "2026-03-11")
    assert (item["check"], item["reasons"]) == ("partial", ["deprecated_upstream", "advisory"])
    assert item["notices"][0]["what"] == "quarantined"


def test_a_page_without_files_is_not_up_to_date(project):
    answers = pypi("quillfen", ["1.0", "2.0"])
    answers[SIMPLE]["files"] = []
    assert check(project, "1.0", answers)["check"] == "partial"


def test_an_unchanged_package_takes_two_requests_and_no_parse(project, server, monkeypatch):
    def serve(advisories):
        licences = {"1.1": {"license_expression": "BUSL-1.1"}}
        releases = ["1.0", "1.1"]
        server.serve(pypi("a", releases, info=licences, advisories=advisories, index=server.url))

    serve({})
    mirrors = f'[mirrors]\n"{OSV}" = "{server.url}"\n"{kev.URL}" = "{server.url}/kev"'
    project.configure(watch("pkg:pypi/a@1.0"), mirrors, indexes=f'[indexes]\npypi = "{server.url}"')
    first = project.json("freshness check")
    with monkeypatch.context() as patch:
        patch.setattr(Get, "__call__", None)
        second = project.json("freshness check")
    assert (server.statuses, second["fetches"]["made"]) == ([200] * 3 + [304] * 2, 2)
    (before,), (after,) = first["items"], second["items"]
    assert (after["latest_license"], after["evidence"][2]) == ("BUSL-1.1", before["evidence"][2])
    assert project.json("freshness check --record all.har")["fetches"]["made"] == 3
    serve({"1.0": [ADVISORY]})
    assert "advisory" in project.json("freshness check")["items"][0]["reasons"]


def test_files_count_for_their_version_in_any_spelling_and_order(project):
    answers = pypi("heron-sled", ["1.0", "1.1", "1.2"])
    answers[f"{PYPI}/simple/heron-sled/"]["files"] = [
        {"filename": name, "yanked": is_yanked}
        for name, is_yanked in [
            ("heron_sled-1.0-py3-none-any.whl", True),
            ("heron_sled-1.1-py2-none-any.whl", True),
            ("Heron.Sled-1.1.0.tar.gz", False),
            ("heron_sled-1.1-py3-none-any.whl", True),
            ("heron_sled-1.2-py3-none-any.whl", True),
            ("heron_sled-1.2-py3-none-any.whl.asc", False),
            ("other_sled-1.2.tar.gz", False),
        ]
    ]
    project.write("requirements.txt", "heron-sled==1.0")
    item = project.check(answers)
    assert (item["latest"], item["notices"][0]["what"]) == ("1.1", "yanked")


@pytest.mark.parametrize(
    ("again", "day", "asked", "fix"),
    [("", "03-10", 2, "2.0"), ("--refresh", "03-10", 3, None), ("", "03-11", 3, None)],
)
def test_the_newest_release_is_asked_about_once_a_day(project, again, day, asked, fix):
    project.write("requirements.txt", "quillfen==1.0")
    first = project.replay("freshness check", pypi("quillfen", ["1.0", "2.0"]))
    assert first["items"][0]["fix"]["to"] == "2.0"
    answers = pypi("quillfen", ["1.0", "2.0"], advisories={"2.0": [{"id": "GHSA-2"}]})
    report = project.replay(f"freshness check {again}", answers, f"2026-{day}")
    (item,) = report["items"]
    assert (report["fetches"]["made"], item["fix"] and item["fix"]["to"]) == (asked, fix)


def test_a_newest_release_that_went_unread_is_not_advised(project):
    answers = pypi("quillfen", ["1.0", "2.0"])
    item = check(project, "1.0", answers | {f"{PYPI}/pypi/quillfen/2.0/json": Answer(status=404)})
    assert (item["check"], item["latest"], item["fix"]) == ("partial", "2.0", None)
