"""The goal of `propose` with no argument: all that is due."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from fetcher.items.scan import scan_items
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Ledger
from fetcher.plans.goals import commands_for, item_and_score_contexts
from fetcher.plans.item_cases import ItemCase, item_cases
from fetcher.plans.item_goals import CHECK, item_goal
from fetcher.plans.score_goals import REFRESH, ScoreCase, score_cases, score_goal
from fetcher.run.context import Context, Unknown
from fetcher.scores.flag import flag
from fetcher.scores.report import ScoreReport
from fetcher.scores.watched_boards import watched_boards
from policies.items.freshness import ACTIONS
from policies.plans.goals import WORKING_DAY_MINUTES, Brief, Commands, Goal, Step, holding
from policies.plans.records import MOST_MINUTES

_MOST_ITEMS, _MOST_FETCHES = 50, 60  # in one run of `freshness check`
_MINUTES_A_RUN = 20


def all_due(context: Context) -> tuple[Goal, list[Unknown]]:
    """What `check --due` would read, and the scores with a flag. The rest is named as unknown."""
    of_items, of_scores = item_and_score_contexts(context)
    watched, run = watched_items(of_items), commands_for(of_items)
    with Ledger.open(context.root) as ledger:
        scan = scan_items(of_items, watched, watched.items, ledger, deferred={})
        due = [each for each in scan.items if each.is_incomplete or each.verdict.reasons]
        unmuted = [each for each in due if not each.effect.is_quiet]
        items = list(item_cases(of_items, unmuted, watched, ledger, run))
    report, run_scores = flag(of_scores), commands_for(of_scores)
    scores, boards, unread = _due_scores(of_scores, report, run_scores)
    goal = _due_goal(items, scores, boards, context.as_of, run, run_scores)
    muted = [f"Left out: {e.item.id}, {e.effect.muted[0].note}" for e in due if e.effect.is_quiet]
    brief = replace(goal.brief, facts=(*muted, *goal.brief.facts))
    if not (watched.items or report.scores or report.unread):
        unread.append(Unknown("the watch list", "it is empty; see `freshness list`"))
    return replace(goal, brief=brief), [*scan.unreadable, *unread]


def _due_scores(
    context: Context, report: ScoreReport, run: Commands
) -> tuple[list[ScoreCase], list[str], list[Unknown]]:
    """Scores that need a plan, boards that only need reading, and what neither covers."""
    names = {board.name for board in watched_boards(context).boards}
    boards = {each.item for each in report.unread} & names
    scores = []
    for each in score_cases(report, run).values():
        flags = set(each.flags)
        if not (each.recorded.is_result or each.recorded.missing) and "older_than_max_age" in flags:
            boards.add(each.recorded.observation.leaderboard)
            flags.remove("older_than_max_age")
        if flags:
            scores.append(each)
    return scores, sorted(boards), [each for each in report.unread if each.item not in names]


def _due_goal(
    items: Sequence[ItemCase],
    scores: Sequence[ScoreCase],
    due_boards: Sequence[str],
    as_of: date,
    run: Commands,
    run_scores: Commands,
) -> Goal:
    """One goal for all that is due, in runs that keep to the caps of check-deprecations."""
    items = sorted(items, key=lambda each: (ACTIONS.index(each.verdict.action), each.id))
    # What was just read is not read again, or a plan that was carried out would come back.
    to_read = [each for each in items if each.is_incomplete and each.usual_fetches]
    readings = [_batch_step(each, run) for each in _batches(to_read)]
    has_many_batches = len(readings) > 1
    unread = []
    found: list[tuple[str, Goal]] = []  # with the command that gives its own plan
    for each in items:
        goal = item_goal(each)
        if goal.brief.task_family == "check" and each.usual_fetches:
            unread.append(each.id)
        else:
            found.append((run("freshness plan propose", each.id), goal))
    found += [(run_scores("freshness plan propose", e.facts.id), score_goal(e)) for e in scores]

    rereads = [_check_step(len(unread), run)] if unread else []
    if due_boards:
        refresh = _refresh_step(due_boards, run_scores)
        rereads.append(refresh)
        readings.append(refresh)
    parts = [
        *(Step(goal.brief.outcome, goal.checks, notes=goal.how) for _, goal in found),
        *rereads,
    ]
    reduce = Step(
        "Scan, group the findings that one change would fix, and propose a plan for each.",
        notes=tuple(
            f"{goal.brief.outcome} For its plan, run {command}." for command, goal in found
        ),
    )
    steps = {"map": tuple(readings), "reduce": (reduce,), "parts": tuple(parts)}
    if len(parts) == 1:
        steps["work"] = (parts[0],)
    scans = f"{run('freshness scan')} and {run_scores('scores flag')}"
    counts = f"items: {len(items)}, scores: {len(scores)}, boards: {len(due_boards)}"
    deadlines = [each.verdict.ends_on for each in items if each.verdict.ends_on]
    names = (*(each.id for each in items), *(each.facts.id for each in scores), *due_boards)
    return Goal(
        ref=f"all that is due on {as_of}",
        brief=Brief(
            outcome=f"Deal with all that is due ({counts})." if parts else "Scan again later.",
            task_family="due",
            deadline=min(deadlines, default=None),
            facts=tuple(f"Due: {name}" for name in names),
        ),
        checks=(f"{scans} report nothing that has no plan.",),
        why="" if parts else "Nothing is due.",
        traits=(holding("many_sources", "cheap_collection") if has_many_batches else {})
        | (holding("independent_parts", "parallel_saves_time") if len(parts) > 1 else {}),
        steps=steps,
        max_total_minutes=min(WORKING_DAY_MINUTES + _MINUTES_A_RUN * len(readings), MOST_MINUTES),
    )


def _check_step(items: int, run: Commands) -> Step:
    done = f"{run('freshness check', '--due', '--fail-on', 'incomplete')} was run."
    return Step(f"Read upstream for what is not checked (items: {items}).", (done,))


def _refresh_step(boards: Sequence[str], run: Commands) -> Step:
    done = f"{run('scores refresh')} exits 0."
    return Step(f"Read the boards again: {', '.join(boards)}.", (done,), REFRESH)


def _batches(items: Sequence[ItemCase]) -> Iterator[list[ItemCase]]:
    batch: list[ItemCase] = []
    fetches = 0
    for each in items:
        cost = each.usual_fetches or 0
        if len(batch) == _MOST_ITEMS or fetches + cost > _MOST_FETCHES:
            yield batch
            batch, fetches = [], 0
        batch.append(each)
        fetches += cost
    if batch:
        yield batch


def _batch_step(batch: list[ItemCase], run: Commands) -> Step:
    limits = ("--max-fetches", str(_MOST_FETCHES), "--fail-on", "incomplete")
    return Step(
        f"Read upstream for the batch that starts with {batch[0].pin} (items: {len(batch)}).",
        ("Each command in this child's notes exits 0, or what it could not read is reported.",),
        CHECK,
        (f"Run {run('freshness check', *(each.id for each in batch), *limits)}.",),
    )
