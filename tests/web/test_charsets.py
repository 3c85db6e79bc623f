"""Every reader takes a body in the charset that it declares."""

import json

import pytest

from tests.support.project import unknowns, values
from tests.support.upstream import Answer, atom, board, feed_watch, npm, watch

ROW = "<tr><td>lark-2</td><td>Deprecated</td><td>March\xa03,\xa02031</td></tr>"
TABLE = f"<table><tr><th>Model</th><th>Status</th><th>Shutdown date</th></tr>{ROW}</table>"
MARKDOWN = "| Model | Status | Shutdown date |\n|-|-|-|\n| lark-2 | Deprecated | March\xa03, 2031 |"


def sent(text, encoding, content_type):
    return Answer(text.encode(encoding), headers=(("content-type", content_type),))


@pytest.mark.parametrize(
    "answer",
    [
        sent(TABLE, "cp1252", "text/html; charset=windows-1252"),
        sent(f"<meta charset=utf-8>{TABLE}", "cp1252", 'text/html; Charset="ISO-8859-1"'),
        sent(
            f"<meta charset=shift_jis>{TABLE.replace(chr(0xA0), chr(0x3000))}", "sjis", "text/html"
        ),
        sent(TABLE, "utf-16", "text/html; charset=utf-8"),
        sent(f"<meta charset=iso-8859-1>{TABLE}", "utf-8", "text/html; charset=utf-8"),
        sent(TABLE, "utf-8", "text/html"),
        sent(TABLE, "utf-8", "text/html; charset=nonsense"),
        sent(MARKDOWN, "cp1252", "text/markdown; charset=windows-1252"),
    ],
    ids=["header", "header over meta", "meta", "mark", "stale meta", "none", "unknown", "Markdown"],
)
def test_a_page_gives_the_same_notice_live_replayed_and_verified(project, server, answer):
    project.configure(watch("lark-2", kind="model", deprecation_page=f"{server.url}/page"))
    server.routes["/page"] = answer
    for option in ("--record", "--replay"):
        (item,) = project.json(f"freshness check {option} page.har")["items"]
        assert item["ends_on"] == "2031-03-03"
        assert project.json("freshness ledger verify")["exit"] == 0
        project.ledger.unlink()


@pytest.mark.parametrize(
    ("text", "content_type"),
    [
        ("model,score\nЁж,1", "text/csv"),
        ('[{"model": "Ёж", "score": 1}]', "application/json"),
        ("<table><tr><th>model<th>score<tr><td>Ёж<td>1</table>", "text/html"),
    ],
)
def test_a_leaderboard_is_read_in_the_charset_of_its_header(project, server, text, content_type):
    project.configure(board(f"{server.url}/board"))
    server.routes["/board"] = sent(text, "koi8-r", f"{content_type}; charset=koi8-r")
    assert values(project.json("scores collect")) == {"Ёж": 1}


@pytest.mark.parametrize("content_type", ["text/csv", "text/csv; charset=utf-8"])
def test_the_charset_of_data_is_not_guessed(project, server, content_type):
    project.configure(board(f"{server.url}/board.csv"))
    server.fallback = sent("model,score\nwrén,1", "cp1252", content_type)
    assert "line 2 is not UTF-8 text" in unknowns(project.json("scores collect"))


def test_a_feed_is_read_in_the_charset_of_its_header(project, server):
    project.configure(feed_watch("sprocket", "1.0", server.url))
    server.fallback = sent(atom("1.1", "1.0"), "utf-16-le", "application/xml; charset=utf-16le")
    assert project.json("freshness check")["items"][0]["latest"] == "1.1"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_indexs_json_is_utf_8_whatever_the_header_says(project, encoding):
    project.configure(watch("pkg:npm/oakpipe@1.0.0"))
    answers = npm("oakpipe", ["1.0.0"], details={"1.0.0": {"deprecated": "Passé."}})
    url, document = next(iter(answers.items()))
    text = json.dumps(document, ensure_ascii=False)
    answers[url] = sent(text, encoding, "application/json; charset=iso-8859-1")
    assert project.check(answers)["notices"][0]["what"] == "Passé."
    assert project.json("freshness ledger verify")["exit"] == 0


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_an_indexs_json_in_another_charset_is_never_taken_for_fine(project, encoding):
    project.configure(watch("pkg:npm/oakpipe@1.0.0"))
    answers = npm("oakpipe", ["1.0.0"], details={"1.0.0": {"deprecated": "Passé."}})
    url, document = next(iter(answers.items()))
    answers[url] = sent(json.dumps(document, ensure_ascii=False), encoding, "application/json")
    assert project.check(answers)["check"] == "source_unreachable"
