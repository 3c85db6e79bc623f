"""A report of scores in each format. A view prints, and decides nothing."""

from fetcher.output.terminal import View
from fetcher.run.context import Context
from fetcher.scores.flag import ScoreReport


def view_for(output_format: str, context: Context) -> View[ScoreReport]:
    """A format's libraries are imported only when it is asked for."""
    match output_format:
        case "markdown":
            from fetcher.scores.views.as_markdown import render
        case "csv":
            from fetcher.scores.views.as_csv import render
        case "html":
            from fetcher.scores.views import as_html
            from fetcher.scores.views.score_plot import with_trails

            # Only the plots need each score's history.
            return lambda report, layout: as_html.render(with_trails(context, report), layout)
        case _:
            raise ValueError(output_format)
    return render
