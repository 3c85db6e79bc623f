"""How a new reading of a pin joins the earlier ones."""

from collections.abc import Sequence

from msgspec.structs import replace

from policies.items.facts import Facts, Notice, PageText, doubt_from, is_a_copy, merge_advisories
from policies.versions.schemes import tag


def merge_facts(earlier: Facts | None, new: Facts) -> Facts:
    """The facts after a reading. Where it is silent, the earlier ones stand."""
    if new.text:
        new = _against_accepted_text(new, new.text, earlier.text if earlier else None)
    if earlier is None or earlier.resolved != new.resolved:  # those are of another release
        new = _with_records_of_another_release(new, earlier) if earlier else new
        return replace(new, first_license=new.latest_license)
    kept = tuple(notice for notice in earlier.notices if _stands(notice, new))
    new = _with_earlier_remedy(_with_earlier_advisories(new, earlier, kept), earlier)
    is_offered = new.is_offered or (earlier.is_offered and bool(new.gaps))
    new = replace(new, notices=new.notices + kept, specs=new.specs or earlier.specs)
    new = replace(new, same_as=new.same_as or (earlier.same_as if new.unread else ()))
    new = _under_the_vendors_word(replace(new, is_offered=is_offered))
    if new.gaps or new.remarks:
        if new.latest is None:
            of_latest = ("latest", "newer", "newer_since", "latest_on", "is_latest_faulty")
            new = replace(new, **{f: getattr(earlier, f) for f in of_latest})
        if earlier.is_latest_faulty and new.latest == earlier.latest:
            is_read = new.advisories is not None and new.is_latest_faulty is not None
            new = new if is_read else replace(new, is_latest_faulty=True)
        if new.gaps and not new.later_cycles:
            new = replace(new, later_cycles=earlier.later_cycles)
        if new.latest_license is None and earlier.latest_license:
            new = replace(new, license_changed_in=earlier.license_changed_in)
        if new.advisories is None and earlier.advisories:
            new = replace(new, remedy=None)  # it was chosen without them
        unread = ("advisories", "license", "latest_license", "latest_in_cycle", "text")
        new = replace(new, **{f: getattr(earlier, f) for f in unread if getattr(new, f) is None})
    return replace(new, first_license=earlier.first_license or new.latest_license)


def _with_earlier_advisories(new: Facts, earlier: Facts, notices: Sequence[Notice]) -> Facts:
    """An unread record stands as it was last read. An id that was never read stays a finding."""
    if new.advisories is None:
        return replace(new, dismissed=earlier.dismissed)
    if not (new.undescribed or new.may_lack_advisories):
        return new
    dismissed = tuple(name for name in earlier.dismissed if _is_unread(name, new))
    known = {name: each for each in earlier.advisories or () for name in each.names}
    advisories = []
    for each in new.advisories:
        # With an alias it has a twin that was read, and that counts.
        if (each.id in dismissed and not each.aliases) or is_a_copy(each, notices):
            continue
        advisories.append(each)
        unread = (name for name in each.names if name in new.undescribed and name not in dismissed)
        for old in filter(None, map(known.get, unread)):
            advisories.append(replace(old, id=each.id, aliases=old.names, url=each.url))
    if new.may_lack_advisories:
        listed = _listed(new)
        advisories += (each for each in earlier.advisories or () if listed.isdisjoint(each.names))
    merged = merge_advisories(advisories, tag)
    if new.advisories and new.newer and not merged:
        new = replace(new, is_latest_faulty=None)  # for a faulty pin, it was not examined
    return replace(new, advisories=merged, dismissed=new.dismissed + dismissed)


def _listed(facts: Facts) -> set[str]:
    return {*facts.dismissed, *(name for each in facts.advisories or () for name in each.names)}


def _is_unread(advisory_id: str, new: Facts) -> bool:
    """Its record, or a list that may name it."""
    may_be_listed = new.may_lack_advisories and advisory_id not in _listed(new)
    return may_be_listed or advisory_id in new.undescribed


def _with_records_of_another_release(new: Facts, earlier: Facts) -> Facts:
    """What an unread record is stands. Which release fixes it, or that it spares one, does not."""
    unread = set(new.undescribed)
    kept = tuple(n for n in earlier.notices if unread.intersection(n.advisory_ids[:1]))
    new = replace(new, notices=new.notices + kept)
    of_notices = {name for notice in new.notices for name in notice.advisory_ids}
    advisories = (each for each in earlier.advisories or () if unread.intersection(each.names))
    lasting = Facts(
        advisories=tuple(replace(each, fixed_in=()) for each in advisories),
        dismissed=tuple(name for name in earlier.dismissed if name in unread & of_notices),
    )
    return _with_earlier_advisories(new, lasting, kept)


def _with_earlier_remedy(new: Facts, earlier: Facts) -> Facts:
    """It stands until something rules it out, or the pin has a fault that it may not clear."""

    def faults(facts: Facts) -> set[tuple[str, ...]]:
        of_release = (n.advisory_ids[:1] for n in facts.notices if n.scope == "release")
        return {*filter(None, of_release), *((a.id, *a.fixed_in) for a in facts.advisories or ())}

    is_open = earlier.remedy and earlier.remedy.version in new.unexamined
    stands = is_open and faults(new) <= faults(earlier)
    return replace(new, remedy=earlier.remedy) if stands else new


def _stands(notice: Notice, new: Facts) -> bool:
    if notice.advisory_ids:  # the index says nothing of it
        return new.advisories is None or _is_unread(notice.advisory_ids[0], new)
    if any((n.state, n.second_hand) == (notice.state, notice.second_hand) for n in new.notices):
        return False
    if notice.state == "unpublished" and new.named_by and notice.source_url not in new.silent:
        return False
    if notice.second_hand:
        # A catalogue that still names the id, and gives it no end, has corrected itself.
        return not (new.listed or notice.source_url in new.named_by)
    return not new.listed or notice.source_url in new.silent


def _under_the_vendors_word(facts: Facts) -> Facts:
    """What the vendor said earlier still outranks what a catalogue says now."""
    first_hand = tuple(notice for notice in facts.notices if not notice.second_hand)
    if first_hand == facts.notices or not (first_hand or facts.is_offered):
        return facts
    disputed = (doubt_from(notice) for notice in facts.notices if notice.second_hand)
    doubts = tuple(dict.fromkeys((*facts.doubts, *disputed)))
    return replace(facts, notices=first_hand, doubts=doubts)


def _against_accepted_text(new: Facts, text: PageText, earlier: PageText | None) -> Facts:
    """Unless the pin names a text, a page is compared with the first one that was seen."""
    first = earlier.accepted if earlier and earlier.selector == text.selector else None
    accepted = text.accepted or first or text.sha256
    changed = not text.sha256.startswith(accepted)
    return replace(new, text=replace(text, accepted=accepted), newer=changed)
