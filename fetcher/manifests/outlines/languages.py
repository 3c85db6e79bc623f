"""Which files have an outline, and how each is read."""

import re
from typing import Literal

from fetcher.base.validation import MAX_GENERATED_BYTES
from fetcher.settings import FILE_NAME

MAX_SOURCE_BYTES = 4 * 2**20

Language = Literal[
    "python", "notebook", "ruby", "script", "javascript", "c", "go", "dart", "php",
    "bicep", "hcl", "toml", "json", "yaml", "lines",
]  # fmt: skip
DATA: tuple[Language, ...] = ("json", "yaml", "toml")
CONFIGURATION: tuple[Language, ...] = (*DATA, "bicep", "hcl", "lines")

_ENDINGS: dict[Language, str] = {
    "python": "py pyi jl",
    "notebook": "ipynb",
    "ruby": "rb rake pl ex exs",
    "script": "r ps1",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    "c": "rs java kt kts scala cs fs swift c cc cpp h hpp",
    "go": "go",
    "dart": "dart groovy",
    "php": "php",
    "bicep": "bicep bicepparam",
    "hcl": "tf tfvars hcl",
    "toml": "toml",
    "json": "json jsonc json5",
    "yaml": "yaml yml",
    "lines": "env sh bash zsh ini cfg conf properties dockerfile makefile",
}
_LANGUAGES = {end: language for language, endings in _ENDINGS.items() for end in endings.split()}
_GENERATED = re.compile(
    r"(?i)(?:lock|shrinkwrap|\.cdx|\.spdx)\.(?:json|ya?ml|toml|hcl)$|\.(?:min|[\da-f]{8,}|chunk)\.js$"
)


def language_of(name: str) -> Language | None:
    """By a file's ending or, as with `.env.example`, by how its name starts."""
    if name == FILE_NAME or _GENERATED.search(name[-24:]):
        return None
    words = name.rpartition("/")[2].lower().lstrip(".").split(".")
    if words[0] in ("env", "dockerfile", "makefile") and words[-1] not in (*_LANGUAGES, "md"):
        return "lines"
    return _LANGUAGES.get(words[-1]) if "." in name or words[0].endswith("file") else None


def size_limit(language: Language) -> int:
    """Most of a notebook is its outputs, which are quick to pass over."""
    return MAX_GENERATED_BYTES if language == "notebook" else MAX_SOURCE_BYTES
