"""A previewed plan as a Markdown checklist with a Mermaid graph, for a ticket."""

import re
from collections.abc import Iterator

from fetcher.output.escaping import markdown
from fetcher.output.terminal import Layout, plain
from fetcher.plans.as_table import shared_budget
from fetcher.plans.preview import Preview
from policies.plans.breakdowns import in_order
from policies.plans.records import Child

_CODE = re.compile(r"(?<!`)(`[^`]+`)(?!`)")


def render(preview: Preview, layout: Layout) -> str:
    return "\n".join(_lines(preview)) + "\n"


def _lines(preview: Preview) -> Iterator[str]:
    plan, breakdown = preview.plan, preview.plan.breakdown
    children = in_order(breakdown)
    yield f"## {_text(plan.goal.outcome)}\n"
    yield f"{_text(breakdown.why_this_shape)}\n"
    yield f"- Attempt {_text(breakdown.alternative)} ({breakdown.pattern_id}); enqueued: false"
    if plan.goal.deadline:
        yield f"- Deadline: {plan.goal.deadline}"
    yield f"- Budget: {shared_budget(breakdown.budget)}"
    yield from (f"- {_text(fact)}" for fact in plan.goal.facts)
    yield "\n### Tasks\n"
    for child in children:
        after = f" (after {', '.join(f'`{name}`' for name in child.after)})" if child.after else ""
        yield f"- [ ] `{child.child_id}`{after}: {_text(child.outcome)}"
        yield from (f"  - {_text(note)}" for note in plan.notes.get(child.child_id, ()))
        yield from (f"  - [ ] {_text(check)}" for check in child.acceptance)
    yield from ("", "```mermaid", "flowchart TD", *_graph(children), "```")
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
