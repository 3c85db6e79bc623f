"""The number that one run of a command gave, or why it gave none."""

import re
from pathlib import Path
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.sandbox.run import OUT_PLACEHOLDER, Finished
from fetcher.scores.importers.base import Result, finite, written_number, written_unit
from fetcher.scores.importers.files import read_results
from fetcher.scores.result_state import Procedure
from policies.scores.comparability import UNKNOWN
from policies.scores.records import Claim
from policies.scores.staleness import exact

_MOST_LABELS = 4


class Measurement(NamedTuple):
    value: float | None
    unit: str
    why_null: str = ""
    result: Result | None = None  # if a file gave the number


def measure(finished: Finished, claim: Claim, procedure: Procedure) -> Measurement:
    if finished.failure:
        return Measurement(None, claim.unit, finished.failure)
    try:
        if procedure.result:
            found = _from_file(finished.out, procedure.result, claim, procedure.pick)
        else:
            found = _from_line(finished.last_line, claim.unit)
    except InputError as error:
        return Measurement(None, claim.unit, str(error))
    if procedure.scale is None or found.value is None:
        return found
    if finite(found.value * procedure.scale) is None:
        return Measurement(None, claim.unit, "the scaled number is too large")
    return found._replace(value=float(exact(found.value) * exact(procedure.scale)), unit=claim.unit)


def _from_line(line: str, unit: str) -> Measurement:
    """Only a line that is a number: one picked out of a sentence could be any count."""
    if not line:
        raise InputError("it printed nothing; print the number last, or give --result")
    # What follows a ± must be a number too, or `1.5 ± 0.2 ms` would pass for seconds.
    value, *spread = (
        written_number(p.strip().removesuffix(unit)) for p in re.split(r"±|\+/-", line)
    )
    if value is None or None in spread:
        raise InputError(f"its last line, {line[:80]!r}, is not a number; print the number alone")
    return Measurement(value, written_unit(line) or unit)


def _from_file(out: Path, pattern: str, claim: Claim, pick: str | None) -> Measurement:
    pattern = pattern.removeprefix(f"{OUT_PLACEHOLDER}/")
    # The file is read outside the sandbox, so a link must not lead out of the folder.
    files = [f for f in out.glob(pattern) if f.is_file() and f.resolve().is_relative_to(out)]
    if len(files) != 1:
        raise InputError(f"{len(files)} files in {OUT_PLACEHOLDER} match {pattern!r}; write one")
    results = read_results(files[0], files[0].name)
    if pick:
        chosen = [each for each in results if each.label == pick]
        chosen = chosen or [each for each in results if pick in each.label]
    else:
        chosen = [each for each in results if _is_named_like(each, claim)]
    if len(chosen) != 1:
        labels = ", ".join(repr(each.label) for each in (chosen or results)[:_MOST_LABELS])
        raise InputError(
            f"{len(chosen)} scores in the file fit {repr(pick) if pick else 'the claim'}; "
            f"--pick a part of one's label: {labels}"
        )
    (result,) = chosen
    unit = claim.unit if claim.unit == UNKNOWN else result.unit or claim.unit
    why_null = "" if result.value is not None else result.why_null or "the file has no number"
    return Measurement(result.value, unit, why_null, result)


def _is_named_like(result: Result, claim: Claim) -> bool:
    wanted = (claim.subject.name, claim.benchmark.name, claim.benchmark.metric)
    return (result.subject, result.benchmark, result.metric) == wanted
