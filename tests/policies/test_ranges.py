import pytest

from policies.versions import range_syntaxes, ranges, schemes
from policies.versions.schemes import Release

SCHEMES = {
    "python": schemes.pep440,
    "npm": schemes.semver,
    "cargo": schemes.semver,
    "gem": schemes.gem,
    "composer": schemes.composer,
}
STABLE = "0.0.3 0.0.4 0.2.3 0.2.9 0.3.0 1.0.0 1.2.3 1.2.9 1.9.0 1.10.0 2.0.0 2.4.0"


def resolved(syntax, written, versions, withdrawn=""):
    wanted = ranges.parse(getattr(range_syntaxes, syntax), written)
    releases = [Release(each, each not in withdrawn.split()) for each in versions.split()]
    return ranges.resolve(SCHEMES[syntax], wanted, releases)


@pytest.mark.parametrize(
    ("syntax", "expected"),
    [
        ("python", {"~=1.2": "1.10.0", "~=1.2.3": "1.2.9", ">=1,<2,!=1.10.0": "1.9.0"}),
        ("python", {"==1.2.*": "1.2.9", "*": "2.4.0", ">3": None}),
        ("python", {"^0.2.3": "0.2.9", "^0.0.3": "0.0.3", "^0": "0.3.0", "~1.2": "1.2.9"}),
        ("python", {"~1": "1.10.0", ">= 1 < 2": "1.10.0", "^0.2 || 1.2.*": "1.2.9"}),
        ("npm", {"^1.2": "1.10.0", "~1.2.3": "1.2.9", "1.x": "1.10.0", "1.2": "1.2.9"}),
        ("npm", {"1.0.0 - 1.9": "1.9.0", ">= 1 < 2": "1.10.0", "^0.2 || ~1.0": "1.0.0"}),
        ("cargo", {"1.2.3": "1.10.0", "0.2": "0.2.9", "0.0.3": "0.0.3", "0": "0.3.0"}),
        ("cargo", {"=1.2": "1.2.9", "1.2.*": "1.2.9", ">= 1.2, < 1.10": "1.9.0", "~1": "1.10.0"}),
        ("gem", {"~> 1.2": "1.10.0", "~> 1.2.3": "1.2.9", "~> 1": "1.10.0"}),
        ("gem", {"~> 1.0, != 1.10.0": "1.9.0", "< 0.0.1": None}),
        ("composer", {"~1.2": "1.10.0", "~1.2.3": "1.2.9", "^0.2": "0.2.9", "1.2.*": "1.2.9"}),
        ("composer", {"^0.2|^1": "1.10.0", "1.0 - 1.2": "1.2.9", ">=1 <2": "1.10.0"}),
        ("composer", {"@stable": "2.4.0", "^v1.2@beta": "1.10.0"}),
    ],
)
def test_the_newest_release_in_the_range(syntax, expected):
    assert {written: resolved(syntax, written, STABLE) for written in expected} == expected


@pytest.mark.parametrize(
    ("syntax", "written", "versions", "expected"),
    [
        ("python", ">=1", "1.0 2.0rc1", "1.0"),
        ("python", ">=2.0b1", "1.0 2.0 2.1rc1", "2.1rc1"),
        ("python", ">1.0", "1.0 2.0rc1", "2.0rc1"),
        ("npm", "^1.2.0", "1.2.0 1.3.0-beta.1 2.0.0-beta.1", "1.2.0"),
        ("npm", "^2.0.0-beta.1", "2.0.0-beta.9 2.0.0-beta.10 2.1.0-beta.1", "2.0.0-beta.10"),
        ("cargo", "0.4", "0.4.8+lib-8.1.0 0.4.9-rc.1", "0.4.8+lib-8.1.0"),
        ("gem", "~> 1.0", "1.0 1.1.rc1 2.0.beta", "1.0"),
        ("gem", "~> 1.1.beta", "1.0 1.1.rc1 2.0.beta", "1.1.rc1"),
        ("composer", "^1.0", "v1.0.0 v1.1.0-RC1 v2.0.0-beta1", "v1.0.0"),
        ("composer", "^1.0@RC", "v1.0.0 v1.1.0-RC1 v2.0.0-beta1", "v1.1.0-RC1"),
    ],
)
def test_pre_releases(syntax, written, versions, expected):
    assert resolved(syntax, written, versions) == expected


def test_a_withdrawn_release_is_taken_only_where_no_other_is_left():
    assert resolved("python", "<2", "1.0 1.1 2.0", withdrawn="1.1") == "1.0"
    assert resolved("python", "<2", "1.0 1.1 2.0", withdrawn="1.0 1.1") == "1.1"


@pytest.mark.parametrize("syntax", SCHEMES)
@pytest.mark.parametrize("written", ["next", ">=1 wren", "^", "<<1", "1" * 300, "${V}"])
def test_what_is_no_range_is_not_read_as_a_wider_one(syntax, written):
    assert ranges.parse(getattr(range_syntaxes, syntax), written) is None
