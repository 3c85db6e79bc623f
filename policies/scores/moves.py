"""What moved on the boards between two readings, and what a board's movement says of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct

from policies.base.records import day_of
from policies.scores.observations import ScoreObservation
from policies.scores.ranking import ranks
from policies.scores.records import Benchmark, Claim

MoveKind = Literal["leader", "changed", "new", "vanished"]
QUIET_DAYS = 90
_FEWEST_FOR_A_SHIFT = 3
_NOISE = 0.01  # of the value: a rating moves by less whenever the votes are counted again


class Move(NamedTuple):
    kind: MoveKind
    score: ScoreObservation
    earlier: ScoreObservation | None = None  # the same row as it was, or the former leader


class Shift(NamedTuple):
    """Most numbers of one metric moved at once, which suggests a changed benchmark."""

    metric: str
    moved: int
    of: int


class QuietBoard(Struct, frozen=True):
    leaderboard: str
    no_new_row_since: date
    read_on: date


def moves(
    before: Mapping[str, ScoreObservation],
    after: Mapping[str, ScoreObservation],
    definitions: Sequence[Benchmark],
) -> list[Move]:
    """Between the rows listed then and now, by id. Of each kind, the largest or best is first.

    A board's first reading moves nothing.
    """
    known = {each.leaderboard for each in before.values()}
    after = {name: each for name, each in after.items() if each.leaderboard in known}
    changed = [
        Move("changed", each, before[name])
        for name, each in after.items()
        if name in before and before[name].fingerprint != each.fingerprint
    ]
    new = sorted((after[name] for name in after.keys() - before.keys()), key=_best_first)
    vanished = sorted((before[name] for name in before.keys() - after.keys()), key=_best_first)
    return [
        *_new_leaders(before, after, definitions),
        *sorted(
            changed, key=lambda move: -_distance(move.score.claim, before[move.score.id].claim)
        ),
        *(Move("new", each) for each in new),
        *(Move("vanished", each) for each in vanished),
    ]


def _new_leaders(
    before: Mapping[str, ScoreObservation],
    after: Mapping[str, ScoreObservation],
    definitions: Sequence[Benchmark],
) -> Iterator[Move]:
    """A row that only draws level with the leader has not replaced it."""
    then, now = ranks(before.values(), definitions), ranks(after.values(), definitions)
    led: dict[str, list[str]] = defaultdict(list)
    for name, rank in then.items():
        if rank.position == 1:
            led[rank.group].append(name)
    first = {name: rank for name, rank in now.items() if rank.position == 1 and rank.of > 1}
    for name, rank in sorted(first.items(), key=lambda pair: -pair[1].of):
        if (former := led.get(rank.group)) and first.keys().isdisjoint(former):
            yield Move("leader", after[name], before[former[0]])


def _best_first(score: ScoreObservation) -> tuple[bool, float, str]:
    claim = score.claim
    sign = -1 if claim.benchmark.direction == "higher" else 1
    return claim.value is None, sign * (claim.value or 0), score.id


def _distance(one: Claim, other: Claim) -> float:
    return abs((one.value or 0) - (other.value or 0))


def shifts(pairs: Iterable[tuple[Claim, Claim]]) -> list[Shift]:
    """`pairs` holds each row that two consecutive readings list, as it was and as it is."""
    moved: dict[str, list[bool]] = defaultdict(list)
    for old, new in pairs:
        if old.value is not None and new.value is not None:
            benchmark = old.benchmark
            title = " ".join(filter(None, (benchmark.name, benchmark.split, benchmark.metric)))
            moved[title].append(_distance(old, new) > _NOISE * abs(old.value))
    return [
        Shift(title, sum(each), len(each))
        for title, each in moved.items()
        if sum(each) >= _FEWEST_FOR_A_SHIFT and 2 * sum(each) > len(each)
    ]


def quiet_board(
    name: str, rows: Iterable[tuple[Claim, date]], first_read: date, last_read: date
) -> QuietBoard | None:
    """`rows` gives the day on which each was first seen. Nothing is known past the last reading."""
    newest = max((_added_by(claim, seen, first_read) for claim, seen in rows), default=last_read)
    return QuietBoard(name, newest, last_read) if (last_read - newest).days > QUIET_DAYS else None


def _added_by(claim: Claim, first_seen: date, first_read: date) -> date:
    """A row's own date counts only for the time before we looked: rows get added backdated."""
    if first_seen == first_read:
        with suppress(ValueError):
            return min(day_of(claim.source.published_at), first_seen)
    return first_seen
