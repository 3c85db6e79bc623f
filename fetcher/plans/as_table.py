"""A proposed or previewed plan, as text."""

import re
from collections.abc import Sequence

from fetcher.output.terminal import Layout, Page, count
from fetcher.plans.preview import Preview
from fetcher.plans.propose import Proposal
from policies.plans.breakdowns import in_order
from policies.plans.records import Budget
from policies.plans.shaping import Plan

_MOST_LINES = 8
_LONG_COMMAND = re.compile("`((?=freshness |scores )[^`]{41,})`")
_QUOTED = re.compile("'[^']*'")
_UNBROKEN = "\N{NO-BREAK SPACE}"


def proposal(result: Proposal, layout: Layout) -> str:
    page = _page(result.plan, layout)
    if result.unknowns:
        page.heading("COULD NOT TELL", "yellow")
        _bullets(page, [f"{each.item}: {each.reason}" for each in result.unknowns])
    page.gap()
    if result.task.outcome == "no_change":
        page.text("It needs no breakdown (no_change). You can still preview and record this plan.")
    pattern = result.plan.breakdown.pattern_id
    for letter, other in result.alternatives.items():
        if other != pattern:
            page.text(f"`--alternative {letter}` gives {other}, whose use_when applies.")
    page.text("Save it with `--format json --output FILE`, for `freshness plan preview FILE`.")
    return str(page).replace(_UNBROKEN, " ")


def preview(result: Preview, layout: Layout) -> str:
    page = _page(result.plan, layout)
    page.gap()
    page.text(
        "Nothing is enqueued (enqueued: false). `--format markdown` gives a checklist for a "
        "ticket, and `--format outcomes` a file in which to report what happened."
    )
    return str(page).replace(_UNBROKEN, " ")


def shared_budget(budget: Budget) -> str:
    return (
        f"{count(budget.max_total_minutes, 'minute')} and "
        f"{count(budget.max_retries, 'retry', 'retries')}, shared by at most "
        f"{count(budget.max_children, 'child', 'children')}"
    )


def _page(plan: Plan, layout: Layout) -> Page:
    page, breakdown = Page(layout), plan.breakdown
    page.heading(plan.goal.outcome)
    page.fields(
        [
            ("Attempt", f"{breakdown.alternative} ({breakdown.pattern_id})"),
            ("Why", breakdown.why_this_shape),
            ("Deadline", plan.goal.deadline),
            ("Budget", shared_budget(breakdown.budget)),
        ]
    )
    _bullets(page, plan.goal.facts)
    for number, child in enumerate(in_order(breakdown), 1):
        after = f", after {', '.join(child.after)}" if child.after else ""
        page.heading(f"{number}. {child.child_id}{after}", "cyan")
        page.text(child.outcome, indent=2)
        _bullets(page, plan.notes.get(child.child_id, ()))
        _bullets(page, child.acceptance, "[ ]")
    page.heading("STOP RULES")
    _bullets(page, breakdown.stop_rules)
    return page


def _bullets(page: Page, lines: Sequence[str], mark: str = "-") -> None:
    shown = lines if page.layout.show_all else lines[:_MOST_LINES]
    for line in shown:
        # A long command goes below its sentence: wrapped as prose, it could not be copied.
        prose = _LONG_COMMAND.sub(_in_its_place, line)
        page.text(f"{mark} {prose}", indent=2, hang=len(mark) + 1)
        for command in _LONG_COMMAND.findall(line):
            page.command("  " + _QUOTED.sub(lambda word: word[0].replace(" ", _UNBROKEN), command))
    if len(shown) < len(lines):
        page.text(f"and {len(lines) - len(shown):,} more; --all lists them", indent=2)


def _in_its_place(command: re.Match[str]) -> str:
    before = command.string[: command.start()]
    return "This command" if before[-2:] in ("", ". ") else "this command"
