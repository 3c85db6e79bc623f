"""What upstream said about one pin, and how a new reading joins the earlier ones."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from policies.severity import worst
from policies.versions import Scheme, ascending, is_lower

Scope = Literal["release", "project"]  # "release": the latest one is free of the notice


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

    def has_ended(self, as_of: date) -> bool:
        return self.removal_date <= as_of if self.removal_date else self.is_gone

    def applies(self, as_of: date) -> bool:
        has_begun = self.since is not None and self.since <= as_of
        return not self.is_routine or has_begun or self.has_ended(as_of)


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

    def is_fixed_by(self, version: str) -> bool:
        return any(not is_lower(version, fix) for fix in self.fixed_in)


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
    latest_in_cycle: str | None = None
    gated: bool | None = None  # access has to be asked for
    text: PageText | None = None


def standing(earlier: Facts | None, new: Facts) -> Facts:
    """The facts after a reading. Where it is silent, the earlier ones stand."""
    if new.text:
        new = _against_accepted_text(new, new.text, earlier.text if earlier else None)
    if earlier is None:
        return replace(new, first_license=new.latest_license)
    said = {notice.state for notice in new.notices}
    kept = tuple(
        notice
        for notice in earlier.notices
        if notice.state not in said and (not new.listed or notice.source_url in new.silent)
    )
    new = replace(new, notices=new.notices + kept)
    if new.gaps or new.remarks:
        if new.latest is None:
            new = replace(
                new, latest=earlier.latest, newer=earlier.newer, newer_since=earlier.newer_since
            )
        if new.latest_license is None and earlier.latest_license:
            new = replace(new, license_changed_in=earlier.license_changed_in)
        unread = ("advisories", "license", "latest_license", "latest_in_cycle", "text")
        new = replace(new, **{f: getattr(earlier, f) for f in unread if getattr(new, f) is None})
    return replace(new, first_license=earlier.first_license or new.latest_license)


def _against_accepted_text(new: Facts, text: PageText, earlier: PageText | None) -> Facts:
    """Unless the pin names a text, a page is compared with the first one that was seen."""
    first = earlier.accepted if earlier and earlier.selector == text.selector else None
    accepted = text.accepted or first or text.sha256
    changed = not text.sha256.startswith(accepted)
    return replace(new, text=replace(text, accepted=accepted), newer=changed)


def joined(main: Facts, other: Facts) -> Facts:
    """What two sources say of one pin. Releases and licences are the main one's to tell."""
    return replace(
        main,
        notices=main.notices + other.notices,
        gaps=main.gaps + other.gaps,
        remarks=main.remarks + other.remarks,
        silent=main.silent + other.silent,
    )


def merge_advisories(advisories: Iterable[Advisory], scheme: Scheme) -> tuple[Advisory, ...]:
    """One advisory for each issue: records that share any id or alias are twins."""
    issues: list[tuple[set[str], list[Advisory]]] = []
    for advisory in advisories:
        names, twins = {advisory.id, *advisory.aliases}, [advisory]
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
