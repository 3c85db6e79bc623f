"""`freshness tombstone`, as text and as JSON."""

from urllib.parse import unquote

from fetcher.items.tombstone import Burial
from fetcher.items.tombstone_file import FILE_NAME
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page


def render(burial: Burial, layout: Layout) -> str:
    page, record = Page(layout), burial.tombstone
    done = "Recorded a tombstone" if burial.is_new else "There is a tombstone already"
    page.heading(f"{done} for {unquote(burial.id)}")
    page.fields(
        [
            ("Reason", record.reason),
            ("Replacement", record.replacement),
            ("Recorded", record.recorded_at),
            *(("Evidence", each) for each in record.evidence),
        ]
    )
    if burial.is_new:
        page.gap()
        page.text(f"Commit {FILE_NAME}: this version then fails every scan.")
    return str(page)


def as_json(result: Burial) -> str:
    outcome = "tombstone_recorded" if result.is_new else "no_change"
    return document(result.as_of, id=result.id, outcome=outcome, tombstone=result.tombstone)
