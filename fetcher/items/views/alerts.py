"""A scan as alerts for code scanning: one for each finding that is not muted."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from fetcher.items.scan import Scan, ScannedItem
from fetcher.items.views import findings
from fetcher.output.terminal import count, label
from policies.items.facts import Advisory
from policies.items.fail_rules import ENDS_SOON, INCOMPLETE, SEVERITIES
from policies.items.item import Place

Level = Literal["error", "warning", "note"]  # worst first
NO_NOTICE = "no_notice"
_OVERDUE = "older_than_max_age"
_NOTES = ("newer_upstream_version", NO_NOTICE)
# An advisory of unknown severity may be of any.
_WORST_FIRST = (SEVERITIES[-1], None, *reversed(SEVERITIES[:-1]))


class Alert(NamedTuple):
    reason: str
    level: Level
    subject: str  # an item's id, or a file
    text: str
    places: Sequence[Place]
    advice: str = ""
    advisory: Advisory | None = None


def alerts_of(scan: Scan) -> list[Alert]:
    """Worst first."""
    alerts = []
    for manifest in scan.unchecked:
        place = manifest.place
        level: Level = "error" if scan.fails_if_incomplete else "warning"
        alerts.append(Alert(INCOMPLETE, level, place.path, manifest.reason, [place]))
    alerts += (
        alert for each in scan.items if not each.effect.is_exempt for alert in _of_item(each)
    )
    return sorted(alerts, key=_rank)


def at_most(limit: int, alerts: list[Alert]) -> list[Alert]:
    """The last one stands for those that find no room, so that they do not pass for mended."""
    if len(alerts) <= limit:
        return alerts
    rest = alerts[limit - 1 :]
    text = f"{count(len(rest), 'more finding')} did not fit; `freshness scan --all` lists them."
    return [*alerts[: limit - 1], Alert(INCOMPLETE, rest[0].level, "", text, rest[0].places[:1])]


def _of_item(scanned: ScannedItem) -> Iterator[Alert]:
    item, effect = scanned.item, scanned.effect
    muted = {(each.reason, each.advisory) for each in effect.muted}
    advisories = {each.id: each for each in scanned.facts.advisories or ()}
    actions = dict(zip(scanned.verdict.reasons, scanned.verdict.actions, strict=True))
    for (reason, advisory), texts in _said(scanned).items():
        if (reason, advisory) in muted:
            continue
        names = {reason, actions.get(reason), INCOMPLETE if reason == _OVERDUE else None}
        yield Alert(
            reason,
            "error" if names & set(effect.fails) else "note" if reason in _NOTES else "warning",
            item.id,
            " ".join([f"{label(item)}:", *texts]),
            item.used_in,
            "" if reason in (INCOMPLETE, ENDS_SOON, NO_NOTICE) else findings.advice(scanned),
            advisories[advisory] if advisory else None,
        )


def _said(scanned: ScannedItem) -> dict[tuple[str, str | None], list[str]]:
    said: dict[tuple[str, str | None], list[str]] = {}
    for each in findings.sentences(scanned):
        said.setdefault((each.reason, each.advisory), []).append(each.text)
    is_told_by_age = scanned.check == "never" and (_OVERDUE, None) in said
    if not (scanned.has_source and (scanned.check == "ok" or is_told_by_age)):
        said[INCOMPLETE, None] = [findings.doubts(scanned)]
    if scanned.has_no_notice:
        said[NO_NOTICE, None] = [findings.note(scanned)]
    return said


def _rank(alert: Alert) -> tuple[int, int]:
    severity = alert.advisory.severity if alert.advisory else None
    place = _WORST_FIRST.index(severity if severity in _WORST_FIRST else None)
    return get_args(Level).index(alert.level), place
