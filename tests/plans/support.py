import json
import re
import shlex

from tests.support.project import schema

DAY = "2026-12-01"


def plan(project, line, *more, exit_code=0):
    result = project.run(f"freshness plan {line}", *more, "--format", "json")
    assert result.exit_code == exit_code, result.stderr
    report = json.loads(result.stdout)
    schema("plans").validate(report)
    return report


def receipts(project, line):
    result = project.run(f"freshness plan {line} --format receipt")
    return [json.loads(each) for each in result.stdout.splitlines()]


def checked(example):
    for day in ("2026-11-02", DAY):
        example.run(f"freshness check --replay cassette.har --as-of {day}")
        example.run(f"scores refresh --replay cassette.har --as-of {day}")
    return example


def children(report):
    return {each["child_id"]: each for each in report["breakdown"]["children"]}


def commands(lines, ending=""):
    return [found for line in lines for found in re.findall(f"`([^`]+)`{ending}", line)]


def exit_of(project, command, day=DAY):
    program, verb, *words = shlex.split(command)
    replay = ["--replay", "cassette.har"] * (verb in ("check", "refresh"))
    return project.run(f"{program} {verb} --as-of {day}", *replay, *words).exit_code


def child(name, *after, **more):
    fields = {"verb_category": "verb.solve_draft", "outcome": "Do it.", "acceptance": ["It works."]}
    return {"child_id": name, "after": list(after), **fields, **more}


def breakdown(*listed, cap=12, **more):
    return {
        "goal_ref": "a goal",
        "pattern_id": "fan-out-by-part",
        "alternative": "a",
        "children": list(listed),
        "budget": {"max_children": cap, "max_total_minutes": 60, "max_retries": 1},
        "stop_rules": ["Stop in time."],
        "why_this_shape": "It has parts.",
        **more,
    }


def did(outcome="succeeded", minutes=None, cost=None, receipt="run 1"):
    return {"outcome": outcome, "receipts": [receipt], "minutes": minutes, "cost_usd": cost}


def attempt(project, letter, *outcomes, keys=None, **more):
    """Writes a plan with a child for each outcome, and their file. None is a child left out."""
    listed = [child(f"c{n}", *[f"c{n - 1}"] * bool(n)) for n in range(len(outcomes))]
    project.write(f"{letter}.json", breakdown(*listed, alternative=letter, **more))
    given = [{"id": f"c{n}", **each} for n, each in enumerate(outcomes) if each]
    project.write(f"{letter}.out", {"plan": f"{letter}.json", "child": given, **(keys or {})})
    return f"{letter}.out"
