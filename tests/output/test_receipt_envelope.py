import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.output.tasks import render
from policies.receipts.envelope import Acceptance, Task, TaskUnknown, artifact, receipt
from policies.receipts.tasks import Part, split
from tests.support.project import REPOSITORY, schema
from tests.support.receipts import receipts, sha256

MADE = {"artifacts": (artifact("thing", "thing", "a", {"a": 1}),)}
SAME = {"no_change_reason": "Same."}
GAP = {"unknowns": (TaskUnknown("a", "unread"),)}
FAILED = {"checks": (Acceptance("sound", "fail", "it is not"),)}


def task(**fields):
    return Task(**{"ready_outcome": "done", "summary": "Done."} | fields)


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        (MADE, "done"),
        (MADE | GAP, "done"),
        (SAME, "no_change"),
        (SAME | GAP, "unknown"),
        (SAME | FAILED, "unknown"),
        (MADE | FAILED, "unknown"),
        ({}, "unknown"),
        ({"blocked_question": "Which?"}, "blocked"),
    ],
)
def test_each_outcome_has_what_it_requires(fields, outcome):
    envelope = json.loads(render([task(**fields)]))
    schema("receipt").validate(envelope)
    assert envelope["outcome"] == outcome
    assert ("no_change_reason" in envelope) == (outcome == "no_change")


def test_a_reference_has_the_digest_of_the_canonical_value():
    ref = artifact("thing", "kind", "id", {"b": 1.0, "a": ["é", 0.5, None]}, 3).ref
    assert (ref.key, ref.version) == (f"kind.{sha256('id')}", 3)
    assert re.fullmatch("d28242c0.*111dd266", ref.value_sha256)


def test_a_failed_check_takes_no_unknowns_place():
    gaps = tuple(TaskUnknown(str(n), "unread") for n in range(32))
    assert receipt(task(unknowns=gaps, **FAILED))["unknowns"][-1]["item"] == "31"


def test_text_is_cut_and_stays_on_one_line():
    text = "\x1b[2J\x9b\u202e\u2028\n" + "x" * 3000
    long = task(summary=text, unknowns=(TaskUnknown(text, text, text),))
    schema("receipt").validate(json.loads(render([long])))
    assert render([long]).rstrip("\n").isprintable()


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 70)), max_size=12), st.integers(0, 70))
def test_a_split_keeps_to_the_limits_and_loses_nothing(shapes, of_the_run):
    parts = [
        Part(
            n,
            [("all", str(n)), *[("odd", str(n))] * odd],
            [TaskUnknown(str(n), str(g)) for g in range(gaps)],
        )
        for n, (odd, gaps) in enumerate(shapes)
    ]
    others = [TaskUnknown("run", str(g)) for g in range(of_the_run)]
    batches = []
    tasks = split(parts, {"all": 5, "odd": 2}, lambda b: batches.append(b) or task(), others)
    assert [n for batch in batches for n in batch] == list(range(len(shapes)))
    assert all(len(batch) <= 5 and sum(shapes[n][0] for n in batch) <= 2 for batch in batches)
    assert max(len(each.unknowns) for each in tasks) <= 32
    given_gaps = [gap for part in parts for gap in part.unknowns] + others
    assert [gap for each in tasks for gap in each.unknowns] == given_gaps


def test_no_line_says_no_change_if_another_has_an_unknown():
    parts = [Part(name, [("all", name)]) for name in "ab"]
    for gaps, outcome in (((), "no_change"), (GAP["unknowns"], "unknown")):
        tasks = split(parts, {"all": 1}, lambda _: task(**SAME), gaps)
        assert [each.outcome for each in tasks] == [outcome] * 2


def test_the_docs_way_to_verify_a_reference_works(example):
    (script,) = re.findall(
        r"(?s)```python\n(.*?)```", (REPOSITORY / "docs/reference/receipts.md").read_text()
    )
    printed = example.run("scores refresh --replay cassette.har --format receipt").stdout
    for text, code in ((printed, 0), (printed.replace("fp16", "fp32"), 1)):
        done = subprocess.run(
            [sys.executable, "-c", script], input=text.encode(), capture_output=True
        )
        assert done.returncode == code


def test_other_formats_import_no_receipts(example):
    script = (
        "import atexit, sys; from fetcher.cli.freshness import main;"
        "atexit.register(lambda: print([n for n in sys.modules if 'receipts' in n])); main()"
    )
    command = [sys.executable, "-c", script, "-C", example.root, "scan", "--format", "json"]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert done.stdout.endswith("}\n[]\n")


def test_a_blocked_command_asks_its_question_and_bad_input_does_not(example):
    run = receipts(example, "freshness tombstone mossgrid")
    assert (run.outcomes, run.exit_code) == (["blocked"], 2)
    assert "run `freshness check`" in run[0]["blocked_question"]
    assert "no watched item" in example.refuses("freshness tombstone absent --format receipt")
    assert example.run("freshness tombstone mossgrid --format receipt --output r").stdout == ""
    assert '"blocked"' in (example.root / "r").read_text()
