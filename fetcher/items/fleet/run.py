"""Checks each repository under its own settings, ledger and private names, and under one cap."""

import os
from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.base.validation import printable
from fetcher.items.check import RUN, PendingCheck
from fetcher.items.fleet.privacy import PrivateNames
from fetcher.items.scanned import WITH_FINDINGS, Scan, ScannedItem
from fetcher.items.watched_items import Watched, watched_items
from fetcher.ledger import Ledger
from fetcher.run.context import Context
from fetcher.run.loop import Writer
from fetcher.run.together import Member, run_together
from fetcher.web.options import Fetches, FetchOptions
from policies.items.fail_rules import INCOMPLETE


class Repository(Struct, frozen=True):
    """Its check, or else why it could not be checked."""

    path: str
    scan: Scan | None
    problem: str | None = None

    @property
    def failures(self) -> set[str]:
        """No setting and no option lets one that was not checked pass."""
        return self.scan.failures if self.scan else {INCOMPLETE}


class Use(NamedTuple):
    path: str  # of the repository
    scanned: ScannedItem


class Fleet(Struct, frozen=True, kw_only=True):
    as_of: date
    repositories: tuple[Repository, ...]
    fetches: Fetches
    fetches_to_finish: int

    @property
    def failures(self) -> set[str]:
        return {name for each in self.repositories for name in each.failures}

    @property
    def findings(self) -> list[list[Use]]:
        """Who uses each thing that needs action: by urgency, production first, then by use."""
        uses: dict[Hashable, list[Use]] = {}
        for repository in self.repositories:
            for each in repository.scan.items if repository.scan else ():
                if each.group in (*WITH_FINDINGS, "ending"):
                    uses.setdefault(_finding(each), []).append(Use(repository.path, each))
        return sorted(uses.values(), key=_order)


def _finding(scanned: ScannedItem) -> Hashable:
    """Two indexes, or two projects' settings, may say different things of one name."""
    facts, verdict = scanned.facts, scanned.verdict
    advisories = frozenset(each.id for each in facts.advisories or ())
    said = (scanned.group, verdict.reasons, verdict.ends_on, advisories, facts.latest)
    return scanned.item.id, said, scanned.fix and scanned.fix.to


def _order(uses: list[Use]) -> tuple[object, ...]:
    tiers = [each.scanned.urgency.tier for each in uses if each.scanned.urgency]
    is_development = all(each.scanned.item.development for each in uses)
    return not tiers, min(tiers, default=0), is_development, -len(uses), uses[0].scanned.item.id


def fleet(
    root: Path,
    folders: Sequence[Path],
    context_in: Callable[[Path], Context],
    options: FetchOptions,
    as_of: date,
) -> Fleet:
    """`folders` start from `root`. One that is named twice is checked once."""
    first_names = {os.path.realpath(root / each): each for each in reversed(folders)}
    members = {each: Member() for each in folders if each in first_names.values()}
    pending: dict[Path, PendingCheck] = {}
    read: dict[Path, tuple[Context, Watched]] = {}
    private = PrivateNames()
    for folder, member in members.items():
        with member.on_its_own():
            if not (root / folder).is_dir():
                raise InputError("there is no such folder")
            context = replace(context_in(root / folder), as_of=as_of)
            watched = watched_items(context)
            private.learn(_name(folder), watched)
            read[folder] = context, watched._replace(manifests=())
    with ExitStack() as ledgers:
        for folder in list(read):
            member, (context, watched) = members[folder], read.pop(folder)
            with member.on_its_own():
                watched = private.withheld(watched, context.settings)
                ledger = ledgers.enter_context(Ledger.open(context.root))
                member.writer = writer = Writer(context, ledger, RUN, in_window=False)
                pending[folder] = PendingCheck.of_all(writer, options, watched)
                member.queue = pending[folder].queue
        tallies = run_together(list(members.values()), options, as_of)
        repositories = []
        for (folder, member), tally in zip(members.items(), tallies, strict=True):
            scan = None
            if not member.problem:
                with member.on_its_own():
                    scan = replace(pending.pop(folder).result(tally), fetches=None, queued={})
            repositories.append(Repository(_name(folder), scan, member.problem))
    return Fleet(
        as_of=as_of,
        repositories=tuple(repositories),
        fetches=tallies[0].fetches,
        fetches_to_finish=tallies[0].fetches_to_finish,
    )


def _name(folder: Path) -> str:
    return printable(folder.as_posix())
