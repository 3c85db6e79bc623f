"""What is known of one watched item, and the words in which its plans speak of it."""

from collections.abc import Iterator
from datetime import date
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from policies.base.records import cut
from policies.items.facts import Facts
from policies.items.freshness import ItemVerdict
from policies.items.item import Item
from policies.items.records import Tombstone
from policies.plans.goals import TESTS_PASS, Commands
from policies.versions.schemes import is_lower

_PLACES_NAMED = 3


class Successor(Struct, frozen=True, kw_only=True):
    name: str
    identity: str | None = None  # None if it is nothing that can be watched
    version: str | None = None
    unfit_because: str | None = None
    remarks: tuple[str, ...] = ()


class ItemCase(Struct, frozen=True, kw_only=True):
    as_of: date
    item: Item
    facts: Facts
    verdict: ItemVerdict
    check: str
    last_checked: date | None
    is_incomplete: bool
    usual_fetches: int | None  # None if no source reads it
    has_namesakes: bool = False  # such as another version of it
    unknowns: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    muted: tuple[str, ...] = ()
    tombstone: Tombstone | None = None
    successor: Successor | None = None
    run: Commands = Commands()

    @property
    def id(self) -> str:
        return unquote(self.item.id) if self.item.purl_type else self.item.id

    @property
    def pin(self) -> str:
        name, version = self.item.name, self.item.pinned_version
        return f"{name} {version}" if version and version != name else name

    @property
    def where(self) -> str:
        places = self.item.used_in
        more = len(places) - _PLACES_NAMED
        named = ", ".join(map(str, places[:_PLACES_NAMED])) or "the project"
        return named + (f" and {more} more" if more > 0 else "")

    @property
    def upgrade(self) -> str | None:
        """The newer release, unless an advisory on the pin is not known to be fixed in it."""
        latest = self.facts.latest
        if not (self.facts.newer and latest) or self.facts.text:
            return None
        fixes = (each.fixed_in for each in self.facts.advisories or ())
        return None if any(all(is_lower(latest, v) for v in each) for each in fixes) else latest

    @property
    def is_unlisted(self) -> str:
        return f"{self.run('freshness list')} no longer shows {self.id}."

    def checking(self, *reasons: str, identity: str | None = None) -> str:
        """With no version if that is clear, so that it finds the item wherever the pin moves."""
        own = self.id if self.has_namesakes else self.item.identity
        return self.run("freshness check", identity or own, "--fail-on", ",".join(reasons))

    def is_free_of(self, *reasons: str, identity: str | None = None) -> str:
        return f"{self.checking(*reasons, 'incomplete', identity=identity)} exits 0."

    def once_upgraded(self, *reasons: str) -> tuple[str, ...]:
        if not self.has_namesakes:
            return self.is_free_of(*reasons), TESTS_PASS
        upgraded = replace(self, item=replace(self.item, pinned_version=self.upgrade))
        return self.is_unlisted, upgraded.is_free_of(*reasons), TESTS_PASS

    def known(self) -> Iterator[str]:
        facts, successor = self.facts, self.successor
        if self.item.used_in:
            yield f"Used in {', '.join(map(str, self.item.used_in))}."
        if self.item.noun_ref:
            yield f"Relied on by {self.item.noun_ref}."
        if not self.item.direct:
            yield "Only other pins need it, so one of those may have to move first."
        if buried := self.tombstone:
            yield f"Tombstoned as {buried.reason}, with the replacement: {buried.replacement}."
        for each in facts.advisories or ():
            yield f"Advisory {each.id}; fixed in: {', '.join(each.fixed_in) or 'no release'}."
        yield from (f'Upstream says: "{cut(each.what, 400)}"' for each in self.verdict.notices)
        if "license_changed" in self.verdict.flags:
            first = facts.license_changed_in or facts.latest or "upstream"
            yield f"Licence: {self.verdict.recorded_license}; in {first}, {facts.latest_license}."
        if successor:
            yield from (f"Successor {successor.name}: {each}." for each in successor.remarks)
        yield from (f"Unknown: {each}." for each in self.unknowns)
        yield from (f"This fails no run, so a check may pass early: {each}." for each in self.muted)
        yield from (f"Evidence: {each}." for each in self.evidence)
