"""The simple values of a Gradle script: strings, variables, `ext`, properties and catalogues."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fetcher.base.validation import limit_lines
from fetcher.ecosystems.maven import properties
from fetcher.ecosystems.maven.gradle_catalogue import Catalogue, Declared, accessor
from fetcher.ecosystems.maven.gradle_script import STRING, Script, split
from policies.items.item import Place

UNKNOWN = "${?}"  # stands in a text for each part that no file holds
_MOST_STEPS = 200
_LONGEST = 1000

_KEY = r"""["']([\w.-]+)["']"""
_OWNER = re.compile(r"^(?:(?:rootProject|project|parent|settings|gradle|ext|extra|properties)\.)+")
_BY_KEY = re.compile(
    rf"(?:\.?\b(?:property|findProperty|getProperty|gradleProperty|get)\({_KEY}\)|\[{_KEY}])"
)
_NO_CHANGE = re.compile(
    r"\.(?:get|toString|asProvider|trim)\(\)|\.(?:requiredVersion|orNull)\b|!!| as String\??"
)
_FINDER = re.compile(rf"[\w.()\"]*\.find(Library|Bundle|Version|Plugin)\({_KEY}\)")
_INSERTED = re.compile(r"\$\{((?:[^{}]|\{[^{}]*+\})*+)\}|\$([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)")
_ASSIGNED = re.compile(
    r"(?s)(?P<declares>(?:(?:private|internal|const|static|final|def|val|var|String) +)*+)"
    r"""(?P<name>[\w.]++(?:\[["'][\w.-]+["']])?)(?: *: *\w+\??)?"""
    r" *(?:\+?=(?![=~])\s*(?P<value>.+)|by extra\((?P<extra>.+)\))"
)
_SET = re.compile(rf"(?s)(?:[\w.]*\b(?:ext|extra)\.)?set\({_KEY}, *(.+)\)")
_MAP = re.compile(r"(?s)(?:\[|(?:mapOf|listOf|arrayOf|setOf)\()(.*)[\])]")
_PAIR = re.compile(r"""(?s)(["']?)([\w.-]+)\1\s*(?::|=(?!=)| to )\s*(.+)""")


class Variable(NamedTuple):
    expression: str
    place: Place


Variables = dict[str, list[Variable]]  # each name's assignments


def variables_of(script: Script) -> Variables:
    found: Variables = defaultdict(list)
    for statement in script.statements:
        place, within = Place(script.name, statement.line), statement.within
        in_ext = "ext" in within or "extra" in within
        if match := _SET.fullmatch(statement.text):
            name, value = match[1], match[2]
        elif match := _ASSIGNED.fullmatch(statement.text):
            name, value = _plain(match["name"]), match["value"] or match["extra"]
            # Any other assignment in a block configures something, as `version = …` in `pom` does.
            is_variable = match["declares"] or in_ext or name != match["name"] or name in found
            if not (is_variable or "." in name or within in ((), ("buildscript",))):
                continue
        else:
            continue
        objects = [word for before, word in zip(within, within[1:]) if before == "object"]  # noqa: B905, RUF007
        for key, variable in _members(name, Variable(value, place)):
            for depth in range(len(objects) + 1):
                found[".".join([*objects[depth:], key])].append(variable)
    return dict(found)


def _members(name: str, variable: Variable, depth: int = 3) -> Iterator[tuple[str, Variable]]:
    yield name, variable
    for part, breaks in elements(variable.expression) if depth else ():
        if pair := _PAIR.fullmatch(part):
            place = Place(variable.place.path, (variable.place.line or 1) + breaks)
            yield from _members(f"{name}.{pair[2]}", Variable(pair[3], place), depth - 1)


def variables_in_properties(name: str, text: str) -> Variables:
    limit_lines(text, name, mebibytes=1)
    return {
        key: [Variable(f"'{value}'", Place(name, line))]
        for key, value, line in properties.entries(text)
    }


def elements(expression: str) -> list[tuple[str, int]]:
    """Those of a list or a map, each with the line breaks before it."""
    match = _MAP.fullmatch(expression)
    return [*split(match[1])] if match else []


def named_arguments(arguments: Sequence[str]) -> dict[str, str]:
    return {pair[2]: pair[3] for each in arguments if (pair := _PAIR.fullmatch(each))}


def _plain(expression: str) -> str:
    """`rootProject.extra["a"] as String` is `a`."""
    name = _BY_KEY.sub(lambda key: f".{key[1] or key[2]}", _NO_CHANGE.sub("", expression))
    return _OWNER.sub("", name.removeprefix("providers.").lstrip("."))


class Values:
    """What one script sees."""

    def __init__(self, scopes: Sequence[Variables], catalogues: dict[str, Catalogue]) -> None:
        self._scopes = scopes  # the nearest first
        self._catalogues = catalogues  # by name

    def variable(self, expression: str, passed: Sequence[Variable] = ()) -> Variable | None:
        """None too if it is given several values, since only running the script tells which."""
        name = _plain(expression)
        for scope in self._scopes:
            if assigned := [each for each in scope.get(name, ()) if each not in passed]:
                return assigned[0] if len({e.expression for e in assigned}) == 1 else None
        return None

    def names(self) -> set[str]:
        return {name for scope in self._scopes for name in scope}

    def text(self, expression: str) -> str:
        steps = iter(range(_MOST_STEPS))

        def value(expression: str, passed: tuple[Variable, ...]) -> str:
            if next(steps, None) is None or len(expression) > _LONGEST:
                return UNKNOWN
            terms = [term for term, _ in split(expression, "+")]
            if len(terms) != 1:
                return "".join(value(term, passed) for term in terms)
            term = terms[0]
            if re.fullmatch(STRING, term):
                if term.startswith("'"):
                    return term[1:-1]
                return _INSERTED.sub(lambda part: value(part[2] or part[1], passed), term[1:-1])
            if variable := self.variable(term, passed):
                return value(variable.expression, (*passed, variable))
            return self._from_catalogue(term)

        return value(expression, ())

    def entries(self, expression: str) -> list[Declared]:
        """The library, the plugin or the bundle of a catalogue that it names."""
        for catalogue, key in self._keys(expression):
            keys = catalogue.bundles.get(key, [key])
            if found := [catalogue.entries[each] for each in keys if each in catalogue.entries]:
                return found
        return []

    def _from_catalogue(self, expression: str) -> str:
        for catalogue, key in self._keys(expression):
            if key in catalogue.versions:
                return catalogue.versions[key]
            if entry := catalogue.entries.get(key.removesuffix(".pluginid")):
                group, _, artifact = entry.name.partition("/")
                is_id = key.endswith(".pluginid")
                return group if is_id else f"{group}:{artifact}:{entry.version}".rstrip(":")
        return UNKNOWN

    def _keys(self, expression: str) -> list[tuple[Catalogue, str]]:
        if found := _FINDER.match(expression):
            table = "" if found[1] == "Library" else f"{found[1].lower()}s."
            name, key = expression.partition(".")[0], table + found[2]
        else:
            name, _, key = _plain(expression).partition(".")
        if name in self._catalogues:
            return [(self._catalogues[name], accessor(key))]
        # Build logic holds a catalogue in a variable of any name.
        return [(each, accessor(key)) for each in self._catalogues.values() if found]
