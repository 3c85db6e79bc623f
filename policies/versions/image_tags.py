"""Which tags of a container image are later releases of a pinned one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_TAG = re.compile(
    r"(?P<prefix>(?:[a-z_][a-z_.-]*)?)(?P<numbers>\d+(?:\.\d+)*+)"
    # A pre-release: 3.11.0a4, 3.11-rc, 2.0.0-beta.1.
    r"(?:(?P<stage>[ab](?=\d)|[-.]?(?:alpha|beta|preview|pre|rc))(?P<step>[-.]?\d+)?(?=[-_]|$))?"
    # A build of the release: 17.0.9_9, 8u392-b08, 1.2-3, 9.4-12.1726694542, 2024-01-05T10-00-00Z.
    r"(?P<build>(?:(?:[-_ut]|-b)\d++(?:z|\.\d{10})?(?=[-_tu]|$))*)(?P<variant>.*)",
    re.IGNORECASE,
)
_REBUILD = re.compile(r"-(?:r|ls)(\d+)$")  # Alpine's and Bitnami's, and LinuxServer's
_COMMIT = re.compile(r"(?<![^-_.])g?(?=\d*[a-f])[0-9a-f]{7,64}(?![^-_.])")
_PROCESSOR = re.compile(r"(?i)(?:^|[-_.])(?:amd64|arm(?:32|64|v\d)|aarch64|x86|i386|ppc64|s390)")
_DIGITS = re.compile(r"\d+")
_DIGITS_OF_A_YEAR = 4
# The releases of Debian and of Ubuntu, oldest first.
_CODENAMES = (
    ("wheezy", "jessie", "stretch", "buster", "bullseye", "bookworm", "trixie", "forky", "duke"),
    ("trusty", "xenial", "bionic", "focal", "jammy", "noble", "resolute"),
)


class Version(NamedTuple):
    """A tag that holds a version."""

    prefix: str
    numbers: tuple[int, ...]
    stage: tuple[str, tuple[int, ...]] | None  # of a pre-release
    build: tuple[int, ...]
    variant: str

    @property
    def order(self) -> tuple[object, ...]:
        return self.numbers, self.stage is None, self.stage, self.build

    @property
    def form(self) -> tuple[object, ...]:
        """Its precision. A year, a date or a build's number compares only with its like."""
        digits = len(str(self.numbers[0]))
        return self.prefix, len(self.numbers), bool(self.build), max(digits, _DIGITS_OF_A_YEAR - 1)


class Newest(NamedTuple):
    tag: str  # the pin itself, if nothing of its variant and precision is later
    on_a_newer_base: str | None  # a still later release, which that variant lacks


def version_of(tag: str) -> Version | None:
    """None for a name, a commit or a processor, such as `latest`, `sha-1a2b3c4` and `arm64`."""
    if not (found := _TAG.fullmatch(tag)):
        return None
    marks = (*_COMMIT.finditer(tag), *_PROCESSOR.finditer(tag))
    if any(mark.start() <= found.start("numbers") for mark in marks):
        return None
    rebuild = _REBUILD.search(found["variant"])
    stage = (found["stage"] or "").strip("-.").lower()
    return Version(
        found["prefix"],
        _numbers(found["numbers"]),
        (stage, _numbers(found["step"] or "")) if stage else None,
        _numbers(f"{found['build']} {rebuild[1] if rebuild else ''}"),
        _COMMIT.sub("*", _REBUILD.sub("-", found["variant"])),
    )


def newest(pin: str, tags: Iterable[str]) -> Newest | None:
    """None if the pin holds no version. Only a pre-release is offered one, of its own release."""
    if not (pinned := version_of(pin)):
        return None
    later = {
        tag: version
        for tag in sorted(tags)
        if (version := version_of(tag))
        and version.form == pinned.form
        and (not version.stage or version.numbers == pinned.numbers)
        and version.order > pinned.order
    }
    alike = (tag for tag, version in later.items() if version.variant == pinned.variant)
    best = max(alike, key=lambda tag: later[tag].order, default=pin)
    family, base = _base(pinned.variant)
    elsewhere = [
        (version.order, other[1], tag)
        for tag, version in later.items()
        if version.numbers > later.get(best, pinned).numbers
        and (other := _base(version.variant))[0] == family
        and other[1] > base
    ]
    return Newest(best, max(elsewhere)[2] if elsewhere else None)


def _base(variant: str) -> tuple[str, tuple[int, ...]]:
    """A variant without the version of what it is built on, and that version."""
    for names in _CODENAMES:
        for number, name in enumerate(names):
            variant = variant.replace(name, f"{names[0].upper()}{number}")
    return _DIGITS.sub("", variant).replace(".", ""), _numbers(variant)


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(int(digits[:18]) for digits in _DIGITS.findall(text))
