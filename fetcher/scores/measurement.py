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
from policies.scores.comparability import UNKNOWN, Alias
from policies.scores.marks import NAMES, is_same_name, mean
from policies.scores.records import Claim
from policies.scores.relations import Entry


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
    if (value := base.scaled(found.value, procedure.scale)) is None:
        return Measurement(None, claim.unit, "the scaled number is too large")
    return found._replace(value=value, unit=claim.unit)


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
        chosen = base.picked(results, pick)
    else:
        chosen = [each for each in results if _is_named_like(each, claim)]
    if len(chosen) != 1:
        raise InputError(
            f"{len(chosen)} scores in the file fit {repr(pick) if pick else 'the claim'}; "
            f"--pick a part of one's label: {base.labels(chosen or results)}"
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
    same: Sequence[Alias],
) -> Claim:
    """The command is taken to run the claim's benchmark, unless a result file says otherwise."""
    fields = to_builtins(claim.claim)
    setup = dict(declared)
    for result in (each.result for each in measured if each.result):
        setup |= stated_setup(result)
        for field, text in _other_names(result, claim.claim, same).items():
            part, name = field.split(".")
            fields[part][name] = text
    values = [each.value for each in measured if each.value is not None]
    fields |= {
        "value": mean(values) if values else None,
        "unit": next((m.unit for m in measured if m.unit != claim.claim.unit), claim.claim.unit),
        "reported_by": "our_run",
        "source": {"ref": f"scores compare {claim.ref}", "retrieved_at": str(as_of)},
        "setup": setup | dict(machine),
        "method": f"The mean of {len(values)} runs, {procedure.access.where}, of: "
        + " ".join(procedure.command),
        "sample_size": len(values) or None,
    }
    return convert(fitted(fields, Claim), Claim)


def _other_names(result: Result, claim: Claim, same: Sequence[Alias]) -> dict[str, str]:
    """By a claim's field, what the file states that is not the claim's."""
    declared = {(NAMES.get(each.field), each.ours) for each in same}
    subject, benchmark = claim.subject, claim.benchmark
    other = {}
    # A timer knows only a command or a function, which says nothing of whose work it is.
    states_names = result.kind == "model" or result.is_record
    if states_names and result.subject and not is_same_name(subject.name, result.subject):
        other["subject.name"] = result.subject
    if states_names and not is_same_name(benchmark.name, result.benchmark):
        other["benchmark.name"] = result.benchmark
    # Under another name, a benchmark's versions are numbered in another scheme too.
    is_one_scheme = result.benchmark == benchmark.name
    if is_one_scheme and result.version and benchmark.version not in (UNKNOWN, result.version):
        other["benchmark.version"] = result.version
    if result.split and benchmark.split not in ("", result.split):
        other["benchmark.split"] = result.split
    versions = {result.subject_version, subject.exact_version} - {subject.name, result.subject}
    if (states_names or result.subject == subject.name) and len(versions - {None}) > 1:
        other["subject.exact_version"] = result.subject_version or ""
    other = {field: text for field, text in other.items() if (field, text) not in declared}
    # So that the run is not recorded under what is left of the claim's names.
    if "subject.name" in other:
        other["subject.exact_version"] = result.subject_version or other["subject.name"]
    if "benchmark.name" in other:
        other |= {"benchmark.version": result.version or UNKNOWN, "benchmark.split": result.split}
    if "benchmark.name" in other or result.direction not in (None, benchmark.direction):
        other["benchmark.metric"] = result.metric
        other["benchmark.direction"] = result.direction or benchmark.direction
    return other


def this_machine(gpu: bool, visible_gpus: str | None = None) -> dict[str, Any]:
    """With `gpu`, the hardware is unknown unless nvidia-smi names the GPUs."""
    cpu = _cpu()
    gpus = _gpus(visible_gpus) if gpu else []
    mebibytes = written_number(gpus[0][1]) if gpus else None
    return {
        "hardware": None if gpu and not gpus else base.hardware((name for name, _ in gpus), cpu),
        "accelerator_memory_gb": round(mebibytes / 1024) if mebibytes else None,
        "cpu": cpu,
        "ram_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        "os": f"{platform.system()} {platform.release()}",
    }


def _cpu() -> str | None:
    if platform.system() == "Darwin":
        return known(_output_of("sysctl", "-n", "machdep.cpu.brand_string"))
    with suppress(OSError):
        if found := re.search(r"(?m)^model name\s*:(.*)", Path("/proc/cpuinfo").read_text()):
            return known(found[1])
    # On Arm the kernel gives only part numbers, which lscpu can name.
    found = re.search(r"(?m)^Model name:(.*)", _output_of("lscpu"))
    return known(found[1]) if found else None


def _gpus(visible: str | None) -> list[tuple[str, str]]:
    query = ["--query-gpu=name,memory.total", "--format=csv,noheader,nounits"]
    listed = _output_of("nvidia-smi", *query, *([] if visible is None else [f"--id={visible}"]))
    return re.findall(r"(?m)^(.+), (.*)$", listed)


def _output_of(*command: str) -> str:
    """Empty if the program is not there, or fails."""
    with suppress(OSError, subprocess.SubprocessError):
        english = os.environ | {"LC_ALL": "C"}
        return subprocess.check_output(
            command, env=english, stderr=subprocess.DEVNULL, text=True, timeout=20
        )
    return ""
