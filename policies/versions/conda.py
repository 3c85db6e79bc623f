"""conda's order of versions, and its ranges."""

import re
from functools import lru_cache, partial
from math import inf

from policies.versions import ranges
from policies.versions.schemes import LONGEST_VERSION, Version, channel_of

_VERSION = re.compile(r"(?:(\d+)!)?([a-z\d]+(?:[._][a-z\d]+)*+)_?(?:\+[\w.]+)?", re.ASCII)
# A letter alone, as in `1.1.1w` and `2024a`, marks a release like any other.
_PRERELEASE = re.compile(r"(?<![a-z])(?:(?:a|b|c)\d+$|alpha|beta|rc|dev|pre)")
_BOUND = re.compile(r"(==|!=|<=|>=|~=|[=<>])? *([\w.!+]+?)(\.?\*|(?:\.\*)+)?", re.ASCII)
_ZERO = (2, 0)
_WIDTH = 12  # parts of a version, and runs in a part; missing ones count as zero

_Part = tuple[tuple[int, float | str], ...]


@lru_cache(maxsize=4096)
def version(text: str) -> Version | None:
    match = _VERSION.fullmatch(text.lower()) if len(text) <= LONGEST_VERSION else None
    if not match:
        return None
    written = re.split("[._]", match[2])
    parts = [_part(each) for each in written] + [_part("0")] * (_WIDTH - len(written))
    early = _PRERELEASE.search(match[2])
    numbers = tuple(int(each) for each in written if each.isdecimal())
    key = (int(match[1] or 0), tuple(parts))
    return Version(key, channel_of(early[0]) if early else "", numbers=numbers)


def _part(text: str) -> _Part:
    """`dev` comes before other words, words before numbers, and `post` last."""
    special = {"dev": (0, 0), "post": (2, inf)}
    runs = re.findall(r"\d+|[a-z]+", text if text[0].isdecimal() else f"0{text}")
    ranked = [(2, int(run)) if run.isdecimal() else special.get(run, (1, run)) for run in runs]
    return (*ranked, *[_ZERO] * (_WIDTH - len(ranked)))


def starts_with(prefix: str, text: str) -> bool:
    """By whole numbers: 1.1 is the start of 1.1.5 and 1.1w, and not of 1.10."""
    if version(text) == version(prefix):
        return True
    return bool(re.match(rf"{re.escape(prefix.lower())}(?!\d)", text.lower()))


def range_of(text: str) -> ranges.Range | None:
    return ranges.any_of(map(_all_of, text.split("|")))


def _all_of(text: str) -> ranges.Range | None:
    bounds, prefixes = [], []
    for each in text.split(","):
        if each.strip() in ("*", "=*"):
            continue
        if not (match := _BOUND.fullmatch(each.strip())):
            return None
        sign, bound, star = match.groups("")
        if sign == "~=":
            bounds.append((">=", bound))
            prefixes.append((partial(starts_with, bound.rpartition(".")[0]), True))
        elif sign == "=" or (star and sign in ("", "==", "!=")):
            prefixes.append((partial(starts_with, bound), sign != "!="))
        else:
            bounds.append((sign or "==", bound))
    if not (within := ranges.comparisons(version, bounds)):
        return None
    # `<2.0a0` is how conda writes "before 2.0", and asks for no pre-release.
    return ranges.Range(
        lambda release: (
            (not bounds or within.allows(release))
            and all(starts(release) == wanted for starts, wanted in prefixes)
        )
    )
