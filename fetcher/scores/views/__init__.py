"""A report of scores in each format. A view prints, and decides nothing."""

from fetcher.output.terminal import View
from fetcher.run.context import Context
from fetcher.scores.report import ScoreReport


def view_for(output_format: str, context: Context) -> View[ScoreReport]:
    """A format's libraries are imported only when it is asked for."""
    match output_format:
        case "markdown":
            from fetcher.scores.views.as_markdown import render
        case "csv":
            from fetcher.scores.views.as_csv import render
        case "html":
            from fetcher.scores.views import as_html

            # The plots need each score's history from the ledger.
            return lambda report, _: as_html.render(context, report)
        case _:
            raise ValueError(output_format)
    return render
