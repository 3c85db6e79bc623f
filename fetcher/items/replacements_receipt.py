"""The receipts of propose-replacements."""

from fetcher.items.candidate_cards import Card, Trial
from fetcher.items.item_receipts import unknowns_of
from fetcher.items.replacements import KIND, Proposals
from fetcher.items.scan import scan
from fetcher.ledger import Ledger
from fetcher.output.tasks import command, task_unknowns
from fetcher.run.context import Context
from policies.items.acceptance import trials_proposed
from policies.receipts.envelope import Artifact, FollowUp, Task, artifact, judgment, match_templates
from policies.receipts.tasks import Part, split

_LIMITS = {"candidates": 10}


def proposed(context: Context, result: Proposals) -> list[Task]:
    with Ledger.open(context.root) as ledger:
        last = {
            e.replaces: ledger.last_check(KIND, e.replaces, result.as_of, Card)
            for e in result.cards
        }
    versions = {name: check.version.number for name, check in last.items() if check}
    # A notice may stand wherever the recorded checks are not whole.
    recorded = scan(context)
    told = {each.item for each in result.unknowns}
    unknowns = task_unknowns(result.unknowns)
    for each in recorded.items:
        unknowns += (
            unknowns_of(context, each) if each.is_incomplete and each.item.id not in told else []
        )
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
