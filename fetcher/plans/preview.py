"""`freshness plan preview`: check a breakdown, and list its tasks in order."""

import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from fetcher.output.as_json import document
from fetcher.output.escaping import markdown
from fetcher.output.terminal import Layout, plain
from fetcher.plans import files
from fetcher.plans.plan_page import plan_page, shared_budget, text_of
from fetcher.run.context import Context
from policies.plans import breakdowns
from policies.plans.records import AttemptPlan, Child
from policies.plans.shaping import Plan
from policies.receipts import envelope

_CODE = re.compile(r"(?<!`)(`[^`]+`)(?!`)")
_HEAD = """\
# Set each outcome to succeeded, failed or abandoned, and cite its receipts:
# a link, a commit, a file. Give minutes and cost_usd only where you know them.
plan = {plan}
breakdown_ref = "{ref}"
# lesson = ""
"""
_CHILD = """
[[child]]
# {outcome}
id = "{name}"
outcome = "pending"
receipts = []
# minutes =
# cost_usd =
"""


class Preview(Struct, frozen=True):
    as_of: date
    path: Path
    plan: Plan
    attempt_plan: AttemptPlan

    @property
    def tasks(self) -> list[envelope.Task]:
        """Two, if there are more children than one receipt may propose."""
        breakdown, plan = self.plan.breakdown, self.attempt_plan
        ref = envelope.artifact_ref("breakdown", plan.breakdown_ref, breakdown)
        follow_ups = [
            envelope.FollowUp(
                kind=child.verb_category,
                template_id=child.template_id,
                title=child.child_id,
                outcome=child.outcome,
                why=f"It follows {', '.join(child.after)}." if child.after else "It can start now.",
                priority=2,
                input_refs=(ref,),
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
                follow_ups=tuple(follow_ups[start : start + envelope.MOST_PROPOSALS]),
            )
            for start in range(0, len(follow_ups), envelope.MOST_PROPOSALS)
        ]


def preview(context: Context, path: Path) -> Preview:
    plan = files.plan_in(files.load(context.root, path))
    return Preview(context.as_of, path, plan, breakdowns.attempt_plan(plan.breakdown))


def as_table(result: Preview, layout: Layout) -> str:
    page = plan_page(result.plan, layout)
    page.gap()
    page.text(
        "Nothing is enqueued. `--format markdown` gives a checklist for a "
        "ticket, and `--format outcomes` a file in which to report what happened."
    )
    return text_of(page)


def as_json(result: Preview) -> str:
    outcome = result.tasks[0].outcome
    return document(
        result.as_of, outcome=outcome, attempt_plan=result.attempt_plan, **asdict(result.plan)
    )


def as_markdown(preview: Preview, layout: Layout) -> str:
    """A checklist with a Mermaid graph, for a ticket."""
    return "\n".join(_lines(preview, layout.show_all)) + "\n"


def _lines(preview: Preview, explains: bool) -> Iterator[str]:
    plan, breakdown = preview.plan, preview.plan.breakdown
    children = breakdowns.in_order(breakdown)
    yield f"## {_text(plan.goal.outcome)}\n"
    if why := breakdown.why_this_shape if explains else plan.why:
        yield f"{_text(why)}\n"
    if explains:
        yield f"- Attempt {_text(breakdown.alternative)} ({breakdown.pattern_id}); enqueued: false"
        yield f"- Budget: {shared_budget(breakdown.budget)}"
    if plan.goal.deadline:
        yield f"- Deadline: {plan.goal.deadline}"
    yield from (f"- {_text(fact)}" for fact in plan.goal.facts)
    yield "\n### Tasks\n"
    for child in children:
        after = f" (after {', '.join(f'`{name}`' for name in child.after)})" if child.after else ""
        yield f"- [ ] `{child.child_id}`{after}: {_text(child.outcome)}"
        yield from (f"  - {_text(note)}" for note in plan.notes.get(child.child_id, ()))
        yield from (f"  - [ ] {_text(check)}" for check in child.acceptance)
    if children[1:]:
        yield from ("", "```mermaid", "flowchart TD", *_graph(children), "```")
    if explains:
        yield "\n### Stop rules\n"
        yield from (f"- {_text(rule)}" for rule in breakdown.stop_rules)


def _graph(children: list[Child]) -> Iterator[str]:
    """Nodes are numbered, as an id may be a keyword. A label holds the id and no other text."""
    nodes = {child.child_id: f"n{number}" for number, child in enumerate(children, 1)}
    for name, node in nodes.items():
        label = re.sub("^-", "#45;", name)  # Mermaid reads a label as Markdown
        yield f'  {node}["{label}"]'
    for child in children:
        yield from (f"  {nodes[name]} --> {nodes[child.child_id]}" for name in child.after)


def _text(text: str) -> str:
    """A command stays a code span, in which nothing is markup. All else is escaped."""
    pieces = _CODE.split(plain(text).strip())
    escaped = "".join(piece if odd % 2 else markdown(piece) for odd, piece in enumerate(pieces))
    return re.sub(r"^(\d+(?=[.)])|(?=[-+]))", r"\1\\", escaped)


def as_outcomes(preview: Preview, layout: Layout) -> str:
    """A TOML file in which to report what became of each child."""
    plan = json.dumps(plain(preview.path.as_posix()), ensure_ascii=False)
    return _HEAD.format(plan=plan, ref=preview.attempt_plan.breakdown_ref) + "".join(
        _CHILD.format(outcome=plain(child.outcome), name=child.child_id)
        for child in breakdowns.in_order(preview.plan.breakdown)
    )
