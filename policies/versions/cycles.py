"""Which release cycle a runtime's version belongs to."""

import re
from collections.abc import Iterable, Sequence

_NUMBERS = re.compile(r"v?(\d+(?:\.\d+)*)(?![\d])")


def numbers_of(version: str) -> tuple[str, ...]:
    """Without a variant or a packaging revision: 1.21.6 for `1.21.6-r1` and `v1.21.6-alpine`."""
    found = _NUMBERS.match(version.lower())
    return tuple(found[1].split(".")) if found else ()


def cycle_of(version: str, cycles: Sequence[str]) -> str | None:
    """Whole parts match, as text, so 3.10 is not in 3.1.

    A version such as `7` floats, and means the first of `cycles` that it covers.
    """
    lowered = version.lower()
    named = [c for c in cycles if re.match(rf"{re.escape(c.lower())}(?:$|[-_+ ])", lowered)]
    parts = numbers_of(version)
    numbered = {cycle: tuple(cycle.split(".")) for cycle in cycles}
    within = [cycle for cycle, own in numbered.items() if parts[: len(own)] == own]
    if named or within:
        return max([*named, *within], key=len)
    return next((c for c, own in numbered.items() if parts and own[: len(parts)] == parts), None)


def is_behind(version: str, release: str) -> bool:
    """Only the parts that the version spells count: 3.13 keeps up with every 3.13.x."""
    ours, theirs = ([int(part[:18]) for part in numbers_of(text)] for text in (version, release))
    return bool(ours) and ours < theirs[: len(ours)]


def line_of(cycle: str) -> str:
    """What the cycles that follow one another share: `nodejsx` for nodejs20.x and nodejs22.x."""
    return re.sub(r"[\d.]", "", cycle)


def after(cycle: str, cycles: Iterable[str]) -> list[str]:
    """The later cycles of its line, the lowest first."""

    def order(name: str) -> list[int]:
        return [int(digits[:18]) for digits in re.findall(r"\d+", name)]

    later = (e for e in cycles if line_of(e) == line_of(cycle) and order(e) > order(cycle))
    return sorted(later, key=order)
