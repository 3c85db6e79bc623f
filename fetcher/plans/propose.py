"""propose-breakdown: choose a pattern for a goal, and break the goal down by it."""

import re
from datetime import date

from msgspec import Struct

from fetcher.base.errors import InputError
from fetcher.base.validation import suggest
from fetcher.output.tasks import task_unknowns
from fetcher.plans.goals import all_due, named_goal
from fetcher.run.context import Context, Unknown
from policies.plans import breakdowns, choice
from policies.plans.goals import Unplannable
from policies.plans.patterns import PATTERNS, SINGLE_VERB
from policies.plans.shaping import Plan, shaped
from policies.receipts import envelope


class Proposal(Struct, frozen=True, kw_only=True):
    as_of: date
    plan: Plan
    applies: bool  # the pattern's use_when
    alternatives: dict[str, str]  # the patterns that apply, by the letter that gives each
    unknowns: tuple[Unknown, ...]

    @property
    def task(self) -> envelope.Task:
        breakdown = self.plan.breakdown
        artifact = envelope.artifact("breakdown", "breakdown", breakdowns.ref(breakdown), breakdown)
        is_one_verb = self.applies and breakdown.pattern_id == SINGLE_VERB.id
        preview = envelope.FollowUp(
            kind="verb.compile_dag",
            template_id="decomposition-patterns.materialize-attempt",
            title=f"Preview attempt {breakdown.alternative}",
            outcome="Run `freshness plan preview` on what `--format json` prints.",
            why="A breakdown is picked up through its previews.",
            priority=2,
            input_refs=(artifact.ref,),
        )
        return envelope.Task(
            ready_outcome="breakdown_ready",
            summary=f"{breakdown.pattern_id}: {self.plan.summary}",
            checks=breakdowns.breakdown_checks(breakdown),
            artifacts=(artifact,),
            unknowns=tuple(task_unknowns(self.unknowns)),
            follow_ups=(preview,),
            no_change_reason=breakdown.why_this_shape if is_one_verb else "",
        )


def propose(
    context: Context, part: str | None, alternative: str, hint: str, max_children: int
) -> Proposal:
    if not re.fullmatch("[a-z]", alternative):
        raise InputError(f"--alternative: {alternative!r} is not one letter from a to z")
    if hint not in ("any", *PATTERNS):
        raise InputError(f"--pattern: there is no {hint!r}; {suggest(hint, PATTERNS)}")
    goal, unknowns = all_due(context) if part is None else (named_goal(context, part), [])
    try:
        pattern = PATTERNS.get(hint) or choice.chosen(goal, alternative)
        plan = shaped(goal, pattern, alternative, max_children)
    except Unplannable as error:
        raise InputError(str(error)) from error
    return Proposal(
        as_of=context.as_of,
        plan=plan,
        applies=not choice.objection(pattern, goal),
        alternatives={
            letter: each.id
            for letter, each in choice.by_letter(goal).items()
            if not choice.objection(each, goal)
        },
        unknowns=tuple(unknowns),
    )
