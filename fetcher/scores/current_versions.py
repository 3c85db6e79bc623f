"""The versions that a score's subject and benchmark are at now, by sources other than its board."""

from functools import cached_property

from msgspec.structs import replace

from fetcher.items.item_state import KIND, ItemState
from fetcher.ledger import Ledger
from fetcher.run.context import Context, Unknown
from policies.items.item import Item
from policies.scores import definitions
from policies.scores.comparability import UNKNOWN
from policies.scores.records import Claim
from policies.versions.schemes import is_lower


class CurrentVersions:
    """Each method takes the version that holds if it knows of no newer one."""

    def __init__(self, context: Context, ledger: Ledger) -> None:
        self._context = context
        self._ledger = ledger
        self._latest: dict[str, str | None] = {}
        self._doubts: dict[Unknown, None] = {}

    @property
    def unknowns(self) -> list[Unknown]:
        """What could not be told, so that no flag does not pass for no change."""
        return list(self._doubts)

    def doubt(self, item: str, reason: str) -> None:
        self._doubts[Unknown(item, reason)] = None

    def of_benchmark(self, claim: Claim, otherwise: str) -> str:
        defined, scored = self._context.settings.benchmark, claim.benchmark
        if problem := definitions.misfit(claim, defined):
            self.doubt(scored.name, problem)
        newest = definitions.defined_version(scored, defined)
        if newest is None or scored.version == UNKNOWN or is_lower(newest, otherwise):
            return otherwise
        return otherwise if definitions.is_same_version(newest, scored.version) else newest

    def of_subject(self, claim: Claim, upstream: str, otherwise: str) -> str:
        if upstream and upstream not in self._latest:
            self._latest[upstream] = self._recorded_latest(upstream)
        if not (latest := self._latest.get(upstream)):
            return otherwise
        name, scored = claim.subject.name, claim.subject.exact_version
        if is_lower(scored, latest):
            return otherwise if is_lower(latest, otherwise) else latest
        if not (is_lower(latest, scored) or definitions.is_same_version(latest, scored)):
            problem = f"{upstream} is at {latest}, which cannot be compared with {scored!r}"
            self.doubt(name, f"{problem}; set subject_version to the version that was scored")
        return otherwise

    def _recorded_latest(self, upstream: str) -> str | None:
        as_of = self._context.as_of
        items = [i for i in self._items if upstream in (i.identity, i.id, i.subject, i.name)]
        if len({item.subject for item in items}) != 1:
            problem = "more than one watched item" if items else "nothing that is watched"
            self.doubt(upstream, f"this `upstream` names {problem}; see `freshness list`")
            return None
        checks = [
            (check.answered_day, facts.latest, item, check.failures)
            for item in items
            if (check := self._ledger.last_check(KIND, item.id, as_of, ItemState))
            and check.answered_day
            and (facts := check.version.value.facts)
            and facts.latest
        ]
        if not checks:
            self.doubt(upstream, "no check has recorded its latest version; run `freshness check`")
            return None
        day, latest, item, failures = max(checks, key=lambda each: each[0])
        max_age = item.max_age_days or self._context.settings.check.policy.max_age(item.kind)
        if failures or (as_of - day).days > max_age:
            self.doubt(upstream, f"its latest version is known as of {day}; run `freshness check`")
        return latest

    @cached_property
    def _items(self) -> list[Item]:
        from fetcher.items.watched_items import watched_items

        return list(watched_items(replace(self._context, watch_file=None)).items.values())
