"""`freshness doctor` as text, Markdown and JSON."""

from fetcher.doctor.run import Checkup, Diagnosis, Status
from fetcher.output.as_json import document
from fetcher.output.escaping import markdown, markdown_table
from fetcher.output.terminal import Layout, Page, count, spent

_HEADINGS: dict[Status, tuple[str, str]] = {
    "changed": ("CHANGED: the answer is not what Freshness expects", "red"),
    "moved": ("MOVED: nothing is at the address", "red"),
    "unreachable": ("UNREACHABLE: try again later", "magenta"),
    "deferred": ("NOT ASKED", "yellow"),
    "ok": ("OK", "green"),
}
_ADVICE = (
    "Upgrade Freshness. Until a release has the new address, give it in freshness.toml: "
    "in a [[provider]], in a [[leaderboard]], or under [indexes] or [mirrors]."
)


def as_table(checkup: Checkup, layout: Layout) -> str:
    page = Page(layout)
    page.heading(_headline(checkup))
    for status, (heading, colour) in _HEADINGS.items():
        if group := [each for each in checkup.sources if each.status == status]:
            page.heading(f"{heading} ({len(group):,})", colour)
            plain = [each for each in group if [a.status for a in each.attempts] == ["ok"]]
            page.columns((each.source, each.expected) for each in plain)
            for each in group:
                if each not in plain:
                    _in_full(page, each)
    if checkup.has_findings:
        page.gap()
        page.text(_ADVICE)
    return str(page)


def as_markdown(checkup: Checkup, layout: Layout) -> str:
    rows = [
        (each.source, each.status, each.expected, attempt.url or "", attempt.problem)
        for status in _HEADINGS
        for each in checkup.sources
        if each.status == status
        for attempt in each.attempts
    ]
    table = markdown_table(("Source", "Status", "Expected", "Address", "Problem"), rows, True)
    advice = [markdown(_ADVICE)] * checkup.has_findings
    return "\n".join([f"## {markdown(_headline(checkup))}", *table, *advice]).rstrip("\n") + "\n"


def as_json(checkup: Checkup) -> str:
    return document(checkup.as_of, fetches=checkup.fetches, sources=checkup.sources)


def _headline(checkup: Checkup) -> str:
    right = sum(each.status == "ok" for each in checkup.sources)
    sources = count(len(checkup.sources), "source")
    return f"Doctor: {right:,} of {sources} answer as expected{spent(checkup.fetches)}"


def _in_full(page: Page, diagnosis: Diagnosis) -> None:
    is_ok = diagnosis.status == "ok"
    said = "only a fallback address answers" if is_ok else f"expected that {diagnosis.expected}"
    page.text(f"{diagnosis.source}: {said}", indent=2, hang=2)
    for attempt in diagnosis.attempts:
        if attempt.url:
            page.line(attempt.url, indent=4)
        page.text(attempt.problem or "ok", indent=6)
