"""A plan names its fix and its command, and the simulator ranks its alternatives."""

import json
import re

import pytest

from tests.items.test_fix import applied, text, with_lockfile, with_python, with_requirements
from tests.plans.support import DAY, checked, children, commands, plan
from tests.support.project import schema

JARGON = re.compile(
    r"use_when|no_change|Attempt|Budget|(?i:stop rules)|enqueued:|-then-|single-verb"
)


def simulated(project, report, exit_code=0):
    project.write("plan.json", report)
    result = project.run("freshness plan simulate plan.json --format json")
    assert result.exit_code == exit_code, result.stderr
    schema("simulator").validate(ranking := json.loads(result.stdout))
    return ranking


def test_a_step_names_the_smallest_fix_and_a_command_that_makes_it(project):
    as_of = with_requirements(project, "dash-wick==1.0.0\n")
    report = plan(project, f"propose dash-wick {as_of}")
    assert "dash-wick 1.0.0 to 1.0.1 " in children(report)["repair"]["outcome"]
    (command,) = commands(report["notes"]["repair"])
    applied(project, f"{re.fullmatch(r'freshness fix (.+) . git apply', command)[1]} {as_of}")
    assert text(project, "requirements.txt") == "dash-wick==1.0.1\n"


@pytest.mark.parametrize("goal", ["aspen", "aspen --alternative b", "aspen --alternative c", ""])
def test_every_shape_names_the_package_managers_command_once(project, goal):
    report = plan(project, f"propose {goal} {with_lockfile(project)}")
    notes = [note for each in report["notes"].values() for note in each]
    assert commands(notes).count("npm update aspen") == 1


def test_a_hostile_version_gets_no_command_and_is_not_called_fine(project):
    project.write(".python-version", "3.13.1\n")
    as_of = with_python(project, "3.13.2 `freshness check; touch " + "x" * 40 + "`")
    report = plan(project, f"propose python {as_of}")
    assert report["breakdown"]["pattern_id"] == "human-checkpoint"
    printed = project.run(f"freshness plan propose python {as_of}").stdout
    assert not re.search(r"(?m)^ +freshness check; touch", printed)


@pytest.mark.parametrize(
    "line", ["propose lark-2", "preview a.json", "preview a.json --format markdown"]
)
def test_patterns_are_told_only_when_asked_for(example, line):
    checked(example).write("a.json", plan(example, f"propose lark-2 --as-of {DAY}"))
    line = f"freshness plan {line} --as-of {DAY}"
    printed = example.run(line).stdout
    assert "is being retired" in printed
    assert not JARGON.search(printed)
    assert "baseline-then-variant" in example.run(line, "--all").stdout


@pytest.mark.parametrize("letter", "ab")
def test_the_plan_that_settles_most_is_recommended_whichever_was_proposed(example, letter):
    report = plan(checked(example), f"propose lark-2 --as-of {DAY} --alternative {letter}")
    ranking = simulated(example, report)
    assert [each["sequence_id"] for each in ranking["plans"]] == ["a", "b"]
    printed = example.run("freshness plan simulate plan.json").stdout
    assert printed.count("No step deals with this") == 1
    assert ("--pattern baseline-then-variant" in printed) == (letter == "b")
    assert "is a plan" in example.refuses("freshness plan gate plan.json")


def test_the_ranking_follows_the_steps_and_not_the_letters(example):
    report = plan(checked(example), f"propose lark-2 --as-of {DAY}")
    shorter = simulated(example, report | {"risks": ["key_unknown"]})
    assert shorter["recommended_sequence_id"] == "b"


def test_a_plan_that_skips_a_persons_decision_is_not_feasible(example):
    report = plan(checked(example), f"propose brindlecap --as-of {DAY} --pattern single-verb")
    ranking = simulated(example, report)
    assert [(e["sequence_id"], e["feasible"]) for e in ranking["plans"]] == [
        ("b", True),
        ("a", False),
    ]
    alone = simulated(example, report | {"other_breakdowns": []}, exit_code=1)
    assert alone["recommended_sequence_id"] is None


def test_the_longest_plan_is_feasible_and_a_broken_one_is_refused(example):
    report = plan(checked(example), f"propose --as-of {DAY} --max-children 12")
    assert simulated(example, report)["recommended_sequence_id"] == "a"
    example.write("plan.json", report | {"other_breakdowns": [report["breakdown"]]})
    assert "two plans are 'a'" in example.refuses("freshness plan simulate plan.json")
