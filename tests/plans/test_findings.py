import json
import shlex

import pytest

from tests.plans.support import DAY, checked, children, commands, exit_of, plan, receipts
from tests.support.pages import PAGE, html, model_watch
from tests.support.results import id_of, record
from tests.support.upstream import pypi, watch


def proposed(project, part="", *more, day=DAY):
    return plan(project, f"propose {part} --as-of {day}", *more)


def shape(report):
    return report["breakdown"]["pattern_id"]


def test_each_finding_of_the_example_gets_its_pattern_and_its_names(example):
    checked(example)
    for part, day, pattern, words in [
        ("lark-2", DAY, "baseline-then-variant", "lark-3 in assistant.toml:2 before 2027-02-23"),
        ("lark-2", "2027-02-23", "probe-then-build", "lark-2 with lark-3 in assistant.toml:2."),
        ("oakpipe", DAY, "baseline-then-variant", "ashpipe in web/package-lock.json:29"),
        ("dashwick", DAY, "reproduce-then-repair", "2.7.1 to 2.7.3 in requirements.txt:5"),
        ("brindlecap", DAY, "human-checkpoint", "brindlecap 4.1.0 in requirements.txt:7"),
        ("tarnwell", DAY, "probe-then-build", "Check tarnwell 3.2.0 again"),
        ("marrowick", DAY, "single-verb", "0.17.0 to 0.17.1"),
        ("kilndb", "2027-04-30", "probe-then-build", "3.10.9 to 4.0.2 in .tool-versions:1"),
        ("heron", DAY, "single-verb", "again by 2026-12-31"),
        ("heron", "2027-01-01", "single-verb", "Read upstream"),
        ("heron", "2026-11-01", "single-verb", "Read upstream"),
        ("59d9937b", DAY, "single-verb", "71.4% -> 69.8%"),
        ("59d9937b", "2027-02-01", "single-verb", "`scores refresh`"),
        ("plover", DAY, "probe-then-build", "of plover-1 again"),
        ("wren-mini", DAY, "probe-then-build", "setup.hardware"),
    ]:
        report = proposed(example, part, day=day)
        assert (part, shape(report), report["use_when_applies"]) == (part, pattern, True)
        assert words in report["goal"]["outcome"]
        is_one = pattern == "single-verb"
        assert report["outcome"] == ("no_change" if is_one else "breakdown_ready")
        assert bool(report["no_change_reason"]) == is_one
    assert "did you mean 'plover-1'" in example.refuses("freshness plan propose plovr-1")
    assert "more than one watched item" in example.refuses("freshness plan propose pkg:pypi")


@pytest.mark.parametrize(
    ("part", "file", "old", "new"),
    [
        ("lark-2", "assistant.toml", '"lark-2"', '"lark-3"'),
        ("sprocket", "freshness.toml", "v1.3.0", "v1.4.0"),
    ],
)
def test_the_last_check_does_not_pass_until_the_work_is_done(example, part, file, old, new):
    last = proposed(checked(example), part)["breakdown"]["children"][-1]
    (command,) = commands(last["acceptance"], " exits 0")
    assert exit_of(example, command) != 0
    example.write(file, (example.root / file).read_text().replace(old, new))
    assert exit_of(example, command) == 0


def test_the_commands_of_a_repair_work_in_their_order(project):
    advisory = {"1.0": [{"id": "X-1", "fixed_in": ["1.1"]}]}
    project.write("requirements.txt", "quill==1.0")
    project.check(pypi("quill", ["1.0", "1.1"], advisories=advisory), DAY)
    steps = children(proposed(project, "quill"))
    assert [exit_of(project, c) for c in commands(steps["reproduce"]["acceptance"])] == [1, 0]
    (verify,) = commands(steps["verify"]["acceptance"])
    assert exit_of(project, verify) == 1
    project.ledger.unlink()
    assert "with quill 1.1" in proposed(project, "quill")["goal"]["outcome"]
    project.write("requirements.txt", "quill==1.1")
    assert exit_of(project, verify) == 0


