"""The libraries, platforms and plugins that a Gradle script declares."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from fetcher.ecosystems.maven.gradle_catalogue import Declared, chosen, marker
from fetcher.ecosystems.maven.gradle_script import STRING, Script, Statement, split
from fetcher.ecosystems.maven.gradle_values import UNKNOWN, Values, elements, named_arguments
from policies.items.item import Place

Role = Literal["library", "constraint", "platform", "mavenBom", "plugin"]

_CALL = re.compile(r"""(?s)([\w.]++|"\w+"|'\w+')(?:\s*\((.*)\)|\s+(?![=.])(.+))""")
_PLUGIN = re.compile(
    rf"(?s)(id|kotlin)[ (]*+({STRING}|[\w.]+)\)?\s*+"
    r"(?:\.?version\b\s*+((?:\s*+\S)+?))?(?:\s*+\.?apply\b.*)?"
)
_COORDINATES = re.compile(r"([^\s:/@]+):([^\s:/@]+)(?::([^:@]*))?(?::[^:@]*)?(?:@\w+)?")
_RICH = re.compile(r"(?m)^(?:version\.)?(strictly|require|prefer)[ (]+(.+?)\)?$")
_PLATFORMS = ("platform", "enforcedPlatform")
_NO_DEPENDENCY = re.compile(
    r"exclude\w*|because|project|files?|fileTree|from|include|def|val|var|if|println|substitute"
    r"|requireCapabilit\w+|withModule|module|replacedBy|reject|strictly|require|prefer|return"
)
_FOR_DEVELOPMENT = re.compile(
    r"(?:\b|_)(?:test|debug|benchmark|jmh|lint|detekt|ktlint|checkstyle|pmd|spotbugs|errorprone"
    r"|dokka|classpath$|developmentOnly)|Test|Debug|Benchmark"
)
_SOURCE_SET = re.compile(r"test|\w+Test|testing")
_MAY_NAME_A_LIBRARY = re.compile(
    r'(?!(?:it|true|false|projects?|rootProject|sourceSets|configurations)\b)[A-Za-z][\w.]*|"\$.*"'
)
_DEEPEST = 5


class Use(NamedTuple):
    declared: Declared
    role: Role
    is_development: bool
    is_tool: bool  # it is resolved from the repositories for plugins
    place: Place  # which differs from that of `declared` for a catalogue's entry or a variable


def is_for_development(configuration: str) -> bool:
    return bool(_FOR_DEVELOPMENT.search(configuration))


def uses_in(script: Script, values: Values) -> Iterator[Use]:
    for statement in script.statements:
        place = Place(script.name, statement.line)
        if statement.within[-1:] == ("plugins",) and "gradlePlugin" not in statement.within:
            for plugin in _plugins(statement.text, place, values):
                yield Use(plugin, "plugin", True, True, place)
        elif call := _CALL.fullmatch(statement.text):
            yield from _dependencies(statement, call, place, values)


def _plugins(text: str, place: Place, values: Values) -> Iterator[Declared]:
    if alias := re.match(r"alias[ (]+([\w.]+)", text):
        yield from values.entries(alias[1])
    elif match := _PLUGIN.fullmatch(text):
        plugin = "org.jetbrains.kotlin." * (match[1] == "kotlin") + values.text(match[2])
        written = re.sub(r"(?s)^\((.*)\)$", r"\1", match[3] or "")
        yield Declared(marker(plugin), values.text(written), place)


def _dependencies(
    statement: Statement, call: re.Match[str], place: Place, values: Values
) -> Iterator[Use]:
    *owners, configuration = call[1].strip("\"'").split(".")
    within = (*statement.within, *owners)
    is_in_place = {"dependencies", "DependencyHandler", "DependencyHandlerScope"} & {*within}
    is_forced = configuration == "force" and "resolutionStrategy" in within
    if not (is_in_place or is_forced or configuration == "mavenBom") or _NO_DEPENDENCY.fullmatch(
        configuration
    ):
        return
    arguments = call[2] or call[3] or ""
    if configuration == "add":
        configuration, _, arguments = arguments.partition(",")
        configuration = configuration.strip("\"'")
    is_tool = "buildscript" in within
    is_development = is_for_development(configuration) or any(map(_SOURCE_SET.fullmatch, within))
    rich = {how: values.text(each) for how, each in _RICH.findall(statement.whole_text)}
    is_constraint = is_forced or {"constraints", "dependencyManagement"} & {*within}
    role: Role = "constraint" if is_constraint else "library"
    found: Iterator[tuple[Declared, Role]]
    if configuration == "dependencySet":
        found = ((each, role) for each in _members_of_set(statement, arguments, place, values))
    else:
        role = "mavenBom" if configuration == "mavenBom" else role
        found = _notations(arguments, place, values, role, _DEEPEST)
    for declared, its_role in found:
        if rich:
            required = rich.get("require", declared.version)
            version = chosen(rich.get("strictly", ""), required, rich.get("prefer", ""))
            declared = Declared(declared.name, version, place)
        yield Use(declared, its_role, is_tool or is_development, is_tool, place)


def _members_of_set(
    statement: Statement, arguments: str, place: Place, values: Values
) -> Iterator[Declared]:
    """Spring's `dependencySet("group:version") { entry "name" }`."""
    named = named_arguments([part for part, _ in split(arguments)])
    group, _, version = values.text(arguments).partition(":")
    if named:
        group, version = (values.text(named.get(key, "")) for key in ("group", "version"))
    for each in statement.block:
        if (call := _CALL.fullmatch(each.text)) and call[1] == "entry":
            name = f"{group}/{values.text(call[2] or call[3] or '')}"
            yield Declared(name, version, Place(place.path, each.line))


