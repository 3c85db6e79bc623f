"""What a plan needs of a scanned item: its successor, its commands and its background."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from fetcher.items import comparison_words, registry, replacements
from fetcher.items.candidate_cards import Card, Comparison
from fetcher.items.fix.draft import Draft
from fetcher.items.fix.edits import is_plain
from fetcher.items.scanned import ScannedItem
from fetcher.items.views.findings import sentences
from fetcher.items.watched_items import Watched
from fetcher.ledger import Ledger
from fetcher.output.terminal import label
from fetcher.run.context import Context
from policies.items.item import spelt
from policies.plans.goals import TESTS_PASS, Commands

_PLACES_NAMED = 3


class Candidate(NamedTuple):
    """The replacement that a notice leads to."""

    name: str
    version: str | None = None
    unfit_because: str | None = None
    remarks: tuple[str, ...] = ()


class ItemCase(ScannedItem, frozen=True, kw_only=True):
    """A scanned item, with what a plan needs to know besides."""

    usual_fetches: int | None  # None if no source reads it
    shares_name: bool  # with another watched item, such as another version of it
    card: Card | None  # the last that `replacements` wrote
    comparison: Comparison | None  # likewise, for a model
    run: Commands
    is_patched: bool  # `freshness fix` moves it

    @property
    def compared(self) -> Comparison | None:
        """None if the notice has been lifted since, or now names another successor."""
        if not (self.comparison and self.verdict.notices):
            return None
        then = [each.name for each in self.comparison.in_role("successor")]
        now = [self.candidate.name] if self.candidate else []
        return self.comparison if then == now else None

    @property
    def alternatives(self) -> list[str]:
        options = self.compared.in_role("alternative") if self.compared else []
        return [each.name for each in options if not each.ends_on or each.ends_on > self.as_of]

    @property
    def candidate(self) -> Candidate | None:
        """The one that a notice names or, if `replacements` has followed the chain, its end."""
        named = next((each.replacement for each in self.verdict.notices if each.replacement), None)
        card, live = self.card, self.successor
        if not named:
            return None
        if not card or named != next((each.name for each in card.passed_over), card.name):
            unread = "it has not been read, so run `freshness replacements` first"
            remarks = (*_needs(live.needs if live else None), unread)
            return Candidate(live.name if live else named, remarks=remarks)
        remarks = (
            *_needs(card.needs),
            *(f"{each.name} is passed over, as it is ending too" for each in card.passed_over),
            *(f"{c.constraint}: {c.result} ({c.detail})" for c in card.hard_constraints),
            *card.known_limits,
        )
        unfit_because = card.no_trial_because if card.was_read else None
        return Candidate(card.name, card.revision, unfit_because, remarks)

    @property
    def id(self) -> str:
        return label(self.item)

    @property
    def pin(self) -> str:
        name, version = self.item.name, self.judged.pinned_version or self.item.range
        return f"{name} {version}" if version and version != name else name

    @property
    def where(self) -> str:
        places = self.item.used_in
        more = len(places) - _PLACES_NAMED
        named = ", ".join(map(str, places[:_PLACES_NAMED])) or "the project"
        return named + (f" and {more} more" if more > 0 else "")

    @property
    def upgrade(self) -> str | None:
        """The smallest move that clears its findings."""
        to = self.fix.to if self.fix else None
        if self.item.kind == "model":  # whose fix is another model, and not a later revision
            to = self.facts.latest if self.facts.newer and not self.facts.text else None
        return to if to and is_plain(self.item, to) else None

    def how(self, to: str | None) -> tuple[str, ...]:
        """The way to make that move, if it is the one that `freshness fix` makes."""
        fix = self.fix
        if not (fix and fix.to == to and is_plain(self.item, fix.to)):
            return ()
        if fix.command:  # a backtick in a folder's name would end it early
            return () if "`" in fix.command else (f"Run `{fix.command}`.",)
        if fix.held_by:
            return (f"First move {' and '.join(map(spelt, fix.held_by))}, which holds it back.",)
        if not self.is_patched:
            return ()
        return (f"Run `{self.run.bare('freshness fix', self.id)} | git apply`.",)

    @property
    def unlisted_criterion(self) -> str:
        return f"{self.run('freshness list')} no longer shows {self.id}."

    def check_command(self, *reasons: str, identity: str | None = None) -> str:
        """It leaves out the version where it can, so that it still works once the pin moves."""
        own = self.id if self.shares_name else self.item.identity
        return self.run("freshness check", identity or own, "--fail-on", ",".join(reasons))

    def clean_criterion(self, *reasons: str, identity: str | None = None) -> str:
        """It holds once the item is read and has none of these findings."""
        return f"{self.check_command(*reasons, 'incomplete', identity=identity)} exits 0."

    def upgraded_criteria(self, *reasons: str) -> tuple[str, ...]:
        if not self.shares_name:
            return self.clean_criterion(*reasons), TESTS_PASS
        if self.item.range or self.item.managed:  # its new id follows from the user's edit
            return self.unlisted_criterion, TESTS_PASS
        upgraded = replace(self, item=replace(self.item, pinned_version=self.upgrade))
        return self.unlisted_criterion, upgraded.clean_criterion(*reasons), TESTS_PASS

    def background(self) -> Iterator[str]:
        if self.item.used_in:
            yield f"Used in {', '.join(map(str, self.item.used_in))}."
        if self.item.noun_ref:
            yield f"Relied on by {self.item.noun_ref}."
        if self.via:
            yield f"Brought in by {' > '.join(map(spelt, self.via))}."
        if not (self.item.direct or (self.fix and (self.fix.in_range or self.fix.held_by))):
            yield "Only other pins need it, so one of those may have to move first."
        yield from (each.text for each in sentences(self))
        if self.tombstone:
            yield f"The tombstone's replacement: {self.tombstone.replacement}."
        if candidate := self.candidate:
            yield from (f"Successor {candidate.name}: {each}." for each in candidate.remarks)
        if compared := self.compared:
            yield from (comparison_words.summary(compared, each) for each in compared.models)
        yield from (f"Unknown: {each}." for each in self.unknowns)
        for note in dict.fromkeys(each.note for each in self.effect.muted):
            yield f"Does not affect the exit code, so a check may pass early: {note}."
        cited = {notice.content_sha256 for notice in self.verdict.notices}
        for each in self.evidence:
            if not cited or each.content_sha256 in cited:
                day, sha256 = each.retrieved_at[:10], each.content_sha256[:12]
                yield f"Evidence: {each.url}, read {day}, sha256 {sha256}."


def item_cases(
    context: Context,
    scanned: Sequence[ScannedItem],
    watched: Watched,
    ledger: Ledger,
    run: Commands,
) -> Iterator[ItemCase]:
    names = Counter(
        name
        for item in watched.items.values()
        for name in {item.identity.lower(), item.name.lower()}
    )
    draft = Draft(context)
    for each in scanned:
        (cost,) = registry.usual_costs([each.item])
        proposed = ledger.last_check(replacements.KIND, each.item.id, each.as_of, Card)
        compared = ledger.last_check(replacements.COMPARISON, each.item.id, each.as_of, Comparison)
        yield ItemCase(
            **asdict(each),
            usual_fetches=cost if each.has_source else None,
            shares_name=names[each.item.identity.lower()] > 1,
            card=proposed.version.value if proposed else None,
            comparison=compared.version.value if compared else None,
            run=run,
            is_patched=draft.moves(each),
        )


def _needs(needs: str | None) -> list[str]:
    return [f"upstream names it together with {needs}"] if needs else []
