"""A report of scores as a table: what changed, the ranks, then what is flagged."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from fetcher.output.terminal import TRY_DOCTOR, Layout, Page, count, duplicate_tick
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.report import ScoreReport
from fetcher.scores.views import score_words
from fetcher.scores.views.move_words import MOST_MOVES, what_moved
from fetcher.scores.views.score_words import advice, benchmark_title, by_benchmark, reasons, row_of
from policies.scores.observations import CHANGES

_MOST_ROWS = 15
_MOST_GROUPS = 8
_MOST_RANKS = 5


def render(report: ScoreReport, layout: Layout) -> str:
    page = Page(layout)
    page.heading(score_words.headline(report))
    if report.changes is not None:
        counts = Counter(report.changes.values())
        page.text(", ".join(f"{counts[change]:,} {change}" for change in CHANGES))
    _moves(page, report)
    _other_changes(page, report)
    if report.changes is None and not report.since:
        _ranks(page, report)
    for status, colour in score_words.COLOURS.items():
        if group := [e for e in report.scores if e.verdict.status == status and e.flags_to_act_on]:
            page.heading(f"{status.upper()} ({len(group):,})", colour)
            _flagged(page, group)
    unflagged = [each for each in report.scores if not each.flags_to_act_on]
    if group := [each for each in unflagged if each.retirement]:
        page.heading(f"MODEL RETIRED OR RETIRING ({len(group):,})", "yellow")
        _flagged(page, group)
    page.section("QUIET BOARDS", score_words.quiet_in_words(report), "yellow")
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
    if current := [each for each in unflagged if not each.retirement]:
        _current(page, current)
    if report.window and report.window.is_duplicate:
        page.text(duplicate_tick(report.window))
    return str(page).rstrip("\n") + "\n"


def _current(page: Page, scores: Sequence[FlaggedScore]) -> None:
    hint = "" if page.layout.show_all else " --all lists them."
    gone = sum(each.is_missing for each in scores)
    aging = f" ({gone:,} missing, and not yet past the max age)" if gone else ""
    is_verified = all(each.verdict.status == "current" for each in scores)
    label = "Current" if is_verified else "No action needed"
    page.text(f"{label}: {count(len(scores), 'score')}{aging}.{hint}", hang=2, colour="green")
    if page.layout.show_all:
        for title, group in by_benchmark(scores).items():
            page.text(title, indent=2, hang=2)
            _rows(page, [row_of(each) for each in group])


def _moves(page: Page, report: ScoreReport) -> None:
    if not (moved := list(what_moved(report, "->").items())):
        return
    page.heading(f"WHAT MOVED SINCE {report.since}" if report.since else "WHAT MOVED")
    shown = moved[: None if page.layout.show_all else _MOST_GROUPS]
    for title, kinds in shown:
        page.text(title, indent=2, hang=2)
        for kind, rows in kinds.items():
            page.text(f"{kind} ({len(rows):,})", indent=4)
            _rows(page, [(row.name, row.what) for row in rows], indent=6, most=MOST_MOVES)
    if len(shown) < len(moved):
        page.text(f"and {count(len(moved) - len(shown), 'more benchmark')}; --all lists them", 2)


def _other_changes(page: Page, report: ScoreReport) -> None:
    moved = {move.score.id for move in report.moves or () if move.kind != "leader"}
    changed, superseded, missing = [], [], []
    for each in report.scores:
        name, value, short_id = row_of(each)
        # WHAT MOVED has told the first change of a row that moved.
        if each.changes and (short_id not in moved or each.changes[1:]):
            changed.append((name, short_id, "; ".join(each.changes)))
        if short_id in moved:
            continue
        if each.recorded and (report.changes or {}).get(short_id) == "superseded":
            superseded.append((name, each.recorded.record.why, short_id))
        elif each.is_missing:
            missing.append((name, f"{value} on {each.facts.observed_at}", short_id))
    for heading, rows, colour in (
        ("SUPERSEDED", superseded, "yellow"),
        ("MISSING FROM THE BOARD", missing, "yellow"),
        (f"{'ALSO ' if moved else ''}CHANGED SINCE {report.since}", changed, "reset"),
    ):
        if rows:
            page.heading(f"{heading} ({len(rows):,})", colour)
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
            rows.append(
                (f"{rank.position:>{width}}. {name}", value, score_words.status_in_words(each))
            )
        _rows(page, rows, most=_MOST_RANKS)
    if len(shown) < len(groups):
        page.text(f"and {count(len(groups) - len(shown), 'smaller group')}; --all lists them", 2)
    if left := len(report.scores) - sum(map(len, groups)):
        reason = "no number, no longer listed, or nothing to compare with"
        page.text(f"Not ranked: {count(left, 'score')} ({reason}).", 2, hang=2)
