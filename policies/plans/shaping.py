"""Chooses a pattern for a goal, and breaks the goal down by it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import ceil
from string import ascii_lowercase

from msgspec import Struct, field

from policies.base.records import cut
from policies.plans.goals import Brief, Goal, Step, Unplannable
from policies.plans.patterns import MEANING, PATTERNS, SINGLE_VERB, Pattern, Stage, Trait
from policies.plans.records import MOST_AFTER, MOST_CHECKS, Breakdown, Budget, Child

_SPLITS = [each for each in PATTERNS.values() if each is not SINGLE_VERB]
# What is tried when nothing more applies: first the shapes that any work can take.
_FALLBACKS = ("single-verb", "draft-check-review", "probe-then-build", *PATTERNS)
_LONGEST_OUTCOME, _LONGEST_CHECK = 300, 200


def objection(pattern: Pattern, goal: Goal) -> str:
    """Why its `use_when` does not apply; empty if it does."""
    traits = goal.traits
    if denied := [each for each in pattern.use_when if traits.get(each) is False]:
        return f"it is not true that {_words(denied)}"
    if pattern is SINGLE_VERB:
        others = (each for each in _SPLITS if not objection(each, goal))
        return "its steps can succeed or fail separately" if any(others) else ""
    if not traits.get(pattern.use_when[0]):
        return f"nothing says that {_words(pattern.use_when[:1])}"
    return _words(each for each in pattern.avoid_when if traits.get(each))


def by_letter(goal: Goal) -> dict[str, Pattern]:
    """All nine, best first. One whose every condition is stated goes before one that assumes."""
    suited = [each for each in PATTERNS.values() if not objection(each, goal)]
    suited.sort(key=lambda each: bool(_assumed(each, goal)))
    names = dict.fromkeys([*(each.id for each in suited), *_FALLBACKS])
    return {ascii_lowercase[number]: PATTERNS[name] for number, name in enumerate(names)}


def chosen(goal: Goal, alternative: str) -> Pattern:
    """The pattern that `--alternative` gives by its letter."""
    patterns = by_letter(goal)
    if against := objection(patterns["a"], goal):
        leads = ", ".join(each.use_when[0] for each in _SPLITS)
        raise Unplannable(
            f"one step is not enough, as {against}, and no other pattern applies; set one of the "
            f"traits {leads}, or choose a shape with --pattern"
        )
    if alternative not in patterns:
        raise Unplannable(
            f"--alternative {alternative}: the letters a to {max(patterns)} try every pattern; "
            "give --pattern to try one again"
        )
    return patterns[alternative]


def why(pattern: Pattern, goal: Goal) -> str:
    if against := objection(pattern, goal):
        sentences = [f"The use_when of {pattern.id} does not apply: {against}.", goal.why]
    elif pattern is SINGLE_VERB:
        sentences = [goal.why, f"One step is enough: {_words(pattern.use_when)}."]
    else:
        assumed = _assumed(pattern, goal)
        stated = _words(each for each in pattern.use_when if each not in assumed)
        assumption = f"It assumes that {_words(assumed)}." if assumed else ""
        sentences = [goal.why, f"{pattern.id} applies: {stated}.", assumption]
    return " ".join(filter(None, sentences))


def _assumed(pattern: Pattern, goal: Goal) -> list[Trait]:
    return [each for each in pattern.use_when if each not in goal.traits]


def _words(traits: Iterable[Trait]) -> str:
    return ", and ".join(MEANING[each] for each in traits)


class Plan(Struct, frozen=True, kw_only=True):
    goal: Brief
    why: str = ""  # why the work is needed; the breakdown says why it has this shape
    breakdown: Breakdown
    notes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by child

    @property
    def summary(self) -> str:
        """For a receipt, whose breakdown refers to notes that it has no room for."""
        notes = " The children's notes are in `--format json`." if self.notes else ""
        return cut(self.goal.outcome, 1000) + notes


def least_children(pattern: Pattern, goal: Goal) -> int:
    """Any stage folds into one child, except that attempts have to stay apart."""
    return sum(len(_steps(s, goal)) if s.name == "attempts" else 1 for s in pattern.stages)


def shaped(goal: Goal, pattern: Pattern, alternative: str, max_children: int) -> Plan:
    """What the breakdown's template has no room for goes into the plan's notes."""
    least = least_children(pattern, goal)
    if max_children < least:
        raise Unplannable(
            f"{pattern.id} needs at least {least} children, and --max-children is {max_children}; "
            "raise it, or choose a smaller shape with --pattern"
        )
    spare = max_children - least
    children: list[Child] = []
    notes = {}
    after: tuple[str, ...] = ()
    for stage in pattern.stages:
        steps = _folded(stage, _steps(stage, goal), spare)
        names = _names(stage, len(steps))
        for name, step in zip(names, steps, strict=True):
            child, notes[name] = _child(name, stage, step, after)
            children.append(child)
        after = names
    stop_rules = list(pattern.stop_rules)
    if len(children) > 1:
        stop_rules.append("Before a child starts, read the outcomes of those that it follows.")
    if deadline := goal.brief.deadline:
        stop_rules.append(f"Once {deadline} has passed with the work not done, tell the owner.")
    breakdown = Breakdown(
        goal_ref=cut(goal.ref, 300),
        pattern_id=pattern.id,
        alternative=alternative,
        children=tuple(children),
        budget=Budget(
            max_children=max_children,
            max_total_minutes=goal.max_total_minutes,
            max_retries=goal.max_retries,
        ),
        stop_rules=tuple(stop_rules),
        why_this_shape=cut(why(pattern, goal), 600),
    )
    noted = {name: lines for name, lines in notes.items() if lines}
    return Plan(goal=goal.brief, why=goal.why, breakdown=breakdown, notes=noted)


def _steps(stage: Stage, goal: Goal) -> list[Step]:
    steps = list(goal.steps.get(stage.name, ()))
    least = 2 if stage.name == "attempts" else 1
    steps += [Step(stage.outcome.format(goal.brief.outcome))] * (least - len(steps))
    closing = goal.checks if stage.has_goal_checks else ()
    return [
        each._replace(
            checks=(*(each.checks or filter(None, [stage.check])), *closing),
            notes=(*each.notes, *(goal.how if stage.makes_change else ())),
        )
        for each in steps
    ]


def _folded(stage: Stage, steps: list[Step], spare: int) -> list[Step]:
    if stage.runs == "2":
        # Both sides are split or neither is, so that they are run alike.
        runs = ("This is run 1 of 2.", "This is run 2 of 2.") if spare >= 2 else ("Run it twice.",)
        return [steps[0]._replace(outcome=f"{steps[0].outcome} {each}") for each in runs]
    if stage.name == "attempts":
        return steps
    groups = min(len(steps), 1 + spare, MOST_AFTER)
    edges = [ceil(len(steps) * number / groups) for number in range(groups + 1)]
    return [_joined(steps[start:end]) for start, end in pairwise(edges)]


def _joined(steps: Sequence[Step]) -> Step:
    if len(steps) == 1:
        return steps[0]
    are_alike = len({each.checks for each in steps}) == 1
    notes: list[str] = []
    for each in steps:
        notes += [each.outcome if are_alike else each.in_a_line, *each.notes]
    return Step(
        f"Do the {len(steps)} steps in this child's notes, one after another.",
        steps[0].checks if are_alike else ("Each step passes the checks that its note gives.",),
        notes=tuple(notes),
    )


def _names(stage: Stage, count: int) -> tuple[str, ...]:
    name = stage.name.removesuffix("s")
    return (name,) if count == 1 else tuple(f"{name}-{n}" for n in range(1, count + 1))


def _child(
    name: str, stage: Stage, step: Step, after: tuple[str, ...]
) -> tuple[Child, tuple[str, ...]]:
    checks = list(dict.fromkeys(step.checks))
    kept = [each for each in checks if len(each) <= _LONGEST_CHECK]
    notes = [step.outcome] if len(step.outcome) > _LONGEST_OUTCOME else []
    # A check is moved whole, because a command that is cut would do something else.
    if kept != checks or len(kept) > MOST_CHECKS:
        kept = kept[: MOST_CHECKS - 1]
        notes += [f"Done when: {each}" for each in checks if each not in kept]
        kept.append("The checks in this child's notes pass.")
    child = Child(
        child_id=name,
        verb_category=stage.verb_category,
        template_id=step.template_id,
        outcome=cut(step.outcome, _LONGEST_OUTCOME),
        after=after,
        acceptance=tuple(kept),
    )
    return child, (*notes, *step.notes)
