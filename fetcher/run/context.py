"""What every command shares."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path

from msgspec import Struct

from fetcher.base.errors import InputError
from fetcher.base.validation import nearest
from fetcher.ledger import Ledger
from fetcher.settings import Settings
from fetcher.web.addresses import Addresses
from fetcher.web.options import Progress
from policies.items.coverage import UnknownKind
from policies.items.fail_rules import Rules
from policies.items.item import WORD_JOINER, Item, Place, spelt
from policies.items.records import Tombstone

_MOST_MATCHES_SHOWN = 8


class Context(Struct, frozen=True, kw_only=True):
    """The project, settings, date and rules that a command runs under."""

    root: Path
    settings: Settings
    as_of: date
    today: date
    watch_file: Path | None = None
    only_direct: bool = False
    only_production: bool = False
    is_dated: bool = False  # `as_of` was given
    rules: Rules = Rules()
    tombstones: tuple[Tombstone, ...] | None = None  # a base's, in place of the project's own


class Unknown(Struct, frozen=True, omit_defaults=True):
    """Something that a run could not tell, and why."""

    item: str
    reason: str
    kind: UnknownKind | None = None


class Unchecked(Struct, frozen=True):
    """A file, or one line of it, whose dependencies go unchecked."""

    place: Place
    reason: str
    kind: UnknownKind

    @property
    def unknown(self) -> Unknown:
        return Unknown(str(self.place), self.reason, self.kind)


class Evidence(Struct, frozen=True):
    url: str
    retrieved_at: str
    content_sha256: str


def addresses_for(settings: Settings, items: Iterable[Item]) -> Addresses:
    """Trusts what the user's own settings name, and nothing that a manifest does."""
    named: list[str | None] = [*settings.indexes.values()]
    named += (url for each in settings.provider for _, page in each.pages() for url in page.urls)
    for item in items:
        is_declared = item.kind in ("api", "page", "repository") and not item.from_manifest
        named += [item.release_feed, item.deprecation_page, item.url if is_declared else None]
    return Addresses(filter(None, named), settings.mirrors)


def guard_date(context: Context, ledger: Ledger, kind: str, progress: Progress) -> None:
    """A check slipped in behind later ones would change reports that were already made."""
    newest = ledger.newest_check_day(kind)
    if newest and context.as_of < min(newest, context.today):
        raise InputError(
            f"--as-of {context.as_of} is before the newest recorded check ({newest}); record on "
            "that date or later, and look back with a command that only reads"
        )
    if context.as_of > context.today:
        progress.warn(f"--as-of {context.as_of} is in the future; reports will skip it until then")


def guard_since(context: Context, since: date) -> None:
    """Refuses a `--since` that lies after the date of the report."""
    if since > context.as_of:
        raise InputError(f"--since {since} is after {context.as_of}; give an earlier date")


def resolve(part: str, names: Mapping[str, tuple[str, ...]], what: str) -> list[str]:
    """The ids that have exactly this name; else the one id that has it as a part.

    `names` gives each id's other names.
    """
    part = part.replace(WORD_JOINER, "")
    if part in names:
        return [part]
    wanted = part.lower()
    if exact := [id_ for id_, others in names.items() if wanted in map(str.lower, others)]:
        return exact
    found = [
        id_ for id_, others in names.items() if any(wanted in n.lower() for n in (id_, *others))
    ]
    if not found:
        close = nearest(part, (name for others in names.values() for name in others))
        hint = f"; did you mean {close!r}?" if close else ""
        raise InputError(f"no {what} matches {part!r}{hint}")
    return [only(part, found, what)]


def only(part: str, found: list[str], what: str) -> str:
    """The one match; refuses several."""
    if len(found) > 1:
        more = ", …" if found[_MOST_MATCHES_SHOWN:] else ""
        listed = ", ".join(map(spelt, found[:_MOST_MATCHES_SHOWN])) + more
        raise InputError(f"{part!r} matches more than one {what}; give one of {listed}")
    return found[0]
