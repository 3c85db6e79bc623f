"""Evaluator releases, the summaries that their implementations print, and stored results."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from msgspec import Meta, field
from msgspec.structs import force_setattr

from policies.base.records import Record, Text40, Text60, Text120, Text160, Text300
from policies.scores.records import Number

# No `@`, which joins an id to its version, and no space at either end.
Name = Annotated[str, Meta(pattern=r"^[^@\s]([^@\n]*[^@\s])?\Z", max_length=120)]
Url = Annotated[str, Meta(min_length=1, max_length=2000)]
Prose = Annotated[str, Meta(min_length=1, max_length=4000)]
Condition = Annotated[str, Meta(max_length=300)]
ValueKind = Literal["estimate", "lower_bound", "upper_bound"]

_MOVING_REVISIONS = ("head", "main", "master", "trunk", "develop", "latest")


class ScoreDefinition(Record, frozen=True, kw_only=True):
    key: Text120
    version: Text60
    definition_url: Url
    description: Prose
    required_inputs: tuple[Any, ...] | dict[str, Any]
    parameters: dict[str, Any]
    unit: Text40
    direction: Literal["lower", "higher", "neither"]
    primary_value_kind: ValueKind
    is_provisional: bool
    display_order: int
    # A definition may name its conditions in prose alone, so silence means all four.
    conditions: tuple[Text60, ...] = ("machine", "circuit", "decoder", "population")


class ReleaseId(Record, frozen=True, kw_only=True):
    id: Name
    version: Name

    @property
    def ref(self) -> str:
        return f"{self.id}@{self.version}"


class Release(ReleaseId, frozen=True, kw_only=True):
    """All that a release fixes, but for its source bundle."""

    source_url: Text300
    source_revision: Text120
    input_contract_url: Url
    summary_contract_url: Url
    score_definitions: Annotated[tuple[ScoreDefinition, ...], Meta(min_length=1)]
    links: Any = None
    submitter: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        revision = self.source_revision
        if revision.lower() in _MOVING_REVISIONS or revision.startswith("refs/heads/"):
            raise ValueError(f"source_revision {revision!r} moves; give a commit or a fixed tag")
        for name in ("key", "display_order"):
            _once_each(
                "score_definitions", name, (getattr(d, name) for d in self.score_definitions)
            )
        for url in self.urls:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError(f"{url!r} is not a web address; give the whole https:// URL")
        in_order = sorted(self.score_definitions, key=lambda each: each.display_order)
        force_setattr(self, "score_definitions", tuple(in_order))

    @property
    def urls(self) -> tuple[str, ...]:
        """The documents that must never change."""
        definitions = (each.definition_url for each in self.score_definitions)
        contracts = (self.input_contract_url, self.summary_contract_url)
        return tuple(dict.fromkeys((*contracts, *definitions)))


class Measurement(Record, frozen=True, kw_only=True):
    key: Text120
    estimate: Number | None = None
    lower_bound: Number | None = None
    upper_bound: Number | None = None
    value: Number | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        known = [n for n in (self.lower_bound, self.estimate, self.upper_bound) if n is not None]
        if known != sorted(known):
            raise ValueError("the numbers must keep lower_bound <= estimate <= upper_bound")


class Summary(Record, frozen=True, kw_only=True):
    """As it is submitted and, with each `value` set and absent scores left out, as it is kept."""

    evaluator: ReleaseId
    subject: Text160 | None = None
    conditions: dict[Text60, Condition | None] = field(default_factory=dict)
    counts: Annotated[dict[Text60, Annotated[int, Meta(ge=0)]], Meta(min_length=1, max_length=100)]
    scores: tuple[Measurement, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        _once_each("scores", "key", (each.key for each in self.scores))
        if "shots" in self.counts and self.counts.get("failures", 0) > self.counts["shots"]:
            raise ValueError("counts has more failures than shots; run the evaluator again")


def _once_each(where: str, name: str, values: Iterable[Hashable]) -> None:
    for value, times in Counter(values).items():
        if times > 1:
            raise ValueError(f"{name} {value!r} is in {where} {times} times; give each its own")
