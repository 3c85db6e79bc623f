"""`freshness plan propose`: choose a pattern for a goal, and break the goal down by it."""

import re
from datetime import date
from string import ascii_lowercase

from msgspec import Struct
from msgspec.structs import asdict

from fetcher.base.errors import InputError
from fetcher.base.validation import suggest
from fetcher.output.as_json import document
from fetcher.output.tasks import task_unknowns
from fetcher.output.terminal import Layout
from fetcher.plans.due import all_due
from fetcher.plans.goals import named_goal
from fetcher.plans.plan_page import bullets, plan_page, text_of
from fetcher.run.context import Context, Unknown
from policies.plans import breakdowns, shaping, trials
from policies.plans.goals import Unplannable
from policies.plans.patterns import PATTERNS, SINGLE_VERB, Trait
from policies.plans.records import Breakdown
from policies.plans.shaping import Plan
from policies.receipts import envelope


class Proposal(Struct, frozen=True, kw_only=True):
    as_of: date
    plan: Plan
    applies: bool  # whether the pattern's use_when holds
    alternatives: dict[str, str]  # the patterns that apply, by the letter that gives each
    others: tuple[Breakdown, ...]  # by those patterns, where the cap on children allows
    risks: tuple[Trait, ...]
    unknowns: tuple[Unknown, ...]

    @property
    def task(self) -> envelope.Task:
        breakdown = self.plan.breakdown
        artifact = envelope.artifact("breakdown", "breakdown", breakdowns.ref(breakdown), breakdown)
        is_one_step = self.applies and breakdown.pattern_id == SINGLE_VERB.id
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
            no_change_reason=breakdown.why_this_shape if is_one_step else "",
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
        pattern = PATTERNS.get(hint) or shaping.chosen(goal, alternative)
        plan = shaping.shaped(goal, pattern, alternative, max_children)
    except Unplannable as error:
        raise InputError(str(error)) from error
    fitting = {k: p for k, p in shaping.by_letter(goal).items() if not shaping.objection(p, goal)}
    # A pattern that was asked for by name may have taken another's letter.
    spare = next(each for each in ascii_lowercase if each not in (*fitting, alternative))
    others = (
        shaping.shaped(goal, each, spare if letter == alternative else letter, max_children)
        for letter, each in fitting.items()
        if each is not pattern and shaping.least_children(each, goal) <= max_children
    )
    return Proposal(
        as_of=context.as_of,
        plan=plan,
        applies=not shaping.objection(pattern, goal),
        alternatives={letter: each.id for letter, each in fitting.items()},
        others=tuple(each.breakdown for each in others),
        risks=trials.risks_of(goal.traits),
        unknowns=tuple(unknowns),
    )


def as_table(result: Proposal, layout: Layout) -> str:
    page = plan_page(result.plan, layout)
    if result.unknowns:
        page.heading("COULD NOT TELL", "yellow")
        bullets(
            page, [f"{each.item}: {each.reason}" for each in result.unknowns], quotes_upstream=True
        )
    page.gap()
    if layout.show_all and result.task.outcome == "no_change":
        page.text("It needs no breakdown (no_change). You can still preview and record this plan.")
    if not (layout.show_all or result.applies):
        page.text("This shape does not suit the goal; --all says why.")
    pattern = result.plan.breakdown.pattern_id
    for letter, other in result.alternatives.items():
        if other != pattern:
            page.text(f"`--alternative {letter}` gives another plan. {PATTERNS[other].summary}")
    page.text(
        "Save it with `--format json --output FILE`, for `freshness plan preview FILE`"
        + (" or `freshness plan simulate FILE`." if result.others else ".")
    )
    return text_of(page)


def as_json(result: Proposal) -> str:
    task = result.task
    return document(
        result.as_of,
        outcome=task.outcome,
        no_change_reason=task.no_change_reason if task.outcome == "no_change" else None,
        use_when_applies=result.applies,
        alternatives=result.alternatives,
        other_breakdowns=result.others,
        risks=result.risks,
        **asdict(result.plan),
        unknowns=result.unknowns,
    )
