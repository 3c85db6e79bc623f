"""NuGet's ranges: intervals such as `[1.0,2.0)`, and floating versions such as `6.*`."""

import re

from policies.versions import ranges
from policies.versions.schemes import nuget

_INTERVAL = re.compile(r"([\[(])([^,]*),([^,]*)([])])")
_FLOATING = re.compile(r"((?:\d+\.){0,3})(\*|\d+)(?:-([\w.-]*)\*)?", re.ASCII)


def exact(text: str) -> str | None:
    """A bare version is only a floor, but NuGet takes the lowest release that it may."""
    version = text[1:-1].strip() if text.startswith("[") and text.endswith("]") else text
    return version if nuget(version) else None


def floats(text: str) -> bool:
    """Only then does NuGet take the highest release."""
    return "*" in text


def floor(text: str) -> str:
    """No release in the range is below this."""
    numbers = re.match(r"[\[(]? ?(\d+(?:\.\d+){0,3})", text)
    return f"{numbers[1] if numbers else 0}-0"


def parse(text: str) -> ranges.Range | None:
    text = text.replace(" ", "").lower()
    if not (interval := _INTERVAL.fullmatch(text)):
        return _floating(text)
    opening, lower, upper, closing = interval.groups()
    bounds = [(">=" if opening == "[" else ">", lower), ("<=" if closing == "]" else "<", upper)]
    if floats(lower):  # as `[6.*,)`, which the upper bound can only narrow
        return _floating(lower) if not upper else None
    return ranges.comparisons(nuget, [each for each in bounds if each[1]])


def _floating(text: str) -> ranges.Range | None:
    if not (floats(text) and (match := _FLOATING.fullmatch(text))):
        return None
    head, last, label = match.groups()
    fixed = [int(part) for part in f"{head}{last}".split(".") if part != "*"]
    fixed += [0] * (0 if last == "*" else 4 - len(fixed))

    def allows(release: str) -> bool:
        version = nuget(release)
        if not version or [*version.numbers, 0, 0, 0, 0][: len(fixed)] != fixed:
            return False
        prerelease = release.lower().partition("-")[2]
        return not version.channel or (label is not None and prerelease.startswith(label))

    return ranges.Range(allows, label is not None)
