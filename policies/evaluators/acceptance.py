"""The checks of the evaluator commands."""

from collections.abc import Mapping, Sequence

from policies.evaluators.rules import Document
from policies.receipts.envelope import Acceptance, accepted


def fixtures_pass(problems: Mapping[str, Sequence[str]]) -> Acceptance:
    """`problems` has an entry for each fixture that was run."""
    faults = [f"{name}: {found[0]}" for name, found in problems.items() if found]
    if not problems:
        faults.append("no fixture was run")
    return accepted("fixtures-pass", faults, f"Answered as expected: {', '.join(problems)}.")


def documents_unedited(documents: Sequence[Document]) -> Acceptance:
    faults = (
        f"{each.url} had the digest {each.frozen_sha256}, and has {each.content_sha256}"
        for each in documents
        if each.content_sha256 != each.frozen_sha256
    )
    read = sum(not each.problem for each in documents)
    said = f"Documents that were read and have their first digest: {read} of {len(documents)}."
    return accepted("documents-unedited", faults, said)
