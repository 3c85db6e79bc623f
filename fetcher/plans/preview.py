"""materialize-attempt: lower a breakdown to ordered task previews."""

from datetime import date
from pathlib import Path

from msgspec import Struct

from fetcher.plans import files
from fetcher.run.context import Context
from policies import receipts
from policies.plans import breakdowns
from policies.plans.records import AttemptPlan
from policies.plans.shaping import Plan


class Preview(Struct, frozen=True):
    as_of: date
    path: Path
    plan: Plan
    attempt_plan: AttemptPlan

    @property
    def tasks(self) -> list[receipts.Task]:
        """Two, if there are more children than one receipt may propose."""
        breakdown, plan = self.plan.breakdown, self.attempt_plan
        pin = receipts.pin("breakdown", plan.breakdown_ref, breakdown)
        verbs = [
            receipts.FollowUp(
                kind=child.verb_category,
                template_id=child.template_id,
                title=child.child_id,
                outcome=child.outcome,
                why=f"It follows {', '.join(child.after)}." if child.after else "It can start now.",
                priority=2,
                input_pins=(pin,),
            )
            for child in breakdowns.in_order(breakdown)
        ]
        artifact = receipts.artifact("attempt_plan", "attempt_plan", plan.breakdown_ref, plan)
        return [
            receipts.Task(
                ready_outcome="attempt_ready",
                summary=f"Previews, from number {start + 1}, of: {self.plan.summary}",
                checks=breakdowns.preview_checks(plan, breakdown),
                artifacts=(artifact,),
                follow_ups=tuple(verbs[start : start + receipts.MOST_PROPOSALS]),
            )
            for start in range(0, len(verbs), receipts.MOST_PROPOSALS)
        ]


def preview(context: Context, path: Path) -> Preview:
    plan = files.plan_in(files.load(context.root, path))
    return Preview(context.as_of, path, plan, breakdowns.lowered(plan.breakdown))
