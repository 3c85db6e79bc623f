"""What a repository's tags and branches say of a pinned ref or commit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from policies.items.facts import Facts
from policies.items.item import Use
from policies.versions import schemes, upgrades
from policies.versions.upgrades import is_named_after, later_under_another_name

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_WORD = re.compile(r"[\w@/.+-]+")


@dataclass(frozen=True)
class Refs:
    tags: Mapping[str, tuple[str, ...]]  # an annotated tag's own object first, the commit last
    branches: Mapping[str, str]
    head: str  # the commit of the default branch

    @cached_property
    def deciding_tags(self) -> list[str]:
        """The few that decide what is newest. Every family of tags has some among them."""
        return upgrades.deciding_tags(self.tags)


def facts_of(pin: str, refs: Refs, repository: str = "", uses: Sequence[Use] = ()) -> Facts:
    """Where several actions share the pin, one that is behind decides, and others get remarks."""
    pin = re.sub("^refs/(?:tags|heads)/", "", pin)
    each = [_of_use(pin, refs, repository, use) for use in uses or [Use()]]
    first = max(each, key=lambda facts: (facts.newer, facts.listed))
    also = (f.latest for f in each if f.newer and f.latest != first.latest)
    remarks = [remark for facts in each for remark in facts.remarks]
    remarks += [f"another action at this pin has a newer release, {latest}" for latest in also]
    gaps = (gap for facts in each for gap in facts.gaps)
    is_commit = _COMMIT.fullmatch(pin.lower()) and pin not in refs.tags and pin not in refs.branches
    if is_commit and first.newer and {facts.latest for facts in each} == {first.latest}:
        first = replace(first, latest_ref=refs.tags[first.latest or ""][-1])
    return replace(first, gaps=tuple(dict.fromkeys(gaps)), remarks=tuple(dict.fromkeys(remarks)))


def _of_use(pin: str, refs: Refs, repository: str, use: Use) -> Facts:
    names = (use.path, repository)
    if pin in refs.tags or pin in refs.branches:
        return _of_name(pin, refs, names)
    if _COMMIT.fullmatch(pin.lower()):
        return _of_commit(pin, refs, repository, use)
    if spelt_otherwise := schemes.find(schemes.tag, pin, refs.tags):
        return _of_name(spelt_otherwise, refs, names)
    gap = f"the repository has no tag or branch named {pin}"
    return replace(_compared(pin, refs, names), listed=False, gaps=(gap,))


def _of_name(name: str, refs: Refs, names: Sequence[str]) -> Facts:
    facts = _compared(name, refs, names)
    if facts.latest:
        return facts
    if name in refs.tags:
        return Facts(listed=True, gaps=(f"the tag {name} is not a version that can be compared",))
    remark = f"{name} is a branch: it moves by itself, and is not compared with releases"
    return Facts(latest=name, listed=True, remarks=(remark,))


def _of_commit(pin: str, refs: Refs, repository: str, use: Use) -> Facts:
    commit = pin.lower()
    if meant := _tags_meant(commit, refs, repository, use):
        each = [_compared(name, refs, (use.path, repository)) for name in meant]
        if len({facts.newer for facts in each}) == 1:
            return each[0]
        gap = f"the commit has the tags {' and '.join(meant)}; name yours in a comment beside it"
        return Facts(listed=True, gaps=(gap,))
    if refs.head.startswith(commit):
        remark = "pinned to an unreleased commit, the newest of the default branch"
        return Facts(latest=pin, listed=True, remarks=(remark,))
    # The refs do not say which of two commits came first.
    return Facts(gaps=("pinned to an unreleased commit: no version tag points at it",))


def _tags_meant(commit: str, refs: Refs, repository: str, use: Use) -> list[str]:
    """The commit's most exact tag in the family that is meant, or in each that may be."""
    own = {
        v.family for v in map(schemes.tag, refs.deciding_tags) if v and is_named_after(v, use.path)
    }
    named = [name for name, ids in refs.tags.items() if any(e.startswith(commit) for e in ids)]
    here = {name: version for name in named if (version := schemes.tag(name))}
    # A comment only chooses among the commit's own tags, because it may be out of date.
    commented = {v.family for word in _WORD.findall(use.comment) if (v := schemes.tag(word))}
    of_repository = {v.family for v in here.values() if is_named_after(v, repository)}
    on_commit = {version.family for version in here.values()}
    # An action that has tags of its own is never judged by a sibling's, unless the user says so.
    choices = (own, commented, {"*"}, of_repository, set() if own else on_commit)
    families = next(filter(None, (each & on_commit for each in choices)), set())
    ranked = sorted((not v.channel, len(v.numbers) > 1, v, name) for name, v in here.items())
    best = {version.family: name for *_, version, name in ranked if version.family in families}
    return sorted(best.values())


def _compared(name: str, refs: Refs, names: Sequence[str]) -> Facts:
    newest = upgrades.newest_tag(name, map(schemes.Release, refs.deciding_tags))
    is_newer = newest.is_newer and not _floats_to(name, newest.version or "", refs)
    remarks = () if is_newer or not newest.version else _on_dated_tags(name, refs)
    later = later_under_another_name(name, refs.deciding_tags, names) if newest.version else None
    if later and later.is_successor:
        return Facts(latest=later.tag, newer=True, listed=True)
    if later:
        remarks += (f"{later.tag} may be later, but is not named like the pin",)
    return Facts(latest=newest.version, newer=is_newer, listed=True, remarks=remarks)


def _floats_to(name: str, release: str, refs: Refs) -> bool:
    """`v4.2` stands for `v4.2.1` if it is that line's branch, or was moved to that commit."""
    line, version = schemes.tag(name), schemes.tag(release)
    if not (line and version) or line.channel or len(line.numbers) >= len(version.numbers):
        return False
    follows = refs.tags[name][-1] == refs.tags[release][-1] if name in refs.tags else False
    is_branch = name in refs.branches and name not in refs.tags
    return version.numbers[: len(line.numbers)] == line.numbers and (follows or is_branch)


def _on_dated_tags(name: str, refs: Refs) -> tuple[str, ...]:
    """Refs carry no dates, so a project that moved to dated tags looks like one that left them."""
    pinned = schemes.tag(name)
    if not pinned or schemes.year_in(pinned):
        return ()
    dated = [
        (version, text)
        for text in refs.deciding_tags
        if (version := schemes.tag(text)) and not version.channel
        if version.family == pinned.family and schemes.year_in(version)
    ]
    return (f"dated tags such as {max(dated)[1]} are not compared with {name}",) if dated else ()
