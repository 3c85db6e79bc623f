"""A name that one repository shows to be private is sent for no other, short of proof."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from fetcher.items.watched_items import Watched
from fetcher.manifests.found import skipped
from fetcher.manifests.privacy import unproven
from fetcher.models.in_source.hub_names import LEGACY_MODEL
from fetcher.run.context import Unchecked
from fetcher.settings import FILE_NAME, Settings
from policies.items.coverage import Skipped
from policies.items.id_patterns import covers
from policies.items.item import Item, purl, spelt


class PrivateNames:
    """What the repositories together show of each name, by `_key`."""

    def __init__(self) -> None:
        self._shown_by: dict[str, str] = {}
        self._public: set[str] = set()

    def learn(self, repository: str, watched: Watched) -> None:
        for found in (each for m in watched.manifests for each in (*m.found, *m.private)):
            item = found.item if isinstance(found, Skipped) else found
            if not (item and _is_shared(item)):
                continue
            if found.kind == "private" or item.reach == "index":
                self._shown_by.setdefault(_key(item.identity), repository)
            elif item.reach == "anywhere":
                self._public.add(_key(item.identity))

    def withheld(self, watched: Watched, settings: Settings) -> Watched:
        """Its own check would have read these, so the repository cannot pass without them."""
        items: dict[str, Item] = {}
        skips: list[Skipped] = []
        by_repository: dict[str, list[tuple[Item, str]]] = {}
        for name, item in watched.items.items():
            private = next(self._private_in(item, settings), None)
            if not private:
                items[name] = item
            elif (
                item.kind == "package"
                and item.purl_type in settings.indexes
                and private == item.identity
            ):
                items[name] = replace(item, reach="index")
            else:
                shown_by = self._shown_by[_key(private)]
                skips.append(
                    skipped(item, unproven(f"may be private in {shown_by}", spelt(private)))
                )
                by_repository.setdefault(shown_by, []).append((item, private))
        return watched._replace(
            items=items,
            skipped=(*watched.skipped, *skips),
            unchecked=(*watched.unchecked, *_unchecked(by_repository)),
        )

    def _private_in(self, item: Item, settings: Settings) -> Iterator[str]:
        """Of the names that its check sends: its own, and those of the POMs that manage it."""
        poms = item.managed.poms if item.managed else ()
        is_listed = any(covers(pattern, item) for pattern in settings.public)
        own = [item.identity] * (
            item.from_manifest and _is_shared(item) and not (item.reach or is_listed)
        )
        for name in (*(purl("maven", pom.partition("@")[0]) for pom in poms), *own):
            if _key(name) in self._shown_by and _key(name) not in self._public:
                yield name


def _is_shared(item: Item) -> bool:
    """Whether the name means one thing in every repository, and may be somebody's own."""
    if item.repository_url:  # a chart's or an image's name goes only to that host
        return False
    if item.purl_type == "docker":
        return not item.name.startswith("library/")
    if item.purl_type == "huggingface":
        return not LEGACY_MODEL.fullmatch(item.name)
    return item.kind in ("package", "repository")


def _key(identity: str) -> str:
    """Files spell NuGet's names and the Hub's ids in any case, and git's addresses in two ways."""
    return identity.lower().removesuffix(".git" if identity.startswith("https:") else "")


def _unchecked(by_repository: Mapping[str, list[tuple[Item, str]]]) -> Iterator[Unchecked]:
    for repository, ((first, name), *others) in by_repository.items():
        more = f" and {len(others):,} more are" if others else " is"
        said = (
            f"{spelt(first.id)}{more} not looked up: {repository} shows that {spelt(name)} may be "
            f"private. List the public names under `public` in this repository's {FILE_NAME}."
        )
        yield Unchecked(first.used_in[0], said, "missing")
