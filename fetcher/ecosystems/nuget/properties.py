"""MSBuild's properties and conditions, as far as the project's files settle them."""

import re
from itertools import islice, product
from typing import NamedTuple

from policies.items.item import Place

_MOST_VALUES = 16
_LONGEST = 2000
_PROPERTY = re.compile(r"\$\(([\w-]+)\)")
_COMPUTED = re.compile(r"[$@%]\(")
_SIDE = r"\s*('[^']*'|[^\s'=!]+)\s*"
_COMPARISON = re.compile(rf"{_SIDE}([=!])={_SIDE}")


class Value(NamedTuple):
    text: str | None  # None if only a build could tell
    places: tuple[Place, ...] = ()  # of the properties that it is made of


class Properties:
    """Each may have several values: one for each condition that is left to the build."""

    def __init__(self) -> None:
        self._values: dict[str, list[Value]] = {}
        self._always_set: set[str] = set()

    def __getitem__(self, name: str) -> list[Value]:
        return self._values.get(name.lower(), [])

    def is_only(self, name: str, text: str) -> bool:
        """Whether every build gives the property that value."""
        return self.holds(f"'$({name})' == '{text}'") is True

    def is_never_empty(self, name: str) -> bool:
        return name.lower() in self._always_set and all(each.text != "" for each in self[name])

    def fix(self, name: str, text: str) -> None:
        self._values[name.lower()] = [Value(text)]
        self._always_set.add(name.lower())

    def assign(self, name: str, text: str, place: Place, is_certain: bool) -> None:
        name = name.lower()
        if name not in self._values:  # a list that extends itself starts empty
            text = re.sub(rf"(?i)\$\({re.escape(name)}\)", "", text)
        values = [Value(each.text, (place, *each.places)[:4]) for each in self.expand(text)]
        self._values[name] = _limited(values if is_certain else [*self[name], *values])
        if is_certain:
            self._always_set.add(name)

    def expand(self, text: str) -> list[Value]:
        pieces = _PROPERTY.split(text.strip())
        names = list(dict.fromkeys(map(str.lower, pieces[1::2])))
        found = []
        for chosen in islice(product(*(self[n] or [Value(None)] for n in names)), _MOST_VALUES + 1):
            given = dict(zip(names, chosen, strict=True))
            parts = [given[each.lower()].text if i % 2 else each for i, each in enumerate(pieces)]
            joined = "".join(filter(None, parts))
            is_known = not (None in parts or len(joined) > _LONGEST or _COMPUTED.search(joined))
            places = tuple(place for each in chosen for place in each.places)
            found.append(Value(joined if is_known else None, places))
        return _limited(found)

    def holds(self, condition: str, assigned: str = "") -> bool | None:
        """None if the build decides. `assigned` is the property that the condition guards."""
        if not condition.strip():
            return True
        if not (comparison := _COMPARISON.fullmatch(condition)):
            return None
        left, right = (side.strip("'") for side in comparison.group(1, 3))
        is_equality, used = comparison[2] == "=", _PROPERTY.findall(condition.lower())
        if used == [assigned.lower()] and not (right or self[assigned]):
            return is_equality  # the way to write a default
        if not self._always_set.issuperset(used):
            return None
        outcomes = {
            None if a.text is None or b.text is None else a.text.lower() == b.text.lower()
            for a, b in product(self.expand(left), self.expand(right))
        }
        return None if None in outcomes or len(outcomes) > 1 else outcomes.pop() == is_equality


def _limited(values: list[Value]) -> list[Value]:
    values = list(dict.fromkeys(values))
    return values if len(values) <= _MOST_VALUES else [*values[: _MOST_VALUES - 1], Value(None)]
