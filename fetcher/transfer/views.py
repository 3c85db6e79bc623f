"""`freshness ledger import` and `verify`, as text and as JSON."""

from msgspec.structs import asdict

from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count
from fetcher.transfer.move import Imported
from fetcher.transfer.verify import Verified


def as_json(result: Imported | Verified) -> str:
    return document(**asdict(result))


def imported(result: Imported, layout: Layout) -> str:
    page = Page(layout)
    is_new = result.versions or result.checks or result.bodies
    page.text(f"Imported {_rows(result)}." if is_new else "Nothing new: the ledger had it all.")
    return str(page)


def verified(result: Verified, layout: Layout) -> str:
    page, quotes = Page(layout), result.quotes
    for title, lines in (("Damage", result.damage), ("Could not tell", result.unknowns)):
        if lines:
            page.heading(f"{title} ({len(lines)})", "red")
            for line in lines:
                page.text(line, indent=2, hang=2)
            page.gap()
    verdict = "Damaged" if result.damage else "Incomplete" if result.unknowns else "Intact"
    page.heading(f"{verdict}: {_rows(result)}")
    notices = {
        "quoted from the stored body": quotes.found,
        "only a state, with no words to compare": quotes.state_only,
        "from HTTP headers, which are not stored": quotes.from_headers,
        "not found in a stored body": quotes.not_found,
        "undecided": quotes.undecided,
    }
    for what, number in notices.items():
        if number:
            page.text(f"{count(number, 'notice')}: {what}", indent=2)
    return str(page)


def _rows(result: Imported | Verified) -> str:
    versions, checks = count(result.versions, "version"), count(result.checks, "check")
    return f"{versions}, {checks} and {count(result.bodies, 'body', 'bodies')}"
