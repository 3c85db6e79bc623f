"""Which model a leaderboard's row is about, however the board spells it.

A row's label is cut into parts at its brackets and its `+` signs. One part must be a model's whole
name, so `lark-3-mini` is never `lark-3`. The other parts are the row's setting.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from policies.items.providers import Providers

_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_SNAPSHOT = re.compile(
    rf"(?<![a-z\d.])(?:20\d\d-?{_MONTH}-?{_DAY}|{_MONTH}-20\d\d|{_MONTH}-?{_DAY}"
    rf"|2\d\.?{_MONTH}|00\d)(?![a-z\d]|\.\d)"
)
# What a host adds to the maker's id: a path, a region or a maker, and its own version.
_HOSTS_PREFIX = re.compile(r"^(?:[a-z][a-z.-]*/)+|^(?:[a-z-]+\.)+(?=[a-z]{3})")
_HOSTS_VERSION = re.compile(r"-v1:0$|(?<=\d{8})-v\d(?::\d)?$|-v\d(?=@\d{8})")
_PARTS = re.compile(r"[(\[]([^()\[\]]*)[)\]]|([+&,;]|\s(?:-|w/|with)\s)")
_LEVEL = r"(?:minimal|low|medium|x?high|max)(?:[-_ ](?:effort|reasoning))?"
# A budget such as `32K` needs its underscore: `lark-3-32k` is a model with a longer context.
_EFFORT = re.compile(
    rf"(?<=\w)[-_ ]((?:(?:no|non)[-_ ]?)?(?:thinking|reasoning)(?:[-_ ]\w+)?(?:[-_ ]{_LEVEL})?"
    rf"|{_LEVEL}|(?<=_)(?:\d+k|none))$",
    re.IGNORECASE,
)
# Some makers sell `lark-3-thinking` or `lark-3-max` beside `lark-3`.
_MAY_BE_SOLD = re.compile(r"(?!.*effort$).*(?:think|reason)|[- ]max$", re.IGNORECASE)
# In brackets these are still a part of the name: `Lark 3 (mini)`.
_VARIANT = re.compile(r"mini|nano|lite|pro|flash|turbo|base|[\d.]+b", re.IGNORECASE)
_OTHER_RELEASE = re.compile(r"\b(?:preview|exp|experimental|beta|prev|old|new)\b", re.IGNORECASE)
_MAKERS = {"alibaba", "amazon", "google", "meta", "microsoft", "moonshotai", "nvidia"}


class Match(Struct, frozen=True):
    model: str
    setting: str = ""  # all else that the label says: a harness, an effort, a mode
    doubt: str = ""  # why the score may not be this model's own; empty if it surely is


class _Spelling(NamedTuple):
    stem: tuple[str, ...]
    snapshot: str  # its digits


class _Part(NamedTuple):
    text: str
    is_bracketed: bool = False
    is_added: bool = False  # it follows a `+` or an `&`


class ModelNames:
    """Some models, to be looked for in labels."""

    def __init__(self, models: Mapping[str, Iterable[str]], providers: Providers) -> None:
        """`models` gives each id's other names: `Facts.same_as`, and the user's `also_known_as`."""
        self._providers = providers
        self._verbatim: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[tuple[str, ...], dict[str, set[str]]] = defaultdict(dict)
        for model, others in models.items():
            for name in (model, *others):
                self._verbatim[name.casefold()].append(model)
                stem, snapshot = _spelling(name)
                if stem:
                    self._by_stem[stem].setdefault(model, set()).add(snapshot)

    def matches(self, label: str) -> list[Match]:
        """At most one for each model, the sure ones first."""
        found = [Match(model) for model in self._verbatim.get(label.strip().casefold(), ())]
        parts = _parts(label)
        found += (match for at in range(len(parts)) for match in self._in_part(parts, at))
        best: dict[str, Match] = {}
        for match in sorted(found, key=lambda each: bool(each.doubt)):
            best.setdefault(match.model, match)
        return list(best.values())

    def _in_part(self, parts: list[_Part], at: int) -> Iterator[Match]:
        name, others = parts[at].text, parts[:at] + parts[at + 1 :]
        if at and name.isalpha():
            return  # one word after a name is a setting, though some model may be called so
        dated = ""
        if at + 1 < len(parts) and parts[at + 1].is_bracketed and not _spelling(name).snapshot:
            dated = parts[at + 1].text if _SNAPSHOT.fullmatch(parts[at + 1].text) else ""
        found = list(self._named(name, dated))
        if not found and (effort := _EFFORT.search(name)):
            name = name[: effort.start()]
            # No maker puts a model's name after a snapshot's date.
            is_setting = _spelling(name).snapshot or not _MAY_BE_SOLD.match(effort[0])
            why = "" if is_setting else f"with `{effort[1]}` it may be another model"
            if re.search(r"\d", name):
                found = [(model, doubt or why) for model, doubt in self._named(name, dated)]
            others.insert(at, _Part(effort[1]))
        for model, doubt in found:
            setting = ", ".join(each.text for each in others if doubt or each.text != dated)
            yield Match(model, setting, self._doubt_from_others(parts, at) or doubt)

    def _named(self, name: str, dated: str) -> Iterator[tuple[str, str]]:
        """Each model that has this whole name, and any doubt about its snapshot."""
        first, *rest = re.split(r"[\s:-]+", name, maxsplit=1)
        has_maker = first.lower() in _MAKERS or self._providers.named(first)
        unbranded = [each for each in rest if has_maker and not re.match(r"(?i)v?\d", each)]
        for spelt in (name, *unbranded):
            stem, snapshot = _spelling(f"{spelt} {dated}".strip())
            for model, known in self._by_stem.get(stem, {}).items():
                if any(_is_same_snapshot(snapshot, each) for each in known):
                    yield model, ""
                elif not snapshot:
                    yield model, "the board does not say which snapshot it ran"
                elif known == {""} or (dated and "" in known):
                    yield model, "the board's date may be that of another snapshot"
            if snapshot:  # boards leave `preview` out where the date says as much
                for model, known in self._by_stem.get(_stem([*stem, "preview"]), {}).items():
                    if any(_is_same_snapshot(snapshot, each) for each in known):
                        yield model, ""

    def _doubt_from_others(self, parts: list[_Part], at: int) -> str:
        for index, other in enumerate(parts):
            if index == at:
                continue
            if self._is_a_model(other.text) or (index > at and other.is_added):
                return f"the score is shared with {other.text}"
            if index > at and _OTHER_RELEASE.search(other.text):
                return f"`{other.text}` may mean another release"
        return "the board names it only in brackets" if parts[at].is_bracketed else ""

    def _is_a_model(self, text: str) -> bool:
        """A maker's tool, such as `Lark CLI`, has no number."""
        as_id = re.sub(r"\s+", "-", text)
        is_known = _spelling(text).stem in self._by_stem or self._providers.maker_of(as_id)
        return bool(is_known and re.search(r"\d", text))