@pytest.mark.parametrize(
    "upstream",
    [
        {"advisories": {"1.0": [{"id": "X-1", "fixed_in": []}]}},
        {"advisories": {"1.0": [{"id": "X-1", "fixed_in": ["3.0"]}]}},
        {"status": {"status": "archived"}},
        {
            "advisories": {"1.0": [{"id": "X-1", "fixed_in": ["1.1"]}]},
            "info": {"1.1": {"license_expression": "BUSL-1.1"}},
        },
    ],
)
def test_an_upgrade_that_may_not_help_is_left_to_a_person(project, upstream):
    project.write("requirements.txt", "quill==1.0")
    project.check(pypi("quill", ["1.0", "1.1"], **upstream), DAY)
    report = proposed(project, "quill")
    assert shape(report) == "human-checkpoint"
    (command,) = commands(children(report)["record"]["acceptance"])
    assert exit_of(project, command) == 1
    project.configure('[[ignore]]\nid = "pkg:pypi/quill"\nreason = "chosen"\nuntil = 2027-01-01')
    assert exit_of(project, command) == 0


def test_another_pin_of_the_package_does_not_hold_the_check_back(project):
    answers = pypi("quill", ["1.0", "1.1", "2.0"])
    project.configure(watch("pkg:pypi/quill@1.0"), watch("pkg:pypi/quill@1.1"))
    project.replay("freshness check", answers, DAY)
    (command,) = commands(children(proposed(project, "quill@1.1"))["work"]["acceptance"], " exits")
    project.configure(watch("pkg:pypi/quill@1.0"), watch("pkg:pypi/quill@2.0"))
    assert exit_of(project, command) == 0


@pytest.mark.parametrize(
    ("rows", "pattern", "words"),
    [
        ([("lark-2", "May 1, 2026", "")], "human-checkpoint", "what to do with lark-2"),
        (
            [("lark-2", "May 1, 2027", "lark-3"), ("lark-3", "June 1, 2027", "")],
            "human-checkpoint",
            "what to do with lark-2",
        ),
        (
            [("lark-2", "May 1, 2027", "lark-3"), ("lark-3", "June 1, 2027", "lark-4")],
            "baseline-then-variant",
            "lark-2 with lark-4",
        ),
    ],
)
def test_only_a_successor_that_stays_is_proposed(project, rows, pattern, words):
    cells = "".join("<tr>" + "".join(f"<td>{c}</td>" for c in row) + "</tr>" for row in rows)
    head = "<tr><th>Model</th><th>Shutdown date</th><th>Replacement</th></tr>"
    project.configure(model_watch())
    project.check({PAGE: html(f"<h2>Deprecated models</h2><table>{head}{cells}</table>")}, DAY)
    project.run(f"freshness replacements --replay cassette.har --as-of {DAY}")
    report = proposed(project, "lark-2")
    assert shape(report) == pattern
    assert words in report["goal"]["outcome"]


def test_a_contradicted_score_is_run_again(project):
    claim = id_of(project, record(80, day=DAY), day=DAY)
    id_of(project, record(60, "ours", by="our_run", day=DAY), name="ours.json", day=DAY)
    report = proposed(project, claim)
    assert shape(report) == "reproduce-then-repair"
    assert "60% here and 80% there" in report["goal"]["outcome"]
    assert exit_of(project, commands(children(report)["verify"]["acceptance"])[0]) == 0


def test_a_score_of_an_older_benchmark_version_is_sought_anew(project):
    project.write("s.json", [record(80, day=DAY), record(70, day=DAY, version="3")])
    scores = project.json(f"scores import s.json --as-of {DAY}")["scores"]
    (stale,) = [each["id"] for each in scores if each["status"] == "stale"]
    report = proposed(project, stale)
    assert shape(report) == "probe-then-build"
    assert "benchmark version 3" in report["goal"]["outcome"]


def test_letters_try_every_shape_and_say_when_it_does_not_apply(example):
    checked(example)
    reports = [proposed(example, "lark-2", "--alternative", each) for each in "abcdefghi"]
    assert len(set(map(shape, reports))) == 9
    assert [each["use_when_applies"] for each in reports] == [True] * 2 + [False] * 7
    assert "a to i" in example.refuses("freshness plan propose lark-2 --alternative j")
    forced = proposed(example, "lark-2", "--pattern", "single-verb")
    assert forced["outcome"] == "breakdown_ready"
    assert "does not apply" in forced["breakdown"]["why_this_shape"]
    assert "'single-verb'" in example.refuses("freshness plan propose lark-2 --pattern single")
    folded = children(proposed(example, "lark-2", "--max-children", "4"))
    assert ["Run it twice." in each["outcome"] for each in folded.values()] == [True, True, False]
    assert "at least 3" in example.refuses("freshness plan propose lark-2 --max-children 2")


