import json
import shlex

import pytest

from tests.support.pages import PAGE, model_watch, table
from tests.support.project import DAY, by_id
from tests.support.receipts import receipts
from tests.support.upstream import Answer, pypi, watch

ON = "--as-of 2026-12-01"
REPLAY = f"--replay cassette.har {ON}"
CHECK = "freshness check --replay cassette.har"
NEXT_DAY = "2026-03-11"


def command_in(follow_up):
    program, *words = shlex.split(follow_up["outcome"].split("`")[1])
    return program, *words


@pytest.fixture
def current(project):
    project.write("requirements.txt", "quillfen==1.0\n")
    project.upstream_says(pypi("quillfen", ["1.0"]))
    assert receipts(project, f"{CHECK} --as-of {DAY}").outcomes == ["checked"]
    return project


def test_a_scan_reports_what_json_does_and_refers_to_what_the_check_printed(example):
    checked = receipts(example, f"freshness check {REPLAY}")
    assert (len(checked.values("watch_items")), len(checked.values("notices"))) == (12, 3)
    run, report = receipts(example, f"freshness scan {ON}"), example.json(f"freshness scan {ON}")
    assert (run.outcomes, run.exit_code, checked.exit_code) == (["scanned"], 1, 1)
    assert {
        e["watch_ref"]: (e["flags"], e["action"])
        for e in run.values("freshness_report")[0]["items"]
    } == {name: (item["flags"], item["action"]) for name, item in by_id(report).items()}
    follow_ups = run.all("proposed_verbs")
    assert list(map(command_in, follow_ups)) == [
        ("freshness", "tombstone", "pkg:pypi/dashwick@2.7.1"),
        ("freshness", "replacements"),
        ("freshness", "check", "--due"),
    ]
    assert all(pin in checked.pins + run.pins for each in follow_ups for pin in each["input_pins"])
    assert receipts(example, f"freshness list {ON}") == run
    printed = [example.run(f"freshness scan {ON} --format receipt").stdout for _ in "12"]
    assert printed[0] == printed[1]


def test_a_tombstone_is_proposed_until_it_is_recorded(example):
    (proposal,) = receipts(example, f"freshness check {REPLAY}").follow_ups("record-tombstone")
    line = f"{' '.join(command_in(proposal))} {ON}"
    first, second = receipts(example, line), receipts(example, line)
    assert (first.outcomes, second.outcomes) == (["tombstone_recorded"], ["no_change"])
    assert first.pins == second.pins
    assert not receipts(example, f"freshness scan {ON}").follow_ups("record-tombstone")


def test_each_card_worth_a_trial_has_one(example):
    example.run(f"freshness check {REPLAY}")
    run = receipts(example, f"freshness replacements {REPLAY}")
    assert (run.outcomes, run.exit_code) == (["replacements_proposed"], 3)
    assert [card["name"] for card in run.values("candidates")] == ["lark-3", "ashpipe"]
    assert [pin for each in run.follow_ups("run-trial") for pin in each["input_pins"]] == run.pins


@pytest.mark.parametrize(
    "line",
    [
        CHECK,
        f"{CHECK} --due",
        "freshness scan",
        f"freshness scan --since {DAY}",
        "freshness replacements",
    ],
)
@pytest.mark.parametrize("trouble", ["", "unreachable", "partial", "manifest", "no source"])
def test_no_change_is_said_only_when_all_was_read(current, line, trouble):
    failing = {"unreachable": "simple/quillfen/", "partial": "pypi/quillfen/1.0/json"}.get(trouble)
    if failing:
        current.replay(
            "freshness check", {f"https://pypi.example/{failing}": Answer(status=404)}, DAY
        )
    if trouble == "manifest":
        current.write("package-lock.json", "{")
    if trouble == "no source":
        current.configure(watch("sprocket", "1", kind="package"))
    run = receipts(current, f"{line} --as-of {NEXT_DAY}")
    assert (run.outcomes == ["no_change"], bool(run.all("unknowns"))) == (
        not trouble,
        bool(trouble),
    )
    assert run.exit_code == current.run(f"{line} --as-of {NEXT_DAY}").exit_code


@pytest.mark.parametrize("option", ["--max-fetches 1", "--window"])
def test_a_check_that_read_nothing_is_unknown(current, option):
    current.run(f"{CHECK} --window --as-of {NEXT_DAY}")
    assert receipts(current, f"{CHECK} {option} --as-of {NEXT_DAY}").outcomes == ["unknown"]


