"""A folder of Terraform files as one whole, with its override files applied."""

import posixpath
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.syntax.located_hcl import Block, Expression, String, parse_hcl
from policies.items.item import Place


def parsed(name: str, project: Project) -> Block:
    return parse_hcl(project.read(project.root / name)[1], name)


def parsed_files(names: Iterable[str], project: Project) -> Iterator[Block]:
    """Those that are broken are left out."""
    for name in names:
        with suppress(InputError):
            yield project.once(parsed, name)


class Module:
    def __init__(self, folder: str, project: Project) -> None:
        self.folder = folder
        self._files = list(parsed_files(project.once(module_files).get(folder, ()), project))
        self._overrides = list(filter(_is_an_override, self._files))
        self._blocks: dict[str, list[Block]] = {}

    def blocks(self, block_type: str) -> list[Block]:
        if block_type not in self._blocks:
            found = [block for file in self._files for block in self.blocks_in(file, block_type)]
            self._blocks[block_type] = found
        return self._blocks[block_type]

    def blocks_in(self, file: Block, block_type: str) -> list[Block]:
        """A block of an override file counts as a part of the one that it changes."""
        if not self._overrides or block_type in ("locals", "terraform"):
            return file.blocks(block_type)
        found: list[Block] = []
        for block in file.blocks(block_type):
            first, *later = self._namesakes.get(_identity(block), [block])
            if block is first or not _is_an_override(block):
                found.append(_Overridden(block, *filter(_is_an_override, later)))
        return found

    def variable(self, name: str) -> Block | None:
        return self._variables.get(name)

    @cached_property
    def _variables(self) -> dict[str, Block]:
        return {name: each for each in self.blocks("variable") for name in each.labels}

    @cached_property
    def _namesakes(self) -> dict[Hashable, list[Block]]:
        found: dict[Hashable, list[Block]] = {}
        for file in sorted(self._files, key=_is_an_override):
            for block_type in ("resource", "data", "module", "provider", "variable"):
                for block in file.blocks(block_type):
                    found.setdefault(_identity(block), []).append(block)
        return found


class _Overridden(Block):
    """The last layer that has an argument decides it. Inner blocks only add up."""

    def __init__(self, *layers: Block) -> None:
        self._layers = layers
        self.place, self.type, self.labels = layers[0].place, layers[0].type, layers[0].labels
        self.attributes = {k: v for each in layers for k, v in each.attributes.items()}

    def blocks(self, block_type: str) -> list[Block]:
        return [block for each in self._layers for block in each.blocks(block_type)]

    def get(self, name: str) -> Expression:
        return self._holder(name).get(name)

    def place_of(self, name: str) -> Place:
        return self._holder(name).place_of(name)

    def _holder(self, name: str) -> Block:
        return next((e for e in reversed(self._layers) if name in e.attributes), self._layers[0])


def is_replaced(name: str, block: Block, peers: list[Block]) -> bool:
    """For an argument of the blocks that have no label, such as `locals`."""
    own = (_is_an_override(block), block.place.path)
    return any(
        name in each.attributes and _is_an_override(each) and (True, each.place.path) > own
        for each in peers
    )


def _is_an_override(block: Block) -> bool:
    stem = block.place.path.rpartition(".")[0]
    return f"/{stem}".endswith(("/override", "_override"))


def _identity(block: Block) -> Hashable:
    alias = block.get("alias") if block.type == "provider" else None
    return block.type, *block.labels, isinstance(alias, String) and alias.text


def module_of(block: Block, project: Project) -> Module:
    path = block.place.path  # Terragrunt's files see no module's locals
    return project.once(Module, path if path.endswith(".hcl") else posixpath.dirname(path))


def blocks_in(file: Block, block_type: str, project: Project) -> list[Block]:
    return module_of(file, project).blocks_in(file, block_type)


def module_files(project: Project) -> dict[str, list[str]]:
    """By folder."""
    found: dict[str, list[str]] = {}
    for name in project.files:
        if name.endswith((".tf", ".tofu")):
            found.setdefault(posixpath.dirname(name), []).append(name)
    return found
