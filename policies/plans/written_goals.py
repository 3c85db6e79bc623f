"""A goal that a person wrote down."""

from datetime import date
from typing import Annotated

from msgspec import Meta, Struct, field

from policies.base.records import Text120, cut
from policies.plans.goals import WORKING_DAY_MINUTES, Brief, Goal, Step
from policies.plans.records import Minutes, Retries
from policies.plans.traits import Trait

_Text = Annotated[str, Meta(min_length=1)]


class Part(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    outcome: _Text
    acceptance: tuple[_Text, ...] = ()


class WrittenGoal(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    outcome: _Text
    acceptance: tuple[_Text, ...] = ()
    parts: Annotated[tuple[Part | _Text, ...], Meta(max_length=10_000)] = ()
    options: Annotated[tuple[_Text, ...], Meta(max_length=3)] = ()
    question: str = ""
    traits: dict[Trait, bool] = field(default_factory=dict)
    deadline: date | None = None
    task_family: Text120 = "goal"
    max_total_minutes: Minutes = WORKING_DAY_MINUTES
    max_retries: Retries = 2

    def __post_init__(self) -> None:
        parts = (Part(outcome=each) if isinstance(each, str) else each for each in self.parts)
        lines = [line for each in parts for line in (each.outcome, *each.acceptance)]
        if not all(map(str.strip, (self.outcome, *self.acceptance, *self.options, *lines))):
            raise ValueError("each outcome, check, part and option needs some words")
        if self.traits.get("independent_parts") and len(self.parts) < 2:
            raise ValueError("the trait independent_parts needs two or more `parts`")


def written_goal(written: WrittenGoal) -> Goal:
    outcome = " ".join(written.outcome.split())
    parts = tuple(
        Step(each) if isinstance(each, str) else Step(each.outcome, each.acceptance)
        for each in written.parts
    )
    steps = {
        "parts": parts,
        "map": tuple(each._replace(outcome=f"Collect from: {each.outcome}") for each in parts),
        "prepare": tuple(Step(f"Lay out this option: {each}") for each in written.options),
        "attempts": tuple(Step(f"{outcome} Approach: {each}") for each in written.options),
        "probe": (Step(f"Find out: {written.question}"),) if written.question else (),
    }
    # Whatever the shape, nothing that was written is lost.
    facts = (
        *(f"Part: {each.in_a_line}" for each in parts),
        *(f"Option: {each}" for each in written.options),
        *([f"Question: {written.question}"] if written.question else []),
    )
    implied: dict[Trait, bool] = {"key_unknown": True} if written.question else {}
    return Goal(
        ref=cut(outcome, 300),
        brief=Brief(
            outcome=outcome, task_family=written.task_family, deadline=written.deadline, facts=facts
        ),
        checks=written.acceptance or (f"Its receipt shows that this is done: {outcome}",),
        traits=implied | written.traits,
        steps=steps,
        max_total_minutes=written.max_total_minutes,
        max_retries=written.max_retries,
    )
