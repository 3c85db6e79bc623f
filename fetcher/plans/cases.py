"""Recorded checks and scores, as the facts from which a goal is made."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from fetcher.items import registry, replacements
from fetcher.items.candidate_cards import Card
from fetcher.items.candidate_items import candidate_for
from fetcher.items.scan import ScannedItem
from fetcher.items.watched_items import Watched
from fetcher.ledger import Ledger
from fetcher.scores.flag import ScoreReport
from policies.plans.goals import Commands
from policies.plans.item_cases import ItemCase, Successor
from policies.plans.score_goals import ScoreCase


def item_cases(
    scanned: Iterable[ScannedItem], watched: Watched, ledger: Ledger, run: Commands
) -> list[ItemCase]:
    names = Counter(
        name
        for item in watched.items.values()
        for name in {item.identity.lower(), item.name.lower()}
    )
    return [_case(each, names[each.item.identity.lower()] > 1, ledger, run) for each in scanned]


def _case(scanned: ScannedItem, has_namesakes: bool, ledger: Ledger, run: Commands) -> ItemCase:
    (cost,) = registry.usual_costs([scanned.item])
    cited = {notice.content_sha256 for notice in scanned.verdict.notices}
    evidence = [each for each in scanned.evidence if not cited or each.content_sha256 in cited]
    return ItemCase(
        as_of=scanned.as_of,
        item=scanned.item,
        facts=scanned.facts,
        verdict=scanned.verdict,
        check=scanned.check,
        last_checked=scanned.last_checked,
        is_incomplete=scanned.is_incomplete,
        usual_fetches=cost if scanned.has_source else None,
        has_namesakes=has_namesakes,
        unknowns=scanned.unknowns,
        evidence=tuple(
            f"{each.url}, read {each.retrieved_at[:10]}, sha256 {each.content_sha256[:12]}"
            for each in evidence
        ),
        muted=tuple(dict.fromkeys(each.note for each in scanned.effect.muted)),
        tombstone=scanned.tombstone,
        successor=_successor(scanned, ledger),
        run=run,
    )


def _successor(scanned: ScannedItem, ledger: Ledger) -> Successor | None:
    """The one that a notice names or, if `replacements` has followed the chain, its end."""
    named = next((each.replacement for each in scanned.verdict.notices if each.replacement), None)
    if not named:
        return None
    check = ledger.last_check(replacements.KIND, scanned.item.id, scanned.as_of, Card)
    card = check.version.value if check else None
    if not card or named != next((each.name for each in card.passed_over), card.name):
        unread = "it has not been read, so run `freshness replacements` first"
        live = scanned.successor
        remarks = (*_needs(live.needs if live else None), unread)
        return replace(_named(scanned, live.name if live else named), remarks=remarks)
    held = card.hard_constraints
    was_read = card.no_trial_because != "it could not be read"
    return replace(
        _named(scanned, card.name),
        version=card.revision,
        unfit_because=card.no_trial_because if was_read else None,
        remarks=(
            *_needs(card.needs),
            *(f"{each.name} is passed over, as it is leaving too" for each in card.passed_over),
            *(f"{each.constraint}: {each.result} ({each.detail})" for each in held),
            *card.known_limits,
        ),
    )


def _needs(needs: str | None) -> list[str]:
    return [f"upstream names it together with {needs}"] if needs else []


def _named(scanned: ScannedItem, name: str) -> Successor:
    candidate = candidate_for(scanned.item, name)
    return Successor(name=name, identity=candidate.identity if candidate else None)


def score_cases(report: ScoreReport, run: Commands) -> dict[str, ScoreCase]:
    failed = (each for each in report.unread if each.reason.startswith("source_unreachable"))
    problems = {each.item: each.reason for each in failed}
    return {
        each.facts.id: ScoreCase(
            observation=recorded.record.observation,
            facts=each.facts,
            verdict=each.verdict,
            is_on_a_board=not recorded.is_result,
            is_missing=recorded.missing,
            superseded=recorded.record.why if recorded.record.supersedes else "",
            board_problem=problems.get(recorded.record.observation.leaderboard, ""),
            run=run,
        )
        for each in report.scores
        if (recorded := each.recorded)
    }
