"""Real manifests, against their model-labelled expectations."""

from urllib.parse import unquote

import pytest

from tests.support.project import SHARED, corpus_index, needs_shared

ENTRIES = [entry for entry in corpus_index("manifests") if "models" not in entry["expect"]]


@needs_shared
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_corpus(discover, entry):
    folder = ".github/workflows/" if entry["kind"] == "github-workflow" else ""
    files = {
        folder + file.partition("/")[2]: (SHARED / "corpus/manifests" / file).read_bytes()
        for file in (entry["file"], *entry.get("companions", []))
    }
    found, expect = discover(files), entry["expect"]
    # The labels count only the versions that the file holds.
    pins = {name for name in found.pins if "?range=" not in name and "?managed=" not in name}
    from_registries = {name for name in pins if not name.startswith("generic/")}
    assert expect["count"] in (len(from_registries), None)
    assert {unquote(name).removeprefix("pkg:") for name in expect["includes"]} <= found.pins
    names = {name.partition("/")[2].rpartition("@")[0] for name in found.pins}
    assert not {name.removeprefix("library/") for name in names} & set(expect["excludes"])
    assert all(found.lines.values())
