import re

import pytest

from tests.evaluators.support import (
    SITE,
    add,
    definition,
    listed,
    publish,
    score,
    submit,
    summary,
    write,
)

SUBMIT = "scores submit summary.json"


def rows(report):
    return {row["key"]: row["value"] for row in report["releases"][0]["results"][-1]["scores"]}


def ranks(release):
    return [[(e["subject"], e["rank"]) for e in each["entries"]] for each in release["standings"]]


@pytest.mark.parametrize(
    ("kind", "value"), [("lower_bound", 0.1), ("estimate", 0.2), ("upper_bound", 0.3)]
)
def test_value_follows_the_primary_kind(project, kind, value):
    publish(project, definition(primary_value_kind=kind))
    assert rows(submit(project)) == {"miss": value}
    assert submit(project)["outcome"] == "no_change"
    assert len(listed(project)[0]["results"]) == 1
    assert project.sql("SELECT count(*) FROM bodies") == [(1,)]  # the fixture, and no summary


def test_an_absent_score_has_no_row_and_a_zero_has_one(project):
    publish(project, definition(), definition("hit", display_order=2))
    assert rows(submit(project)) == {"miss": 0.3}
    nulls, zero = {"key": "miss", "upper_bound": None}, {"key": "hit", "upper_bound": 0}
    assert rows(submit(project, scores=[nulls, zero])) == {"hit": 0}
    assert "miss (provisional)\n    absent" in project.run(SUBMIT).stdout


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scores": [score("mine")]}, "defines no 'mine'"),
        ({"scores": [score(), score()]}, "key 'miss' is in scores 2 times"),
        ({"scores": [score(upper_bound=None)]}, "needs its upper_bound"),
        ({"scores": [score(value=0.2)]}, "is not its upper_bound"),
        ({"scores": [score(estimate=0.4)]}, "estimate <= upper_bound"),
        ({"scores": [score(estimate=float("nan"))]}, "scores[0].estimate"),
        ({"counts": {"shots": -1}}, "counts"),
        ({"counts": {"shots": 0}}, "nothing was counted"),
        ({"counts": {"shots": 1, "failures": 2}}, "more failures than shots"),
        ({"per_shot": [0, 1]}, "unknown key 'per_shot'"),
        ({"version": "2"}, "tally@2 is not recorded"),
    ],
)
def test_a_wrong_summary_is_refused(project, changes, message):
    publish(project)
    project.write("summary.json", summary(**changes))
    assert message in project.refuses(SUBMIT)


def test_only_a_published_release_takes_results_and_withdrawing_keeps_them(project):
    write(project)
    add(project)
    project.write("summary.json", summary())
    assert "is not published" in project.refuses(SUBMIT)
    publish(project)
    results = submit(project)["releases"][0]["results"]
    withdraw = "scores evaluator withdraw tally"
    assert "before the newest record" in project.refuses(withdraw, "--as-of", "2020-01-01")
    assert [project.json(withdraw)["outcome"] for _ in "12"] == ["withdrawn", "no_change"]
    assert add(project)["releases"][0]["state"] == "withdrawn"
    assert listed(project)[0]["results"] == results
    assert "is withdrawn" in project.refuses(SUBMIT)
    assert "is withdrawn" in project.refuses("scores evaluator conform -- cat")
    assert project.json("scores evaluator list --as-of 2020-01-01")["releases"] == []


def test_a_new_release_leaves_old_results_alone(project):
    publish(project, definition(conditions=[]))
    submit(project, subject="old")
    publish(project, definition(conditions=[], primary_value_kind="estimate"), version="2")
    submit(project, subject="new", version="2")
    first, second = listed(project)
    assert [r["results"][0]["scores"][0]["value"] for r in (first, second)] == [0.3, 0.2]
    assert (ranks(first), ranks(second)) == ([[("old", 1)]], [[("new", 1)]])


