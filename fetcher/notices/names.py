"""Where a text names a thing. Ids match whole: lark-3 is neither lark-3-mini nor Lark 3 Pro."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TypeVar

from fetcher.documents.outline import Text
from fetcher.notices.braces import CHOICES
from fetcher.notices.dates import DateParser
from fetcher.notices.vocabulary import other_names_of, pattern, says
from policies.versions.schemes import is_lower

T = TypeVar("T")

NAME, DATE = "◇", "◷"

_LONGEST_TITLE = 200
_TOKEN = re.compile(r"[@/]?\w(?:[\w.:/@+=-]*[\w+])?")
_NAME_START, _NAME_END = re.compile(r"(?<![\w./-])"), re.compile(r"(?!\w|[-./]\w)")
_MORE_IN_BRACES = re.compile(rf"[-.:@]?{CHOICES}")  # lark-2-{mini,pro} is not lark-2
_TITLED = re.compile(
    r"(?<![\w.-])[A-Z][\w.+-]*(?<!\.)(?: (?:(?:[A-Z0-9]|v\d)[\w.+-]*(?<!\.)|mini\b|nano\b))*"
)
_ENGLISH_COMPOUND = re.compile(r"[A-Za-z][a-z]*(?:[-/][a-z]+){1,2}|\d+(?:-[a-z]+)+|e\.g|i\.e")
_OTHER_VERSIONS = r"(?:v?\d[\d.x]*(?:,? and |,? or |, )){0,20}"
_FIRST_WORD = re.compile(r"^(?:The|A|An|Both|All|Our|On|In|As|We|Use|Please|Effective|Starting) ")


def is_id(token: str) -> bool:
    """Whether a word could be nothing but a name, even with no mark around it."""
    if token.isalpha() or "://" in token:
        return False
    if _ENGLISH_COMPOUND.fullmatch(token) or not re.search("[A-Za-z]", token):
        return False
    return re.search(r"[A-Za-z]\d|\d[A-Za-z]+\d|\w[-_/.:@]\w|^[@/]", token) is not None


def ids_in(text: str) -> list[str]:
    """Where a name is expected, so that lark-latest is no English compound."""
    tokens = _TOKEN.findall(text)
    return [token for token in tokens if is_id(token) or ("-" in token and token[0].islower())]


def titles_in(text: str) -> list[str]:
    """Runs of capitalised words and numbers, which may be display names."""
    titles = (title for title in _TITLED.findall(text) if len(title) <= _LONGEST_TITLE)
    return [_FIRST_WORD.sub("", title) for title in titles]


@dataclass
class Subject:
    """The thing that is asked about."""

    name: str
    version: str | None = None
    provider: str | None = None
    also: tuple[str, ...] = ()
    deprecation_is_removal: bool = False  # by its provider's rule

    def __post_init__(self) -> None:
        if self.version in (self.name, *self.also):
            self.version = None
        usual = other_names_of(self.name) if self.version else ()
        self.names = tuple(dict.fromkeys((self.name, *self.also, *usual)))  # all count alike

    def is_called(self, name: str) -> bool:
        return any(name.lower() == own.lower() for own in self.names)

    def renamed(self, name: str, version: str | None = None) -> "Subject":
        return replace(self, name=name, version=version or self.version, also=())

    def also_called(self, *names: str) -> "Subject":
        return replace(self, also=(*self.also, *names))

    @cached_property
    def _keywords(self) -> list[str]:
        """Every mention holds one of these, and to look for them is much faster than a pattern."""
        words = [max(name.lower().split(), key=len, default="") for name in self.names]
        return [*words, *self.cycles[-1:]]

    def may_be_in(self, text: str) -> bool:
        return self.may_be_in_lowered(text.lower())

    def may_be_in_lowered(self, text: str) -> bool:
        return any(map(text.__contains__, self._keywords))

    def among(self, things: Sequence[T], lowered: Sequence[str]) -> list[T]:
        """Those whose text, given in lower case, may mention it."""
        found = {at for word in self._keywords for at, text in enumerate(lowered) if word in text}
        return [things[at] for at in sorted(found)]

    @cached_property
    def cycles(self) -> list[str]:
        """The version and each line that it belongs to: 3.8.10, 3.8, 3."""
        if not self.version:
            return []
        version = re.sub(r"^v(?=\d)|(?<=\d)(?:\.x|[ -]lts)$", "", self.version.lower())
        parts = version.split(".") if re.fullmatch(r"\d+(?:\.\d+)*", version) else [version]
        return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]

    @property
    def lines(self) -> list[str]:
        """The cycles without a bare major, since "Python 3" is about more than 3.8."""
        return [cycle for cycle in self.cycles if "." in cycle or cycle == self.cycles[0]]

    @cached_property
    def _spellings(self) -> re.Pattern[str]:
        longest_first = sorted(self.names, key=len, reverse=True)
        names = (r"\s".join(map(re.escape, each.split())) for each in longest_first)
        name = f"(?:{'|'.join(names)})"
        spellings = [name]
        if self.cycles:
            version = f"(?:{'|'.join(map(re.escape, self.lines))})(?:\\.x)?"
            majors = f"{re.escape(self.cycles[-1])}\\.x"
            alone = [re.escape(self.cycles[0])] if is_id(self.cycles[0]) else []
            spellings = [
                rf"{name},?(?:[-@:/ ]| ?\(?versions? )?{_OTHER_VERSIONS}v?(?:{version}|{majors})",
                rf"(?<!SDK )(?<!CLI )(?<!client )(?<!library )(?:version |v){version}",
                *alone,
                rf"{name}(?!,? \(?(?:versions? )?v?\d)",
            ]
        whole = r"(?<![\w@/+=])(?<!\w[-.:])(?<![\"\]]\.)(?i:{})(?![\w+]|[-./:@=]\w)"
        return re.compile(whole.format("|".join(spellings)))

    def mentions(self, text: Text) -> Iterator[re.Match[str]]:
        if not self.may_be_in(text.plain):
            return
        marked = {name.lower() for name in text.marked}
        for match in self._spellings.finditer(text.plain):
            if _MORE_IN_BRACES.match(text.plain, match.end()):
                continue
            after = text.plain[match.end() : match.end() + 60]
            before = text.plain[max(0, match.start() - 60) : match.start()]
            is_display_name = " " in match[0] or match[0] != match[0].lower()
            is_set_apart = match[0] in marked and not is_display_name
            if match[0].isalpha() and says(r"<codenamed> (?:[\d.]+ (?:lts )?)?$", before):
                yield match  # a codename, as Bookworm is in "Debian Bookworm 12"
                continue
            is_whole = says(r"^<codenamed> [\d.]+$", match[0]) or not _continues_the_name(after)
            # As "Whisper Large" is in "Distil Whisper Large".
            is_a_tail = re.match("[A-Z0-9]", match[0]) and _ends_in_a_name(before)
            if is_set_apart or (is_whole and not is_a_tail):
                yield match

    def is_anothers_version(self, mention: re.Match[str], heading: Text) -> bool:
        """As v8.0 is in "Loom v8.0", unless Loom is the subject by a name that we do not know."""
        if self.is_called(mention[0]) or not re.match(r"(?i)version |v\d", mention[0]):
            return False
        before, after = mention.string[: mention.start()], mention.string[mention.end() :]
        owner = re.match(r" of ((?:[\w.-]+ ?){1,4})", after)
        is_a_tools = says("<tooling>", owner[1] if owner else heading.plain)
        return _ends_in_a_name(before[-60:]) or (is_a_tools and not says("<tooling>", self.name))

    def version_fit(self, cell: str) -> int:
        """How closely a cell gives the pin's version: 0 if not at all, more for a narrower line."""
        if not self.cycles:
            return 0
        names = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
        own = rf"(?i)^(?:(?:\W|\w+ )?(?:{names})\W?|\W)?(?:(?:version|release|server)[ /-])?v?"
        cell = re.sub(r"^\^(\d+(?:\.[1-9]\d*)?)(?:\.0)+", r"\1", cell).replace(".*", ".x")
        cell = re.sub(r"(?<=\d)\.[xyz](?:\.[xyz])?\b", ".x", re.sub(own, "", cell), flags=re.I)
        if re.match(r"[A-Za-z.]+ ", cell):
            return 0  # another product's
        if span := re.match(r"(\d+\.\d+) ?(?:[\u2013-]|to|through) ?(\d+\.\d+)(?![\d.])", cell):
            line = next((each for each in self.cycles if each.count(".") == 1), "")
            is_outside = not line or is_lower(line, span[1]) or is_lower(span[2], line)
            return 0 if is_outside else len(line)
        listed = (
            re.match(r"v?(\w[\w.-]*?)(?:\.x)?(?:$|[^\w.-])", each)
            for each in re.split(r",? and |,? or |, | / |\n", cell.partition("(")[0])
        )
        return max(
            (len(each[1]) for each in listed if each and each[1].lower() in self.cycles), default=0
        )


