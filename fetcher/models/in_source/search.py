"""Searches a project's files for model ids."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from io import FileIO
from string import ascii_lowercase, ascii_uppercase

from fetcher.base.lazy import lazy_imports
from fetcher.base.validation import MAX_VALUES, has_more_values
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, skip
from fetcher.manifests.outlines.languages import Language, language_of, size_limit
from fetcher.models.in_source.spelling import has_family_name
from fetcher.settings import FILE_NAME
from policies.items.coverage import Reason
from policies.items.item import Place
from policies.items.providers import Providers

with lazy_imports():
    from fetcher.models.in_source import reader

TOO_LARGE = Reason(
    "unsupported",
    "too large to search for model ids",
    detail=f"(name it under `manifests` in {FILE_NAME})",
)
# The prefilter sees lower case, one kind of quote, and a dash for most separators.
_FOLDED = bytes.maketrans(f"./@'`{ascii_uppercase}".encode(), f'---""{ascii_lowercase}'.encode())
_SETTINGS = (b"model", b"llm", b"deployment", b"engine")
_OF_THE_HUB = (
    *(b"pretrained", b"huggingface", b"transformer", b"diffusers", b"vllm", b"dataset"),
    *(b"name_or_path", b"repo_id", b"model_path", b"model-path", b"checkpoint"),
)
# The rest of a setting's name; perhaps a type, a call or a variable's name; a string of one word.
_ITS_VALUE = (
    rb"(?:s?(?:[_-]?(?:name|id|identifier|slug|arn|list|choice|option)s?)?_?\d*+\b"
    rb'|\w{0,30}+(?= ?[:=] ?"))'
    rb'"?]?(?: \w++)? *+[:=(,{|?][^"\n]{0,80}+\s*+(?:"\w++"[^"]{1,20}+)?"[\w$][\w:{}-]*+"'
)
_GIVEN = [re.compile(setting + _ITS_VALUE) for setting in _SETTINGS]
_IN_A_STRING = re.compile(rb'model(?:(?<=--model)|(?:_?id)?\\")')
_WITH_DASH_OR_DIGIT = re.compile(rb'"[^\s"\d-]*+[\d-][^\s"]*+')
_VERSIONED = re.compile(rb'"[a-z][a-z:_-]*+\d[\w:-]*+"')
_TAKES_A_VARIABLE = re.compile(rb'model(?:_?(?:name|id))?"? ?[:=(,}]')


class ModelSearch:
    def __init__(self, project: Project, providers: Providers, at_any_size: bool = False) -> None:
        self._project, self._providers, self._at_any_size = project, providers, at_any_size
        self._root = f"{project.root}{os.sep}"
        self._prefilter = _Prefilter(providers)

    def read(self, name: str) -> Iterator[Found]:
        if not (language := language_of(name)):
            return
        try:
            with open(self._root + name, "rb", buffering=0) as file:  # noqa: PTH123 (for speed)
                if not self._at_any_size and _is_too_large(file, language):
                    yield skip(name, TOO_LARGE, Place(name, 1))
                    return
                if language != "notebook" and not self._prefilter.passes(file.readall(), language):
                    return
        except OSError:
            pass  # reading it as text reports the error
        yield from self._reader.read(name, language)

    @cached_property
    def _reader(self) -> "reader.SourceReader":
        return reader.SourceReader(self._project, self._providers)


def _is_too_large(file: FileIO, language: Language) -> bool:
    size = os.fstat(file.fileno()).st_size
    if language == "notebook" and MAX_VALUES < size <= size_limit(language):
        return has_more_values(file.readall().decode("latin-1"), MAX_VALUES)
    return size > size_limit(language)


class _Prefilter:
    """A quick test of whether a file may name a model, which spares parsing most files."""

    def __init__(self, providers: Providers) -> None:
        patterns = [pattern for each in providers.all for pattern in each.id_patterns]
        # The others, such as `o3` and `command`, count only as the value of a "model".
        self._stem = _any_literal(each for each in patterns if not each.isalnum())
        hosts = (name for p in providers.all if p.resells for name in (p.name, *p.base_urls))
        self._host = _any_literal(hosts)

    def passes(self, content: bytes, language: Language) -> bool:
        text = content.translate(_FOLDED, b"\0")
        if any(word in text for word in _OF_THE_HUB):
            return True
        if language in ("yaml", "lines"):  # their values need no quotes
            is_set = any(setting in text for setting in _SETTINGS)
            return is_set or bool(self._stem.search(text) or self._host.search(text))
        if any(given.search(text) for given in (*_GIVEN, _IN_A_STRING)):
            return True
        strings = b'" '.join(set(_WITH_DASH_OR_DIGIT.findall(text))) + b'"'
        if self._stem.search(strings):
            return True
        if not (versioned := b"".join(_VERSIONED.findall(strings))):
            return False
        if has_family_name(versioned.decode()):
            return True
        return b"-" in versioned and bool(_TAKES_A_VARIABLE.search(text) or self._host.search(text))


def _any_literal(globs: Iterable[str]) -> re.Pattern[bytes]:
    """Finds the longest plain piece of any of them."""
    pieces = (max(re.split(r"\[.*?]|[*?]", glob), key=len) for glob in globs)
    return re.compile(b"|".join({re.escape(each.encode().translate(_FOLDED)) for each in pieces}))
