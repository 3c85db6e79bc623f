"""What sets a module's variables: its callers, files of variables, and Terragrunt."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.syntax.located_hcl import Block, Expression, String, Template, parse_hcl
from fetcher.manifests.terraform_modules import Module, module_files, parsed_files

_UNIT = "terragrunt.hcl"
_KEY = re.compile(r"""(?<![\w-])([\w-]++)["']?[ \t]*+[=:]""")
_DATA_FILE = re.compile(r"(?<![\w.-])[\w.-]+\.(?:ya?ml|json)\b")


class Inputs(NamedTuple):
    """Of one variable."""

    callers: list[Block]  # a run comes through one of them; it need not set the variable
    files: list[Block]  # those of variables that set it
    is_always_set: bool  # by one of those, with no `-var-file`
    is_in_doubt: bool  # a file sets a variable of that name, perhaps for this module


def inputs_of(name: str, module: Module, project: Project) -> Inputs:
    by_owner = project.once(_files_that_set, name)
    files = by_owner.get(module.folder, [])
    is_always_set = any(_is_loaded(each, module) for each in files)
    calls = project.once(_calls).get(module.folder, [])
    terragrunt = project.once(_Terragrunt)
    # A file of variables outranks Terragrunt's inputs.
    units = [] if is_always_set else terragrunt.units.get(module.folder, [])
    may_be_set = None in by_owner or (not is_always_set and terragrunt.may_set(name, module))
    may_be_set = may_be_set or name in project.once(_keys_of_unparsed)
    return Inputs([*calls, *units], files, is_always_set, may_be_set and not calls)


def given(setter: Block, name: str) -> list[Expression]:
    """The variable's value in a caller or a file, if it has one."""
    if not setter.place.path.endswith((".hcl", ".json")):
        return [setter.get(name)] if name in setter.attributes else []
    table = setter.get("inputs")
    return [table[name]] if isinstance(table, dict) and name in table else []


def _calls(project: Project) -> dict[str, list[Block]]:
    """By folder, the `module` blocks that call it."""
    found: dict[str, list[Block]] = {}
    for folder in project.once(module_files):
        for call in project.once(Module, folder).blocks("module"):
            if isinstance(source := call.get("source"), String) and source.text.startswith("."):
                found.setdefault(_joined(folder, source.text), []).append(call)
    return found


def _joined(folder: str, path: str) -> str:
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def _files_that_set(name: str, project: Project) -> dict[str | None, list[Block]]:
    """By the nearest module, in the file's folder or above, that declares the variable."""
    found: dict[str | None, list[Block]] = {}
    modules = project.once(module_files)
    for file in (each for each in project.once(_files_of_variables) if given(each, name)):
        folders = [_joined("", str(each)) for each in PurePosixPath(file.place.path).parents]
        if folders[0] in modules:
            found.setdefault(folders[0], []).append(file)
        else:
            owners = (each for each in folders if project.once(Module, each).variable(name))
            found.setdefault(next(owners, None), []).append(file)
    return found


def _files_of_variables(project: Project) -> list[Block]:
    found = list(parsed_files((e for e in project.files if e.endswith(".tfvars")), project))
    for name, text in project.readable(e for e in project.files if e.endswith(".tfvars.json")):
        with suppress(InputError):  # a JSON object is an HCL expression too
            found.append(parse_hcl(f"inputs = {text}", name))
    return found


def _keys_of_unparsed(project: Project) -> set[str]:
    """No reader reports a file of variables that is broken, and the default must not stand in."""
    parsed = {each.place.path for each in project.once(_files_of_variables)}
    names = {each for each in project.files if each.endswith((".tfvars", ".tfvars.json"))}
    return {key for name in names - parsed for key in _keys(name, project)}


def _is_loaded(file: Block, module: Module) -> bool:
    folder, name = posixpath.split(file.place.path.removesuffix(".json"))
    return folder == module.folder and (name == "terraform.tfvars" or name.endswith(".auto.tfvars"))


class _Terragrunt:
    """A unit with a literal path and a plain table of inputs is a caller. The rest raise doubts."""

    def __init__(self, project: Project) -> None:
        self.units: dict[str, list[Block]] = {}
        self._doubts: dict[str, set[str]] = {}  # by key, the sources of the files that have it
        names = [e for e in project.files if re.fullmatch(r"[^.]+\.hcl", posixpath.basename(e))]
        is_used = any(posixpath.basename(each) == _UNIT for each in names)
        names = names if is_used else []
        files = list(parsed_files(names, project))
        for broken in set(names) - {each.place.path for each in files}:
            for key in _keys(broken, project):
                self._doubts.setdefault(key, set()).add("*")
        for file in files:
            folder, name = posixpath.split(file.place.path)
            source = _source(file)
            path = _joined(folder, source) if source.startswith(".") else None
            if name == _UNIT and path is not None and path in project.once(module_files):
                if "inputs" not in file.attributes or isinstance(file.get("inputs"), dict):
                    self.units.setdefault(path, []).append(file)
                    continue
                source = f"/{path}"
            for key in _keys(file.place.path, project):
                self._doubts.setdefault(key, set()).add(source)

    def may_set(self, name: str, module: Module) -> bool:
        """A source that names other folders rules it out."""
        last = posixpath.basename(module.folder)
        paths = (each.partition("?")[0] for each in self._doubts.get(name, ()))
        return any(last in each or not re.search(r"/\w", each) for each in paths)


def _source(file: Block) -> str:
    """Of a computed one, only its literal end, after a `*`."""
    for block in (each for each in file.blocks("terraform") if "source" in each.attributes):
        match block.get("source"):
            case String(text):
                return text
            case Template([*_, String(text)]):
                return f"*{text}"
        return "*"
    return "."


def _keys(name: str, project: Project) -> Iterator[str]:
    """All that the file has, and those of the YAML and JSON files that it names."""
    for _, text in project.readable([name]):
        yield from _KEY.findall(text)
        for data_file in set(_DATA_FILE.findall(text)):
            yield from project.once(_keys_of_data, data_file)


def _keys_of_data(name: str, project: Project) -> set[str]:
    return {key for _, text in project.texts(name) for key in _KEY.findall(text)}
