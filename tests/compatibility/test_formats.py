"""Format 1 opens whole in every release, and a later format is left alone."""

import hashlib
import shutil

import pytest

from tests.compatibility.tour import DAY, FIRST
from tests.plans.support import plan
from tests.support.project import REPOSITORY, Project, by_id

# Never write it anew: it stands for the ledgers that users have.
FORMAT_1 = REPOSITORY / "fixtures/ledger-format-1.sqlite"
KINDS = """
    candidate comparison evaluator evaluator_bundle evaluator_documents evaluator_result item
    leaderboard lease marks pattern_use relations result score tombstone window"""
NEED_NO_LEDGER = (
    "freshness ask",
    "freshness doctor",
    "freshness plan compare",
    "freshness plan gate",
    "freshness plan preview",
    "freshness plan simulate",
    "freshness plan verify",
    "freshness schedule",
    "scores inspect",
    "scores schedule",
)


@pytest.fixture
def old(example):
    example.write(".freshness/ledger.sqlite", FORMAT_1.read_bytes())
    return example


def test_it_holds_every_kind_and_verifies(old):
    assert old.sql("SELECT DISTINCT kind FROM subjects ORDER BY 1") == [(k,) for k in KINDS.split()]
    report = old.json("freshness ledger verify")
    counts = (report["versions"], report["checks"], report["bodies"], report["quotes"]["found"])
    assert (report["exit"], counts) == (0, (48, 37, 21, 4))


def test_its_export_has_the_same_bytes(old):
    assert (
        hashlib.sha256(old.run("freshness ledger export").stdout_bytes).hexdigest()
        == "73b2ebe210c12609bef707da8d81a4d9bcc4ca693c3119638c7a602599889f6b"
    )


def test_its_items_are_reported_as_they_were(old):
    items = by_id(old.json(f"freshness scan --as-of {DAY}"))
    expected = {
        "model:larkworks/lark-2": ("ok", "replace", None),
        "pkg:generic/kilndb@3.10.9": ("ok", "refresh", "4.0.2"),
        "pkg:npm/mossgrid@0.10.0": ("ok", "none", "0.10.0"),
        "pkg:npm/oakpipe@2.1.0": ("ok", "replace", "2.1.0"),
        "pkg:pypi/brindlecap@4.1.0": ("ok", "ask_owner", "4.2.0"),
        "pkg:pypi/dashwick@2.7.1": ("ok", "tombstone", "2.7.3"),
        "pkg:pypi/tarnwell@3.2.0": ("source_unreachable", "none", "3.2.0"),
        "tool:sprocket@v1.3.0": ("ok", "refresh", "v1.4.0"),
    }
    found = {name: (each["check"], each["action"], each["latest"]) for name, each in items.items()}
    assert {name: found[name] for name in expected} == expected
    (notice,) = items["pkg:npm/oakpipe@2.1.0"]["notices"]
    assert notice["what"] == "No longer maintained. Use ashpipe instead."
    assert items["pkg:pypi/dashwick@2.7.1"]["advisories"][0]["id"] == "EXAMPLE-2026-14"
    earlier = by_id(old.json(f"freshness scan --as-of {FIRST}"))
    assert earlier["pkg:pypi/tarnwell@3.2.0"]["check"] == "ok"


def test_its_scores_are_reported_as_they_were(old):
    scores = old.json(f"scores flag --as-of {DAY}")["scores"]
    assert {s["id"]: (s["version"], s["score"]["value"], s["status"]) for s in scores} == {
        "340c50058c11": (1, 48.9, "current"),
        "59d9937b1a19": (2, 69.8, "current"),
        "94e4d41c3696": (1, 66.0, "current"),
        "1ec7928efdd8": (1, 78.2, "current"),
        "91935ccf8d60": (1, 22.1, "current"),
        "0aaad602b9c7": (1, 39.5, "unverified"),
        "564c4ce7df36": (1, 60.0, "current"),
        "ca52abd376ec": (1, 80.0, "current"),
        "0305d45d21ac": (1, 80.2, "current"),
    }
    shown = old.json(f"scores show ca52abd376ec --as-of {DAY}")
    assert [relation["type"] for relation in shown["score"]["relations"]] == ["contradicts"]
    assert (shown["score"]["our_value"], shown["marks"][0]["tolerance"]) == (80.2, 0.5)
    assert shown["comparisons"][0]["comparison"]["verdict"] == "reproduced"


def test_its_evaluator_and_its_use_of_a_pattern_are_reported_as_they_were(old):
    (release,) = old.json(f"scores evaluator list --as-of {DAY}")["releases"]
    assert [each["state"] for each in release["history"]] == ["draft", "published", "withdrawn"]
    assert round(release["results"][0]["scores"][0]["value"], 9) == 0.119240848
    assert all(document["frozen_sha256"] for document in release["documents"])
    patterns = plan(old, f"patterns --as-of {DAY}")["patterns"]
    assert [each["trials"] for each in patterns if each["trials"]] == [1]


def test_it_takes_new_checks_and_keeps_every_line(old):
    before = set(old.run("freshness ledger export").stdout.splitlines()[:-1])
    again = old.json(f"freshness check --replay cassette.har --window --as-of {DAY}")
    assert again["window"]["is_duplicate"]
    old.json("freshness check oakpipe --replay cassette.har --as-of 2026-12-02")
    old.json("scores refresh --replay cassette.har --as-of 2026-12-02")
    assert before < set(old.run("freshness ledger export").stdout.splitlines())
    report = old.json("freshness ledger verify")
    assert (report["exit"], report["checks"]) == (0, 37 + 2)


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_every_command_leaves_a_newer_ledger_untouched(toured, tmp_path, journal):
    project = Project(shutil.copytree(toured[0].root, tmp_path / "newer"))
    (project.root / "freshness-tombstones.jsonl").unlink()
    project.sql("PRAGMA user_version = 2")
    project.sql(f"PRAGMA journal_mode = {journal}")
    before = {path: path.read_bytes() for path in project.ledger.parent.iterdir()}
    for line in toured[1]:
        if line.startswith(NEED_NO_LEDGER):
            assert project.run(line).stdout == toured[1][line]
        elif line.startswith("freshness fleet"):
            result = project.run(line)  # it goes on to the other repositories
            assert result.exit_code != 0
            assert "a newer Freshness wrote it" in result.stdout
        else:
            assert project.refuses(line).endswith(
                ": .freshness/ledger.sqlite: a newer Freshness wrote it (format 2, and this one "
                "reads up to 1); upgrade Freshness"
            )
    assert {path: path.read_bytes() for path in project.ledger.parent.iterdir()} == before
