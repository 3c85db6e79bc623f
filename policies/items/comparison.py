"""A retiring model beside those that could take its place. Stored: fields are only ever added."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from math import inf, log
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from policies.items.candidates import Constraint
from policies.items.facts import Facts, Specs
from policies.items.model_names import ModelNames, family_of

MOST_ALTERNATIVES = 3
_LEAST_LIFETIME = timedelta(days=180)  # for a move to be worth making
_PRICE_CLASS = log(3)  # prices within a factor of three count as alike
# A chat model also does the work of one that is served only through an older or a newer endpoint.
_DONE_BY_CHAT = ("completion", "responses")
_UNSTABLE = {"preview", "exp", "experimental", "beta"}


Role = Literal["present", "successor", "alternative"]


class Listing(Struct, frozen=True, kw_only=True):
    """What the catalogues say that a model is."""

    kind: str | None = None  # chat, embedding, image_generation and so on
    calls_tools: bool | None = None
    released_on: date | None = None
    promised_until: date | None = None  # the vendor will not end it sooner
    specs: Specs | None = None


class Option(Struct, frozen=True, kw_only=True):
    name: str
    role: Role
    specs: Specs | None
    is_live: bool  # by a witness
    ends_on: date | None
    promised_until: date | None
    hard_constraints: tuple[Constraint, ...]
    named_by: tuple[str, ...]


class BoardRow(Struct, frozen=True, kw_only=True):
    """A recorded score and, once it is matched, its model."""

    id: str
    label: str  # as the board has it
    value: float | None
    unit: str
    setting: str
    source_url: str
    published_at: str
    read_on: date
    doubt: str = ""
    model: str = ""


class Board(Struct, frozen=True, kw_only=True):
    """One metric of one watched leaderboard."""

    name: str
    benchmark: str = ""
    direction: Literal["higher", "lower"] | None = None
    rows: tuple[BoardRow, ...] = ()
    problem: str = ""  # why a model with no row here may be on the board all the same
    without_row: tuple[str, ...] = ()


def is_live(facts: Facts, as_of: date) -> bool:
    """Silence is no witness, nor is one catalogue alone."""
    if facts.gaps or facts.doubts or any(each.applies(as_of) for each in facts.notices):
        return False
    catalogues = set(facts.named_by) - set(facts.silent)
    return facts.listed or facts.is_offered or len(catalogues) > 1


def end_of(facts: Facts) -> date | None:
    return min(filter(None, (each.removal_date for each in facts.notices)), default=None)


def can_take_over(option: Option, present: Option, as_of: date) -> bool:
    """It is live, fits the profile, and will not have to be left again at once."""
    end = option.ends_on or date.max
    lasts = end - as_of >= _LEAST_LIFETIME and end > (present.ends_on or as_of)
    return option.is_live and lasts and all(c.result != "fail" for c in option.hard_constraints)


def is_twin(one: str, other: str, listings: Mapping[str, Listing]) -> bool:
    """A model's snapshots, or what looks like its short name: a longer one at the same price."""
    short, long = sorted((family_of(one), family_of(other)), key=len)
    prices = (listings.get(each.lower(), Listing()).specs for each in (one, other))
    is_short_name = short == tuple(word for word in long if word in short or not word.isalpha())
    return short == long or (is_short_name and _price_distance(*prices) == 0)


class _Preference(NamedTuple):
    """The least comes first."""

    is_unstable: bool
    is_older: bool
    may_end_soon: bool
    is_other_brand: bool
    price_classes_apart: float
    has_no_score: bool
    price_distance: float
    longest_promise_first: int
    newest_first: int
    name_length: int
    name: str


def shortlist(
    name: str, like: Listing, listings: Mapping[str, Listing], scored: set[str], as_of: date
) -> list[str]:
    """The models of the same kind as `like`, in the order in which to consider them."""
    kinds = {like.kind, "chat" if like.kind in _DONE_BY_CHAT else None} - {None}
    released = {family_of(other): e.released_on for other, e in listings.items() if e.released_on}
    since = like.released_on or released.get(family_of(name)) or date.min

    def order(other: str) -> _Preference:
        listing, family = listings[other], family_of(other)
        distance = _price_distance(like.specs, listing.specs)
        return _Preference(
            is_unstable=bool(_UNSTABLE & set(family)),
            is_older=released.get(family, date.max) < since,
            may_end_soon=(listing.promised_until or date.max) - as_of < _LEAST_LIFETIME,
            is_other_brand=family[:1] != family_of(name)[:1],
            price_classes_apart=distance // _PRICE_CLASS if distance < inf else inf,
            has_no_score=other not in scored,
            price_distance=distance,
            longest_promise_first=-(listing.promised_until or date.min).toordinal(),
            newest_first=-released.get(family, date.min).toordinal(),
            name_length=len(other),
            name=other,
        )

    fitting = (
        other
        for other, each in listings.items()
        if each.kind in kinds and (each.calls_tools or not like.calls_tools)
        if "latest" not in other  # it moves, so neither its price nor its scores would hold
    )
    return sorted(fitting, key=order)


def _price_distance(one: Specs | None, other: Specs | None) -> float:
    a, b = (
        (each.input_price or 0) + (each.output_price or 0) if each else 0 for each in (one, other)
    )
    return abs(log(a / b)) if a > 0 and b > 0 else inf


def scores_on(boards: Sequence[Board], models: Sequence[str], names: ModelNames) -> Iterator[Board]:
    """Each board with these models' rows alone. Metrics that have none of them are left out."""
    by_name = defaultdict(list)
    for board in boards:
        rows = sorted(_matched(board, names), key=lambda r: (models.index(r.model), bool(r.doubt)))
        without_row = tuple(each for each in models if all(row.model != each for row in rows))
        by_name[board.name].append(replace(board, rows=tuple(rows), without_row=without_row))
    for first, *others in by_name.values():
        whole = replace(first, benchmark="", direction=None) if others else first
        yield from [each for each in (first, *others) if each.rows] or [whole]


def _matched(board: Board, names: ModelNames) -> Iterator[BoardRow]:
    for row in board.rows:
        for match in names.matches(row.label):
            yield replace(
                row,
                model=match.model,
                setting=", ".join(filter(None, (match.setting, row.setting))),
                doubt="; ".join(filter(None, (match.doubt, row.doubt))),
            )
