"""What a repository's tags and branches say of a pinned ref or commit."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from policies import upgrades, versions
from policies.facts import Facts

_COMMIT = re.compile(r"[0-9a-f]{7,64}")


class Refs(NamedTuple):
    tags: Mapping[str, tuple[str, ...]]  # an annotated tag's own object first, the commit last
    branches: Mapping[str, str]
    head: str  # the commit of the default branch


def facts_of(pin: str, refs: Refs) -> Facts:
    pin = re.sub("^refs/(?:tags|heads)/", "", pin)
    if pin in refs.tags or pin in refs.branches:
        return _of_name(pin, refs)
    if _COMMIT.fullmatch(pin.lower()):
        return _of_commit(pin, refs)
    if spelt_otherwise := versions.find(versions.tag, pin, refs.tags):
        return _of_name(spelt_otherwise, refs)
    gap = f"the repository has no tag or branch named {pin}"
    return replace(_compared(pin, refs), listed=False, gaps=(gap,))


def _of_name(name: str, refs: Refs) -> Facts:
    facts = _compared(name, refs)
    if facts.latest:
        return facts
    if name in refs.tags:
        return Facts(listed=True, gaps=(f"the tag {name} is not a version that can be compared",))
    remark = f"{name} is a branch: it moves by itself, and is not compared with releases"
    return Facts(latest=name, listed=True, remarks=(remark,))


def _of_commit(pin: str, refs: Refs) -> Facts:
    commit = pin.lower()
    releases = [
        # The plainest and most exact name: `v4.1.0`, not `v4` or `cli-v2.0.0`.
        (not version.channel, version.family == "*", len(version.numbers) > 1, version, name)
        for name, objects in refs.tags.items()
        if any(each.startswith(commit) for each in objects) and (version := versions.tag(name))
    ]
    if releases:
        return _compared(max(releases)[-1], refs)
    if refs.head.startswith(commit):
        remark = "pinned to an unreleased commit, the newest of the default branch"
        return Facts(latest=pin, listed=True, remarks=(remark,))
    # The refs do not say which of two commits came first.
    return Facts(gaps=("pinned to an unreleased commit: no version tag points at it",))


def _compared(name: str, refs: Refs) -> Facts:
    newest = upgrades.newest_tag(name, map(versions.Release, refs.tags))
    is_newer = newest.is_newer and not _floats_to(name, newest.version or "", refs)
    remarks = () if is_newer or not newest.version else _on_dated_tags(name, refs)
    return Facts(latest=newest.version, newer=is_newer, listed=True, remarks=remarks)


def _floats_to(name: str, release: str, refs: Refs) -> bool:
    """`v4.2` stands for `v4.2.1` if it is that line's branch, or was moved to that commit."""
    line, version = versions.tag(name), versions.tag(release)
    if not (line and version) or line.channel or len(line.numbers) >= len(version.numbers):
        return False
    follows = refs.tags[name][-1] == refs.tags[release][-1] if name in refs.tags else False
    is_branch = name in refs.branches and name not in refs.tags
    return version.numbers[: len(line.numbers)] == line.numbers and (follows or is_branch)


def _on_dated_tags(name: str, refs: Refs) -> tuple[str, ...]:
    """Refs carry no dates, so a project that moved to dated tags looks like one that left them."""
    pinned = versions.tag(name)
    if not pinned or versions.year_in(pinned):
        return ()
    dated = [
        (version, text)
        for text in refs.tags
        if (version := versions.tag(text)) and not version.channel
        if version.family == pinned.family and versions.year_in(version)
    ]
    return (f"dated tags such as {max(dated)[1]} are not compared with {name}",) if dated else ()
