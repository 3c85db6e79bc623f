"""Our runs as one score, named as the claim is and with this machine's setup."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from msgspec import convert, to_builtins

from fetcher.scores.importers.scores import stated_setup
from fetcher.scores.measurement import Measurement
from fetcher.scores.result_state import Procedure
from policies.base.records import fitted
from policies.scores.comparability import UNKNOWN
from policies.scores.marks import mean
from policies.scores.records import Claim
from policies.scores.relations import Entry


def our_claim(
    as_of: date,
    claim: Entry,
    procedure: Procedure,
    measured: Sequence[Measurement],
    declared: Mapping[str, Any],
    machine: Mapping[str, Any],
) -> Claim:
    """That the command runs the claim's benchmark is the user's word, until a file says not."""
    fields = to_builtins(claim.claim)
    benchmark, subject, setup = fields["benchmark"], fields["subject"], dict(declared)
    for result in (each.result for each in measured if each.result):
        setup |= stated_setup(result)
        # A picked score is named in another scheme, in which its versions mean nothing here.
        if not procedure.pick:
            if result.version and claim.claim.benchmark.version not in (UNKNOWN, result.version):
                benchmark["version"] = result.version
            if result.split and claim.claim.benchmark.split not in ("", result.split):
                benchmark["split"] = result.split
            said = {result.subject_version, claim.claim.subject.exact_version}
            if len(said - {None, claim.claim.subject.name}) > 1:
                subject["exact_version"] = result.subject_version
    values = [each.value for each in measured if each.value is not None]
    where = "in a sandbox" if procedure.access.sandboxed else "with no sandbox"
    fields |= {
        "value": mean(values) if values else None,
        "unit": next((m.unit for m in measured if m.unit != claim.claim.unit), claim.claim.unit),
        "reported_by": "our_run",
        "source": {"ref": f"scores compare {claim.ref}", "retrieved_at": str(as_of)},
        "setup": setup | dict(machine),
        "method": f"The mean of {len(values)} runs, {where}, of: {' '.join(procedure.command)}",
        "sample_size": len(values) or None,
    }
    return convert(fitted(fields, Claim), Claim)
