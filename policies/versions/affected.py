"""Whether an OSV record's ranges cover a version, and which release ends that."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from policies.versions import schemes
from policies.versions.schemes import Scheme, Version

Events = Sequence[Mapping[str, str]]  # one range: introduced, fixed, last_affected, limit


class Coverage(NamedTuple):
    is_affected: bool | None  # None if a bound cannot be read
    fixed_in: str | None = None


def coverage(scheme: Scheme, pin: str, events: Events) -> Coverage:
    pinned = scheme(pin)
    bounds: list[tuple[Version, str, str]] = []
    is_affected = False
    for kind, text in (pair for event in events for pair in event.items()):
        if (kind, text) == ("introduced", "0"):
            is_affected = True
        elif version := scheme(text):
            bounds.append((version, kind, text))
        elif text != "*":
            return Coverage(None)
    if not pinned or not events:
        return Coverage(None)
    limits = [version for version, kind, _ in bounds if kind == "limit"]
    if limits and pinned >= max(limits) and {"limit": "*"} not in events:
        return Coverage(False)
    # Where one interval ends as the next begins, the version is affected.
    bounds.sort(key=lambda bound: (bound[0], bound[1] != "fixed", bound[1]))
    for version, kind, text in bounds:
        if kind == "introduced" and pinned >= version:
            is_affected = True
        elif kind in ("fixed", "last_affected"):
            if pinned > version or (pinned == version and kind == "fixed"):
                is_affected = False
            elif is_affected:
                return Coverage(True, text if kind == "fixed" else None)
    return Coverage(is_affected)


def next_fix(scheme: Scheme, pin: str, fixes: Iterable[str]) -> tuple[str, ...]:
    """Of the fixes for several lines, the one that the pin reaches first."""
    pinned = scheme(pin)
    later = [text for text in fixes if not (pinned and (fix := scheme(text)) and fix <= pinned)]
    return tuple(schemes.ascending(scheme, later)[:1])
