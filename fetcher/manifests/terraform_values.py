"""The strings that an expression may give, through locals, variables and the modules' callers."""

from itertools import product

from fetcher.manifests.base import Project
from fetcher.manifests.syntax import located_hcl as hcl
from fetcher.manifests.syntax.located_hcl import Block, Expression, String
from fetcher.manifests.terraform_inputs import given, inputs_of
from fetcher.manifests.terraform_modules import Module, is_replaced, module_of

# Each possible value. None is one that the files do not hold; an empty list is null or absent.
Values = list[String | None]
Keys = tuple[str, ...]  # the way into an object

_EACH = "*"  # the key that stands for every one
_MOST_STRINGS = 64
_GIVE_AN_ARGUMENT = ("try", "coalesce", "toset", "tomap", "tostring", "abspath")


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
                return self._variable(name, tuple(rest), block)
            case hcl.Name("local"), (name, *rest):
                blocks = module_of(block, self._project).blocks("locals")
                holders = (each for each in blocks if name in each.attributes)
                holder = next((e for e in holders if not is_replaced(name, e, blocks)), None)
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
            case hcl.Call("coalesce", arguments) if not keys:
                return self._coalesced(arguments, block)
            case hcl.Call(name, arguments) if name in _GIVE_AN_ARGUMENT:
                return first(arguments)
            case hcl.Call("lookup", [table, key, *default]):
                return first([hcl.Index(table, key), *default])
        return [None]

    def _coalesced(self, arguments: list[Expression], block: Block) -> Values:
        """An argument that may be empty or null leaves the next one in play."""
        found: Values = []
        for argument in arguments:
            match argument:
                case hcl.Index(hcl.Name("var"), String(name, place)):
                    values = self._variable(name, (), block, null=[String("", place)])
                case _:
                    values = self.values(argument, (), block)
            kept = [each for each in values if each is None or each.text]
            found += kept
            if kept and kept == values:
                break
        return found

    def _variable(self, name: str, keys: Keys, block: Block, null: Values | None = None) -> Values:
        module = module_of(block, self._project)
        if not (variable := module.variable(name)):
            return [None]
        inputs = self._project.once(inputs_of, name, module)
        default = [None] if inputs.is_in_doubt else self._attribute(variable, "default", keys)
        of_type = self._optional(variable.get("type"), keys, variable)
        is_required = "default" not in variable.attributes
        fallback = of_type or null or []
        found: Values = [None] * inputs.is_in_doubt
        for setter in (*self._callers(module, inputs.callers), *inputs.files):
            if written := given(setter, name):
                found += self.values(written[0], keys, setter) or fallback
            else:
                found += (of_type or [None]) if is_required else (default or fallback)
        if not (inputs.callers or inputs.is_always_set):
            found += (of_type or [None] * (not found)) if is_required else (default or fallback)
        # A default that is always overridden raises no alarm of its own.
        in_use = {each.text for each in found if each}
        return found + [each for each in (*default, *of_type) if each and each.text in in_use]

    def _callers(self, module: Module, callers: list[Block]) -> list[Block]:
        """Those whose values count."""
        return callers

    def _optional(self, declared: Expression, keys: Keys, block: Block) -> Values:
        """The default that a type gives, as in `object({runtime = optional(string, "…")})`."""
        match declared, keys:
            case hcl.Call("optional", [inner, *default]), _:
                own = self.values(default[0], keys, block) if default else []
                return own or self._optional(inner, keys, block)
            case hcl.Call("object", [dict() as fields]), (name, *rest):
                return self._optional(fields.get(name), (*rest,), block)
            case hcl.Call("map" | "list" | "set", [inner]), (_, *rest):
                return self._optional(inner, (*rest,), block)
        return []
