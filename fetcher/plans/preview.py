"""materialize-attempt: lower a breakdown to ordered task previews."""

from datetime import date
from pathlib import Path

from msgspec import Struct

from fetcher.plans import files
from fetcher.run.context import Context
from policies.plans import breakdowns
from policies.plans.records import AttemptPlan
from policies.plans.shaping import Plan
from policies.receipts import envelope


class Preview(Struct, frozen=True):
    as_of: date
    path: Path
    plan: Plan
    attempt_plan: AttemptPlan

    @property
    def tasks(self) -> list[envelope.Task]:
        """Two, if there are more children than one receipt may propose."""
        breakdown, plan = self.plan.breakdown, self.attempt_plan
        pin = envelope.artifact_ref("breakdown", plan.breakdown_ref, breakdown)
        verbs = [
            envelope.FollowUp(
                kind=child.verb_category,
                template_id=child.template_id,
                title=child.child_id,
                outcome=child.outcome,
                why=f"It follows {', '.join(child.after)}." if child.after else "It can start now.",
                priority=2,
                input_refs=(pin,),
            )
            for child in breakdowns.in_order(breakdown)
        ]
        artifact = envelope.artifact("attempt_plan", "attempt_plan", plan.breakdown_ref, plan)
        return [
            envelope.Task(
                ready_outcome="attempt_ready",
                summary=f"Previews, from number {start + 1}, of: {self.plan.summary}",
                checks=breakdowns.preview_checks(plan, breakdown),
                artifacts=(artifact,),
                follow_ups=tuple(verbs[start : start + envelope.MOST_PROPOSALS]),
            )
            for start in range(0, len(verbs), envelope.MOST_PROPOSALS)
        ]


def preview(context: Context, path: Path) -> Preview:
    plan = files.plan_in(files.load(context.root, path))
    return Preview(context.as_of, path, plan, breakdowns.lowered(plan.breakdown))
