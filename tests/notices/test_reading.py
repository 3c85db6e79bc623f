from concurrent.futures import ThreadPoolExecutor

from fetcher.documents.pages import Task, outline_of
from fetcher.notices import reading
from fetcher.notices.decision import decide
from fetcher.notices.names import Subject
from tests.support.pages import table


def outline():
    page = table("Model | Sunset", *(f"lark-{n} | {2030 + n}-01-02" for n in range(40)))
    return outline_of(Task(page, ""))


def test_a_page_is_worked_out_once_for_all_ids(monkeypatch):
    calls, rows_of = [], reading.rows_of
    monkeypatch.setattr(reading, "rows_of", lambda page: calls.append(page) or rows_of(page))
    page = outline()
    for number in range(5):
        decide(page, Subject(f"lark-{number}"))
    assert len(calls) == 1


def test_threads_may_share_a_page():
    page = outline()
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda n: decide(page, Subject(f"lark-{n}")).removal.year, range(40))
    assert list(found) == list(range(2030, 2070))
