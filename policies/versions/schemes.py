"""How each ecosystem orders its versions."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from packaging.version import Version as Pep440Version

LONGEST_VERSION = 256
# Pre-releases on the way to a release, unlike a canary or a nightly, which lead nowhere.
LADDER = ("alpha", "beta", "rc")
_SHORT_CHANNELS = {"a": "alpha", "b": "beta", "c": "rc", "cr": "rc"}
_ONLY_NUMBERS = re.compile(r"[0-9]{1,20}(?:\.[0-9]{1,20})*")
_BEFORE_ALPHA, _FINAL = ("", 0), ("z", 0)  # around PEP 440's a, b and rc


@dataclass(frozen=True, order=True, slots=True)
class Version:
    """A place in one scheme's order. Two spellings of one version are equal."""

    key: Any
    channel: str = field(compare=False)  # "" for a stable release
    family: str = field(compare=False, default="")  # only versions of one family compare
    numbers: tuple[int, ...] = field(compare=False, default=())


Scheme = Callable[[str], Version | None]


class Release(NamedTuple):
    version: str
    offered: bool = True  # False if it was withdrawn, or upstream calls it a test build
    published: str | None = None  # starts with an ISO date

    @property
    def day(self) -> date | None:
        try:
            return date.fromisoformat((self.published or "")[:10])
        except ValueError:
            return None


@lru_cache(maxsize=8192)
def pep440(text: str) -> Version | None:
    """Python's order. A local part (`+cpu`) names a build of the same release."""
    # A key of plain values, because an index page takes hundreds of comparisons.
    if _ONLY_NUMBERS.fullmatch(text):
        numbers = tuple(map(int, text.split(".")))
        return Version((0, without_final_zeros(numbers), _FINAL, -1, inf), "", "", numbers)
    try:
        version = Pep440Version(text.partition("+")[0])
    except ValueError:
        return None
    pre, post, dev = version.pre, version.post, version.dev
    key = (
        version.epoch,
        without_final_zeros(version.release),
        pre or (_BEFORE_ALPHA if post is None and dev is not None else _FINAL),
        -1 if post is None else post,
        inf if dev is None else dev,
    )
    stage = _SHORT_CHANNELS.get(pre[0], pre[0]) if pre else ""
    return Version(key, "dev" if version.is_devrelease else stage, numbers=version.release)


_SEMVER = re.compile(r"[v=]?(\d+\.\d+\.\d+)(?:-?([0-9A-Za-z.-]+?))?(?:\+[0-9A-Za-z.-]+)?", re.ASCII)


@lru_cache(maxsize=8192)
def semver(text: str) -> Version | None:
    match = _SEMVER.fullmatch(text) if len(text) <= LONGEST_VERSION else None
    return _numbered(tuple(map(int, match[1].split("."))), match[2]) if match else None


def pub(text: str) -> Version | None:
    """SemVer, except that a build (`1.0.0+1`) is a later release."""
    if not (version := semver(text)):
        return None
    build = _in_order(filter(None, text.partition("+")[2].split(".")))
    return Version((*version.key, build), version.channel, numbers=version.numbers)


@lru_cache(maxsize=4096)
def gem(text: str) -> Version | None:
    """RubyGems' order, in which any letter marks a pre-release."""
    if not 0 < len(text) <= LONGEST_VERSION:
        return None
    if _ONLY_NUMBERS.fullmatch(text):
        return Version(_gem_key(map(int, text.split("."))), "")
    from univers.gem import GemVersion

    if not GemVersion.is_correct(text):
        return None
    parsed: Any = GemVersion(text)  # type: ignore[no-untyped-call]
    channel = channel_of(text) if parsed.prerelease() else ""
    return Version(_gem_key(parsed.canonical_segments), channel)


def _gem_key(segments: Iterable[int | str]) -> tuple[tuple[int | str, ...], ...]:
    """Plain values in the same order: a word is below 0, and a version ends in endless zeros."""
    key, zeros = list[tuple[int | str, ...]](), 0
    for each in segments:
        if each:
            key.append((0, zeros, each) if isinstance(each, str) else (2, -zeros, each))
        zeros = 0 if each else zeros + 1
    return (*key, (1,))


_NUGET = re.compile(r"(\d+(?:\.\d+){0,3})(?:-([0-9a-z.-]+))?(?:\+[0-9a-z.-]+)?", re.ASCII)


def nuget(text: str) -> Version | None:
    """SemVer with up to four parts, in either case. Old releases have leading zeros."""
    match = _NUGET.fullmatch(text.lower()) if len(text) <= LONGEST_VERSION else None
    if not match:
        return None
    return _numbered(without_final_zeros(tuple(map(int, match[1].split(".")))), match[2])


_COMPOSER = re.compile(
    r"v?(\d+(?:\.\d+){0,3})[-._]?(?:(stable|beta|b|rc|alpha|a|patch|pl|p)((?:[.-]?\d+)*+))?"
    r"([.-]?dev)?(?:\+\S+)?",
    re.ASCII,
)
_COMPOSER_STAGES = ("dev", *LADDER, "stable", "patch")


def composer(text: str) -> Version | None:
    """Composer's order: up to four numbers, and a patch comes after its release."""
    match = _COMPOSER.fullmatch(text.lower()) if len(text) <= LONGEST_VERSION else None
    if not match:
        return None
    numbers, word, is_dev = tuple(map(int, match[1].split("."))), match[2], bool(match[4])
    stage = word or ("dev" if is_dev else "stable")
    stage = "patch" if stage.startswith("p") else _SHORT_CHANNELS.get(stage, stage)
    counts = tuple(map(int, re.findall("[0-9]+", match[3] or "")))
    key = (without_final_zeros(numbers), _COMPOSER_STAGES.index(stage), counts, not is_dev)
    return Version(key, "dev" if is_dev else stage if stage in LADDER else "", numbers=numbers)


