"""`scores import`: record the scores in result files. Every file is read before any is recorded."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.base.validation import require_text, suggest
from fetcher.ledger import Ledger
from fetcher.run.context import Context, Unknown, guard_date
from fetcher.scores.flag import flag
from fetcher.scores.importers.additions import Additions, adapted, direction_of, observation_of
from fetcher.scores.importers.base import Result
from fetcher.scores.importers.files import is_companion, read_results
from fetcher.scores.report import ScoreReport
from fetcher.scores.state import RESULT, ScoreVersion, observed_at, record_result
from fetcher.web.options import Progress
from policies.base.records import cut, day_of
from policies.scores import observations
from policies.scores.observations import Change, ScoreObservation


class _FileScore(NamedTuple):
    file: str
    result: Result
    observation: ScoreObservation

    def unknown(self, reason: str) -> Unknown:
        return Unknown(f"{self.file}: {self.result.label}", reason)


def import_scores(
    context: Context, paths: Sequence[Path], added: Additions, progress: Progress
) -> ScoreReport:
    context = replace(context, watch_file=None)
    by_id: dict[str, list[_FileScore]] = defaultdict(list)
    for path in [each for each in paths if not is_companion(each)] or paths:
        for each in _read(context, path, added):
            by_id[each.observation.id].append(each)
    conflicts = {name: conflict for name, found in by_id.items() if (conflict := _conflict(found))}
    before = flag(context)  # whatever would stop the report stops the import first
    names = {each.recorded.entry.claim.benchmark.name for each in before.scores if each.recorded}
    if added.benchmark and names and added.benchmark not in names:
        hint = suggest(added.benchmark, sorted(names))
        progress.warn(f"no recorded score is of {added.benchmark!r}; {hint}")
    with Ledger.open(context.root) as ledger:
        guard_date(context, ledger, RESULT, progress)
        with ledger.transaction():
            run = _Recorder(ledger, context.as_of)
            for name, found in by_id.items():
                if name not in conflicts:
                    for each in sorted(found, key=_retrieved):
                        run.add(each)
    results = (each.result for found in by_id.values() for each in found)
    if assumed := sorted({each.metric for each in results if not direction_of(each, added)}):
        progress.warn(
            f"nothing says which way is better for {cut(', '.join(assumed), 200)}, so higher is "
            "assumed; if it is not, import again with --direction lower"
        )
    scores = tuple(each for each in flag(context).scores if each.facts.id in run.changes)
    return ScoreReport(
        as_of=context.as_of,
        scores=scores,
        unread=tuple(conflicts.values()),
        warnings=tuple(dict.fromkeys(run.warnings)),
        changes=run.changes,
    )


def _read(context: Context, given: Path, added: Additions) -> Iterator[_FileScore]:
    root = context.root.resolve()
    path = (root / given).resolve()
    require_text([str(path), added], "the command line")
    results = adapted(read_results(path, str(given)), added, str(given))
    with path.open("rb") as opened:
        file = {
            "ref": (path.relative_to(root) if path.is_relative_to(root) else path).as_posix(),
            "retrieved_at": str(context.as_of),
            "content_sha256": hashlib.file_digest(opened, "sha256").hexdigest(),
        }
    return (
        _FileScore(str(given), result, observation_of(result, file, added)) for result in results
    )


def _retrieved(found: _FileScore) -> date:
    return day_of(found.observation.claim.source.retrieved_at)


def _conflict(found: list[_FileScore]) -> Unknown | None:
    """Two numbers of one day that nothing tells apart. Neither can be trusted over the other."""
    first_on: dict[date, _FileScore] = {}
    for each in found:
        first = first_on.setdefault(_retrieved(each), each)
        if first.observation.fingerprint != each.observation.fingerprint:
            values = " and ".join(
                observations.format_value(one.result.value) for one in (first, each)
            )
            conflict = each.unknown(f"it is given twice, as {values}, so neither is recorded")
            if each.result.is_record:
                raise InputError(
                    f"{conflict.item}: {conflict.reason}; give each its own source or setup"
                )
            return conflict
    return None


def _evidence(observation: ScoreObservation) -> str:
    source = observation.claim.source
    return source.content_sha256 or source.retrieved_at


class _Recorder:
    def __init__(self, ledger: Ledger, as_of: date) -> None:
        self._ledger = ledger
        self._as_of = as_of
        self.changes: dict[str, Change] = {}
        self.warnings: list[Unknown] = []
        # So that a copy of a file, or an older one that is read again, adds nothing.
        self._id_of = {
            (seen.fingerprint, _evidence(seen)): name
            for name in ledger.names(RESULT)
            for check in ledger.checks(RESULT, name, as_of, ScoreVersion)
            for seen in [check.version.value.observation]
        }

    def add(self, found: _FileScore) -> None:
        seen, observed = found.observation, min(_retrieved(found), self._as_of)
        known_as = self._id_of.get((seen.fingerprint, _evidence(seen)))
        name = known_as or seen.id
        last = self._ledger.last_check(RESULT, name, self._as_of, ScoreVersion)
        old = last.version.value.observation if last else None
        change = observations.change(old, seen)
        if seen.claim.value is None:
            self.warnings.append(found.unknown(found.result.why_null or "it has no number"))
        if not (last and old):
            record_result(self._ledger, ScoreVersion(observation=seen), self._as_of, observed)
        elif change == "confirmed":
            if found.result.is_record and observed > observed_at(last):
                record_result(self._ledger, last.version.value, self._as_of, observed, last)
        elif observed < observed_at(last) or (known_as and _evidence(old) != _evidence(seen)):
            self.warnings.append(found.unknown(f"skipped: {name} has a later version"))
            return
        else:
            record = ScoreVersion(
                observation=replace(seen, id=name),
                supersedes=last.version.number,
                why=_why(old, seen),
            )
            record_result(self._ledger, record, self._as_of, observed, last)
        self._id_of[seen.fingerprint, _evidence(seen)] = name
        if change != "confirmed" or name not in self.changes:
            self.changes[name] = change


def _why(old: ScoreObservation, new: ScoreObservation) -> str:
    if replace(old.claim, source=new.claim.source) == new.claim:
        return "a new run gave the same number"
    return observations.difference(old.claim, new.claim)
