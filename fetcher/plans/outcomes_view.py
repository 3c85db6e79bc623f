"""`freshness plan patterns`, `compare` and `record`, as text."""

from collections.abc import Sequence

from fetcher.output.terminal import Layout, Page, count
from fetcher.plans.compare import Ranking
from fetcher.plans.record import Recording
from fetcher.plans.uses import Library
from policies.plans import success
from policies.plans.comparison import TIE
from policies.plans.records import Use
from policies.plans.traits import MEANING


def patterns(library: Library, layout: Layout) -> str:
    page = Page(layout)
    page.text(f"Patterns as of {library.as_of}")
    for each in library.standings:
        pattern = each.pattern
        page.heading(pattern.id, "cyan")
        page.text(pattern.summary, indent=2)
        stages = (s.name + ("" if s.runs == "1" else f" x {s.runs}") for s in pattern.stages)
        ranked = f"rank {each.rank}: {_tally(each.uses)} (version {each.version})"
        page.fields(
            [
                ("Stages", " -> ".join(stages)),
                *(("Use when", f"{MEANING[trait]} ({trait})") for trait in pattern.use_when),
                *(("Not when", f"{MEANING[trait]} ({trait})") for trait in pattern.avoid_when),
                ("Record", ranked if each.uses else "unranked: no use yet"),
            ]
        )
    return str(page)


def ranking(result: Ranking, layout: Layout) -> str:
    page, comparison = Page(layout), result.comparison
    verdict = "A tie" if comparison.winner == TIE else f"Attempt {comparison.winner} did best"
    so_far = " so far" if result.unknowns else ""
    page.heading(f"{verdict}{so_far} on {result.attempts[0].breakdown.goal_ref}")
    rows = [
        (
            each.attempt,
            "passed" if each.acceptance_passed else "not passed",
            f"{each.children_succeeded} of {each.children_total}",
            *("unknown" if n is None else f"{n:.15g}" for n in (each.minutes, each.cost_usd)),
        )
        for each in comparison.results
    ]
    page.columns([("Attempt", "Acceptance", "Succeeded", "Minutes", "USD"), *rows])
    page.gap()
    page.text(comparison.reason)
    for each in result.unknowns:
        page.text(f"Attempt {each.item}: {each.reason}.", colour="yellow")
    return str(page)


def recording(result: Recording, layout: Layout) -> str:
    page = Page(layout)
    for each in result.entries:
        use = each.use
        done = "Already recorded" if each.expected is None else "Recorded"
        page.heading(f"{done}: a use of {use.pattern_id} ({use.task_family}), {use.outcome}")
        page.text(f"Its record is at version {each.version}: {_tally(each.all_uses)}.", indent=2)
    for unknown in result.unknowns:
        page.heading(f"Not recorded: attempt {unknown.item}", "yellow")
        page.text(unknown.reason, indent=2)
    return str(page)


def _tally(uses: Sequence[Use]) -> str:
    return f"{success.counts(uses)['successes']} of {count(len(uses), 'use')} succeeded"
