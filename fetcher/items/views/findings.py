"""A scan in words, for every format: why each item is flagged, and what to do."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from fetcher.items.scanned import Group, ScannedItem
from fetcher.models.catalogues import catalogue_name
from fetcher.output.terminal import count, label, places
from policies.base.records import cut
from policies.items.facts import Advisory, Facts, Notice
from policies.items.fail_rules import ENDS_SOON
from policies.items.freshness import WARNING_DAYS
from policies.items.item import spelt

_NOTE_LIMIT = 300
_QUOTE_LIMIT = 400
_WITH_DATES = ("retiring", "sunsetting")
NO_NOTICE = "Their pages of notices do not name them, and nothing shows that they exist."
IN_DEVELOPMENT = "these fail a run only with --include-development"


class Sentence(NamedTuple):
    reason: str
    text: str
    advisory: str | None = None


class Heading(NamedTuple):
    name: str
    colour: str
    brief: str  # after its count, in a heading
    meaning: str  # of one item


# The groups that call for something, as every report names them.
HEADINGS: dict[Group, Heading] = {
    "tombstone": Heading(
        "Tombstone",
        "red",
        "do not use these versions",
        "Do not use this version: vulnerable, ended or ruled out",
    ),
    "replace": Heading(
        "Replace", "red", "deprecated, with a successor", "Deprecated, with a successor"
    ),
    "ask_owner": Heading(
        "Ask owner",
        "yellow",
        "someone has to decide",
        "No clear fix, so someone on your team has to decide",
    ),
    "refresh": Heading("Refresh", "cyan", "newer releases are out", "A newer release is out"),
    "ending": Heading("Ending soon", "yellow", "", "Stops within a year"),
}


def title(scanned: ScannedItem) -> str:
    """Its label, with the release that is judged where the label does not give it."""
    resolved = scanned.facts.resolved
    return label(scanned.item) + (f" (now {resolved})" if resolved else "")


def sentences(scanned: ScannedItem) -> Iterator[Sentence]:
    """Worst first."""
    facts, verdict = scanned.facts, scanned.verdict
    if tombstone := scanned.tombstone:
        day, evidence = tombstone.recorded_at[:10], tombstone.evidence[0]
        yield Sentence("tombstoned", f"Tombstoned on {day} ({tombstone.reason}): {evidence}")
    for each in scanned.advisories:
        yield Sentence("advisory", _advisory(each, facts), each.id)
    flag = "end_of_life" if "end_of_life" in verdict.flags else "deprecated_upstream"
    yield from (Sentence(flag, _notice(notice, scanned)) for notice in verdict.notices)
    if "license_changed" in verdict.flags:
        change = f"from {verdict.recorded_license} to {facts.latest_license}"
        when = f" as of {facts.license_changed_in}" if facts.license_changed_in else ""
        yield Sentence("license_changed", f"The licence changed {change}{when}.")
    if "source_unreachable" in verdict.flags:
        said = f"The source failed on {scanned.failures_in_a_row} checks in a row."
        yield Sentence("source_unreachable", said)
    if facts.newer:
        yield Sentence("newer_upstream_version", _newer(scanned))
    if is_ending_soon(scanned):
        yield Sentence(ENDS_SOON, f"Support {end_of_support(scanned)}.")
    if "older_than_max_age" in verdict.flags:
        yield Sentence("older_than_max_age", _age(scanned))


def reasons(scanned: ScannedItem) -> Iterator[str]:
    """Why the item is flagged, and for a muted finding why it does not count."""
    muted = {(each.reason, each.advisory): each.note for each in scanned.effect.muted}
    for each in sentences(scanned):
        why = muted.get((each.reason, each.advisory))
        yield f"{each.text} (Does not affect the exit code: {why}.)" if why else each.text


def gist(scanned: ScannedItem) -> str:
    """A model's state in a few words."""
    ends_on, flags = scanned.verdict.ends_on, scanned.verdict.flags
    if "end_of_life" in flags:
        return f"ended on {ends_on}" if ends_on else "ended"
    if ends_on:
        return f"ends on {ends_on}"
    if "deprecated_upstream" in flags:
        return "deprecated"
    return "could not tell" if scanned.is_incomplete else ", ".join(scanned.verdict.reasons)


def is_untold(scanned: ScannedItem) -> bool:
    """Its check is incomplete, and has found nothing."""
    found = set(scanned.verdict.reasons) - {"older_than_max_age", "source_unreachable"}
    return scanned.is_incomplete and not (found or scanned.verdict.ends_on)


def has_releases(scanned: ScannedItem) -> bool:
    """Of a hosted model, an API or a page, a latest release or a licence is not "unknown"."""
    return bool(scanned.item.purl_type) or scanned.item.kind not in ("model", "api", "page")


