"""Which licence a release states, whether it is allowed, and whether and where it changed."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from policies.licences import spdx
from policies.licences.names import FAMILIES
from policies.licences.spdx import Licence, fold, has_rider, may_be, read
from policies.versions import schemes

Outcome = Literal["same", "changed", "unknown"]


@lru_cache(maxsize=64)  # a package's releases mostly state the same
def stated(
    expression: str | None, field: str | None, classifiers: tuple[str, ...] = ()
) -> str | None:
    """The licence that a release states: its expression, else its field, else its classifiers."""
    if expression and read(expression):
        return expression.strip()
    names = [line.rpartition(" :: ")[2] for line in classifiers if line.startswith("License :: ")]
    classified = " + ".join(name for name in names if read(name)) or None
    field = " ".join((field or "").split())
    if len(field) > spdx.LONGEST_NAME:
        return spdx.recognise_full_text(field) or classified
    licence = read(field)
    if licence and (licence.listed or not _families(licence) or has_rider(field)):
        return field
    return classified or (field if licence else None)


def stated_in_list(names: Iterable[str]) -> str | None:
    """Several names with neither "and" nor "or" between them, as some indexes give them."""
    return stated(None, " + ".join(dict.fromkeys(filter(None, map(str.strip, names)))))


def compare(recorded: str | None, upstream: str | None) -> Outcome:
    one, other = read(recorded or ""), read(upstream or "")
    if not one or not other:
        return "unknown"
    if one.alternatives == other.alternatives or fold(recorded or "") == fold(upstream or ""):
        return "same"
    if not (one.listed and other.listed):
        # "Apache with a patent grant" may or may not be the Apache licence.
        related = _may_be_one_name(one, other)
        return "unknown" if related and not has_rider(f"{recorded} {upstream}") else "changed"
    covered = [
        all(any(may_be(name, match) for match in right.names) for name in left.names)
        for left, right in ((one, other), (other, one))
    ]
    if one.exact and other.exact:
        reworded = all(covered) and one.names != other.names
        return "same" if reworded else "changed"
    return "same" if all(covered) else "unknown" if any(covered) else "changed"


def is_allowed(licence: str | None, allowed: Iterable[str]) -> bool | None:
    """Whether some choice that a licence offers is wholly allowed. None if that cannot be told."""
    offered = read(licence or "")
    if not (licence and offered):
        return None
    allowed = list(allowed)
    if any(fold(licence) == fold(name) for name in allowed):
        return True
    if not offered.exact:
        return None if any(compare(licence, name) != "changed" for name in allowed) else False
    names = {name for each in filter(None, map(read, allowed)) for name in each.names}
    if any(choice <= names for choice in offered.alternatives):
        return True
    # `BSD`, on either side, may or may not be the other side's `BSD-3-Clause`.
    doubtful = {a for a in offered.names for b in names if "*" in a + b and may_be(a, b)}
    return None if any(choice <= names | doubtful for choice in offered.alternatives) else False


def _may_be_one_name(one: Licence, other: Licence) -> bool:
    """They share a family or a first word, or one is the other's initials."""

    def marks(licence: Licence) -> set[str]:
        if licence.listed:
            return _families(licence)
        words = [word for word in min(licence.names).split() if word != "of" and word.isalpha()]
        initials = "".join(word[0] for word in words)
        short_forms = {*words[:1], "".join(words[:2]), initials, initials + "l"} - {"", "l"}
        return _families(licence) | short_forms

    return bool(marks(one) & marks(other))


def _families(licence: Licence) -> set[str]:
    if licence.listed:
        return {name.partition("-")[0].lower() for name in licence.names}
    return {word for name in licence.names for word in name.split() if word in FAMILIES}


class Change(NamedTuple):
    after: str  # the last release that is known to have another licence than the latest
    by: str  # the next that is known to have the latest's
    between: list[str]  # if there is none, `by` made the change


def releases_from(
    scheme: schemes.Scheme, pin: str, latest: str, listed: Iterable[str]
) -> list[str]:
    """The pin, the stable releases after it, and the latest."""
    low, high = scheme(pin), scheme(latest)
    between = [
        text
        for text in listed
        if (version := scheme(text)) and low and high and low < version < high
        if not version.channel and version.family in (low.family, high.family)
    ]
    return [pin, *schemes.ascending(scheme, between), latest]


def narrow_change(releases: list[str], known: Mapping[str, str | None]) -> Change:
    """The first and the last of `releases` are known to differ."""
    outcomes = [compare(known.get(each), known[releases[-1]]) for each in releases]
    after = max(place for place, outcome in enumerate(outcomes) if outcome == "changed")
    by = outcomes.index("same", after)
    return Change(releases[after], releases[by], releases[after + 1 : by])
