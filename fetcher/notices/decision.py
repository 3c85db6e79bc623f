"""Picks one answer for a subject from everything that a page says about it."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from msgspec.structs import replace

from fetcher.documents.base import UnexpectedDocument
from fetcher.documents.outline import Outline
from fetcher.notices import prose, tables, unexplained, versions, wordless
from fetcher.notices.aliases import names_another_id
from fetcher.notices.names import Subject
from fetcher.notices.reading import Reading, reading_of
from fetcher.notices.row_matching import rows_of_its_api_version
from fetcher.notices.spellings import is_a_stem_of, is_our_successor
from fetcher.notices.statement import Statement, Verdict
from fetcher.notices.vocabulary import limited_time, says
from fetcher.notices.wording import required_settings

_MOST_IN_BRACES = 20  # spellings of one id


def decide(outline: Outline, subject: Subject) -> Statement | None:
    """None if the page has notices, and none of them covers the subject."""
    with limited_time():
        reading = reading_of(outline)
        braced = (
            each for name in subject.names for each in reading.in_braces.get(name.lower(), ())
        )
        subject = subject.also_called(*islice(braced, _MOST_IN_BRACES))
        said = _all_said(reading, subject)
        if not _with_verdict(said, "notice", "scheduled", "withdrawn"):
            said = wordless.statements(reading.wordless_signs, subject, said) or said
        if said:
            best = _best_statement(said, subject)
            return replace(
                best,
                replacement=best.replacement and reading.spellings.id_of(best.replacement),
                replacement_needs=required_settings(best.replacement, best.quote),
            )
        if reading.has_notices:
            return None
    # Silence means nothing on a page where the rules find no notice about anything.
    raise UnexpectedDocument(
        "no notice can be read on the page; it may have moved or been redesigned"
    )


def _all_said(reading: Reading, subject: Subject) -> list[Statement]:
    """Tries its own names first, and each looser kind of name only if nothing is settled yet."""
    said = [
        *tables.statements(reading.page, reading.rows, subject),
        *prose.statements(reading.page, subject),
        *versions.as_bare_numbers(reading.page, subject),
    ]
    if not _with_verdict(said, "notice"):
        said += list(_by_aliases(reading, subject, said))
    for looser in (_by_snapshot, _by_bare_name, _by_loose_spelling, _by_family):
        if not (_with_verdict(said, "notice") or any(each.by_status for each in said)):
            said += looser(reading, subject, said)
    if not _rows_in_service(said):
        said += versions.in_our_ranges(reading.page, subject)
    said += versions.in_ranges(reading.outline, subject)
    said = said or list(versions.older_than_listed(reading.page, reading.rows, subject))
    rows = [] if said else rows_of_its_api_version(reading.rows, subject)
    said += [Statement(verdict="unclear", quote=row.quote) for row in rows]
    if all(each.verdict == "live" and not each.by_status for each in said):
        return unexplained.statements(reading.page, subject, said) or said
    return said


def _with_verdict(said: list[Statement], *verdicts: Verdict) -> list[Statement]:
    return [each for each in said if each.verdict in verdicts]


def _said_of(reading: Reading, subject: Subject, name: str) -> list[Statement]:
    other = subject.renamed(name)
    rows = [
        row
        for row in reading.rows
        if not (other.may_be_in(row.quote) and names_another_id(row, name, subject))
    ]
    return [*tables.statements(reading.page, rows, other), *prose.statements(reading.page, other)]


def _by_aliases(reading: Reading, subject: Subject, own: list[Statement]) -> Iterator[Statement]:
    for name in reading.aliases.names_of(subject):
        said = _said_of(reading, subject, name)
        rows = [each for each in said if each.in_table]
        is_split = _with_verdict(rows, "notice") and any(each.by_status for each in rows)
        if reading.aliases.means_only(name, subject) and not is_split:
            yield from said
        elif not any(each.by_status for each in own):
            yield from map(_as_unclear, _with_verdict(said, "notice"))


def _by_snapshot(reading: Reading, subject: Subject, _: list[Statement]) -> list[Statement]:
    snapshots = reading.aliases.snapshots_of(subject)
    said = [each for name in snapshots for each in _said_of(reading, subject, name)]
    return list(map(_as_unclear, _with_verdict(said, "notice"))) if snapshots[1:] else said


def _by_bare_name(reading: Reading, subject: Subject, own: list[Statement]) -> list[Statement]:
    """lark-2@20300101 is a version of lark-2, and ends with it."""
    if any(each.verdict != "unclear" for each in own):
        return []
    parts = (name.rpartition("@") for name in subject.names)
    bare = (subject.renamed(name, day) for name, _, day in parts if name and day.isdigit())
    return [each for other in bare for each in _all_said(reading, other) if each.verdict != "live"]


def _by_loose_spelling(reading: Reading, subject: Subject, own: list[Statement]) -> list[Statement]:
    """Only a doubt, unless the page spells ids so, or the id's own row has the same last day."""
    rows = _rows_in_service(own)
    found = []
    for name in reading.spellings.of(subject):
        for each in _said_of(reading, subject, name):
            same = [row for row in rows if row.removal and row.removal == each.removal]
            if same and each.verdict == "notice":
                quote = f"{same[0].quote} … {each.quote}"
                found.append(replace(each, quote=quote, version=same[0].version))
            elif not (
                rows or each.verdict == "live" or is_our_successor(each.replacement, subject)
            ):
                is_sure = reading.spellings.is_spelt_out(name, subject, each.in_table)
                # A passage with the id itself may say more, as a title's text does.
                is_sure &= each.in_table or all(one.verdict != "unclear" for one in own)
                found.append(each if is_sure else _as_unclear(each))
    return found


