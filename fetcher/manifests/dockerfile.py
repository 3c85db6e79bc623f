"""Dockerfiles: the images of `FROM`, `COPY --from` and `RUN --mount`."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from fetcher.base.errors import FileError, InputError
from fetcher.base.validation import limit_lines
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, skip
from fetcher.manifests.pins import image
from policies.items.coverage import Reason
from policies.items.item import Place

_FROM = re.compile(r"(?:--\S+\s+)*+(\S+)(?:\s+AS\s+(\S+))?(?:\s+#.*)?", re.IGNORECASE)
_FLAGS = re.compile(r"(?:--\S+\s+)*+")
_SOURCE = re.compile(r"""(?:--|[,=])from=["']?([^\s,"']+)""")
_ARGUMENT = re.compile(r"""(?<!\S)(\w+)(?:=((?:"[^"]*"|'[^']*'|\S)*+))?""")
_ESCAPE = re.compile(r"(?:#.*\n)*?#[ \t]*escape[ \t]*=[ \t]*`", re.IGNORECASE)
_HEREDOC = re.compile(
    r"""(?<!\S)\d*<<-?(["']?)([A-Za-z_][\w.-]*)\1|"[^"]*"|'[^']*'|\(\([^()]*\)\)"""
)
_VERBS = re.compile(
    "FROM|ARG|RUN|COPY|ADD|CMD|ENTRYPOINT|ENV|EXPOSE|HEALTHCHECK|LABEL|MAINTAINER|ONBUILD|SHELL"
    "|STOPSIGNAL|USER|VOLUME|WORKDIR"
)
_NEVER = re.compile(r"\.(?:dockerignore|md|rst|html|j2|jinja2?|tmpl|tpl|template|erb|in|snap)")
_OTHER_LANGUAGE = re.compile(r"\.(?:txt|json|ya?ml|toml|sh|py|go|[jt]sx?|rb|rs|java|kt|cs|php)")
_LONGEST = 1000
_INNERMOST = re.compile(r"\$(?:(\w+)|\{(\w+)(?:(:?)([-+?])([^${}]*))?})")
# Stands for a value that is given only when the build runs. A default may still replace it.
_UNKNOWN = "\0"


def claims(path: Path, project: Project) -> bool:
    """`Dockerfile.prod` needs a FROM, or is a fragment. `dockerfile.py` has to start like one."""
    if _NEVER.fullmatch(suffix := path.suffix.lower()):
        return False
    name, text = project.read(path, errors="replace")
    if path.name[0].isupper() and not _OTHER_LANGUAGE.fullmatch(suffix):
        return any(verb == "FROM" for _, verb, _ in _instructions(text, name))
    first = (each[1:] for each in _instructions(text, name) if each[1] != "ARG")
    verb, rest = next(first, ("", ""))
    return verb == "FROM" and bool(_FROM.fullmatch(rest))


def read(path: Path, project: Project) -> Iterator[Found]:
    for written, reference, place, is_copied in _references(path, project, {}):
        if not is_copied or reference is None or re.search("[:/]", reference):
            yield image(written, reference, place)
        else:
            reason = Reason("unresolved", "may be a build context rather than an image")
            yield skip(reference, reason, place)


def built_with(
    arguments: Mapping[str, str | None], path: Path, project: Project
) -> list[tuple[str, str | None]]:
    """The images that these build arguments put in the place of the defaults, as written too."""
    if not (arguments and os.path.isfile(path) and project.holds(path)):  # noqa: PTH113
        return []
    try:
        usual = set(_references(path, project, {}))
        return [e[:2] for e in _references(path, project, arguments) if e not in usual]
    except InputError:
        return []  # its own reading says what is wrong


def _references(
    path: Path, project: Project, arguments: Mapping[str, str | None]
) -> Iterator[tuple[str, str | None, Place, bool]]:
    """Each image as written, with its variables filled in, its place, and if it is only copied."""
    name, text = project.read(path, errors="replace")
    defaults: dict[str, str | None] = {}  # only those before the first stage reach a FROM
    in_scope = defaults
    stages = {"scratch"}
    copied = []
    for place, verb, rest in _instructions(text, name):
        if not _VERBS.fullmatch(verb):
            raise FileError(place, f"{verb[:40]!r} is not an instruction that is known")
        if verb == "ARG":
            for match in _ARGUMENT.finditer(rest.partition(" #")[0]):
                if match[1] in arguments:
                    in_scope[match[1]] = arguments[match[1]]
                elif match[2] is None:
                    in_scope[match[1]] = defaults.get(match[1])
                else:
                    in_scope[match[1]] = expand(re.sub("[\"']", "", match[2]), in_scope)
        elif verb == "FROM":
            if not (stage := _FROM.fullmatch(rest)):
                raise FileError(place, "cannot be read; write it as `FROM image [AS name]`")
            reference = expand(re.sub("[\"']", "", stage[1]), defaults)
            if (reference or "").lower() not in stages:
                yield stage[1], reference, place, False
            stages.add((stage[2] or "scratch").lower())
            in_scope = {}
        elif verb in ("COPY", "RUN") and (flags := _FLAGS.match(rest)):
            copied += [(each, expand(each, in_scope), place) for each in _SOURCE.findall(flags[0])]
    if in_scope is defaults:
        raise FileError(name, "has no FROM line")
    for written, reference, place in copied:
        if reference is None or not (reference.lower() in stages or reference.isdigit()):
            yield written, reference, place, True


def _instructions(text: str, name: str) -> Iterator[tuple[Place, str, str]]:
    limit_lines(text, name, mebibytes=1)
    escape = "`" if _ESCAPE.match(text) else "\\"
    # Docker takes a last instruction that ends in the escape as it stands.
    lines = enumerate([*map(str.rstrip, text.split("\n")), " "], 1)
    pieces: list[str] = []
    start = 0
    for number, line in lines:
        if not (line if pieces else line.strip()) or line.lstrip().startswith("#"):
            continue
        start = start if pieces else number
        pieces.append(line.removesuffix(escape))
        if line.endswith(escape):
            continue
        verb, _, rest = " ".join("".join(pieces).split()).partition(" ")
        place, verb, pieces = Place(name, start), verb.upper(), []
        yield place, verb, rest
        if verb in ("RUN", "COPY", "ADD", "ONBUILD"):
            for end in (word for _, word in _HEREDOC.findall(rest) if word):
                if not any(body.strip() == end for _, body in lines):
                    raise FileError(place, f"the here-document has no closing {end}")


def expand(text: str, values: Mapping[str, str | None]) -> str | None:
    """None if the result depends on a variable that has neither a value nor a default."""

    def value_of(match: re.Match[str]) -> str:
        bare, braced, colon, operator, word = match.groups()
        value = values.get(bare or braced)
        is_set = bool(value) if colon else value is not None
        if operator == "+":
            return word if is_set else ""
        if operator == "-" and not is_set:
            return word
        return _UNKNOWN if value is None else value.replace("$", _UNKNOWN)

    changes = 1
    while changes and len(text) <= _LONGEST:
        text, changes = _INNERMOST.subn(value_of, text)
    return None if changes or "$" in text or _UNKNOWN in text else text
