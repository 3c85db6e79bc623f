"""The fuzzer finds nothing in a sample that no parser takes."""

from random import Random

import pytest

from benchmarks import fuzz


@pytest.mark.parametrize("family", ["manifests", "tables", "results", "boards", "answers"])
def test_every_seed_is_read(family):
    outcomes = [(e.name, fuzz.outcome_of(family, e, Random(0))) for e in fuzz.seeds(family)]
    assert outcomes
    assert [each for each in outcomes if each[1] != "read"] == []
