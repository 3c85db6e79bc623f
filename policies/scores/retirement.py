"""Whether the model behind a score has ended, or is about to."""

from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from policies.items.facts import Facts
from policies.items.item import Item
from policies.items.model_names import ModelNames
from policies.items.providers import Providers
from policies.scores.comparability import UNKNOWN
from policies.scores.records import Subject


class Retirement(Struct, frozen=True, kw_only=True):
    item: str  # the watched model's id
    model: str
    provider: str | None
    ends_on: date | None
    has_ended: bool
    source_url: str

    @property
    def stage(self) -> str:
        return "retired" if self.has_ended else "retiring"


class Retirements:
    """Those of the watched models, by the names that boards give them."""

    def __init__(
        self, models: Iterable[tuple[Item, Facts]], providers: Providers, as_of: date
    ) -> None:
        self._as_of = as_of
        self._models: dict[str, list[tuple[Item, Facts]]] = {}
        names: dict[str, list[str]] = {}
        for item, facts in models:
            self._models.setdefault(_name(item), []).append((item, facts))
            names.setdefault(_name(item), []).extend((*facts.same_as, *item.also_known_as))
        self._names = ModelNames(names, providers)

    def of(self, subject: Subject) -> Retirement | None:
        """None on a doubtful match, and while another provider of ours still serves the model."""
        sure = [each.model for each in self._names.matches(model_label(subject)) if not each.doubt]
        models = [pair for name in sure for pair in self._models[name]]
        found = [self._retirement(*pair) for pair in models]
        ending = [each for each in found if each]
        served_by = {item.provider for item, facts in models if facts.is_offered}
        if served_by - {each.provider for each in ending}:
            return None
        # The model can be had until the last of them ends.
        return max(ending, key=lambda e: (not e.has_ended, e.ends_on or date.min), default=None)

    def _retirement(self, item: Item, facts: Facts) -> Retirement | None:
        in_force = [notice for notice in facts.notices if notice.applies(self._as_of)]
        if not in_force:
            return None
        notice = min(
            in_force, key=lambda n: (not n.has_ended(self._as_of), n.removal_date or date.max)
        )
        return Retirement(
            item=item.id,
            model=_name(item),
            provider=item.provider,
            ends_on=notice.removal_date,
            has_ended=notice.has_ended(self._as_of),
            source_url=notice.source_url,
        )


def model_label(subject: Subject) -> str:
    """For `ModelNames`. A model's version may be its snapshot; a harness's is only its own."""
    name, version = subject.name, subject.exact_version
    if subject.kind != "model" or version == UNKNOWN:
        return name
    return version if version.lower().startswith(name.lower()) else f"{name} ({version})"


def _name(item: Item) -> str:
    """Some providers give the snapshot as a version."""
    return "-".join(dict.fromkeys(filter(None, (item.identity, item.pinned_version))))
