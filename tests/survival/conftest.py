import sys

import pytest


@pytest.fixture(autouse=True)
def _on_linux():
    if sys.platform != "linux":
        pytest.skip("these tests follow processes in /proc")


@pytest.fixture
def checked(example):
    for line in ("freshness check", "scores refresh"):
        example.json(f"{line} --replay cassette.har --as-of 2026-11-02")
    return example
