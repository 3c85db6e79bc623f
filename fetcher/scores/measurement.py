"""What a rerun measures: this machine, the number of each run, and those runs as one score."""

import os
import platform
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import convert, to_builtins

from fetcher.base.errors import InputError
from fetcher.sandbox.run import OUT_PLACEHOLDER, Finished
from fetcher.scores.importers import base
from fetcher.scores.importers.additions import stated_setup
from fetcher.scores.importers.base import Result, known, written_number
from fetcher.scores.importers.files import read_results
from fetcher.scores.state import Procedure
from policies.base.records import fitted
from policies.scores.comparability import UNKNOWN
from policies.scores.marks import mean
from policies.scores.records import Claim
from policies.scores.relations import Entry
from policies.scores.staleness import exact

_MOST_LABELS = 4
MEASURED = ("hardware", "accelerator_memory_gb", "cpu", "ram_gb", "os")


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
    if base.finite(found.value * procedure.scale) is None:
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
    return Measurement(value, base.written_unit(line) or unit)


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


def our_claim(
    as_of: date,
    claim: Entry,
    procedure: Procedure,
    measured: Sequence[Measurement],
    declared: Mapping[str, Any],
    machine: Mapping[str, Any],
) -> Claim:
    """The command is taken to run the claim's benchmark, unless a result file says otherwise."""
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


def this_machine(gpu: bool, visible_cards: str | None = None) -> dict[str, Any]:
    """With `gpu`, the hardware is unknown unless nvidia-smi names the cards."""
    cpu = _cpu()
    cards = _cards(visible_cards) if gpu else []
    mebibytes = written_number(cards[0][1]) if cards else None
    return {
        "hardware": None if gpu and not cards else base.hardware((name for name, _ in cards), cpu),
        "accelerator_memory_gb": round(mebibytes / 1024) if mebibytes else None,
        "cpu": cpu,
        "ram_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        "os": f"{platform.system()} {platform.release()}",
    }


def _cpu() -> str | None:
    if platform.system() == "Darwin":
        return known(_ask("sysctl", "-n", "machdep.cpu.brand_string"))
    with suppress(OSError):
        if found := re.search(r"(?m)^model name\s*:(.*)", Path("/proc/cpuinfo").read_text()):
            return known(found[1])
    # On Arm the kernel gives only part numbers, which lscpu can name.
    found = re.search(r"(?m)^Model name:(.*)", _ask("lscpu"))
    return known(found[1]) if found else None


def _cards(visible: str | None) -> list[tuple[str, str]]:
    query = ["--query-gpu=name,memory.total", "--format=csv,noheader,nounits"]
    listed = _ask("nvidia-smi", *query, *([] if visible is None else [f"--id={visible}"]))
    return re.findall(r"(?m)^(.+), (.*)$", listed)


def _ask(*command: str) -> str:
    """What a program prints; nothing if it is not there or fails."""
    with suppress(OSError, subprocess.SubprocessError):
        english = os.environ | {"LC_ALL": "C"}
        return subprocess.check_output(
            command, env=english, stderr=subprocess.DEVNULL, text=True, timeout=20
        )
    return ""
