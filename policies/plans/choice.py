"""Which patterns suit a goal, in which order, and why."""

from collections.abc import Iterable
from string import ascii_lowercase

from policies.plans.goals import Goal, Unplannable
from policies.plans.patterns import PATTERNS, SINGLE_VERB, Pattern
from policies.plans.traits import MEANING, Trait

_SPLITS = [each for each in PATTERNS.values() if each is not SINGLE_VERB]
# What is tried when nothing more applies: first the shapes that any work can take.
_FALLBACKS = ("single-verb", "draft-check-review", "probe-then-build", *PATTERNS)


def objection(pattern: Pattern, goal: Goal) -> str:
    """Why its `use_when` does not apply; empty if it does."""
    traits = goal.traits
    if denied := [each for each in pattern.use_when if traits.get(each) is False]:
        return f"it is not so that {_words(denied)}"
    if pattern is SINGLE_VERB:
        others = (each for each in _SPLITS if not objection(each, goal))
        return "its steps can succeed or fail apart" if any(others) else ""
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
    patterns = by_letter(goal)
    if against := objection(patterns["a"], goal):
        leads = ", ".join(each.use_when[0] for each in _SPLITS)
        raise Unplannable(
            f"one verb is not enough, as {against}, and no other pattern applies; set one of the "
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
        return f"The use_when of {pattern.id} does not apply: {against}. {goal.why}".strip()
    if pattern is SINGLE_VERB:
        fits = f"One verb is enough: it has one outcome, {_words(pattern.use_when)}."
        return f"{goal.why} {fits}".strip()
    assumed = _assumed(pattern, goal)
    stated = _words(each for each in pattern.use_when if each not in assumed)
    return (
        f"{goal.why} One verb is not enough, as {objection(SINGLE_VERB, goal)}. "
        f"{pattern.id} applies: {stated}."
        + (f" It assumes that {_words(assumed)}." if assumed else "")
    ).strip()


def _assumed(pattern: Pattern, goal: Goal) -> list[Trait]:
    return [each for each in pattern.use_when if each not in goal.traits]


def _words(traits: Iterable[Trait]) -> str:
    return ", and ".join(MEANING[each] for each in traits)
