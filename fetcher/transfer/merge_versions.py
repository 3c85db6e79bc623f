"""Gives another ledger's versions their numbers here, and mends the values that cite numbers."""

import json
from collections import defaultdict
from typing import Any

from fetcher.base.errors import InputError
from fetcher.evaluators import state
from fetcher.ledger import Ledger
from fetcher.ledger.history import Stored
from fetcher.run import window
from fetcher.scores.board_state import BOARD, SCORE
from fetcher.scores.compare import rerun_id
from fetcher.scores.result_state import COMPARISON, MARKS, RELATIONS, RESULT
from fetcher.transfer.export_file import Export
from policies.base.digests import canonical

_STATES = ("draft", "published", "withdrawn")
_SAME_ON_ANY_DAY = (window.KIND, state.BUNDLE, state.RESULT, MARKS)
_NAMED_BY_A_RESULT = (RESULT, RELATIONS, MARKS, COMPARISON)


class VersionMerge:
    """Values stay plain JSON, so that the fields of a later release come through."""

    def __init__(self, ledger: Ledger, export: Export) -> None:
        self._ledger = ledger
        self._export = export
        self._numbers: dict[tuple[str, str], list[int]] = {}
        self._reruns: dict[str, str] = {}
        self.added = 0

    def name_here(self, kind: str, name: str) -> str:
        """A rerun's id comes from its trial's number, which each machine counts for itself."""
        result = self._export.histories.get((RESULT, name)) if kind in _NAMED_BY_A_RESULT else None
        rerun = result and json.loads(result.versions[0].json).get("rerun")
        if rerun and (COMPARISON, rerun["of"]) in self._export.histories:
            self.numbers_here(COMPARISON, rerun["of"])
            return self._reruns.get(name, name)
        return name

    def numbers_here(self, kind: str, name: str) -> list[int]:
        """For each of the export's versions. Those that the ledger lacks are appended."""
        if (kind, name) not in self._numbers:
            numbers = self._numbers[kind, name] = []
            self._merge(kind, name, numbers)
        return self._numbers[kind, name]

    def _merge(self, kind: str, name: str, numbers: list[int]) -> None:
        here = self.name_here(kind, name)
        ours = self._ledger.history(kind, here).versions
        theirs = self._export.histories[kind, name].versions
        self._refuse_conflict(kind, here, ours, theirs)
        unmatched = defaultdict(list)
        for number, each in enumerate(ours, 1):
            unmatched[_identity(kind, each)].append(number)
        for day, content in theirs:
            value = json.loads(content)
            self._mend(kind, name, value)
            if twins := unmatched[_identity(kind, Stored(day, canonical(value)))]:
                number = twins.pop(0)
            elif kind == state.RELEASE and ours and _stage(content) < _stage(ours[-1].json):
                number = len(ours)  # a withdrawn release is never published again
            else:
                number = len(ours) + 1
            if kind == COMPARISON:
                self._renumber_trial(here, value, number)
            if number > len(ours):
                ours.append(Stored(day, canonical(value)))
                self._ledger.put_version(kind, here, number, ours[-1])
                self.added += 1
            numbers.append(number)

    def _renumber_trial(self, claim: str, trial: dict[str, Any], number: int) -> None:
        trial["number"] = number
        if there := trial["our_score"]:
            trial["our_score"] = self._reruns[there] = rerun_id(claim, number)

    def _mend(self, kind: str, name: str, value: Any) -> None:
        if kind in (SCORE, RESULT):
            if earlier := value.get("supersedes"):
                value["supersedes"] = self._numbers[kind, name][earlier - 1]
            if rerun := value.get("rerun"):
                value["sighting"]["id"] = self.name_here(RESULT, name)
                rerun["of"] = self.name_here(RESULT, rerun["of"])
        elif kind == BOARD:
            for score, listed in value.get("scores", {}).items():
                listed["version"] = self._version_here(score, listed["version"])
        elif kind == RELATIONS:
            value["version"] = self._version_here(name, value["version"])
            for relation in value["relations"]:
                relation["target"] = self._ref_here(relation["target"])
        elif kind == COMPARISON:
            value["comparison"]["claim_ref"] = self._ref_here(value["comparison"]["claim_ref"])

    def _version_here(self, score: str, version: int) -> int:
        kind = SCORE if (SCORE, score) in self._export.histories else RESULT
        return self.numbers_here(kind, score)[version - 1]

    def _ref_here(self, ref: str) -> str:
        score, _, version = ref.rpartition("@")
        return f"{self.name_here(RESULT, score)}@{self._version_here(score, int(version))}"

    def _refuse_conflict(
        self, kind: str, name: str, ours: list[Stored], theirs: list[Stored]
    ) -> None:
        for number, (mine, other) in enumerate(zip(ours, theirs, strict=False), 1):
            if kind == MARKS and mine.json != other.json:
                problem = f"revision {number} of the pass marks of {name} differs between ledgers"
            elif kind == state.RELEASE and _frozen(mine.json) != _frozen(other.json):
                problem = f"the evaluator release {name} is frozen with other content here"
            elif kind == state.BUNDLE and mine.json != other.json:
                problem = f"the evaluator bundle {name} is frozen with other files here"
            else:
                continue
            raise InputError(
                f"{self._export.name}: {problem}; nothing was imported. What is frozen cannot be "
                "merged, so import this file into a folder of its own"
            )


def _identity(kind: str, version: Stored) -> object:
    """Equal for two ledgers' copies of one record."""
    if kind == state.RELEASE:
        return _stage(version.json)
    if kind == COMPARISON:
        return version.day, canonical(json.loads(version.json) | {"number": 0, "our_score": None})
    return version.json if kind in _SAME_ON_ANY_DAY else version


def _stage(release: bytes) -> int:
    return _STATES.index(json.loads(release).get("state", "draft"))


def _frozen(release: bytes) -> object:
    value = json.loads(release)
    return value["release"], value["bundle_sha256"]
