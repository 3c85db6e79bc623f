"""`scores flag`: the staleness policy applied to recorded scores. It writes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.errors import Blocked
from fetcher.base.validation import convert, read_json
from fetcher.ledger import Ledger
from fetcher.run.context import Context, Unknown, guard_since
from fetcher.run.window import Window
from fetcher.scores import state
from fetcher.scores.board_history import BoardHistory
from fetcher.scores.flagged_score import CurrentVersions, FlaggedScore, judged
from fetcher.scores.state import BOARD, RELATIONS, BoardState, Recorded, Situated
from fetcher.scores.watched_boards import Board, WatchedBoards, watched_boards
from fetcher.settings import FILE_NAME
from fetcher.settings.file import Ratio
from fetcher.web.options import Fetches
from policies.base.records import Count
from policies.items.coverage import UnknownKind
from policies.scores import ranking, worked_example
from policies.scores.comparability import is_stated
from policies.scores.marks import mean
from policies.scores.moves import Move, QuietBoard, moves
from policies.scores.observations import Change, ScoreObservation, change_in_words
from policies.scores.records import Benchmark, Reporter
from policies.scores.relations import our_values
from policies.scores.staleness import ScoreFacts, judge_score


class ScoreReport(Struct, frozen=True, kw_only=True):
    as_of: date
    scores: tuple[FlaggedScore, ...]
    unread: tuple[Unknown, ...] = ()  # these make the run incomplete
    warnings: tuple[Unknown, ...] = ()  # these do not
    changes: Mapping[str, Change] | None = None
    fetches: Fetches | None = None
    fetches_to_finish: int = 0  # a cap under which the same command would defer nothing
    definitions: tuple[Benchmark, ...] = ()
    since: date | None = None
    ranked_among: tuple[FlaggedScore, ...] = ()  # all scores, where `scores` has only the changed
    window: Window | None = None
    unreachable: Mapping[str, str] = field(default_factory=dict)  # a board -> why it was not read
    has_failed_preset: bool = False
    moves: tuple[Move, ...] | None = None  # None: there is no earlier reading to compare with
    quiet_boards: tuple[QuietBoard, ...] = ()

    @property
    def listed(self) -> dict[str, ScoreObservation]:
        recorded = (each.recorded for each in self.ranked_among or self.scores if each.recorded)
        return {each.observation.id: each.observation for each in recorded if not each.missing}

    @property
    def ranks(self) -> dict[str, ranking.Rank]:
        return ranking.ranks(self.listed.values(), self.definitions)

    def with_moves(self, before: Mapping[str, ScoreObservation]) -> "ScoreReport":
        """`before` holds the rows that were listed. Those no longer watched have not vanished."""
        watched = {each.facts.id for each in self.ranked_among or self.scores}
        before = {name: each for name, each in before.items() if name in watched}
        found = moves(before, self.listed, self.definitions)
        return replace(self, moves=tuple(found)) if before else self

    def ranked_groups(self) -> list[list[tuple[ranking.Rank, FlaggedScore]]]:
        """Scores that have another to compare with: the largest group first, each best first."""
        ranks, groups = self.ranks, defaultdict(list)
        for each in self.scores:
            if (rank := ranks.get(each.facts.id)) and rank.of > 1:
                groups[rank.group].append((rank, each))
        by_size = sorted(groups.values(), key=len, reverse=True)
        return [sorted(group, key=lambda pair: pair[0].position) for group in by_size]

    @property
    def findings(self) -> set[str]:
        """The names that `--fail-on` can ask for, and that hold here."""
        found: set[str] = {n for s in self.scores for n in (s.verdict.status, *s.verdict.flags)}
        return found | {"incomplete"} if self.unread else found


class _Policy(Struct):
    max_age_days: dict[Reporter, Count] = field(default_factory=dict)
    contradiction_tolerance_ratio: Ratio | None = None


class _Expected(Struct):
    flags: set[str]
    status: str


class _FactsFile(Struct):
    scores: list[ScoreFacts]
    as_of: date | None = None
    policy: _Policy = field(default_factory=_Policy)
    expected: dict[str, _Expected] = field(default_factory=dict)


def incomplete_if_empty(report: ScoreReport) -> ScoreReport:
    """A run in the wrong folder, or with a lost ledger, must not pass."""
    if report.scores or report.ranked_among or report.unread:
        return report
    reason = "nothing is watched; add a [[leaderboard]], or run `scores import`"
    return replace(report, unread=(Unknown(FILE_NAME, reason, "nothing_watched"),))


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
    """A move of a whole board is told until its earlier numbers are stale, and from `since`."""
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
            scores += judged(context, recorded, current, board, upstreams)
            history = BoardHistory(ledger, board, recorded, context.as_of)
            warnings += history.shifts(start)
            quiet.append(history.quiet(check))
            kind: UnknownKind = "missing"
            if board.name in deferred:
                kind, problems = "deferred", [f"deferred: {deferred[board.name]}"]
            elif check is None:
                problems = ["never read; run `scores refresh`"]
            elif (last := check.version.value).problem:
                kind, problems = "unreachable", [f"source_unreachable: {last.problem}"]
                unreachable[board.name] = last.problem
                has_failed_preset |= any(table.preset for table in board.tables)
            else:
                problems = list(last.unreadable)
                unread += _watched_without_a_score(board, recorded)
            unread += [Unknown(board.name, problem, kind) for problem in problems]
        results = _required_as_on_boards(_judged_results(context, ledger, current), scores)
        scores += _with_hosted_models(context, results)
        scores = list(_related(context, ledger, scores))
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
        yield from judged(context, results, current)


def _required_as_on_boards(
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
    """Nobody can name the hardware behind a provider's API, so nobody is asked to."""
    for each in results:
        own = each.recorded
        if own and own.required_setup is None and not is_stated(each.facts.hardware):
            from fetcher.models.providers import providers_of

            served = providers_of(context.settings).resolve(own.observation.claim.subject.name)
            each = replace(each, is_of_hosted_model=bool(served))
        yield each