def _continues_the_name(after: str) -> bool:
    word = re.match(r" (?:\((?=\d{4}\)))?([\w.-]*\w)", after)
    ordinary = "^(?:<thing>|<any_ending>|<done>|<to_come>|<preposition>|and|or|lts|supported)"
    if not word or says(ordinary, after.lstrip(" ")):
        return False
    if any(found.start == 1 for found in DateParser().find(after[:30])):
        return False
    is_next_id = is_id(word[1]) and re.search("[a-z].*[-/_]", word[1], re.IGNORECASE)
    return not is_next_id and (not word[1][0].islower() or says("^<variant>$", word[1]))


def _ends_in_a_name(before: str) -> bool:
    word = re.search(r"(?<![\w'\u2019.-])([A-Z][\w.-]*\w) $", before)
    if not word or is_id(word[1]):
        return False
    ordinary = "<maker>|<any_ending>|<thing>|<live>|<preposition>|<same_thing>|<moving>|<toward>"
    return not says(f"^(?:{ordinary}|legacy|all|our)$", word[1])


def name_spans(text: Text) -> list[tuple[int, int]]:
    """The spans of all names, in order: marked ones, ids, and titles that hold a number."""
    free = text.plain
    spans: list[tuple[int, int]] = []

    def take(start: int, end: int, is_name: bool = True) -> None:
        nonlocal free
        free = free[:start] + "\0" * (end - start) + free[end:]
        if is_name:
            spans.append((start, end))

    for found in DateParser().find(free):
        take(found.start, found.end, is_name=False)
    for name in filter(_is_marked_name, sorted(text.marked, key=len, reverse=True)):
        start = -1
        while (start := free.find(name, start + 1)) >= 0:
            if _NAME_START.match(free, start) and _NAME_END.match(free, start + len(name)):
                take(start, start + len(name))
    for match in _TITLED.finditer(free):
        opening = _FIRST_WORD.match(match[0])
        title = match[0][opening.end() if opening else 0 :]
        if " " in title and re.search(r"\d", title) and not says("<any_ending>", title):
            take(match.end() - len(title), match.end())
    for match in _TOKEN.finditer(free):
        if is_id(match[0]) and not says("^<any_ending>$", match[0]):
            take(*match.span())
    return sorted(spans)


