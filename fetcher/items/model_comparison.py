"""Finds live alternatives to a retiring model, and sets them beside it and its successor."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from fetcher.items.candidate_cards import Comparison, Step, distinct_sources
from fetcher.items.scanned import ScannedItem
from fetcher.models.providers import providers_of
from fetcher.models.witnesses import name_of, read_listings
from fetcher.run.context import Context
from fetcher.sources.base import Get
from policies.items.candidates import constraints, model_constraints
from policies.items.comparison import (
    MOST_ALTERNATIVES,
    Board,
    Listing,
    Option,
    Role,
    can_take_over,
    end_of,
    is_live,
    is_twin,
    scores_on,
    shortlist,
)
from policies.items.facts import Facts
from policies.items.item import Item
from policies.items.model_names import ModelNames
from policies.items.providers import Providers, matches

_MOST_TRIED = 60
_FOR_TEXT = (
    "lmarena",
    "livebench",
    "epoch-gpqa-diamond",
    "aider-polyglot",
    "bfcl",
    "swe-bench-verified",
)
PRESETS: dict[str, tuple[str, ...]] = dict.fromkeys(
    ("chat", "responses", "completion"), _FOR_TEXT
) | {"audio_transcription": ("open-asr",)}

LookUp = Callable[[str], Awaitable[Step]]


class Comparer(Struct, frozen=True):
    context: Context
    boards: Sequence[Board]
    watched: Sequence[Item]

    async def compare(
        self, scanned: ScannedItem, chain: Sequence[Step], get: Get, look_up: LookUp
    ) -> Comparison:
        """`chain` ends with the vendor's successor, if it names one."""
        name = name_of(scanned.item)[1]
        versioned = "-".join(filter(None, (name.id, name.version)))
        present = Step(versioned, scanned.item, scanned.facts, tuple(scanned.evidence))
        listings, unread = await read_listings(scanned.item, get)
        # Catalogues drop a model some time after its end, and then its successor shows the kind.
        known = (listings.get(e.lower()) for e in (versioned, name.id, *(s.name for s in chain)))
        like = next((each for each in known if each and each.kind), Listing())
        like = replace(like, specs=scanned.facts.specs or like.specs)
        alternatives, remarks = await self._alternatives([present, *chain], like, listings, look_up)
        steps = [present, *chain[-1:], *alternatives]
        models = (
            self._option(present, "present", listings),
            *(self._option(each, "successor", listings) for each in chain[-1:]),
            *(self._option(each, "alternative", listings) for each in alternatives),
        )
        names = self._names({each.name: self._other_names(each) for each in steps})
        return Comparison(
            replaces=scanned.item.id,
            kind=like.kind,
            models=models,
            boards=tuple(scores_on(self.boards, [each.name for each in steps], names)),
            suggested_presets=() if self.boards else PRESETS.get(like.kind or "", ()),
            remarks=(*remarks, *(f"A catalogue was not read: {each}." for each in unread)),
            sources=distinct_sources(each for step in steps for each in step.evidence),
        )

    async def _alternatives(
        self, taken: list[Step], like: Listing, listings: Mapping[str, Listing], look_up: LookUp
    ) -> tuple[list[Step], list[str]]:
        if not like.kind:
            return [], ["No alternative: no catalogue that was read says what kind of model it is."]
        present, profile = taken[0], self.context.settings.profile
        names = self._names(dict.fromkeys(listings, ()))
        labels = {row.label for board in self.boards for row in board.rows}
        scored = {each.model for label in labels for each in names.matches(label) if not each.doubt}
        as_of, leaving = self.context.as_of, self._option(present, "present", listings)
        ordered = shortlist(present.name, like, listings, scored, as_of)
        # A model that needs an invitation from its maker needs one from a reseller too.
        closed = [each for provider in self._providers.all for each in provider.invitation_only]
        ordered = [name for name in ordered if not matches(name, closed)]
        allowed = [
            name
            for name in ordered
            if all(c.result != "fail" for c in model_constraints(profile, listings[name].specs))
        ]
        found: list[Step] = []
        for name in allowed[:_MOST_TRIED]:
            if any(is_twin(name, each.name, listings) for each in (*taken, *found)):
                continue
            step = await look_up(name)
            if can_take_over(self._option(step, "alternative", listings), leaving, as_of):
                found.append(step)
            if len(found) == MOST_ALTERNATIVES:
                break
        remarks = [] if found else ["No alternative: no witness shows a live one that fits."]
        if left_out := len(ordered) - len(allowed):
            remarks.append(f"Ids that [profile]'s price or context rules out: {left_out:,}.")
        return found, remarks

    def _option(
        self,
        step: Step,
        role: Role,
        listings: Mapping[str, Listing],
    ) -> Option:
        facts, as_of = step.facts or Facts(), self.context.as_of
        profile = self.context.settings.profile
        checked = constraints(profile, step.facts, as_of, is_hosted_model=True)
        listing = listings.get(step.name.lower(), Listing())
        promised = facts.promised_until or listing.promised_until
        is_promised = promised and promised > as_of and is_live(facts, as_of)
        return Option(
            name=step.name,
            role=role,
            specs=facts.specs,
            is_live=is_live(facts, as_of),
            ends_on=end_of(facts),
            promised_until=promised if is_promised else None,
            hard_constraints=() if role == "present" else tuple(checked),
            named_by=facts.named_by,
        )

    def _other_names(self, step: Step) -> list[str]:
        own = (each for each in self.watched if name_of(each)[1].id.lower() == step.name.lower())
        given = [name for each in own for name in each.also_known_as]
        return [*(step.facts or Facts()).same_as, *given]

    def _names(self, models: Mapping[str, Sequence[str]]) -> ModelNames:
        return ModelNames(models, self._providers)

    @property
    def _providers(self) -> Providers:
        return providers_of(self.context.settings)
