"""Invented vendor pages, and what the rules make of them."""

from fetcher.documents.pages import Task, outline_of
from fetcher.notices.decision import decide
from fetcher.notices.names import Subject
from tests.support.upstream import Answer, watch

PAGE = "https://vendor.example/deprecations"
# A page that has no notice at all is unreadable, so most pages here carry one for another id.
ANOTHER_NOTICE = "\n\n# Earlier\n\n`wren-0` was retired on 2020-01-01.\n"


def table(*rows):
    header, *body = rows
    rule = "|".join("---" for _ in header.split("|"))
    return "\n".join(f"| {row} |" for row in (header, rule, *body)) + "\n"


def html(body, title="Deprecations"):
    page = f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"
    return Answer(page, headers=(("content-type", "text/html; charset=utf-8"),))


def model_watch(identity="lark-2", page=PAGE, **keys):
    return watch(identity, kind="model", deprecation_page=page, **keys)


def statement(page, name="lark-2", version=None, provider=None, **keys):
    text = page if page.lstrip()[0] in "<{" else page + ANOTHER_NOTICE
    return decide(outline_of(Task(text, "")), Subject(name, version, provider, **keys))


def said(page, *subject, **keys):
    """The verdict, then what it has of "gone", the removal date and the replacement."""
    found = statement(page, *subject, **keys)
    if found is None:
        return "nothing"
    gone = "gone" if found.is_gone and not found.removal else None
    parts = (found.verdict, gone, found.removal, found.replacement and f"-> {found.replacement}")
    return " ".join(str(part) for part in parts if part)
