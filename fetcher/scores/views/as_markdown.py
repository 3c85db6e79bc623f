"""A report of scores as Markdown: a table for each benchmark and source."""

from collections.abc import Iterator

from fetcher.output.escaping import markdown, markdown_table
from fetcher.output.terminal import TRY_DOCTOR, Layout
from fetcher.scores.report import ScoreReport
from fetcher.scores.views import score_words
from fetcher.scores.views.move_words import MOST_MOVES, changes_in_words, what_moved
from fetcher.scores.views.score_words import advice, by_benchmark, reasons, row_of, unread_in_words


def render(report: ScoreReport, layout: Layout) -> str:
    return "\n".join(_lines(report, layout.show_all)).rstrip("\n") + "\n"


def _lines(report: ScoreReport, show_all: bool) -> Iterator[str]:
    yield f"## {markdown(score_words.headline(report))}\n"
    yield from _moves(report, show_all)
    if quiet := score_words.quiet_in_words(report):
        yield "### Quiet boards\n"
        yield from (f"{markdown(each)}\n" for each in quiet)
    if unknowns := [(e.item, e.reason) for e in [*unread_in_words(report), *report.warnings]]:
        yield f"### Could not tell ({len(unknowns):,})"
        yield from markdown_table(("Source", "Why"), unknowns, show_all)
    if report.has_failed_preset:
        yield f"{markdown(TRY_DOCTOR)}\n"
    ranks, changes = report.ranks, changes_in_words(report)
    for title, scores in by_benchmark(report.scores).items():
        rows = []
        # Flagged ones first, so that a table which is cut short keeps them.
        for each in sorted(scores, key=lambda each: not advice(each)):
            name, value, short_id = row_of(each)
            rank = ranks.get(each.facts.id)
            place = f"{rank.position} of {rank.of}" if rank else ""
            missing = ["It has left the board."] if each.is_missing else []
            notes = " ".join(
                [*reasons(each), *missing, "; ".join(changes.get(each.facts.id, ()))]
            ).strip()
            rows.append((name, value, place, each.verdict.status, notes, short_id))
        yield f"### {markdown(title or 'Scores')}"
        header = ("Subject", "Value", "Rank among comparable", "Status", "Notes", "Id")
        yield from markdown_table(header, rows, show_all)


def _moves(report: ScoreReport, show_all: bool) -> Iterator[str]:
    for title, kinds in what_moved(report).items():
        rows = []
        for kind, moved in kinds.items():
            shown = moved if show_all else moved[:MOST_MOVES]
            rows += [(kind, *row) for row in shown]
            if left := len(moved) - len(shown):
                rows.append((kind, f"and {left:,} more", "", ""))
        yield f"### What moved: {markdown(title)}"
        yield from markdown_table(("What", "Subject", "Value", "Id"), rows, show_all=True)
