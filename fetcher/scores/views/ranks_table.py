"""The ranks of `scores flag`, one list for each group of comparable scores."""

from collections import defaultdict

from fetcher.output.terminal import Page, count
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.views.score_words import benchmark_title, row_of, shared_setup

_MOST_GROUPS = 8
_MOST_RANKS = 5


def add_ranks(page: Page, report: ScoreReport) -> None:
    ranks = report.ranks
    groups: dict[str, list[FlaggedScore]] = defaultdict(list)
    for each in report.scores:
        if (rank := ranks.get(each.facts.id)) and rank.of > 1:
            groups[rank.group].append(each)
    if not groups:
        return
    show_all = page.layout.show_all
    page.heading(f"RANKS ({count(len(groups), 'group')}; no group compares with another)")
    shown = sorted(groups.values(), key=len, reverse=True)[: None if show_all else _MOST_GROUPS]
    for group in shown:
        group.sort(key=lambda each: ranks[each.facts.id].position)
        observed = [each.recorded.record.observation for each in group if each.recorded]
        claim = observed[0].claim
        boards = ", ".join(sorted({each.leaderboard for each in observed}))
        title = f"{benchmark_title(claim)} ({boards}), {claim.benchmark.direction} is better"
        page.text(title, 2, hang=2)
        page.text(f"Setup: {shared_setup([each.claim for each in observed])}", 4, hang=2)
        width = len(str(len(group)))
        rows = []
        for each in group[: None if show_all else _MOST_RANKS]:
            name, value, _ = row_of(each)
            position = ranks[each.facts.id].position
            rows.append((f"{position:>{width}}. {name}", value, each.verdict.status))
        page.columns(rows, 4)
        if len(rows) < len(group):
            page.text(f"and {len(group) - len(rows):,} more; --all lists them", 4)
    if len(shown) < len(groups):
        page.text(f"and {count(len(groups) - len(shown), 'smaller group')}; --all lists them", 2)
    if left := len(report.scores) - sum(map(len, groups.values())):
        reason = "no number, no longer listed, or nothing to compare with"
        page.text(f"Not ranked: {count(left, 'score')} ({reason}).", 2, hang=2)
