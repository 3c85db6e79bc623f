"""Everything that `scores` watches: the `[[leaderboard]]` tables, narrowed by `--watch`."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, read_json
from fetcher.run.context import Context, Unknown
from fetcher.settings import FILE_NAME, Leaderboard
from fetcher.settings.leaderboard import columns_in
from policies.base.records import cut
from policies.scores.records import Claim, WatchedBenchmark, WatchList


class Interest(Struct, frozen=True):
    """The scores that one table gives, or those of them that an item of a watch list wants."""

    table: Leaderboard
    wanted: WatchedBenchmark | None = None

    def covers(self, claim: Claim) -> bool:
        templates, benchmark, subject = self.table.benchmark, claim.benchmark, claim.subject.name
        wanted = self.wanted
        return (
            _may_give(templates.name, benchmark.name)
            and _may_give(templates.split, benchmark.split)
            and _may_give(templates.metric, benchmark.metric)
            and (self.table.subjects is None or _is_among(subject, self.table.subjects))
            and (not wanted or (subject in wanted.subjects and _same_name(wanted, benchmark.name)))
        )

    @property
    def subjects(self) -> tuple[str, ...]:
        return self.wanted.subjects if self.wanted else self.table.subjects or ()


class Board(Struct, frozen=True):
    """The tables that share a name. They are read together, as their scores share identities."""

    name: str
    interests: tuple[Interest, ...]
    line: int | None

    @property
    def tables(self) -> list[Leaderboard]:
        return list({id(each.table): each.table for each in self.interests}.values())

    def covers(self, claim: Claim) -> bool:
        return any(each.covers(claim) for each in self.interests)

    def upstream(self, claim: Claim) -> str:
        """As the mapping has it: a template."""
        named = (each.table.upstream for each in self.interests if each.covers(claim))
        return next(filter(None, named), "")

    def required_setup_fields(self, claim: Claim) -> tuple[str, ...] | None:
        """What a comparison has to know of this score's setup; None if no table says."""
        said = (each.table.required_setup_fields for each in self.interests if each.covers(claim))
        return next((fields for fields in said if fields is not None), None)

    def max_age(self, claim: Claim) -> int | None:
        covering = [each for each in self.interests if each.covers(claim)]
        ages = (it.max_age_days for each in covering for it in (each.table, each.wanted) if it)
        return min(filter(None, ages), default=None)


class WatchedBoards(NamedTuple):
    boards: tuple[Board, ...]
    unmatched: tuple[Unknown, ...]  # items of the watch list that no table serves


def watched_boards(context: Context) -> WatchedBoards:
    tables = context.settings.leaderboard
    wanted = _watch_list(context)
    interests = list(_interests(tables, wanted))
    lines = dict(zip(map(id, tables), context.settings.lines_of("leaderboard"), strict=False))
    by_name: dict[str, list[Interest]] = {}
    for each in interests:
        by_name.setdefault(each.table.title, []).append(each)
    boards = (Board(name, tuple(own), lines.get(id(own[0].table))) for name, own in by_name.items())
    unmatched = [
        Unknown(item.benchmark, f"no [[leaderboard]] in {FILE_NAME} has this benchmark and source")
        for item in wanted or ()
        if all(each.wanted != item for each in interests)
    ]
    return WatchedBoards(tuple(boards), tuple(unmatched))


def _watch_list(context: Context) -> tuple[WatchedBenchmark, ...] | None:
    if not (path := context.watch_file):
        return None
    data = read_json(path)
    if isinstance(data, list):
        raise InputError(f"{path}: a list of watch items is for `freshness`, not for `scores`")
    return convert(data, WatchList, str(path)).items


def _interests(
    tables: tuple[Leaderboard, ...], wanted: tuple[WatchedBenchmark, ...] | None
) -> Iterator[Interest]:
    for table in tables:
        if wanted is None:
            yield Interest(table)
        for item in wanted or ():
            name = table.benchmark.name
            has_benchmark = columns_in(name) or _same_name(item, name)
            if has_benchmark and (not item.sources or {table.url, table.title} & set(item.sources)):
                yield Interest(table, item)


def _same_name(wanted: WatchedBenchmark, benchmark: str) -> bool:
    return wanted.benchmark.casefold().split() == benchmark.casefold().split()


def _may_give(template: str, recorded: str) -> bool:
    """A template with a column in it can give any text."""
    return "{" in template or _same(" ".join(template.split()), recorded)


def _is_among(recorded: str, wholes: tuple[str, ...]) -> bool:
    return any(_same(w, recorded) for w in wholes) if recorded.endswith("…") else recorded in wholes


def _same(whole: str, recorded: str) -> bool:
    """A long text is cut when it is recorded."""
    return whole == recorded or (recorded.endswith("…") and cut(whole, len(recorded)) == recorded)
