"""What upstream said about one pin."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from policies.base.records import cut
from policies.items.item import Item
from policies.items.severity import worst
from policies.versions.schemes import Scheme, ascending

Scope = Literal["release", "project"]  # "release": the latest one is free of the notice
UNMAINTAINED = "unmaintained"


class Successor(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One link in a chain of replacements."""

    name: str
    needs: str | None = None  # what upstream says must go with it, such as a setting
    deprecated_from: date | None = None  # if it has a notice of its own

    @classmethod
    def of(cls, naming: "Notice", own: "Notice | None") -> "Successor":
        return cls(
            name=naming.replacement or "",
            needs=naming.replacement_needs,
            deprecated_from=own.applies_from if own else None,
        )

    def is_live(self, as_of: date) -> bool:
        return self.deprecated_from is None or as_of < self.deprecated_from


class Notice(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Upstream's word that something is deprecated or withdrawn."""

    what: str
    source_url: str
    state: str = "deprecated"  # upstream's own term: yanked, archived, unpublished
    scope: Scope = "project"
    since: date | None = None
    removal_date: date | None = None
    replacement: str | None = None
    content_sha256: str | None = None
    is_gone: bool = False  # upstream says that it has ended, and may not say when
    is_routine: bool = False  # only dates on a calendar, which raise nothing until they come
    extended_until: date | None = None  # the end of paid support
    content_type: str | None = None  # only of a page, whose stored body can be read again
    selector: str | None = None  # only of a page that the user named: "" for the whole of it
    second_hand: bool = False  # a catalogue says so, and not the vendor
    about: str | None = None  # the id that it names, if the pin is only tied to that
    replacement_needs: str | None = None
    advisory_ids: tuple[str, ...] = ()  # of the informational advisory that it is, then its aliases
    successors: tuple[Successor, ...] = ()  # the replacement, its own replacement, and so on
    deprecated_in: str | None = None  # the release of Kubernetes that deprecates an API
    removed_in: str | None = None  # and the one that removes it
    columns: tuple[tuple[str, str], ...] = ()  # if `what` has a table's row: (heading, cell)

    def has_ended(self, as_of: date) -> bool:
        return self.removal_date <= as_of if self.removal_date else self.is_gone

    @property
    def applies_from(self) -> date | None:
        if not self.is_routine or (self.is_gone and not self.removal_date):
            return date.min
        return min(filter(None, (self.since, self.removal_date)), default=None)

    def applies(self, as_of: date) -> bool:
        return self.applies_from is not None and self.applies_from <= as_of

    def quoted(self, limit: int) -> str:
        """A catalogue's words are JSON, with quotation marks of their own."""
        return cut(self.what, limit) if self.second_hand else f'"{cut(self.what, limit)}"'

    def successor(self, as_of: date) -> Successor | None:
        """The first replacement in the chain that has no notice of its own by then."""
        chain = self.successors or ((Successor.of(self, None),) if self.replacement else ())
        return next((each for each in chain if each.is_live(as_of)), None)


class Doubt(Struct, frozen=True, omit_defaults=True):
    """Why an item with no notice cannot be called fine."""

    text: str
    since: date = date.min


def doubt_from(notice: Notice, why: str = "the witnesses disagree;") -> Doubt:
    """For a notice that is disputed, or that may be about something else."""
    who = notice.source_url if notice.second_hand else "the vendor"
    why = f"it may end with {notice.about}, of which" if notice.about else why
    return Doubt(f"{why} {who} says: {notice.quoted(300)}", notice.applies_from or date.max)


class Specs(Struct, frozen=True, kw_only=True):
    """A model's price, in US dollars for a million tokens, and its context in tokens."""

    input_price: float | None = None
    output_price: float | None = None
    context: int | None = None
    source_url: str


class PageText(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The visible text of a watched page, by digest."""

    sha256: str
    selector: str = ""
    accepted: str | None = None  # the start of the digest that counts as unchanged


class Advisory(Struct, frozen=True, kw_only=True):
    id: str
    aliases: tuple[str, ...] = ()
    url: str | None = None
    severity: str | None = None
    fixed_in: tuple[str, ...] = ()
    summary: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.id, *self.aliases)

    @property
    def cves(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name.startswith("CVE-"))


class Remedy(Struct, frozen=True, omit_defaults=True):
    """The lowest release after a faulty pin that has no advisory and is not withdrawn."""

    version: str
    keeps_license: bool = True  # False only if none is known that does
    license: str | None = None  # the one that it then states


class LaterCycle(Struct, frozen=True, omit_defaults=True):
    """A release cycle that a pin can move to when its own ends."""

    name: str
    version: str  # its newest release; for an image, its newest tag of the pin's variant
    ends_on: date | None = None
    ref: str | None = None  # as `Facts.latest_ref`


class Facts(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """None always means "could not tell"."""

    latest: str | None = None
    newer: bool = False
    listed: bool = False  # upstream lists the pin, so `notices` is all that it says of it
    notices: tuple[Notice, ...] = ()
    advisories: tuple[Advisory, ...] | None = None
    license: str | None = None
    latest_license: str | None = None
    first_license: str | None = None  # the first `latest_license` ever seen
    license_changed_in: str | None = None
    gaps: tuple[str, ...] = ()  # what this reading could not tell, and why
    remarks: tuple[str, ...] = ()  # unknowns that leave the check ok
    silent: tuple[str, ...] = ()  # pages that neither list the pin nor have a notice for it
    newer_since: date | None = None  # when the first release that is newer than the pin came out
    latest_on: date | None = None  # when a newer `latest` came out
    released_on: date | None = None  # when the pin came out
    latest_in_cycle: str | None = None
    later_cycles: tuple[LaterCycle, ...] = ()  # the lowest first; only if the pin's has an end
    # What to write for a newer `latest`: its commit, or a registry's tag with any digest.
    latest_ref: str | None = None
    gated: bool | None = None  # access has to be asked for
    text: PageText | None = None
    named_by: tuple[str, ...] = ()  # empty for a `listed` pin: the first document that was read
    is_offered: bool = False  # the vendor lists it as live, now or as last read
    doubts: tuple[Doubt, ...] = ()
    unread: tuple[str, ...] = ()  # pages and catalogues that failed
    specs: Specs | None = None
    promised_until: date | None = None  # the vendor will not end it sooner
    same_as: tuple[str, ...] = ()  # a model's other names, which have never meant another
    # The release that these facts are of, where the file names none: the newest that its range
    # allows, or the one that a BOM manages.
    resolved: str | None = None
    managed_by: str | None = None  # the parent or BOM that sets `resolved`, and moves it
    exploited: tuple[str, ...] = ()  # the CVEs of its advisories that CISA lists as exploited
    not_exploited: tuple[str, ...] = ()  # and those that the list, as last read, lacks
    # Of the advisory ids that are listed for the pin: those whose records this reading missed,
    undescribed: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()  # and those whose records, as last read, make no finding
    may_lack_advisories: bool = False  # one of the lists of them was not read

    def is_exploited(self, advisory: Advisory) -> bool | None:
        """None if the list went unread, or if the advisory has no CVE to look up in it."""
        if any(cve in self.exploited for cve in advisory.cves):
            return True
        is_known = advisory.cves and all(cve in self.not_exploited for cve in advisory.cves)
        return False if is_known else None

    remedy: Remedy | None = None
    unexamined: tuple[str, ...] = ()  # releases that an unfinished search for it left open
    # The latest has an advisory, where the pin has none. None if the look-up failed.
    is_latest_faulty: bool | None = False

    @property
    def is_faulty_release(self) -> bool:
        """It has a finding that another release may be free of."""
        return bool(self.advisories) or any(notice.scope == "release" for notice in self.notices)

    @property
    def is_remedy_unread(self) -> bool:
        """There may be one, but what would show it was not read."""
        is_wanted = self.is_faulty_release and self.newer and not self.remedy
        return is_wanted and bool(self.unexamined or self.gaps or self.may_lack_advisories)

    def ref_of(self, version: str) -> str | None:
        """What to write for a version that is on offer."""
        refs = {each.version: each.ref for each in self.later_cycles}
        return refs.get(version, self.latest_ref)

    def doubts_as_of(self, as_of: date) -> list[str]:
        """A notice in force leaves no doubt."""
        if any(notice.applies(as_of) for notice in self.notices):
            return []
        return [doubt.text for doubt in self.doubts if doubt.since <= as_of]


def witnesses_of(facts: Facts, read: Sequence[str]) -> tuple[str, ...]:
    """The addresses of the documents that name the pin, given those that were read, in order."""
    named_by = facts.named_by or (read[:1] if facts.listed else ())
    return tuple(dict.fromkeys((*named_by, *(notice.source_url for notice in facts.notices))))


def as_judged(item: Item, facts: Facts) -> Item:
    """The item, pinned at the release that it resolved to if its file names none."""
    if not facts.resolved:
        return item
    return replace(item, pinned_version=facts.resolved, range=None, managed=None)


def without_lapsed(facts: Facts, item: Item) -> Facts:
    """A notice lapses when the user replaces the page or the selector that it came from."""
    urls = {url for _, page in item.pages for url in page.urls}

    def has_lapsed(notice: Notice) -> bool:
        if notice.content_type is None:
            return False  # not from a page
        if notice.selector is not None:
            return notice.source_url not in urls or notice.selector != (item.selector or "")
        # A built-in page's notice stands when we move on to another address.
        is_ours = item.served_by and not item.has_own_pages
        return notice.source_url not in urls and not is_ours

    notices = tuple(notice for notice in facts.notices if not has_lapsed(notice))
    return facts if notices == facts.notices else replace(facts, notices=notices)


def joined(main: Facts, other: Facts) -> Facts:
    """What two sources say of one pin. Releases and licences are the main one's to tell."""
    return replace(
        main,
        notices=main.notices + other.notices,
        gaps=main.gaps + other.gaps,
        remarks=main.remarks + other.remarks,
        silent=main.silent + other.silent,
        named_by=main.named_by + other.named_by,
        doubts=main.doubts + other.doubts,
    )


def is_a_copy(advisory: Advisory, notices: Iterable[Notice]) -> bool:
    """GitHub repeats some notices of an unmaintained package, without their mark."""
    return (
        UNMAINTAINED in advisory.summary.lower()
        and not any(alias.startswith("CVE-") for alias in advisory.aliases)
        and any(
            advisory.id in ids or ids[0] in advisory.aliases
            for notice in notices
            if (ids := notice.advisory_ids)
        )
    )


def merge_advisories(advisories: Iterable[Advisory], scheme: Scheme) -> tuple[Advisory, ...]:
    """One advisory for each issue: records that share any id or alias are twins."""
    issues: list[tuple[set[str], list[Advisory]]] = []
    for advisory in advisories:
        names, twins = set(advisory.names), [advisory]
        for issue in [issue for issue in issues if issue[0] & names]:
            issues.remove(issue)
            names |= issue[0]
            twins += issue[1]
        issues.append((names, twins))
    merged = []
    for names, twins in issues:
        twins.sort(key=lambda twin: twin.id)
        fixed_in = ascending(scheme, {version for twin in twins for version in twin.fixed_in})
        merged.append(
            replace(
                twins[0],
                aliases=tuple(sorted(names - {twins[0].id})),
                fixed_in=tuple(fixed_in),
                severity=worst({twin.severity for twin in twins}),
                summary=next((twin.summary for twin in twins if twin.summary), ""),
            )
        )
    return tuple(sorted(merged, key=lambda advisory: advisory.id))
