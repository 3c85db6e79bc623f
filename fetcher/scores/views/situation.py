"""`scores situate` as text."""

from fetcher.output.terminal import Layout, Page
from fetcher.scores.situate import Situation
from fetcher.scores.views.score_words import benchmark_title
from policies.scores.observations import spelt
from policies.scores.relations import Entry

_COLOURS = {"contradicts": "red", "corroborates": "green"}


def render(result: Situation, layout: Layout) -> str:
    page, claim = Page(layout), result.score.claim
    page.heading(f"{claim.subject.name} on {benchmark_title(claim)}, as of {result.as_of}")
    page.text(_described(result.score), indent=2, hang=2)
    for kind, colour in _COLOURS.items():
        if group := [(other, it) for other, it in result.related if it.type == kind]:
            page.heading(f"{kind.upper()} ({len(group):,})", colour)
        for other, relation in group:
            page.text(_described(other), indent=2, hang=2)
            page.text(f"{relation.note}.", indent=4)
    if result.stopped:
        page.heading(f"NOT COMPARABLE ({len(result.stopped):,})", "magenta")
    for other, obstacles in result.stopped:
        page.text(_described(other), indent=2, hang=2)
        for obstacle in obstacles:
            page.text(str(obstacle), indent=4, hang=2)
    if not (result.related or result.stopped):
        page.gap()
        page.text("No other score of this benchmark and subject is recorded.")
    elif _is_unsettled(result):
        page.gap()
        page.text("To settle it on this machine: `scores marks`, then `scores compare`.")
    return str(page)


def _is_unsettled(result: Situation) -> bool:
    """Two scores contradict each other, and no run of ours bears on them."""
    compared = [result.score, *(other for other, _ in result.related)]
    is_contradicted = any(relation.type == "contradicts" for _, relation in result.related)
    return is_contradicted and not any(each.is_ours for each in compared)


def _described(entry: Entry) -> str:
    claim = entry.claim
    return f"{entry.ref}  {spelt(claim.value, claim.unit)}  {claim.reported_by}, {claim.source.ref}"