def _related(
    context: Context, ledger: Ledger, scores: Sequence[FlaggedScore]
) -> Iterator[FlaggedScore]:
    """Each score with our own runs of it, and with the relations that were recorded."""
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


def flag_since(context: Context, since: date) -> ScoreReport:
    guard_since(context, since)
    earlier, now = flag(replace(context, as_of=since)), flag(context, since)
    then = {each.facts.id: each for each in earlier.scores}
    compared = (
        replace(new, changes=tuple(_changes(then.get(new.facts.id), new))) for new in now.scores
    )
    changed = tuple(each for each in compared if each.changes)
    return replace(now, since=since, scores=changed, ranked_among=now.scores).with_moves(
        earlier.listed
    )


def _changes(old: FlaggedScore | None, new: FlaggedScore) -> Iterator[str]:
    if not (old and old.recorded and new.recorded):
        yield "new"
        return
    before, after = old.recorded, new.recorded
    if before.version != after.version:
        yield change_in_words(before.observation.claim, after.observation.claim, "->")
    if before.missing != after.missing:
        yield "left the board" if after.missing else "back on the board"
    if old.verdict.status != new.verdict.status:
        yield f"{old.verdict.status} -> {new.verdict.status}"
    yield from (f"new: {flag}" for flag in new.verdict.flags if flag not in old.verdict.flags)
    yield from (f"gone: {flag}" for flag in old.verdict.flags if flag not in new.verdict.flags)
    if new.retirement and new.retirement.has_ended != (old.retirement and old.retirement.has_ended):
        yield f"its model is {'retired' if new.retirement.has_ended else 'retiring'}"


def flag_facts(context: Context, path: Path, as_of: date | None) -> ScoreReport:
    """The file's own date and policy hold, unless `as_of` is given or the file is silent."""
    reproduce_worked_example()
    data = read_json(path)
    is_wrapped = isinstance(data, dict) and "scores" not in data and "value" in data
    file = convert(data["value"] if is_wrapped else data, _FactsFile, str(path))
    as_of = as_of or file.as_of or context.as_of
    ours, ratio = context.settings.scores.policy, file.policy.contradiction_tolerance_ratio
    policy = replace(ours, max_age_days={**ours.max_age_days, **file.policy.max_age_days})
    if ratio is not None:
        policy = replace(policy, contradiction_tolerance_ratio=ratio)
    scores = tuple(FlaggedScore(facts, judge_score(facts, as_of, policy)) for facts in file.scores)
    mismatches = [
        Unknown(each.facts.id, f"the file expects {expected.status}, with {sorted(expected.flags)}")
        for each in scores
        if (expected := file.expected.get(each.facts.id))
        and expected != _Expected(set(each.verdict.flags), each.verdict.status)
    ]
    return ScoreReport(as_of=as_of, scores=scores, warnings=tuple(mismatches))
