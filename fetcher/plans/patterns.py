"""`freshness plan patterns`: each pattern with its uses. In the ledger, a version is one use."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from fetcher.ledger import Ledger, Version
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count
from fetcher.run.context import Context
from fetcher.transfer.kinds import RecordKind
from policies.plans import success
from policies.plans.patterns import MEANING, PATTERNS, Pattern
from policies.plans.records import SuccessRecord, Use

USES = RecordKind("pattern_use", Use)


class RankedPattern(Struct, frozen=True, kw_only=True):
    pattern: Pattern
    version: int  # 0 until it has a use
    uses: list[Use]
    rank: int | None

    @property
    def records(self) -> list[SuccessRecord]:
        return success.records(self.pattern.id, self.uses)


class Library(Struct, frozen=True):
    as_of: date
    ranked: list[RankedPattern]  # best first


def versions(ledger: Ledger, pattern: str, as_of: date = date.max) -> list[Version[Use]]:
    return ledger.versions(USES.name, pattern, as_of, Use)


def patterns(context: Context) -> Library:
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        stored = {name: versions(ledger, name, context.as_of) for name in PATTERNS}
    uses = {name: success.distinct(v.value for v in each) for name, each in stored.items()}
    ranks = success.ranks(uses)
    ranked = [
        RankedPattern(
            pattern=pattern,
            version=stored[name][-1].number if stored[name] else 0,
            uses=uses[name],
            rank=ranks.get(name),
        )
        for name, pattern in PATTERNS.items()
    ]
    return Library(context.as_of, sorted(ranked, key=lambda s: (s.rank is None, s.rank)))


def as_table(library: Library, layout: Layout) -> str:
    page = Page(layout)
    page.text(f"Patterns as of {library.as_of}")
    for each in library.ranked:
        pattern = each.pattern
        page.heading(pattern.id, "cyan")
        page.text(pattern.summary, indent=2)
        stages = (s.name + ("" if s.runs == "1" else f" x {s.runs}") for s in pattern.stages)
        record = f"rank {each.rank}: {tally(each.uses)} (version {each.version})"
        page.fields(
            [
                ("Stages", " -> ".join(stages)),
                *(("Use when", f"{MEANING[trait]} ({trait})") for trait in pattern.use_when),
                *(("Not when", f"{MEANING[trait]} ({trait})") for trait in pattern.avoid_when),
                ("Record", record if each.uses else "unranked: no use yet"),
            ]
        )
    return str(page)


def as_json(library: Library) -> str:
    listed = [
        {
            "pattern_id": pattern.id,
            "summary": pattern.summary,
            "use_when": {trait: MEANING[trait] for trait in pattern.use_when},
            "avoid_when": {trait: MEANING[trait] for trait in pattern.avoid_when},
            "stages": [
                {"stage": stage.name, "verb_category": stage.verb_category, "runs": stage.runs}
                for stage in pattern.stages
            ],
            "stop_rules": pattern.stop_rules,
            "failure_modes": pattern.failure_modes,
            "rank": each.rank,
            "version": each.version,
            **success.counts(each.uses),
            "by_task_family": success.by_task_family(each.uses),
            "success_records": each.records,
        }
        for each in library.ranked
        for pattern in [each.pattern]
    ]
    return document(library.as_of, patterns=listed)


def tally(uses: Sequence[Use]) -> str:
    return f"{success.counts(uses)['successes']} of {count(len(uses), 'use')} succeeded"
