"""The checks that several verbs make."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from policies.base.digests import digest
from policies.receipts.envelope import Acceptance, Artifact, accepted, template_faults


def match_templates(id_: str, artifacts: Sequence[Artifact], **by_role: type) -> Acceptance:
    faults = (
        f"{each.role} {number}: {fault}"
        for number, each in enumerate(artifacts, 1)
        for fault in template_faults([each.value], by_role[each.role])
    )
    roles = Counter(each.role for each in artifacts)
    counts = ", ".join(f"{roles[role]} as {role}" for role in by_role)
    return accepted(id_, faults, f"Read back from JSON, within every field's limits: {counts}.")


def each_once(id_: str, expected: Iterable[str], reported: Iterable[str]) -> Acceptance:
    wanted, times = set(expected), Counter(reported)

    def faults() -> Iterator[str]:
        yield from (f"{n} appears {times[n]} times" for n in sorted(wanted) if times[n] != 1)
        yield from (f"{name} is not watched" for name in times if name not in wanted)

    return accepted(id_, faults(), f"Once each in this run's reports: all {len(wanted)}.")


def within_allowance(made: int, most: int) -> Acceptance:
    said = f"Requests sent in this run: {made}, of at most {most}."
    return Acceptance("within-allowance", "pass" if made <= most else "fail", said)


def as_recorded(printed: Artifact, stored: object | None) -> Acceptance:
    """`stored` is the ledger's own value at the pin's version."""
    version = f"version {printed.ref.version}"
    if stored is None:
        faults = [f"the ledger has no {version}"]
    else:
        is_same = digest(stored) == printed.ref.value_sha256
        faults = [] if is_same else [f"the ledger's {version} has another digest"]
    return accepted("as-recorded", faults, f"The ledger's {version} has the pin's digest.")
