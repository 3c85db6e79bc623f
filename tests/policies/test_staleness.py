from datetime import date, timedelta
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from policies import ScoreFacts, StalenessPolicy, judge_score

TODAY = date(2030, 6, 15)


def verdict(age=0, policy=None, **fields):
    fields = {"id": "s", "reported_by": "vendor", "hardware": "GPU", **fields}
    return judge_score(ScoreFacts(observed_at=TODAY - timedelta(age), **fields), TODAY, policy)


def test_exactly_the_max_age_is_fresh():
    assert [verdict(age).status for age in (30, 31)] == ["current", "stale"]
    assert [verdict(age, reported_by="paper").status for age in (90, 91)] == ["current", "stale"]


def test_a_watch_list_tightens_the_max_age_and_cannot_loosen_it():
    assert verdict(8, max_age_days=7).status == "stale"
    assert verdict(31, max_age_days=300).status == "stale"


def test_max_ages_and_tolerance_are_data():
    policy = StalenessPolicy(max_age_days={"vendor": 60}, contradiction_tolerance_ratio=0.01)
    assert verdict(45, policy, value=100, our_value=98).flags == ("contradicted_by_our_run",)


def test_an_unknown_or_lower_current_version_is_no_change():
    assert verdict(subject_version="2.0").flags == ()
    assert verdict(subject_version="2.0", current_subject_version="1.10").flags == ()
    assert verdict(subject_version="1.9", current_subject_version="1.10").flags == (
        "subject_changed",
    )


@given(st.integers(-99999, 99999).filter(bool), st.sampled_from([-1, 1]))
def test_exactly_the_tolerance_is_no_contradiction(hundredths, side):
    claim = Decimal(hundredths) / 100
    edge = claim + side * abs(claim) / 10
    beyond = edge + side * Decimal("0.0001")
    assert verdict(value=float(claim), our_value=float(edge)).status == "current"
    assert verdict(value=float(claim), our_value=float(beyond)).status == "contradicted"


@given(st.booleans(), st.booleans(), st.booleans(), st.booleans())
def test_the_worst_flag_gives_the_status(contradicted, old, moved, bare):
    got = verdict(
        age=99 * old,
        value=10,
        our_value=20 if contradicted else None,
        benchmark_version="v1",
        current_benchmark_version="v2" if moved else "v1",
        hardware=None if bare else "GPU",
    )
    ranked = {"contradicted": contradicted, "stale": old or moved, "unverified": bare, "current": 1}
    assert got.status == next(status for status, holds in ranked.items() if holds)
    assert len(got.flags) == contradicted + old + moved + bare
