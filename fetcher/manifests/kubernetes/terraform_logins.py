"""The chart repositories and registries that Terraform logs in to."""

import re
from collections.abc import Iterator
from contextlib import suppress

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.kubernetes.terraform_releases import releases_in
from fetcher.manifests.syntax.located_hcl import Block
from fetcher.manifests.terraform_instances import instances
from fetcher.manifests.terraform_modules import parsed
from fetcher.manifests.terraform_texts import Term, Texts

_CREDENTIALS = ("repository_username", "repository_password", "repository_key_file")
# All that it holds is public, and a login only lifts its rate limit.
_PUBLIC_ECR = ("public.ecr.aws/", "ecr-public.aws.com/")


def file_that_logs_in(repository: str, project: Project) -> str | None:
    location = _location(repository)
    logins = {} if location.startswith(_PUBLIC_ECR) else project.once(_logins)
    return next((file for start, file in logins.items() if location.startswith(start)), None)


def _logins(project: Project) -> dict[str, str]:
    """In any folder, since a module takes its provider from its caller."""
    found: dict[str, str] = {}
    names = (name for name in project.files if name.endswith((".tf", ".tofu")))
    for name in [name for name, text in project.readable(names) if "helm" in text]:
        with suppress(InputError):  # its own reader says what is wrong
            file = project.once(parsed, name)
            addresses = (*_of_releases(file, project), *_of_providers(file, project))
            found |= {_location(each): name for each in addresses}
    return found


def _of_releases(file: Block, project: Project) -> Iterator[str]:
    for block in releases_in(file, project):
        if given := [name for name in _CREDENTIALS if name in block.attributes]:
            for each in instances(block, ("repository", "chart", *given), project):
                if any(each[name] != [""] for name in given):
                    yield from filter(None, each["repository"])
                    whole = (chart for chart in each["chart"] if chart and "://" in chart)
                    yield from (chart.rstrip("/").rpartition("/")[0] for chart in whole)


def _of_providers(file: Block, project: Project) -> Iterator[str]:
    """Blocks up to version 2 of the provider, and a list from version 3. A login is for a host."""
    for provider in (each for each in file.blocks("provider") if each.labels == ["helm"]):
        sources = Texts(project)
        terms = [Term(provider.get("registries"), provider)]
        terms += (Term(each.get("url"), each) for each in provider.blocks("registry"))
        for dynamic in (each for each in provider.blocks("dynamic") if each.labels == ["registry"]):
            terms.append(Term(dynamic.get("for_each"), dynamic))
            terms += (Term(each.get("url"), each) for each in dynamic.blocks("content"))
        for term in terms:
            yield from (_location(text).partition("/")[0] for _, text in sources.leaves(term))


def _location(address: str) -> str:
    """With no scheme, and one name for Docker Hub."""
    bare = f"{address.strip().lower().rpartition('://')[2].rstrip('/')}/"
    return re.sub(r"^(?:registry-1|index)\.(?=docker\.io/)", "", bare)
