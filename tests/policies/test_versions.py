from itertools import pairwise
from operator import eq, lt

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from policies.versions.schemes import Release, find, pep440, semver, tag
from policies.versions.upgrades import newest, newest_tag


@pytest.mark.parametrize(
    ("scheme", "ascending"),
    [
        (pep440, "1.0.dev1 1.0a1 1.0rc1 1.0 1.0.post1 1.9 1.10 2024.1 1!0.1"),
        (semver, "1.0.0-1 1.0.0-alpha 1.0.0-alpha.1 1.0.0-beta.2 1.0.0-beta.11 1.0.0 1.0.10"),
        (tag, "v1.1-beta2 v1.1-rc9 v1.1-rc10 1.1 1.1.1 1.1.1a 1.1.1w V1.9 v1.10"),
        (tag, "curl-8_9_1 curl-8_10_0"),
    ],
)
def test_order(scheme, ascending):
    assert all(lower < higher for lower, higher in pairwise(map(scheme, ascending.split())))


def test_build_metadata_is_ignored_in_order_and_kept_in_the_answer():
    releases = [Release("0.4.9+lib-8.2.0"), Release("0.4.8+lib-8.1.0")]
    assert newest(semver, "0.4.8+lib-8.1.0", releases) == ("0.4.9+lib-8.2.0", True)


def test_a_lower_release_is_not_newer_than_a_withdrawn_pin():
    releases = [Release("1.0.4"), Release("1.0.5", offered=False)]
    assert newest(semver, "1.0.5", releases) == ("1.0.4", False)


@pytest.mark.parametrize(
    ("live", "named", "offered"),
    [
        ("1.1.0-lts.1", "1.1.0-lts.1", "1.1.0-lts.1"),
        ("0.9.0 1.1.0-lts.1", "1.1.0-lts.1", "1.1.0-lts.1"),
        ("1.0.1 1.1.0-lts.1", "1.1.0-lts.1", "1.0.1"),
        ("1.1.0-rc.1 2.0.0-canary.1", None, "1.1.0-rc.1"),
        ("0.9.0 1.1.0-rc.1", None, "0.9.0"),
        ("0.9.0-rc.1", None, None),
    ],
)
def test_a_withdrawn_pin_is_offered_a_pre_release_as_a_last_resort(live, named, offered):
    releases = [Release("1.0.0", offered=False), *map(Release, live.split())]
    assert newest(semver, "1.0.0", releases, named).version == offered


def test_a_beta_is_not_offered_a_canary():
    releases = map(Release, ["4.0.0-beta.4", "4.0.0-rc.1", "5.0.0-canary.7"])
    assert newest(semver, "4.0.0-beta.4", releases) == ("4.0.0-rc.1", True)


def test_a_project_that_moved_to_dates_is_followed():
    releases = [Release("1.9", published="2024-03-01"), Release("2025.1", published="2025-03-01")]
    assert newest_tag("1.9", releases) == ("2025.1", True)


versions = st.builds(
    "{}.{}.{}{}".format,
    *[st.integers(0, 11)] * 3,
    st.sampled_from(["", "", "-rc.1", "-beta.2", "-beta.10"]),
)


@given(
    st.sampled_from([pep440, semver, tag]),
    versions,
    st.dictionaries(versions, st.booleans(), max_size=8),
    st.randoms(use_true_random=False),
)
def test_the_offer_is_live_and_higher_whatever_the_listing_order(scheme, pin, listed, random):
    releases = [Release(*each) for each in listed.items()]
    found = newest(scheme, pin, releases)
    random.shuffle(releases)
    assert newest(scheme, pin, releases) == found
    stable_above = [
        v for v, live in listed.items() if live and "-" not in v and scheme(v) > scheme(pin)
    ]
    assert found.is_newer or not stable_above
    if found.is_newer:
        assert listed[found.version]
        assert scheme(found.version) > scheme(pin)
        assert "-" in pin or "-" not in found.version or listed.get(pin) is False


PEP_440 = st.from_regex(
    r"(1!)?[0-2](\.[0-2]){0,2}((a|b|rc)[01])?(\.post[01])?(\.dev[01])?", fullmatch=True
)


@given(PEP_440, PEP_440)
def test_python_versions_are_in_the_order_that_packaging_gives(one, other):
    ours, theirs = (pep440(one), pep440(other)), (Version(one), Version(other))
    assert (lt(*ours), eq(*ours)) == (lt(*theirs), eq(*theirs))


def test_a_tag_spelt_otherwise_is_found_with_its_own_build():
    assert find(tag, "1.2.3+k2", ["v1.2.3+k1", "v1.2.3+k2", "v1.2.3+k3"]) == "v1.2.3+k2"


@pytest.mark.parametrize(
    ("pin", "other", "offered"),
    [("v1.2.0", "1234567", "v1.2.0"), ("v1.2.0", "v2", "v2"), ("999999", "1000001", "1000001")],
)
def test_a_commit_of_digits_alone_is_no_newer_release(pin, other, offered):
    assert newest_tag(pin, [Release(pin), Release(other)]) == (offered, offered != pin)
