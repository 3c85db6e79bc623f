"""What one place on a page says of the subject."""

from datetime import date
from typing import Literal

from msgspec import Struct

Verdict = Literal[
    "notice",  # it is deprecated, or on its way out
    "scheduled",  # it is supported, and a calendar gives its dates
    "live",  # it is listed as in service
    "withdrawn",  # a notice for it is taken back
    "unclear",  # it stands near such wording, and the rules cannot decide
]


class Statement(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    quote: str
    columns: tuple[tuple[str, str], ...] = ()  # of the table's row in the quote
    since: date | None = None
    removal: date | None = None
    promised_until: date | None = None  # a live one will not end sooner
    is_gone: bool = False
    replacement: str | None = None
    replacement_needs: str | None = None  # what the page says must go with it, such as a setting
    in_table: bool = False
    by_status: bool = False  # a status cell says so, which is more than a heading does
    version: str | None = None  # of a row that speaks of one version only
