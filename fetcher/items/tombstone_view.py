"""`freshness tombstone`, as text and as JSON."""

from urllib.parse import unquote

from fetcher.items.tombstone import TombstoneResult
from fetcher.items.tombstone_file import FILE_NAME
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page


def render(result: TombstoneResult, layout: Layout) -> str:
    page, record = Page(layout), result.tombstone
    done = "Recorded a tombstone" if result.is_new else "There is a tombstone already"
    page.heading(f"{done} for {unquote(result.id)}")
    page.fields(
        [
            ("Reason", record.reason),
            ("Replacement", record.replacement),
            ("Recorded", record.recorded_at),
            *(("Evidence", each) for each in record.evidence),
        ]
    )
    if result.is_new:
        page.gap()
        page.text(f"Commit {FILE_NAME}: this version then fails every scan.")
    return str(page)


def as_json(result: TombstoneResult) -> str:
    outcome = "tombstone_recorded" if result.is_new else "no_change"
    return document(result.as_of, id=result.id, outcome=outcome, tombstone=result.tombstone)
