"""`hyperfine --export-json`."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from fetcher.scores.importers.base import Result, finite, settings


class _Command(Struct):
    command: str
    mean: float | None
    median: float | None = None
    times: list[float] | None = None
    exit_codes: list[int | None] = []  # None: a signal ended the run
    parameters: dict[str, object] = {}


class File(Struct):
    results: list[_Command]


def read(file: File) -> Iterator[Result]:
    uses = Counter(each.command for each in file.results)
    for each in file.results:
        # A parameter of `--prepare`, or of a named command, does not show in the command.
        hidden = settings(each.parameters) if uses[each.command] > 1 else None
        failed = sum(code != 0 for code in each.exit_codes)
        for statistic, seconds in (("mean", each.mean), ("median", each.median)):
            if seconds is not None or statistic == "mean":  # early releases gave no median
                yield Result(
                    benchmark="hyperfine",
                    metric=f"{statistic} wall time",
                    direction="lower",
                    subject=each.command,
                    kind="tool",
                    value=None if failed else finite(seconds),
                    unit="s",
                    setup={"harness": "hyperfine", "settings": hidden},
                    method="Timed by hyperfine.",
                    sample_size=len(each.times or ()) or None,
                    why_null=f"the command failed in {failed} of its runs" if failed else "",
                )
