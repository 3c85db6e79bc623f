"""What is to be done, before it has a shape."""

import shlex
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from msgspec import Struct, field

from policies.base.records import Text120
from policies.plans.traits import Trait

WORKING_DAY_MINUTES = 480
TESTS_PASS = "The project's own tests pass."


class Unplannable(ValueError):
    """The message names the cause and the fix."""


class Step(NamedTuple):
    outcome: str
    checks: tuple[str, ...] = ()
    template_id: str = ""
    notes: tuple[str, ...] = ()

    @property
    def in_a_line(self) -> str:
        return f"{self.outcome} Done when: {' '.join(self.checks)}" if self.checks else self.outcome


class Brief(Struct, frozen=True, kw_only=True):
    """What travels with a breakdown, for whoever picks it up."""

    outcome: str
    task_family: Text120
    deadline: date | None = None
    facts: tuple[str, ...] = ()


class Goal(Struct, frozen=True, kw_only=True):
    ref: str
    brief: Brief
    checks: tuple[str, ...]
    why: str = ""  # what gives it its traits
    traits: Mapping[Trait, bool] = field(default_factory=dict)
    steps: Mapping[str, tuple[Step, ...]] = field(default_factory=dict)  # its own, by stage
    max_total_minutes: int = WORKING_DAY_MINUTES
    max_retries: int = 2


class Commands(NamedTuple):
    """Spells our own commands so that they can be pasted into a shell."""

    options: tuple[str, ...] = ()  # without which a command would not see the same items

    def __call__(self, line: str, *words: str, then: tuple[str, ...] = ()) -> str:
        return f"`{shlex.join((*line.split(), *words, *self.options, *then))}`"


def holding(*traits: Trait) -> dict[Trait, bool]:
    return dict.fromkeys(traits, True)