@pytest.mark.parametrize(
    ("direction", "order"),
    [
        ("lower", [("b", 1), ("c", 1), ("a", 3)]),
        ("higher", [("a", 1), ("b", 2), ("c", 2)]),
        ("neither", [("a", None), ("b", None), ("c", None)]),
    ],
)
def test_results_rank_only_under_the_same_known_conditions(project, direction, order):
    publish(project, definition(direction=direction, conditions=["circuit"]))
    values = (0.9, 0.4, 0.4, 0.3, 0.5, 0.6)
    circuits = ("ring", "ring", " ring\xa0", "grid", "", "unknown")
    for subject, value, circuit in zip("abcdef", values, circuits, strict=True):
        stated = {"circuit": circuit, "decoder": subject}
        submit(project, subject=subject, conditions=stated, scores=[score(upper_bound=value)])
    assert ranks(listed(project)[0]) == [order, [("d", order[0][1])], [("e", None), ("f", None)]]


def test_a_definition_that_lists_no_conditions_needs_all_four(project):
    publish(project)
    (standing,) = submit(project, conditions={"circuit": "ring"})["releases"][0]["standings"]
    assert standing["why_unranked"] == "the summary does not give machine, decoder, population"


def test_provisional_shows_wherever_the_score_does_and_text_stays_text(project):
    publish(project, definition(), definition("hit", display_order=2, is_provisional=False))
    submit(project, subject="\x1b[2J\nfine\u202e")
    for line in (SUBMIT, "scores evaluator list", "scores evaluator add release.json"):
        text = project.run(line).stdout.replace(f"{SITE}/miss.json", "")
        assert text.count("miss") == text.count("miss (provisional)") > 0
        assert not re.search("hit .provisional|[\x1b\u202e]|\nfine", text)


def unbounded(value):
    return [score(lower_bound=None, estimate=None, upper_bound=value)]


@pytest.mark.parametrize(
    ("defined", "changes", "message"),
    [
        ({}, {"counts": {"bananas": 3}}, "none of the counts shots"),
        ({}, {"counts": {"shots": 9, "kept_shots": 1, "kept_failures": 2}}, "more kept_failures"),
        ({"unit": "squared probability"}, {"scores": unbounded(-3)}, "cannot be below 0"),
        ({"unit": "failures per shot"}, {"scores": unbounded(-3)}, "cannot be below 0"),
        ({"unit": "fraction"}, {"scores": [score(estimate=2, upper_bound=3)]}, "be above 1"),
        ({"parameters": {"value_range": [-1, None]}}, {"scores": unbounded(-3)}, "be below -1"),
    ],
)
def test_an_impossible_summary_is_refused(project, defined, changes, message):
    publish(project, definition(**defined))
    project.write("summary.json", summary(**changes))
    assert message in project.refuses(SUBMIT)


def test_a_wide_bound_and_a_signed_score_are_possible(project):
    publish(project, definition(unit="probability"), definition("gain", display_order=2))
    scores = [score(lower_bound=-0.1, upper_bound=1.2), {"key": "gain", "upper_bound": -3}]
    assert rows(submit(project, scores=scores)) == {"miss": 1.2, "gain": -3}


def test_a_range_that_cannot_be_applied_is_named(project):
    write(project, definition(parameters={"value_range": "0 to 1"}))
    assert "is not [least, most]" in add(project)["warnings"][0]


def test_an_impossible_result_in_an_older_ledger_has_no_rank(project, monkeypatch):
    publish(project, definition(unit="probability", conditions=[]))
    submit(project, subject="sound")
    monkeypatch.setattr("fetcher.evaluators.submit.why_impossible", lambda *_: None)
    submit(project, subject="odd", scores=unbounded(-3))
    assert ranks(listed(project)[0]) == [[("sound", 1)], [("odd", None)]]


def test_no_result_is_taken_while_a_document_is_edited(project):
    write(project)
    add(project, "--as-of", "2026-03-10")
    publish(project)
    project.write("summary.json", summary())
    for day, text, code in ((10, "first", 0), (11, "second", 2), (12, "first", 0)):
        answers = {f"{SITE}/{name}.json": text for name in ("input", "summary", "miss")}
        project.replay("scores evaluator check", answers, f"2026-03-{day}")
        assert project.run(SUBMIT).exit_code == code
