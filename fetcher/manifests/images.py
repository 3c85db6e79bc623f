"""Which images are not looked up: the project's own, and those on a private registry."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from fetcher.base.lazy import lazy_imports
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, full_name, skipped
from fetcher.manifests.privacy import is_private_registry
from fetcher.manifests.walk import repository_of
from policies.items.coverage import Reason, Skipped
from policies.items.item import Item

with lazy_imports():
    from fetcher.manifests import image_builds

BUILT_HERE = Reason("own", "an image that is built here")
_DOCKERFILE = re.compile(r"(?i)(?:docker|container)file[^/]*$")
_PLAIN_FOLDERS = ("src", "main", "docker", "build")  # which do not name what they hold
_ON_A_FORGE = r"(?:github\.com|gitlab\.com|bitbucket\.org)[:/]([\w.-]+/[\w.-]+)"
_NAMES_ITSELF = {
    "go.mod": rf"(?m)^module\s+{_ON_A_FORGE}",
    "package.json": rf'"repository"\s*:\s*(?:\{{[^}}]*?)?"[^"]*?{_ON_A_FORGE}',
    "pyproject.toml": rf"(?im)^(?:repository|source)\s*=.*?{_ON_A_FORGE}",
    "Cargo.toml": rf"(?m)^repository\s*=.*?{_ON_A_FORGE}",
}


class Images:
    """What one file shows of an image holds for it in every file."""

    def __init__(self, project: Project, found: Iterable[Found]) -> None:
        self._project = project
        self._built: list[Item] = []
        self._used: list[Item] = []
        self._bases: dict[str, bool] = {}  # a last name in a Dockerfile -> if it has a version
        self._on_any_base: set[str] = set()  # Dockerfiles that are told their base by an argument
        for each in found:
            if isinstance(each, Item) and each.purl_type == "docker":
                self._used.append(each)
            if isinstance(each, Skipped) and each.why == BUILT_HERE and each.item:
                self._built.append(each.item)
            elif _DOCKERFILE.search(each.used_in[0].path):
                name = _last_name(each.name)
                has_version = isinstance(each, Skipped) or _has_version(each)
                self._bases[name] = self._bases.get(name, False) or has_version
                if name.startswith("$"):
                    self._on_any_base.add(each.used_in[0].path)

    def settled(self, found: Found) -> Found:
        if not (isinstance(found, Item) and found.purl_type == "docker"):
            return found
        if self._is_published(found) or self._is_built(found) or self._has_its_source(found):
            return skipped(found, BUILT_HERE)
        registry = found.repository_url or ""
        mirrored = {url.rstrip("/") for url in self._project.settings.mirrors}
        if is_private_registry(registry) and f"https://{registry}" not in mirrored:
            return skipped(found, Reason("private", "on a private registry"))
        return found

    def _is_published(self, image: Item) -> bool:
        if _may_be_official(image):
            return False
        is_named_after_it = any(f"{image.name}/".startswith(f"{e}/") for e in self._own_names)
        return is_named_after_it or any(_is_same(image, each) for each in self._builds.pushed)

    def _is_built(self, image: Item) -> bool:
        """A local build may take the name of the image that it starts from, or of an official."""
        if self._bases.get(_last_name(image.name)):
            return False
        tags = {e.pinned_version for e in (*self._built, *self._builds.built) if _is_same(image, e)}
        if _may_be_official(image) and _has_version(image):
            return image.pinned_version in tags
        return bool(tags)

    def _has_its_source(self, image: Item) -> bool:
        """It is named after a folder that is built into an image, and its owner may be ours."""
        if not self._is_named_after_a_folder(image):
            return False
        is_ownerless = _may_be_official(image) or _last_name(image.name) in self._builds.last_names
        owners = self._owners
        return is_ownerless or _owner(image) in owners or image.name.partition("/")[0] in owners

    def _is_named_after_a_folder(self, image: Item) -> bool:
        name = _last_name(image.name)
        if name in self._bases or (_may_be_official(image) and _has_version(image)):
            return False
        return name in self._built_folders

    @cached_property
    def _owners(self) -> set[str]:
        """One image may share a folder's name by chance, but hardly two of one owner's."""
        alike = {(_owner(e), e.name) for e in self._used if self._is_named_after_a_folder(e)}
        counts = Counter(owner for owner, _ in alike)
        return {
            *(owner for owner, count in counts.items() if count > 1),
            *map(_owner, (*self._built, *self._builds.built)),
            *(name.partition("/")[0] for name in self._own_names),
        }

    @cached_property
    def _builds(self) -> "image_builds.Builds":
        return image_builds.read(self._project)

    @cached_property
    def _built_folders(self) -> set[str]:
        files = self._project.files
        of_the_top = {self._project.root.name.lower(), *map(_last_name, self._own_names)}
        names: set[str] = set()
        for path in set(filter(_DOCKERFILE.search, files)) - self._on_any_base:
            above = [each for each in path.lower().split("/")[:-1] if each not in _PLAIN_FOLDERS]
            names.update(above[-1:] or of_the_top)
        folders = {part for each in files for part in each.lower().split("/")[:-1]}
        return names | ((folders | of_the_top) & self._builds.last_names)

    @cached_property
    def _own_names(self) -> set[str]:
        """The repository's `owner/name`, from its origin or its manifests."""
        at_the_top = self._project.readable(set(_NAMES_ITSELF) & set(self._project.files))
        found = [re.search(_NAMES_ITSELF[name], text) for name, text in at_the_top]
        if top := repository_of(self._project.root):
            with suppress(OSError):
                config = (top / ".git" / "config").read_text(errors="replace")
                found.append(re.search(rf'\[remote "origin"][^[]*?{_ON_A_FORGE}', config))
        return {each[1].lower().removesuffix(".git") for each in found if each}


def _is_same(one: Item, other: Item) -> bool:
    return (one.identity, one.repository_url) == (other.identity, other.repository_url)


def _owner(image: Item) -> str:
    return full_name(image).rpartition("/")[0]


def _may_be_official(image: Item) -> bool:
    return image.name.startswith("library/")


def _has_version(image: Item) -> bool:
    return any(map(str.isdigit, image.pinned_version or ""))


def _last_name(reference: str) -> str:
    return re.split("[:@]", reference.rpartition("/")[2])[0]
