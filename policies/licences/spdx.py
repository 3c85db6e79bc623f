"""A licence as upstream writes it, read as SPDX ids."""

import re
from functools import lru_cache
from typing import NamedTuple

from packaging.licenses import canonicalize_license_expression

from policies.licences import names

LONGEST_NAME = 200
_MOST_OPERATORS = 12  # the alternatives of an expression can double with each one


class Licence(NamedTuple):
    """Alternatives, each a set of licences that apply together."""

    alternatives: frozenset[frozenset[str]]
    listed: bool = True  # False for a vendor's own name
    exact: bool = True  # False for a vague name, or a list that says neither "and" nor "or"

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*self.alternatives)


@lru_cache(maxsize=1024)
def read(text: str) -> Licence | None:
    text = " ".join(text.split())
    if len(text) > LONGEST_NAME:
        text = recognise_full_text(text) or ""
    text = re.sub(r"(?i)[\s,;.(<]+(?:copyright\b|https?://).*", "", text)
    if re.fullmatch(names.VAGUE, fold(text)):
        return None
    if name := _spdx_id(text):
        return Licence(frozenset({frozenset({name})}), exact=not name.endswith("*"))
    if alternatives := _expression(text):
        return Licence(alternatives)
    listed = [_spdx_id(part) for part in re.split(r" \+ |[,;]", text)]
    if all(listed):
        return Licence(frozenset({frozenset(filter(None, listed))}), exact=False)
    if not (re.search(names.OWN_NAME, text) or names.FAMILIES & set(fold(text).split())):
        return None
    # One token is an id of its own, even if it is built on another: `FSL-1.1-Apache-2.0`.
    is_an_id = " " not in text and fold(text).partition(" ")[0] not in names.FAMILIES
    return Licence(
        frozenset({frozenset({fold(text).replace(" ", "-") if is_an_id else fold(text)})}),
        listed=False,
    )


def fold(name: str) -> str:
    """The words that tell licences apart: `Apache License v2.0` is `apache 2`."""
    name = name.lower().replace("licenseref-", "")
    for long_name, initials in names.LONG_NAMES.items():
        name = name.replace(long_name, initials)
    name = re.sub(r"(?<=\d)\+", " or later", re.sub(r"(?<=gpl|mpl)v|(?<=apache)v", " ", name))
    words = re.findall(r"[^\W\d_]+|\d+(?:\.\d+)*", name)
    return " ".join(word.removesuffix(".0") for word in words if word not in names.FILLER)


def _spdx_id(name: str) -> str | None:
    # An added exception only grants more, so it leaves the licence the same.
    name = re.sub(r"(?i) with \S*exception\S*$", "", name.strip())
    bracketed = re.fullmatch(r"([^()]+) \(([^()]+)\)", name)
    if not bracketed:
        return _look_up(name)
    # Classifiers repeat the name in brackets: `GNU General Public License v3 (GPLv3)`.
    full, short = _look_up(bracketed[1]), _look_up(bracketed[2])
    if full and short and may_be(full, short):
        return short if full.endswith("*") else full
    return _look_up(name) or (None if full or has_rider(name) else short)


def _look_up(name: str) -> str | None:
    folded = fold(name)
    if folded in names.SPELLINGS:
        return names.SPELLINGS[folded]
    if match := re.fullmatch(r"([al]?gpl|mpl|epl|eupl|zpl) (\d)(\.\d)?( or later)?", folded):
        number = f"{match[1].upper()}-{match[2]}{match[3] or '.0'}"
        return number + ("-or-later" if match[4] else "-only") if "gpl" in match[1] else number
    if not re.fullmatch(r"(?!LicenseRef-)[\w.+-]+", name, re.IGNORECASE):
        return None
    try:
        return str(canonicalize_license_expression(name))
    except ValueError:
        return None


def _expression(text: str) -> frozenset[frozenset[str]] | None:
    """Multiply out AND and OR. A slash is the old way to write OR."""
    pieces = re.split(r"(?i)([()/]|\bAND\b(?!-)|(?<!-)\bOR\b(?![- ]later))", text)
    tokens = [piece.strip() for piece in reversed(pieces) if piece.strip()]
    if sum(token.upper() == "AND" for token in tokens) > _MOST_OPERATORS:
        return None

    def take(*wanted: str) -> bool:
        return bool(tokens and tokens[-1].upper() in wanted and tokens.pop())

    def either() -> set[frozenset[str]]:
        alternatives = both()
        while take("OR", "/"):
            alternatives |= both()
        return alternatives

    def both() -> set[frozenset[str]]:
        alternatives = single()
        while take("AND"):
            others = single()
            alternatives = {left | right for left in alternatives for right in others}
        return alternatives

    def single() -> set[frozenset[str]]:
        if take("("):
            inner = either()
            if take(")"):
                return inner
        elif tokens and (name := _spdx_id(tokens.pop())):
            return {frozenset({name})}
        raise ValueError(text)

    try:
        alternatives = either()
    except ValueError:
        return None
    return None if tokens else frozenset(alternatives)


def may_be(one: str, other: str) -> bool:
    """`BSD-*` may be `BSD-3-Clause`, and people write `GPL-3.0` for both of its variants."""
    one, other = (re.sub("-(only|or-later)$", "", name) for name in (one, other))
    return one == other or any(
        vague.endswith("*") and exact.startswith(vague[:-1])
        for vague, exact in ((one, other), (other, one))
    )


def has_rider(text: str) -> bool:
    return any(rider in text.lower().replace("-", " ") for rider in names.RIDERS)


def recognise_full_text(text: str) -> str | None:
    words = " ".join(re.findall("[a-z0-9]+", text.lower()))
    if has_rider(words):
        return None
    for spdx, longest, phrases in names.FULL_TEXTS:
        if all(phrase in words for phrase in phrases):
            return spdx if len(words) <= longest else None
    return None
