"""A plan in the terminal, for `propose` and `preview`."""

import re
from collections.abc import Sequence

from fetcher.output.terminal import Layout, Page, count
from policies.plans.breakdowns import in_order
from policies.plans.records import Budget
from policies.plans.shaping import Plan

_MOST_LINES = 8
_LONG_COMMAND = re.compile("`((?:(?<=Run `)|(?=freshness |scores ))[^`]{41,})`")
_QUOTED = re.compile("'[^']*'")
_UNBROKEN = "\N{NO-BREAK SPACE}"


def text_of(page: Page) -> str:
    return str(page).replace(_UNBROKEN, " ")


def shared_budget(budget: Budget) -> str:
    return (
        f"{count(budget.max_total_minutes, 'minute')} and "
        f"{count(budget.max_retries, 'retry', 'retries')}, shared by at most "
        f"{count(budget.max_children, 'child', 'children')}"
    )


def plan_page(plan: Plan, layout: Layout) -> Page:
    """Its pattern is shown only with --all. Print it with `text_of`, which restores spaces."""
    page, breakdown = Page(layout), plan.breakdown
    page.heading(plan.goal.outcome)
    explains = layout.show_all
    page.fields(
        [
            ("Attempt", f"{breakdown.alternative} ({breakdown.pattern_id})" if explains else None),
            ("Why", breakdown.why_this_shape if explains else plan.why),
            ("Deadline", plan.goal.deadline),
            ("Budget", shared_budget(breakdown.budget) if explains else None),
        ]
    )
    bullets(page, plan.goal.facts, quotes_upstream=True)
    for number, child in enumerate(in_order(breakdown), 1):
        after = f", after {', '.join(child.after)}" if child.after else ""
        page.heading(f"{number}. {child.child_id}{after}", "cyan")
        page.text(child.outcome, indent=2)
        bullets(page, plan.notes.get(child.child_id, ()))
        bullets(page, child.acceptance, "[ ]")
    if explains:
        page.heading("STOP RULES")
        bullets(page, breakdown.stop_rules)
    return page


def bullets(
    page: Page, lines: Sequence[str], mark: str = "-", quotes_upstream: bool = False
) -> None:
    """What upstream wrote is never set out as a command."""
    shown = lines if page.layout.show_all else lines[:_MOST_LINES]
    for line in shown:
        # A long command goes below its sentence: wrapped as prose, it could not be copied.
        commands = [] if quotes_upstream else _LONG_COMMAND.findall(line)
        prose = _LONG_COMMAND.sub(_placeholder, line) if commands else line
        page.text(f"{mark} {prose}", indent=2, hang=len(mark) + 1)
        for command in commands:
            page.command("  " + _QUOTED.sub(lambda word: word[0].replace(" ", _UNBROKEN), command))
    if len(shown) < len(lines):
        page.text(f"and {len(lines) - len(shown):,} more; --all lists them", indent=2)


def _placeholder(command: re.Match[str]) -> str:
    before = command.string[: command.start()]
    return "This command" if before[-2:] in ("", ". ") else "this command"
