"""One goal for all that is due, in runs that keep to the caps of check-deprecations."""

from collections.abc import Iterator, Sequence
from datetime import date

from policies.items.freshness import ACTIONS
from policies.plans.goals import WORKING_DAY_MINUTES, Brief, Commands, Goal, Step, holding
from policies.plans.item_cases import ItemCase
from policies.plans.item_goals import CHECK, item_goal
from policies.plans.records import MOST_MINUTES
from policies.plans.score_goals import REFRESH, ScoreCase, score_goal

_MOST_ITEMS, _MOST_FETCHES, _MINUTES_A_RUN = 50, 60, 20


def due_goal(
    items: Sequence[ItemCase],
    scores: Sequence[ScoreCase],
    due_boards: Sequence[str],
    as_of: date,
    run: Commands,
    run_scores: Commands,
) -> Goal:
    """`items` and `scores` are those that are due; `due_boards` have to be read again."""
    items = sorted(items, key=lambda each: (ACTIONS.index(each.verdict.action), each.id))
    # What was just read is not read again, or a plan that was carried out would come back.
    to_read = [each for each in items if each.is_incomplete and each.usual_fetches]
    readings = [_reading(each, run) for each in _batches(to_read)]
    has_many = len(readings) > 1
    unread, found = [], []
    for each in items:
        goal = item_goal(each)
        if goal.brief.task_family == "check" and each.usual_fetches:
            unread.append(each.id)
        else:
            found.append((run("freshness plan propose", each.id), goal))
    found += [(run_scores("freshness plan propose", e.facts.id), score_goal(e)) for e in scores]

    gate = (
        f"{run('freshness scan')} and {run_scores('scores flag')} report nothing that has no plan."
    )
    chores = []
    if unread:
        done = f"{run('freshness check', '--due', '--fail-on', 'incomplete')} was run."
        chores.append(
            Step(f"Read upstream for what is not checked (items: {len(unread)}).", (done,))
        )
    if due_boards:
        done = f"{run_scores('scores refresh')} exits 0."
        chores.append(Step(f"Read the boards again: {', '.join(due_boards)}.", (done,), REFRESH))
        readings.append(chores[-1])
    parts = [*(Step(goal.brief.outcome, goal.checks) for _, goal in found), *chores]
    reduce = Step(
        "Scan, group the findings that one change would mend, and propose a plan for each.",
        notes=tuple(
            f"{goal.brief.outcome} For its plan, run {command}." for command, goal in found
        ),
    )
    steps = {"map": tuple(readings), "reduce": (reduce,), "parts": tuple(parts)}
    if len(parts) == 1:
        steps["work"] = (parts[0],)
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
        checks=(gate,),
        why="" if parts else "Nothing is due.",
        traits=(holding("many_sources", "cheap_collection") if has_many else {})
        | (holding("independent_parts", "parallel_saves_time") if len(parts) > 1 else {}),
        steps=steps,
        max_total_minutes=min(WORKING_DAY_MINUTES + _MINUTES_A_RUN * len(readings), MOST_MINUTES),
    )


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


def _reading(batch: list[ItemCase], run: Commands) -> Step:
    limits = ("--max-fetches", str(_MOST_FETCHES), "--fail-on", "incomplete")
    return Step(
        f"Read upstream for the batch that starts with {batch[0].pin} (items: {len(batch)}).",
        ("Each command in this child's notes exits 0, or what it could not read is reported.",),
        CHECK,
        (f"Run {run('freshness check', *(each.id for each in batch), *limits)}.",),
    )
