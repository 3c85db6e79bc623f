"""Rows F1 to F3 of the traps, and the ways in which real images are tagged."""

import pytest

from policies.versions.image_tags import newest


@pytest.mark.parametrize(
    ("pin", "tags", "offered", "on_a_newer_base"),
    [
        ("1.12-alpine", "1.15 1.15-alpine 1.15.3-alpine 1.16-alpine-perl", "1.15-alpine", None),
        ("3.10.1-slim", "3.10.2-slim 3.11.0a4-slim 3.11-rc-slim", "3.10.2-slim", None),
        (
            "3.1.1-alpine3.15",
            "3.1.3-alpine3.15 3.1.3-alpine3.16 3.1.6-alpine3.19 3.1.7-alpine3.9",
            "3.1.3-alpine3.15",
            "3.1.6-alpine3.19",
        ),
        ("3.1-buster", "3.1-trixie 3.2-bookworm 3.3-noble", "3.1-buster", "3.2-bookworm"),
        ("3.9", "3.10 3.2 4 4.0.1 v5.0 latest 2024.1 20150213.1", "3.10", None),
        ("3", "20240329 4 9799770991", "4", None),
        ("v2.0.1", "v2.1.0 v3.0.0-rc.1 v3.0.0-beta2 v9.9.9-test v4.0.0-1a2b3c4", "v2.1.0", None),
        ("2.0.0-rc.1", "2.0.0-rc.2 2.0.0-beta.3 2.1.0-rc.1", "2.0.0-rc.2", None),
        ("3.11-rc-slim", "3.11-slim 3.12-rc-slim", "3.11-slim", None),
        ("1.2-dev", "1.3 1.3-dev", "1.3-dev", None),
        ("17.0.9_9-jre", "17.0.10_7-jre 21.0.1_12-jdk", "17.0.10_7-jre", None),
        ("8u392-b08-jre", "8u402-b06-jre 11-jre", "8u402-b06-jre", None),
        ("7.2.4-debian-12-r9", "7.2.4-debian-12-r10", "7.2.4-debian-12-r10", None),
        ("4.0.1-ls99", "4.0.2-ls101", "4.0.2-ls101", None),
        ("1.4.0-1a2b3c4", "1.4.0-9f8e7d6 1.5.0-0c0ffee", "1.5.0-0c0ffee", None),
        ("16-3.4", "17-3.4 18-3.6", "17-3.4", "18-3.6"),
        ("8.7-923.1669829893", "8.7-1049 8.8", "8.7-1049", None),
        ("v3.9.0-17-gfefefef", "v3.9.0-169-gfe040d3", "v3.9.0-169-gfe040d3", None),
        ("pg15", "pg16 17", "pg16", None),
        (
            "trixie-20250101-slim",
            "trixie-20250301-slim sid-20260101-slim",
            "trixie-20250301-slim",
            None,
        ),
        (
            "RELEASE.2024-01-05T22-17-24Z",
            "RELEASE.2024-03-01T01-00-00Z RELEASE.2025-01-01T00-00-00Z.fips",
            "RELEASE.2024-03-01T01-00-00Z",
            None,
        ),
    ],
)
def test_the_variant_and_the_precision_stay(pin, tags, offered, on_a_newer_base):
    assert newest(pin, [pin, *tags.split()]) == (offered, on_a_newer_base)


@pytest.mark.parametrize(
    "pin",
    ["latest", "bookworm-slim", "1a2b3c4", "abc1234", "sha-1a2b3c4", "latest-arm64", "x86_64"],
)
def test_a_name_a_commit_and_a_processor_are_no_versions(pin):
    assert newest(pin, [pin, "2a2b3c4", "abc9999"]) is None
