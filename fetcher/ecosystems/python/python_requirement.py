"""One requirement, as PEP 508 writes it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from fetcher.base.errors import FileError
from fetcher.manifests import markers
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, from_elsewhere, item_of, shown
from fetcher.manifests.graph import held_within
from policies.items.coverage import Reason
from policies.items.item import Item, Place
from policies.versions import range_syntaxes, ranges
from policies.versions.ranges import ANY, LONGEST_RANGE

_PLAIN_PIN = re.compile(r"([^\W_](?:[\w.-]*[^\W_])?)==(\d+(?:\.\d+)*)", re.ASCII)


class Required(NamedTuple):
    name: str
    version: str | None
    reason: Reason | None = None  # why it comes from no index
    range: str = ""  # empty for any; beside a version, its other clauses
    marker: str = ""  # the platforms or Pythons on which alone it holds

    @property
    def is_range(self) -> bool:
        return not (self.version or self.reason)

    def narrowed(self, joint: Mapping[str, str]) -> "Required":
        """`joint` is from `joint_ranges`."""
        if not (self.is_range and self.name in joint):
            return self
        return self._replace(range=_all_of([joint[self.name], self.range]))

    @property
    def wanted(self) -> str:
        """Its pin or its range, as a range."""
        return f"=={self.version}" if self.version else self.range or ANY

    def found(
        self,
        project: Project,
        place: Place,
        reason: Reason | None = None,
        of_index: Reason | None = None,
        *,
        direct: bool = True,
        development: bool = False,
        source_url: str | None = None,
    ) -> Found:
        """Its pin or its range. `reason` and `of_index` say why it is not looked up."""
        reason = project.first_of("pypi", self.name, reason or self.reason, of_index)
        if self.version or self.reason:
            add, version = partial(project.pin, direct=direct), self.version or ""
        else:
            add, version = partial(project.ranged), self.range
        found = add(
            "pypi",
            self.name,
            version,
            place,
            reason,
            development=development,
            source_url=source_url,
        )
        if self.marker and (item := item_of(found)):
            item = replace(item, marker=self.marker)
            found = item if isinstance(found, Item) else replace(found, item=item)
        return held_within(found, self.range, place) if self.version and self.range else found


def joint_ranges(install: Iterable[Required]) -> dict[str, str]:
    """By name, the range that an installer must meet: all that it is given, on any platform."""
    by_name: dict[str, list[str]] = {}
    for each in install:
        if each.is_range and not each.marker:
            by_name.setdefault(each.name, []).append(each.range)
    joint = {name: _all_of(given) for name, given in by_name.items()}
    return {name: text for name, text in joint.items() if len(text) <= LONGEST_RANGE}


def without_repeats(
    entries: Iterable[Found], pins: Iterable[Found], limits: Iterable[Found]
) -> Iterator[Found]:
    """Leaves out each range that one of the `pins` settles. A pin takes over the `limits` it meets.

    A range that is skipped stays, unless its pin is skipped alike: it tells where a name is from.
    """
    settled: dict[tuple[str, str], set[Reason | None]] = {}
    for each in pins:
        if (item := item_of(each)) and item.pinned_version:
            alike = settled.setdefault((item.name, item.marker), {None})
            alike.add(_skip_reason(each))
    ranged: dict[str, dict[tuple[str, str], Place]] = {}
    for each in limits:
        if (item := item_of(each)) and item.range:
            ranged.setdefault(item.name, {}).setdefault((item.range, item.marker), item.used_in[0])
    for each in entries:
        item = item_of(each)
        keys = [(item.name, ""), (item.name, item.marker)] if item and item.range else []
        if not any(_skip_reason(each) in settled.get(key, ()) for key in keys):
            yield _held(each, ranged.get(each.name, {}))


def _skip_reason(found: Found) -> Reason | None:
    return None if isinstance(found, Item) else found.why


def _held(found: Found, limits: Mapping[tuple[str, str], Place]) -> Found:
    """`limits` are ranges with their markers."""
    if isinstance(found, Item) and (version := found.pinned_version):
        own = found.marker
        for (wanted, marker), place in limits.items():
            allowed = ranges.parse(range_syntaxes.python, wanted)
            if allowed and allowed.allows(version) and markers.overlap(own, marker):
                found = held_within(found, wanted, place)
    return found


def _all_of(given: Iterable[str]) -> str:
    clauses = (clause for each in given for clause in each.split(",") if clause)
    return ",".join(dict.fromkeys(clauses))


def parse(text: str, place: Place) -> Required:
    # Most lines are this simple, and the whole grammar is slow both to import and to apply.
    if plain := _PLAIN_PIN.fullmatch(text):
        return Required(canonicalize_name(plain[1]), plain[2])
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(text)
    except (InvalidRequirement, RecursionError) as error:
        problem = f"{shown(text)!r} is not a requirement; write it as name==version"
        raise FileError(place, problem) from error
    name = canonicalize_name(requirement.name)
    exact = [
        each.version
        for each in requirement.specifier
        if each.operator in ("==", "===") and not each.version.endswith("*")
    ]
    if requirement.url:
        return Required(name, None, from_elsewhere(requirement.url))
    marker = str(requirement.marker or "")
    # The library would put the clauses in an order of its own.
    written = re.search(r"[<>=!~][^)]*", text.partition(";")[0])
    clauses = "".join(written[0].split()) if written else ""
    if exact:
        others = (each for each in clauses.split(",") if each.lstrip("=") not in exact)
        return Required(name, min(exact), range=",".join(others), marker=marker)
    return Required(name, None, range=clauses, marker=marker)