def same_model(name: str, aliases: Iterable[str], ids: Collection[str]) -> tuple[str, ...]:
    """The other names that have only ever meant this model, given all of its provider's `ids`.

    An alias moves from one snapshot to the next, so an old score under it may be of either.
    """
    own = _spelling(name)
    bare = _SNAPSHOT.sub("", name.lower()).strip("-@")
    family = (_spelling(each) for each in ids if bare[:2] in each)
    snapshots = {each.snapshot for each in (own, *family) if each.stem == own.stem}
    if len(snapshots - {""}) > 1:
        return ()
    same = [each for each in aliases if _spelling(each).stem == own.stem]
    if "" not in snapshots:
        same.append(bare)  # nothing else goes by that name
    return tuple(dict.fromkeys(each for each in same if each.lower() != name.lower()))


def family_of(name: str) -> tuple[str, ...]:
    """What a model's alias and all of its snapshots have in common."""
    return tuple(word for word in _spelling(name).stem if word != "latest")


def _parts(label: str) -> list[_Part]:
    label = re.sub(r"(?<=\w)\+(?=$|\s|-)(?! \w)", " plus", label)
    parts: list[_Part] = []
    is_added = False
    pieces = _PARTS.split(label)
    for text, bracketed, sign in zip(
        pieces[::3], [*pieces[1::3], None], [*pieces[2::3], None], strict=True
    ):
        if text.strip():
            parts.append(_Part(text.strip(), is_added=is_added))
        is_added = sign in ("+", "&")
        if bracketed and parts and _VARIANT.fullmatch(bracketed):
            parts[-1] = parts[-1]._replace(text=f"{parts[-1].text} {bracketed}")
        elif bracketed:
            parts.append(_Part(bracketed.strip(), is_bracketed=True))
    return parts


def _spelling(name: str) -> _Spelling:
    name = _HOSTS_VERSION.sub("", _HOSTS_PREFIX.sub("", name.lower())).replace("+", " plus")
    snapshot = re.sub(r"\D", "", "".join(_SNAPSHOT.findall(name)))
    words = re.findall(r"\d+[^\W\d_]*|[^\W\d_]+", _SNAPSHOT.sub(" ", name))
    return _Spelling(_stem(words), snapshot)


def _stem(words: list[str]) -> tuple[str, ...]:
    """`Lark 4 Swift` is `lark-swift-4`, but the order of numbers counts."""
    first, rest = words[:1], words[1:]
    numbers = [word for word in rest if word[0].isdigit()]
    return (*first, *sorted(word for word in rest if not word[0].isdigit()), *numbers)


def _is_same_snapshot(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short == long or ((len(short), len(long)) == (4, 8) and long.endswith(short))
