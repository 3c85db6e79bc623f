"""The checks of the benchmark-scores spec."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import msgspec

from policies.base.digests import canonical
from policies.receipts.envelope import Acceptance, accepted
from policies.scores import worked_example
from policies.scores.records import Claim
from policies.scores.relations import Relation

Value = Mapping[str, Any]

_FEWEST_RUNS = 2


def provenance_complete(scores: Mapping[str, Value]) -> Acceptance:
    faults = (
        f"{name} has no {field}"
        for name, score in scores.items()
        for field in ("ref", "retrieved_at", "reported_by")
        if not (score | score["source"]).get(field, "").strip()
    )
    said = f"Scores with a source, a retrieval date and a reporter: all {len(scores)}."
    return accepted("provenance-complete", faults, said)


def only_changed(scores: Mapping[str, Value], superseded: Mapping[str, Claim]) -> Acceptance:
    changed = {n: _differences(old, scores[n]) for n, old in superseded.items() if n in scores}
    faults = (f"{name} equals the one it supersedes" for name, how in changed.items() if not how)
    listed = "; ".join(f"{name} in {', '.join(how)}" for name, how in changed.items())
    said = f"Unlike the one it supersedes: {listed}." if changed else "No score is superseded."
    return accepted("only-changed", faults, said)


def _differences(old: Claim, new: Value) -> list[str]:
    """Reading a source on another day, or finding the same row on a changed page, is no change."""
    before = msgspec.to_builtins(old)
    found = [field for field in before if field != "source" and before[field] != new[field]]
    if old.source.ref != new["source"]["ref"]:
        found.append("source")
    has_cut_text = '…"'.encode() in canonical(new)
    return ["text that was cut"] if has_cut_text and not found else found


def worked_example_reproduced() -> Acceptance:
    faults = (f"{name} is not flagged as expected" for name in worked_example.not_reproduced())
    said = f"Flags and status are as expected for {', '.join(worked_example.EXPECTED)}."
    return accepted("worked-example-reproduced", faults, said)


def comparable_only(
    score: Value, relations: Sequence[Relation], recorded: Mapping[str, Claim]
) -> Acceptance:
    def faults() -> Iterator[str]:
        for target in (relation.target for relation in relations):
            if target not in recorded:
                yield f"{target} is not a recorded score"
                continue
            for field in ("name", "version", "metric"):
                theirs = getattr(recorded[target].benchmark, field)
                if theirs != score["benchmark"][field]:
                    yield f"{target} has the benchmark {field} {theirs!r}"

    listed = ", ".join(f"{relation.type} {relation.target}" for relation in relations)
    said = f"Same benchmark, version and metric: {listed}." if listed else "It has no relation."
    return accepted("comparable-only", faults(), said)


def two_runs(runs: Iterable[Value]) -> Acceptance:
    number = len({run["run_index"] for run in runs})
    said = f"Runs: {number}, of at least {_FEWEST_RUNS}."
    return Acceptance("two-runs", "pass" if number >= _FEWEST_RUNS else "fail", said)


def marks_predate(revision: int, committed: Mapping[int, date], run_on: date) -> Acceptance:
    """`committed` has the day of each revision of the marks."""
    day = committed.get(revision)
    when = f"was committed on {day}" if day else "is not in the ledger"
    said = f"Revision {revision} of the marks {when}; the runs are of {run_on}."
    return Acceptance("marks-predate", "pass" if day and day <= run_on else "fail", said)