def doubts(scanned: ScannedItem) -> str:
    """What could not be told of the item."""
    return "; ".join(scanned.unknowns) or _age(scanned)


def _age(scanned: ScannedItem) -> str:
    checked, limit = scanned.last_checked, count(scanned.verdict.max_age_days, "day")
    if checked:
        return f"Last checked on {checked}, over {limit} ago."
    return "No check has had an answer." if scanned.failures_in_a_row else "Never checked."


def is_ending_soon(scanned: ScannedItem) -> bool:
    """It has an end within a year, and no notice yet."""
    ends_on = scanned.verdict.ends_on
    is_near = ends_on is not None and (ends_on - scanned.as_of).days <= WARNING_DAYS
    return (is_near or ENDS_SOON in scanned.effect.fails) and not scanned.verdict.notices


def end_of_support(scanned: ScannedItem) -> str:
    ends_on = scanned.verdict.ends_on or scanned.as_of
    left = count((ends_on - scanned.as_of).days, "day")
    notice = next((each for each in scanned.facts.notices if each.removal_date == ends_on), None)
    return f"ends in {left}, on {ends_on}{_credit(notice) if notice else ''}"


def _credit(notice: Notice) -> str:
    return f", says {catalogue_name(notice.source_url)} (second-hand)" * notice.second_hand


def advice(scanned: ScannedItem) -> str:
    """What to do about the item, in a sentence or two."""
    facts, verdict = scanned.facts, scanned.verdict
    named = next((notice.replacement for notice in verdict.notices if notice.replacement), None)
    live = scanned.successor
    target = live.name + (f" ({live.needs})" if live.needs else "") if live else None
    passed_over = ""
    if named and not (live and live.name == named):
        passed_over = f" Upstream names {named}, which has a notice of its own."
    is_of_its_release = facts.advisories or any(n.scope == "release" for n in verdict.notices)
    if facts.managed_by and is_of_its_release and not named:
        to = f" with {scanned.fix.to}" if scanned.fix else ""
        return f"{facts.managed_by} sets its version: upgrade that, or override the version{to}."
    if verdict.action == "tombstone":
        return _how_to_stop(scanned, target) + passed_over
    if verdict.action == "replace":
        return (f"Try {target} in its place." if target else "Find a replacement.") + passed_over
    if "license_changed" in verdict.flags and not scanned.fix:
        return "Have the new licence approved" + (" before you upgrade." if facts.newer else ".")
    if scanned.fix and facts.later_cycles:
        return f"Upgrade to {scanned.fix.to}."
    if verdict.notices and not (facts.newer and verdict.notices[0].scope == "release"):
        if verdict.notices[0].scope == "release" and facts.latest:
            return f"Decide whether to go back to {facts.latest}; no newer release is out."
        return "Decide whether to keep it; the notice gives no clear replacement."
    if verdict.action == "ask_owner" and "license_changed" not in verdict.flags:
        return "Find out whether the source has moved or is gone."
    if facts.newer and facts.text:
        accept = f'set pinned_version = "{facts.latest}"'
        return f"Read the change in `freshness show`; to accept it, {accept}."
    if facts.newer:
        move = _move(scanned)
        return f"{move[0].upper()}{move[1:]}."
    if verdict.flags and scanned.check == "source_unreachable":
        return after_a_failure(scanned)
    return "Run `freshness check`." if verdict.flags else "Plan to move off it."


def after_a_failure(scanned: ScannedItem) -> str:
    if scanned.has_failed_built_in_source:
        return "Its source failed. Check again later; `freshness doctor` tells if it has moved."
    return "Its source failed. See whether the address in freshness.toml is right."


def _move(scanned: ScannedItem) -> str:
    """To the smallest fix, with what that takes, or why there is none."""
    facts, fix = scanned.facts, scanned.fix
    if fix and fix.held_by:
        first, *others = map(spelt, fix.held_by)
        more = f" and {others[0] if len(others) == 1 else f'{len(others)} more'}" if others else ""
        return f"upgrade {first}{more}, whose dependencies do not allow {fix.to}"
    if fix:
        how = f" with `{fix.command}`" if fix.command else ""
        if not how and scanned.via:
            how = f"; {spelt(scanned.via[0])} brings it in"
        if fix.in_range is False and not fix.command:
            return f"{change_the_range(scanned)} to allow {fix.to}{how}"
        return f"upgrade to {fix.to}{how}"
    if scanned.too_new_until:
        return f"wait: {too_new(scanned)}"
    if facts.is_latest_faulty:
        return f"wait for a later release: {facts.latest} has an advisory"
    if facts.is_latest_faulty is None and not facts.is_faulty_release:
        return f"check again before you upgrade: the advisories of {facts.latest} were not read"
    if (remedy := facts.remedy) and not remedy.keeps_license:
        licence = remedy.license or "not stated"
        return f"{remedy.version} fixes it, but have its licence ({licence}) approved first"
    if facts.is_remedy_unread:
        return "a fix may exist, but was not looked up"
    if scanned.item.kind == "package" and facts.is_faulty_release:
        return "no release is known to be free of its findings"
    if scanned.item.purl_type == "docker":
        return f"look for a tag of {facts.latest}"
    return f"upgrade to {facts.latest}" if scanned.item.kind == "model" else "find a newer release"


