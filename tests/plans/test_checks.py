"""Each deterministic acceptance check, failing."""

import copy
from datetime import date

import msgspec
import pytest
from msgspec.structs import force_setattr

from policies.plans import attempts, breakdowns, success
from policies.plans.attempts import Attempt, use_of
from tests.plans.support import breakdown, child, did


def attempt(letter):
    fields = {
        "task_family": "f",
        "breakdown": breakdown(child("x"), child("y", "x"), alternative=letter),
        "outcomes": {"child": [{"id": "x", **did()}, {"id": "y", **did("failed")}]},
    }
    return msgspec.convert(fields, Attempt)


def spoilt(record, **fields):
    record = copy.copy(record)
    for name, value in fields.items():
        force_setattr(record, name, value)
    return record


def failed(checks):
    return [each.id for each in checks if each.result == "fail"]


ATTEMPTS = [attempt("a"), attempt("b")]
BREAKDOWN = ATTEMPTS[0].breakdown
X, Y = BREAKDOWN.children
PLAN = breakdowns.attempt_plan(BREAKDOWN)
FIRST, SECOND = PLAN.task_previews


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({}, []),
        ({"stop_rules": ()}, ["breakdown-matches-template"]),
        ({"children": (spoilt(X, after=("y",)), Y)}, ["acyclic"]),
        ({"children": (Y,)}, ["acyclic"]),
        ({"budget": spoilt(BREAKDOWN.budget, max_children=1)}, ["within-cap"]),
    ],
)
def test_a_spoilt_breakdown_fails_its_check(fields, names):
    assert failed(breakdowns.breakdown_checks(spoilt(BREAKDOWN, **fields))) == names


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({}, []),
        ({"breakdown_ref": ""}, ["plan-matches-template"]),
        ({"enqueued": True}, ["plan-matches-template", "not-enqueued"]),
        ({"task_previews": (FIRST, spoilt(SECOND, after=()))}, ["order-kept"]),
        ({"task_previews": (SECOND, FIRST)}, ["order-kept"]),
        ({"task_previews": (FIRST,)}, ["order-kept"]),
    ],
)
def test_a_spoilt_preview_fails_its_check(fields, names):
    assert failed(breakdowns.preview_checks(spoilt(PLAN, **fields), BREAKDOWN)) == names


def test_a_spoilt_comparison_fails_its_check():
    made = attempts.compared(ATTEMPTS)
    inflated = (spoilt(made.results[0], children_succeeded=2), made.results[1])
    assert [
        failed(attempts.comparison_checks(spoilt(made, **fields), ATTEMPTS))
        for fields in ({}, {"winner": ""}, {"results": inflated})
    ] == [[], ["comparison-matches-template"], ["counts-from-receipts"]]


def test_a_spoilt_success_record_fails_its_check():
    use = use_of(ATTEMPTS[0], date(2026, 3, 1))
    (record,) = success.records(use.pattern_id, [use])
    for arguments, names in [
        ((use, record, 0, 1), []),
        ((spoilt(use, receipts=()), record, 0, 1), ["entry-matches-template"]),
        ((use, spoilt(record, trials=2), 0, 1), ["counts-consistent"]),
        ((use, spoilt(record, successes=1), 0, 1), ["counts-consistent"]),
        ((use, record, 0, 2), ["cas-update"]),
    ]:
        assert failed(success.record_checks(*arguments)) == names
