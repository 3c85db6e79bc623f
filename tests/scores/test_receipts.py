import pytest

from tests.support.project import DAY, needs_shared
from tests.support.receipts import receipts, spec
from tests.support.results import id_of, imported, record
from tests.support.upstream import Answer, board

URL = "https://board.example/results.csv"
OTHER = "https://other.example/results.csv"
NEXT_DAY = "2026-03-11"


def rows(*values):
    return "model,score\n" + "".join(f"lark-{n},{value}\n" for n, value in enumerate(values))


def read(project, command, answers, day=DAY):
    project.upstream_says(answers, day)
    return receipts(project, f"scores {command} --replay cassette.har --as-of {day}")


def compare(project, claim, script, *options):
    line = f"scores compare {claim} --as-of {DAY} --no-sandbox"
    return receipts(project, line, *options, "--", "sh", "-c", script)


@pytest.mark.parametrize(
    ("command", "sizes"), [("collect", [30] * 7), ("refresh", [60, 60, 60, 30])]
)
def test_a_big_board_is_split_and_only_what_changed_is_printed(project, command, sizes):
    project.configure(board(URL))
    first = read(project, command, {URL: rows(*[1] * 210)})
    assert [len(line["artifacts"]) for line in first] == sizes
    assert len({ref["key"] for ref in first.pins}) == 210
    assert set(read(project, command, {}, NEXT_DAY).outcomes) == {"no_change"}
    (changed,) = read(project, command, {URL: rows(2, *[1] * 209)}, NEXT_DAY).all("artifacts")
    assert (changed["value"]["value"], changed["ref"]["version"]) == (2, 2)
    flagged = receipts(project, "scores flag --as-of 2026-06-01")
    assert [each["proposed_refreshes"] for each in flagged.values("staleness_report")] == [
        60,
        60,
        60,
        30,
    ]
    assert [each["input_pins"] for each in flagged.follow_ups("refresh-scores")] == [
        [ref] for ref in flagged.pins
    ]
    assert receipts(project, "scores flag --as-of 2026-06-01") == flagged


@pytest.mark.parametrize("command", ["collect", "refresh", f"flag --since {DAY}"])
def test_an_unread_board_leaves_no_line_unchanged(project, command):
    project.configure(board(URL), board(OTHER, name="other"))
    read(project, "refresh", {URL: rows(*[1] * 70), OTHER: rows(1)})
    read(project, "refresh", {OTHER: Answer(status=404)}, NEXT_DAY)
    replay = "" if "flag" in command else "--replay cassette.har"
    run = receipts(project, f"scores {command} {replay} --as-of {NEXT_DAY}")
    assert (set(run.outcomes), run.exit_code) == ({"unknown"}, 3)


def test_a_row_that_left_is_an_unknown(project):
    project.configure(board(URL))
    read(project, "refresh", {URL: rows(1, 2)})
    run = read(project, "refresh", {URL: rows(1)}, NEXT_DAY)
    assert (run.outcomes, run[0]["unknowns"][0]["reason"]) == (
        ["unknown"],
        "the row of lark-1 has left kiln",
    )


def test_a_change_past_a_fields_limit_is_a_change(project):
    for gpu, day in (("A", DAY), ("B", NEXT_DAY)):
        project.configure(board(URL, f'setup = {{ hardware = "{"x" * 300}{gpu}" }}'))
        assert read(project, "refresh", {URL: rows(1)}, day).outcomes == ["scores_refreshed"]


def test_an_import_is_split_by_its_sources(project):
    project.write("all.json", [record(80, f"blog {n}") for n in range(25)])
    run = receipts(project, f"scores import all.json --as-of {DAY}")
    assert [len(line["artifacts"]) for line in run] == [20, 5]
    assert set(receipts(project, f"scores import all.json --as-of {DAY}").outcomes) == {"no_change"}


@needs_shared
def test_the_worked_example_as_facts(project):
    (example,) = [n for n in spec("benchmark-scores")["nouns"] if n["slug"] == "example.staleness"]
    project.write("facts.json", example)
    run = receipts(project, "scores flag --facts facts.json")
    (report,) = run.values("staleness_report")
    assert {each.pop("score_ref"): each for each in report["items"]} == example["value"]["expected"]
    assert [each["why"] for each in run.all("proposed_verbs")] == [
        "It claims 80, and our own runs give 60.",
        "Stale: s2, s3, s4",
    ]


def test_every_contradicted_claim_gets_its_comparison(project):
    imported(project, [record(80, f"blog {n}") for n in range(45)])
    ours = id_of(project, record(10, "lab", by="our_run"))
    runs = [
        receipts(project, f"scores {command} --as-of {DAY}")
        for command in ("flag", f"situate {ours}")
    ]
    flagged, situated = (
        sorted(ref["key"] for each in run.follow_ups("on-profile") for ref in each["input_pins"])
        for run in runs
    )
    assert (len(set(flagged)), flagged) == (45, situated)
    assert set(runs[1].outcomes) == {"score_situated"}


def test_situating_among_many_and_among_none_that_compare(project):
    name = id_of(project, record(80, "paper"))
    id_of(project, record(80, "other", version="3"))
    (line,) = receipts(project, f"scores situate {name}")
    assert "No earlier score is comparable" in line["no_change_reason"]
    imported(project, [record(80, f"blog {n}") for n in range(45)])
    run = receipts(project, f"scores situate {name}")
    assert (run.outcomes, run.all("proposed_verbs")) == (["score_situated"] * 2, [])
    assert receipts(project, f"scores situate {name}").outcomes == ["no_change"] * 2


def test_marks_and_a_comparison(project):
    claim = id_of(project, record(80))
    blocked = compare(project, claim, "echo 80")
    assert (blocked.outcomes, blocked.exit_code) == (["blocked"], 2)
    assert compare(project, claim, "echo 80", "--dry-run").outcomes == ["unknown"]
    marks = f"scores marks {claim} --absolute 1 --match none --as-of {DAY}"
    assert receipts(project, marks).outcomes == ["marks_committed"]
    assert receipts(project, marks).outcomes == ["no_change"]
    run = compare(project, claim, "echo 80")
    assert (run.outcomes, run.values("comparison")[0]["verdict"]) == (
        ["comparison_ready"],
        "reproduced",
    )
    silent = compare(project, claim, "true")
    assert (silent.exit_code, silent.pins[0]["version"]) == (3, 2)
    assert [each["item"] for each in silent.all("unknowns")] == ["run 1", "run 2", f"{claim}@1"]
