"""A report of scores as Markdown: a table for each benchmark and source."""

from collections.abc import Iterator

from fetcher.output.escaping import markdown, markdown_table
from fetcher.output.terminal import TRY_DOCTOR, Layout
from fetcher.scores.flag import ScoreReport
from fetcher.scores.views import score_words
from fetcher.scores.views.score_words import by_benchmark, reasons, row_of, unread_in_words


def render(report: ScoreReport, layout: Layout) -> str:
    return "\n".join(_lines(report, layout.show_all)).rstrip("\n") + "\n"


def _lines(report: ScoreReport, show_all: bool) -> Iterator[str]:
    yield f"## {markdown(score_words.headline(report))}\n"
    if unknowns := [(e.item, e.reason) for e in [*unread_in_words(report), *report.warnings]]:
        yield f"### Could not tell ({len(unknowns):,})"
        yield from markdown_table(("Source", "Why"), unknowns, show_all)
    if report.has_failed_preset:
        yield f"{markdown(TRY_DOCTOR)}\n"
    ranks = report.ranks
    for title, scores in by_benchmark(report.scores).items():
        rows = []
        # Flagged ones first, so that a table which is cut short keeps them.
        for each in sorted(scores, key=lambda each: each.verdict.status == "current"):
            name, value, short_id = row_of(each)
            rank = ranks.get(each.facts.id)
            place = f"{rank.position} of {rank.of}" if rank else ""
            missing = ["It has left the board."] if each.is_missing else []
            notes = " ".join([*reasons(each), *missing, *each.changes])
            rows.append((name, value, place, each.verdict.status, notes, short_id))
        yield f"### {markdown(title or 'Scores')}"
        header = ("Subject", "Value", "Rank among comparable", "Status", "Notes", "Id")
        yield from markdown_table(header, rows, show_all)
