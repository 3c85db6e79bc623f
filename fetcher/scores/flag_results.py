"""The part of flag-stale that no board gives: imported scores, our runs, and relations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.run.context import Context
from fetcher.scores.board_state import Recorded
from fetcher.scores.current_versions import CurrentVersions
from fetcher.scores.flagged_score import FlaggedScore, judged
from fetcher.scores.result_state import RELATIONS, Situated, recorded_results
from policies.scores.relations import Entry, our_value
from policies.scores.staleness import judge_score


def judged_results(
    context: Context, ledger: Ledger, current: CurrentVersions
) -> Iterator[FlaggedScore]:
    by_source: dict[str, dict[str, Recorded]] = defaultdict(dict)
    for name, each in recorded_results(ledger, context.as_of).items():
        by_source[each.record.observation.leaderboard][name] = each
    for _, results in sorted(by_source.items()):
        yield from judged(context, results, current)


def related(
    context: Context, ledger: Ledger, scores: Sequence[FlaggedScore]
) -> Iterator[FlaggedScore]:
    """Each score with our own value for it, and with the relations that were recorded."""
    ours: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for each in scores:
        if each.recorded and (entry := each.recorded.entry).is_ours:
            ours[entry.topic].append(entry)
    situated = set(ledger.names(RELATIONS))
    for each in scores:
        # A watch list selects among the boards, though our runs still bear on what it selects.
        if not (recorded := each.recorded) or (recorded.is_result and context.watch_file):
            continue
        entry = recorded.entry
        if (value := our_value(entry, ours.get(entry.topic, ()))) is not None:
            facts = replace(each.facts, our_value=value)
            verdict = judge_score(facts, context.as_of, context.settings.scores.policy)
            each = replace(each, facts=facts, verdict=verdict)
        if entry.id in situated:
            check = ledger.last_check(RELATIONS, entry.id, context.as_of, Situated)
            if check and (found := check.version.value).version == recorded.version:
                each = replace(each, recorded=replace(recorded, relations=found.relations))
        yield each
