"""The repositories that a Gradle script adds to Maven Central."""

import re
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from fetcher.ecosystems.maven.gradle_script import STRING, Script, Statement
from fetcher.ecosystems.maven.gradle_values import UNKNOWN, Values
from fetcher.ecosystems.maven.hosts import GOOGLE, PLUGIN_PORTAL, is_jitpack
from fetcher.settings.indexes import NOT_IN_THE_FILE, Configured

_BUILT_IN = {"google": GOOGLE, "gradlePluginPortal": PLUGIN_PORTAL}
_CALL = re.compile(r"(?s)(?:[\w.]*\badd(?:First|Last)?\(\s*)?(?:[\w.]*repositories\.)?(\w+)\s*(.*)")
_URL = re.compile(r"(?m)\b(?:url|setUrl)\b\s*[=:]?\s*(.+)")
_WRAPPED = re.compile(rf"(?:(?:new )?(?:[\w.]*\b(?:uri|URI|create))?\(\s*)*({STRING}|[\w.]+)")
_INCLUDED = re.compile(rf"\binclude(?:Group|Module|Version)(\w*)[ (]*({STRING})?")
_ON_DISK = re.compile(r"""\b[fF]ile[(:]|(?:root|project|build)Dir""")
_OWN_FOLDER = re.compile(r"""(?:file:/*)?\$\{?(?:\w+\.)*(?:root|project)Dir(?:\.\w+)?}?""")
_A_FOLDER = "a folder"
_OF_REPOSITORIES = {"repositories", "RepositoryHandler"}
_FOR_TOOLS = {"pluginManagement", "buildscript"}
_FOR_UPLOADS = {"publishing", "uploadArchives", "PublishingExtension", "mavenPublishing"}
_MOVABLE = ("mavenCentral", "mavenLocal", "jcenter", *_BUILT_IN)
_KNOWN_CALL = re.compile(
    # Gradle's, Groovy's and Kotlin's own
    r"maven|mavenCentral|mavenLocal|jcenter|google|gradlePluginPortal|ivy|exclusiveContent|all"
    r"|add\w*|remove\w*|clear|each|forEach|configure\w*|find\w*|get\w*|matching|named|when\w*"
    r"|with\w*|if|else|for|try|catch|finally|switch|println|run|let|apply|also|(?:list|set|map)Of"
    # Well-known plugins' names for open repositories
    r"|intellijPlatform|(?i:\w*(?:jitpack|sonatype|snapshots|clojars|papermc|spigot)\w*)"
)
# A script on a public forge is anyone's. One elsewhere may add the company's repositories.
_REMOTE_SCRIPT = re.compile(
    r"""apply\W+from\W+(https?://(?!(?:[\w.]+\.)?(?:github|githubusercontent|gitlab)\.com/)[^"']+)"""
)


class Repository(NamedTuple):
    configured: Configured
    is_for_tools: bool
    groups: tuple[str, ...] = ("*",)  # globs of those that it may serve
    is_open_jitpack: bool = False  # its private builds need the credentials that this one lacks
    paths: tuple[str, ...] | None = None  # of one on disk, as far as the script spells them out

    def may_serve(self, group: str) -> bool:
        return any(fnmatchcase(group, each) for each in self.groups)


