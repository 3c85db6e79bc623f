from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from policies import Advisory, Facts, FreshnessPolicy, ItemFacts, Notice, judge_item
from policies.items.freshness import ACTIONS
from policies.items.merging import merge_facts

TODAY = date(2030, 6, 15)


def notice(**fields):
    return Notice(what="said so", source_url="https://vendor.example", **fields)


def item(age=0, failures=0, license=None, kind="package", **facts):
    return ItemFacts(
        kind=kind,
        last_checked=None if age is None else TODAY - timedelta(age),
        failures_in_a_row=failures,
        license=license,
        upstream=Facts(**facts),
    )


@pytest.mark.parametrize(
    ("known", "reasons", "action"),
    [
        (item(age=30), "", "none"),
        (item(age=31), "older_than_max_age", "refresh"),
        (item(age=15, kind="model"), "older_than_max_age", "refresh"),
        (item(age=None), "older_than_max_age", "refresh"),
        (item(failures=1), "", "none"),
        (item(failures=2), "source_unreachable", "ask_owner"),
        (item(advisories=(Advisory(id="A-1"),)), "advisory", "tombstone"),
        (item(notices=(notice(),)), "deprecated_upstream", "ask_owner"),
        (item(notices=(notice(replacement="b"),)), "deprecated_upstream", "replace"),
        (item(notices=(notice(scope="release"),)), "deprecated_upstream", "ask_owner"),
        (
            item(newer=True, notices=(notice(scope="release"),)),
            "newer_upstream_version deprecated_upstream",
            "refresh",
        ),
        (
            item(newer=True, notices=(notice(),)),
            "newer_upstream_version deprecated_upstream",
            "ask_owner",
        ),
        (item(notices=(notice(removal_date=TODAY),)), "end_of_life", "tombstone"),
        (
            item(notices=(notice(removal_date=TODAY + timedelta(1)),)),
            "deprecated_upstream",
            "ask_owner",
        ),
        (item(license="MIT", latest_license="BUSL-1.1"), "license_changed", "ask_owner"),
        (item(first_license="MIT", latest_license="BUSL-1.1"), "license_changed", "ask_owner"),
        (item(license="MIT"), "", "none"),
    ],
)
def test_rulings(known, reasons, action):
    verdict = judge_item(known, TODAY)
    assert (" ".join(verdict.reasons), verdict.action) == (reasons, action)


def test_max_ages_are_data():
    policy = FreshnessPolicy(max_age_days={"package": 7})
    assert judge_item(item(age=8), TODAY, policy).flags == ("older_than_max_age",)
    assert judge_item(item(age=8, kind="tool"), TODAY, policy).flags == ()
    assert judge_item(replace(item(age=8), max_age_days=8), TODAY, policy).flags == ()


def test_the_deciding_notice_comes_first():
    named = notice(replacement="b")
    assert judge_item(item(notices=(notice(), named)), TODAY).notices[0] == named


def test_a_notice_stands_until_the_pin_is_listed_as_live():
    noticed = Facts(notices=(notice(),))
    assert merge_facts(noticed, Facts()).notices == noticed.notices
    assert merge_facts(noticed, Facts(listed=True)).notices == ()


days = st.dates(date(2029, 1, 1), date(2031, 1, 1))
licences = st.sampled_from([None, "MIT", "BUSL-1.1"])
notices = st.builds(
    notice,
    removal_date=st.none() | days,
    replacement=st.sampled_from([None, "b"]),
    scope=st.sampled_from(["release", "project"]),
)
items = st.builds(
    item,
    age=st.none() | st.integers(0, 100),
    failures=st.integers(0, 3),
    license=licences,
    latest_license=licences,
    newer=st.booleans(),
    notices=st.lists(notices, max_size=2).map(tuple),
    advisories=st.sampled_from([None, (), (Advisory(id="A-1"),)]),
)


@given(items, days)
def test_only_upstreams_word_deprecates_and_only_no_reason_is_fine(known, day):
    verdict = judge_item(known, day)
    assert bool({"deprecated_upstream", "end_of_life"} & set(verdict.flags)) == bool(
        known.upstream.notices
    )
    assert (verdict.action == "none") == (not verdict.reasons)
    assert (verdict.action == "tombstone") == bool(
        {"advisory", "end_of_life"} & set(verdict.reasons)
    )


@given(items, days, st.integers(0, 400))
def test_time_alone_never_makes_an_item_better(known, day, later):
    now, then = judge_item(known, day), judge_item(known, day + timedelta(later))
    assert ACTIONS.index(then.action) <= ACTIONS.index(now.action)