def _notations(
    arguments: str, place: Place, values: Values, role: Role, depth: int
) -> Iterator[tuple[Declared, Role]]:
    parts = [*split(arguments)] if depth else []
    written = [part for part, _ in parts]
    named = named_arguments(written)
    if len(written) == 3 and not named and ":" not in values.text(written[0]) != UNKNOWN:
        named = dict(zip(("group", "name", "version"), written, strict=True))
    if {"group", "name"} <= named.keys():
        group, name, version = (values.text(named.get(k, "")) for k in ("group", "name", "version"))
        yield Declared(f"{group}/{name}", chosen(version), place), role
        return
    for part, breaks in parts:
        at = Place(place.path, (place.line or 1) + breaks)
        call = _CALL.fullmatch(part)
        function, inside = (call[1].rpartition(".")[2], call[2] or call[3]) if call else ("", "")
        variable = values.variable(part)
        if function in (*_PLATFORMS, "testFixtures", "variantOf"):
            its_role = "platform" if function in _PLATFORMS else role
            yield from _notations(inside or "", at, values, its_role, depth - 1)
        elif function == "kotlin" and inside:
            module, *given = (each for each, _ in split(f"{inside},''"))
            version = values.text(named_arguments(given).get("version", given[0]))
            yield Declared(f"org.jetbrains.kotlin/kotlin-{values.text(module)}", version, at), role
        elif elements(part):
            inner = re.sub(r"^\w*[\[(]", "", part)[:-1]
            yield from _notations(inner, at, values, role, depth - 1)
        elif variable:
            yield from _notations(variable.expression, variable.place, values, role, depth - 1)
        elif entries := values.entries(part):
            yield from ((entry, role) for entry in entries)
        elif match := _COORDINATES.fullmatch(values.text(part)):
            yield Declared(f"{match[1]}/{match[2]}", chosen(match[3] or ""), at), role
        elif _MAY_NAME_A_LIBRARY.fullmatch(part):
            yield Declared(part, UNKNOWN, at), role