def change_the_range(scanned: ScannedItem) -> str:
    """An item's place is its lockfile, which is not where a range is edited."""
    declared_in = list(dict.fromkeys(p for lock in scanned.item.locks for p in lock.declared_in))
    return f"change the range in {places(declared_in)}" if declared_in else "change the range"


def too_new(scanned: ScannedItem) -> str:
    return f"min_release_age_days holds {scanned.facts.latest} back until {scanned.too_new_until}"


def _how_to_stop(scanned: ScannedItem, replacement: str | None) -> str:
    facts = scanned.facts
    if replacement and not facts.advisories:
        return f"Stop using it: move to {replacement}."
    if scanned.fix and facts.later_cycles:
        return f"Stop using this version: {_move(scanned)}."
    if not facts.latest:
        return "Stop using it."
    if not facts.newer:
        return "Stop using this version; no newer release is out."
    if not facts.advisories and any(n.scope == "project" for n in scanned.verdict.notices):
        return "Stop using it."
    return f"Stop using this version: {_move(scanned)}."


def note(scanned: ScannedItem) -> str:
    """The findings and the advice, short enough for one field."""
    said = [each.text for each in sentences(scanned)]
    if not said:
        return "No notice: nothing that was read names it." * scanned.has_no_notice
    what_to_do = cut(advice(scanned), _NOTE_LIMIT // 2)
    return f"{cut(' '.join(said), _NOTE_LIMIT - len(what_to_do) - 1)} {what_to_do}"


def _advisory(advisory: Advisory, facts: Facts) -> str:
    cve = next((alias for alias in advisory.aliases if alias.startswith("CVE-")), None)
    aside = (cve, advisory.severity or "unrated", "exploited" * bool(facts.is_exploited(advisory)))
    fix = f"fixed in {', '.join(advisory.fixed_in)}" if advisory.fixed_in else "no fix named"
    summary = f': "{advisory.summary}"' if advisory.summary else "."
    return f"Advisory {advisory.id} ({', '.join(filter(None, aside))}), {fix}{summary}"


def _newer(scanned: ScannedItem) -> str:
    facts = scanned.facts
    if facts.text:
        return "The page's text has changed."
    if scanned.item.range:
        return f"The newest release is {facts.latest}; the range gives {facts.resolved}."
    in_cycle = facts.latest_in_cycle
    is_another = in_cycle not in (None, facts.latest, scanned.item.pinned_version)
    nearer = f"; in this cycle, {in_cycle}" if is_another else ""
    return f"The newest release is {facts.latest}{nearer}."


def _notice(notice: Notice, scanned: ScannedItem) -> str:
    quote = "." if notice.what == notice.state else f": {notice.quoted(_QUOTE_LIMIT)}"
    if notice.state == "end-of-life":
        paid = f"; paid support runs to {notice.extended_until}" if notice.extended_until else ""
        when = f" on {notice.removal_date}" if notice.removal_date else ""
        return f"Its cycle reached end of life{when}{paid}."
    if notice.deprecated_in or notice.removed_in:
        steps = (("deprecates", notice.deprecated_in), ("removes", notice.removed_in))
        said = " and ".join(f"{release} {verb} it" for verb, release in steps if release)
        return f"Kubernetes {said}, says Pluto's list (second-hand)."
    if notice.state in _WITH_DATES:
        tied = f" (as {notice.about})" if notice.about else ""
        return _timeline(notice, scanned.as_of) + tied + _credit(notice) + quote
    is_of_release = notice.scope == "release" or notice.state == "unpublished"
    return f"{'This release' if is_of_release else 'The project'} is {notice.state}{quote}"


def _timeline(notice: Notice, as_of: date) -> str:
    if notice.has_ended(as_of):
        return f"It ended on {notice.removal_date}" if notice.removal_date else "It has ended"
    if notice.removal_date:
        left = count((notice.removal_date - as_of).days, "day")
        return f"It is deprecated, and stops on {notice.removal_date}, in {left}"
    if notice.since and notice.since > as_of:
        return f"It is to be deprecated on {notice.since}"
    return "It is deprecated"
