"""The strings that an expression may give, through locals, variables and the modules' callers."""

import posixpath
from contextlib import suppress
from functools import cached_property
from itertools import product

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.syntax import located_hcl as hcl
from fetcher.manifests.syntax.located_hcl import Block, Expression, String

# Each possible value. None is one that the files do not hold; an empty list is null or absent.
Values = list[String | None]
Keys = tuple[str, ...]  # the way into an object

_EACH = "*"  # the key that stands for every one
_MOST_STRINGS = 64
_GIVE_AN_ARGUMENT = ("try", "coalesce", "toset", "tomap", "tostring", "abspath")


def parsed(name: str, project: Project) -> Block:
    return hcl.parse_hcl(project.read(project.root / name)[1], name)


class Module:
    """A folder of Terraform files. One that is broken is reported by its own reader."""

    def __init__(self, folder: str, project: Project) -> None:
        self.folder, self._project = folder, project

    def files(self, *endings: str) -> list[Block]:
        found = []
        for name in self._project.once(_by_folder).get(self.folder, ()):
            if name.endswith(endings):
                with suppress(InputError):
                    found.append(self._project.once(parsed, name))
        return found

    def blocks(self, block_type: str) -> list[Block]:
        return [block for file in self._configuration for block in file.blocks(block_type)]

    @cached_property
    def _configuration(self) -> list[Block]:
        return self.files(".tf", ".tofu")


def module_of(block: Block, project: Project) -> Module:
    return project.once(Module, posixpath.dirname(block.place.path))


def _by_folder(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in project.files:
        if name.endswith((".tf", ".tofu", ".tfvars")):
            found.setdefault(posixpath.dirname(name), []).append(name)
    return found


def _calls(project: Project) -> dict[str, list[Block]]:
    """By folder, the `module` blocks that call it."""
    found: dict[str, list[Block]] = {}
    for folder in project.once(_by_folder):
        for call in project.once(Module, folder).blocks("module"):
            if isinstance(source := call.get("source"), String) and source.text.startswith("."):
                called = posixpath.normpath(posixpath.join(folder, source.text))
                found.setdefault("" if called == "." else called, []).append(call)
    return found


def callers_of(module: Module, project: Project) -> list[Block]:
    return project.once(_calls).get(module.folder, [])


def values_of(expression: Expression, block: Block, project: Project) -> Values:
    """`block` is the one that holds the expression."""
    try:
        return list(dict.fromkeys(Evaluation(project).values(expression, (), block)))
    except RecursionError:  # it refers to itself, or takes too many steps
        return [None]


class Evaluation:
    most_steps = 5000

    def __init__(self, project: Project) -> None:
        self._project, self.steps = project, 0

    def values(self, expression: Expression, keys: Keys, block: Block) -> Values:
        self.steps += 1
        if self.steps > self.most_steps:
            raise RecursionError
        match expression, keys:
            case String() as string, ():
                return [string]
            case hcl.Name("null"), _:
                return []
            case hcl.Name("var"), (name, *rest):
                return self._variable(name, tuple(rest), module_of(block, self._project))
            case hcl.Name("local"), (name, *rest):
                blocks = module_of(block, self._project).blocks("locals")
                holder = next((each for each in blocks if name in each.attributes), None)
                return self._attribute(holder, name, tuple(rest)) if holder else [None]
            case hcl.Name("path"), ("module" | "root" | "cwd",):
                return [String(".", block.place)]
            case hcl.Name("each"), ("value", *rest):
                return self.values(block.get("for_each"), (_EACH, *rest), block)
            case hcl.Index(of, key), _:
                return self._indexed(of, key, keys, block)
            case dict() as table, (name, *rest):
                chosen = (value for key, value in table.items() if name in (key, _EACH))
                return [each for value in chosen for each in self.values(value, (*rest,), block)]
            case hcl.Template([only]), _:
                return self.values(only, keys, block)
            case hcl.Template() as template, ():
                return self._filled(template, block)
            case hcl.Call() as call, _:
                return self._called(call, keys, block)
        return [None]

    def _attribute(self, block: Block, name: str, keys: Keys) -> Values:
        return self.values(block.get(name), keys, block) if name in block.attributes else []

    def _indexed(self, of: Expression, key: Expression, keys: Keys, block: Block) -> Values:
        found: Values = []
        for name in self.values(key, (), block):
            found += self.values(of, (name.text, *keys), block) if name else [None]
        return found

    def _filled(self, template: hcl.Template, block: Block) -> Values:
        found: Values = []
        for parts in product(*(self.values(part, (), block) for part in template.parts)):
            if len(found) == _MOST_STRINGS:
                return [None]
            text = "".join(part.text for part in parts if part)
            found.append(String(text, template.place) if all(parts) and len(text) < 999 else None)
        return found

    def _called(self, call: hcl.Call, keys: Keys, block: Block) -> Values:
        def first(arguments: list[Expression]) -> Values:
            return next(filter(None, (self.values(each, keys, block) for each in arguments)), [])

        match call:
            case hcl.Call("?", [condition, yes, no]):
                known = {each and each.text for each in self.values(condition, (), block)}
                taken = [yes] * (known != {"false"}) + [no] * (known != {"true"})
                return [value for each in taken for value in self.values(each, keys, block)]
            case hcl.Call("merge", arguments) if keys[:1] == (_EACH,):
                return [value for each in arguments for value in self.values(each, keys, block)]
            case hcl.Call("merge", arguments):
                return first(arguments[::-1])
            case hcl.Call(name, arguments) if name in _GIVE_AN_ARGUMENT:
                return first(arguments)
            case hcl.Call("lookup", [table, key, *default]):
                return first([hcl.Index(table, key), *default])
        return [None]

    def _variable(self, name: str, keys: Keys, module: Module) -> Values:
        variable = next((each for each in module.blocks("variable") if each.labels == [name]), None)
        if not variable:
            return [None]
        default = self._attribute(variable, "default", keys)
        of_type = self._optional(variable.get("type"), keys, variable)
        always = [each for each in module.files(".tfvars") if _is_loaded(each, name)]
        callers = self._callers(module)
        setters = [*callers, *(e for e in module.files(".tfvars") if name in e.attributes)]
        found: Values = []
        for setter in setters:
            given = self._attribute(setter, name, keys) if name in setter.attributes else default
            found += given or of_type
        if not (callers or always):
            is_required = "default" not in variable.attributes
            found += default or of_type or [None] * (is_required and not found)
        # A default that is always overridden raises no alarm of its own.
        in_use = {each.text for each in found if each}
        return found + [each for each in (*default, *of_type) if each and each.text in in_use]

    def _callers(self, module: Module) -> list[Block]:
        return callers_of(module, self._project)

    def _optional(self, declared: Expression, keys: Keys, block: Block) -> Values:
        """The default that a type gives, as in `object({runtime = optional(string, "…")})`."""
        match declared, keys:
            case hcl.Call("optional", [inner, *default]), _:
                given = self.values(default[0], keys, block) if default else []
                return given or self._optional(inner, keys, block)
            case hcl.Call("object", [dict() as fields]), (name, *rest):
                return self._optional(fields.get(name), (*rest,), block)
            case hcl.Call("map" | "list" | "set", [inner]), (_, *rest):
                return self._optional(inner, (*rest,), block)
        return []


def _is_loaded(file: Block, variable: str) -> bool:
    """Whether it sets the variable in every run, with no `-var-file`."""
    is_automatic = f"/{file.place.path}".endswith(("/terraform.tfvars", ".auto.tfvars"))
    return is_automatic and variable in file.attributes
