"""Terraform's version constraints, such as `>= 1.2, != 1.4.0` and `~> 5.0`."""

import re

from policies.versions import ranges, schemes

_CONSTRAINT = re.compile(
    r"\s*(~>|[<>!]?=|[<>]|)\s*v?(\d{1,18}(?:\.\d{1,18}){0,2})([-+][\w.+-]+|)\s*", re.ASCII
)


def parse(text: str) -> ranges.Range | None:
    bounds = []
    for part in text.split(","):
        if not (match := _CONSTRAINT.fullmatch(part)):
            return None
        sign, numbers = match[1] or "=", match[2].split(".")
        bounds.append((">=" if sign == "~>" else sign, _whole(numbers) + match[3]))
        if sign == "~>":  # only the last number may rise
            *kept, raised = numbers[:-1] or numbers
            bounds.append(("<", _whole([*kept, str(int(raised) + 1)])))
    return ranges.comparisons(schemes.semver, bounds)


def exact(text: str) -> str | None:
    """The one version that a constraint names, if it does: `5.1` is 5.1.0."""
    match = _CONSTRAINT.fullmatch(text)
    return _whole(match[2].split(".")) + match[3] if match and match[1] in ("", "=") else None


def _whole(numbers: list[str]) -> str:
    return ".".join([*numbers, "0", "0"][:3])
