"""Maven's intervals, such as `[1.2,2)`, and Gradle's `1.+` and `latest.release`."""

import re

from policies.versions import ranges
from policies.versions.maven import maven

_EXACT = re.compile(r"(?!latest\.|LATEST$|RELEASE$)[^\s,\[\]()]*[^\s,\[\]()+]")
_INTERVAL = re.compile(r"([\[\](])([^,\[\]()]*),([^,\[\]()]*)([\[\])])")


def is_exact(version: str) -> bool:
    return bool(_EXACT.fullmatch(version))


def syntax(text: str) -> ranges.Range | None:
    if text.endswith("+") or text == "latest.release":
        start = text[:-1] if text.endswith("+") else ""
        return ranges.Range(lambda version: version.startswith(start))
    intervals = re.split(r"(?<=[\])]),(?=[\[(])", text.replace(" ", ""))
    return ranges.any_of(map(_interval, intervals))


def _interval(text: str) -> ranges.Range | None:
    if not (match := _INTERVAL.fullmatch(text)):
        return None
    bounds = (
        (">=" if match[1] == "[" else ">", match[2]),
        ("<=" if match[4] == "]" else "<", match[3]),
    )
    return ranges.comparisons(maven, (bound for bound in bounds if bound[1]))
