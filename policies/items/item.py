"""One watched thing, and its id."""

import re
from datetime import date
from functools import cached_property, lru_cache
from typing import Literal
from urllib.parse import quote, unquote

from msgspec import Struct

from policies.base.digests import digest
from policies.items.providers import Page, Provider, Role
from policies.items.records import Kind

GIT_HOSTS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
KIND_OF_PURL: dict[str, Kind] = {
    "github": "repository",
    "gitlab": "repository",
    "bitbucket": "repository",
    "generic": "tool",
    "docker": "tool",
    "huggingface": "model",
}
# Markdown reports put it after an @, so a name that is copied from one has it.
WORD_JOINER = "\u2060"
HUB = "https://huggingface.co"
DOCKER_HUB = ("docker.io", "index.docker.io", "registry-1.docker.io", "registry.hub.docker.com")
_SAME_RUNTIME = [
    tuple(f"pkg:generic/{name}" for name in names)
    for names in (("node", "nodejs"), ("go", "golang"), ("dotnet", "dotnet-core"))
]


class Place(Struct, frozen=True, order=True):
    path: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Use(Struct, frozen=True, order=True):
    """Which part of a repository a pin means: one repository may release several things."""

    path: str = ""  # of the action or the workflow inside it
    comment: str = ""  # beside the pin, where people name a commit's tag
    digest: str = ""  # that holds an image's tag there


class Managed(Struct, frozen=True, kw_only=True):
    """The POMs that give a Maven library its version, each as `group/artifact@version`."""

    tool: Literal["maven", "gradle", "spring"]  # whose order of precedence applies
    parent: str = ""
    boms: tuple[str, ...] = ()
    overrides: tuple[tuple[str, str], ...] = ()  # the project's values for their properties

    @property
    def poms(self) -> tuple[str, ...]:
        return (self.parent, *self.boms) if self.parent else self.boms


Manager = Literal[
    "npm", "pnpm", "yarn", "yarn1", "bun", "uv", "poetry", "pdm", "cargo", "go", "bundler",
    "composer", "dotnet",
]  # fmt: skip


class Need(Struct, frozen=True, gc=False):
    """One dependent's demand for a locked package."""

    range: str | None  # None if the file does not say
    through: str = ""  # the id of the direct pin that brings the dependent in; "" for the project
    is_of_member: bool = False  # a workspace's member asks, and not the project's root


class Lock(Struct, frozen=True, gc=False):
    """What one file that locks a package says of who asks for it."""

    path: str
    manager: Manager | None  # whose command moves the pin
    needs: tuple[Need, ...]
    declared_in: tuple[Place, ...] = ()  # where the project writes its own ranges for it
    is_typed: bool = False  # people write the pin, so this file needs no command


class Item(Struct, frozen=True, kw_only=True, dict=True):
    kind: Kind
    identity: str  # a purl without its version, wherever one exists
    pinned_version: str | None = None
    range: str | None = None  # as written, where nothing locks it; there is then no pinned version
    marker: str = ""  # the platforms or Pythons on which alone its file installs it
    managed: Managed | None = None  # in place of a pinned version
    repositories: tuple[str, ...] = ()  # open ones that its build asks beside the index
    provider: str | None = None
    release_feed: str | None = None
    deprecation_page: str | None = None
    selector: str | None = None
    also_known_as: tuple[str, ...] = ()
    served_by: Provider | None = None  # the pages and rules behind `provider`, if it is known
    license: str | None = None
    max_age_days: int | None = None
    last_checked: date | None = None  # the user's word: it sets the age, and is no evidence
    noun_ref: str | None = None
    has_own_pages: bool = False  # the user has replaced its provider's page of notices
    used_in: tuple[Place, ...] = ()
    direct: bool = True
    development: bool = False
    via: tuple[str, ...] = ()  # the ids on a shortest path from a direct pin down to its parent
    locks: tuple[Lock, ...] = ()
    repository_url: str | None = None  # a chart's, or an image's registry if not Docker Hub
    digest: str | None = None  # an image's, which keeps its tag from moving
    channels: tuple[str, ...] = ()  # a conda package's, in the order in which they are searched
    uses: tuple[Use, ...] = ()
    from_manifest: bool = False
    source_url: str | None = None  # the index that a lockfile says it came from
    # Where its name may be sent: "index" is its own index alone. None: as its settings imply.
    reach: Literal["anywhere", "index", "nowhere"] | None = None

    @cached_property  # this and the type are asked for dozens of times
    def id(self) -> str:
        version = self.pinned_version
        if self.purl_type:
            at = f"@{quote(version, safe=':')}" if version else ""
            qualifiers = []
            if self.range:  # not after `@`, since Cargo's range `1.2.3` is not that version
                qualifiers.append(f"range={quote(self.range, safe='^*<>=!,|[]()')}")
            if self.managed:  # other POMs, or other overrides, may give another version
                qualifiers.append(f"managed={digest(self.managed)[:8]}")
            if self.repository_url:
                qualifiers.append(f"repository_url={quote(self.repository_url, safe=':')}")
            return self.identity + at + ("?" + "&".join(qualifiers) if qualifiers else "")
        # A model's id is often its own version.
        suffix = f"@{version}" if version and version != self.identity else ""
        return self.subject + suffix

    @property
    def subject(self) -> str:
        """Its id without the version."""
        if self.purl_type:
            return self.identity
        return f"{self.kind}:{self.provider + '/' if self.provider else ''}{self.identity}"

    @property
    def identities(self) -> tuple[str, ...]:
        """Its own, and the one that other files give the same runtime."""
        return next((each for each in _SAME_RUNTIME if self.identity in each), (self.identity,))

    @property
    def url(self) -> str | None:
        return self.identity if self.identity.startswith(("https://", "http://")) else None

    @property
    def pages(self) -> list[tuple[Role, Page]]:
        """Those that are read for a notice. The item's own page replaces its provider's."""
        if self.deprecation_page:
            return [("notices", Page(url=self.deprecation_page))]
        return self.served_by.pages(self.identity) if self.served_by else []

    @property
    def is_on_hub(self) -> bool:
        provider = "".join(filter(str.isalpha, self.provider or "")).lower()
        return self.purl_type == "huggingface" or provider in ("huggingface", "hf")

    @cached_property
    def purl_type(self) -> str | None:
        return self.identity[4:].partition("/")[0] if self.identity.startswith("pkg:") else None

    @property
    def name(self) -> str:
        """As its own ecosystem spells it."""
        return unquote(self.identity.partition("/")[2]) if self.purl_type else self.identity


def purl(purl_type: str, name: str) -> str:
    return f"pkg:{purl_type}/{quote(name, safe='/:')}"


def spelt(item_id: str) -> str:
    """An id as people read it: without a purl's percent signs. Commands take this spelling too."""
    return unquote(item_id) if item_id.startswith("pkg:") else item_id


@lru_cache(maxsize=1024)
def spellings(typed: str) -> tuple[str, ...]:
    """What an id that a user typed may stand for, in lower case and without percent signs."""
    plain = unquote(typed).replace(WORD_JOINER, "").strip().lower()
    name, at, version = plain.partition("?range=" if "?range=" in plain else "@")
    # PyPI takes `_` and `.` in a name for `-`, and our ids have only that.
    on_pypi = re.sub(r"[-_.]+", "-", name) + at + version
    return (plain, on_pypi) if name.startswith("pkg:pypi/") and on_pypi != plain else (plain,)
