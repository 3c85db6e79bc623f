"""`freshness show` as text."""

from itertools import groupby

from fetcher.items.show_item import ItemHistory, PastCheck
from fetcher.items.views import findings
from fetcher.output.terminal import Layout, Page, count


def render(history: ItemHistory, layout: Layout) -> str:
    page = Page(layout)
    now = history.now
    item, facts, verdict = now.item, now.facts, now.verdict
    page.heading(f"{item.id} as of {history.as_of}")
    page.fields(
        [
            ("Used in", ", ".join(map(str, item.used_in))),
            ("Needed by", item.noun_ref),
            ("Check", now.check),
            ("Named by", ", ".join(now.named_by) or "nothing that was read"),
            ("Last checked", now.last_checked or "never"),
            ("Latest", facts.latest or "unknown"),
            ("In its cycle", facts.latest_in_cycle),
            ("Ends on", verdict.ends_on),
            ("Paid support", next((n.extended_until for n in facts.notices), None)),
            ("Licence", verdict.recorded_license or "unknown"),
            ("Advisories", "unknown" if facts.advisories is None else len(facts.advisories)),
            ("Reasons", ", ".join(verdict.reasons)),
            ("Action", verdict.action),
        ]
    )
    if verdict.reasons:
        page.heading("FINDINGS")
        for reason in findings.reasons(now):
            page.text(reason, indent=2, hang=2)
        page.text(f"-> {findings.advice(now)}", indent=2, hang=3)
    if history.diff:
        page.heading("WHAT CHANGED")
    for line in history.diff:
        page.text(line, indent=2, hang=2, colour={"+": "green", "-": "red"}.get(line[:1]))
    if now.unknowns:
        page.heading("COULD NOT TELL")
    for unknown in now.unknowns:
        page.text(unknown, indent=2, hang=2)
    if now.evidence:
        page.heading("EVIDENCE")
    for evidence in now.evidence:
        page.text(evidence.url, indent=2, hang=2)
        page.fields(
            [("read", evidence.retrieved_at), ("sha256", evidence.content_sha256)], indent=4
        )
    if history.checks:
        page.heading("HISTORY")
    for summary, alike in groupby(history.checks, _summary):
        days = [check.day for check in alike]
        repeats = f" ({count(len(days), 'check')} since {days[-1]})" if days[1:] else ""
        page.text(f"{days[0]}  {summary}{repeats}", indent=2, hang=12)
    return str(page)


def _summary(check: PastCheck) -> str:
    scanned = check.scanned
    if scanned.check == "source_unreachable":
        return f"source_unreachable: {scanned.unknowns[0]}"
    latest = f"latest {scanned.facts.latest or 'unknown'}"
    return f"{scanned.check}: {', '.join([latest, *scanned.verdict.reasons])}"
