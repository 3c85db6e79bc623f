import pytest

from tests.plans.support import attempt, breakdown, child, did, plan, receipts

FAILED = did("failed", 1, 1)


@pytest.mark.parametrize(
    ("attempts", "winner", "words"),
    [
        ([[did(minutes=99)], [did(), did(), FAILED]], "a", "on acceptance"),
        ([[did(minutes=99), FAILED], [FAILED, FAILED]], "a", "on children succeeded"),
        ([[did("abandoned"), None], [did(), did()]], "b", "on acceptance"),
        ([[did(minutes=5, cost=9)], [did(minutes=6, cost=1)]], "a", "on time"),
        ([[did(minutes=5, cost=9)], [did(cost=1)]], "b", "on cost"),
        ([[did(minutes=5, cost=0)], [did()]], "tie", "is unknown"),
        ([[did()], [did(), did(), did()]], "tie", "tie"),
        ([[did(minutes=0.3)], [did(minutes=0.1), did(minutes=0.2)]], "tie", "tie"),
        ([[did(minutes=9)], [did(minutes=1), did()]], "tie", "is unknown"),
        ([[did(minutes=1)], [did(minutes=2)], [did()]], "tie", "beats b"),
        ([[did(minutes=1, cost=5)], [did(minutes=2, cost=1)], [did(cost=2)]], "tie", "tie"),
        ([[did(minutes=3)], [FAILED], [did(minutes=2)]], "c", "beats a"),
        ([[FAILED], [FAILED]], "tie", "No attempt passed"),
    ],
)
def test_attempts_are_ranked_by_what_is_known(project, attempts, winner, words):
    files = [attempt(project, "abc"[n], *each) for n, each in enumerate(attempts)]
    for order in (files, files[::-1]):
        report = plan(project, "compare", *order)
        assert report["comparison"]["winner"].split()[0] == winner
        assert report["outcome"] == ("no_change" if winner == "tie" else "comparison_ready")
        assert words in report["comparison"]["reason"]


def test_a_child_with_no_outcome_has_not_succeeded(project):
    attempt(project, "a", did(minutes=1, cost=2), None)
    attempt(project, "b", None)
    (receipt,) = receipts(project, "compare a.out b.out")
    first, second = receipt["artifacts"][0]["value"]["results"]
    assert list(first.values())[1:] == [1, 2, None, None, False]
    assert second["children_succeeded"] == 0
    assert [each["item"][0] for each in receipt["unknowns"]] == ["a", "b"]


def test_attempts_that_have_not_ended_are_no_settled_tie(project):
    files = [attempt(project, letter, None) for letter in "ab"]
    report = plan(project, "compare", *files, exit_code=3)
    assert (report["outcome"], len(report["unknowns"])) == ("unknown", 2)
    assert "preview a.json --format outcomes" in project.refuses(
        "freshness plan compare a.json b.json"
    )


def test_acceptance_can_be_stated_but_not_against_the_last_child(project):
    attempt(project, "a", FAILED, did(), keys={"acceptance_passed": True})
    attempt(project, "b", did(), keys={"acceptance_passed": False})
    assert plan(project, "compare a.out b.out")["comparison"]["winner"][0] == "a"
    attempt(project, "a", did(), FAILED, keys={"acceptance_passed": True})
    assert "c1, did not succeed" in project.refuses("freshness plan compare a.out b.out")


@pytest.mark.parametrize(
    ("outcome", "more", "message"),
    [
        (did(), {"goal_ref": "another"}, "compare attempts at one goal"),
        (did() | {"receipts": []}, {}, "c0 succeeded, but cites no receipt"),
        (did(receipt=" "), {}, "is blank"),
        (did() | {"id": "c9"}, {}, "the plan has no child 'c9'"),
        (did("succeded"), {}, "did you mean 'succeeded'?"),
        (did(minutes=-1), {}, "child[0].minutes"),
        (did(cost=float("nan")), {}, "child[0].cost_usd"),
        (did(), {"keys": {"child": [{"id": "c0"}] * 2}}, "c0 has 2 outcomes"),
    ],
)
def test_wrong_outcomes_name_the_cause(project, outcome, more, message):
    attempt(project, "a", did())
    attempt(project, "b", outcome, **more)
    assert message in project.refuses("freshness plan compare a.out b.out")


def test_it_takes_two_or_three_different_attempts_whose_plans_stand(project):
    attempt(project, "a", did())
    assert "two or three" in project.refuses("freshness plan compare a.out")
    assert "own --alternative" in project.refuses("freshness plan compare a.out a.out")
    project.run("freshness plan preview a.json --format outcomes --output a.toml")
    project.write("a.json", breakdown(child("c0", outcome="Something else.")))
    assert "a.json has changed" in project.refuses("freshness plan compare a.toml a.out")
