"""Real ids against saved vendor pages and catalogues, with their model-labelled answers."""

import json
from collections import Counter

import pytest

from benchmarks.models import cassette, checked, outcomes
from tests.support.project import SHARED, corpus_index, needs_shared
from tests.support.upstream import watch

pytestmark = needs_shared
FOLDER = SHARED / "corpus/vendors"
MOVED = corpus_index("vendors/moved")


@pytest.mark.parametrize(
    ("only_catalogues", "flagged", "passed"), [(False, 0.92, 0.95), (True, 0.5, 0)]
)
def test_no_dead_id_passes_and_no_live_one_is_flagged(only_catalogues, flagged, passed):
    results = outcomes(FOLDER, only_catalogues)
    count = Counter((each.label, each.result) for each in results)
    total = Counter(each.label for each in results)
    assert [each.case for each in results if each.result == "unseen" or each.has_wrong_date] == []
    assert count["dead", "passed"] == count["unlisted", "passed"] == count["live", "flagged"] == 0
    assert count["dead", "flagged"] >= flagged * total["dead"]
    assert count["live", "passed"] >= passed * total["live"]


@pytest.mark.parametrize("entry", MOVED, ids=lambda entry: entry["file"])
def test_pages_that_have_moved(entry):
    har = cassette(FOLDER / "moved", MOVED)
    for case in entry["cases"]:
        keys = {"kind": "model", "provider": entry["provider"]}
        settings = watch(case["identity"], case["pinned_version"], **keys)
        (item,) = checked({"freshness.toml": settings}, har, case["as_of"])
        state = next(iter(item["flags"]), "active").removesuffix("_upstream")
        notice = next(iter(item["notices"]), {"replacement": "none"})
        assert {
            "state": state,
            "removal_date": notice.get("removal_date"),
            "replacement": notice["replacement"].removeprefix("none") or None,
        } == case["expect"], json.dumps(item)
