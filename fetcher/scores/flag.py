"""`scores flag`: the staleness policy applied to recorded scores. It writes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from fetcher.base.errors import Blocked
from fetcher.ledger import Check, Ledger
from fetcher.run.context import Context, Unknown
from fetcher.scores import state
from fetcher.scores.board_history import BoardHistory
from fetcher.scores.flagged_score import CurrentVersions, FlaggedScore, flag_recorded
from fetcher.scores.report import ScoreReport
from fetcher.scores.state import BOARD, RELATIONS, BoardState, Recorded, Situated
from fetcher.scores.watched_boards import Board, WatchedBoards, watched_boards
from policies.scores import worked_example
from policies.scores.comparability import is_stated
from policies.scores.marks import mean
from policies.scores.relations import our_values
from policies.scores.staleness import judge_score


def reproduce_worked_example() -> None:
    if wrong := worked_example.not_reproduced():
        raise Blocked(
            f"the staleness policy does not reproduce its worked example "
            f"({', '.join(wrong)}), so its flags cannot be trusted; reinstall Freshness"
        )


def flag(context: Context, since: date = date.max) -> ScoreReport:
    """The recorded scores with their verdicts, as of the context's date."""
    reproduce_worked_example()
    watched = watched_boards(context)
    with Ledger.open(context.root) as ledger:
        return flag_boards(context, watched, ledger, deferred={}, since=since)


def flag_boards(
    context: Context,
    watched: WatchedBoards,
    ledger: Ledger,
    deferred: Mapping[str, str],
    since: date = date.max,
) -> ScoreReport:
    """A shift of a whole board is reported until its earlier numbers are stale, or from `since`."""
    max_age = min(
        context.settings.scores.policy.max_age("leaderboard"), (context.as_of - date.min).days
    )
    start = min(since, context.as_of - timedelta(max_age))
    warnings: list[Unknown] = []
    quiet = []
    scores: list[FlaggedScore] = []
    unread = list(watched.unmatched)
    current = CurrentVersions(context, ledger)
    unreachable = {}
    has_failed_preset = False
    with ledger.snapshot():
        for board in watched.boards:
            check = ledger.last_check(BOARD, board.name, context.as_of, BoardState)
            recorded = {
                name: each
                for name, each in state.recorded_scores(ledger, check).items()
                if board.covers(each.observation.claim)
            }
            upstreams = check.version.value.upstreams if check else {}
            scores += flag_recorded(context, recorded, current, board, upstreams)
            history = BoardHistory(ledger, board, recorded, context.as_of)
            warnings += history.shifts(start)
            quiet.append(history.quiet(check))
            unread += _unread(board, check, recorded, deferred.get(board.name))
            if board.name not in deferred and check and (problem := check.version.value.problem):
                unreachable[board.name] = problem
                has_failed_preset |= any(table.preset for table in board.tables)
        results = _with_setup_required_by_boards(_judged_results(context, ledger, current), scores)
        scores += _with_hosted_models(context, results)
        scores = list(_with_runs_and_relations(context, ledger, scores))
    return ScoreReport(
        as_of=context.as_of,
        scores=tuple(scores),
        unread=(*unread, *dict.fromkeys(current.unknowns)),
        warnings=tuple(warnings),
        quiet_boards=tuple(filter(None, quiet)),
        definitions=context.settings.benchmark,
        unreachable=unreachable,
        has_failed_preset=has_failed_preset,
    )


def _unread(
    board: Board,
    check: Check[BoardState] | None,
    recorded: dict[str, Recorded],
    why_deferred: str | None,
) -> list[Unknown]:
    if why_deferred is not None:
        return [Unknown(board.name, f"deferred: {why_deferred}", "deferred")]
    if check is None:
        return [Unknown(board.name, "never read; run `scores refresh`", "missing")]
    last = check.version.value
    if last.problem:
        return [Unknown(board.name, f"source_unreachable: {last.problem}", "unreachable")]
    rows = (Unknown(board.name, problem, "missing") for problem in last.unreadable)
    return [*_watched_without_a_score(board, recorded), *rows]


def _watched_without_a_score(board: Board, recorded: dict[str, Recorded]) -> list[Unknown]:
    claims = [each.observation.claim for each in recorded.values()]
    unknowns = []
    for interest in board.interests:
        found = {claim.subject.name for claim in claims if interest.covers(claim)}
        reason = f"no row of {board.name} has given a score for exactly this name"
        unknowns += [Unknown(name, reason) for name in interest.subjects if name not in found]
        if not (found or interest.subjects):
            metric = interest.table.benchmark.metric
            reason = f"no score of {metric!r} is recorded; run `scores refresh`"
            unknowns.append(Unknown(board.name, reason))
    return list(dict.fromkeys(unknowns))


def _judged_results(
    context: Context, ledger: Ledger, current: CurrentVersions
) -> Iterator[FlaggedScore]:
    by_source: dict[str, dict[str, Recorded]] = defaultdict(dict)
    for name, each in state.recorded_results(ledger, context.as_of).items():
        by_source[each.observation.leaderboard][name] = each
    for _, results in sorted(by_source.items()):
        yield from flag_recorded(context, results, current)


def _with_setup_required_by_boards(
    results: Iterable[FlaggedScore], of_boards: Sequence[FlaggedScore]
) -> list[FlaggedScore]:
    """A result of a board's benchmark and metric needs the setup that the board's rows need."""

    def measure(recorded: Recorded) -> tuple[str, str]:
        benchmark = recorded.observation.claim.benchmark
        return benchmark.name.casefold(), benchmark.metric.casefold()

    required = {measure(e.recorded): e.recorded.required_setup for e in of_boards if e.recorded}
    return [
        replace(each, recorded=replace(own, required_setup=required.get(measure(own))))
        if (own := each.recorded) and own.required_setup is None
        else each
        for each in results
    ]


def _with_hosted_models(
    context: Context, results: Iterable[FlaggedScore]
) -> Iterator[FlaggedScore]:
    """The hardware behind a provider's API cannot be known, so it is not asked for."""
    for each in results:
        own = each.recorded
        if own and own.required_setup is None and not is_stated(each.facts.hardware):
            from fetcher.models.providers import providers_of

            served = providers_of(context.settings).resolve(own.observation.claim.subject.name)
            each = replace(each, is_of_hosted_model=bool(served))
        yield each


def _with_runs_and_relations(
    context: Context, ledger: Ledger, scores: Sequence[FlaggedScore]
) -> Iterator[FlaggedScore]:
    ours: dict[tuple[str, str], list[Recorded]] = defaultdict(list)
    for each in scores:
        if each.recorded and (entry := each.recorded.entry).is_ours:
            ours[entry.topic].append(each.recorded)
    situated = set(ledger.names(RELATIONS))
    for each in scores:
        # A watch list selects among the boards, though our runs still bear on what it selects.
        if not (recorded := each.recorded) or (recorded.is_result and context.watch_file):
            continue
        entry = recorded.entry
        runs = [(e.observed_at, n) for e in ours[entry.topic] for n in our_values(entry, e.entry)]
        if runs:
            runs.sort(reverse=True)
            facts = replace(each.facts, our_value=mean([value for _, value in runs]))
            verdict = judge_score(facts, context.as_of, context.settings.scores.policy)
            each = replace(each, facts=facts, verdict=verdict, our_runs=tuple(runs))
        if entry.id in situated:
            check = ledger.last_check(RELATIONS, entry.id, context.as_of, Situated)
            if check and (found := check.version.value).version == recorded.version:
                each = replace(each, recorded=replace(recorded, relations=found.relations))
        yield each
