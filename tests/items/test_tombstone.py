import json
import shutil

import pytest

from fetcher.notices import vocabulary
from tests.support.pages import PAGE, model_watch, table
from tests.support.project import DAY, by_id
from tests.support.upstream import pypi, watch

FILE = "freshness-tombstones.jsonl"
ADVISORY = {"id": "EXAMPLE-1", "summary": "A hole.", "fixed_in": ["1.1"]}
ENDED = table("Model | Shutdown date | Replacement", "lark-2 | 2026-01-01 | lark-3")


@pytest.fixture
def tombstoned(project):
    project.write("requirements.txt", "quillfen==1.0\n")
    project.check(pypi("quillfen", ["1.0", "1.1"], advisories={"1.0": [ADVISORY]}))
    assert (
        project.json(f"freshness tombstone quillfen --as-of {DAY}")["outcome"]
        == "tombstone_recorded"
    )
    return project


def lines(project):
    return [json.loads(line) for line in (project.root / FILE).read_text().splitlines()]


def test_the_record_cites_its_evidence(tombstoned):
    (record,) = lines(tombstoned)
    (evidence,) = record.pop("evidence")
    assert evidence.startswith("EXAMPLE-1: A hole. (https://pypi.example/pypi/quillfen/1.0/json")
    assert record == {
        "subject": "pkg:pypi/quillfen",
        "version": "1.0",
        "reason": "security_advisory",
        "replacement": "quillfen 1.1",
        "recorded_at": DAY,
    }


def test_a_second_time_changes_nothing(tombstoned):
    assert tombstoned.json("freshness tombstone quillfen")["outcome"] == "no_change"
    assert len(lines(tombstoned)) == 1


def test_it_fails_the_scan_anywhere_with_no_ledger(tombstoned):
    shutil.rmtree(tombstoned.ledger.parent)
    tombstoned.write("requirements.txt", "quillfen==1.1\n")
    tombstoned.write("other/requirements.txt", "Quillfen==1.0.0\n")
    report = tombstoned.json(f"freshness scan --as-of {DAY} --fail-on tombstoned")
    assert report["exit"] == 1
    assert {name: item["action"] for name, item in by_id(report).items()} == {
        "pkg:pypi/quillfen@1.0.0": "tombstone",
        "pkg:pypi/quillfen@1.1": "refresh",
    }
    assert tombstoned.json("freshness scan --as-of 2026-03-09 --fail-on tombstoned")["exit"] == 0


@pytest.mark.parametrize("tools", [("terraform", "opentofu"), ("opentofu", "terraform")])
def test_it_covers_the_same_provider_from_the_other_registry(tombstoned, tools):
    (record,), (recorded, used) = lines(tombstoned), tools
    record |= {"subject": f"pkg:{recorded}/acme/kiln", "version": "1.0.0"}
    tombstoned.write(FILE, json.dumps(record) + "\n")
    tombstoned.write("requirements.txt", "")
    pins = ("acme/kiln@1.0.0", "acme/kiln@1.0.1", "other/kiln@1.0.0")
    tombstoned.configure(*(watch(f"pkg:{used}/{each}") for each in pins))
    items = tombstoned.json(f"freshness scan --as-of {DAY}")["items"]
    assert [e["id"] for e in items if e["action"] == "tombstone"] == [f"pkg:{used}/{pins[0]}"]


def test_it_covers_the_other_spelling_of_a_runtime(tombstoned):
    (record,) = lines(tombstoned)
    tombstoned.write(FILE, json.dumps(record | {"subject": "pkg:generic/nodejs", "version": "20"}))
    tombstoned.write(".tool-versions", "node 20 22\ngo 20.1\n")
    tombstoned.write("requirements.txt", "")
    items = tombstoned.json(f"freshness scan --as-of {DAY}")["items"]
    assert [e["id"] for e in items if e["action"] == "tombstone"] == ["pkg:generic/node@20"]


def test_a_notice_on_a_page(project):
    project.configure(model_watch())
    project.check({PAGE: ENDED})
    record = project.json("freshness tombstone lark-2")["tombstone"]
    assert (record["reason"], record["version"], record["replacement"]) == (
        "end_of_life",
        "lark-2",
        "lark-3",
    )


