"""What the rows of a page say of the subject."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from fetcher.documents.outline import Text
from fetcher.notices.dates import DateParser
from fetcher.notices.details import is_limited_in_scope, shared_advice, shared_dates
from fetcher.notices.list_kinds import ListKind, list_kind
from fetcher.notices.names import Subject, is_id, mask, names_in
from fetcher.notices.row_matching import rows_about, version_of
from fetcher.notices.rows import DATED, LIFECYCLE, LONGEST_CELL, NAMING, Cell, Row, is_blank
from fetcher.notices.sections import ListContext, Page
from fetcher.notices.statement import Statement, Verdict
from fetcher.notices.statuses import hints_at_an_end, remarks_on_its_state, status_of
from fetcher.notices.vocabulary import says
from fetcher.notices.wording import Dates, dates_in, is_routine, replacements_in
from fetcher.notices.wordless import has_an_unexplained_date

_MOST_ROWS = 300
_GONE_ERROR = re.compile(r"\b410 Gone\b|_(?:DEPRECATED|RETIRED|REMOVED)\b")


class _Signs(NamedTuple):
    """What a row's verdict rests on."""

    context: ListContext
    status: ListKind | None
    dates: Dates
    has_successor: bool


def statements(page: Page, rows: list[Row], subject: Subject) -> Iterator[Statement]:
    sure, doubtful = rows_about(page, rows, subject)
    yield from filter(None, (_statement(page, row, subject) for row in sure[:_MOST_ROWS]))
    for row in doubtful[:_MOST_ROWS]:
        if (said := _statement(page, row, subject)) and said.verdict != "live":
            yield Statement(verdict="unclear", quote=row.quote)


def is_about_a_lifecycle(page: Page, row: Row) -> bool:
    """Whether the rules can read this row, whichever thing it is about."""
    has_a_name = any(re.match(r"[\w@/.]", text) for text in row.texts(*NAMING))
    told = " ".join(row.texts(*LIFECYCLE))
    if not has_a_name or says(r"loading|\{\{", row.quote):
        return False
    if told.strip() or status_of(row) in ("gone", "ending"):
        return True
    return page.context(row.at).kind in ("gone", "ending")


def _statement(page: Page, row: Row, subject: Subject) -> Statement | None:
    context = _context(page, row)
    if context.kind == "part" or (context.kind == "successor" and not row.under(*LIFECYCLE)):
        return None
    date_parser, status = page.date_parser(row.at), status_of(row)
    own = _dates(row, date_parser)
    replacement = _replacement(row, subject)
    verdict = _verdict(page, row, _Signs(context, status, own, bool(replacement)))
    if verdict in ("notice", "scheduled") and _has_a_caveat(page, row, context, subject):
        verdict = "unclear"
    if verdict in (None, "live", "unclear"):
        by_status = verdict == "live" and (status is not None or _is_unscheduled(row))
        return verdict and Statement(
            verdict=verdict,
            quote=row.quote,
            in_table=verdict == "live",
            by_status=by_status,
            promised_until=_promised_until(row, date_parser) if by_status else None,
            version=version_of(row, subject),
        )
    dates, quotes = own, [row.quote]
    has_end_column = bool(row.under("removal", "support_end"))
    if verdict == "notice" and not has_end_column:
        around, sentence = shared_dates(page, row.at, " ".join(row.texts(*NAMING)))
        if own.since and around.removal and around.removal < own.since:
            around, sentence = Dates(), None  # nothing ends before it is deprecated
        what_of = f"{context.said_by.plain if context.said_by else ''} {row.quote[:LONGEST_CELL]}"
        if says("<removed>|<removing>|<removal>", what_of):
            effective = (date_parser.days(cell.text.plain) for cell in row.under("date"))
            own = own.filled_from(Dates(removal=max(next(effective, []), default=None)))
        dates = own.filled_from(around)
        quotes[:0] = [sentence.plain] if sentence and not own.removal else []
    if not row.under(*DATED, "status") and context.said_by and context.said_by.plain not in quotes:
        quotes.insert(0, context.said_by.plain)
    if not (replacement or row.under("replacement")) and verdict == "notice":
        replacement, advice = shared_advice(page, row.at)
        quotes += [advice] if advice and advice not in quotes else []
    ended = (status or context.kind) == "gone"
    is_promised = any(says("<not_firm>", text) for text in row.texts(*DATED))
    removal = dates.removal
    if not (removal or has_end_column):
        # Nobody gives the hour of a mere warning.
        is_timed = any(re.search(r" \d\d?:\d\d", text) for text in row.texts("since"))
        stops_then = is_timed or subject.deprecation_is_removal or page.deprecation_is_removal
        removal = dates.since if stops_then else own.since if ended else None
    return Statement(
        verdict=verdict,
        quote=" … ".join(quotes),
        columns=row.columns,
        since=dates.start,
        removal=removal,
        is_gone=ended and not is_promised,
        replacement=replacement,
        in_table=True,
        by_status=verdict == "scheduled" and status == "live",
        version=version_of(row, subject),
    )


