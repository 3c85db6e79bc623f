"""The result envelope of a task: what it produced, what was checked, and what should follow."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from policies.base.digests import digest
from policies.base.records import cut

STORE = "freshness"
MOST_UNKNOWNS = 32
MOST_PROPOSALS = 10
MOST_INPUT_REFS = 16
_FAULTS_SHOWN = 5


class ArtifactRef(Struct, frozen=True):
    store: str
    key: str
    version: int
    value_sha256: str


class Artifact(Struct, frozen=True):
    role: str
    ref: ArtifactRef
    value: dict[str, Any]


class Acceptance(Struct, frozen=True):
    """The result of one acceptance check."""

    id: str
    result: Literal["pass", "fail", "not_run"]
    evidence: str


class TaskUnknown(Struct, frozen=True, omit_defaults=True):
    item: str
    reason: str
    would_resolve: str = ""


class FollowUp(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: str
    template_id: str = ""
    title: str
    outcome: str
    why: str
    input_refs: tuple[ArtifactRef, ...] = field(default=(), name="input_pins")
    priority: Literal[1, 2, 3]  # 1 is the most urgent


class Task(Struct, frozen=True, kw_only=True):
    """A part of a run that is small enough for its command's limits."""

    ready_outcome: str
    summary: str
    checks: tuple[Acceptance, ...] = ()
    artifacts: tuple[Artifact, ...] = ()
    unknowns: tuple[TaskUnknown, ...] = ()
    follow_ups: tuple[FollowUp, ...] = ()
    no_change_reason: str = ""
    blocked_question: str = ""

    @property
    def failed(self) -> list[Acceptance]:
        return [check for check in self.checks if check.result == "fail"]

    @property
    def outcome(self) -> str:
        """A failed check, or an unknown with nothing else to show, is never a success."""
        if self.blocked_question:
            return "blocked"
        if self.failed or not (self.artifacts or self.no_change_reason):
            return "unknown"
        if self.no_change_reason:
            return "unknown" if self.unknowns else "no_change"
        return self.ready_outcome


def artifact_ref(kind: str, id_: str, value: object, version: int = 1) -> ArtifactRef:
    return ArtifactRef(STORE, f"{kind}.{digest(id_)}", version, digest(value))


def artifact(role: str, kind: str, id_: str, value: object, version: int = 1) -> Artifact:
    """The value goes with its reference, so that a reader can verify the digest."""
    return Artifact(role, artifact_ref(kind, id_, value, version), msgspec.to_builtins(value))


def accepted(id_: str, faults: Iterable[str], evidence: str) -> Acceptance:
    """A deterministic check: it passes, with `evidence`, only if no fault is found."""
    found = list(islice(faults, _FAULTS_SHOWN))
    return Acceptance(id_, "fail" if found else "pass", "; ".join(found) or evidence)


def judgment(id_: str) -> Acceptance:
    """A check that only a person can make."""
    return Acceptance(id_, "not_run", "This check needs a person's judgment.")


def blocked(obstacle: str) -> Task:
    """`obstacle` names what is missing, and the fix."""
    question = f"{cut(obstacle, 900)}. Can this be put right, so that the command can run?"
    return Task(ready_outcome="", summary=f"Blocked: {obstacle}", blocked_question=question)


def receipt(task: Task) -> dict[str, Any]:
    """The envelope. Text is cut to its limit; a list that is too long is the caller's to split."""
    # A failed check is told in full under `checks`, so it takes no unknown's place.
    failed = task.failed[: max(0, MOST_UNKNOWNS - len(task.unknowns))]
    unknowns = [*task.unknowns, *(TaskUnknown(each.id, each.evidence) for each in failed)]
    if task.outcome == "unknown" and not unknowns:
        unknowns = [TaskUnknown(task.ready_outcome, task.summary)]
    envelope = {
        "outcome": task.outcome,
        "summary": cut(task.summary, 1200),
        "artifacts": msgspec.to_builtins(task.artifacts),
        "checks": _listed(task.checks, evidence=2000),
        "unknowns": _listed(_within_limit(unknowns), item=300, reason=1000, would_resolve=1000),
    }
    optional = {
        "no_change_reason": cut(task.no_change_reason, 2000) if task.outcome == "no_change" else "",
        "blocked_question": cut(task.blocked_question, 1000),
        "proposed_verbs": _listed(task.follow_ups, title=160, outcome=600, why=600),
    }
    return envelope | {name: value for name, value in optional.items() if value}


def _within_limit(unknowns: list[TaskUnknown]) -> list[TaskUnknown]:
    if len(unknowns) <= MOST_UNKNOWNS:
        return unknowns
    shown, rest = unknowns[: MOST_UNKNOWNS - 1], unknowns[MOST_UNKNOWNS - 1 :]
    return [*shown, TaskUnknown(f"{len(rest)} more", ", ".join(each.item for each in rest))]


def _listed(records: Sequence[Struct], **limits: int) -> list[dict[str, Any]]:
    """As plain JSON, with the named fields cut to their limits."""
    return [
        fields | {name: cut(fields[name], most) for name, most in limits.items() if name in fields}
        for fields in msgspec.to_builtins(records)
    ]


def _template_faults(value: object, template: type) -> Iterator[str]:
    """The value is read back from its JSON, as whoever receives it would."""
    try:
        msgspec.json.decode(msgspec.json.encode(value), type=template)
    except msgspec.ValidationError as error:
        yield str(error)


def matches_template(id_: str, record: Struct, name: str, faults: Iterable[str] = ()) -> Acceptance:
    """`faults` are those that the record's type cannot state."""
    found = [*_template_faults(record, type(record)), *faults]
    return accepted(id_, found, f"Read back from its JSON, it is a template.{name}.")


def match_templates(id_: str, artifacts: Sequence[Artifact], **by_role: type) -> Acceptance:
    faults = (
        f"{each.role} {number}: {fault}"
        for number, each in enumerate(artifacts, 1)
        for fault in _template_faults(each.value, by_role[each.role])
    )
    roles = Counter(each.role for each in artifacts)
    counts = ", ".join(f"{roles[role]} as {role}" for role in by_role)
    return accepted(id_, faults, f"Read back from JSON, within every field's limits: {counts}.")


def each_once(id_: str, expected: Iterable[str], reported: Iterable[str]) -> Acceptance:
    wanted, times = set(expected), Counter(reported)
    faults = [f"{n} appears {times[n]} times" for n in sorted(wanted) if times[n] != 1]
    faults += [f"{name} is not watched" for name in times if name not in wanted]
    return accepted(id_, faults, f"Once each in this run's reports: all {len(wanted)}.")


def within_allowance(made: int, most: int) -> Acceptance:
    said = f"Requests sent in this run: {made}, of at most {most}."
    return Acceptance("within-allowance", "pass" if made <= most else "fail", said)


def as_recorded(printed: Artifact, stored: object | None) -> Acceptance:
    """`stored` is the ledger's own value at the artifact's version."""
    version = f"version {printed.ref.version}"
    if stored is None:
        faults = [f"the ledger has no {version}"]
    else:
        is_same = digest(stored) == printed.ref.value_sha256
        faults = [] if is_same else [f"the ledger's {version} has another digest"]
    return accepted("as-recorded", faults, f"The ledger's {version} has the artifact's digest.")
