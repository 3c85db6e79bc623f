"""A fleet in each format: the totals of each repository, and who uses each thing with a finding."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import zip_longest

from fetcher.items.fleet.run import Fleet, Repository, Use
from fetcher.items.scanned import Group, Scan
from fetcher.items.views import findings
from fetcher.items.views.as_json import scan_fields
from fetcher.output.as_json import in_pieces
from fetcher.output.escaping import markdown, markdown_table
from fetcher.output.terminal import Layout, Page, View, count, places, spent
from fetcher.run.context import Unchecked
from policies.base.records import cut
from policies.items.coverage import COUNTED
from policies.items.fail_rules import INCOMPLETE
from policies.items.item import Place
from policies.items.priority import Tier

_COUNTS: dict[Group, str] = {group: each.name for group, each in findings.HEADINGS.items()}
_COUNTS["unknown"] = "Could not tell"
_COLUMNS = ("Repository", "Result", "Items", *_COUNTS.values())
_MOST_FINDINGS = 20
_MOST_USERS = 8
_LONGEST_REASON = 240


def view_for(output_format: str) -> View[Fleet]:
    return {"table": _table, "markdown": _markdown, "html": _html}[output_format]


def _headline(fleet: Fleet) -> str:
    every = fleet.repositories
    states = list(map(_result, every))
    said = (f"{states.count(s):,} {s}" for s in ("failed", "incomplete", "not checked", "passed"))
    results = ", ".join(each for each in said if not each.startswith("0"))
    repositories = count(len(every), "repository", "repositories")
    return f"Freshness as of {fleet.as_of}: {repositories} ({results}){spent(fleet.fetches)}"


def _result(repository: Repository) -> str:
    if not repository.scan:
        return "not checked"
    failures = repository.failures
    return "failed" if failures - {INCOMPLETE} else "incomplete" if failures else "passed"


def _totals(repository: Repository) -> tuple[str, ...]:
    """Under `_COLUMNS`. What was not checked has no zeros, which would look fine."""
    numbers = ["?"] * (len(_COLUMNS) - 2)
    if scan := repository.scan:
        numbers = [f"{n:,}" for n in (len(scan.items), *map(scan.counts.get, _COUNTS))]
    return (repository.path, _result(repository), *numbers)


def _problems(fleet: Fleet, show_all: bool) -> list[tuple[str, str]]:
    """All that could not be told, each with the repositories that it concerns."""
    paths: dict[str, list[str]] = {}
    for each in sorted(fleet.repositories, key=lambda each: each.scan is not None):
        for problem in _untold(each.scan) if each.scan else [f"not checked: {each.problem}"]:
            paths.setdefault(problem, []).append(each.path)
    return [(_listed(each, show_all), problem) for problem, each in paths.items()]


def _untold(scan: Scan) -> Iterator[str]:
    yield from (file.reason for file in scan.unchecked)
    if unsure := [e for e in scan.items if e.is_incomplete and not e.effect.is_quiet]:
        more = f" (and {len(unsure) - 1:,} more)" if unsure[1:] else ""
        yield f"{findings.title(unsure[0])}{more}: {findings.doubts(unsure[0])}"


def _listed(names: Sequence[str], show_all: bool) -> str:
    shown = names if show_all else names[:_MOST_USERS]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" * (shown != names))


def _notes(fleet: Fleet, show_all: bool) -> Iterator[str]:
    scans = {each.path: each.scan for each in fleet.repositories if each.scan}
    coverage = {path: scan.coverage for path, scan in scans.items()}
    for kind in COUNTED:
        if left := [f"{path} ({each[kind]:,})" for path, each in coverage.items() if each[kind]]:
            yield f"Not covered, as {kind}: {_listed(left, show_all)}."
    if warned := [path for path, scan in scans.items() if scan.warnings]:
        yield f"With warnings in their own reports: {_listed(warned, show_all)}."
    if fleet.fetches_to_finish:
        yield f"The fetch cap was reached. To finish, give --max-fetches {fleet.fetches_to_finish}."
    yield "For one repository's own report, run `freshness scan` in its folder."


def _is_routine(uses: Sequence[Use]) -> bool:
    """A newer release that fails nobody's run."""
    return not any(
        e.effect.fails_on_finding or (e.urgency and e.urgency.tier < Tier.ROUTINE) for _, e in uses
    )


def _shown(fleet: Fleet, show_all: bool, most: int) -> tuple[list[list[Use]], str]:
    """The findings to list, and a line on the rest."""
    every = fleet.findings
    pressing = [uses for uses in every if show_all or not _is_routine(uses)]
    shown = pressing if show_all else pressing[:most]
    left = {"less urgent finding": len(pressing) - len(shown)}
    left["routine upgrade"] = len(every) - len(pressing)
    rest = " and ".join(count(number, noun) for noun, number in left.items() if number)
    return shown, rest and f"Left out: {rest}; --all lists them."


def _why(uses: Sequence[Use]) -> str:
    """Without advice, which may differ from one repository to the next."""
    first = uses[0].scanned
    said = cut(" ".join(each.text for each in findings.sentences(first)), _LONGEST_REASON)
    return f"{said} Fix: {first.fix.to}." if first.fix else said


