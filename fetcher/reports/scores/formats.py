"""The formats of a report of scores, beside the table and JSON."""

from fetcher.output.terminal import View
from fetcher.run.context import Context
from fetcher.verbs.scores.flag import ScoreReport


def view_for(output_format: str, context: Context) -> View[ScoreReport]:
    """A format's libraries are imported only when it is asked for."""
    match output_format:
        case "markdown":
            from fetcher.reports.scores.as_markdown import render
        case "csv":
            from fetcher.reports.scores.as_csv import render
        case "html":
            from fetcher.reports.scores import as_html
            from fetcher.verbs.scores.score_trails import with_trails

            # Only the plots need each score's history.
            return lambda report, layout: as_html.render(with_trails(context, report), layout)
        case _:
            raise ValueError(output_format)
    return render
