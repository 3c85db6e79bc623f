"""How the records about scores are verified, and merged with another ledger's."""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.ledger.store import Histories, Stored
from fetcher.scores import state
from fetcher.scores.state import BoardState, Listed, ScoreVersion, Situated, Trial
from fetcher.transfer.kinds import Checked, RecordKind, Renumbering, Retrieval
from policies.base.digests import canonical
from policies.scores.marks import Marks

T = TypeVar("T")
_BoardCheck = Checked[BoardState]
_ScoreCheck = Checked[ScoreVersion]


class _Boards(RecordKind[BoardState]):
    def broken_references(
        self, name: str, number: int, value: BoardState, ours: Histories
    ) -> Iterator[str]:
        return _missing(ours, *(f"{id_}@{each.version}" for id_, each in value.scores.items()))

    def renumber_references(self, name: str, value: Any, merge: Renumbering) -> None:
        for score, listed in value.get("scores", {}).items():
            listed["version"] = _version_here(score, listed["version"], merge)

    def merge_check(
        self, before: _BoardCheck, check: _BoardCheck, seen: set[Retrieval], ledger: Ledger
    ) -> _BoardCheck:
        """A score that one machine did not see keeps the day on which another did."""
        earlier, (row, later) = before.value, check
        if row.failures:
            failed = replace(earlier, problem=later.problem, unreadable=())
            return Checked(row._replace(retrieved=before.row.retrieved), failed)
        scores = {
            name: replace(listed, seen=listed.seen or before.row.answered_day)
            for name, listed in earlier.scores.items()
        }
        for name, listed in later.scores.items():
            old = scores.get(name)
            if old and old.seen and listed.seen and listed.seen < old.seen:
                listed = replace(old, missing=listed.missing or old.missing)
            elif old and _is_same_number(ledger, name, old, listed):
                listed = replace(listed, version=old.version)
            scores[name] = listed
        # With scores that this reading did not list, the same bodies prove nothing next time.
        reuse_key = later.reuse_key if scores.keys() == later.scores.keys() else ""
        upstreams = earlier.upstreams | later.upstreams
        return Checked(row, replace(later, scores=scores, reuse_key=reuse_key, upstreams=upstreams))


class _Scores(RecordKind[ScoreVersion]):
    def broken_references(
        self, name: str, number: int, value: ScoreVersion, ours: Histories
    ) -> Iterator[str]:
        if value.supersedes not in (None, *range(1, number)):
            yield f"an earlier version {value.supersedes}"

    def renumber_references(self, name: str, value: Any, merge: Renumbering) -> None:
        if earlier := value.get("supersedes"):
            value["supersedes"] = merge.numbers_here(self.name, name)[earlier - 1]
        if rerun := value.get("rerun"):
            value["sighting"]["id"] = _id_here(name, merge)
            rerun["of"] = _id_here(rerun["of"], merge)

    def merge_check(
        self, before: _ScoreCheck, check: _ScoreCheck, seen: set[Retrieval], ledger: Ledger
    ) -> _ScoreCheck:
        if check.row.retrieved < before.row.retrieved:  # an older run, imported later
            return Checked(check.row._replace(retrieved=before.row.retrieved), before.value)
        return check


class _NamedByResult(RecordKind[T]):
    def name_here(self, name: str, merge: Renumbering) -> str:
        return _id_here(name, merge)


class _Results(_Scores, _NamedByResult[ScoreVersion]):
    def retrieval_count(self, check: _ScoreCheck) -> int:
        return 1


class _Relations(_NamedByResult[Situated]):
    def broken_references(
        self, name: str, number: int, value: Situated, ours: Histories
    ) -> Iterator[str]:
        return _missing(ours, f"{name}@{value.version}", *(each.target for each in value.relations))

    def renumber_references(self, name: str, value: Any, merge: Renumbering) -> None:
        value["version"] = _version_here(name, value["version"], merge)
        for relation in value["relations"]:
            relation["target"] = _ref_here(relation["target"], merge)


class _PassMarks(_NamedByResult[Marks]):
    def conflict(self, name: str, number: int, ours: Stored, theirs: Stored) -> str | None:
        problem = f"revision {number} of the pass marks of {name} differs between ledgers"
        return problem if ours.json != theirs.json else None

    def merge_check(
        self, before: Checked[Marks], check: Checked[Marks], seen: set[Retrieval], ledger: Ledger
    ) -> Checked[Marks]:
        if check.row.version < before.row.version:
            return Checked(check.row._replace(version=before.row.version), before.value)
        return check


class _Trials(_NamedByResult[Trial]):
    def broken_references(
        self, name: str, number: int, value: Trial, ours: Histories
    ) -> Iterator[str]:
        return _missing(ours, value.comparison.claim_ref)

    def identity(self, version: Stored) -> object:
        return version.day, canonical(json.loads(version.json) | {"number": 0, "our_score": None})

    def renumber_references(self, name: str, value: Any, merge: Renumbering) -> None:
        value["comparison"]["claim_ref"] = _ref_here(value["comparison"]["claim_ref"], merge)

    def take_number(self, name: str, value: Any, number: int, merge: Renumbering) -> None:
        value["number"] = number
        if there := value["our_score"]:
            value["our_score"] = merge.renamed[there] = state.rerun_id(name, number)


def _missing(ours: Histories, *refs: str) -> Iterator[str]:
    for ref in refs:
        score, _, version = ref.rpartition("@")
        history = ours.get((state.SCORE, score)) or ours.get((state.RESULT, score))
        if not (history and version.isdecimal() and 0 < int(version) <= len(history.versions)):
            yield f"the score {ref}"


def _id_here(score: str, merge: Renumbering) -> str:
    """A rerun's id comes from its trial's number, which each machine counts for itself."""
    result = merge.theirs.get((state.RESULT, score))
    rerun = result and json.loads(result.versions[0].json).get("rerun")
    if rerun and (state.COMPARISON, rerun["of"]) in merge.theirs:
        merge.numbers_here(state.COMPARISON, rerun["of"])
        return merge.renamed.get(score, score)
    return score


def _version_here(score: str, version: int, merge: Renumbering) -> int:
    kind = state.SCORE if (state.SCORE, score) in merge.theirs else state.RESULT
    return merge.numbers_here(kind, score)[version - 1]


def _ref_here(ref: str, merge: Renumbering) -> str:
    score, _, version = ref.rpartition("@")
    return f"{_id_here(score, merge)}@{_version_here(score, int(version), merge)}"


def _is_same_number(ledger: Ledger, name: str, old: Listed, new: Listed) -> bool:
    if old.version == new.version:
        return True
    first, second = (
        ledger.version(state.SCORE, name, each.version, ScoreVersion).value.observation
        for each in (old, new)
    )
    return first.fingerprint == second.fingerprint


KINDS = (
    _Boards(state.BOARD, BoardState),
    _Scores(state.SCORE, ScoreVersion),
    _Results(state.RESULT, ScoreVersion),
    _Relations(state.RELATIONS, Situated),
    _PassMarks(state.MARKS, Marks, same_on_any_day=True),
    _Trials(state.COMPARISON, Trial, checks_are_independent=True),
)