def _numbered(numbers: tuple[int, ...], prerelease: str | None) -> Version:
    if not prerelease:
        return Version((numbers, 1, ()), "", numbers=numbers)
    key = (numbers, 0, _in_order(prerelease.split(".")))
    return Version(key, channel_of(prerelease), numbers=numbers)


_TIMESTAMP = r"\d{4}-\d\d-\d\d(?:t\d\d-\d\d-\d\dz?)?"
_PLAIN_TAG = re.compile(r"v?([0-9]+(?:\.[0-9]+)+)")
_TAG_NUMBERS = [
    re.compile(pattern, re.ASCII)
    for pattern in (r"\d+(?:\.\d+)+", r"\d+(?:_\d+)+", _TIMESTAMP, r"(?<=\bv)\d+$", r"\d+")
]
_TAG_PRERELEASE = re.compile(
    r"[-._]?(?:(?:a|b|c|m)\.?\d+|(?:alpha|beta|rc|cr|dev|pre|preview|milestone|snapshot|test"
    r"|nightly|canary|next|insiders?|experimental|ea)(?![a-z]).*)",
    re.ASCII,
)
_TAG_PATCH = re.compile(r"[-._]?(?:post|p|r|rev|patch|hotfix)?\.?(\d+)|([a-z])", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{40}|(?=.*[a-f])(?=.*\d)[0-9a-f]{7,}")


@lru_cache(maxsize=4096)
def tag(text: str) -> Version | None:
    """A git tag or a release's name. Its prefix and flavour (`-alpine`) are its family."""
    text = text.lower()
    if len(text) > LONGEST_VERSION or ("." not in text and _COMMIT.fullmatch(text)):
        return None
    if plain := _PLAIN_TAG.fullmatch(text):  # as most are, and a repository may have 100,000
        numbers = tuple(map(int, plain[1].split(".")))
        return Version((without_final_zeros(numbers), 1, ()), "", "*", numbers)
    match = next(filter(None, (pattern.search(text) for pattern in _TAG_NUMBERS)), None)
    if not match:
        return None
    numbers = tuple(map(int, re.findall("[0-9]+", match[0])))
    prefix = re.sub(r"(?<![a-z])v\.?$", "", text[: match.start()])
    prefix = re.sub(r"[/_@]$", "-", prefix)  # projects go from `save-v1` to `save/v2`
    suffix = re.sub(
        r"^[-.](?:final|release|ga|stable|lts)$", "", text[match.end() :].partition("+")[0]
    )
    significant = without_final_zeros(numbers)
    if _TAG_PRERELEASE.fullmatch(suffix):
        channel = channel_of(suffix)
        rung = LADDER.index(channel) if channel in LADDER else -1
        detail = _in_order(re.findall(r"\d+", suffix))
        return Version((significant, 0, (rung, channel, detail)), channel, prefix + "*", numbers)
    if patch := _TAG_PATCH.fullmatch(suffix):
        # `2.0.0-1` is a pre-release to some projects and a revision to others.
        family = prefix + ("*-" if suffix[1:].isdecimal() else "*")
        return Version((significant, 2, _in_order([patch[1] or patch[2]])), "", family, numbers)
    return Version((significant, 1, ()), "", prefix + "*" + suffix, numbers)


def without_final_zeros(numbers: tuple[int, ...]) -> tuple[int, ...]:
    while numbers and not numbers[-1]:
        numbers = numbers[:-1]
    return numbers


def _in_order(identifiers: Iterable[str]) -> tuple[tuple[int, int | str], ...]:
    return tuple((0, int(part)) if part.isdecimal() else (1, part) for part in identifiers)


def channel_of(prerelease: str) -> str:
    word = re.search("[a-z]+", prerelease.lower())
    return _SHORT_CHANNELS.get(word[0], word[0]) if word else "numbered"


def find(scheme: Scheme, pin: str, versions: Iterable[str]) -> str | None:
    """Upstream's own spelling of the pin, if it lists it."""
    if pin in (versions := list(versions)):
        return pin
    wanted, build = scheme(pin), pin.partition("+")[2]
    found = None
    for text in versions:
        may_be_better = not found or (build and text.endswith(f"+{build}"))
        if may_be_better and wanted and (other := scheme(text)) == wanted and other:
            found = text if other.family == wanted.family else found
    return found


def year_in(version: Version) -> int | None:
    match = re.fullmatch(r"((?:19|20)\d\d)(?:\d\d)*", str(version.numbers[0]))
    return int(match[1]) if match else None


# A model's size (`7B`), and a month and day with no year (`0613`, `1106`).
_NO_ORDER = re.compile(r"\d[BbMm]\b|(?<![\d.])[01]\d[0-3]\d(?![\d.])")


def is_lower(one: str, other: str) -> bool:
    """Whether two free-form versions compare at all, and the first is the lower."""
    if _NO_ORDER.search(one) or _NO_ORDER.search(other):
        return False
    first, second = tag(one), tag(other)
    return bool(first and second and first.family == second.family and first < second)


def ascending(scheme: Scheme, versions: Iterable[str]) -> list[str]:
    """In the scheme's order, with what it cannot read at the end."""
    parsed = {text: scheme(text) for text in versions}
    readable = sorted((version.key, text) for text, version in parsed.items() if version)
    return [text for _, text in readable] + sorted(t for t, v in parsed.items() if not v)
