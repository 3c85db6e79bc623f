"""A goal's plans as the simulator plays them: what each settles before the change is made."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from policies.plans.breakdowns import in_order
from policies.plans.patterns import Trait
from policies.plans.records import MOST_CHILDREN, Breakdown
from policies.simulator.actions import Action
from policies.simulator.bundle import Bundle
from policies.simulator.rollouts import Candidate, Goal
from policies.simulator.state import Observation

# The traits that make it a risk to simply do the work, and the kinds of step that settle each.
SETTLED_BY: Mapping[Trait, tuple[str, ...]] = {
    "key_unknown": ("verb.probe_source", "verb.benchmark_harness"),
    "measurable_claim": ("verb.benchmark_harness",),
    "approach_unclear": ("verb.benchmark_harness",),
    "reported_failure": ("verb.recover_fault",),
    "needs_reviewer": ("verb.verify_gate",),
    "needs_authority": ("verb.vote_judge",),
}
_UNDECIDED = "unverified_draft"  # a taint that blocks the write
_TEAM, _PROJECT, _EFFORT = "team", "project", "effort"


def risks_of(traits: Mapping[Trait, bool]) -> tuple[Trait, ...]:
    return tuple(each for each in SETTLED_BY if traits.get(each))


def left_open(risks: Iterable[Trait], plan: Breakdown) -> list[Trait]:
    kinds = {child.verb_category for child in plan.children}
    return [each for each in risks if kinds.isdisjoint(SETTLED_BY.get(each, ()))]


def bundle_of(risks: Sequence[Trait], plans: Iterable[Breakdown]) -> Bundle:
    """Each risk is a taint until a step settles it, and each step spends a share of the effort."""
    candidates = tuple(Candidate(e.alternative, tuple(_actions(risks, e))) for e in plans)
    return Bundle(
        initial_observation=Observation(
            resource_quotas={_EFFORT: 1}, capability_taints=_taints(risks)
        ),
        goal=Goal(target_record_versions={_PROJECT: 1}, forbid_taints=tuple(risks)),
        candidate_sequences=candidates,
        # A plan's own budget limits its steps.
        grid={"horizon": max(len(each.actions) for each in candidates)},
    )


def _actions(risks: Sequence[Trait], plan: Breakdown) -> Iterator[Action]:
    for child in in_order(plan):
        settled = [each for each in risks if child.verb_category in SETTLED_BY.get(each, ())]
        spent = {_EFFORT: -1 / (MOST_CHILDREN + 1)}
        yield Action("transform_record", quota_deltas=spent, clears_taints=_taints(settled))
    yield Action("acquire_lease", _TEAM, _PROJECT)
    yield Action("commit_cas_write", _TEAM, _PROJECT)
    yield Action("release_lease", _TEAM, _PROJECT)


def _taints(risks: Sequence[Trait]) -> tuple[str, ...]:
    return (*risks, _UNDECIDED) if "needs_authority" in risks else tuple(risks)
