import json

import jsonschema
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.plans import breakdowns, shaping
from policies.plans.goals import Unplannable, WrittenGoal, written_goal
from policies.plans.patterns import PATTERNS
from policies.plans.shaping import least_children, shaped
from tests.plans.support import attempt, children, did, plan, receipts
from tests.support.project import SHARED, needs_shared


def goal(**keys):
    return written_goal(msgspec.convert({"outcome": "Do it.", **keys}, WrittenGoal))


@pytest.mark.parametrize(
    ("traits", "pattern"),
    [
        ("", "single-verb"),
        ("cheap_probe shared_result", "single-verb"),
        ("key_unknown", "probe-then-build"),
        ("key_unknown -cheap_probe", "single-verb"),
        ("independent_parts", "fan-out-by-part"),
        ("approach_unclear", "independent-attempts-then-compare"),
        ("approach_unclear external_effects", "single-verb"),
        ("needs_reviewer", "draft-check-review"),
        ("reported_failure", "reproduce-then-repair"),
        ("measurable_claim", "baseline-then-variant"),
        ("many_sources", "map-then-reduce"),
        ("needs_authority key_unknown", "human-checkpoint"),
        ("needs_authority key_unknown cheap_probe", "probe-then-build"),
        ("needs_authority settled_by_checks", "single-verb"),
    ],
)
def test_traits_choose_the_pattern(traits, pattern):
    stated = {name.lstrip("-"): name[0] != "-" for name in traits.split()}
    assert shaping.chosen(goal(traits=stated, parts=["x", "y"]), "a").id == pattern


def test_a_goal_that_no_pattern_suits_is_not_passed_off_as_one_verb():
    with pytest.raises(Unplannable, match="no other pattern applies"):
        shaping.chosen(goal(traits={"fits_one_worker": False}), "a")


@given(
    st.sampled_from(list(PATTERNS.values())),
    st.integers(1, 12),
    st.lists(st.integers(1, 400), max_size=30),
    st.lists(st.integers(1, 300), max_size=9),
    st.integers(0, 3),
)
def test_every_plan_is_sound_and_loses_nothing(pattern, cap, parts, checks, options):
    parts = [f"part {n}:" + "p" * size for n, size in enumerate(parts)]
    checks = [f"check {n}:" + "c" * size for n, size in enumerate(checks)]
    made = goal(parts=parts, acceptance=checks, options=["one", "two", "three"][:options])
    if cap < least_children(pattern, made):
        with pytest.raises(Unplannable, match="at least"):
            shaped(made, pattern, "a", cap)
        return
    result = shaped(made, pattern, "a", cap)
    found = breakdowns.breakdown_checks(result.breakdown)
    assert [each.result for each in found] == ["pass"] * 3 + ["not_run"]
    text = msgspec.json.encode([result.breakdown, result.notes]).decode()
    has_parts = any(stage.runs == "n" for stage in pattern.stages)
    assert all(each in text for each in [*checks, *(parts if has_parts else ())])


def test_toml_and_json_give_one_plan_which_can_be_previewed_and_recorded(project):
    project.write("goal.toml", b'\xef\xbb\xbfoutcome = "Tidy up."\r\ndeadline = 2027-01-05\r\n')
    project.write("goal.json", {"outcome": "Tidy up.", "deadline": "2027-01-05"})
    report = plan(project, "propose goal.toml")
    assert report == plan(project, "propose goal.json")
    assert (report["outcome"], list(children(report))) == ("no_change", ["work"])
    project.write("a.json", report)
    project.write("previewed.json", plan(project, "preview a.json"))
    starter = project.run("freshness plan preview previewed.json --format outcomes").stdout
    project.write("a.toml", starter.replace('"pending"', '"succeeded"').replace("[]", '["x"]'))
    (entry,) = plan(project, "record a.toml")["entries"]
    assert (entry["use"]["pattern_id"], entry["successes"]) == ("single-verb", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('outcome = "x"\nprats = []', "goal.toml:2: unknown key 'prats'; did you mean 'parts'?"),
        ('outcome = "x"\n[traits]\nkey_unkown = true', "did you mean 'key_unknown'?"),
        ('outcome = "x"\nparts = [{outcom = "y"}]', "did you mean 'outcome'?"),
        ('outcome = "x"\n[traits]\nindependent_parts = true', "two or more `parts`"),
        ('outcome = " "', "needs some words"),
        ('outcome = "x"\nparts = ["y", " "]', "needs some words"),
        ("", "add the missing key `outcome`"),
        ('goal_ref = "x"', "give it to `freshness plan preview`"),
        ("outcome = ", "not valid TOML"),
    ],
)
def test_a_wrong_goal_file_names_the_cause(project, text, message):
    project.write("goal.toml", text)
    assert message in project.refuses("freshness plan propose goal.toml")
    assert "none.toml: cannot be read" in project.refuses("freshness plan propose none.toml")


@needs_shared
def test_the_artifacts_and_patterns_are_those_of_the_spec(project):
    spec = json.loads((SHARED / "spec/decomposition-patterns.json").read_text())
    nouns = {each["slug"]: each["value"] for each in spec["nouns"]}
    verbs = {each["slug"]: each for each in spec["verbs"]}
    for each in plan(project, "patterns")["patterns"]:
        theirs = nouns[f"pattern.{each['pattern_id']}"]["stages"]
        assert each["stages"] == [{key: s[key] for key in each["stages"][0]} for s in theirs]
    project.write("goal.json", {"outcome": "x", "question": "y"})
    files = attempt(project, "a", did()), attempt(project, "b", did("failed"))
    for slug, line in {
        "propose-breakdown": "propose goal.json",
        "materialize-attempt": "preview a.json",
        "compare-breakdowns": f"compare {' '.join(files)}",
        "record-outcome": f"record {files[0]}",
    }.items():
        (receipt,), verb = receipts(project, line), verbs[slug]
        (artifact,), (produced,) = receipt["artifacts"], verb["produces"]
        assert (receipt["outcome"], artifact["role"]) == (verb["ready_outcome"], produced["name"])
        jsonschema.validate(artifact["value"], nouns[produced["template"]]["schema"])
        assert {each["id"]: each["result"] for each in receipt["checks"]} == {
            each["id"]: "pass" if each["method"] == "deterministic" else "not_run"
            for each in verb["acceptance"]
        }


def test_a_range_is_named_as_in_every_other_command(project):
    project.write("requirements.txt", "wren<2")
    assert plan(project, "propose wren@<2")["breakdown"]["goal_ref"] == "pkg:pypi/wren?range=<2"
