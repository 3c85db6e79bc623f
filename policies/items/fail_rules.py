"""What fails a run. Noise control changes this, and never an item's flags or action."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Literal, get_args

from msgspec import Struct, field

from policies.base.records import Text300
from policies.items.coverage import is_incomplete
from policies.items.facts import Advisory, Facts, Notice, as_judged
from policies.items.freshness import ACTIONS, ItemVerdict
from policies.items.id_patterns import covers
from policies.items.item import Item
from policies.items.records import Action

Severity = Literal["low", "medium", "high", "critical"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
INCOMPLETE, ENDS_SOON = "incomplete", "fail_within"


class Ignore(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: Text300  # an item's id, a glob, or an advisory's id
    reason: Text300
    until: date  # its last day

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("say in `reason` why it is ignored")


class Known(Struct, frozen=True):
    """An item in an earlier report, or the version that a change replaces."""

    reasons: frozenset[str]
    advisories: frozenset[str]
    check: str
    days_left: int | None
    notices: frozenset[tuple[str, str]] = frozenset()  # their states and scopes
    resolved: str | None = None


class Rules(Struct, frozen=True, kw_only=True):
    """The settings and options that decide the exit code."""

    fail_on: frozenset[str] = frozenset()
    fail_within: int | None = None
    min_release_age_days: int = 0
    min_severity: Severity = "low"
    include_development: bool = False
    ignores: tuple[Ignore, ...] = ()
    baseline: Mapping[str, Known] = field(default_factory=dict)
    # By the new version's id, what it replaces in each file.
    earlier: Mapping[str, Sequence[Sequence[Known]]] = field(default_factory=dict)


class Finding(Struct, frozen=True):
    reason: str
    action: Action = "none"
    advisory: Advisory | None = None


class Muted(Struct, frozen=True):
    reason: str
    advisory: str | None
    by: Literal[
        "ignore",
        "baseline",
        "min_release_age_days",
        "min_severity",
        "development",
        "earlier_version",
    ]
    note: str


class RunEffect(Struct, frozen=True):
    """What an item's findings mean for the exit code."""

    fails: tuple[str, ...] = ()  # the names under which it fails the run
    muted: tuple[Muted, ...] = ()
    is_quiet: bool = False  # it has findings, and every one is muted
    is_exempt: bool = False  # any finding would be muted
    findings: tuple[Finding, ...] = ()  # those that are not muted

    @property
    def fails_on_finding(self) -> bool:
        return any(name != INCOMPLETE for name in self.fails)


def apply_rules(
    rules: Rules, as_of: date, item: Item, facts: Facts, verdict: ItemVerdict, check: str
) -> RunEffect:
    loud, muted = [], []
    for finding in _findings(rules, as_of, facts, verdict, check):
        if why := _muted(finding, rules, as_of, item, facts, check):
            muted.append(why)
        else:
            loud.append(finding)
    action = min((each.action for each in loud), key=ACTIONS.index, default="none")
    names = [*(each.reason for each in loud), action]
    fails = (name for name in dict.fromkeys(names) if name in rules.fail_on or name == ENDS_SOON)
    is_exempt = _muted(Finding("any"), rules, as_of, item, facts, check) is not None
    is_quiet = bool(muted) and not loud
    return RunEffect(tuple(fails), tuple(muted), is_quiet, is_exempt, tuple(loud))


def is_named(pattern: str, advisory: Advisory) -> bool:
    """Whether an ignore names the advisory, by its id or an alias."""
    return pattern.strip().lower() in (name.lower() for name in (advisory.id, *advisory.aliases))


def names_notice(pattern: str, notice: Notice) -> bool:
    return pattern.strip().lower() in map(str.lower, notice.advisory_ids)


