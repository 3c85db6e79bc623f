"""Pass marks, and the verdict that they give on our rerun of a claim."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, get_args

from msgspec import Struct

from policies.scores.comparability import Alias, Difference, rerun_obstacles, stated
from policies.scores.observations import format_value
from policies.scores.records import Claim, Setup, Verdict
from policies.scores.staleness import exact

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
_USUAL_SCALES = (100, 0.01, 1000, 0.001)  # fractions and percentages; s, ms and us
# What `--same` can name beside the setup, with the field of a claim that each stands for.
NAMES = {
    "subject": "subject.name",
    "subject_version": "subject.exact_version",
    "benchmark": "benchmark.name",
    "version": "benchmark.version",
    "split": "benchmark.split",
}
_HINTS = {
    **{
        field: f"; if they are one, say so with `scores marks --same {name}=NAME`"
        for name, field in NAMES.items()
    },
    "unit": "; --scale converts ours",
    "setup.hardware": "; if they are one device, say so with `scores marks --same`",
}


class Marks(Struct, frozen=True, kw_only=True):
    """The tolerance, runs and setup that a rerun needs to count as reproduced."""

    tolerance: float
    is_relative: bool  # a share of the claim; else in the claim's unit
    runs: int
    match: tuple[str, ...]  # the setup fields that must match
    same: tuple[Alias, ...] = ()

    def admits(self, claimed: float, value: float) -> bool:
        allowed = exact(self.tolerance) * (abs(exact(claimed)) if self.is_relative else 1)
        return abs(exact(claimed) - exact(value)) <= allowed

    def obstacles(self, claim: Claim, ours: Claim) -> list[Difference]:
        return rerun_obstacles(claim, ours, self.match, self.same)

    def margin(self, unit: str) -> str:
        if self.is_relative:
            return percent(self.tolerance)
        return format_value(self.tolerance, "points" if unit == "%" else unit)


class Judgement(NamedTuple):
    verdict: Verdict
    reasons: list[str]
    difference_ratio: float | None = None  # (ours - claim) / |claim|


def usual_match(setup: Setup, is_hosted: bool) -> tuple[str, ...]:
    """The hardware if it matters, and each choice that moves a number and that the claim states."""
    choices = ("precision", "batch_size", "settings")
    chosen = tuple(name for name in choices if stated(setup, name) is not None)
    return chosen if is_hosted else ("hardware", *chosen)


def is_same_name(theirs: str, ours: str) -> bool:
    """`Lark 2` is `acme/lark-2`, but that is not `other/lark-2`."""
    short, long = sorted((re.sub(r"[-_\s]+", "-", n.casefold()) for n in (theirs, ours)), key=len)
    return short == long or long.endswith(f"/{short}")


def percent(share: float) -> str:
    return format_value(float(exact(share) * 100), "%")


def mean(values: Sequence[float]) -> float:
    return float(sum(map(exact, values)) / len(values))


def judge_rerun(
    claim: Claim, ours: Claim, values: Sequence[float | None], marks: Marks, is_scaled: bool
) -> Judgement:
    """`is_scaled`: the user has said how our numbers convert to the claim's unit."""
    numbers = [value for value in values if value is not None]
    if len(numbers) < marks.runs:
        return Judgement("unknown", [f"only {len(numbers)} of {marks.runs} runs gave a number"])
    if claim.value is None:
        return Judgement("unknown", ["the claim has no number"])
    if found := marks.obstacles(claim, ours):
        # The versions of another subject or benchmark are beside the point.
        named = [each for each in found if each.field in (NAMES["subject"], NAMES["benchmark"])]
        reasons = [f"{each}{_HINTS.get(each.field, '')}" for each in named or found]
        return Judgement("not_comparable", reasons)
    claimed, average = claim.value, mean(numbers)
    ratio = _ratio(exact(average) - exact(claimed), abs(exact(claimed)))
    said = f"our mean, {format_value(average, claim.unit)}, is"
    within = f"within {marks.margin(claim.unit)} of {format_value(claimed, claim.unit)}"
    if marks.admits(claimed, average):
        if all(marks.admits(claimed, value) for value in numbers):
            return Judgement("reproduced", [f"{said} {within}, as is each run"], ratio)
        return Judgement("unknown", [f"{said} {within}, but a run is not"], ratio)
    if not is_scaled and (scale := _likely_scale(claimed, average)):
        doubt = f"{said} probably in another unit; give --scale {scale}, or --scale 1 if it is not"
        return Judgement("unknown", [doubt])
    side = "better" if (average > claimed) == (claim.benchmark.direction == "higher") else "worse"
    beyond = f"than {format_value(claimed, claim.unit)} by more than {marks.margin(claim.unit)}"
    return Judgement("not_reproduced", [f"{said} {side} {beyond}"], ratio)


def _ratio(part: Fraction, whole: Fraction) -> float | None:
    return float(part / whole) if abs(part) < whole * 10**300 else None


def _likely_scale(claimed: float, ours: float) -> float | None:
    return next((s for s in _USUAL_SCALES if claimed and 0.5 <= ours * s / claimed <= 2), None)
