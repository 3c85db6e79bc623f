"""The receipt of record-tombstone."""

from fetcher.items import item_state
from fetcher.items.tombstone import KIND, TombstoneResult
from fetcher.ledger import Ledger
from fetcher.run.context import Context
from policies.items.acceptance import evidence_cited
from policies.items.facts import Facts
from policies.items.records import Tombstone
from policies.receipts.envelope import Acceptance, Task, artifact, judgment, match_templates


def recorded(context: Context, result: TombstoneResult) -> list[Task]:
    record = result.tombstone
    with Ledger.open(context.root) as ledger:
        # A tombstone that came with the project's file is in no ledger.
        version = ledger.head(KIND, result.id) or 1
        check = ledger.last_check(item_state.KIND, result.id, result.as_of, item_state.ItemState)
    printed = artifact("tombstone", KIND, result.id, record, version)
    if result.is_new:
        facts = (check and check.version.value.facts) or Facts()
        cited = evidence_cited(printed.value["evidence"], facts)
    else:
        cited = Acceptance("evidence-cited", "not_run", "This run wrote no evidence.")
    task = Task(
        ready_outcome="tombstone_recorded",
        summary=f"Do not use {result.id}: {record.reason}. Replacement: {record.replacement}",
        artifacts=(printed,),
        checks=(
            match_templates("tombstone-matches-template", [printed], tombstone=Tombstone),
            cited,
            judgment("version-covered"),
        ),
        no_change_reason="" if result.is_new else f"Its tombstone is of {record.recorded_at}.",
    )
    return [task]
