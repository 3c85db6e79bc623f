"""Looks upstream for the lowest release that clears a pin's advisories or its withdrawal."""

from collections.abc import Awaitable, Callable, Container, Iterable, Mapping, Sequence

from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed
from fetcher.sources.listing import UNREAD, Package, with_remark
from policies.items import remedies
from policies.items.facts import Facts
from policies.items.remedies import Examined, Fault
from policies.licences import licences
from policies.versions import schemes

MOST_RELEASES = 5  # that are examined for one pin; the first is nearly always the answer
_UNKNOWN = "cannot tell the smallest fix"

# None if the index does not say. It is asked of the pin too, whose documents are read already.
Examine = Callable[[str], Awaitable[Examined | None]]


class RecordUnread(Deferred):
    """An advisory is listed for the release, but its record was not read."""


async def unexamined(version: str) -> Examined:
    """For an index that gives neither advisories nor licences."""
    return Examined()


async def with_remedy(
    facts: Facts,
    package: Package,
    examine: Examine,
    known: Mapping[str, str | None] | None = None,
    at_hand: Container[str] | None = None,
) -> Facts:
    """`known` are the licences, by version, that cost no request.

    Where each release's list of advisories costs one, `at_hand` are those that are read already.
    """
    if not facts.is_faulty_release:
        return facts
    scheme = package.ecosystem.scheme
    later = remedies.candidates(scheme, package.pin, facts.latest, _releases(facts, package))
    if not later:
        return facts
    at_hand = set(later) if at_hand is None else at_hand
    try:
        pinned = await examine(package.pin)
    except UNREAD as failure:
        if not (facts.gaps or facts.undescribed):  # which already say what was not read
            facts = with_remark(facts, f"{_UNKNOWN}: an advisory was not read: {failure}")
        return replace(facts, unexamined=await _left_open(later, examine, at_hand))
    if pinned is None:
        return facts  # which already say what was not read
    if not pinned.licence and licences.compare(facts.license, facts.latest_license) == "changed":
        pinned = pinned._replace(licence=facts.license)
    examined: dict[str, Examined] = {}

    def likely_licence(version: str) -> str | None:
        return (known or {}).get(version, facts.latest_license)

    async def left_open(first: str, most: int) -> tuple[str, ...]:
        faults = [fault for each in (pinned, *examined.values()) for fault in each.faults]
        return await _left_open(later[later.index(first) :], examine, at_hand, faults, most)

    while isinstance(step := remedies.next_step(pinned, later, examined, likely_licence), str):
        if len(examined) == MOST_RELEASES:
            facts = replace(facts, unexamined=await left_open(step, 0))
            return with_remark(facts, f"{_UNKNOWN}: none of {', '.join(examined)} will do")
        try:
            found = await examine(step)
        except UNREAD as failure:
            facts = replace(facts, unexamined=await left_open(step, MOST_RELEASES))
            return with_remark(facts, f"{_UNKNOWN}: {step} was not read: {failure}")
        if found is None:
            return with_remark(facts, f"{_UNKNOWN}: the index does not describe {step}")
        examined[step] = found
    return replace(facts, remedy=step)


async def _left_open(
    versions: Sequence[str],
    examine: Examine,
    at_hand: Container[str],
    known_faults: Iterable[Fault] = (),
    most: int = MOST_RELEASES,
) -> tuple[str, ...]:
    """Less those that are seen to have an advisory, so that an earlier fix does not outlive one.

    Besides those at hand, `most` are asked about, and none after one that is left open.
    """
    faults = [*known_faults]
    left: list[str] = []
    for version in versions:
        if any(affects(version) for affects in faults):
            continue
        found = None
        if version in at_hand or (most and not left):
            most -= version not in at_hand
            try:
                found = await examine(version)
            except RecordUnread:
                continue
            except UNREAD:
                pass
        if found and found.faults:
            faults += found.faults
        else:
            left.append(version)
    return tuple(left)


def _releases(facts: Facts, package: Package) -> Sequence[schemes.Release]:
    """One under another name, as a Go module's later major is, is another package."""
    own = package.releases
    if package.other_names:
        own = [each for each in own if each.version not in package.other_names]
    if package.has_every_release:
        return own
    listed = {each.version: each for each in own}
    # Only the fix that the advisories name is known to have no lower one among those unseen.
    named = {fix for advisory in facts.advisories or () for fix in advisory.fixed_in}
    last = schemes.ascending(package.ecosystem.scheme, named)[-1:]
    return [listed.get(fix, schemes.Release(fix)) for fix in last]


async def with_latest_examined(facts: Facts, examine: Examine) -> Facts:
    """For a pin that is merely behind."""
    if not (facts.newer and facts.latest) or facts.is_faulty_release:
        return facts
    try:
        found = await examine(facts.latest)
    except UNREAD as failure:
        # In the same words for every pin, so that a report says it once.
        why = failure.reason if isinstance(failure, FetchFailed) else failure
        remark = f"the latest release's advisories were not read: {why}"
        return with_remark(replace(facts, is_latest_faulty=None), remark)
    return replace(facts, is_latest_faulty=bool(found and found.faults))
