"""`--dry-run`, as text and as JSON."""

from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count, duplicate_tick
from fetcher.run.dry_run import DryRun
from policies.items.item import spelt


def as_json(run: DryRun) -> str:
    fetches = {"made": 0, "max": run.cap, "certain": run.certain, "expected": run.expected}
    return document(
        run.as_of,
        dry_run=True,
        fetches=fetches,
        hosts=run.hosts,
        items=run.items,
        window=run.window,
    )


def table(run: DryRun, layout: Layout) -> str:
    page, admitted = Page(layout), run.admitted
    if admitted:
        page.heading(f"Would read ({len(admitted):,})")
    listed: set[str] = set()
    for each in admitted:
        urls = {url: f"{url} (likely)" for url in each.likely_urls} | {u: u for u in each.urls}
        new = [urls[url] for url in (*each.urls, *each.likely_urls) if url not in listed]
        shared = ", shares addresses above" * (not listed.isdisjoint(urls))
        listed.update(urls)
        page.line(f"{spelt(each.id)}: {count(each.fetches, 'fetch', 'fetches')}{shared}", indent=2)
        for line in new:
            page.line(line, indent=4)
        for refusal in each.refused:
            page.text(refusal, indent=4, hang=2)
    if deferred := [each for each in run.items if each.deferred]:
        page.heading(f"Would defer ({len(deferred):,})", "yellow")
        page.columns([spelt(each.id), each.deferred or ""] for each in deferred)
    page.gap()
    if run.hosts:
        page.text(f"Hosts that may be asked: {', '.join(run.hosts)}", hang=2)
    if run.window and run.window.is_duplicate:
        page.text(duplicate_tick(run.window))
    page.text(
        f"Dry run: nothing was sent or recorded. About {count(run.expected, 'fetch', 'fetches')} "
        f"of at most {run.cap:,}, of which {run.certain:,} certain. The rest depends on the "
        "answers, as do redirects and retries, and so may what is deferred."
    )
    return str(page)
