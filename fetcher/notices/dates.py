"""Dates as vendors spell them."""

import calendar
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)[0-9][0-9])"
# Fuller spellings first. A date inside an id, such as lark-2024-05-13, is none.
_SPELLINGS = [
    re.compile(rf"(?<![\w@/.-]){spelling}(?![\w/]|[-.]\w)", re.IGNORECASE)
    for spelling in (
        rf"{_YEAR}[-/.](?P<month>[01]?[0-9])[-/.](?P<day>[0-3]?[0-9])(?:T[0-9:.+-]+Z?)?",
        rf"{_YEAR}[- ]{_MONTH}[- ]{_DAY}(?!,? [0-9]{{4}})",
        rf"{_MONTH}-{_DAY}-{_YEAR}",
        rf"{_DAY}-{_MONTH}-(?P<year>[0-9][0-9])",
        rf"{_MONTH} {_DAY}(?: ?, ?| ){_YEAR}",
        rf"{_DAY}(?: of |[- ]){_MONTH},?[- ]{_YEAR}",
        r"(?P<first>[0-3]?[0-9])/(?P<second>[0-3]?[0-9])/(?P<year>(?:20)?[0-9][0-9])",
        rf"(?P<first>[0-3]?[0-9])-(?P<second>[0-3]?[0-9])-{_YEAR}",
        rf"(?P<day>[0-3]?[0-9])\.(?P<month>[01]?[0-9])\.{_YEAR}",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"{_YEAR}-(?P<month>[01][0-9])",
        rf"{_MONTH} {_DAY}",
    )
]
_DAY_FIRST = re.compile(r"(?<![\w/-])(?:1[3-9]|2[0-9]|3[01])([/-])[01]?[0-9]\1(?:20)?[0-9]{2}\b")


class DateMatch(NamedTuple):
    start: int
    end: int
    day: date | None  # None if there is no such day, or its year is not known


class DateParser(NamedTuple):
    """What a page says elsewhere that settles how its dates are read."""

    day_first: bool = False
    written_on: date | None = None

    def find(self, text: str) -> list[DateMatch]:
        found = []
        for match in _spelt_dates(text):
            try:
                day = self._day(match.groupdict())
            except ValueError:
                day = None
            found.append(DateMatch(*match.span(), day))
        return sorted(found, key=lambda each: each.start)

    def days(self, text: str) -> list[date]:
        return [found.day for found in self.find(text) if found.day]

    def _day(self, parts: dict[str, str]) -> date | None:
        if "first" in parts:
            order = ("day", "month") if self.day_first else ("month", "day")
            parts |= zip(order, (parts["first"], parts["second"]), strict=True)
        month = int(parts.get("month") or _MONTHS.index(parts["name"][:3].lower()) + 1)
        if "year" not in parts:
            return self._nearest(month, int(parts["day"]))
        year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
        # A month alone counts as its last day, so that nothing is called ended too soon.
        return date(year, month, int(parts.get("day") or calendar.monthrange(year, month)[1]))

    def _nearest(self, month: int, day: int) -> date | None:
        """A notice looks ahead, or back by a few weeks."""
        if not (written := self.written_on):
            return None
        this_year = date(written.year, month, day)
        return this_year if (written - this_year).days < 60 else date(written.year + 1, month, day)


def puts_day_first(text: str) -> bool:
    return _DAY_FIRST.search(text) is not None


@lru_cache(maxsize=4096)
def _spelt_dates(text: str) -> list[re.Match[str]]:
    found = []
    for spelling in _SPELLINGS if re.search("[0-9]", text) else ():
        if matches := list(spelling.finditer(text)):
            found += matches
            text = spelling.sub(lambda match: "\0" * len(match[0]), text)
    return found
