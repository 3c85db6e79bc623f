from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from policies.items.acceptance import Grounds, policy_actions
from policies.items.facts import Advisory, Facts, Notice
from policies.items.freshness import ACTIONS, ItemFacts, judge_item

TODAY = date(2026, 3, 10)
days = st.sampled_from([None, date(2026, 1, 1), TODAY, date(2027, 1, 1)])
notices = st.builds(
    Notice,
    what=st.just("Deprecated."),
    source_url=st.just("https://vendor.example"),
    scope=st.sampled_from(["release", "project"]),
    removal_date=days,
    replacement=st.sampled_from([None, "lark-3"]),
    is_routine=st.booleans(),
)
items = st.builds(
    ItemFacts,
    kind=st.just("package"),
    last_checked=days,
    failures_in_a_row=st.integers(0, 2),
    license=st.just("MIT"),
    upstream=st.builds(
        Facts,
        newer=st.booleans(),
        notices=st.lists(notices, max_size=2).map(tuple),
        advisories=st.sampled_from([None, (), (), (Advisory(id="EXAMPLE-1"),)]),
        latest_license=st.sampled_from([None, "MIT", "BUSL-1.1"]),
    ),
)


@given(items)
def test_the_check_accepts_the_policys_action_and_no_other(item):
    verdict = judge_item(item, TODAY)
    grounds = {"it": Grounds(bool(item.upstream.advisories), verdict.notices)}
    for action in ACTIONS:
        entry = {"watch_ref": "it", "flags": verdict.flags, "action": action}
        assert (policy_actions([entry], grounds).result == "pass") == (action == verdict.action)
