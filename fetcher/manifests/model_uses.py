"""Which string values may be the id of a model that is used, and not a mention of one."""

import re
from bisect import bisect
from collections.abc import Iterator

from fetcher.manifests.syntax.string_values import Syntax, Value, string_values

_ID = re.compile(r"\w[\w./:@-]{0,120}(?<![./:@-])")
_FILE = re.compile(r"(?i)\.(?:[jt]sx?|json\w?|ya?ml|md|txt|py|png|svg|jpe?g|html|csv|log|gguf)$")
# A package to import, a start to test for, or a field of our own reports and watch files.
_NOT_A_USE = re.compile(
    r"(?i)\b(?:import|from|require|starts?_?with|has_?prefix|includes|contains|uses|image"
    r"|identity|pinned_version)\W{1,5}$"
)
_IS_LOOKED_FOR = re.compile(r"""["'] +(?:not +)?in +\w""")
# Words that describe a project, and starts to test for.
_LIST_OF_MENTIONS = re.compile(
    r"""(?i)\b(?:keywords|tags|topics|labels)["']?[ \t]*[:=]"""
    r"(?:\s*\[[^\]]{0,2000}|(?:\n *- .*)+)|\bstartswith\(\s*\([^)]{0,2000}"
)
_PACKAGE_FILES = ("package.json", "pyproject.toml", "Cargo.toml", "Chart.yaml")
# An id inside a longer value: a request's body or address, or an ARN.
_INSIDE = re.compile(
    r"""(?:\\?"model\\?": *\\?"|/models/(?=[\w.@-]+:[a-z])"""
    r"|^arn:aws[\w:-]+(?:foundation-model|:inference-profile)/)(\w[\w./@-]*+(?::\d\w*)*)"
)


def possible_uses(name: str, text: str, syntax: Syntax) -> Iterator[Value]:
    # In LiteLLM's configuration every other name is an alias of the user's own.
    is_litellm = name.endswith((".yaml", ".yml")) and "litellm_params" in text
    edges_of_mentions = [edge for each in _LIST_OF_MENTIONS.finditer(text) for edge in each.span()]
    for value in string_values(text, syntax):
        if is_litellm and not re.search(r"\b(?:base_)?model\W+$", value.before):
            continue
        if inside := _INSIDE.search(value.text):
            yield value._replace(text=inside[1], before="")
        elif _ID.fullmatch(value.text) and not (
            _FILE.search(value.text)
            or _NOT_A_USE.search(value.before)
            or _IS_LOOKED_FOR.match(text, value.start + len(value.text))
            or (name.endswith(_PACKAGE_FILES) and re.search(r"\bname\W+$", value.before))
            or bisect(edges_of_mentions, value.start) % 2
        ):
            yield value
