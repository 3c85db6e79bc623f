import pytest

from policies.items.severity import severity
from policies.versions.affected import coverage
from policies.versions.schemes import semver


@pytest.mark.parametrize(
    ("pin", "events", "expected"),
    [
        ("1.0.0", "introduced:0 fixed:1.0.1", (True, "1.0.1")),
        ("1.0.1", "introduced:0 fixed:1.0.1", (False, None)),
        ("2.0.0", "fixed:2.1.0 introduced:2.0.0 fixed:2.0.0 introduced:1.0.0", (True, "2.1.0")),
        ("1.5.0", "introduced:0 fixed:1.0.0 introduced:2.0.0 fixed:2.1.0", (False, None)),
        ("1.0.0", "introduced:1.0.0 last_affected:1.0.0", (True, None)),
        ("1.0.1", "introduced:0 last_affected:1.0.0", (False, None)),
        ("2.0.0", "introduced:0 limit:2.0.0", (False, None)),
        ("2.0.0", "introduced:0 limit:1.0.0 limit:*", (True, None)),
        ("1.0.0", "introduced:0 fixed:soon", (None, None)),
        ("main", "introduced:0", (None, None)),
    ],
)
def test_coverage(pin, events, expected):
    assert coverage(semver, pin, [dict([each.split(":")]) for each in events.split()]) == expected


@pytest.mark.parametrize(
    ("rating", "expected"),
    [
        ("MODERATE", "medium"),
        ("CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H", "critical"),
        ("CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:C/C:H/I:H/A:H", "critical"),
        ("CVSS:3.1/AV:L/AC:H/PR:L/UI:N/S:U/C:H/I:H/A:H", "high"),
        ("CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N", "medium"),
        ("CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N", "low"),
        ("CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N", None),
        ("CVSS:3.1/AV:N", None),
        ("CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N", "critical"),
        ("CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:N/VI:N/VA:H/SC:N/SI:N/SA:N", "high"),
        ("CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:L/VI:N/VA:N/SC:N/SI:N/SA:N", "medium"),
        ("CVSS:4.0/AV:P/AC:H/AT:P/PR:H/UI:A/VC:N/VI:L/VA:N/SC:N/SI:N/SA:N", "low"),
        ("CVSS:4.0/AV:N/AC:Q", None),
        ("AV:N/AC:L/Au:N/C:P/I:P/A:P", "high"),
        ("n/a", None),
    ],
)
def test_severity(rating, expected):
    assert severity(rating) == expected
