import grimp

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.sources.reader_version import reader_files
from tests.support.project import REPOSITORY


def covered():
    paths = (file.relative_to(REPOSITORY).with_suffix("") for file in reader_files())
    return {".".join(path.parts).removesuffix(".__init__") for path in paths}


def test_the_reuse_key_covers_all_that_a_reader_imports():
    graph = grimp.build_graph("fetcher", "policies", cache_dir=None)
    # What a reader takes from the user's settings is in the key as a value.
    graph.remove_module("fetcher.settings")
    readers = {
        *graph.find_children("fetcher.sources"),
        *(each.read().__module__ for each in ECOSYSTEMS.values()),
        "fetcher.models.witnesses",
        "fetcher.scores.leaderboards.board",
    }
    needed = readers.union(*map(graph.find_upstream_modules, readers))
    assert needed - covered() == set()


def test_a_change_to_a_verdict_or_a_plan_does_not_discard_facts():
    assert not {name for name in covered() if name.startswith("policies.plans")}
    assert "policies.items.freshness" not in covered()
