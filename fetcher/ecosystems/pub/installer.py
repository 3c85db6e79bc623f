"""The server that pub asks where a manifest names none, and the names that are the project's."""

import os
from functools import cached_property
from pathlib import Path

from fetcher.ecosystems.pub import pubspec
from fetcher.manifests import builds
from fetcher.manifests.base import Installer
from fetcher.manifests.found import first_reason
from fetcher.manifests.privacy import unproven
from policies.items.coverage import Reason
from policies.items.item import Item

_VARIABLE = "PUB_HOSTED_URL"


class PubInstaller(Installer):
    def own_name_reason(self, item: Item) -> Reason | None:
        is_own = item.name in self._marked_private
        return unproven("a project here that is marked private", item.identity) if is_own else None

    @cached_property
    def _marked_private(self) -> set[str]:
        return {
            each.name
            for each in self.project.once(pubspec.every).values()
            if each.publish_to and not self.index.is_public(each.publish_to)
        }

    def default_skip_reason(self, name: str, folder: Path) -> Reason | None:
        built = self.project.once(builds.assigned, (_VARIABLE,))
        servers = [(os.environ.get(_VARIABLE), _VARIABLE), *((e.value, e.file) for e in built)]
        # A secret's address cannot be declared, so only `public` can lift what it hides.
        return first_reason(
            self.index.skip_reason(url, named_by, url[0] == "$") for url, named_by in servers if url
        )
