"""A report of scores as a table: what changed, the ranks, then what is flagged."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from fetcher.output.terminal import TRY_DOCTOR, Layout, Page, count, duplicate_tick
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.views import score_words
from fetcher.scores.views.score_words import advice, benchmark_title, by_benchmark, reasons, row_of
from policies.scores.observations import CHANGES

_MOST_ROWS = 15
_MOST_GROUPS = 8
_MOST_RANKS = 5


def render(report: ScoreReport, layout: Layout) -> str:
    page = Page(layout)
    page.heading(score_words.headline(report))
    _changes(page, report)
    if report.since:
        page.heading(f"CHANGED SINCE {report.since} ({len(report.scores):,})")
        _rows(page, [(*row_of(each)[::2], "; ".join(each.changes)) for each in report.scores], 2)
    elif report.changes is None:
        _ranks(page, report)
    for status, colour in score_words.COLOURS.items():
        if group := [each for each in report.scores if each.verdict.status == status]:
            page.heading(f"{status.upper()} ({len(group):,})", colour)
            _flagged(page, group)
    if unknowns := [*score_words.unread_in_words(report), *report.warnings]:
        page.heading(f"COULD NOT TELL ({len(unknowns):,})", "magenta")
    for unknown in unknowns:
        page.text(f"{unknown.item}: {unknown.reason}", indent=2, hang=2)
    page.gap()
    if report.has_failed_preset:
        page.text(TRY_DOCTOR, hang=2)
    if report.fetches_to_finish:
        page.text("To finish:")
        page.command(f"{layout.command} --max-fetches {report.fetches_to_finish}")
    if current := [each for each in report.scores if each.verdict.status == "current"]:
        hint = "" if layout.show_all else " --all lists them."
        gone = sum(each.is_missing for each in current)
        aging = f" ({gone:,} missing, and not yet past the max age)" if gone else ""
        page.text(f"Current: {count(len(current), 'score')}{aging}.{hint}", hang=2, colour="green")
    for title, group in by_benchmark(current).items() if layout.show_all else ():
        page.text(title, indent=2, hang=2)
        _rows(page, [row_of(each) for each in group])
    if report.window and report.window.is_duplicate:
        page.text(duplicate_tick(report.window))
    return str(page).rstrip("\n") + "\n"


def _changes(page: Page, report: ScoreReport) -> None:
    changes = report.changes or {}
    counts = Counter(changes.values())
    if report.changes is not None:
        page.text(", ".join(f"{counts[change]:,} {change}" for change in CHANGES))
    superseded, missing = [], []
    for each in report.scores:
        name, value, short_id = row_of(each)
        if each.recorded and changes.get(each.facts.id) == "superseded":
            superseded.append((name, each.recorded.record.why, short_id))
        elif each.is_missing:
            missing.append((name, f"{value} on {each.facts.observed_at}", short_id))
    for heading, rows in (("SUPERSEDED", superseded), ("MISSING FROM THE BOARD", missing)):
        if rows:
            page.heading(f"{heading} ({len(rows):,})", "yellow")
            _rows(page, rows, indent=2)


def _flagged(page: Page, scores: Sequence[FlaggedScore]) -> None:
    for title, of_benchmark in by_benchmark(scores).items():
        page.text(title, indent=2, hang=2)
        alike: dict[tuple[str, str], list[FlaggedScore]] = defaultdict(list)
        for each in of_benchmark:
            alike[" ".join(reasons(each)), advice(each)].append(each)
        for (why, what_to_do), group in alike.items():
            _rows(page, [row_of(each) for each in group])
            page.text(why, indent=6, hang=2)
            page.text(f"-> {what_to_do}", indent=6, hang=3)


def _rows(
    page: Page, rows: Sequence[Sequence[str]], indent: int = 4, most: int = _MOST_ROWS
) -> None:
    shown = rows if page.layout.show_all else rows[:most]
    page.columns(shown, indent)
    if len(shown) < len(rows):
        page.text(f"and {len(rows) - len(shown):,} more; --all lists them", indent)


def _ranks(page: Page, report: ScoreReport) -> None:
    if not (groups := report.ranked_groups()):
        return
    page.heading(f"RANKS ({count(len(groups), 'group')}; no group compares with another)")
    shown = groups[: None if page.layout.show_all else _MOST_GROUPS]
    for group in shown:
        observed = [each.recorded.observation for _, each in group if each.recorded]
        claim = observed[0].claim
        boards = ", ".join(sorted({each.leaderboard for each in observed}))
        title = f"{benchmark_title(claim)} ({boards}), {claim.benchmark.direction} is better"
        page.text(title, 2, hang=2)
        page.text(
            f"Setup: {score_words.shared_setup([each.claim for each in observed])}", 4, hang=2
        )
        width = len(str(len(group)))
        rows = []
        for rank, each in group:
            name, value, _ = row_of(each)
            rows.append((f"{rank.position:>{width}}. {name}", value, each.verdict.status))
        _rows(page, rows, most=_MOST_RANKS)
    if len(shown) < len(groups):
        page.text(f"and {count(len(groups) - len(shown), 'smaller group')}; --all lists them", 2)
    if left := len(report.scores) - sum(map(len, groups)):
        reason = "no number, no longer listed, or nothing to compare with"
        page.text(f"Not ranked: {count(left, 'score')} ({reason}).", 2, hang=2)