def _by_family(reading: Reading, subject: Subject, own: list[Statement]) -> list[Statement]:
    families = [] if _rows_in_service(own) else reading.spellings.families_of(subject)
    return [
        each if _family_includes(reading, name, each, subject) else _as_unclear(each)
        for name in families
        for each in _said_of(reading, subject, name)
        if each.verdict == "notice" and not is_our_successor(each.replacement, subject)
    ]


def _family_includes(reading: Reading, family: str, notice: Statement, subject: Subject) -> bool:
    """The page lists the id under the family's stem, and no table picks among its members."""
    if says("<unaffected>|<including>", notice.quote):
        return False
    if family.endswith("*"):
        return True
    members = [row for row in reading.rows if f"{family}-" in row.quote]
    return (
        is_a_stem_of(family, subject)
        and any(any(subject.mentions(cell.text)) for row in members for cell in row.cells)
        and not any(tables.is_about_a_lifecycle(reading.page, row) for row in members)
    )


def _rows_in_service(said: list[Statement]) -> list[Statement]:
    return [each for each in said if each.in_table and each.verdict in ("live", "scheduled")]


def _as_unclear(said: Statement) -> Statement:
    return Statement(verdict="unclear", quote=said.quote, in_table=said.verdict != "unclear")


def _best_statement(said: list[Statement], subject: Subject) -> Statement:
    notices, scheduled = _with_verdict(said, "notice"), _with_verdict(said, "scheduled")
    live = _with_verdict(said, "live")
    if withdrawn := _with_verdict(said, "withdrawn"):
        return Statement(verdict="unclear", quote=withdrawn[0].quote)
    if not notices:
        # A row that may be the subject under another name outweighs a list of what is on offer.
        doubts = [each for each in said if each.verdict == "unclear" and each.in_table]
        return _last(scheduled) if scheduled else (doubts or live or said)[0]
    best = _last([each for each in notices if each.in_table] or notices)
    in_service = [each for each in (*live, *scheduled) if each.by_status]
    other_versions = {each.version for each in (*live, *scheduled)} - {best.version, None}
    is_contradicted = in_service and not (best.in_table or best.removal)
    if is_contradicted or (other_versions and not subject.version):
        return Statement(verdict="unclear", quote=best.quote)
    for other in [*notices, *scheduled]:
        adds_date = other.removal and not best.removal and not (best.is_gone and best.in_table)
        adds_replacement = other.replacement and not best.replacement
        is_of_the_same = subject.version or other.version in (None, best.version)
        if is_of_the_same and (adds_date or adds_replacement):
            best = replace(
                best,
                quote=f"{best.quote} … {other.quote}",
                since=best.since or other.since,
                removal=other.removal if adds_date else best.removal,
                replacement=best.replacement or other.replacement,
            )
    return best


def _last(statements: list[Statement]) -> Statement:
    """Vendors postpone dates and rarely bring them forward, so the later one wins."""
    return max(statements, key=lambda each: (each.removal or date.min, each.is_gone))