@pytest.mark.parametrize(
    "line", ["freshness scan", "freshness check", "scores flag", "scores refresh"]
)
def test_watching_nothing_is_unknown(project, line):
    run = receipts(project, line)
    assert (run.outcomes, run.exit_code) == (["unknown"], 3)


def test_a_new_release_supersedes_the_watch_item_which_reads_back(current):
    current.upstream_says(pypi("quillfen", ["1.0", "1.1"]), NEXT_DAY)
    run = receipts(current, f"{CHECK} --as-of {NEXT_DAY}")
    (record,) = run.values("watch_items")
    assert (run.outcomes, run.pins[0]["version"]) == (["checked"], 2)
    assert (record["pinned_version"], record["last_checked"]) == ("1.0", NEXT_DAY)
    assert "1.1" in record["check_method"]
    current.write("requirements.txt", "")
    current.write("my list.json", [record])
    later = receipts(current, "freshness scan --as-of 2026-06-01", "--watch", "my list.json")
    (due,) = later.follow_ups("check-deprecations")
    assert command_in(due) == ("freshness", "check", "--due", "--watch", "my list.json")
    assert due["why"].endswith("pkg:pypi/quillfen@1.0")


def test_ids_that_differ_past_the_limit_stay_apart(project):
    project.configure(*(watch("x" * 299, version, kind="tool") for version in "12"))
    assert receipts(project, "freshness scan").outcomes == ["scanned"]


def test_a_big_run_is_split_and_loses_nothing(project):
    names = [f"quill{n}" for n in range(230)]
    project.write("requirements.txt", "".join(f"{name}==1.0\n" for name in names))
    unread = receipts(project, f"freshness scan --as-of {DAY}")
    assert len({each["item"] for each in unread.all("unknowns")}) == 230
    assert len(unread.follow_ups("check-deprecations")) == len(unread) == 8
    project.upstream_says({url: body for n in names for url, body in pypi(n, ["1.0"]).items()})
    checked = receipts(project, f"{CHECK} --as-of {DAY}")
    assert [len(line["artifacts"]) for line in checked] == [50, 50, 50, 50, 30]
    run = receipts(project, f"freshness scan --as-of {DAY}")
    assert [len(report["items"]) for report in run.values("freshness_report")] == [200, 30]
    assert run.outcomes == ["no_change"] * 2


def test_no_follow_up_is_lost(project):
    rows = [f"lark-{n} | {2026 + n % 2}-01-01 | wren-{n}" for n in range(50)]
    project.configure(*(model_watch(f"lark-{n}") for n in range(50)))
    project.upstream_says({PAGE: table("Deprecated model | Shutdown date | Replacement", *rows)})
    for line in (CHECK, "freshness scan"):
        run = receipts(project, f"{line} --as-of {DAY}")
        assert len({each["title"] for each in run.follow_ups("record-tombstone")}) == 25
        assert sum(len(each["input_pins"]) for each in run.follow_ups("replacements")) == 25
    run = receipts(project, f"freshness replacements --replay cassette.har --as-of {DAY}")
    assert (len(run), len(run.follow_ups("run-trial"))) == (5, 50)
    run = receipts(project, f"freshness tombstone lark-2 --as-of {DAY}")
    assert run.outcomes == ["tombstone_recorded"]


def test_a_notice_over_plain_http_is_owned_up_to(project):
    page = PAGE.replace("https", "http")
    project.configure(model_watch(page=page))
    project.upstream_says({page: table("Deprecated model | Shutdown date", "lark-2 | 2027-01-01")})
    (line,) = map(json.loads, project.run(f"{CHECK} --format receipt").stdout.splitlines())
    assert line["artifacts"][0]["value"]["source_url"] == page
    assert "plain http" in line["checks"][0]["evidence"]


def test_a_scan_that_fails_on_a_near_end_is_not_no_change(project):
    project.configure(watch("pkg:generic/kilndb@3.10.9"))
    cycle = {"name": "3.10", "eolFrom": "2026-04-01", "isEol": False, "latest": {"name": "3.10.9"}}
    url = "https://endoflife.date/api/v1/products/kilndb"
    project.check({url: {"result": {"name": "kilndb", "releases": [cycle]}}})
    for option, outcome, code in (("", "no_change", 0), ("--fail-within 30", "scanned", 1)):
        run = receipts(project, f"freshness scan --as-of {DAY} {option}")
        assert (run.outcomes, run.exit_code) == ([outcome], code)
