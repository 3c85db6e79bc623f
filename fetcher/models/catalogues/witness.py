"""A catalogue as a witness for one provider."""

from collections.abc import Sequence

from fetcher.models.catalogues.base import Row
from policies.base.records import cut
from policies.items.facts import Notice
from policies.items.providers import Provider, Role, matches
from policies.items.witness_entries import Entry, Name

_LONGEST_QUOTE = 1000


class CatalogueWitness:
    role: Role = "catalogue"
    lists_current_models = lists_every_model = False

    def __init__(self, url: str, rows: Sequence[Row], provider: Provider) -> None:
        self.url = url
        names = {row.provider for row in rows}
        names = {name for name in names if matches(name, provider.catalogue_names)}
        # A region's own row speaks for the model only if no plainer one does.
        ours = sorted((row for row in rows if row.provider in names), key=lambda row: len(row.id))
        spellings = [(provider.as_listed(row.id), row) for row in ours]
        spellings += [(alias, row) for row in ours for alias in row.aliases]
        self.ids = {spelling.lower(): row for spelling, row in reversed(spellings)}

    def ids_called(self, display_name: str) -> set[str]:
        wanted = display_name.lower()
        return {row.id for row in self.ids.values() if (row.display_name or "").lower() == wanted}

    def entry(self, name: Name) -> Entry | None:
        spellings = [f"{name.id}-{name.version}"] if name.version else [name.id, *name.also]
        row = next(filter(None, (self.ids.get(each.lower()) for each in spellings)), None)
        if row is None:
            return None
        notice = Notice(
            what=cut(row.quote, _LONGEST_QUOTE),
            source_url=self.url,
            state="retiring",
            since=row.since,
            removal_date=row.ends_on,
            replacement=row.replacement,
            is_gone=row.is_gone,
            is_routine=not (row.is_deprecated or row.is_gone),
            second_hand=True,
        )
        same = (row.id, *row.aliases) if row.aliases else ()
        return Entry(
            notice=notice if notice.applies_from else None,
            is_live=row.is_live,
            same_as=tuple(each for each in same if each.lower() != name.id.lower()),
            specs=row.specs,
        )
