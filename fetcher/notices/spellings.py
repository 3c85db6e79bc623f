"""Loose spellings of an id, as "Lark 2.5" and lark-2.5 are of accounts/acme/models/lark-2p5."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from fetcher.documents.outline import Text
from fetcher.notices.names import Subject, ids_in, titles_in
from fetcher.notices.sections import Page
from fetcher.notices.vocabulary import pattern, says

LONGEST_NAME = 100
_MOST_SPELLINGS = 6
_ENOUGH_SPELT_OUT = 3  # ids that spell out their display names
_HOST_AFFIXES = r"^.*/|^(?:[a-z][a-z-]*\.|<maker>\.)+(?=[a-z]{3})|@.*|-v\d+:\d.*|[-:]<host_suffix>$"
_SNAPSHOT = re.compile(r"-(?:20\d{6}|20\d\d-\d\d-\d\d|\d\d-(?:20)?\d\d|0\d\d|[012]\d{3}|latest)$")
_WILDCARD = re.compile(r"(?<![\w./-])[a-z][\w./-]{2,80}-\*(?![\w*-])")


class Spellings:
    """Every name on a page, under keys that leave out what spellings differ in."""

    def __init__(self, page: Page, links: Iterable[str]) -> None:
        self._ids: dict[str, list[str]] = defaultdict(list)
        self._titles: dict[str, list[str]] = defaultdict(list)
        self._families: dict[str, list[str]] = defaultdict(list)
        texts = [text for _, text in page.texts()]
        self._text = "\n".join(text.plain for text in texts).lower()
        names = (name.strip(":#") for text in texts for name in _names(text))
        for name in dict.fromkeys(name for name in names if len(name) <= LONGEST_NAME):
            index = self._titles if " " in name else self._ids
            for key in _title_keys(name) if " " in name else _id_keys(name):
                index[key].append(name)
        titles = {_key(name) for names in self._titles.values() for name in names}
        self._printed = {key for key, names in self._ids.items() if any(map(str.islower, names))}
        ids = self._printed | set(map(_key, links))
        spelt_out = [key for key in titles & ids if re.search(r"\d", key)]
        self._spells_out = len(spelt_out) >= _ENOUGH_SPELT_OUT
        self._wildcards = list(dict.fromkeys(_WILDCARD.findall(self._text)))
        for text in texts:
            for name in _families(text):
                self._families[_key(name)].append(name)

    def of(self, subject: Subject) -> list[str]:
        found = (other for name in subject.names for other in self._like(name))
        others = {name.lower(): name for name in found if not subject.is_called(name)}
        return list(others.values())[:_MOST_SPELLINGS]

    def _like(self, name: str) -> Iterator[str]:
        core = _without_host(name)
        for key in _id_keys(name):
            yield from self._ids.get(key, ())
        # A display name seldom says which snapshot it means, and may leave out the brand.
        brand, _, rest = core.replace("_", "-").partition("-")
        is_brand = brand.isalpha() and brand.lower() in self._text
        is_known = is_brand and re.match(r"[A-Za-z].*\d", rest)
        for spelt in (name, core, _SNAPSHOT.sub("", core), rest if is_known else ""):
            for key in _title_keys(spelt):
                yield from self._titles.get(key, ())

    def is_spelt_out(self, title: str, subject: Subject, in_table: bool) -> bool:
        """Whether a display name with a version is the id itself, letter for letter.

        Sentences use names loosely, so there the page must print no longer id that it could mean.
        To stand for an id with a host's marks, the page must be seen to make its ids that way.
        """
        if " " not in title or not re.search(r"\d", title):
            return False
        title = pattern("^(?:<maker>(?:['\u2019]s)? )+").sub("", title)
        key = _key(title)
        is_ambiguous = any(other.startswith(key) and other != key for other in self._printed)
        if any(_has_the_same_words(title, name) for name in subject.names):
            return in_table or not is_ambiguous
        is_alike = any(is_spelt_alike(title, _without_host(name)) for name in subject.names)
        return self._spells_out and is_alike and not (is_ambiguous or key in self._printed)

    def id_of(self, title: str) -> str:
        """The one id on the page that a display name spells, or else the name."""
        ids = {name for name in self._ids.get(_key(title), ()) if name.islower()}
        ids = {name for name in ids if is_spelt_alike(name, title)}
        return ids.pop() if len(ids) == 1 and not title.islower() else title

    def families_of(self, subject: Subject) -> list[str]:
        """Names such as "Lark 3", where the page speaks of "the Lark 3 family"."""
        found = [each for each in self._wildcards if is_a_stem_of(each, subject)]
        for core in map(_without_host, subject.names):
            words = _words(core)
            for length in range(2, len(words)):
                minor = rf"(?i){'[-._v]{0,2}'.join(words[:length])}[-._p]\d(?![\da-z])"
                if not re.match(minor, core):  # Lark 3.5 is not of that family
                    found += self._families.get("".join(words[:length]), ())
        return list(dict.fromkeys(found))[:_MOST_SPELLINGS]


def is_a_stem_of(family: str, subject: Subject) -> bool:
    """As lark-2 and lark-2-* are of lark-2-mini."""
    stem = f"{family.removesuffix('-*')}-"
    return family.islower() and any(name.lower().startswith(stem) for name in subject.names)


def _has_the_same_words(title: str, name: str) -> bool:
    """ "Lark Pro 3.5" has those of lark-3-5-pro."""
    ours, theirs = (sorted(_words(each), key=str.isdigit) for each in (title, name))
    return ours == theirs or is_spelt_alike(title, name)


def is_our_successor(replacement: str | None, subject: Subject) -> bool:
    cores = map(_without_host, subject.names)
    return any(is_spelt_alike(_without_host(replacement or ""), core) for core in cores)


def is_spelt_alike(name: str, other: str) -> bool:
    """Whether the two differ only in case, spaces and punctuation."""
    ours, theirs = (re.sub(r"(?<!\d) | (?!\d)", "", " ".join(_words(n))) for n in (name, other))
    return ours == theirs


def shares_a_word(name: str, other: str) -> bool:
    return any(word.isalpha() and len(word) > 2 and word in other.lower() for word in _words(name))


def is_snapshot_of(name: str, subject: Subject) -> bool:
    return subject.is_called(_SNAPSHOT.sub("", name))


def _names(text: Text) -> Iterator[str]:
    yield from text.marked
    yield from ids_in(text.plain)
    for title in titles_in(text.plain):
        # A sentence's first word has a capital too, and "Model" may close a title.
        words = pattern("(?: (?:<thing>|<any_ending>))+$").sub("", title).split()
        yield from (" ".join(words[start:]) for start in range(min(3, len(words))))
    if len(text.plain) <= LONGEST_NAME:
        yield from (line.strip() for line in re.split(r"[\n,(^*]", text.plain))


def _families(text: Text) -> Iterator[str]:
    if says("<family>", text.plain):
        for name in (*titles_in(text.plain), *ids_in(text.plain)):
            before, _, rest = text.plain.partition(name)
            is_whole = re.search(r"\d", name) and not says("<only_some>[^.]*$", before[-40:])
            if is_whole and says("^ (?:model |and (?:all )?its )?<family>", rest[:30]):
                yield name


def _without_host(name: str) -> str:
    """Not of an API's path, nor of batch/v1, whose last part alone says nothing."""
    core = pattern(_HOST_AFFIXES).sub("", name)
    is_a_path = re.search(r"^/| /|://", name) or re.match(r"v?\d", core)
    return name if is_a_path else core


def _words(name: str) -> list[str]:
    name = re.sub(r"(?<=\d)p(?=\d)", ".", name.lower().replace("+", " plus"))
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)\.0(?![\d.])|(?<![a-z])v(?=\d)", "", name))


def _key(name: str) -> str:
    return "".join(_words(name))


def _id_keys(name: str) -> list[str]:
    """With its publisher as well, since a slug may run the two together."""
    return list(filter(None, (_key(name), _key(_without_host(name)))))


def _title_keys(name: str) -> list[str]:
    """ "Lark 3 Pro" and "Lark Pro 3" are one model."""
    words = _words(pattern("<maker>(?:['\u2019]s)?|<often_left_out>").sub(" ", name))
    letters = sorted(filter(str.isalpha, words))
    if not letters or len(words) < 2:
        return []
    return ["".join(words), " ".join([*letters, *filter(str.isdigit, words)])]
