"""Layers of Helm values: from a document, a template or a path, and how they add up."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from fetcher.base.errors import InputError
from fetcher.manifests.privacy import is_private_registry
from fetcher.manifests.syntax.located_yaml import Table, Text, parse_mappings

# A value that starts with an address, a name with a domain or a port, or `localhost`.
_HOST = re.compile(
    r"""[:=] *+["']?((?:\d+(?:\.\d+){3}|[\w-]++(?:\.[\w-]++)++(?<!\d)|localhost)(?::\d+)?"""
    r"|[\w-]++:\d+)"
)
# Of Go, Jinja, Terraform and the shell.
_ACTION = re.compile(r"(\{\{[^{}]*+}}|\{%[^{}]*+}|[%$]\{[^{}]*+})")
_CONTROL = re.compile(
    r"(?:\{[{%]|%\{)[-~]?\s*(?:(?P<open>if|with|range|for|define|block)"
    r"|(?P<other>else|elif)|(?P<close>end(?:if|for|block|with)?))\b"
)
_LITERAL = re.compile(r"""(?:["']|:-)([\w./:%-]+)""")
_UNKNOWN = "\0"
_ALONE = re.compile(rf"(?m)^[ \t{_UNKNOWN}]++$")  # it gives whole lines, or nothing
_MOST_RENDERINGS, _MOST_DEPTH = 16, 20

_Branches = tuple[tuple[int, int], ...]  # of each open block: where it starts, and which branch


def names_a_private_host(text: str) -> bool:
    """Of a document, a command or a single value."""
    return any(map(is_private_registry, set(_HOST.findall(f"={text}"))))


def documents(text: str, file: str) -> list[Table]:
    return [each for rendering in renderings(text) for each in parsed(rendering, file)]


def parsed(text: str, file: str) -> list[Table]:
    with suppress(InputError):  # if it is a manifest, its own reader says what is wrong
        return parse_mappings(text, file)
    return []


def renderings(text: str) -> Iterator[str]:
    """A template with its first branches, and with each other one that names a private host."""
    pieces = list(_pieces(text))
    others = (at for at, piece in pieces if any(n for _, n in at) and names_a_private_host(piece))
    for taken in map(dict, [(), *dict.fromkeys(others)][:_MOST_RENDERINGS]):
        kept = "".join(piece for at, piece in pieces if all(taken.get(b, 0) == n for b, n in at))
        # A digit is valid in a host, a name and a tag.
        yield _ALONE.sub("", kept).replace(_UNKNOWN, "0") if _UNKNOWN in kept else kept


def _pieces(text: str) -> Iterator[tuple[_Branches, str]]:
    blocks: list[tuple[int, int]] = []
    for number, piece in enumerate(_ACTION.split(text)):
        if number % 2 == 0:
            yield tuple(blocks[:_MOST_DEPTH]), piece
        elif not (control := _CONTROL.match(piece)):
            yield tuple(blocks[:_MOST_DEPTH]), _output(piece)
        elif control["open"]:
            blocks.append((number, 0))
        elif control["other"]:
            blocks[-1:] = [(start, branch + 1) for start, branch in blocks[-1:]]
        else:
            del blocks[-1:]


def _output(action: str) -> str:
    """Its default, if that is on a private host."""
    is_silent = ":=" in action or "/*" in action or action.startswith(("{%", "%{"))
    literals = (each.replace("%s", "0") for each in _LITERAL.findall(action) if not is_silent)
    return next(filter(names_a_private_host, literals), _UNKNOWN)


def only_private(values: Table) -> Table:
    """Those that name a private host."""
    kept: dict[str, object] = {}
    for key, value in values.items():
        if isinstance(value, Table):
            kept |= {key: inner} if (inner := only_private(value)) else {}
        elif names_a_private_host(str(value)):
            kept[key] = value
    return merged(kept)


def nested(by_path: dict[str, str]) -> Table:
    """The values that `--set a.b=c` gives."""
    return merged(*(under(path.split("."), text) for path, text in by_path.items()))


def under(keys: Sequence[str], given: Table | str) -> Table:
    value: object = given
    if isinstance(given, str):
        value = text = Text(given)
        text.line = 1
    for key in reversed(keys[:_MOST_DEPTH]):
        value = merged({key: value})
    return value if isinstance(value, Table) else merged()


def merged(*layers: dict[str, object]) -> Table:
    """As Helm merges values: a later layer wins, key by key."""
    result = Table()
    result.key_lines = {}
    for layer in layers:
        result.key_lines |= layer.key_lines if isinstance(layer, Table) else {}
        for key, value in layer.items():
            if isinstance(value, Table) and isinstance(below := result.get(key), Table):
                result[key] = merged(below, value)
            else:
                result[key] = value
    return result
