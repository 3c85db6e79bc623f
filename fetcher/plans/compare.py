"""`freshness plan compare`: rank two or three attempts at one goal by their children's outcomes."""

from collections.abc import Sequence
from datetime import date
from itertools import combinations
from pathlib import Path

from msgspec import Struct

from fetcher.base.errors import InputError
from fetcher.output.as_json import document
from fetcher.output.tasks import task_unknowns
from fetcher.output.terminal import Layout, Page
from fetcher.plans import files
from fetcher.run.context import Context, Unknown
from policies.plans import breakdowns
from policies.plans.attempts import TIE, Attempt, compared, comparison_checks
from policies.plans.records import Comparison
from policies.receipts import envelope


class Ranking(Struct, frozen=True):
    as_of: date
    attempts: list[Attempt]
    comparison: Comparison

    @property
    def unknowns(self) -> list[Unknown]:
        return [Unknown(each.name, each.why_not_ended) for each in self.attempts if not each.ending]

    @property
    def task(self) -> envelope.Task:
        comparison, is_tie = self.comparison, self.comparison.winner == TIE
        name = " ".join(breakdowns.ref(each.breakdown) for each in self.attempts)
        artifact = envelope.artifact("comparison", "comparison", name, comparison)
        record = envelope.FollowUp(
            kind="verb.distill_reflex",
            template_id="decomposition-patterns.record-outcome",
            title="Record the attempts",
            outcome="Run `freshness plan record` on each outcomes file.",
            why="A use counts whether it won, failed or was abandoned.",
            priority=3,
            input_refs=(artifact.ref,),
        )
        return envelope.Task(
            ready_outcome="comparison_ready",
            summary=comparison.reason,
            checks=comparison_checks(comparison, self.attempts),
            artifacts=(artifact,),
            unknowns=tuple(task_unknowns(self.unknowns)),
            follow_ups=(record,),
            no_change_reason=comparison.reason if is_tie else "",
        )


def compare(context: Context, paths: Sequence[Path]) -> Ranking:
    if len(paths) not in (2, 3):
        raise InputError(f"give the outcomes of two or three attempts, not {len(paths)}")
    attempts = [files.attempt_in(context.root, files.load(context.root, path)) for path in paths]
    for (path, one), (other_path, other) in combinations(zip(paths, attempts, strict=True), 2):
        goals = one.breakdown.goal_ref, other.breakdown.goal_ref
        if goals[0] != goals[1]:
            raise InputError(
                f"{path} is an attempt at {goals[0]!r}, and {other_path} at {goals[1]!r}; "
                "compare attempts at one goal"
            )
        if one.name == other.name:
            raise InputError(
                f"{path} and {other_path} are both attempt {one.name}; "
                "propose each with its own --alternative"
            )
    return Ranking(context.as_of, attempts, compared(attempts))


def as_table(result: Ranking, layout: Layout) -> str:
    page, comparison = Page(layout), result.comparison
    verdict = "A tie" if comparison.winner == TIE else f"Attempt {comparison.winner} did best"
    so_far = " so far" if result.unknowns else ""
    page.heading(f"{verdict}{so_far} on {result.attempts[0].breakdown.goal_ref}")
    rows = [
        (
            each.attempt,
            "passed" if each.acceptance_passed else "not passed",
            f"{each.children_succeeded} of {each.children_total}",
            *("unknown" if n is None else f"{n:.15g}" for n in (each.minutes, each.cost_usd)),
        )
        for each in comparison.results
    ]
    page.columns([("Attempt", "Acceptance", "Succeeded", "Minutes", "USD"), *rows])
    page.gap()
    page.text(comparison.reason)
    for each in result.unknowns:
        page.text(f"Attempt {each.item}: {each.reason}.", colour="yellow")
    return str(page)


def as_json(result: Ranking) -> str:
    return document(
        result.as_of,
        outcome=result.task.outcome,
        comparison=result.comparison,
        attempts=result.attempts,
        unknowns=result.unknowns,
    )
