"""`freshness replacements`, as text and as JSON."""

from urllib.parse import unquote

from fetcher.items.candidate_cards import Card, PassedOver
from fetcher.items.replacements import Proposals
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count, places, spent


def render(proposals: Proposals, layout: Layout) -> str:
    page = Page(layout)
    candidates = count(len(proposals.cards), "candidate")
    page.heading(f"Replacements as of {proposals.as_of}: {candidates}{spent(proposals.fetches)}")
    for card in proposals.cards:
        _card(page, card)
    if proposals.unknowns:
        page.heading(f"COULD NOT TELL ({len(proposals.unknowns):,})", "magenta")
    for unknown in proposals.unknowns:
        page.text(f"{unquote(unknown.item)}: {unknown.reason}", indent=2, hang=2)
    page.gap()
    if proposals.unnamed:
        names = ", ".join(map(unquote, proposals.unnamed))
        page.text(f"Deprecated, with no replacement named: {names}", hang=2)
    elif not (proposals.cards or proposals.unknowns):
        page.text("No recorded notice names a replacement.")
    return str(page).rstrip("\n") + "\n"


def _card(page: Page, card: Card) -> None:
    page.heading(f"{unquote(card.replaces)} -> {card.name}", "cyan")
    verified = "read at that revision" if card.license_verified else "not verified"
    page.fields(
        [
            *(("Passed over", _why_passed_over(each)) for each in card.passed_over),
            ("Goes with", card.needs),
            ("URL", card.url),
            ("Revision", card.revision),
            ("Licence", f"{card.license or 'unknown'} ({verified})"),
            *(("Limit", limit) for limit in card.known_limits),
            *(
                (c.result.capitalize(), f"{c.constraint}: {c.detail}")
                for c in card.hard_constraints
            ),
            *(("Source", f"{each.url} ({each.retrieved_at[:10]})") for each in card.sources),
        ]
    )
    page.text(f"-> {_proposal(card)}", indent=2, hang=3)


def _why_passed_over(step: PassedOver) -> str:
    why = f"ends on {step.ends_on}" if step.ends_on else "is deprecated too"
    return f"{step.name}, which {why}"


def _proposal(card: Card) -> str:
    if not (trial := card.trial):
        return f"No trial: {card.no_trial_because}."
    first = f"Settle {', '.join(trial.settle_first)}; then trial" if trial.settle_first else "Trial"
    deadline = f" The old one's end: {trial.finish_by}." if trial.finish_by else ""
    return f"{first} {card.name} on the same inputs, at {places(trial.used_in)}.{deadline}"


def as_json(result: Proposals) -> str:
    return document(
        result.as_of,
        fetches=result.fetches,
        candidates=result.cards,
        without_replacement=result.unnamed,
        unknowns=result.unknowns,
    )
