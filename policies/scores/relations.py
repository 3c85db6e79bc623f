"""What one score says of another: corroboration, contradiction, and our own value for a claim."""

from typing import Literal, NamedTuple

from msgspec import Struct

from policies.scores.comparability import UNKNOWN, Difference, hosted_obstacles, obstacles
from policies.scores.marks import Marks, percent
from policies.scores.observations import format_value
from policies.scores.records import Claim
from policies.scores.staleness import contradicts


class Relation(Struct, frozen=True):
    type: Literal["corroborates", "contradicts"]
    target: str  # <id>@<version>
    note: str


class Rerun(Struct, frozen=True, kw_only=True):
    """What ties a score of ours to the claim that it was run to check."""

    of: str  # the claim's id
    marks: Marks  # those that governed the runs
    values: tuple[float, ...]


class Entry(NamedTuple):
    """One version of a score, as it is compared with others."""

    id: str
    version: int
    claim: Claim
    rerun: Rerun | None = None
    required_setup: tuple[str, ...] | None = None  # by its board or definition, if either says

    @property
    def ref(self) -> str:
        return f"{self.id}@{self.version}"

    @property
    def topic(self) -> tuple[str, str]:
        """Scores of other topics have nothing to say of this one."""
        return self.claim.benchmark.name.casefold(), self.claim.subject.name.casefold()

    @property
    def is_hosted(self) -> bool:
        """Its number does not depend on hardware."""
        return self.required_setup is not None and "hardware" not in self.required_setup

    @property
    def is_ours(self) -> bool:
        return self.claim.reported_by == "our_run"


def obstacles_between(theirs: Entry, ours: Entry) -> list[Difference]:
    for rerun, checked in ((ours.rerun, theirs), (theirs.rerun, ours)):
        if rerun and rerun.of == checked.id and checked.claim.value is not None:
            if checked is theirs:
                return rerun.marks.obstacles(theirs.claim, ours.claim)
            return _reversed(rerun.marks.obstacles(ours.claim, theirs.claim))
    if theirs.is_hosted and ours.is_ours:
        return hosted_obstacles(theirs.claim, ours.claim, theirs.required_setup or ())
    if ours.is_hosted and theirs.is_ours:
        return _reversed(hosted_obstacles(ours.claim, theirs.claim, ours.required_setup or ()))
    return obstacles(theirs.claim, ours.claim)


def _reversed(found: list[Difference]) -> list[Difference]:
    return [Difference(each.field, each.ours, each.theirs) for each in found]


def relate(score: Entry, other: Entry, tolerance: float) -> Relation | list[Difference]:
    """How `score` bears on `other`, or what stops the comparison."""
    # The tolerance is a share of the claim, as it is for `contradicted_by_our_run`.
    claim, check = (score, other) if other.is_ours and not score.is_ours else (other, score)
    claimed, value = claim.claim.value, check.claim.value
    if (found := obstacles_between(other, score)) or claimed is None or value is None:
        return found
    differs = contradicts(claimed, value, tolerance)
    unit, share = claim.claim.unit, percent(tolerance)
    by_marks = any(
        one.rerun and one.rerun.of == of.id for one, of in ((score, other), (other, score))
    )
    setup = "the setup that the marks require" if by_marks else "a matching setup"
    if claim.is_hosted and check.is_ours and not by_marks:
        setup = "the setup that the benchmark requires"
    same = "version, split and metric"
    if claim.claim.benchmark.version == UNKNOWN:
        same = "(its version is not stated), split and metric"
    note = (
        f"{format_value(value, unit)} ({check.claim.reported_by}) is "
        f"{f'more than {share} from' if differs else f'within {share} of'} "
        f"{format_value(claimed, unit)} ({claim.claim.reported_by}), on the same benchmark "
        f"{same}, with {setup}"
    )
    return Relation("contradicts" if differs else "corroborates", other.ref, note)


def our_values(claim: Entry, other: Entry) -> list[float]:
    """Those of `other`, if it is a comparable run of ours. A score of ours is no claim."""
    if claim.is_ours or not other.is_ours or obstacles_between(claim, other):
        return []
    values = other.rerun.values if other.rerun else [other.claim.value]
    return [value for value in values if value is not None]
