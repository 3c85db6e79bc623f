"""`freshness replacements` as a table, as JSON and as receipts."""

from urllib.parse import unquote

from fetcher.items.candidate_cards import Card, PassedOver, Trial
from fetcher.items.receipts import unknowns_of
from fetcher.items.replacements import KIND, Proposals
from fetcher.items.scan import scan
from fetcher.ledger import Ledger
from fetcher.output.as_json import document
from fetcher.output.tasks import command, task_unknowns
from fetcher.output.terminal import Layout, Page, count, places, spent
from fetcher.run.context import Context
from policies.items.acceptance import trials_proposed
from policies.receipts.envelope import Artifact, FollowUp, Task, artifact, judgment, match_templates
from policies.receipts.tasks import Part, split

_LIMITS = {"candidates": 10}


def as_table(proposals: Proposals, layout: Layout) -> str:
    page = Page(layout)
    candidates = count(len(proposals.cards), "candidate")
    page.heading(f"Replacements as of {proposals.as_of}: {candidates}{spent(proposals.fetches)}")
    for card in proposals.cards:
        _card(page, card)
    unknowns = [f"{unquote(each.item)}: {each.reason}" for each in proposals.unknowns]
    page.section(f"COULD NOT TELL ({len(unknowns):,})", unknowns, "magenta")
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


def as_receipt(context: Context, result: Proposals) -> list[Task]:
    with Ledger.open(context.root) as ledger:
        last = {
            e.replaces: ledger.last_check(KIND, e.replaces, result.as_of, Card)
            for e in result.cards
        }
    versions = {name: check.version.number for name, check in last.items() if check}
    # A notice may stand wherever the recorded checks are not whole.
    told = {each.item for each in result.unknowns}
    unknowns = task_unknowns(result.unknowns)
    for each in scan(context).items:
        if each.is_incomplete and each.item.id not in told:
            unknowns += unknowns_of(context, each)
    unnamed = f" Deprecated with none named: {', '.join(result.unnamed)}." * bool(result.unnamed)

    def task_of(cards: list[Card]) -> Task:
        artifacts = [
            artifact("candidates", KIND, e.replaces, e, versions[e.replaces]) for e in cards
        ]
        trials = [
            _run_trial(context, card.trial, printed)
            for card, printed in zip(cards, artifacts, strict=True)
            if card.trial
        ]
        return Task(
            ready_outcome="replacements_proposed",
            summary=f"Candidates: {len(cards)}. Worth a trial: {len(trials)}.{unnamed}",
            artifacts=tuple(artifacts),
            checks=(
                match_templates("cards-match-template", artifacts, candidates=Card),
                trials_proposed(artifacts, trials),
                judgment("fit"),
            ),
            follow_ups=tuple(trials),
            no_change_reason="" if result.cards else "No recorded notice names a replacement.",
        )

    parts = (Part(card, [("candidates", card.replaces)]) for card in result.cards)
    return split(parts, _LIMITS, task_of, unknowns)


def _run_trial(context: Context, trial: Trial, card: Artifact) -> FollowUp:
    deadline = f" by {trial.finish_by}" if trial.finish_by else ""
    unsettled = f" Settle first: {', '.join(trial.settle_first)}." if trial.settle_first else ""
    return FollowUp(
        kind="verb.benchmark_harness",
        template_id=trial.verb,
        title=f"Try {trial.candidate} in place of {trial.baseline}",
        outcome=f"Run `{command(context, 'freshness', 'plan', 'propose', trial.baseline)}` for "
        f"the steps, and compare the two on the same work{deadline}.",
        why=f"Upstream names it, and it fails no constraint of the profile.{unsettled}",
        input_refs=(card.ref,),
        priority=1 if trial.finish_by else 2,
    )
