"""A scan as SARIF 2.1.0, in the part of it that GitHub's code scanning reads."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple, get_args
from urllib.parse import quote

from fetcher import __version__
from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.views import findings
from fetcher.manifests.revision import Checkout
from fetcher.output.escaping import markdown
from fetcher.output.terminal import Layout, count, plain
from policies.base.digests import digest
from policies.base.records import cut
from policies.items.facts import Advisory
from policies.items.fail_rules import ENDS_SOON, INCOMPLETE
from policies.items.item import Place
from policies.items.priority import Tier, advisory_tier
from policies.items.severity import worst

_Level = Literal["error", "warning", "note"]  # worst first
_NO_NOTICE = "no_notice"
_OVERDUE = "older_than_max_age"
_NOTES = ("newer_upstream_version", _NO_NOTICE)
# Code scanning keeps 5,000 results, and refuses a file of over 25,000, or of 10 MB in gzip.
_MOST_RESULTS = 5000
_MOST_PLACES = 10
_LONGEST_ID, _LONGEST_TEXT = 255, 1024
# It wants a number and shows a word. We keep only the word, so give the middle of its band.
_SCORES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}
_HOW_TO_MUTE = "To put it off, add an `[[ignore]]` with a reason and an end date to freshness.toml."
_RULES = {
    "tombstoned": (
        "The project has recorded this version as one not to use",
        "Move to another version. The evidence is in freshness-tombstones.jsonl.",
    ),
    "end_of_life": (
        "Upstream has ended its support",
        "Move to a supported release or to the successor; this one gets no more fixes.",
    ),
    "deprecated_upstream": (
        "Upstream has deprecated or withdrawn it",
        "Read upstream's notice, and move to the replacement if it names one.",
    ),
    "license_changed": (
        "Its licence has changed",
        "Have the new licence approved before you upgrade.",
    ),
    "source_unreachable": (
        "Its source failed on two checks in a row",
        "Find out whether the source has moved or is gone.",
    ),
    "newer_upstream_version": ("A newer release is out", "Upgrade when it suits you."),
    ENDS_SOON: ("Its support ends soon", "Plan to move off it before that day."),
    "older_than_max_age": (
        "It has not been checked within its max age",
        "Run `freshness check`; until then a new notice would go unseen.",
    ),
    INCOMPLETE: (
        "Something about it could not be told",
        "Mend what the message names, and run `freshness check` again.",
    ),
    _NO_NOTICE: (
        "Its page has no notice for it, and nothing that was read names it",
        "Check its spelling, or name a page that lists what is current.",
    ),
}


class _Alert(NamedTuple):
    reason: str
    level: _Level
    subject: str  # an item's id, or a file
    text: str
    places: Sequence[Place]
    advice: str = ""
    advisory: Advisory | None = None
    tier: Tier = Tier.UNRATED  # a file that went unchecked may hold anything


def _alerts_of(scan: Scan) -> list[_Alert]:
    """One for each finding that is not muted, worst first."""
    alerts = []
    for manifest in scan.unchecked:
        place = manifest.place
        level: _Level = "error" if scan.fails_if_incomplete else "warning"
        alerts.append(_Alert(INCOMPLETE, level, place.path, manifest.reason, [place]))
    alerts += (
        alert for each in scan.by_priority if not each.effect.is_exempt for alert in _of_item(each)
    )
    return sorted(alerts, key=_rank)


def _at_most(limit: int, alerts: list[_Alert]) -> list[_Alert]:
    """The last one stands for those that find no room, so that they do not pass for mended."""
    if len(alerts) <= limit:
        return alerts
    rest = alerts[limit - 1 :]
    text = f"{count(len(rest), 'more finding')} did not fit; `freshness scan --all` lists them."
    return [*alerts[: limit - 1], _Alert(INCOMPLETE, rest[0].level, "", text, rest[0].places[:1])]


def _of_item(scanned: ScannedItem) -> Iterator[_Alert]:
    item, effect = scanned.item, scanned.effect
    muted = {(each.reason, each.advisory) for each in effect.muted}
    advisories = {each.id: each for each in scanned.facts.advisories or ()}
    actions = dict(zip(scanned.verdict.reasons, scanned.verdict.actions, strict=True))
    for (reason, advisory), texts in _said(scanned).items():
        if (reason, advisory) in muted:
            continue
        names = {reason, actions.get(reason), INCOMPLETE if reason == _OVERDUE else None}
        yield _Alert(
            reason,
            "error" if names & set(effect.fails) else "note" if reason in _NOTES else "warning",
            item.id,
            " ".join([f"{findings.title(scanned)}{' (development)' * item.development}:", *texts]),
            item.used_in,
            "" if reason in (INCOMPLETE, ENDS_SOON, _NO_NOTICE) else findings.advice(scanned),
            advisories.get(advisory or ""),
            _tier(scanned, advisories.get(advisory or "")),
        )


def _said(scanned: ScannedItem) -> dict[tuple[str, str | None], list[str]]:
    said: dict[tuple[str, str | None], list[str]] = {}
    for each in findings.sentences(scanned):
        said.setdefault((each.reason, each.advisory), []).append(each.text)
    is_told_by_age = scanned.check == "never" and (_OVERDUE, None) in said
    if not (scanned.has_source and (scanned.check == "ok" or is_told_by_age)):
        said[INCOMPLETE, None] = [findings.doubts(scanned)]
    if scanned.has_no_notice:
        said[_NO_NOTICE, None] = [findings.note(scanned)]
    return said


def _tier(scanned: ScannedItem, advisory: Advisory | None) -> Tier:
    if advisory:
        return Tier.EXPLOITED if scanned.facts.is_exploited(advisory) else advisory_tier(advisory)
    return scanned.urgency.tier if scanned.urgency else Tier.UNRATED


def _rank(alert: _Alert) -> tuple[int, Tier]:
    return get_args(_Level).index(alert.level), alert.tier


def render(scan: Scan, layout: Layout) -> str:
    alerts = _alerts_of(scan)
    alerts = alerts if layout.show_all else _at_most(_MOST_RESULTS, alerts)
    path_of = cache(Checkout(layout.root).path_of)
    driver = {"name": "Freshness", "version": __version__, "rules": list(_rules(alerts))}
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": [_result(a, path_of) for a in alerts]}],
    }
    return json.dumps(log, indent=2) + "\n"


def _rule_id(alert: _Alert) -> str:
    return cut(plain(alert.advisory.id), _LONGEST_ID) if alert.advisory else alert.reason


def _rules(alerts: list[_Alert]) -> Iterator[dict[str, object]]:
    for name, (title, remedy) in _RULES.items():
        help_text = f"{remedy} {_HOW_TO_MUTE}"
        yield {
            "id": name,
            "shortDescription": {"text": title},
            "fullDescription": {"text": f"{title}. {remedy}"},
            "help": {"text": help_text, "markdown": help_text},
        }
    copies: dict[str, list[Advisory]] = {}
    for alert in alerts:
        if alert.advisory:
            copies.setdefault(_rule_id(alert), []).append(alert.advisory)
    yield from (_advisory_rule(name, copies[name]) for name in sorted(copies))


def _advisory_rule(name: str, copies: list[Advisory]) -> dict[str, object]:
    """Each pin that it covers has a copy, and some sources say less than others."""
    summary = next((each.summary for each in copies if each.summary), "A security advisory")
    aliases = ", ".join(sorted({alias for each in copies for alias in each.aliases}))
    severity = worst({each.severity for each in copies})
    url = next((each.url for each in copies if each.url), "")
    facts = [
        f"{name}: {summary.removesuffix('.')}.",
        f"Severity: {severity or 'unknown'}.",
        *[f"Also known as {aliases}."] * bool(aliases),
    ]
    about = " ".join(facts)
    link = quote(url, safe="/:?=&%#", errors="replace") if re.match("https?://", url) else ""
    remedy = f"Move to a release that fixes it. {_HOW_TO_MUTE}" + f" See <{link}>." * bool(link)
    rated = {"security-severity": _SCORES[severity]} if severity else {}
    return {
        "id": name,
        "shortDescription": {"text": _text(facts[0])},
        "fullDescription": {"text": _text(about)},
        "help": {
            "text": f"{_text(about)} {remedy}",
            "markdown": f"{_without_placeholders(markdown(cut(about, _LONGEST_TEXT)))} {remedy}",
        },
        "properties": {"tags": ["security"], **rated},
    }


def _result(alert: _Alert, path_of: Callable[[str], str]) -> dict[str, object]:
    places = list(dict.fromkeys(Place(path_of(each.path), each.line) for each in alert.places))
    others = dict(enumerate(places[1:_MOST_PLACES], 1))
    # A related location shows only where the message links to it.
    links = [f"[{_text(str(place))}]({number})" for number, place in others.items()]
    links += [f"and {len(places) - _MOST_PLACES:,} more"] * (len(places) > _MOST_PLACES)
    parts = (_text(alert.text), _text(alert.advice), f"Also in {', '.join(links)}." * bool(links))
    rule = _rule_id(alert)
    return {
        "ruleId": rule,
        "level": alert.level,
        "message": {"text": " ".join(filter(None, parts))},
        "locations": [_location(place) for place in places[:1]],
        "relatedLocations": [{"id": number, **_location(each)} for number, each in others.items()],
        # The only key that counts. Left out, it is made of the text from the line on: the pins of
        # one line would share an alert, and a bump of the next pin would reopen a dismissed one.
        "partialFingerprints": {"primaryLocationLineHash": digest([rule, alert.subject])},
    }


def _location(place: Place) -> dict[str, object]:
    line = place.line or 1
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(place.path, errors="replace")},
            "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1},
        }
    }


def _text(text: str) -> str:
    """In a message, brackets make a link."""
    escaped = _without_placeholders(re.sub(r"[\\\[\]]", r"\\\g<0>", plain(text)))
    if len(escaped) <= _LONGEST_TEXT:
        return escaped
    return escaped[: _LONGEST_TEXT - 1].rstrip("\\{}") + "…"  # not in the middle of an escape


def _without_placeholders(text: str) -> str:
    return re.sub(r"[{}]", r"\g<0>\g<0>", text)