@pytest.mark.parametrize(("cap", "count"), [(2, 2), (6, 6), (12, 11)])
def test_hundreds_of_due_items_are_all_read_within_the_caps(project, cap, count):
    project.write("requirements.txt", "\n".join(f"p{n}==1.0" for n in range(430)))
    project.configure(*(watch(f"t {n}", "1", kind="tool", release_feed=PAGE) for n in range(130)))
    report = proposed(project, "", "--max-children", cap)
    assert (shape(report), len(children(report))) == ("map-then-reduce", count)
    runs = [shlex.split(c)[2:-4] for notes in report["notes"].values() for c in commands(notes)]
    assert sorted(name for run in runs for name in run) == sorted(
        each["id"] for each in project.json("freshness list")["items"]
    )
    assert max(map(len, runs)) == 50
    assert "notes are in `--format json`" in receipts(project, "propose")[0]["summary"]
    assert max(sum(3 if "pypi" in name else 1 for name in run) for run in runs) == 60


def test_what_the_plan_had_read_is_not_planned_to_be_read_again(project):
    names = [f"p{n}" for n in range(25)]
    project.write("requirements.txt", "\n".join(f"{name}==1.0" for name in names))
    for name in names:
        project.upstream_says(pypi(name, ["1.0", "1.1"]))
    runs = [c for notes in proposed(project)["notes"].values() for c in commands(notes)]
    assert [exit_of(project, each) for each in runs] == [0, 0]
    assert shape(proposed(project)) == "fan-out-by-part"


def test_what_is_due_leaves_nothing_out_silently(example):
    ignore = '\n[[ignore]]\nid = "pkg:npm/oakpipe"\nreason = "soon gone"\nuntil = 2027-01-01\n'
    example.write("freshness.toml", (example.root / "freshness.toml").read_text() + ignore)
    checked(example).write("uv.lock", "[[")
    report = plan(example, f"propose --as-of {DAY} --pattern map-then-reduce", exit_code=3)
    assert "Left out: pkg:npm/oakpipe@2.1.0" in report["goal"]["facts"][0]
    assert [each["item"] for each in report["unknowns"]] == ["uv.lock"]
    assert len(report["notes"]["reduce"]) == 9
    (reading,) = commands(report["notes"]["map"])
    assert exit_of(example, reading) == 3  # tarnwell
    (example.root / "uv.lock").unlink()
    assert shape(proposed(example)) == "fan-out-by-part"
    assert "Read the boards again: kiln-official" in str(proposed(example, day="2027-02-01"))


def test_no_change_needs_something_watched_and_all_of_it_read(project):
    report = plan(project, "propose", exit_code=3)
    assert (report["outcome"], report["no_change_reason"]) == ("unknown", None)
    assert not project.ledger.exists()
    project.write("requirements.txt", "quill==1.0")
    project.check(pypi("quill", ["1.0"]), DAY)
    (receipt,) = receipts(project, f"propose --as-of {DAY}")
    assert receipt["outcome"] == "no_change"
    assert receipt["no_change_reason"].startswith("Nothing is due.")
    project.write("uv.lock", "[[")
    result = project.run(f"freshness plan propose --as-of {DAY}")
    assert (result.exit_code, "no_change" in result.stdout) == (3, False)


def test_commands_carry_the_watch_file(project):
    upstream = {"kind": "package", "identity": "pkg:pypi/quill"}
    item = {"noun_ref": "x", "upstream": upstream, "pinned_version": "1.0", "check_method": "x"}
    project.write("my list.json", [item | {"max_age_days": 9, "last_checked": "2026-01-01"}])
    project.upstream_says(pypi("quill", ["1.0"]))
    for part in ("quill", ""):
        work = children(proposed(project, part, "--watch", "my list.json"))["work"]
        assert "--watch 'my list.json'" in commands(work["acceptance"])[0]
    assert exit_of(project, commands(work["acceptance"])[0]) == 0


@pytest.mark.parametrize(
    ("replacement", "outcome"),
    [("nonebot 2.0", "Replace quill 1.0 with nonebot 2.0"), ("none: no fork", "Decide what to do")],
)
def test_only_the_word_none_means_that_a_tombstone_has_no_replacement(
    project, replacement, outcome
):
    project.write("requirements.txt", "quill==1.0")
    project.check(pypi("quill", ["1.0"], advisories={"1.0": [{"id": "X-1", "fixed_in": []}]}), DAY)
    assert project.run(f"freshness tombstone quill --as-of {DAY}").exit_code == 0
    tombstone = json.loads((project.root / "freshness-tombstones.jsonl").read_text())
    project.write(
        "freshness-tombstones.jsonl", json.dumps(tombstone | {"replacement": replacement})
    )
    assert outcome in proposed(project, "quill")["goal"]["outcome"]
