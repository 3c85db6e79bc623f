"""`freshness plan patterns`: each pattern with its uses. In the ledger, a version is one use."""

import math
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
from policies.plans.records import Use

USES = RecordKind("pattern_use", Use)


class Library(Struct, frozen=True):
    as_of: date
    uses: dict[str, list[Use]]  # by pattern
    versions: dict[str, int]  # 0 until it has a use

    def ranked(self) -> list[tuple[Pattern, list[Use], int | None]]:
        """Each pattern with its uses and its rank, best first."""
        ranks = success.ranks(self.uses)
        best_first = sorted(PATTERNS, key=lambda name: ranks.get(name, math.inf))
        return [(PATTERNS[name], self.uses[name], ranks.get(name)) for name in best_first]


def versions(ledger: Ledger, pattern: str, as_of: date = date.max) -> list[Version[Use]]:
    return ledger.versions(USES.name, pattern, as_of, Use)


def patterns(context: Context) -> Library:
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        stored = {name: versions(ledger, name, context.as_of) for name in PATTERNS}
    uses = {name: success.distinct(v.value for v in each) for name, each in stored.items()}
    newest = {name: each[-1].number if each else 0 for name, each in stored.items()}
    return Library(context.as_of, uses, newest)


def as_table(library: Library, layout: Layout) -> str:
    page = Page(layout)
    page.text(f"Patterns as of {library.as_of}")
    for pattern, uses, rank in library.ranked():
        page.heading(pattern.id, "cyan")
        page.text(pattern.summary, indent=2)
        stages = (s.name + ("" if s.runs == "1" else f" x {s.runs}") for s in pattern.stages)
        record = f"rank {rank}: {tally(uses)} (version {library.versions[pattern.id]})"
        page.fields(
            [
                ("Stages", " -> ".join(stages)),
                *(("Use when", f"{MEANING[trait]} ({trait})") for trait in pattern.use_when),
                *(("Not when", f"{MEANING[trait]} ({trait})") for trait in pattern.avoid_when),
                ("Record", record if uses else "unranked: no use yet"),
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
            "rank": rank,
            "version": library.versions[pattern.id],
            **success.counts(uses),
            "by_task_family": success.by_task_family(uses),
            "success_records": success.records(pattern.id, uses),
        }
        for pattern, uses, rank in library.ranked()
    ]
    return document(library.as_of, patterns=listed)


def tally(uses: Sequence[Use]) -> str:
    return f"{success.counts(uses)['successes']} of {count(len(uses), 'use')} succeeded"
