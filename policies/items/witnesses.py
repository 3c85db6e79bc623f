"""What several documents say of one name, weighed into one answer.

A witness is a document that was read and that names the pin. The vendor outranks the catalogues,
and silence clears nothing. docs/reference/models.md has the rulings as a table.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from difflib import get_close_matches
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from policies.items.facts import Doubt, Facts, Notice, Successor, doubt_from
from policies.items.model_names import same_model
from policies.items.providers import Provider
from policies.items.witness_entries import Entry, Name, Unread, Witness

_CATALOGUES_TO_CLEAR = 2  # one alone may keep a dead id, with no date
_LONGEST_CHAIN = 8
_MOST_SNAPSHOTS = 12
_SNAPSHOT = re.compile(r"[-@](?:20\d\d-?\d\d-?\d\d|\d{4}|0\d\d|\d\d-(?:20)?\d\d)$")


class _Ruling(Struct, frozen=True, kw_only=True):
    notices: tuple[Notice, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    named_by: tuple[str, ...] = ()
    is_settled: bool = False  # the vendor gives a notice, dates or a live status
    is_offered: bool = False  # the vendor lists it
    is_cleared: bool = False  # enough witnesses list it, and the vendor's notices were read

    @property
    def is_in_service(self) -> bool:
        return (self.is_settled or self.is_cleared) and all(n.is_routine for n in self.notices)

    @property
    def lasts_until(self) -> date:
        """For telling which snapshot outlives the others."""
        if not self.notices:
            return date.max
        notice = self.notices[0]
        return notice.removal_date or (date.min if notice.is_gone else date(9999, 1, 1))


def weigh(
    name: Name,
    witnesses: Sequence[Witness],
    provider: Provider | None = None,
    unread: Sequence[Unread] = (),
    needs_witness: bool = False,
    is_model: bool = True,
) -> Facts:
    """`needs_witness`: the provider is well enough covered that an id nothing names is suspect."""
    panel = _Panel(witnesses, provider or Provider(name="-"), unread)
    ruling = panel.ruling(name) if is_model else panel.by_its_own_name(name)
    notices = tuple(replace(n, successors=panel.successors(name, n)) for n in ruling.notices)
    doubts = ruling.doubts
    gaps = [str(each) for each in unread if each.role == "notices" and not ruling.is_settled]
    is_open = is_model and not (ruling.is_settled or ruling.is_cleared or gaps)
    if is_open and (needs_witness or any(each.lists_current_models for each in witnesses)):
        is_explained = any(each.since == date.min for each in doubts)
        reasons = [] if is_explained else [panel.why_not_cleared(name, ruling), *map(str, unread)]
        doubts += tuple(map(Doubt, reasons))
    specs = (entry.specs for _, entry in panel.entries(name) if entry.specs)
    promises = (entry.promised_until for _, entry in panel.entries(name))
    pages = (witness.url for witness in witnesses if witness.role != "catalogue")
    return Facts(
        listed=ruling.is_settled,
        is_offered=ruling.is_offered,
        named_by=ruling.named_by,
        notices=notices,
        doubts=doubts,
        gaps=tuple(gaps),
        silent=() if ruling.is_settled else tuple(pages),
        unread=tuple(each.url for each in unread),
        specs=next(specs, None),
        promised_until=min(filter(None, promises), default=None),
        same_as=panel.same_as(name) if is_model else (),
    )


class _Panel:
    def __init__(
        self, witnesses: Sequence[Witness], provider: Provider, unread: Sequence[Unread]
    ) -> None:
        self._witnesses = witnesses
        self._provider = provider
        self._has_all_notices = all(each.role != "notices" for each in unread)
        has_catalogues = any(each.role == "catalogue" for each in witnesses)
        self._has_all_catalogues = has_catalogues and all(u.role != "catalogue" for u in unread)
        self.entries = cache(self._entries)

    def _entries(self, name: Name) -> list[tuple[Witness, Entry]]:
        found = ((witness, witness.entry(name)) for witness in self._witnesses)
        return [(witness, self._with_successors_id(entry)) for witness, entry in found if entry]

    def _with_successors_id(self, entry: Entry) -> Entry:
        """A vendor may give the successor by a display name, which no request can use."""
        notice = entry.notice
        if not (notice and notice.replacement and " " in notice.replacement):
            return entry
        ids = {
            each for witness in self._witnesses for each in witness.ids_called(notice.replacement)
        }
        ids = {each for each in ids if not each.endswith("-latest")}  # an alias moves on
        return (
            replace(entry, notice=replace(notice, replacement=ids.pop()))
            if len(ids) == 1
            else entry
        )

    def same_as(self, name: Name) -> tuple[str, ...]:
        """Vendors prune old snapshots, so only catalogues can show that there was no other."""
        if name.version or not self._has_all_catalogues:
            return ()
        aliases = [other for _, entry in self.entries(name) for other in entry.same_as]
        ids = {other for witness in self._witnesses for other in witness.ids}
        stem_of = self._provider.snapshot_stem
        aliases += filter(None, [stem_of(name.id)])
        aliases += (each.id for each in self._snapshots(name.id) if stem_of(each.id))
        return same_model(name.id, aliases, ids)

    def ruling(self, name: Name) -> _Ruling:
        own = self.by_its_own_name(name)
        if own.is_settled:
            return own
        tied = self._tied(name, own)
        if tied and (tied.is_settled or not (own.notices or own.doubts or own.is_offered)):
            return replace(tied, named_by=tuple(dict.fromkeys(own.named_by + tied.named_by)))
        return replace(own, doubts=own.doubts + self._doubts_from_relatives(name, own))

    def by_its_own_name(self, name: Name) -> _Ruling:
        entries = self.entries(name)
        named_by = tuple(witness.url for witness, _ in entries)
        vendor = [(witness, entry) for witness, entry in entries if witness.role != "catalogue"]
        if settled := _vendor_ruling(name, vendor, self._has_all_notices):
            return replace(settled, named_by=named_by)
        catalogues = [entry for witness, entry in entries if witness.role == "catalogue"]
        second_hand = [entry.notice for entry in catalogues if entry.notice]
        notices = _majority_notices(second_hand)
        doubts = tuple(Doubt(entry.doubt) for _, entry in vendor if entry.doubt)[:1]
        is_offered = any(entry.is_listed for _, entry in vendor) and not doubts
        # A vendor's list may keep dead models, so it counts only beside the vendor's notices.
        is_disputed = (is_offered and self._has_all_notices) or any(e.is_live for e in catalogues)
        if doubts or is_disputed:
            notices, doubts = (), doubts or tuple(map(doubt_from, notices[:1]))
        elif self._may_be_out_of_date(second_hand):
            notices, doubts = (
                (),
                (doubt_from(second_hand[0], "the vendor may have moved the date;"),),
            )
        elif notices and (later := self._later_snapshot(name, notices[0])):
            notices, doubts = (later,), (doubt_from(notices[0]),)
        is_listed = is_offered or self._has_enough_catalogues(name, len(catalogues))
        return _Ruling(
            notices=notices,
            doubts=doubts,
            named_by=named_by,
            is_offered=is_offered and self._has_all_notices,
            is_cleared=is_listed and self._has_all_notices,
        )

    def _has_enough_catalogues(self, name: Name, catalogues: int) -> bool:
        """Whether so many catalogues can stand in for the vendor's list."""
        if any(witness.lists_every_model for witness in self._witnesses):
            return False
        # A vendor that lists a model may leave its snapshots to the catalogues.
        stem = self._provider.snapshot_stem(name.id)
        is_snapshot = bool(stem and self.by_its_own_name(Name(stem)).is_offered)
        return catalogues + is_snapshot >= _CATALOGUES_TO_CLEAR

    def _may_be_out_of_date(self, second_hand: Sequence[Notice]) -> bool:
        """One catalogue's bare date, where the vendor dates every model and cannot be asked."""
        if self._has_all_notices or not self._provider.has_routine_dates or len(second_hand) != 1:
            return False
        return (
            second_hand[0].is_routine and second_hand[0].applies_from == second_hand[0].removal_date
        )

    def _later_snapshot(self, name: Name, notice: Notice) -> Notice | None:
        """A catalogue with one row for all of a model's versions may give the oldest one's end."""
        later = (
            replace(entry.notice, about=snapshot.id)
            for snapshot in self._snapshots(name.id)
            for _, entry in self.entries(snapshot)
            if entry.notice and entry.notice.is_routine and not entry.same_as
            if (entry.notice.removal_date or date.min) > (notice.removal_date or date.max)
        )
        return max(later, key=lambda each: each.removal_date or date.min, default=None)

    def _tied(self, name: Name, own: _Ruling) -> _Ruling | None:
        """The result of what a witness, or the provider's naming rule, says is the same model."""
        same = [Name(other) for _, entry in self.entries(name) for other in entry.same_as]
        if stem := self._provider.alias_stem(name.id):
            is_known = stem != name.id and self.entries(Name(stem))
            same += [Name(stem)] if is_known else self._snapshots(stem)
        tied = self._longest_served(same)
        # A rule ties a misspelt alias too, so a list that leaves the alias out is not overruled.
        is_left_out = not own.named_by and any(w.role == "models" for w in self._witnesses)
        if tied and (tied.notices or not is_left_out):
            return tied
        if suffix := _SNAPSHOT.search(name.id):
            # A table may give the name in one cell and the snapshot, as a version, in the next.
            version = Name(name.id[: suffix.start()], suffix[0][1:])
            if any(entry.version for _, entry in self.entries(version)):
                return self.by_its_own_name(version)
        stem = self._provider.snapshot_stem(name.id)
        covering = self._longest_served([Name(stem)] if stem else [])
        return covering if covering and covering.notices else None

    def _longest_served(self, names: Iterable[Name]) -> _Ruling | None:
        """Of those that have a result, the one that is served longest."""
        rulings = []
        for name in names:
            ruling = self.by_its_own_name(name)
            notices = tuple(replace(each, about=name.id) for each in ruling.notices)
            if notices or ruling.is_settled or (ruling.is_cleared and not ruling.doubts):
                rulings.append(replace(ruling, notices=notices))
        return max(rulings, key=lambda each: (each.lasts_until, each.is_settled), default=None)

    def _snapshots(self, stem: str) -> list[Name]:
        stem = stem.lower()
        found = {
            other
            for witness in self._witnesses
            for other in witness.ids
            if other.startswith(stem)
            if _SNAPSHOT.match(other, len(stem)) or self._provider.snapshot_stem(other) == stem
        }
        return [Name(other) for other in sorted(found)[-_MOST_SNAPSHOTS:]]

    def _doubts_from_relatives(self, name: Name, own: _Ruling) -> tuple[Doubt, ...]:
        """Nothing ties the two, but an alias may end with its snapshots, and the reverse."""
        if _SNAPSHOT.search(name.id):
            relatives = [] if own.is_cleared else [Name(_SNAPSHOT.sub("", name.id))]
        elif name.version or (own.is_offered and not self._has_all_catalogues):
            relatives = []  # a vendor's list gives the alias, and only catalogues its snapshots
        else:
            stem = name.id.removesuffix("-latest")
            relatives = self._snapshots(stem)
            if relatives and not self.by_its_own_name(relatives[-1]).notices:
                return ()  # the newest is not ending
            relatives += [Name(stem)] if stem != name.id and not own.is_offered else []
        relative = self._longest_served(relatives)
        return tuple(map(doubt_from, relative.notices[:1])) if relative else ()

    def why_not_cleared(self, name: Name, ruling: _Ruling) -> str:
        if not ruling.named_by:
            nearest = self._nearest(name)
            hint = f"; did you mean {nearest}?" if nearest else ""
            return f"nothing that was read names it, so it is misspelt or long gone{hint}"
        if any(witness.role == "catalogue" for witness, _ in self.entries(name)):
            return "the vendor does not list it, and catalogues keep dead ids"
        return "the vendor mentions it, but does not list it among its current models"

    def _nearest(self, name: Name) -> str | None:
        known = sorted({other for witness in self._witnesses for other in witness.ids})
        close = get_close_matches(name.id.lower(), known, n=5, cutoff=0.75)
        in_service = (other for other in close if self.by_its_own_name(Name(other)).is_in_service)
        return next(in_service, next(iter(close), None))

    def successors(self, name: Name, notice: Notice) -> tuple[Successor, ...]:
        """The replacement that the notice names, then its own for as long as each has a notice."""
        chain: list[Successor] = []
        seen = {name.id.lower()}
        step: Notice | None = notice
        while step and step.replacement and len(chain) < _LONGEST_CHAIN:
            if step.replacement.lower() in seen:
                break
            seen.add(step.replacement.lower())
            own = next(iter(self.ruling(Name(step.replacement)).notices), None)
            chain.append(Successor.of(step, own))
            step = own
        return tuple(chain)


