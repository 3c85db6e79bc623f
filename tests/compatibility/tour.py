"""Every command in turn, on the invented fixtures. It leaves a ledger with every kind of record."""

import json
import shutil

import click

from fetcher.cli import freshness, scores
from tests.support.project import REPOSITORY, Project

FIRST, DAY = "2026-11-02", "2026-12-01"
_CLAIMS = """\
benchmark,version,metric,direction,subject,subject.exact_version,value,unit,reported_by,source,retrieved_at,hardware
Loom,1,pass rate,higher,heron,1.0,80,%,vendor,https://vendor.example/heron,2026-11-20,GPU A
Loom,1,pass rate,higher,heron,1.0,60,%,community,https://blog.example/heron,2026-11-21,GPU A
"""


def commands(group=None, above=()):
    """Each command and group, by the words that run it."""
    for command in group.commands.values() if group else (freshness.main, scores.main):
        yield " ".join([*above, command.name]), command
        if isinstance(command, click.Group):
            yield from commands(command, (*above, command.name))


def project_in(folder):
    fixtures, ignore = REPOSITORY / "fixtures", shutil.ignore_patterns(".freshness", "__pycache__")
    project = Project(shutil.copytree(fixtures / "example", folder, ignore=ignore))
    for name in ("evaluator", "simulator"):
        shutil.copytree(fixtures / name, folder / name, ignore=ignore)
    project.write("claims.csv", _CLAIMS)
    return project


def tour(project):
    """Gives what each line printed."""
    printed = {}

    def run(line, *, form="json", tail=""):
        line = f"{line} {f'--format {form}' if form else ''} {tail}"
        result = project.run(line)
        assert result.exit_code != 2, (line, result.stderr)
        printed[line] = result.stdout
        return result.stdout

    def on_the_day(line, **more):
        return run(f"{line} --as-of {DAY}", **more)

    _items(run, on_the_day)
    _scores(run, on_the_day)
    _evaluators(on_the_day)
    _plans(project, run, on_the_day)
    project.write("all.jsonl", run("freshness ledger export", form=""))
    run("freshness ledger import all.jsonl")
    run("freshness ledger verify")
    return printed


def _items(run, on_the_day):
    run(f"freshness check --replay cassette.har --as-of {FIRST}")
    on_the_day("freshness check --dry-run --window")
    on_the_day("freshness check --replay cassette.har --window")
    on_the_day("freshness ask dashwick==2.7.1 --replay cassette.har")
    on_the_day("freshness fleet . --replay cassette.har")
    on_the_day("freshness replacements --replay cassette.har")
    on_the_day("freshness doctor osv --replay cassette.har")
    on_the_day("freshness tombstone dashwick")
    for line in ("list", "scan", f"scan --since {FIRST}", "show oakpipe", "fix", "schedule"):
        on_the_day(f"freshness {line}")
    on_the_day("freshness scan", form="receipt")


def _scores(run, on_the_day):
    run(f"scores collect --replay cassette.har --as-of {FIRST}")
    on_the_day("scores refresh --replay cassette.har --window")
    on_the_day("scores inspect https://board.example/results.json --replay cassette.har")
    imported = json.loads(on_the_day("scores import claims.csv"))["scores"]
    (claim,) = [each["id"] for each in imported if each["score"]["reported_by"] == "vendor"]
    on_the_day(f"scores situate {claim}")
    on_the_day(f"scores marks {claim} --absolute 0.5 --match none")
    on_the_day(f"scores compare {claim} --no-sandbox", tail="-- echo 80.2")
    mistaken = json.loads(on_the_day(f"scores compare {claim} --no-sandbox", tail="-- echo 3"))
    on_the_day(f"scores withdraw {mistaken['our_score']} --reason invented")
    for line in ("flag", f"flag --since {FIRST}", f"show {claim}", "schedule"):
        on_the_day(f"scores {line}")


def _evaluators(on_the_day):
    on_the_day("scores evaluator add evaluator/release.json")
    implementation = "-- python3 evaluator/bundle/evaluate.py"
    on_the_day("scores evaluator conform --no-sandbox", tail=implementation)
    on_the_day("scores submit evaluator/summary.json")
    on_the_day("scores evaluator check --replay evaluator/cassette.har")
    on_the_day("scores evaluator withdraw shot-scores --reason invented")
    on_the_day("scores evaluator list")


def _plans(project, run, on_the_day):
    project.write("plan.json", proposal := on_the_day("freshness plan propose oakpipe"))
    on_the_day("freshness plan preview plan.json")
    children = json.loads(proposal)["breakdown"]["children"]
    other = json.loads(proposal)["breakdown"] | {"alternative": "b"}
    project.write("other.json", other)
    for name, minutes in (("plan", 10), ("other", 20)):
        done = {"outcome": "succeeded", "receipts": ["run 1"], "minutes": minutes}
        outcomes = [{"id": each["child_id"], **done} for each in children]
        project.write(f"{name}-outcomes.json", {"plan": f"{name}.json", "child": outcomes})
    on_the_day("freshness plan compare plan-outcomes.json other-outcomes.json")
    on_the_day("freshness plan record plan-outcomes.json")
    on_the_day("freshness plan patterns")
    for verb in ("simulate", "gate", "verify"):
        run(f"freshness plan {verb} simulator/bundle.json")
