import json

import pytest

from fetcher.documents.base import UnexpectedDocument
from fetcher.transfer.verify import find_quote
from policies.items.facts import Notice
from tests.support.pages import PAGE, html
from tests.support.upstream import Answer, npm, pypi, watch
from tests.transfer.support import MODEL, NOTICE, append

API = "https://api.example/v1/things"
TABLE = """<h2>Deprecated models</h2><table><tr><th>Model</th><th>Shutdown date</th></tr>
<tr><td><code>lark</code>-2</td><td>June&nbsp;1, <b>2026</b></td></tr></table>"""


def verify(project):
    return project.json("freshness ledger verify")


def test_each_sort_of_notice_is_counted(project):
    pins = watch("pkg:npm/reed", "1.0.0"), watch("pkg:pypi/fen", "1.0"), watch(API, kind="api")
    project.configure(MODEL, *pins)
    answers = {
        PAGE: html(TABLE),
        API: Answer({}, headers=(("sunset", "Mon, 01 Jun 2026 00:00:00 GMT"),)),
        **npm("reed", ["1.0.0"], details={"1.0.0": {"deprecated": 'Use "é"\n\\ 🦉'}}),
        **pypi("fen", ["1.0"], yanked={"1.0": True}),
    }
    project.replay("freshness check", answers)
    before, report = project.ledger.read_bytes(), verify(project)
    counts = {"found": 2, "state_only": 1, "from_headers": 1, "not_found": 0, "undecided": 0}
    assert (report["quotes"], report["damage"], report["exit"]) == (counts, [], 0)
    assert project.ledger.read_bytes() == before


@pytest.mark.parametrize(
    ("what", "body", "finding"),
    [
        ("Use b instead.", "// Deprecated: Use b\n// instead.\nmodule a", "found"),
        ("a & b", "<message>a &amp; b</message>", "found"),
        ("Legacy, Other", '{"reasons": ["Legacy", "Other"]}', "found"),
        ('"name":"3.8" … "isEol":true', '{"name": "3.8", "isEol": true}', "found"),
        ('"name":"3.8" … "isEol":true', '{"name": "3.8", "isEol": false}', "not_found"),
        ("A long quote that was c…", "A long quote that was cut", "found"),
        ("2026-03-26", "2026\u201103\u201126", "found"),
        ("ends in 1.2", "ends in 12", "not_found"),
    ],
)
def test_a_quote_is_found_however_its_body_escapes_it(what, body, finding):
    assert find_quote(Notice(what=what, source_url=API), body.encode()) == finding


@pytest.mark.parametrize(
    ("table", "change", "said"),
    [
        ("contents", "UPDATE contents SET json = x'7b7d'", "lark-2 does not match its digest"),
        ("bodies", "UPDATE bodies SET zlib = x'00'", "lark-2: its body"),
        ("bodies", "DELETE FROM bodies", "is lost or damaged"),
        ("versions", "DELETE FROM versions", "refers to version 1, which is missing"),
        ("checks", "UPDATE checks SET retrieved = x'90'", "has wrong retrieval times"),
        ("checks", "UPDATE checks SET retrieved = x'c1'", "lark-2 cannot be read"),
        ("subjects", "DELETE FROM subjects", "versions refer to lost subjects"),
    ],
)
def test_damage_is_named(project, table, change, said):
    project.configure(MODEL)
    project.check(NOTICE)
    project.sql(f"DROP TRIGGER {table}_no_{change.split()[0].lower()}")
    project.sql(change)
    report = verify(project)
    assert report["exit"] == 1
    assert said in " ".join(report["damage"])
    assert "Damaged: " in project.run("freshness ledger verify").stdout


def misquoted(project):
    project.configure(MODEL)
    project.check(NOTICE)
    ((value,),) = project.sql("SELECT json FROM contents WHERE instr(json, 'June')")
    append(project, "item", "other", json.loads(value.replace(b"June", b"July")))


def test_a_quote_that_is_not_in_its_body(project):
    misquoted(project)
    report = verify(project)
    assert (report["quotes"]["found"], report["quotes"]["not_found"], report["exit"]) == (1, 1, 1)
    assert "July 1, 2026.' is not in the stored body" in " ".join(report["damage"])


def test_a_page_that_cannot_be_parsed_is_not_called_intact(project, monkeypatch):
    def fail(*_):
        raise UnexpectedDocument("too slow")

    project.configure(MODEL)
    project.check({PAGE: html(TABLE)})
    monkeypatch.setattr("fetcher.transfer.verify._as_page", fail)
    report = verify(project)
    assert (report["quotes"]["undecided"], report["damage"], report["exit"]) == (1, [], 3)