def _users(uses: Sequence[Use], show_all: bool) -> str:
    said = [
        f"{path} ({places(each.item.used_in)}{', development' * each.item.development})"
        for path, each in uses
    ]
    return _listed(said, show_all)


def _table(fleet: Fleet, layout: Layout) -> str:
    page = Page(layout)
    page.heading(_headline(fleet))
    page.gap()
    # A heading has a line for each word, so that the columns fit in 80.
    headings = zip_longest(*(name.split()[::-1] for name in _COLUMNS), fillvalue="")
    rows = [*list(headings)[::-1], *map(_totals, fleet.repositories)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:  # wrapped, the numbers would lose their headings
        cells = (*map(str.ljust, row[:2], widths), *map(str.rjust, row[2:], widths[2:]))
        page.line("  ".join(cells).rstrip())
    problems = [f"{path}: {problem}" for path, problem in _problems(fleet, layout.show_all)]
    page.section("COULD NOT TELL", problems, "magenta")
    shown, rest = _shown(fleet, layout.show_all, _MOST_FINDINGS)
    if shown:
        page.heading("WHO USES THIS, the most urgent first")
    for uses in shown:
        first = uses[0].scanned
        name, colour, *_ = findings.HEADINGS[first.group]
        page.text(f"{name}: {findings.title(first)}", indent=2, hang=2, colour=colour)
        page.text(_why(uses), indent=4, hang=2)
        page.text(f"Used by {len(uses):,}: {_users(uses, layout.show_all)}", indent=4, hang=2)
    page.gap()
    for note in filter(None, (rest, *_notes(fleet, layout.show_all))):
        page.text(note, hang=2)
    return str(page)


def _markdown(fleet: Fleet, layout: Layout) -> str:
    show_all = layout.show_all
    lines = [f"## {markdown(_headline(fleet))}"]
    lines += markdown_table(_COLUMNS, list(map(_totals, fleet.repositories)), show_all=True)
    if problems := _problems(fleet, show_all):
        lines += ["### Could not tell", *markdown_table(("Repository", "Why"), problems, show_all)]
    shown, rest = _shown(fleet, show_all, 2 * _MOST_FINDINGS)
    if shown:
        rows = [
            (
                findings.HEADINGS[u[0].scanned.group].name,
                findings.title(u[0].scanned),
                _why(u),
                _users(u, show_all),
            )
            for u in shown
        ]
        lines.append("### Who uses this")
        lines += markdown_table(("Action", "Item", "Why", "Used by"), rows, show_all)
    lines += (f"- {markdown(note)}" for note in filter(None, (rest, *_notes(fleet, show_all))))
    return "\n".join(lines) + "\n"


def as_json(fleet: Fleet, only_failing: bool) -> Iterator[str]:
    def report(each: Repository) -> dict[str, object]:
        unread = Unchecked(Place(each.path, None), each.problem or "", "unreadable")
        scan = each.scan or Scan(
            as_of=fleet.as_of, items=(), skipped=(), unchecked=(unread,), warnings=()
        )
        own = {"path": each.path, "problem": each.problem, "fails": sorted(each.failures)}
        return own | {"schema": 1, "as_of": fleet.as_of} | scan_fields(scan, only_failing)

    def finding(uses: list[Use]) -> dict[str, object]:
        first = uses[0].scanned
        used_by = [{"path": p, "used_in": e.item.used_in, "fails": e.effect.fails} for p, e in uses]
        about = {"id": first.item.id, "action": first.verdict.action, "note": _why(uses)}
        return {**about, "used_by": used_by}

    return in_pieces(
        fleet.as_of,
        fetches=fleet.fetches,
        repositories=map(report, fleet.repositories),
        findings=map(finding, fleet.findings),
    )


def _heading(fleet: Fleet) -> str:
    results = list(map(_result, fleet.repositories))
    every = count(len(results), "repository", "repositories")
    if failed := results.count("failed"):
        return f"{failed:,} of {every} failed"
    if unsure := len(results) - results.count("passed"):
        return f"Could not tell for {unsure:,} of {every}"
    return f"{every} passed"


def _html(fleet: Fleet, layout: Layout) -> str:
    from fetcher.items.views.html_rows import OF_GROUP  # Jinja is slow to import
    from fetcher.output.html_page import html_page

    rows = [(uses, [OF_GROUP[uses[0].scanned.group]]) for uses in fleet.findings]
    return html_page(
        files(__package__) / "fleet.html",
        OF_GROUP.values(),
        [each for _, each in rows],
        as_of=fleet.as_of,
        since=None,
        heading=_heading(fleet),
        headline=_headline(fleet),
        unread=[{"item": path, "reason": problem} for path, problem in _problems(fleet, True)],
        notes=list(_notes(fleet, True)),
        columns=_COLUMNS,
        totals=list(map(_totals, fleet.repositories)),
        rows=rows,
        findings=findings,
        why=_why,
    )
