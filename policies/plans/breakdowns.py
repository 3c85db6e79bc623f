"""The checks that every breakdown has to pass, whoever wrote it, and its task previews."""

from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from policies.base.digests import digest
from policies.plans.records import AttemptPlan, Breakdown, Child, TaskPreview
from policies.receipts.envelope import Acceptance, accepted, judgment, matches_template

_LONGEST_KIND = 60


def ref(breakdown: Breakdown) -> str:
    return f"breakdown:sha256:{digest(breakdown)}"


def breakdown_checks(breakdown: Breakdown) -> tuple[Acceptance, ...]:
    count, cap = len(breakdown.children), breakdown.budget.max_children
    too_many = [f"it has {count} children, and max_children is {cap}"] if count > cap else []
    blank = [
        f"{child.child_id} has a blank outcome or acceptance check"
        for child in breakdown.children
        if not all(text.strip() for text in (child.outcome, *child.acceptance))
    ]
    return (
        matches_template("breakdown-matches-template", breakdown, "breakdown", blank),
        accepted(
            "acyclic", _graph_faults(breakdown), "Each `after` is a child; there is no cycle."
        ),
        accepted("within-cap", too_many, f"Children: {count}, of {cap} at most."),
        judgment("shape-justified"),
    )


def _graph_faults(breakdown: Breakdown) -> Iterator[str]:
    counts = Counter(child.child_id for child in breakdown.children)
    yield from (f"{n} children have the id {name!r}" for name, n in counts.items() if n > 1)
    graph: TopologicalSorter[str] = TopologicalSorter()
    for child in breakdown.children:
        graph.add(child.child_id, *child.after)
        for name in child.after:
            if name not in counts:
                yield (
                    f"{child.child_id} is after {name!r}, which is not a child "
                    f"(the children are {', '.join(counts)})"
                )
    try:
        graph.prepare()
    except CycleError as error:
        yield f"the children form a cycle: {' -> '.join(error.args[1])}"


def in_order(breakdown: Breakdown) -> list[Child]:
    """As written, except that a child waits for those that it is after."""
    done: dict[str, Child] = {}
    while ready := [
        child
        for child in breakdown.children
        if child.child_id not in done and done.keys() >= set(child.after)
    ]:
        done[ready[0].child_id] = ready[0]
    return list(done.values())


def attempt_plan(breakdown: Breakdown) -> AttemptPlan:
    return AttemptPlan(
        breakdown_ref=ref(breakdown),
        alternative=breakdown.alternative,
        task_previews=tuple(map(_preview, in_order(breakdown))),
        enqueued=False,
    )


def _preview(child: Child) -> TaskPreview:
    kind = child.template_id if 0 < len(child.template_id) <= _LONGEST_KIND else child.verb_category
    return TaskPreview(
        child_id=child.child_id, kind=kind, brief_summary=child.outcome, after=child.after
    )


def preview_checks(plan: AttemptPlan, breakdown: Breakdown) -> tuple[Acceptance, ...]:
    return (
        matches_template("plan-matches-template", plan, "attempt-plan"),
        accepted(
            "not-enqueued", ["enqueued is true"] if plan.enqueued else [], "enqueued is false."
        ),
        accepted(
            "order-kept",
            _order_faults(plan, breakdown),
            "Each child has one preview, with its own `after`, behind those that it follows.",
        ),
    )


def _order_faults(plan: AttemptPlan, breakdown: Breakdown) -> Iterator[str]:
    waiting = {child.child_id: child.after for child in breakdown.children}
    for each in plan.task_previews:
        if waiting.pop(each.child_id, None) != each.after:
            yield f"{each.child_id} is not after what the breakdown says"
        yield from (
            f"{each.child_id} comes before {name}" for name in each.after if name in waiting
        )
    yield from (f"{name} has no preview" for name in waiting)
