"""A recorded score with its verdict, and the current versions that it is judged against."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache, cached_property
from types import MappingProxyType

from msgspec import Struct
from msgspec.structs import asdict, replace

from fetcher.items.item_state import KIND, ItemState
from fetcher.ledger import Ledger
from fetcher.run.context import Context, Unknown, only, resolve
from fetcher.scores.state import Recorded
from fetcher.scores.watched_boards import Board
from fetcher.settings.leaderboard import columns_in
from policies.items.facts import without_lapsed
from policies.items.item import Item
from policies.scores import definitions, observations
from policies.scores.comparability import UNKNOWN
from policies.scores.records import Claim, Score, ScoreFlag
from policies.scores.retirement import Retirement, Retirements
from policies.scores.staleness import ScoreFacts, ScoreVerdict, judge_score
from policies.versions.schemes import is_lower


class FlaggedScore(Struct, frozen=True):
    facts: ScoreFacts
    verdict: ScoreVerdict
    recorded: Recorded | None = None  # None for a score that was given as bare facts
    changes: tuple[str, ...] = ()
    our_runs: tuple[tuple[date, float], ...] = ()  # those that are comparable, newest first
    retirement: Retirement | None = None  # of its model
    is_of_hosted_model: bool = False  # only for a result whose required setup is not defined

    @property
    def needs_hardware(self) -> bool:
        return not (self.is_of_hosted_model or (self.recorded and self.recorded.entry.is_hosted))

    @property
    def flags_to_act_on(self) -> tuple[ScoreFlag, ...]:
        """An accuracy behind a hosted API stays `unverified`, but that calls for no action."""
        return tuple(f for f in self.verdict.flags if f != "missing_setup" or self.needs_hardware)

    @property
    def is_missing(self) -> bool:
        """Its row has left the board."""
        return bool(self.recorded and self.recorded.missing)

    @property
    def is_result(self) -> bool:
        """It was imported or run here, so no board lists it."""
        return bool(self.recorded and self.recorded.is_result)

    @property
    def score(self) -> Score | None:
        if not self.recorded:
            return None
        return Score(
            **asdict(self.recorded.observation.claim),
            status=self.verdict.status,
            checked_at=self.facts.observed_at.isoformat(),
        )


class CurrentVersions:
    """The newest versions of benchmarks and subjects. `otherwise` holds unless one is newer."""

    def __init__(self, context: Context, ledger: Ledger) -> None:
        self._context = context
        self._ledger = ledger
        self._latest = cache(self._recorded_latest)
        # Reported, as the lack of a flag would otherwise read as "no change".
        self.unknowns: list[Unknown] = []

    def add_unknown(self, item: str, reason: str) -> None:
        self.unknowns.append(Unknown(item, reason))

    def of_benchmark(self, claim: Claim, otherwise: str) -> str:
        defined, scored = self._context.settings.benchmark, claim.benchmark
        if problem := definitions.mismatch(claim, defined):
            self.add_unknown(scored.name, problem)
        newest = definitions.defined_version(scored, defined)
        if newest is None or scored.version == UNKNOWN or is_lower(newest, otherwise):
            return otherwise
        return otherwise if definitions.is_same_version(newest, scored.version) else newest

    def of_subject(self, claim: Claim, upstream: str, otherwise: str) -> str:
        if not (latest := upstream and self._latest(upstream)):
            return otherwise
        name, scored = claim.subject.name, claim.subject.exact_version
        if is_lower(scored, latest):
            return otherwise if is_lower(latest, otherwise) else latest
        if not (is_lower(latest, scored) or definitions.is_same_version(latest, scored)):
            problem = f"{upstream} is at {latest}, which cannot be compared with {scored!r}"
            self.add_unknown(name, f"{problem}; set subject_version to the version that was scored")
        return otherwise

    def _recorded_latest(self, upstream: str) -> str | None:
        as_of = self._context.as_of
        items = [i for i in self._items if upstream in (i.identity, i.id, i.subject, i.name)]
        if len({item.subject for item in items}) != 1:
            problem = "more than one watched item" if items else "nothing that is watched"
            self.add_unknown(upstream, f"this `upstream` names {problem}; see `freshness list`")
            return None
        checks = [
            (check.answered_day, facts.latest, item, check.failures)
            for item in items
            if (check := self._ledger.last_check(KIND, item.id, as_of, ItemState))
            and check.answered_day
            and (facts := check.version.value.facts)
            and facts.latest
        ]
        if not checks:
            self.add_unknown(
                upstream, "no check has recorded its latest version; run `freshness check`"
            )
            return None
        day, latest, item, failures = max(checks, key=lambda each: each[0])
        max_age = item.max_age_days or self._context.settings.check.policy.max_age(item.kind)
        if failures or (as_of - day).days > max_age:
            self.add_unknown(
                upstream, f"its latest version is known as of {day}; run `freshness check`"
            )
        return latest

    def retirement(self, claim: Claim) -> Retirement | None:
        return self._retirements.of(claim.subject) if self._retirements else None

    @cached_property
    def _retirements(self) -> Retirements | None:
        # Finding the watched models reads the whole project, so first see that any was checked.
        if not any(name.startswith("model:") for name in self._ledger.names(KIND)):
            return None
        from fetcher.models.providers import providers_of

        as_of = self._context.as_of
        models = [
            (item, without_lapsed(facts, item))
            for item in self._items
            if item.kind == "model"
            and not item.purl_type
            and (check := self._ledger.last_check(KIND, item.id, as_of, ItemState))
            and (facts := check.version.value.facts)
        ]
        return Retirements(models, providers_of(self._context.settings), as_of)

    @cached_property
    def _items(self) -> list[Item]:
        from fetcher.items.watched_items import watched_items

        return list(watched_items(replace(self._context, watch_file=None)).items.values())


def flag_recorded(
    context: Context,
    recorded: dict[str, Recorded],
    current: CurrentVersions,
    board: Board | None = None,
    upstreams: Mapping[str, str] = MappingProxyType({}),
) -> Iterator[FlaggedScore]:
    """The scores of one source: a board, or else an imported file."""
    seen = [each.observation for each in recorded.values()]
    missing = {name for name, each in recorded.items() if each.missing}
    subject_versions, benchmark_versions = observations.current_versions(seen, missing)
    for observation in sorted(
        seen, key=lambda s: (s.claim.benchmark.name, s.claim.subject.name, s.id)
    ):
        name, claim = observation.id, observation.claim
        upstream = board.upstream(claim) if board else ""
        if board and columns_in(upstream):
            if name not in upstreams and name not in missing:
                current.add_unknown(
                    board.name, "`upstream` has not been read yet; run `scores refresh`"
                )
            upstream = upstreams.get(name, "")
        facts = ScoreFacts(
            id=name,
            reported_by=claim.reported_by,
            observed_at=recorded[name].observed_at,
            subject_version=claim.subject.exact_version,
            current_subject_version=current.of_subject(claim, upstream, subject_versions[name]),
            benchmark_version=claim.benchmark.version,
            current_benchmark_version=current.of_benchmark(claim, benchmark_versions[name]),
            value=claim.value,
            hardware=claim.setup.hardware,
            max_age_days=board.max_age(claim) if board else None,
        )
        verdict = judge_score(facts, context.as_of, context.settings.scores.policy)
        required = _required_setup(context, board, observation)
        each = replace(recorded[name], required_setup=required)
        yield FlaggedScore(facts, verdict, each, retirement=current.retirement(claim))


def _required_setup(
    context: Context, board: Board | None, seen: observations.ScoreObservation
) -> tuple[str, ...] | None:
    """The fields that a comparison must know, with the board's `key` columns."""
    fields = board.required_setup_fields(seen.claim) if board else None
    if fields is None:
        definition = definitions.definition_of(seen.claim.benchmark, context.settings.benchmark)
        fields = definition.required_setup_fields if definition else None
    return None if fields is None else (*fields, *(name for name, _ in seen.key))


def find_score(among: Iterable[FlaggedScore], part: str) -> tuple[FlaggedScore, Recorded]:
    """The one score that has `part` in its id or its subject's name."""
    scores = {each.facts.id: (each, each.recorded) for each in among if each.recorded}
    # Our reruns go by their ids, so that a subject's name still means the claim after one.
    names = {
        name: () if recorded.record.rerun else (recorded.entry.claim.subject.name,)
        for name, (_, recorded) in scores.items()
    }
    found = {name: scores[name][1].entry.claim for name in resolve(part, names, "recorded score")}
    described = [
        f"{name} ({claim.benchmark.name}, {claim.benchmark.metric}, {claim.reported_by})"
        for name, claim in found.items()
    ]
    only(part, described, "recorded score")
    return scores[next(iter(found))]
