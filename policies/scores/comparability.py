"""Whether two scores may be compared, and if not, which field stops it."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from policies.scores.observations import format_value
from policies.scores.records import Claim, Setup

UNKNOWN = "unknown"  # what a required text says when its source does not
PARTIAL_RUN = "partial run"  # the setting that says how much of a benchmark was run, if not all
SETUP_FIELDS = Setup.__struct_fields__
MEASURED = ("hardware", "accelerator_memory_gb", "cpu", "ram_gb", "os")  # of the machine
_WHAT_WAS_MEASURED = (
    "subject.name",
    "subject.exact_version",
    "benchmark.name",
    "benchmark.version",
    "benchmark.split",
    "benchmark.metric",
    "benchmark.direction",
    "unit",
)

Stated = str | float | None


class Difference(Struct, frozen=True):
    """A field that is not known to be the same in two scores. None means unknown."""

    field: str
    theirs: Stated
    ours: Stated

    def __str__(self) -> str:
        if self.theirs is None and self.ours is None:
            return f"{self.field} is unknown on both sides"
        if self.theirs == self.ours:
            return f"{self.field} was cut short, so it may differ"
        return f"{self.field} is {_shown(self.theirs)} there and {_shown(self.ours)} here"


class Alias(Struct, frozen=True):
    """The user's statement that two names in a setup field stand for one thing."""

    field: str
    theirs: str
    ours: str


class _Pair(NamedTuple):
    """One text field of two claims."""

    field: str
    theirs: str
    ours: str

    @property
    def may_differ(self) -> bool:
        return self.theirs != self.ours or self.theirs.endswith("…")

    @property
    def is_unknown(self) -> bool:
        return UNKNOWN in (self.theirs, self.ours)


def obstacles(theirs: Claim, ours: Claim) -> list[Difference]:
    """Between scores of separate origins: the hardware is known, and all that is stated agrees."""
    return [
        *(
            _difference(*each)
            for each in _pairs(theirs, ours)
            if each.may_differ or each.is_unknown
        ),
        *_missing_value(theirs, ours),
        *setup_differences(theirs.setup, ours.setup, required=["hardware"]),
    ]


def hosted_obstacles(theirs: Claim, ours: Claim, required: Sequence[str]) -> list[Difference]:
    """Between a score that needs no hardware and a run of ours. Only `required` must be known."""
    found = [
        _difference(*each)
        for each in _pairs(theirs, ours)
        if each.may_differ
        # A board that names no version of a model lists the model as such.
        if each.field != "subject.exact_version" or each.theirs != theirs.subject.name
    ]
    found += _missing_value(theirs, ours)
    there, here = stated_fields(theirs.setup), stated_fields(ours.setup)
    # Settings are compared one by one, as a tool writes many that a board leaves out.
    shared = (name for name in there if name in here and name not in (*MEASURED, "settings"))
    for name in dict.fromkeys([*required, *shared]):
        pair = there.get(name), here.get(name)
        if None in pair or not is_same(*pair):
            found.append(Difference(f"setup.{name}" if name in SETUP_FIELDS else name, *pair))
    return found + _other_extent(theirs.setup, ours.setup)


def named_settings(settings: str | None) -> dict[str, str]:
    """The `name=value` parts of a setup's settings."""
    pairs = (part.partition("=") for part in (settings or "").split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs if value.strip()}


def stated_fields(setup: Setup) -> dict[str, Stated]:
    """The fields that have a value, and each `name=value` setting."""
    fields = {name: value for name in SETUP_FIELDS if (value := stated(setup, name)) is not None}
    return {**named_settings(setup.settings), **fields}


def rerun_obstacles(
    claim: Claim, ours: Claim, must_match: Sequence[str], aliases: Sequence[Alias]
) -> list[Difference]:
    """Between a claim and our rerun of it, where the marks say which setup fields matter."""
    found = [Difference(*each) for each in _pairs(claim, ours) if each.theirs != each.ours]
    fields = {f"setup.{name}" for name in must_match}
    found += [
        each
        for each in setup_differences(claim.setup, ours.setup, must_match)
        if each.field in fields and not _is_aliased(each, aliases)
    ]
    # Whatever the marks say, a part of a benchmark is not the benchmark.
    return found + _other_extent(claim.setup, ours.setup)


def setup_differences(theirs: Setup, ours: Setup, required: Sequence[str] = ()) -> list[Difference]:
    """A field that neither side states counts only if it is `required`."""
    pairs = {name: (stated(theirs, name), stated(ours, name)) for name in SETUP_FIELDS}
    return [
        Difference(f"setup.{name}", *pair)
        for name, pair in pairs.items()
        if (name in required if pair == (None, None) else not is_same(*pair))
    ]


def stated(setup: Setup, field: str) -> Stated:
    value: Stated = getattr(setup, field)
    return None if isinstance(value, str) and not is_stated(value) else value


def is_stated(text: str | None) -> bool:
    return (text or "").strip().lower() not in ("", UNKNOWN)


def is_same(theirs: Stated, ours: Stated) -> bool:
    """Case, spacing and the order of `;` parts do not matter. Text that was cut proves nothing."""
    if isinstance(theirs, str) and isinstance(ours, str):
        return _parts(theirs) == _parts(ours) and not theirs.endswith("…")
    return theirs == ours


def _pairs(theirs: Claim, ours: Claim) -> Iterator[_Pair]:
    for field in _WHAT_WAS_MEASURED:
        yield _Pair(field, attrgetter(field)(theirs), attrgetter(field)(ours))


def _difference(field: str, theirs: str, ours: str) -> Difference:
    return Difference(field, *(None if text == UNKNOWN else text for text in (theirs, ours)))


def _missing_value(theirs: Claim, ours: Claim) -> list[Difference]:
    values = theirs.value, ours.value
    return [Difference("value", *values)] if None in values else []


def _other_extent(theirs: Setup, ours: Setup) -> list[Difference]:
    there, here = _extent(theirs), _extent(ours)
    return [] if there == here else [Difference("the extent", there, here)]


def _parts(text: str) -> list[str]:
    return sorted(" ".join(part.casefold().split()) for part in text.split(";"))


def _is_aliased(difference: Difference, aliases: Sequence[Alias]) -> bool:
    return any(
        difference.field == f"setup.{alias.field}"
        and difference.theirs == alias.theirs
        and is_same(difference.ours, alias.ours)
        for alias in aliases
    )


def _extent(setup: Setup) -> str:
    parts = _parts(setup.settings or "")
    return next((part for part in parts if part.startswith(f"{PARTIAL_RUN}=")), "a full run")


def _shown(value: Stated) -> str:
    if value is None:
        return UNKNOWN
    return repr(value) if isinstance(value, str) else format_value(value)