def _findings(
    rules: Rules, as_of: date, facts: Facts, verdict: ItemVerdict, check: str
) -> Iterator[Finding]:
    for reason, action in zip(verdict.reasons, verdict.actions, strict=True):
        if reason == "advisory":
            yield from (Finding(reason, action, each) for each in facts.advisories or ())
        else:
            yield Finding(reason, action)
    if is_incomplete(check, verdict.flags):
        yield Finding(INCOMPLETE)
    if verdict.ends_on and _is_within(rules, (verdict.ends_on - as_of).days):
        yield Finding(ENDS_SOON)


def _is_within(rules: Rules, days_left: int | None) -> bool:
    limit = rules.fail_within
    return days_left is not None and limit is not None and days_left <= limit


def _muted(
    finding: Finding, rules: Rules, as_of: date, item: Item, facts: Facts, check: str
) -> Muted | None:
    advisory = finding.advisory
    what = (finding.reason, advisory.id if advisory else None)
    live = [each for each in rules.ignores if as_of <= each.until]
    for each in live:
        is_covered = covers(each.id, item) or covers(each.id, as_judged(item, facts))
        if is_covered or (advisory and is_named(each.id, advisory)):
            return Muted(*what, "ignore", f"ignored until {each.until}: {each.reason}")
    if finding.reason == "deprecated_upstream" and facts.notices:
        by_id = [next((e for e in live if names_notice(e.id, n)), None) for n in facts.notices]
        if all(by_id) and (first := by_id[0]):
            return Muted(*what, "ignore", f"ignored until {first.until}: {first.reason}")
    if item.development and item.kind == "model" and not rules.include_development:
        return Muted(*what, "development", "only tests and examples name it")
    # An advisory of unknown severity may be of any, and one that is exploited is never mild.
    milder = SEVERITIES[: SEVERITIES.index(rules.min_severity)]
    if advisory and advisory.severity in milder and not facts.is_exploited(advisory):
        return Muted(*what, "min_severity", f"its severity is only {advisory.severity}")
    since = facts.newer_since if finding.reason == "newer_upstream_version" else None
    if since and max(0, (as_of - since).days) < rules.min_release_age_days:
        return Muted(*what, "min_release_age_days", f"a newer release came out only on {since}")
    known = rules.baseline.get(item.id)
    if known and _is_known(finding, known, rules, check) and not _has_moved(finding, known, facts):
        return Muted(*what, "baseline", "it is in the baseline")
    files = rules.earlier.get(item.id)
    if files and all(
        any(
            _is_known(finding, each, rules, check) and _is_inherited(finding, each, facts, as_of)
            for each in replaced
        )
        for replaced in files
    ):
        return Muted(*what, "earlier_version", "the version that it replaces has it too")
    return None


def _is_known(finding: Finding, known: Known, rules: Rules, check: str) -> bool:
    if finding.advisory:
        return not known.advisories.isdisjoint((finding.advisory.id, *finding.advisory.aliases))
    if finding.reason == ENDS_SOON:
        return _is_within(rules, known.days_left)
    if finding.reason == INCOMPLETE:
        # What was not looked at may hold something new, whatever an earlier report lacked.
        return check == known.check == "partial"
    return finding.reason in known.reasons


def _has_moved(finding: Finding, known: Known, facts: Facts) -> bool:
    """The range now resolves to another release, and the finding is that release's own."""
    is_of_a_release = finding.reason == "tombstoned" or (
        finding.reason == "deprecated_upstream" and any(n.scope == "release" for n in facts.notices)
    )
    return is_of_a_release and known.resolved != facts.resolved


def _is_inherited(finding: Finding, earlier: Known, facts: Facts, as_of: date) -> bool:
    """A tombstone is one version's own, and so is a yank in a project that was deprecated.

    What went unread is too: one outage leaves both versions unread.
    """
    if finding.reason in ("deprecated_upstream", "end_of_life"):
        return kinds_of_notice(facts, as_of) <= earlier.notices
    return finding.reason not in ("tombstoned", INCOMPLETE)


def kinds_of_notice(facts: Facts, as_of: date) -> frozenset[tuple[str, str]]:
    return frozenset((each.state, each.scope) for each in facts.notices if each.applies(as_of))
