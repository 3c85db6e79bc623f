"""The formats of a scan, beside the table and JSON."""

from fetcher.output.terminal import View
from fetcher.run.context import Context
from fetcher.verbs.items.scan import Scan


def view_for(output_format: str, context: Context) -> View[Scan]:
    """A format's libraries are imported only when it is asked for."""
    match output_format:
        case "markdown":
            from fetcher.reports.items.as_markdown import render
        case "sarif":
            from fetcher.reports.items.as_sarif import render
        case "csv":
            from fetcher.reports.items.as_csv import render
        case "ics":
            from fetcher.reports.items.as_ics import render
        case "html":
            from fetcher.reports.items.as_html import render
        case _:
            raise ValueError(output_format)
    return render
