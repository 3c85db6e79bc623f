from datetime import UTC, datetime, timedelta

import pytest
from packageurl.contrib import purl2url

from tests.support.project import DAY, by_id, unknowns
from tests.support.upstream import PYPI, Answer, atom, npm, pypi, watch

SIMPLE = f"{PYPI}/simple/quillfen/"
YANKED = pypi("quillfen", ["1.0", "1.1"], yanked={"1.0": "Broken."})


@pytest.fixture(autouse=True)
def _one_pin(project):
    project.write("requirements.txt", "quillfen==1.0")


@pytest.mark.parametrize("output", ["json", "table"])
def test_an_earlier_scan_gives_the_same_bytes_after_later_checks(example, output):
    example.json("freshness check --replay cassette.har --as-of 2026-11-02")
    lines = [
        f"freshness scan --as-of {day} --format {output}" for day in ("2026-11-01", "2026-11-30")
    ]
    before = [example.run(line).stdout_bytes for line in lines]
    later = example.json("freshness check --replay cassette.har --as-of 2026-12-01")
    assert [example.run(line).stdout_bytes for line in lines] == before
    assert example.json("freshness scan --as-of 2026-12-01") == later | {"fetches": None}


def test_a_scan_before_any_check_is_incomplete_and_writes_nothing(project):
    report = project.json("freshness scan")
    (item,) = report["items"]
    assert (item["check"], item["flags"], report["exit"]) == ("never", ["older_than_max_age"], 3)
    assert not project.ledger.parent.exists()


def test_an_overdue_check_is_incomplete_by_the_settings_max_age(project):
    project.configure("[check]\nmax_age_days = { package = 7 }")
    project.check(pypi("quillfen", ["1.0"]))
    codes = [project.json(f"freshness scan --as-of 2026-03-{day}")["exit"] for day in (17, 18)]
    assert codes == [0, 3]


def test_earlier_facts_stand_through_failures_and_the_count_starts_again(project):
    first = project.check(YANKED)
    down = {SIMPLE: Answer(status=404)}
    days = iter(f"2026-03-{day}" for day in range(11, 20))
    items = [project.check(answers, next(days)) for answers in (down, down, YANKED, down)]
    assert ["source_unreachable" in item["flags"] for item in items] == [False, True, False, False]
    kept = ("notices", "latest", "evidence", "last_checked")
    assert [items[1][name] for name in kept] == [first[name] for name in kept]


def test_a_notice_stands_with_its_evidence_until_the_pin_is_listed_as_live(project):
    notices = project.check(YANKED)["notices"]
    assert project.check(pypi("quillfen", ["1.1"]), "2026-03-11")["notices"] == notices
    assert project.check(pypi("quillfen", ["1.0", "1.1"]), "2026-03-12")["notices"] == []


def test_the_recorded_licence_outranks_the_pins(project):
    project.configure(watch("pkg:pypi/quillfen@1.0", license="Apache-2.0"))
    assert project.check(pypi("quillfen", ["1.0"]))["flags"] == ["license_changed"]


def test_a_pin_with_no_licence_is_held_to_the_first_one_seen(project):
    info = {"1.0": {}, "1.1": {"license": "MIT"}, "1.2": {"license": "BUSL-1.1"}}
    assert (
        "license_changed" not in project.check(pypi("quillfen", ["1.0", "1.1"], info=info))["flags"]
    )
    later = project.check(pypi("quillfen", list(info), info=info), "2026-03-11")
    assert "license_changed" in later["flags"]


@pytest.mark.parametrize(
    ("fail_on", "code"),
    [("", 1), ("none", 0), ("incomplete", 3), ("tombstone", 0), ("refresh,incomplete", 1)],
)
def test_exit_codes(project, fail_on, code):
    project.write("requirements.txt", "quillfen==1.0\nunreachable==1.0")
    option = f"--fail-on {fail_on}" if fail_on else ""
    assert project.replay(f"freshness check {option}", YANKED)["exit"] == code


def test_a_newer_release_alone_fails_only_when_the_settings_say_so(project):
    assert project.replay("freshness check", pypi("quillfen", ["1.0", "1.1"]))["exit"] == 0
    project.configure('[check]\nfail_on = ["newer_upstream_version"]')
    assert project.json(f"freshness scan --as-of {DAY}")["exit"] == 1


def test_ids_and_due_choose_what_is_read(project):
    project.write("requirements.txt", "quillfen==1.0\nquillfen-extras==1.0")
    answers = pypi("quillfen", ["1.0"]) | pypi("quillfen-extras", ["1.0"])
    assert list(by_id(project.replay("freshness check quillfen", answers))) == [
        "pkg:pypi/quillfen@1.0"
    ]
    made = [project.replay("freshness check --due", {})["fetches"]["made"] for _ in "12"]
    assert made == [2, 0]
    assert "more than one" in project.refuses("freshness show quill")