def _promised_until(row: Row, date_parser: DateParser) -> date | None:
    not_firm = (text for text in row.texts("removal") if says("<not_firm>", text))
    texts = (text[:LONGEST_CELL] for text in (*row.texts("floor"), *not_firm))
    return min((day for text in texts for day in date_parser.days(text)), default=None)


def _has_a_caveat(page: Page, row: Row, context: ListContext, subject: Subject) -> bool:
    is_put_off = says("cancell?ed|postponed|reinstated|on hold", row.quote)
    if is_put_off and not says("(?:to|until) ◷", mask(Text(row.quote[:LONGEST_CELL]))):
        return True
    lead = context.said_by if context.kind in ("gone", "ending") else None
    return bool(lead and is_limited_in_scope(page, lead, subject)) or page.is_in_an_example(row.at)


def _verdict(page: Page, row: Row, signs: _Signs) -> Verdict | None:
    context, status, dates, has_successor = signs
    around = context.kind
    if status in ("gone", "ending"):
        return "notice"
    if dates.removal and _is_on_a_calendar(row, context, has_successor):
        return "scheduled"
    if around in ("gone", "ending") and not status:
        if row.is_unmarked and not (any(dates) or has_successor):
            return "live"
        # What has gone has a date, so a row without one does not belong with the others.
        is_open = row.under(*DATED) and not (any(dates) or has_successor) and around == "gone"
        return "unclear" if is_open else "notice"
    if any(dates):
        return _by_its_dates(page, row, signs)
    is_out = any(says(r"^\W*<out_of_service>", text) for text in row.texts("status"))
    if is_out or (not status and hints_at_an_end(row)):
        return "unclear"
    if status or around == "live" or row.is_unmarked or _is_unscheduled(row):
        return "live"
    if row.under(*DATED):
        unread = [t for t in row.texts(*DATED) if not (is_blank(t) or says("^<no_date>$", t))]
        return "unclear" if unread or has_successor else "live"
    if around == "topic" and row.under("replacement", "date"):
        return "notice"
    is_near = around in ("topic", "near", "mixed")
    is_near |= has_successor and page.is_about_endings(row.at)
    is_near |= has_an_unexplained_date(page, row)
    is_ending = says("<any_ending>", " ".join(row.texts(*NAMING))) or _GONE_ERROR.search(row.quote)
    return "unclear" if is_near or row.under("status") or is_ending else None


def _by_its_dates(page: Page, row: Row, signs: _Signs) -> Verdict:
    """Every release has dates on a calendar. A notice names a successor, or lists only endings."""
    (around, _), status, dates, has_successor = signs
    if around == "live" and any(says("<forecast>", lead.plain) for lead in page.leads(row.at)):
        return "scheduled" if dates.removal else "live"
    is_general = any(says("^<generally_available>", text) for text in row.texts("status"))
    if has_successor and not (status and (dates.start or is_general)):
        return "notice"
    if status or around in ("live", "mixed") or row.under("released"):
        return "scheduled"
    if row.under("removal") and not row.under("since"):
        lists_releases = all(re.match(r"v?\d", text) for text in row.texts(*NAMING))
        return "scheduled" if lists_releases and not page.is_about_endings(row.at) else "notice"
    if row.under("support_end") and not _is_announced(page, row):
        return "scheduled"
    return "notice" if around in ("topic", "near") or page.is_about_endings(row.at) else "scheduled"


