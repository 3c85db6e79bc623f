"""The charts that the Helm provider installs or renders."""

import posixpath
import re
from collections.abc import Iterator
from itertools import product

from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_PATH, UNRESOLVED, Found, skip
from fetcher.manifests.kubernetes import charts
from fetcher.manifests.kubernetes.terraform_releases import releases_in
from fetcher.manifests.syntax.located_hcl import Block
from fetcher.manifests.terraform_instances import instances
from policies.items.coverage import Reason
from policies.items.item import Place

_ARGUMENTS = ("chart", "repository", "version")
_PATH = re.compile(r"[./~]|[A-Za-z]:[\\/]|file:")
_ARCHIVE = Reason("unresolved", "an archive, whose address lists no versions")
_BY_DIGEST = Reason("unresolved", "pinned by a digest, which names no version")


def read(file: Block, project: Project) -> Iterator[Found]:
    for block in releases_in(file, project):
        if "chart" not in block.attributes:  # it overrides a block that is not read
            continue
        place = block.place_of("version" if "version" in block.attributes else "chart")
        label = ".".join(block.labels)
        for instance in instances(block, _ARGUMENTS, project):
            # No version at all allows any, so beside a written one it would only look fine.
            instance["version"] = [each for each in instance["version"] if each != ""] or [""]
            # Where two arguments vary, a guess could send one repository's name to another.
            is_clear = sum(len(texts) > 1 for texts in instance.values()) < 2
            known = (each if is_clear or not each[1:] else [None] for each in instance.values())
            for name, repository, version in product(*known):
                if name:
                    yield _chart(name, repository, version, place, project)
                else:
                    yield skip(f"the chart of {label}", UNRESOLVED, place)


def _chart(
    name: str, repository: str | None, version: str | None, place: Place, project: Project
) -> Found:
    whole = name if "://" in name or not repository else f"{repository.rstrip('/')}/{name}"
    if _PATH.match(name) or _PATH.match(whole):
        return skip(name, FROM_PATH, place)
    if re.match("oci://[^/]+/+[^/]", whole):
        return _in_a_registry(whole, version, place, project)
    if "://" in name:
        return skip(charts.origin(name), _ARCHIVE, place)
    if repository is not None and "://" not in repository:
        is_here = _is_a_path(whole, project)
        return skip(name, FROM_PATH if is_here else charts.ALIAS, place)
    if repository is None or version is None:
        return skip(name, UNRESOLVED, place)
    return charts.chart(name, version, repository, place, project)


def _in_a_registry(address: str, version: str | None, place: Place, project: Project) -> Found:
    repository, _, last = address.rstrip("/").rpartition("/")
    tagged, _, digest = last.partition("@")
    name, _, tag = tagged.partition(":")
    wanted = tag.replace("_", "+") or version  # a tag cannot hold a `+`
    if wanted is None or (digest and not wanted):
        return skip(name, _BY_DIGEST if digest else UNRESOLVED, place)
    return charts.chart(name, wanted, repository, place, project)


def _is_a_path(path: str, project: Project) -> bool:
    """A path starts where Terraform is run, which may be any folder that calls the module."""
    ending = f"/{posixpath.normpath(path)}"
    is_a_chart = any(e.as_posix().endswith(ending) for e in project.once(charts.chart_folders))
    return is_a_chart or path.endswith((".tgz", ".tar.gz"))
