"""A scan in each format. A view prints, and decides nothing."""

from typing import TYPE_CHECKING

from fetcher.items.scanned import Scan
from fetcher.output.terminal import View
from fetcher.run.context import Context

if TYPE_CHECKING:
    from policies.receipts.envelope import Task


def view_for(output_format: str, context: Context) -> View[Scan]:
    """A format's libraries are imported only when it is asked for."""
    match output_format:
        case "markdown":
            from fetcher.items.views.as_markdown import render
        case "sarif":
            from fetcher.items.views.as_sarif import render
        case "csv":
            from fetcher.items.views.as_csv import render
        case "ics":
            from fetcher.items.views.as_ics import render
        case "html":
            from fetcher.items.views.as_html import render
        case _:
            raise ValueError(output_format)
    return render


def receipts_of(context: Context, result: Scan) -> list["Task"]:
    """Those of a check if the run could fetch, or else those of a scan."""
    from fetcher.items.receipts import check_receipt, scan_receipt

    return (check_receipt if result.fetches else scan_receipt)(context, result)