def _vendor_ruling(
    name: Name, said: Sequence[tuple[Witness, Entry]], has_all_notices: bool
) -> _Ruling | None:
    """A notice, a calendar's dates or a live status, if the vendor's pages agree on one."""
    dated = [(entry, entry.notice) for _, entry in said if entry.notice]
    firm = [(entry, notice) for entry, notice in dated if not notice.is_routine]
    if firm:
        entry, notice = max(firm, key=lambda pair: pair[1].removal_date or date.min)
        others = [each for _, each in said if not each.notice or each.notice.is_routine]
        has_other_version = any(each.is_live or each.doubt or each.notice for each in others)
        if entry.version and not name.version and has_other_version:
            return _Ruling(doubts=(doubt_from(notice),))
        return _Ruling(notices=(notice,), is_settled=True)
    if dated:
        return _Ruling(notices=(dated[0][1],), is_settled=True, is_offered=True)
    if any(e.is_live and (has_all_notices or witness.role == "notices") for witness, e in said):
        return _Ruling(is_settled=True, is_offered=True)
    return None


def _majority_notices(notices: Sequence[Notice]) -> tuple[Notice, ...]:
    """The catalogues' date, and beside a bare date their word that it is deprecated."""
    votes = Counter(notice.removal_date for notice in notices if notice.removal_date)
    # Dates are put off and hardly ever brought forward, so a tie goes to the later one.
    day = max(votes, key=lambda each: (votes[each], each), default=None)
    agreeing = [notice for notice in notices if notice.removal_date == day]
    if not agreeing:
        return ()
    best = max(agreeing, key=lambda n: (not n.is_routine, bool(n.since)))
    named = (each.replacement for each in (best, *notices) if each.replacement)
    best = replace(best, replacement=next(named, None))
    undated = [each for each in notices if not (each.removal_date or each.is_routine)]
    return (best, *(replace(each, is_gone=False) for each in undated[:1] if best.is_routine))
