"""Terraform's files: providers, modules, charts and Lambda runtimes, and the providers' lock."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qs

from msgspec.structs import replace

from fetcher.base.errors import FileError
from fetcher.base.validation import printable
from fetcher.ecosystems.terraform import constraints, helm_releases
from fetcher.manifests import hosted
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_PATH, NOT_PINNED, UNRESOLVED, Found, item_of, skip
from fetcher.manifests.pins import repository, runtime
from fetcher.manifests.privacy import needs_a_login
from fetcher.manifests.syntax.located_hcl import Block, Expression, String, parse_hcl
from fetcher.manifests.terraform_modules import blocks_in, is_replaced, module_of, parsed
from fetcher.manifests.terraform_values import values_of
from policies.items.coverage import Reason
from policies.items.item import Item, Place

_LOCK = ".terraform.lock.hcl"
_HOSTS = {"registry.terraform.io": "terraform", "registry.opentofu.org": "opentofu"}
# A provider with no `source` is HashiCorp's. Before 0.13 it could be anyone's, or a private one.
_HASHICORPS = frozenset(
    {"archive", "aws", "awscc", "azuread", "azurerm", "azurestack", "boundary", "cloudinit"}
    | {"consul", "dns", "external", "google", "google-beta", "hcp", "helm", "http", "kubernetes"}
    | {"local", "nomad", "null", "random", "template", "tfe", "time", "tls", "vault"}
)
_IN_A_REGISTRY = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+(?::\d+)?/)?[\w-]+/[\w-]+/[\w-]+")
_ON_A_FORGE = re.compile(r"((?:github\.com|bitbucket\.org)/[^/]+/[^/]+)(/.*)?")
_SOURCE = re.compile(r"(?P<address>(?:[\w:+]*://)?.*?)(?://(?P<inside>[^?]*))?(?:\?(?P<query>.*))?")
_ONE_LINE = re.compile(r"\s*~>\s*(\d+\.\d+)\.\d+\s*")

_NO_SOURCE = Reason("unresolved", "a provider with no `source`")
_ARCHIVE = Reason("unresolved", "comes from an address that lists no versions")
_NEEDS_A_LOGIN = Reason("private", "its address holds a login")


def read_lock(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    for provider in parse_hcl(text, name).blocks("provider"):
        version = provider.get("version")
        if not (provider.labels and isinstance(version, String)):
            raise FileError(provider.place, "a provider has no version; run `terraform init`")
        yield _package(provider.labels[0], version.text, provider.place, "terraform", project)


def read(path: Path, project: Project) -> Iterator[Found]:
    file = project.once(parsed, project.name_of(path))
    project.opened.add(file.place.path)
    tool = "opentofu" if path.suffix == ".tofu" else project.once(_tool_in, path.parent)
    yield from _providers(file, tool, project)
    every = module_of(file, project).blocks("terraform")
    for settings in file.blocks("terraform"):
        if is_replaced("required_version", settings, every):
            continue
        # Any wider constraint says what works, and not what is used.
        if isinstance(wanted := settings.get("required_version"), String):
            line = _ONE_LINE.fullmatch(wanted.text)
            if version := line[1] if line else constraints.exact(wanted.text):
                yield runtime(tool, version, wanted.place)
    for call in blocks_in(file, "module", project):
        yield from _module(call, tool, project)
    for resource in blocks_in(file, "resource", project):
        if resource.labels[:1] in (["aws_lambda_function"], ["awscc_lambda_function"]):
            yield from _runtimes(resource, "runtime", project)
    yield from helm_releases.read(file, project)


def read_terragrunt(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    for block in parse_hcl(text, name).blocks("terraform"):
        if isinstance(source := block.get("source"), String):
            yield _source(source.text, "", source.place, "terraform", project)
        elif "source" in block.attributes:
            yield skip("the module's source", UNRESOLVED, block.place_of("source"))


def _tool_in(folder: Path, project: Project) -> str:
    """The nearest lock file shows whose registry an address without a host means."""
    locks = (project.name_of(each / _LOCK) for each in (folder, *folder.parents))
    for _, text in project.readable(lock for lock in locks if not lock.startswith("../")):
        return "opentofu" if '"registry.opentofu.org/' in text else "terraform"
    return "terraform"


def _providers(file: Block, tool: str, project: Project) -> Iterator[Found]:
    def provider(name: str, entry: Expression, block: Block, place: Place) -> Iterator[Found]:
        fields = entry if isinstance(entry, dict) else {"version": entry} if entry else {}
        implied = f"hashicorp/{name}" if name in _HASHICORPS else None
        source = given.text if isinstance(given := fields.get("source"), String) else implied
        if name == "terraform" or (source or "").startswith("terraform.io/builtin/"):
            return
        if not source:
            yield skip(name, _NO_SOURCE, place)
            return
        source = source if "/" in source else f"hashicorp/{source}"
        for version in values_of(fields.get("version", String("", place)), block, project):
            yield _package(source, version and version.text, place, tool, project)

    tables = _requirements(module_of(file, project).blocks("terraform"))
    for table in _requirements(file.blocks("terraform")):
        for name in (each for each in table.attributes if not is_replaced(each, table, tables)):
            yield from provider(name, table.get(name), table, table.place_of(name))
    for block in blocks_in(file, "provider", project):
        for name in block.labels[:1]:
            if not any(name in table.attributes for table in tables):
                at = block.place_of("version")
                place = block.place if at.path == block.place.path else at
                yield from provider(name, block.get("version"), block, place)


def _requirements(settings: list[Block]) -> list[Block]:
    return [table for each in settings for table in each.blocks("required_providers")]


def _module(call: Block, tool: str, project: Project) -> Iterator[Found]:
    if "source" not in call.attributes:  # it overrides a block that is not read
        return
    place = call.place_of("version" if "version" in call.attributes else "source")
    wanted = call.get("version") if "version" in call.attributes else String("", place)
    for source in values_of(call.get("source"), call, project):
        if not source:
            yield skip(f"module {' '.join(call.labels)}", UNRESOLVED, place)
            continue
        for version in values_of(wanted, call, project):
            yield _source(source.text, version and version.text, place, tool, project)
        # A local module's own resources lead back here. Other clouds have a `runtime` too.
        if not source.text.startswith(".") and re.search("lambda|aws", source.text.lower()):
            for argument in ("runtime", "lambda_runtime"):
                yield from _runtimes(call, argument, project)


def _source(source: str, version: str | None, place: Place, tool: str, project: Project) -> Found:
    parts = _SOURCE.fullmatch(source)
    if not parts or source.startswith((".", "/", "git::file:")):
        return skip(source, FROM_PATH, place)
    address, inside, query = parts["address"], parts["inside"] or "", parse_qs(parts["query"])
    if address.startswith("tfr://"):  # Terragrunt's spelling
        named = source.removeprefix("tfr://").removeprefix("/").partition("?")[0]
        return _package(
            named.split("//")[0], query.get("version", [""])[0], place, tool, project, parts=3
        )
    if forge := _ON_A_FORGE.fullmatch(address.removeprefix("git::")):
        address, inside = f"git::https://{forge[1]}", forge[2] or inside
    if _IN_A_REGISTRY.fullmatch(address):
        return _package(address, version, place, tool, project, parts=3)
    if not address.startswith(("git::", "git@")):
        return skip(address, _ARCHIVE, place)
    url = address.removeprefix("git::")
    found = skip(url, NOT_PINNED, place)
    pin = repository(url, query.get("ref", [""])[0], place, inside)
    item = item_of(pin)
    has_a_login = re.match("https?://[^/]*@", url)
    if item and (has_a_login or pin is not item):  # with no `ref` too
        project.private_names[item.identity] = needs_a_login(item)
    if has_a_login:
        is_pinned = "ref" in query and isinstance(pin, Item)
        return replace(found, why=_NEEDS_A_LOGIN, item=item if is_pinned else None)
    return pin if "ref" in query else found


def _package(
    address: str, wanted: str | None, place: Place, tool: str, project: Project, parts: int = 2
) -> Found:
    host, _, name = address.lower().partition("/")
    if not re.search("[.:]", host) and address.count("/") < parts:
        host, name = "", address
    tool = _HOSTS.get(host, tool)
    reason = project.indexes[tool].skip_reason(f"https://{host}") if host else None
    folder = (project.root / place.path).parent
    reason = reason or project.installer(tool).default_skip_reason(name, folder)
    if wanted is None:
        return project.pin(tool, name, None, place, reason or UNRESOLVED)
    if version := constraints.exact(wanted):
        return project.pin(tool, name, version, place, reason)
    return project.ranged(tool, name, wanted, place, reason)


def _runtimes(block: Block, argument: str, project: Project) -> Iterator[Found]:
    if argument in block.attributes:
        for value in values_of(block.get(argument), block, project):
            if value is None:
                name = f"the runtime of {'.'.join(block.labels)}"
                yield skip(name, UNRESOLVED, block.place_of(argument))
            elif value.text:
                place = Place(printable(value.place.path), value.place.line)
                yield hosted.lambda_runtime(value.text, place)