def repositories_of(
    script: Script, values: Values, own_functions: Container[str] = ()
) -> Iterator[Repository]:
    """What `own_functions` add is found where the build defines them."""
    if script.is_cut:  # the rest may name a private one
        unknown = Configured(NOT_IN_THE_FILE, script.name, True)
        yield from (Repository(unknown, is_for_tools) for is_for_tools in (False, True))
    exclusive = {
        id(inner): _groups(each)
        for each in script.statements
        if each.text.endswith("exclusiveContent")
        for inner in each.walk()
    }
    for statement in script.statements:
        call = _CALL.fullmatch(statement.text)
        words = {*statement.within, *re.findall(r"\b(\w++)\.", statement.text.partition("(")[0])}
        # In a broken script no block is sure to be the one that it seems.
        if not call or (words & _FOR_UPLOADS and not script.fault):
            continue
        url, paths = _BUILT_IN.get(call[1]), None
        is_moved = call[1] in _MOVABLE and _URL.search(statement.whole_text)
        if (call[1] in ("maven", "ivy") or is_moved) and words & _OF_REPOSITORIES:
            if not (url := _address(statement, call[2], values)):
                url, paths = (
                    _A_FOLDER,
                    _paths(_URL.findall(statement.whole_text) or [call[2]], values),
                )
        elif call[1] == "flatDir":
            url, paths = _A_FOLDER, _paths([statement.whole_text], values)
        elif call[1] == "resolve" and "artifactory" in words:
            url = NOT_IN_THE_FILE
        elif _is_added_by_a_plugin(statement, call) and call[1] not in own_functions:
            url = f"the address behind {call[1]}()"
        elif remote := _REMOTE_SCRIPT.match(statement.text):
            url = remote[1]
        if url:
            groups = exclusive.get(id(statement)) or _groups(statement)
            is_open = is_jitpack(url) and "credentials" not in statement.whole_text
            configured = Configured(url, script.name, True)
            yield Repository(configured, bool(words & _FOR_TOOLS), groups, is_open, paths)


def _is_added_by_a_plugin(statement: Statement, call: re.Match[str]) -> bool:
    """As `codeArtifact(…)` in `repositories`, which is no function of Gradle's."""
    is_in_place = statement.within[-1:] == ("repositories",) or statement.text.startswith(
        f"repositories.{call[1]}"
    )
    is_a_call = call[2].startswith(("(", '"', "'")) or (statement.block and not call[2])
    return bool(is_in_place and is_a_call) and not _KNOWN_CALL.fullmatch(call[1])


def _address(statement: Statement, arguments: str, values: Values) -> str | None:
    """None for a folder."""
    named = _URL.findall(statement.whole_text)
    expression = named[0] if named else arguments
    if not (written := _WRAPPED.match(expression)) or named[1:]:
        return NOT_IN_THE_FILE
    url = values.text(written[1])
    is_remote = re.search(r"http|(?<!file)://", url + expression)
    # A variable's plain word may be a placeholder, which each user's own properties replace.
    is_plain_path = re.fullmatch(r"""["'][\w/-]+["']""", written[1]) and "+" not in expression
    is_path = is_plain_path or url.startswith(("./", "../", "/"))
    if not is_remote and (is_path or _ON_DISK.search(f"{expression} {url}")):
        return None
    return NOT_IN_THE_FILE if url.startswith(UNKNOWN) else url


def _paths(expressions: list[str], values: Values) -> tuple[str, ...]:
    """Relative ones start at a module or at the build's root."""
    # `rootDir.path + "/libs"` is no absolute path.
    joined = (re.sub(r"""\+\s*(["'])/""", r"\1./", text) for text in expressions)
    written = (each for text in joined for each in re.findall(rf"{STRING}|[\w.]+", text))
    texts = (values.text(_OWN_FOLDER.sub(".", each)) for each in written)
    paths = (re.sub(r"^file:(?://)?", "", each) for each in texts)
    return tuple(each for each in paths if each and "$" not in each and UNKNOWN not in each)


def _groups(statement: Statement) -> tuple[str, ...]:
    """A pattern counts by its plain start, so that it covers more, never less."""
    globs = []
    for how, written in _INCLUDED.findall(statement.whole_text):
        text = written[1:-1]
        if not text or "|" in text or "$" in text.rstrip("$"):
            return ("*",)
        if how == "ByRegex":
            plain = re.sub(r"\\+\.", ".", text.lstrip("^"))
            text = re.split(r".?[*?{]|[^\w.-]", plain)[0].replace(".", "?")
        globs.append(f"{text}*" if how else text)
    return tuple(globs) or ("*",)
