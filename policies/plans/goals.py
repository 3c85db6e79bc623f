"""What is to be done, before it has a shape; and a goal that a person wrote down."""

import shlex
from collections.abc import Mapping
from datetime import date
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from policies.base.records import Text120, cut
from policies.plans.patterns import Trait
from policies.plans.records import Minutes, Retries

WORKING_DAY_MINUTES = 480
TESTS_PASS = "The project's own tests pass."

_Text = Annotated[str, Meta(min_length=1)]


class Unplannable(ValueError):
    """No plan or use can be made. The message names the cause and the fix."""


class Step(NamedTuple):
    outcome: str
    checks: tuple[str, ...] = ()
    template_id: str = ""
    notes: tuple[str, ...] = ()

    @property
    def in_a_line(self) -> str:
        return f"{self.outcome} Done when: {' '.join(self.checks)}" if self.checks else self.outcome


class Brief(Struct, frozen=True, kw_only=True):
    """The background that is printed with a breakdown, for whoever does the work."""

    outcome: str
    task_family: Text120
    deadline: date | None = None
    facts: tuple[str, ...] = ()


class Goal(Struct, frozen=True, kw_only=True):
    """An outcome with its checks, which any pattern can break down."""

    ref: str
    brief: Brief
    checks: tuple[str, ...]
    why: str = ""  # what gives it its traits
    how: tuple[str, ...] = ()  # for the step that makes the change, such as its command
    traits: Mapping[Trait, bool] = field(default_factory=dict)
    steps: Mapping[str, tuple[Step, ...]] = field(default_factory=dict)  # its own, by stage
    max_total_minutes: int = WORKING_DAY_MINUTES
    max_retries: int = 2

    def with_probe(self, probe: Step) -> "Goal":
        """The same goal, where one cheap question decides whether the work is done at all."""
        return replace(
            self, traits=holding("key_unknown", "cheap_probe"), steps={"probe": (probe,)}
        )


class Commands(NamedTuple):
    """Spells our own commands so that they can be pasted into a shell."""

    options: tuple[str, ...] = ()  # without which a command would not see the same items

    def __call__(self, line: str, *words: str, then: tuple[str, ...] = ()) -> str:
        """As a code span."""
        return f"`{self.bare(line, *words, then=then)}`"

    def bare(self, line: str, *words: str, then: tuple[str, ...] = ()) -> str:
        return shlex.join((*line.split(), *words, *self.options, *then))


def holding(*traits: Trait) -> dict[Trait, bool]:
    """These traits, each marked as true."""
    return dict.fromkeys(traits, True)


class Part(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    outcome: _Text
    acceptance: tuple[_Text, ...] = ()


class WrittenGoal(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A goal file."""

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