def _is_on_a_calendar(row: Row, context: ListContext, has_successor: bool) -> bool:
    """Its only end is that of support, and the words above speak of no other."""
    if row.under("removal", "since") or not row.under("support_end"):
        return False
    if context.said_by and context.kind in ("gone", "ending") and not has_successor:
        return is_routine(context.said_by.plain)
    return bool(row.under("released")) and context.kind != "ending"


def _is_announced(page: Page, row: Row) -> bool:
    """Calendars have an end of life too, and often a routine deprecation before it."""
    if starts := row.under("since"):
        return not any(says("<deprecation>|<deprecated>", cell.header) for cell in starts)
    if not row.under("name", "id"):
        return False  # a product's own table of versions
    return any(says("(?!<end_of_life>)<any_ending>", h.plain) for h in page.headings(row.at))


def _is_unscheduled(row: Row) -> bool:
    return bool(row.under("floor")) or any(says("<not_firm>", text) for text in row.texts(*DATED))


def _context(page: Page, row: Row) -> ListContext:
    """A heading such as "Deprecated model" speaks for its column, and a divider for its rows."""
    outer = page.context(row.at)
    if outer.kind == "near" and outer.said_by and row.under("replacement"):
        # Beside a successor, the row can only be one of those that the words above speak of.
        outer = outer._replace(kind="topic") if says("<ending>", outer.said_by.plain) else outer
    if row.divider and (said := list_kind(row.divider)):
        return ListContext(said, row.divider)
    header = next((Text(cell.header) for cell in row.under("name")), None)
    if header and list_kind(header) in ("gone", "ending") and outer.kind != "gone":
        # "Discontinued endpoints" may head a table of those that are yet to go.
        return ListContext("ending", header)
    return outer


def _dates(row: Row, date_parser: DateParser) -> Dates:
    def firm(cells: list[Cell]) -> list[date]:
        # Of dates that vary by region or by plan, only the last holds for everyone.
        texts = (cell.text.plain for cell in cells if not says("<not_firm>", cell.text.plain))
        return [max(days) for text in texts if (days := date_parser.days(text))]

    removal = firm(row.under("removal")) or firm(row.under("support_end"))
    starts = row.under("since")
    deprecated = [cell for cell in starts if not says("<announcing>|notice", cell.header)]
    dates = Dates(
        min(firm(deprecated), default=None),
        max(removal, default=None),
        min(firm(starts), default=None),
    )
    for text in (*(cell.text for cell in row.under("status", *NAMING)), *remarks_on_its_state(row)):
        dates = dates.filled_from(dates_in(text, date_parser))
    return dates


def _replacement(row: Row, subject: Subject) -> str | None:
    found: list[str] = []
    for cell in row.under("replacement"):
        text = cell.text.cut(LONGEST_CELL)
        if is_blank(text.plain) or says("guide|^(?:true|yes)$|^(?:see|contact) ", text.plain):
            continue
        first = re.split(r"[,;\n(^*]| or | and ", text.plain)[0].strip()
        is_title = " " in first and not any(word.islower() for word in first.split())
        names = replacements_in(text) or names_in(text)
        is_plain_name = len(first.split()) <= 4 and not names
        names = [name.rstrip("*") for name in names if not (is_title and name in first)]
        found += [first] * (is_title or is_plain_name) + names
    for cell in row.under("other", "status", None):
        # "1.31 → 1.35" is a range.
        found += [] if cell.text.plain[:1].isdigit() else replacements_in(cell.text)
    others = [name for name in found if not subject.is_called(name)]
    # An id is of more use than a display name.
    ids = (name for name in others if is_id(name) and " " not in name)
    return next(ids, next(iter(others), None))
