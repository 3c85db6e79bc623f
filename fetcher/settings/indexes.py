"""Which address serves each kind of package."""

import json
from abc import ABC, abstractmethod
from functools import cached_property, lru_cache
from typing import NamedTuple

from fetcher.settings.file import FILE_NAME, Settings
from policies.items.coverage import Reason
from policies.items.item import Place

NOT_IN_THE_FILE = "an address that the file does not hold"


class Configured(NamedTuple):
    """An index that a manifest or an installer's settings name."""

    url: str
    named_by: str | Place
    is_extra: bool = False  # it is asked beside the public index, and not in its place


@lru_cache(maxsize=256)  # a lockfile gives its index for every package
def location_of(url: str) -> str:
    """An index's address without what does not tell two indexes apart, credentials included."""
    host, _, path = url.split("://", 1)[-1].partition("/")
    host = host.rpartition("@")[2].lower().removesuffix(":443")
    return f"{host}/{path}".partition("?")[0].rstrip("/").removesuffix("/simple")


class Index(ABC):
    """The public index of one purl type, or the user's mirror of it. Each ecosystem extends it."""

    def __init__(self, purl_type: str, settings: Settings) -> None:
        self.purl_type = purl_type
        self._settings = settings

    @abstractmethod
    def public_addresses(self) -> tuple[str, ...]:
        """The one that we ask, then the same service's others, and open mirrors of only it."""

    @property
    def public_url(self) -> str:
        return self.public_addresses()[0]

    @property
    def is_declared(self) -> bool:
        return self.purl_type in self._settings.indexes

    @cached_property
    def url(self) -> str:
        declared = self._settings.indexes.get(self.purl_type)
        return (declared or self.public_url).rstrip("/").removesuffix("/simple")

    @cached_property
    def _public_locations(self) -> set[str]:
        return set(map(location_of, self.public_addresses()))

    @cached_property
    def _aliases(self) -> set[str]:
        return set(map(location_of, self._settings.index_aliases.get(self.purl_type, ())))

    @cached_property
    def _locations(self) -> set[str]:
        names = self._public_locations | self._aliases | {location_of(self.url)}
        mirrors = self._settings.mirrors.items()
        return names | {location_of(right) for left, right in mirrors if location_of(left) in names}

    def is_public(self, index_url: str) -> bool:
        return location_of(index_url) in self._public_locations

    def is_open(self, location: str) -> bool:
        """Whether anyone can read that other index, so that standing beside it hides no name."""
        return False

    def proof(self, index_url: str | None) -> str | None:
        """A lockfile's address, if it shows that our index has the package. An alias does not."""
        known = self._public_locations | {location_of(self.url)}
        return index_url if index_url and location_of(index_url) in known else None

    def skip_reason(
        self, index_url: str, named_by: str | Place = "", is_extra: bool = False
    ) -> Reason | None:
        """Why a pin that comes from that address is not looked up; None if it is."""
        location = location_of(index_url)
        if location in self._locations:
            return None
        origin = f"{location}, named by {named_by}" if named_by else location
        if self.is_open(location):
            reason = Reason("unsupported", "comes from another index", detail=f"({origin})")
            return None if is_extra else reason
        file = named_by.path if isinstance(named_by, Place) else named_by
        if is_extra:
            advice = f"list the public ones under `public` in {FILE_NAME}"
            setting = f'public = ["pkg:{self.purl_type}/NAME"], with a NAME for each public one'
            text, detail = "may come from another index", f"({origin}); {advice}"
            return Reason("private", text, setting, True, file, detail)
        advice = f"if that stands for the public one, list it under [index_aliases] in {FILE_NAME}"
        scheme = "http" if "http://" in index_url else "https"
        setting = f"index_aliases.{self.purl_type} = [{json.dumps(f'{scheme}://{location}')}]"
        return Reason(
            "private", "comes from another index", setting, False, file, f"({origin}); {advice}"
        )

    def file_skip_reason(self, file_url: str) -> Reason | None:
        """The same, where only the address of one of the package's files is known."""
        location = location_of(file_url)
        under = (known for known in self._locations if location.startswith(f"{known}/"))
        return self.skip_reason(next(under, location.rpartition("/")[0]))