def test_a_future_date_is_warned_of_and_does_not_block_today(project):
    project.upstream_says(YANKED)
    future = datetime.now(UTC).date() + timedelta(9)
    assert (
        "in the future"
        in project.run(f"freshness check --replay cassette.har --as-of {future}").stderr
    )
    assert project.json("freshness scan")["items"][0]["check"] == "never"
    assert project.json("freshness check --replay cassette.har")["items"][0]["check"] == "ok"


def test_a_watch_file_sets_the_age_and_is_no_evidence(project):
    upstream = {"kind": "tool", "identity": "sprocket", "release_feed": "https://s.example/feed"}
    record = {
        "noun_ref": "deploys",
        "upstream": upstream,
        "pinned_version": "1.0",
        "check_method": "feed",
    }
    project.write(
        "watch.json", [record | {"max_age_days": 5, "last_checked": "2026-03-01T10:00:00Z"}]
    )

    def scanned(day):
        return by_id(project.json(f"freshness scan --watch watch.json --as-of {day}"))[
            "tool:sprocket@1.0"
        ]

    assert [scanned("2026-03-06")[name] for name in ("check", "flags", "evidence")] == [
        "never",
        [],
        [],
    ]
    assert scanned("2026-03-07")["flags"] == ["older_than_max_age"]
    project.replay("freshness check --watch watch.json", {"https://s.example/feed": atom("1.1")})
    assert scanned(DAY)["flags"] == ["newer_upstream_version"]


def test_what_no_source_reads_is_never_fine(project):
    project.configure("manifests = []", watch("lark-2", kind="model"))
    report = project.replay("freshness check", {})
    assert (report["exit"], report["items"][0]["id"], report["items"][0]["check"]) == (
        3,
        "model:lark-2",
        "never",
    )
    assert "no source reads this item" in unknowns(report["items"][0])


def test_show_gives_each_check_as_it_was_judged_then(project):
    project.check(pypi("quillfen", ["1.0"]))
    project.check(YANKED, "2026-05-01")
    history = project.json("freshness show quillfen")["history"]
    assert [(each["checked_at"], each["action"]) for each in history] == [
        ("2026-05-01", "refresh"),
        (DAY, "none"),
    ]
    assert (
        history[0]["evidence"][0]["content_sha256"] in project.run("freshness show quillfen").stdout
    )


def test_with_no_settings_the_public_indexes_are_asked(project):
    (project.root / "freshness.toml").unlink()
    public = {
        "pypi": purl2url.get_repo_url("pkg:pypi/x").partition("/project/")[0],
        "npm": purl2url.get_download_url("pkg:npm/x@1").partition("/x/")[0],
    }
    locked = {"version": "1.0.0", "resolved": f"{public['npm']}/oakpipe/-/oakpipe-1.0.0.tgz"}
    project.write("package-lock.json", {"lockfileVersion": 1, "dependencies": {"oakpipe": locked}})
    answers = pypi("quillfen", ["1.0"], index=public["pypi"])
    report = project.replay(
        "freshness check", answers | npm("oakpipe", ["1.0.0"], index=public["npm"])
    )
    assert [item["check"] for item in report["items"]] == ["ok", "ok"]


def test_a_page_that_was_added_after_the_check_is_not_covered_by_it(project):
    project.check(pypi("quillfen", ["1.0"]))
    project.configure(watch("pkg:pypi/quillfen@1.0", deprecation_page="https://v.example/d"))
    report = project.json(f"freshness scan --as-of {DAY}")
    assert (report["exit"], report["items"][0]["check"]) == (3, "partial")


def test_direct_leaves_out_what_only_other_pins_need(project):
    project.write(
        "requirements.txt",
        "quillfen==1.0\n  # via -r requirements.in\nreedly==1.0\n  # via quillfen",
    )
    assert [item["direct"] for item in project.json("freshness list")["items"]] == [True, False]
    report = project.replay("freshness check --direct", pypi("quillfen", ["1.0"]))
    assert (report["exit"], list(by_id(report))) == (0, ["pkg:pypi/quillfen@1.0"])


def test_a_warning_about_a_manifest_is_shown_and_is_not_incomplete(project):
    step = "      - uses: ./setup\n        with:\n          python-version: 3.10"
    project.write(".github/workflows/a.yml", f"jobs:\n  a:\n    steps:\n{step}")
    report = project.json("freshness list")
    assert (report["exit"], "3.1" in unknowns(report)) == (0, True)
    assert "Warning: .github/workflows/a.yml:6" in project.run("freshness list").stdout