def test_the_stored_page_is_read_again(project, monkeypatch):
    project.configure(model_watch())
    project.check({PAGE: "`lark-2` is deprecated."})
    monkeypatch.setitem(vocabulary._entries(), "part", ["is"])  # as if a later rule knew better
    for name in ("_compiled", "_compiled_for_lower_case"):
        monkeypatch.setattr(vocabulary, name, getattr(vocabulary, name).__wrapped__)
    assert "read again, does not cover" in project.refuses("freshness tombstone lark-2")


@pytest.mark.parametrize(
    ("page", "why"),
    [
        (None, "no evidence is recorded"),
        (table("Model | Status", "lark-2 | Active"), "no recorded notice or advisory covers"),
        ("Streaming on `lark-2` is deprecated.", "cannot tell whether"),
        (
            table("Model | Status | EOL", "lark-2 | Active | 2099-01-01"),
            "supports it until 2099-01-01",
        ),
    ],
)
def test_without_evidence_it_says_why_not(project, page, why):
    project.configure(model_watch())
    if page:
        project.check({PAGE: page})
    assert why in project.refuses("freshness tombstone lark-2")
    assert not (project.root / FILE).exists()


def test_damaged_evidence_is_refused(project):
    project.configure(model_watch())
    project.check({PAGE: ENDED})
    project.sql("DROP TRIGGER bodies_no_update")
    project.sql("UPDATE bodies SET zlib = x'00'")
    assert "does not match its digest" in project.refuses("freshness tombstone lark-2")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_as_an_editor_saves_it_is_kept_and_added_to(tombstoned, encoding):
    text = (tombstoned.root / FILE).read_text()
    tombstoned.write(FILE, ("\r\n" + text.strip()).encode(encoding))
    tombstoned.configure(model_watch())
    tombstoned.replay("freshness check", {PAGE: ENDED})
    tombstoned.json("freshness tombstone lark-2")
    assert [record["version"] for record in lines(tombstoned)] == ["1.0", "lark-2"]


@pytest.mark.parametrize(
    ("line", "problem"),
    [("<<<<<<< HEAD", "resolve the merge conflict"), ('{"subject": "x"}', "add the missing key")],
)
def test_a_bad_line_stops_the_scan(tombstoned, line, problem):
    tombstoned.write(FILE, (tombstoned.root / FILE).read_text() + line)
    message = tombstoned.refuses("freshness scan")
    assert (f"{FILE}:2" in message, problem in message) == (True, True)


def test_a_release_below_the_fix_is_no_replacement(project):
    project.write("requirements.txt", "quillfen==1.0\n")
    advisories = {"1.0": [ADVISORY | {"fixed_in": ["2.0rc1"]}]}
    project.check(pypi("quillfen", ["1.0", "1.1", "2.0rc1"], advisories=advisories))
    record = project.json("freshness tombstone quillfen")["tombstone"]
    assert record["replacement"] == "none: upstream names no replacement"


@pytest.mark.parametrize(
    ("pin", "subject", "version", "code"),
    [
        ("pkg:pypi/quill-fen@1.0", "pkg:pypi/Quill_Fen", "1.0", 1),
        ("pkg:pypi/quillfen@1.0%2Bcpu", "pkg:pypi/quillfen", "1.0", 1),
        ("pkg:npm/quill-fen@1.0.0", "pkg:npm/quill_fen", "1.0.0", 0),
        ("pkg:github/o/r@v1.2.3%2Bk1", "pkg:github/o/r", "1.2.3+k1", 1),
        ("pkg:github/o/r@v1.2.3%2Bk1", "pkg:github/o/r", "1.2.3", 1),
        ("pkg:github/o/r@v1.2.3%2Bk2", "pkg:github/o/r", "v1.2.3+k1", 0),
        ("pkg:npm/wren@1.0.0-next.fix", "pkg:npm/wren", "1.0.0-next.bad", 0),
        ("pkg:npm/wren@1.0.0-next.bad", "pkg:npm/wren", "v1.0.0-next.bad", 1),
    ],
)
def test_what_a_line_written_by_hand_covers(project, pin, subject, version, code):
    project.configure(watch(pin))
    record = {"subject": subject, "version": version, "reason": "broken", "evidence": ["It fails."]}
    project.write(FILE, json.dumps(record | {"replacement": "none", "recorded_at": DAY}))
    assert project.json(f"freshness scan --as-of {DAY} --fail-on tombstoned")["exit"] == code