def names_in(text: Text) -> list[str]:
    return [text.plain[start:end] for start, end in name_spans(text)]


@lru_cache(maxsize=4096)
def _is_marked_name(marked: str) -> bool:
    if " " not in marked:
        return not says("^(?:<any_ending>|<denied>|not|here|note|<moving>)\\W*$|:$|://", marked)
    is_title = all(not word.islower() or says("<variant>", word) for word in marked.split())
    return is_title and not says("<any_ending>|<moving>|guide|<successor>|:$", marked)


@lru_cache(maxsize=8192)
def mask(text: Text, start: int = 0, end: int | None = None) -> str:
    """A stretch of the text with one sign for each name and each date, to show its grammar."""
    part = Text(text.plain[start:end], text.marked)
    signs = [(*span, NAME) for span in name_spans(part)]
    signs += [(found.start, found.end, DATE) for found in DateParser().find(part.plain)]
    result = part.plain
    for sign_start, sign_end, sign in sorted(signs, reverse=True):
        result = result[:sign_start] + sign + result[sign_end:]
    return result


def only_names(text: Text) -> bool:
    """Whether it is names and nothing else, as an item of a list of ids is."""
    masked = mask(text)
    return NAME in masked and not re.search(rf"\w|{DATE}", pattern("<same_thing>").sub("", masked))
